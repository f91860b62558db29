#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "inference/continuous/line_integral.hpp"

namespace bn {

/// One interval of an adaptive integral, with a Clenshaw-Curtis rule. The rule has points at both ends, so
/// no jump can hide between two panels. Over a count, a panel is a run of whole numbers.
struct Panel {
  static constexpr std::size_t size = 17;
  using Values = std::array<double, size>;

  double from = 0, to = 0;
  bool is_count = false;

  /// Divisions in a row that left it far lower than its parent. That happens at a pit, and not near a peak.
  int sinkings = 0;
  double parent_log_scale = -infinity;

  std::size_t first_visit = 0;
  bool is_new = true;

  Values x{};
  Values log_slopes{};  ///< Of dx/dt.

  // Set by measure().
  double log_scale = 0;  ///< The values are in units of its exponential.
  Values values{};       ///< The integrand over t, times half the width.
  Values masses{};       ///< The values times the rule's weights.
  double mass = 0, error = 0;
  double log_hidden_mass = 0;  ///< The most that a peak between two points could hold.
  bool may_hide_window = false;
  double rounding = 0;  ///< How far rounding may move a point, as a share of the width.

  double t(std::size_t point) const;

  /// `at_limit` says which of its ends are the axis's own.
  void measure(std::span<const Height> heights, std::array<bool, 2> at_limit);

  /// A bound on the error of the rule for a function with these values.
  double error_of(const Values& function) const;

  /// Whether the rounding of the points accounts for such an error, so that dividing would not lessen it.
  bool is_rounding(const Values& function, double error_found) const;

  /// Where to divide it: closely round a condition's boundary, and otherwise in the middle.
  std::vector<double> cuts(std::span<const Height> heights) const;
};

}  // namespace bn
