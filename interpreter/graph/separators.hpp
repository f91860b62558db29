#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "graph/separation.hpp"
#include "support/context.hpp"

// Sets of `allowed` nodes that make a claim guaranteed when they are observed as well as its `given`. The
// claim's own nodes are never among them, and each set is in rising order.
namespace bn {

struct Region {
  Nodes inside;  ///< Reached without passing an allowed node.
  Nodes border;  ///< The allowed nodes next to those.
};

/// What the nodes reach in the moral graph of their ancestors.
Region region_around(const Dag& graph, NodeSpan nodes, NodeSpan allowed);

/// The minimal one that lies closest to the left set, in linear time.
std::optional<Nodes> nearest_separator(const Dag& graph, const Independence& claim, NodeSpan allowed);

/// One with the fewest nodes.
std::optional<Nodes> smallest_separator(const Dag& graph, const Independence& claim, NodeSpan allowed);

/// Up to `most` of those from which no node can be dropped, smaller ones first. The time between one and the
/// next is polynomial.
std::vector<Nodes> minimal_separators(const Dag& graph, const Independence& claim, NodeSpan allowed,
                                      std::size_t most, const Context& context);

/// For a guaranteed claim: observed nodes such that every path has a chain or a fork at one of them, or else
/// a collider that nothing opens. None of them can be left out.
Nodes blocking_cut(const Dag& graph, const Independence& claim);

/// Smaller sets first, and those of one size in dictionary order.
void sort_by_size(std::vector<Nodes>& sets);

}  // namespace bn
