// counterexample and derive.
#include "answers/proofs.hpp"

#include "evaluator/claims.hpp"
#include "evaluator/parts.hpp"
#include "formats/bn_source.hpp"
#include "support/files.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

using Kind = Syntax::Kind;

Value counterexample(Call& call) {
  const Claim claim = read_claim(call);
  const Network& network = call.network();
  if (claim.sets.left.empty() || claim.sets.right.empty()) call.fail_usage("neither set may be empty");
  CounterexampleAnswer answer;
  answer.verdict = explain_claim(network, claim.sets);
  answer.verdict.claim = named(network, claim);
  if (!answer.verdict.guaranteed) {
    const Counterexample example =
        find_counterexample(call.session.solver(), query_for(call.session, claim), claim.sets);
    answer.source = counterexample_source(example, answer.verdict.claim);
  }
  if (const Syntax* const path = call.clause("to")) {
    if (answer.verdict.guaranteed)
      fail("the graph guarantees {}, so there is no counterexample to write", answer.verdict.claim.text());
    answer.path = call.output_path(*path);
    write_file(answer.path, bn_source(Network()) + answer.source);
  }
  const bool exists = !answer.verdict.guaranteed;
  return with_answer({exists}, std::move(answer));
}

/// The names in a set. They need not be the model's, but may be its arrays and slices.
void collect_names(Session& session, const Syntax& set, NameList& names) {
  for (const Syntax& item : set.items()) {
    if (item.kind == Kind::braces) {
      for (const Syntax& line : item.children()) collect_names(session, line, names);
    } else if (std::optional<std::string> name = unknown_variable(session, item)) {
      names.push_back(std::move(*name));
    } else if (item.kind == Kind::comparison) {
      session.fail(item, "derive works on whole variables, without values");
    } else {
      std::ranges::move(session.network().names(evaluate_variables(session, item)),
                        std::back_inserter(names));
    }
  }
}

NamedClaim read_names(Session& session, const Syntax& written) {
  const Syntax& claim = ungrouped(written);
  const Syntax& sides = claim.kind == Kind::conditioned ? claim[0] : claim;
  if (sides.kind != Kind::independence)
    session.fail(claim, "expected an independence claim", "write: A _|_ B | C");
  NamedClaim names;
  collect_names(session, sides[0], names.left);
  collect_names(session, sides[1], names.right);
  if (claim.kind == Kind::conditioned) collect_names(session, claim[1], names.given);
  if (names.left.empty() || names.right.empty())
    session.fail(claim, "neither side of this claim may be empty");
  return names;
}

/// Numbers the claims' variables in alphabetical order, which is then their order in every line of a proof.
std::vector<Independence> number_claims(Session& session, SyntaxSpan written, Network& variables) {
  std::vector<NamedClaim> claims;
  std::set<std::string> all;
  for (const Syntax& syntax : written) {
    const NamedClaim& claim = claims.emplace_back(read_names(session, syntax));
    for (const NameList* set : {&claim.left, &claim.right, &claim.given})
      all.insert(set->begin(), set->end());
  }
  if (all.size() > max_derivation_variables) {
    fail("these claims have {}, and derive takes at most {}", counted(all.size(), "variable"),
         max_derivation_variables);
  }
  for (const std::string& name : all) variables.add_variable(name);
  const auto nodes_of = [&](const NameList& names) {
    Nodes nodes;
    for (const std::string& name : names) nodes.push_back(variables.node(name));
    return nodes;
  };
  std::vector<Independence> numbered;
  for (const NamedClaim& claim : claims) {
    const Syntax& syntax = written[numbered.size()];
    numbered.push_back({nodes_of(claim.left), nodes_of(claim.right), nodes_of(claim.given)});
    session.at(syntax, [&] { require_disjoint(variables, numbered.back()); });
  }
  return numbered;
}

Value derive_claim(Call& call) {
  call.only_argument();
  if (call.clause("given") != nullptr) call.fail_usage("derive takes its conditions after a bar");
  const Syntax& from = call.required_clause("from");
  std::vector<Syntax> written{*call.subject};
  written.append_range(from.kind == Kind::braces ? from.children() : SyntaxSpan(&from, 1));
  DerivationAnswer answer;
  const std::vector<Independence> claims = number_claims(call.session, written, answer.variables);
  const auto premises = std::span(claims).subspan(1);
  answer.goal = claims[0];
  answer.positive = call.truth_option("positive").value_or(false);
  answer.derivation = derive(answer.goal, premises, answer.positive, call.context());
  if (!answer.derivation.steps.empty()) return with_answer({true}, std::move(answer));
  answer.refutation = refute(answer.goal, premises, answer.positive, call.context());
  answer.follows_if_positive =
      !answer.positive && !derive(answer.goal, premises, true, call.context()).steps.empty();
  if (answer.refutation) return with_answer({false}, std::move(answer));
  if (call.is_asserted)
    fail("derive found neither a proof nor a refutation, so this cannot be asserted either way");
  return with_answer({}, std::move(answer));
}

using enum Builtin::Topic;

constexpr Builtin table[] = {
    {"counterexample", independence, "counterexample A _|_ B | C\ncounterexample A _|_ B | C to \"model.bn\"",
     "Tables for this graph under which a claim fails, as a model that runs.\nIts value is whether there are "
     "any.",
     "counterexample Difficulty _|_ Intelligence | Letter", "given to", "overwrite", counterexample},
    {"derive", independence, "derive CLAIM from { CLAIM; CLAIM }",
     "Proves a claim from others, or refutes it with a small distribution.\nIt needs no graph. The rules are "
     "symmetry, decomposition, weak union and contraction; positive = true adds intersection.",
     "derive A _|_ C | B from { A _|_ B, C }", "given from", "positive", derive_claim},
};

}  // namespace

std::span<const Builtin> proof_commands() { return table; }

}  // namespace bn
