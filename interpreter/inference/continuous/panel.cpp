#include "inference/continuous/panel.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace bn {
namespace {

using Values = Panel::Values;
constexpr std::size_t degree = Panel::size - 1;

struct Rule {
  Values places{}, weights{};   // on -1..1
  std::array<Values, 4> tails;  // give the interpolant's four highest Chebyshev coefficients

  Rule() {
    for (std::size_t point = 0; point <= degree; ++point) {
      const double angle = std::numbers::pi * static_cast<double>(point) / degree;
      places[point] = -std::cos(angle);
      for (std::size_t order = 0; order <= degree; ++order) {
        const auto k = static_cast<double>(order);
        const double share = (point % degree == 0 ? 1.0 : 2.0) / (order % degree == 0 ? 2 : 1) / degree;
        const double coefficient = share * std::cos(k * angle);
        if (order % 2 == 0) weights[point] += coefficient * 2 / (1 - k * k);
        if (degree - order < tails.size()) tails[degree - order][point] = coefficient;
      }
    }
  }
};

const Rule& rule() {
  static const Rule made;
  return made;
}

/// For each gap, how far the function may stray from its ends, by its curvature on either side. This is
/// sixteen times what a parabola needs, and twice what a corner next to the panel's end does.
Values slack(const Values& function) {
  const Values& places = rule().places;
  Values slopes{}, result{};
  for (std::size_t i = 0; i < degree; ++i)
    slopes[i] = (function[i + 1] - function[i]) / (places[i + 1] - places[i]);
  for (std::size_t i = 1; i < degree; ++i) {
    const double curvature = std::abs(slopes[i] - slopes[i - 1]) / (places[i + 1] - places[i - 1]);
    if (!std::isfinite(curvature)) continue;
    for (const std::size_t gap : {i - 1, i}) {
      const double width = places[gap + 1] - places[gap];
      result[gap] = std::max(result[gap], 4 * curvature * width * width);
    }
  }
  return result;
}

/// A density that vanishes at an end of its support has a pit there, which would pass for the flank of a
/// narrow peak at every scale. This lifts the end to the parabola through the next three points; a true flank
/// is on it.
void fill_pit(Values& logs, std::size_t end) {
  const Values& places = rule().places;
  const auto inward = [&](std::size_t steps) { return end == 0 ? steps : degree - steps; };
  const auto slope = [&](std::size_t i) {
    return (logs[inward(i + 1)] - logs[inward(i)]) / (places[i + 1] - places[i]);
  };
  const double curvature = (slope(2) - slope(1)) / (places[3] - places[1]);
  const double expected =
      logs[inward(1)] + (places[0] - places[1]) * (slope(1) + curvature * (places[0] - places[2]));
  if (std::isfinite(expected) && std::isfinite(logs[end]) && logs[end] < logs[inward(1)])
    logs[end] = std::clamp(expected, logs[end], logs[inward(1)]);
}

bool hides_window(std::span<const Height> heights) {
  Values margins;
  std::ranges::transform(heights, margins.begin(), &Height::margin);
  if (std::ranges::none_of(margins, [](double margin) { return std::isfinite(margin); })) return false;
  const Values room = slack(margins);
  for (std::size_t i = 0; i < degree; ++i) {
    const double nearest = std::min(std::abs(margins[i]), std::abs(margins[i + 1]));
    const bool crosses = (margins[i] > 0) != (margins[i + 1] > 0);
    const bool jumps = std::isinf(heights[i].log_value) != std::isinf(heights[i + 1].log_value);
    // A crossing without a jump is a point right on a window's edge.
    if (crosses ? !jumps && nearest == 0 : nearest < room[i]) return true;
  }
  return false;
}

}  // namespace

double Panel::t(std::size_t point) const {
  if (is_count) return from + static_cast<double>(point);
  return point == degree ? to : from + (to - from) * (rule().places[point] + 1) / 2;
}

void Panel::measure(std::span<const Height> heights, std::array<bool, 2> at_limit) {
  const double log_half_width = is_count ? 0 : std::log((to - from) / 2);
  const Values& weights = rule().weights;
  Values logs;
  for (std::size_t i = 0; i < size; ++i) logs[i] = heights[i].log_value + log_slopes[i] + log_half_width;
  log_scale = std::ranges::max(logs);
  for (std::size_t i = 0; i < size; ++i) {
    values[i] = logs[i] - log_scale > -700 ? std::exp(logs[i] - log_scale) : 0;
    masses[i] = values[i] * (is_count ? 1 : weights[i]);
    mass += masses[i];
  }
  error = error_of(values);
  is_new = false;
  log_hidden_mass = -infinity;
  if (is_count) return;
  const auto blur = [](double a, double b) { return 2e-16 * std::max(std::abs(a), std::abs(b)) / (b - a); };
  rounding = std::fmax(blur(from, to), blur(x[0], x[degree]));
  sinkings = log_scale < 2 * parent_log_scale - 100 ? sinkings + 1 : 0;
  if (at_limit[0]) fill_pit(logs, 0);
  if (at_limit[1]) fill_pit(logs, degree);
  // However narrow a peak is, its logarithm is as smooth as the model's formulas, and points towards it.
  const Values room = slack(logs);
  const double noticeable = 4 + 1e-13 * std::abs(log_scale);
  for (std::size_t i = 0; i < degree; ++i) {
    const bool falls_away = (i > 0 && logs[i - 1] > logs[i]) || (i + 2 < size && logs[i + 2] > logs[i + 1]);
    if (room[i] > noticeable && !(falls_away && sinkings >= 3))
      log_hidden_mass = std::max(log_hidden_mass, std::max(logs[i], logs[i + 1]) + room[i]);
  }
  may_hide_window = hides_window(heights);
}

bool Panel::is_rounding(const Values& function, double error_found) const {
  const auto [least, most] = std::ranges::minmax(function);
  return error_found <= 4 * rounding * (most - least);
}

double Panel::error_of(const Values& function) const {
  if (is_count) return 0;
  double bound = 0;
  for (const Values& tail : rule().tails) {
    double coefficient = 0;
    for (std::size_t i = 0; i < size; ++i) coefficient += tail[i] * function[i];
    bound += std::abs(coefficient);
  }
  return bound;
}

std::vector<double> Panel::cuts(std::span<const Height> heights) const {
  const double middle = (from + to) / 2;
  for (std::size_t i = 0; i < degree; ++i) {
    const double left = heights[i].margin, right = heights[i + 1].margin;
    const bool jumps = std::isinf(heights[i].log_value) != std::isinf(heights[i + 1].log_value);
    if (!jumps || (left > 0) == (right > 0) || !std::isfinite(left - right)) continue;
    // The secant's error shrinks with the square of the gap.
    const double gap = t(i + 1) - t(i), root = t(i) + gap * left / (left - right);
    const double reach = std::max(gap * std::min(gap, 0.1), 1e-14 * (1 + std::abs(root)));
    std::vector<double> found{root - reach, root + reach};
    std::erase_if(found, [&](double cut) { return !(cut > from && cut < to); });
    // Should the secant mislead, every part must still be well under the whole.
    if (found.empty() || found.front() > (from + 7 * to) / 8) found.insert(found.begin(), middle);
    if (found.back() < (7 * from + to) / 8) found.push_back(middle);
    return found;
  }
  return {middle};
}

}  // namespace bn
