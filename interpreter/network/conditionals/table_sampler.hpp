#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "network/conditional.hpp"

namespace bn {

/// Draws a table's child for all rows of a batch. A state of probability zero is never drawn.
///
/// The state is the number of the row's cumulative sums that a uniform number passes. The first 16 bits of
/// that number almost always decide, so only they are drawn and compared, in vector lanes. Where they tie
/// with a sum's own first 16 bits, the rest are drawn too, which keeps tiny probabilities right.
class TableSampler {
 public:
  /// The table must store its cells, and outlive the sampler.
  explicit TableSampler(const Conditional& table);

  void sample(Batch& batch, Random& random) const;

 private:
  void sample_in_lanes(Batch& batch, Random& random) const;
  void sample_by_search(Batch& batch, Random& random) const;
  State state_at(std::size_t setting, double level) const;

  const Family& family_;
  std::span<const double> cells_;
  std::size_t width_;
  std::size_t settings_;
  bool is_searched_;  // whether a row searches its own thresholds, or all rows pass each in turn
  // Shaped like the cells where they are searched; otherwise [state * settings + setting], but for the last
  // state.
  std::vector<std::uint16_t> thresholds_;
  std::vector<double> sums_;  // shaped like the cells, where the table is too large for lanes
};

}  // namespace bn
