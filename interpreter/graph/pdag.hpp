#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "graph/dag.hpp"

namespace bn {

/// A partially directed graph: two nodes are joined by an arrow, by a line, or not at all. Every list is in
/// rising order.
class Pdag {
 public:
  explicit Pdag(std::size_t nodes = 0);

  /// No pair of nodes may be both an arrow and a line. Repeats are dropped.
  Pdag(std::size_t nodes, const std::vector<Edge>& arrows, const std::vector<Edge>& lines);

  std::size_t size() const { return parents_.size(); }
  const Nodes& parents(Node node) const { return parents_[node]; }
  const Nodes& children(Node node) const { return children_[node]; }
  const Nodes& neighbours(Node node) const { return neighbours_[node]; }  ///< Joined to it by a line.

  bool has_arrow(Node from, Node to) const;
  bool has_line(Node first, Node second) const;
  bool are_adjacent(Node first, Node second) const;

  std::vector<Edge> arrows() const;
  std::vector<Edge> lines() const;  ///< Each once, from its lower node.

  /// Replaces whatever joined the two nodes.
  void set_arrow(Node from, Node to);
  void remove(Node first, Node second);

  bool operator==(const Pdag&) const = default;

 private:
  Dag::Adjacency parents_, children_, neighbours_;
};

/// Directs every line whose other direction would make a cycle or a new v-structure (Meek's four rules).
void apply_meek_rules(Pdag& graph);

/// A DAG with the same skeleton, arrows and v-structures, if there is one (Dor and Tarsi's method).
std::optional<Dag> extension(const Pdag& graph);

}  // namespace bn
