#pragma once

#include <span>
#include <vector>

#include "network/batch.hpp"
#include "network/network.hpp"

namespace bn {

/// The log-probability that some conditionals give to rows without gaps. Safe to share between threads.
class CompleteRowScorer {
 public:
  /// Throws unless each node's conditional has its numbers.
  CompleteRowScorer(const Network& network, NodeSpan nodes);

  /// Sets each row's log-probability. Adds the rows' weighted sum under each conditional to `by_node`, which
  /// is in the order of the nodes, or empty.
  void score(const Batch& rows, std::span<double> log_probability, std::span<double> by_node = {}) const;

 private:
  std::vector<ConditionalPtr> conditionals_;
};

/// The sum of weight * value, in which a row of weight 0 counts for nothing even if its value is infinite.
double weighted_sum(std::span<const double> values, std::span<const double> weights);

}  // namespace bn
