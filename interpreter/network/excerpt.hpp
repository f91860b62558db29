#pragma once

#include "network/batch.hpp"
#include "network/network.hpp"

namespace bn {

/// Some of a network's variables, numbered from 0 in their order, so that work on them costs nothing for the
/// others. Nodes are "inner" in the excerpt and "outer" in the whole.
class Excerpt {
 public:
  /// `nodes` are in rising order. The `families` keep their conditionals; their members must be among
  /// `nodes`.
  Excerpt(const Network& whole, Nodes nodes, NodeSpan families);

  const Network& network() const { return network_; }
  Node inner(Node outer) const;
  Nodes inner(NodeSpan outer) const;

 private:
  Nodes nodes_;
  Network network_;
};

/// The columns of one family, with the weights, as those of the same family under other numbers.
Batch renumbered(const Batch& batch, const Family& from, const Family& to);

}  // namespace bn
