#include "inference/continuous/normal.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace bn {
namespace {

double log_upper_tail(double z) {
  if (z < 35) return std::log(0.5 * std::erfc(z / std::numbers::sqrt2));
  // erfc underflows near 38; here the asymptotic series is good to 13 digits.
  const double r = 1 / (z * z);
  return -0.5 * z * z - std::log(z) - log_root_two_pi + std::log1p(r * (-1 + r * (3 + r * (-15 + r * 105))));
}

}  // namespace

double log_normal_mass(double low, double high) {
  if (!(low < high)) return -infinity;
  if (low + high < 0) return log_normal_mass(-high, -low);
  if (low < 1) {
    return std::log(0.5 * (std::erf(high / std::numbers::sqrt2) - std::erf(low / std::numbers::sqrt2)));
  }
  const double tail = log_upper_tail(low);
  return tail == -infinity ? tail : tail + std::log(-std::expm1(log_upper_tail(high) - tail));
}

double log_add(double a, double b) {
  if (a < b) std::swap(a, b);
  return b == -infinity ? a : a + std::log1p(std::exp(b - a));
}

double to_shares(std::span<double> log_weights) {
  constexpr double least_log_share = -745;  // exp() gives 0 below here, but slowly
  const double top = log_weights.empty() ? -infinity : std::ranges::max(log_weights);
  if (top == -infinity) {
    std::ranges::fill(log_weights, 0);
    return top;
  }
  double total = 0;
  for (double& weight : log_weights)
    total += weight = weight - top < least_log_share ? 0 : std::exp(weight - top);
  for (double& weight : log_weights) weight /= total;
  return top + std::log(total);
}

double length(std::span<const double> vector) {
  double largest = 0, squares = 0;
  for (const double entry : vector) largest = std::max(largest, std::abs(entry));
  if (largest == 0 || largest == infinity) return largest;
  for (const double entry : vector) squares += (entry / largest) * (entry / largest);
  return largest * std::sqrt(squares);
}

}  // namespace bn
