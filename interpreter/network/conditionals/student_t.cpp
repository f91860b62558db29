#include <numbers>

#include "network/conditionals/makers.hpp"
#include "network/conditionals/scalar.hpp"

namespace bn {
namespace {

struct StudentT {
  static constexpr std::string_view name = "StudentT";
  static constexpr std::array roles = {Role{"df", Bounds::positive}, Role{"location", Bounds::any, 0.0},
                                       Role{"scale", Bounds::positive, 1.0}};
  using Values = std::array<double, 3>;

  // Past this, differences of log-gammas lose more digits than the first term of their series does.
  static constexpr double large_df = 1e4;

  static double log_peak(double df) {
    if (df > large_df) return -0.25 / df - log_root_two_pi;
    return log_gamma((df + 1) / 2) - log_gamma(df / 2) - std::log(df * std::numbers::pi) / 2;
  }
  static double log_peak_slope(double df) {
    return df > large_df ? 0.25 / (df * df) : (digamma((df + 1) / 2) - digamma(df / 2) - 1 / df) / 2;
  }

  double log_density(double x, Values a) {
    const double z = (x - a[1]) / a[2];
    return peak(a[0]) - log_scale(a[2]) - (a[0] + 1) / 2 * std::log1p(z * z / a[0]);
  }
  Values slopes(double x, Values a) {
    const double z = (x - a[1]) / a[2];
    const double pull = (a[0] + 1) * z / (a[0] + z * z);
    return {peak_slope(a[0]) + (pull * z / a[0] - std::log1p(z * z / a[0])) / 2, pull / a[2],
            (pull * z - 1) / a[2]};
  }
  static double sample(Values a, Random& random) {
    const double z = random.normal();
    return a[1] + a[2] * z * std::sqrt(a[0] / 2) * std::exp(-draw_log_gamma(a[0] / 2, random) / 2);
  }
  static MeanAndSd spread(Values a) {
    return {a[0] > 1 ? a[1] : std::nan(""), a[0] > 2 ? a[2] * std::sqrt(a[0] / (a[0] - 2)) : infinite};
  }

  // Each of these has one form that keeps its digits in the middle, and one for the tails.
  static double cumulative(double x, Values a) {
    const double z = (x - a[1]) / a[2];
    const double tail = std::abs(z) < 1 ? 1 - beta_cumulative(0.5, a[0] / 2, z * z / (a[0] + z * z))
                                        : beta_cumulative(a[0] / 2, 0.5, a[0] / (a[0] + z * z));
    return z < 0 ? tail / 2 : 1 - tail / 2;
  }
  static double quantile(double level, Values a) {
    const double tail = 2 * std::min(level, 1 - level);
    const double ratio = tail < 0.5 ? 1 / beta_quantile(a[0] / 2, 0.5, tail) - 1
                                    : 1 / (1 / beta_quantile(0.5, a[0] / 2, 1 - tail) - 1);
    return a[1] + std::copysign(a[2] * std::sqrt(a[0] * ratio), level - 0.5);
  }
  static Guess guess(const ColumnSummary& data) {
    return {{4, data.values.mean, data.values.sd / std::numbers::sqrt2}};
  }

  Remembered<log_peak> peak;
  Remembered<log_peak_slope> peak_slope;
  Remembered<::log> log_scale;
};

}  // namespace

ConditionalPtr make_student_t(const Recipe& recipe, Family family) {
  return make_scalar<StudentT>(recipe, std::move(family));
}

}  // namespace bn
