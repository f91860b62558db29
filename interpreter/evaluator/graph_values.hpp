#pragma once

#include <array>

#include "evaluator/value.hpp"

// Graphs as values: networks without conditionals, whose variables are matched by name.
namespace bn {

/// A graph of these edges and their ends, with the model's names.
Value make_graph(const Network& network, std::span<const Edge> edges);

/// Whether two graphs, or lists of graphs taken together, have the same edges by name.
bool have_same_edges(const Value& left, const Value& right);

/// The two graphs, each on the first one's variables and then the second one's others.
std::array<Network, 2> on_same_nodes(const Network& first, const Network& second);

}  // namespace bn
