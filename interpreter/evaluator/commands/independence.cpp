// Claims, separators, and lists of both.
#include "answers/graph_lists.hpp"
#include "evaluator/commands/listing.hpp"
#include "evaluator/equations.hpp"
#include "graph/independences.hpp"
#include "graph/node_sets.hpp"
#include "graph/separators.hpp"

namespace bn {
namespace {

Value claim(Call& call) {
  std::vector<Claim> claims;
  claims.push_back(read_claim(call));
  return decide_claims(call, std::move(claims));
}

Value holds(Call& call) {
  auto claims =
      call.given.empty() ? read_equation(call.session, ungrouped(call.only_argument())) : std::nullopt;
  if (!claims) claims = {read_claim(call)};
  HoldsAnswer answer;
  answer.claim = call.subject->text;
  for (const Claim& part : *claims) {
    const bool guaranteed = is_separated(call.network().graph(), part.sets);
    answer.parts.push_back(
        {named(call.network(), part), guaranteed,
         claim_dependence(call.session.solver(), query_for(call.session, part), part.sets)});
  }
  const bool is_true = answer.holds();
  return with_answer({is_true}, std::move(answer));
}

Value separated(Call& call) {
  call.expect_arguments(1, SIZE_MAX);
  const Claim asked = read_claim(call.session, call.syntax, call.arguments, {}, call.given);
  const Nodes members = separated_from(call.network().graph(), asked.sets.left, asked.sets.given);
  const NamedClaim names = named(call.network(), asked);
  SetAnswer answer;
  answer.question = fmt::format("separated({}{})", names_text(names.left), names.given_text());
  answer.members = call.network().names(members);
  return with_answer(make_set(members), std::move(answer));
}

std::string pair_text(const Network& network, const Independence& pair) {
  const NamedClaim names = named(network, pair);
  return fmt::format("{} from {}{}", names_text(names.left), names_text(names.right),
                     names.given.empty() ? "" : ", besides " + names_text(names.given));
}

std::string why_inseparable(const Network& network, const Independence& pair) {
  const Dag& graph = network.graph();
  // With every ancestor that can be observed given, what stays open is open for good.
  const Nodes ends = joined(pair.left, pair.right);
  const Nodes ancestors = without(graph.with_ancestors(joined(ends, pair.given)), ends);
  const Nodes given = joined(pair.given, without(common(ancestors, observable_nodes(network)), pair.given));
  const Nodes path = open_path(graph, {pair.left, pair.right, given});
  return fmt::format("{} stays open", named_paths(network, {path}, given).front().text());
}

Value separator(Call& call) {
  const Network& network = call.network();
  const Independence pair = read_pair(call);
  const std::optional<Nodes> smallest = smallest_separator(network.graph(), pair, observable_nodes(network));
  if (!smallest) fail("no set separates {}: {}", pair_text(network, pair), why_inseparable(network, pair));
  SetAnswer answer;
  answer.question = "A smallest set that separates " + pair_text(network, pair);
  answer.members = network.names(*smallest);
  return with_answer(make_set(*smallest), std::move(answer));
}

Value separators(Call& call) {
  const Network& network = call.network();
  const Independence pair = read_pair(call);
  auto sets = minimal_separators(network.graph(), pair, observable_nodes(network), list_limit(call) + 1,
                                 call.context());
  std::string remark = sets.empty() ? fmt::format("The path {}.", why_inseparable(network, pair)) : "";
  return list_sets(call, std::move(sets), "Minimal sets that separate " + pair_text(network, pair),
                   std::move(remark));
}

Value independences(Call& call) {
  call.expect_arguments(0, 0);
  constexpr std::array headings{
      "Local independences: each variable and its non-descendants, given its parents",
      "Independences of pairs, given each minimal separator",
      "Independences of pairs, given each set that separates them"};
  const std::size_t kind = call.choice_option("kind", {"local", "minimal", "pairwise"}).value_or(0);
  const std::size_t limit = list_limit(call);
  const Network& network = call.network();
  const auto of_pairs = kind == 1 ? minimal_independences : pairwise_independences;
  std::vector<Independence> claims =
      kind == 0 ? local_independences(network.graph(), limit + 1, call.context())
                : of_pairs(network.graph(), observable_nodes(network), limit + 1, call.context());
  IndependencesAnswer answer;
  answer.heading = headings.at(kind);
  answer.is_complete = cut_to_limit(claims, limit);
  for (const Independence& found : claims) answer.claims.push_back(named(network, found));
  return with_answer({}, std::move(answer));
}

using enum Builtin::Topic;

constexpr Builtin table[] = {
    {"_|_", independence, "A _|_ B | C\nA _|_ B, C | D = 1\nP(A | B, C) == P(A | C)",
     "Whether the graph guarantees an independence, why, and whether the numbers have it.\n"
     "Its value is the graph's verdict. numeric = false leaves the numbers alone, and numeric = true tries "
     "them at any cost. limit is the most blocked paths to show. The signs ⊥, ⟂ and ⫫ work too.",
     "Difficulty _|_ Intelligence | Letter", "given", "numeric limit", claim},
    {"holds", independence, "holds(A _|_ B | C)", "Whether an independence is true of the model's numbers.",
     "holds(Difficulty _|_ Intelligence | Grade)", "given", "", holds},
    {"separated", independence, "separated(X | Z)", "Every variable that is d-separated from X, given Z.",
     "separated(Letter | Grade)", "given", "", separated},
    {"separator", independence, "separator(X, Y)\nseparator(X1, X2; Y | Z)",
     "A smallest set that d-separates X from Y.\nVariables after the bar are observed in any case.",
     "separator(Intelligence, Letter)", "given", "", separator},
    {"separators", independence, "separators(X, Y)\nseparators(X1, X2; Y | Z)",
     "Every set that d-separates X from Y and has no variable to spare.", "separators(SAT, Letter)", "given",
     "limit", separators},
    {"independences", independence, "independences\nindependences with kind = pairwise, limit = 100",
     "Lists what the graph guarantees.\nkind is local (the default), minimal (each pair, given each minimal "
     "separator) or pairwise (each pair, given each set that separates it).",
     "independences with kind = minimal", "", "kind limit", independences},
};

}  // namespace

std::span<const Builtin> independence_commands() { return table; }

}  // namespace bn
