#include "graph/node_sets.hpp"

#include <numeric>

namespace bn {
namespace {

/// Flags cost less than a sort, up to this many flags for each node of the set.
constexpr std::size_t sparsest_flags = 256;

Nodes filtered(NodeSpan nodes, NodeSpan others, bool keep_others) {
  Nodes kept(nodes.begin(), nodes.end());
  const std::size_t bound = others.empty() ? 0 : std::size_t{std::ranges::max(others)} + 1;
  if (bound <= sparsest_flags * others.size()) {
    const std::vector<bool> is_other = membership(bound, others);
    std::erase_if(kept, [&](Node node) { return (node < bound && is_other[node]) != keep_others; });
  } else {
    const Nodes sorted = sorted_set({others.begin(), others.end()});
    std::erase_if(kept, [&](Node node) { return std::ranges::binary_search(sorted, node) != keep_others; });
  }
  return kept;
}

}  // namespace

Nodes sorted_set(Nodes nodes) {
  if (!std::ranges::is_sorted(nodes)) std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

Nodes all_nodes(std::size_t size) {
  Nodes nodes(size);
  std::ranges::iota(nodes, Node{0});
  return nodes;
}

Nodes joined(NodeSpan first, NodeSpan second) {
  Nodes both(first.begin(), first.end());
  both.append_range(second);
  return both;
}

Nodes without(NodeSpan nodes, NodeSpan removed) { return filtered(nodes, removed, false); }

Nodes common(NodeSpan nodes, NodeSpan others) { return filtered(nodes, others, true); }

std::vector<bool> membership(std::size_t size, NodeSpan nodes) {
  std::vector<bool> flags(size);
  for (const Node node : nodes) flags[node] = true;
  return flags;
}

}  // namespace bn
