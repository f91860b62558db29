#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "graph/node.hpp"

namespace bn {

/// A directed graph that refuses cycles. Its two adjacency lists are Boost.Graph graphs, through
/// <boost/graph/vector_as_graph.hpp>, so only the files that run Boost's algorithms compile its headers.
class Dag {
 public:
  using Adjacency = std::vector<Nodes>;

  explicit Dag(std::size_t nodes = 0);

  std::size_t size() const { return parents_.size(); }
  std::size_t edge_count() const { return edge_count_; }
  const Nodes& parents(Node node) const { return parents_[node]; }
  const Nodes& children(Node node) const { return children_[node]; }
  const Adjacency& downward() const { return children_; }
  const Adjacency& upward() const { return parents_; }
  bool has_edge(Node from, Node to) const;
  bool are_adjacent(Node first, Node second) const {
    return has_edge(first, second) || has_edge(second, first);
  }
  std::vector<Edge> edges() const;

  /// Every edge runs from a lower rank to a higher one.
  std::int64_t rank(Node node) const { return rank_[node]; }

  Node add_node();

  /// Adds the edge, if it is new. Where it would close a cycle, nothing changes, and the result is the
  /// directed path from `to` to `from`; otherwise the result is empty.
  [[nodiscard]] Nodes add_edge(Node from, Node to);
  void remove_edge(Node from, Node to);

  /// Parents before children, and otherwise in the order of declaration.
  Nodes topological_order() const;

  /// The nodes and all their ancestors, parents first.
  Nodes with_ancestors(NodeSpan nodes) const;

  /// The nodes and all their descendants, children first.
  Nodes with_descendants(NodeSpan nodes) const;

 private:
  /// No parent lies outside these. Edges mostly come in order, so this shows at once that one is new.
  struct Bounds {
    Node lowest = UINT32_MAX, highest = 0;
  };

  Nodes restore_ranks(Node from, Node to);

  Adjacency parents_;
  Adjacency children_;
  std::vector<Bounds> parent_bounds_;
  std::vector<std::int64_t> rank_;
  std::int64_t lowest_rank_ = 0;
  std::int64_t highest_rank_ = 0;
  std::size_t edge_count_ = 0;
};

}  // namespace bn
