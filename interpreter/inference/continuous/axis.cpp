#include "inference/continuous/axis.hpp"

#include <algorithm>
#include <cmath>

#include "inference/continuous/normal.hpp"

namespace bn {
namespace {

/// Squares of values up to here, times their densities, stay within a double.
constexpr double farthest = 1e100;

/// With a scale of 1.5 interquartile ranges, this t is nine standard deviations of a Normal.
constexpr double first_reach = 2.2;

/// How near to an end of the support x can come and still know its distance from it to four digits.
double nearest(double end) { return std::max(1 / farthest, 1e-12 * std::abs(end)); }

}  // namespace

Axis::Axis(const Landmarks& landmarks, bool is_count, bool has_pole)
    : low_(landmarks[0]), high_(landmarks[4]) {
  const double spread = landmarks[3] - landmarks[1];
  if (is_count) {
    link_ = Link::count;
    limit_ = {low_, high_};
    const double reach = std::ceil(6 * spread + 8);
    start_ = {std::max(low_, landmarks[2] - reach), std::min(high_, landmarks[2] + reach)};
    return;
  }
  if (!has_pole && spread > 0.02 * (high_ - low_)) {
    link_ = Link::interval;
    start_ = limit_ = {0, 1};
    return;
  }
  link_ = std::isinf(low_) ? Link::identity : std::isinf(high_) ? Link::log : Link::logit;
  const double lowest = link_ == Link::identity ? -farthest : low_ + nearest(low_);
  const double highest = link_ == Link::logit ? high_ - nearest(high_) : farthest;
  const auto place = [&](double x) { return linked(std::min(std::max(x, lowest), highest)); };
  centre_ = place(landmarks[2]);
  scale_ = std::max(1.5 * (place(landmarks[3]) - place(landmarks[1])), 1e-15 * std::abs(centre_));
  if (scale_ == 0) scale_ = 1;
  if (link_ != Link::identity) scale_ = std::min(scale_, 1.0);
  limit_ = {std::asinh((place(lowest) - centre_) / scale_), std::asinh((place(highest) - centre_) / scale_)};
  start_ = {std::max(limit_[0], -first_reach), std::min(limit_[1], first_reach)};
}

void Axis::focus(Range range) {
  range = {std::max(range[0], limit_[0]), std::min(range[1], limit_[1])};
  is_focused_ = !is_count() && range[0] < range[1];
  if (is_focused_) start_ = range;
}

double Axis::linked(double x) const {
  if (link_ == Link::identity) return x;
  return std::log(x - low_) - (link_ == Link::logit ? std::log(high_ - x) : 0);
}

Axis::Point Axis::at(double t) const {
  const double width = high_ - low_;
  if (link_ == Link::count) return {t, 0};
  if (link_ == Link::interval) {
    // The ends themselves may be bad arguments: an sd of 0, or a log of 0.
    const double x = low_ + width * std::clamp(t, 1e-30, 1.0);
    return {std::min(std::max(x, std::nextafter(low_, high_)), std::nextafter(high_, low_)), std::log(width)};
  }
  const double rise = std::expm1(std::abs(t)), fall = rise / (1 + rise);
  const double u = centre_ + scale_ * std::copysign(rise + fall, t) / 2,
               slope = scale_ * (1 + (rise - fall) / 2);
  if (link_ == Link::identity) return {u, std::log(slope)};
  // The slope is that at the rounded x, so that rounding does not set it against a steep density.
  if (link_ == Link::log) {
    const double x = low_ + std::exp(u);
    return {x, std::log(slope * (x - low_))};
  }
  const double x = u < 0 ? low_ + width / (1 + std::exp(-u)) : high_ - width / (1 + std::exp(u));
  return {x, std::log(slope * (x - low_) * ((high_ - x) / width))};
}

Axis::Beyond Axis::beyond(int side) const {
  if (std::isinf(side == 0 ? low_ : high_)) return Beyond::tail;
  return link_ == Link::log || link_ == Link::logit ? Beyond::sliver : Beyond::nothing;
}

}  // namespace bn
