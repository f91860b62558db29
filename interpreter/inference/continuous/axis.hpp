#pragma once

#include <array>

namespace bn {

/// A change of variable x(t) that puts the bulk of a distribution near t = 0, brings far tails within a
/// short reach, and turns a pole at an end of the support into an exponential decay.
class Axis {
 public:
  /// The support's lower end, the three quartiles, and its upper end.
  using Landmarks = std::array<double, 5>;
  static constexpr Landmarks levels{0, 0.25, 0.5, 0.75, 1};

  /// Over a count, x is t. `has_pole` says that the density is infinite at an end.
  Axis(const Landmarks& landmarks, bool is_count, bool has_pole);

  /// A range of t. Side 0 is the lower, and side 1 the upper.
  using Range = std::array<double, 2>;
  /// Starts from the range in which an earlier search found the mass. It does not apply to a count.
  void focus(Range range);
  bool is_focused() const { return is_focused_; }

  struct Point {
    double x;
    double log_slope;  ///< Of dx/dt.
  };
  Point at(double t) const;

  bool is_count() const { return link_ == Link::count; }

  /// Where to look first, and how far t can go.
  double start(int side) const { return start_[side]; }
  double limit(int side) const { return limit_[side]; }

  /// What lies past the limit: nothing, a sliver next to the support's end, or a tail without end.
  enum class Beyond { nothing, sliver, tail };
  Beyond beyond(int side) const;

  /// From x to the support's end.
  double distance(int side, double x) const { return side == 0 ? x - low_ : high_ - x; }

 private:
  enum class Link { count, interval, identity, log, logit };
  double linked(double x) const;

  Link link_;
  double low_, high_;
  double centre_ = 0, scale_ = 1;  // linked(x) = centre + scale * sinh(t)
  Range start_{}, limit_{};
  bool is_focused_ = false;
};

}  // namespace bn
