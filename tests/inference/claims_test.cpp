#include <catch2/catch.hpp>
#include <map>

#include "graph/derivation.hpp"
#include "graph/node_sets.hpp"
#include "inference/counterexample.hpp"
#include "inference/numeric_verdict.hpp"
#include "inference/refutation.hpp"
#include "tests/support/naive_graphs.hpp"
#include "tests/support/random_networks.hpp"

using namespace bn;
using namespace bn::testing;

namespace {

using Worlds = std::vector<std::pair<std::vector<State>, double>>;

Worlds worlds_of(const Network& network) {
  Worlds worlds;
  for_each_world(network, [&](std::span<const State> world, double p) {
    if (p > 0) worlds.push_back({{world.begin(), world.end()}, p});
  });
  return worlds;
}

Worlds worlds_of(const Refutation& refutation, std::size_t variables) {
  Worlds worlds;
  double total = 0;
  for (unsigned bits = 0; bits < 1U << variables; ++bits) {
    std::vector<State> world;
    for (Node node = 0; node < variables; ++node) world.push_back(bits >> node & 1);
    std::size_t cell = 0;
    for (const Node node : refutation.variables) cell = 2 * cell + world[node];
    if (refutation.weights[cell] > 0) worlds.emplace_back(world, refutation.weights[cell]);
    total += static_cast<double>(refutation.weights[cell]);
  }
  for (auto& [world, p] : worlds) p /= total;
  return worlds;
}

double entropy_of(const Worlds& worlds, const Nodes& nodes) {
  std::map<std::size_t, double> marginal;
  for (const auto& [world, p] : worlds) {
    std::size_t cell = 0;
    for (const Node node : nodes) cell = 4 * cell + world[node];
    marginal[cell] += p;
  }
  double bits = 0;
  for (const auto& [cell, p] : marginal) bits -= p * std::log2(p);
  return bits;
}

double information(const Worlds& worlds, const Independence& claim) {
  const Nodes with_left = joined(claim.left, claim.given);
  return entropy_of(worlds, with_left) + entropy_of(worlds, joined(claim.right, claim.given)) -
         entropy_of(worlds, joined(with_left, claim.right)) - entropy_of(worlds, claim.given);
}

Independence claim_of(std::string_view left, std::string_view right, std::string_view given = "") {
  return {lettered(left), lettered(right), lettered(given)};
}

Independence sorted(const Independence& claim) {
  return {sorted_set(claim.left), sorted_set(claim.right), sorted_set(claim.given)};
}

Nodes both(const Nodes& first, const Nodes& second) { return sorted_set(joined(first, second)); }

/// The rules, as the textbook states them.
bool follows(const std::vector<ProofStep>& steps, std::size_t index,
             const std::vector<Independence>& premises) {
  const auto& [claim, rule, from] = steps[index];
  if (rule == Rule::premise) return std::ranges::contains(premises, claim, sorted);
  if (std::ranges::max(from) >= index) return false;
  const Independence &first = steps[from.front()].claim, &second = steps[from.back()].claim;
  const Nodes moved = without(first.right, claim.right), all = both(first.right, second.right);
  switch (rule) {
    case Rule::symmetry:
      return first == Independence{claim.right, claim.left, claim.given};
    case Rule::decomposition:
      return first == Independence{claim.left, both(claim.right, moved), claim.given};
    case Rule::weak_union:
      return first.left == claim.left && first.right == both(claim.right, moved) &&
             claim.given == both(first.given, moved);
    case Rule::contraction:
      return first.left == second.left && second.given == both(first.right, first.given) &&
             claim == Independence{first.left, all, first.given};
    default:
      return first == Independence{claim.left, first.right, both(second.right, claim.given)} &&
             second == Independence{claim.left, second.right, both(first.right, claim.given)} &&
             claim.right == all;
  }
}

}  // namespace

