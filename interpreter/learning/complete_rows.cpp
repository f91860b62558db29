#include "learning/complete_rows.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "support/dense.hpp"
#include "support/kernel.hpp"

namespace bn {
namespace {

/// The order of the additions is the same at every vector width.
BN_KERNEL double plain_sum(const double* values, std::size_t count) noexcept {
  std::array<double, 16> sums{};
  std::size_t at = 0;
  for (; at + sums.size() <= count; at += sums.size()) {
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += values[at + lane];
  }
  return std::accumulate(values + at, values + count, std::accumulate(sums.begin(), sums.end(), 0.0));
}

}  // namespace

CompleteRowScorer::CompleteRowScorer(const Network& network, NodeSpan nodes) {
  for (const Node node : nodes) {
    network.usable_conditional(node);
    conditionals_.push_back(network.conditional(node));
  }
}

void CompleteRowScorer::score(const Batch& rows, std::span<double> log_probability,
                              std::span<double> by_node) const {
  std::ranges::fill(log_probability, 0);
  if (rows.rows() == 0) return;
  std::vector<double> terms(rows.rows());
  for (std::size_t i = 0; i < conditionals_.size(); ++i) {
    conditionals_[i]->log_density(rows, terms);
    add_scaled(terms.data(), 1, log_probability.data(), terms.size());
    if (!by_node.empty()) by_node[i] += weighted_sum(terms, rows.weights);
  }
}

double weighted_sum(std::span<const double> values, std::span<const double> weights) {
  if (weights.empty()) return plain_sum(values.data(), values.size());
  double sum = 0;
  for (std::size_t row = 0; row < values.size(); ++row)
    sum += weights[row] == 0 ? 0 : weights[row] * values[row];
  return sum;
}

}  // namespace bn
