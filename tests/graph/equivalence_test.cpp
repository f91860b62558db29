#include "graph/equivalence.hpp"

#include <catch2/catch.hpp>
#include <map>

#include "graph/equivalence_class.hpp"
#include "graph/independences.hpp"
#include "graph/node_sets.hpp"
#include "tests/support/naive_graphs.hpp"
#include "tests/support/random_networks.hpp"

using namespace bn;
using namespace bn::testing;

namespace {

/// A bit for each pair that is joined, and one for each v-structure: equal for equivalent graphs alone.
std::pair<std::uint64_t, std::uint64_t> signature(const Dag& graph) {
  std::uint64_t skeleton = 0, colliders = 0;
  unsigned pair = 0;
  for (Node a = 0; a < graph.size(); ++a) {
    for (Node b = 0; b < a; ++b, ++pair) {
      if (graph.has_edge(a, b) || graph.has_edge(b, a)) {
        skeleton |= std::uint64_t{1} << pair;
        continue;
      }
      for (const Node child : graph.children(a)) {
        if (graph.has_edge(b, child)) colliders |= std::uint64_t{1} << (pair * graph.size() + child);
      }
    }
  }
  return {skeleton, colliders};
}

/// Visits each way to leave out, or add in either direction, the edges between the pairs from (a, b) on.
void for_each_dag(Dag& graph, Node a, Node b, const std::function<void()>& visit) {
  if (a == graph.size()) return visit();
  if (b == a) return for_each_dag(graph, a + 1, 0, visit);
  for_each_dag(graph, a, b + 1, visit);
  for (const auto& [from, to] : {Edge{a, b}, Edge{b, a}}) {
    if (!graph.add_edge(from, to).empty()) continue;
    for_each_dag(graph, a, b + 1, visit);
    graph.remove_edge(from, to);
  }
}

}  // namespace

TEST_CASE("the moral graph marries parents", "[equivalence]") {
  const Dag graph = lettered_dag(4, "AC BC CD");
  CHECK(moral_graph(graph).lines() == std::vector<Edge>{{0, 1}, {0, 2}, {1, 2}, {2, 3}});
  CHECK(v_structures(graph) == std::vector<VStructure>{{0, 2, 1}});
}

TEST_CASE("Meek's rules complete the v-structures to the CPDAG, which extends to a DAG", "[equivalence]") {
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    Random random(seed);
    const Dag graph = random_dag(random, 8, 0.2 + 0.1 * static_cast<double>(seed % 7));
    Pdag pattern(graph.size(), {}, graph.edges());
    for (const auto [first, collider, second] : v_structures(graph)) {
      pattern.set_arrow(first, collider);
      pattern.set_arrow(second, collider);
    }
    REQUIRE(are_equivalent(extension(pattern).value(), graph));
    apply_meek_rules(pattern);
    REQUIRE(pattern == cpdag(graph));

    // With one more direction known, a line stays only if it can still go either way.
    for (const auto [from, to] : graph.edges()) {
      if (random.below(4) == 0) pattern.set_arrow(from, to);
    }
    apply_meek_rules(pattern);
    for (const auto [from, to] : pattern.arrows()) REQUIRE(graph.has_edge(from, to));
    for (const auto [first, second] : pattern.lines()) {
      for (const auto& [from, to] : {Edge{first, second}, Edge{second, first}}) {
        Pdag chosen = pattern;
        chosen.set_arrow(from, to);
        REQUIRE(are_equivalent(extension(chosen).value(), graph));
      }
    }
  }
}

TEST_CASE("a square of lines has no extension", "[equivalence]") {
  CHECK_FALSE(extension(Pdag(4, {}, {{0, 1}, {1, 2}, {2, 3}, {3, 0}})));
}

TEST_CASE("class sizes match the enumeration of all graphs on up to five nodes", "[equivalence]") {
  const auto [nodes, dags, classes] = GENERATE(table<std::size_t, std::size_t, std::size_t>(
      {{1, 1, 1}, {2, 3, 2}, {3, 25, 11}, {4, 543, 185}, {5, 29'281, 8'782}}));
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::vector<Dag>> by_class;
  Dag graph(nodes);
  for_each_dag(graph, 0, 0, [&] { by_class[signature(graph)].push_back(graph); });
  REQUIRE(by_class.size() == classes);
  const Context context;
  std::size_t total = 0, wrong = 0;
  for (const auto& [key, members] : by_class) {
    total += members.size();
    const Pdag pattern = cpdag(members[0]);
    wrong += class_members(members[0], SIZE_MAX, context).size() != members.size();
    for (const Dag& member : members) {
      wrong +=
          class_size(member, context) != static_cast<long long>(members.size()) || cpdag(member) != pattern;
    }
  }
  CHECK(total == dags);
  CHECK(wrong == 0);
}

TEST_CASE("larger classes have as many members as are counted", "[equivalence]") {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    // Each node takes a node and some of its parents for parents, which makes no v-structure.
    Random random(seed);
    Dag graph(9);
    for (Node node = 1; node < graph.size(); ++node) {
      const auto latest = static_cast<Node>(random.below(node));
      for (const Node parent : joined(graph.parents(latest), {&latest, 1})) {
        if (parent == latest || random.below(4) > 0) static_cast<void>(graph.add_edge(parent, node));
      }
    }
    const auto members = class_members(graph, SIZE_MAX, {});
    REQUIRE(class_size(graph, {}).text() == std::to_string(members.size()));
    Dag last = graph;
    for (const auto [from, to] : members.back()) last.remove_edge(from, to);
    for (const auto [from, to] : members.back()) REQUIRE(last.add_edge(to, from).empty());
    REQUIRE(are_equivalent(graph, last));
  }
  Random random(1);
  CHECK(class_size(random_dag(random, 25, 1), {}).text() == "15511210043330985984000000");
}

TEST_CASE("graphs are told apart, and I-maps recognised, by their independences", "[equivalence]") {
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    Random random(seed);
    const Dag model = random_dag(random, 4, 0.5), other = random_dag(random, 4, 0.7);
    const std::optional<Independence> difference = distinguishing_independence(model, other);
    REQUIRE(difference.has_value() == (signature(model) != signature(other)));
    if (difference) REQUIRE(naive_is_separated(model, *difference) != naive_is_separated(other, *difference));

    const auto is_shared = [&](const Independence& claim) { return naive_is_separated(model, claim); };
    const std::optional<Independence> extra = unshared_independence(other, model, {});
    REQUIRE(extra.has_value() !=
            std::ranges::all_of(pairwise_independences(other, all_nodes(4), SIZE_MAX, {}), is_shared));
    if (extra) REQUIRE((naive_is_separated(other, *extra) && !is_shared(*extra)));
  }
}
