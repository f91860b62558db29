#include <algorithm>
#include <cmath>

#include "evaluator/builtin.hpp"
#include "support/numbers.hpp"

namespace bn {

using Kind = Syntax::Kind;

Call::Call(Session& owner, const Builtin& row, const Syntax& whole, const Syntax* contents,
           SyntaxSpan clauses)
    : session(owner),
      builtin(row),
      syntax(whole),
      subject(contents),
      is_asserted(owner.position.findings != nullptr),
      clauses_(clauses) {
  const bool is_conditioned = subject != nullptr && subject->kind == Kind::conditioned;
  if (subject != nullptr) arguments = (is_conditioned ? (*subject)[0] : *subject).items();
  if (is_conditioned) given = (*subject)[1].items();
  if (is_conditioned && !has_word(builtin.clauses, "given")) {
    fail_usage(fmt::format("{} takes no '|'", builtin.name));
  }
  for (const Syntax& written : clauses) {
    const std::string_view word = written[0].text;
    if (!has_word(builtin.clauses, word)) fail_usage(fmt::format("{} takes no '{}'", builtin.name, word));
    if (clause(word) != &written[1] || (word == "given" && is_conditioned)) {
      session.fail(written, fmt::format("'{}' stands twice here", word));
    }
    if (word == "given") given = written[1].items();
  }
}

void Call::fail_usage(const std::string& message) const {
  session.fail(syntax, message, fmt::format("write: {}", builtin.usage.substr(0, builtin.usage.find('\n'))));
}

void Call::expect_arguments(std::size_t least, std::size_t most) const {
  if (arguments.size() < least) {
    fail_usage(fmt::format("{} needs {}{}", builtin.name, least < most ? "at least " : "",
                           counted(least, "argument")));
  }
  if (arguments.size() > most) {
    fail_usage(fmt::format("{} takes {}{}, not {}", builtin.name, least < most ? "at most " : "",
                           counted(most, "argument"), arguments.size()));
  }
}

const Syntax& Call::only_argument() const {
  expect_arguments(1, 1);
  return arguments[0];
}

Call Call::inner(const Syntax& question) const {
  if (question.count < 2) session.fail(question, "this question needs a variable", "write: P(X | Y = 1)");
  return {session, *find_builtin(question[0].text), question, &question[1], {}};
}

const Syntax* Call::clause(std::string_view word) const {
  const auto found = std::ranges::find(clauses_, word, [](const Syntax& written) { return written[0].text; });
  return found == clauses_.end() ? nullptr : &(*found)[1];
}

const Syntax& Call::required_clause(std::string_view word) const {
  const Syntax* const found = clause(word);
  if (found == nullptr) fail_usage(fmt::format("{} needs '{} ...'", builtin.name, word));
  return *found;
}

const Syntax* Call::option(std::string_view name) const {
  const SyntaxSpan options = session.position.options;
  const auto found = std::ranges::find(options, name, [](const Syntax& written) { return written[0].text; });
  return found == options.end() ? nullptr : &(*found)[1];
}

namespace {

/// An option's value may hold calls of its own, to which the options do not apply.
template <typename Read>
auto read_option(Session& session, const Syntax* value, Read read)
    -> std::optional<decltype(read(session, *value))> {
  if (value == nullptr) return {};
  const Restore restore(session);
  session.position.options = {};
  return read(session, *value);
}

}  // namespace

std::optional<double> Call::number_option(std::string_view name, double least) const {
  const auto value = read_option(session, option(name), evaluate_number);
  if (value && (!std::isfinite(*value) || *value < least)) {
    session.fail(*option(name), fmt::format("{} must be finite and at least {}", name, rounded_text(least)));
  }
  return value;
}

std::optional<std::size_t> Call::count_option(std::string_view name, std::size_t least) const {
  const auto value = read_option(session, option(name), evaluate_count);
  if (value && *value < least)
    session.fail(*option(name), fmt::format("{} must be at least {}", name, least));
  return value;
}

std::optional<bool> Call::truth_option(std::string_view name) const {
  return read_option(session, option(name), evaluate_truth);
}

std::optional<std::string> Call::word_option(std::string_view name) const {
  const Syntax* const value = option(name);
  if (value == nullptr) return {};
  if (value->kind != Kind::name) return read_option(session, value, evaluate_text)->text;
  const auto bound = look_up(session, name_of(*value));
  return bound && bound->as<Text>() != nullptr ? bound->as<Text>()->text : name_of(*value);
}

std::optional<Nodes> Call::variables_option(std::string_view name) const {
  return read_option(session, option(name), [](Session& inner, const Syntax& written) {
    return evaluate_variables(inner, written);
  });
}

std::optional<Value> Call::value_option(std::string_view name) const {
  return read_option(session, option(name), evaluate);
}

std::optional<std::size_t> Call::choice_option(std::string_view name,
                                               std::span<const std::string_view> choices) const {
  const Syntax* const value = option(name);
  if (value == nullptr) return {};
  const std::string word =
      std::ranges::contains(choices, value->text) ? std::string(value->text) : *word_option(name);
  if (const auto found = std::ranges::find(choices, word); found != choices.end()) {
    return static_cast<std::size_t>(found - choices.begin());
  }
  const std::vector<std::string> known(choices.begin(), choices.end());
  session.fail(*value, fmt::format("{} cannot be {}; it is one of {}", name, word, listed(known, "or")),
               did_you_mean(word, known));
}

std::optional<std::uint64_t> Call::seed() const {
  const auto written = count_option("seed");
  return written ? written : session.settings.seed;
}

}  // namespace bn
