#include <algorithm>

#include "answers/errors.hpp"
#include "answers/named_graph.hpp"
#include "evaluator/parts.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

/// Adds what one part of a failed claim came to, unless that is plain from its text.
void explain(AssertAnswer& answer, const Syntax& part, const Value& value, const Network& network) {
  using Kind = Syntax::Kind;
  if (value.as<bool>() != nullptr || dynamic_cast<const ReasonedAnswer*>(value.answer.get()) != nullptr) {
    if (value.answer && !std::ranges::contains(answer.reasons, value.answer))
      answer.reasons.push_back(value.answer);
    return;
  }
  if (part.kind == Kind::numbers || part.kind == Kind::braces || parse_number(part.text)) return;
  const bool is_exact_number = value.as<double>() != nullptr && value.error == 0;
  const std::string shown =
      is_exact_number ? rounded_text(*value.as<double>(), 10) : value_text(value, network);
  if (shown != part.text) answer.findings.push_back(fmt::format("{} is {}", part.text, shown));
}

}  // namespace

void execute_assertion(Session& session, const Syntax& assertion) {
  const Syntax& claim = assertion[0];
  std::vector<std::pair<const Syntax*, Value>> findings;
  const Restore restore(session);
  session.position.findings = &findings;
  const Value verdict = evaluate_noted(session, claim);
  if (verdict.as<bool>() == nullptr) {
    session.fail(
        claim, fmt::format("assert needs a claim that is true or false, but this is {}", type_name(verdict)),
        "write, for example: assert P(A = yes) ~= 0.3");
  }
  AssertAnswer answer;
  answer.passed = *verdict.as<bool>();
  if (session.position.source->origin() == Source::Origin::library) {
    // A template's asserts guard its arguments.
    if (!answer.passed) fail("this needs {}", claim.text);
    return;
  }
  answer.file = session.position.source->name();
  answer.line = session.position.source->line(assertion.text);
  answer.claim = claim.text;
  ++(answer.passed ? session.asserts_passed : session.asserts_failed);
  if (!answer.passed) {
    for (const auto& [part, value] : findings) explain(answer, *part, value, session.network());
  }
  session.say(answer);
}

}  // namespace bn
