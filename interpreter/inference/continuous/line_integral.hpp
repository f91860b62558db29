#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "inference/continuous/axis.hpp"
#include "inference/continuous/spread.hpp"

namespace bn {

/// A function at one point, or its integral.
struct Height {
  double log_value = 0;
  double error = 0;  ///< As a share of the value.

  /// Varies smoothly, and is positive where the value is 0 because a condition fails. It shows where a
  /// narrow window may lie between two points.
  double margin = -infinity;
};

/// The points visited so far. An integrand appends to each list but the slopes, which are there already.
struct Heights {
  std::vector<Height> heights;
  std::vector<double> log_slopes;  ///< Of dx/dt.
  std::vector<double> log_prior;   ///< The part of each log_value that the axis was made for.
  std::vector<Spread> watched;     ///< For each point, each watched quantity given that point.
};

using Integrand = std::function<void(std::span<const double> x, Heights& out)>;

struct LineIntegral {
  struct Point {
    std::size_t visit;  ///< Its place in Heights.
    double t, share;
  };

  Height total;
  std::vector<Spread> watched;
  std::vector<Point> points;  ///< The final rule, with shares that sum to 1.
};

/// Integrates, or sums over a count, until the errors of the total and of the watched quantities' moments are
/// within `tolerance`, or can be brought no lower. The caller must judge the errors that it gets back.
/// An integral that lies under `log_floor` gets little effort.
LineIntegral integrate_line(const Axis& axis, const Integrand& integrand, std::size_t watched,
                            double tolerance, double log_floor = -infinity);

}  // namespace bn