TEST_CASE("every proof step follows, and every refutation refutes", "[claims]") {
  std::size_t proved = 0, refuted = 0;
  constexpr std::size_t problems = 400;
  for (std::uint64_t seed = 0; seed < problems; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const std::size_t variables = seed % 8 == 0 ? 5 : 4;
    const bool positive = seed % 3 == 0;
    const Independence goal = random_claim(random, variables);
    std::vector<Independence> premises(2 + random.below(5));
    for (Independence& premise : premises) premise = random_claim(random, variables);
    const Derivation proof = derive(goal, premises, positive, {});
    REQUIRE(proof.is_exhaustive);
    for (std::size_t step = 0; step < proof.steps.size(); ++step) {
      REQUIRE(follows(proof.steps, step, premises));
      REQUIRE((positive || proof.steps[step].rule != Rule::intersection));
    }
    if (!proof.steps.empty()) {
      REQUIRE(proof.steps.back().claim == sorted(goal));
      ++proved;
    } else if (const std::optional<Refutation> refutation = refute(goal, premises, positive, {})) {
      const Worlds worlds = worlds_of(*refutation, variables);
      REQUIRE((!positive || worlds.size() == 1U << variables));
      for (const Independence& premise : premises) REQUIRE(information(worlds, premise) < 1e-12);
      REQUIRE(information(worlds, goal) > 1e-9);
      ++refuted;
    }
  }
  CHECK(proved > problems / 5);
  CHECK(proved + refuted > problems * 98 / 100);
}

TEST_CASE("the rules derive from a graph's local independences just what it guarantees", "[claims]") {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    Random random(seed);
    const Dag graph = random_dag(random, 6, 0.3);
    std::vector<Independence> premises;
    Nodes earlier;
    for (const Node node : graph.topological_order()) {
      const Nodes others = without(earlier, graph.parents(node));
      if (!others.empty()) premises.push_back({{node}, others, graph.parents(node)});
      earlier.push_back(node);
    }
    const Independence goal = random_claim(random, graph.size());
    const Derivation proof = derive(goal, premises, false, {});
    REQUIRE(proof.steps.empty() != naive_is_separated(graph, goal));
    for (std::size_t step = 0; step < proof.steps.size(); ++step)
      REQUIRE(follows(proof.steps, step, premises));
  }
}

TEST_CASE("a short proof is found among very many claims", "[claims]") {
  const std::vector premises{claim_of("ABCDEFGHIJ", "KLMNOPQRST")};
  const Derivation proof = derive(claim_of("ABCD", "T", "EFGLMN"), premises, false, {});
  REQUIRE(proof.steps.size() == 7);
  for (std::size_t step = 0; step < proof.steps.size(); ++step) CHECK(follows(proof.steps, step, premises));
}

TEST_CASE("a true implication beyond the rules is neither proved nor refuted", "[claims]") {
  // Studený's cycle: I(A;B|C) + I(A;C|D) + I(A;D|B) = I(A;C|B) + I(A;D|C) + I(A;B|D).
  const std::vector premises{claim_of("A", "B", "C"), claim_of("A", "C", "D"), claim_of("A", "D", "B")};
  CHECK(derive(claim_of("A", "B", "D"), premises, false, {}).steps.empty());
  CHECK_FALSE(refute(claim_of("A", "B", "D"), premises, false, {}));
}

TEST_CASE("intersection needs a positive distribution", "[claims]") {
  const std::vector premises{claim_of("A", "B", "C"), claim_of("A", "C", "B")};
  CHECK(derive(claim_of("A", "BC"), premises, false, {}).steps.empty());
  CHECK(refute(claim_of("A", "BC"), premises, false, {}));
  CHECK(derive(claim_of("A", "BC"), premises, true, {}).steps.size() == 3);
  CHECK_FALSE(refute(claim_of("A", "BC"), premises, true, {}));
}

TEST_CASE("counterexamples and numeric verdicts agree with the brute-force joint", "[claims]") {
  const Context context;
  const auto solver = make_solver();
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Dag graph = random_dag(random, 5 + seed % 4, 0.3);
    const Network model = random_network(random, graph, graph.size() == 5 ? 3 : 2, 0.3);
    const Independence claim = random_claim(random, graph.size());
    const Query query{.network = model, .context = context};
    const double bits = information(worlds_of(model), claim);
    const Dependence found = try_numbers(*solver, query, claim, false).dependence.value();
    REQUIRE(found.bits == Approx(bits).margin(1e-10));
    if (bits > 1e-12) REQUIRE_FALSE(found.independent);
    if (is_separated(graph, claim)) continue;

    const Counterexample example = find_counterexample(*solver, query, claim);
    REQUIRE(example.network.graph().edges() == model.graph().edges());
    REQUIRE(naive_is_open(graph, example.path, claim.given));
    REQUIRE(information(worlds_of(example.network), claim) > 1e-4);
  }
}
