#include "graph/quiz.hpp"

#include "graph/node_sets.hpp"
#include "graph/separators.hpp"

namespace bn {
namespace {

constexpr int tries_at_each_kind = 200;

Node any_of(Random& random, NodeSpan nodes) { return nodes[random.below(nodes.size())]; }

Node any_node(Random& random, const Dag& graph) { return static_cast<Node>(random.below(graph.size())); }

/// The two ends of a short walk, given some of the nodes on it and next to it.
Independence along_a_walk(Random& random, const Dag& graph) {
  Nodes walk{any_node(random, graph)}, given;
  for (std::size_t steps = 2 + random.below(3); steps > 0; --steps) {
    const Nodes onward = without(joined(graph.parents(walk.back()), graph.children(walk.back())), walk);
    if (onward.empty()) break;
    if (random.below(3) == 0) given.push_back(walk.back());
    if (random.below(3) == 0) given.push_back(any_of(random, onward));
    walk.push_back(any_of(random, onward));
  }
  return {{walk.front()}, {walk.back()}, without(sorted_set(given), Nodes{walk.front(), walk.back()})};
}

}  // namespace

Dag practice_graph(Random& random, std::size_t nodes) {
  Dag graph(nodes);
  Nodes tree = all_nodes(nodes);
  std::shuffle(tree.begin(), tree.end(), random);
  const auto join = [&](Node a, Node b) {
    static_cast<void>(graph.add_edge(std::min(a, b), std::max(a, b)));
  };
  for (std::size_t i = 1; i < nodes; ++i) join(tree[i], tree[random.below(i)]);
  while (graph.edge_count() < nodes - 1 + nodes / 4) {
    const Node first = any_node(random, graph);
    join(first, any_node(random, graph));
  }
  return graph;
}

std::optional<Independence> practice_claim(Random& random, const Dag& graph, bool guaranteed) {
  // First claims that take thought; then any pair, with the separator worked out where one is needed.
  for (int attempt = 0; attempt < 2 * tries_at_each_kind; ++attempt) {
    const bool is_choosy = attempt < tries_at_each_kind;
    Independence claim = is_choosy ? along_a_walk(random, graph)
                                   : Independence{{any_node(random, graph)}, {any_node(random, graph)}, {}};
    const Node left = claim.left[0], right = claim.right[0];
    if (left == right) continue;
    if (is_choosy && graph.are_adjacent(left, right)) continue;
    if (!is_choosy && guaranteed) {
      claim.given = nearest_separator(graph, claim, all_nodes(graph.size())).value_or(Nodes());
    }
    if (is_separated(graph, claim) == guaranteed) return claim;
  }
  return {};
}

}  // namespace bn
