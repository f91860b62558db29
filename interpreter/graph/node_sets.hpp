#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "graph/node.hpp"

// Sets of nodes as plain lists.
namespace bn {

/// In rising order, without repeats.
Nodes sorted_set(Nodes nodes);

/// 0, 1, ... size - 1.
Nodes all_nodes(std::size_t size);

/// The first list, then the second.
Nodes joined(NodeSpan first, NodeSpan second);

/// The nodes that are not among `removed`, in their order.
Nodes without(NodeSpan nodes, NodeSpan removed);

/// The nodes that are among `others`, in their order.
Nodes common(NodeSpan nodes, NodeSpan others);

/// A flag for each of a graph's `size` nodes.
std::vector<bool> membership(std::size_t size, NodeSpan nodes);

inline bool contains(NodeSpan nodes, Node node) { return std::ranges::contains(nodes, node); }

}  // namespace bn
