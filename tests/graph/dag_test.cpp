#include "graph/dag.hpp"

#include <algorithm>
#include <catch2/catch.hpp>

#include "graph/node_sets.hpp"
#include "support/random.hpp"

using namespace bn;

TEST_CASE("a DAG refuses exactly the edges that close a cycle", "[graph]") {
  constexpr Node size = 9;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    Dag graph(size);
    std::vector<std::vector<bool>> reaches(size, std::vector<bool>(size));
    for (Node node = 0; node < size; ++node) reaches[node][node] = true;
    for (int step = 0; step < 30; ++step) {
      const auto from = static_cast<Node>(random.below(size));
      const auto to = static_cast<Node>(random.below(size));
      const Nodes path = graph.add_edge(from, to);
      REQUIRE(path.empty() != reaches[to][from]);
      for (std::size_t i = 1; i < path.size(); ++i) REQUIRE(graph.has_edge(path[i - 1], path[i]));
      for (Node a = 0; a < size && path.empty(); ++a) {
        for (Node b = 0; b < size; ++b) reaches[a][b] = reaches[a][b] || (reaches[a][from] && reaches[to][b]);
      }
    }
    const Nodes order = graph.topological_order();
    for (const auto [from, to] : graph.edges()) {
      REQUIRE(graph.rank(from) < graph.rank(to));
      REQUIRE(std::ranges::find(order, from) < std::ranges::find(order, to));
    }
  }
}

TEST_CASE("ranks stay in order in large graphs whose edges come in any order", "[graph]") {
  constexpr Node size = 400;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    Nodes order = all_nodes(size);
    std::shuffle(order.begin(), order.end(), random);
    Dag graph(size);
    for (int step = 0; step < 900; ++step) {
      const std::size_t first = random.below(size - 5), second = first + 1 + random.below(5);
      REQUIRE(graph.add_edge(order[first], order[second]).empty());
      const Node lowest = graph.with_descendants({&order[second], 1}).front();
      REQUIRE(graph.add_edge(lowest, order[first]).front() == order[first]);
      REQUIRE(std::ranges::all_of(graph.edges(),
                                  [&](Edge edge) { return graph.rank(edge.from) < graph.rank(edge.to); }));
    }
  }
}
