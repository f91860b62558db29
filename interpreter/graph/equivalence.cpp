#include "graph/equivalence.hpp"

#include "graph/node_sets.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace bn {

std::vector<VStructure> v_structures(const Dag& graph, std::size_t most) {
  // The parents of a reversible edge's head are all adjacent to its tail, so only arrows need pairing.
  const Pdag pattern = cpdag(graph);
  std::vector<VStructure> found;
  for (Node collider = 0; collider < graph.size(); ++collider) {
    const Nodes& parents = pattern.parents(collider);
    for (std::size_t i = 0; i < parents.size(); ++i) {
      for (std::size_t j = i + 1; j < parents.size(); ++j) {
        if (found.size() == most) return found;
        if (!pattern.are_adjacent(parents[i], parents[j]))
          found.push_back({parents[i], collider, parents[j]});
      }
    }
  }
  return found;
}

Pdag moral_graph(const Dag& graph) {
  std::vector<Edge> lines = graph.edges();
  Nodes last_partner = all_nodes(graph.size());
  for (Node node = 0; node < graph.size(); ++node) {
    for (const Node child : graph.children(node)) {
      for (const Node other : graph.parents(child)) {
        if (other <= node || last_partner[other] == node) continue;
        last_partner[other] = node;
        lines.push_back({node, other});
      }
    }
    if (lines.size() > graph.edge_count() + max_moral_edges)
      fail("the moral graph has more edges than the limit of {}", count_text(max_moral_edges));
  }
  return {graph.size(), {}, lines};
}

// Chickering's labelling: the edges into a node are settled by the edges into its latest parent.
Pdag cpdag(const Dag& graph) {
  Dag::Adjacency compelled(graph.size());
  std::vector<Edge> arrows, lines;
  for (const Node node : graph.topological_order()) {
    const Nodes& parents = graph.parents(node);
    if (parents.empty()) continue;
    const Node latest = std::ranges::max(parents, {}, [&](Node parent) { return graph.rank(parent); });
    // The sizes are compared first, so that a hub's parents are not gone through for each of its children.
    const bool inherits = compelled[latest].size() < parents.size() &&
                          without(compelled[latest], parents).empty() &&
                          without(parents, graph.parents(latest)).size() == 1;
    compelled[node] = inherits ? compelled[latest] : parents;
    for (const Node parent : compelled[node]) arrows.push_back({parent, node});
    for (const Node parent : without(parents, compelled[node])) lines.push_back({parent, node});
  }
  return {graph.size(), arrows, lines};
}

bool are_equivalent(const Dag& first, const Dag& second) { return cpdag(first) == cpdag(second); }

}  // namespace bn
