#pragma once

#include <cstddef>
#include <vector>

#include "graph/pdag.hpp"

namespace bn {

/// first -> collider <- second, where first < second and no edge joins them.
struct VStructure {
  Node first, collider, second;
  bool operator==(const VStructure&) const = default;
};

/// Up to `most` of them, by collider.
std::vector<VStructure> v_structures(const Dag& graph, std::size_t most = SIZE_MAX);

/// A moral graph can have far more edges than its DAG. This many take about 1 GB as an answer.
constexpr std::size_t max_moral_edges = 5'000'000;

/// Lines for the edges, and between every two parents of a node. Throws past the limit.
Pdag moral_graph(const Dag& graph);

/// Arrows for the edges that all equivalent graphs share, and lines for the rest. Linear, but for sorting.
Pdag cpdag(const Dag& graph);

/// Whether two graphs on the same nodes guarantee the same independences.
bool are_equivalent(const Dag& first, const Dag& second);

}  // namespace bn
