#include "inference/continuous/curve.hpp"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>
#include <map>
#include <utility>

#include "inference/continuous/normal.hpp"
#include "support/error.hpp"

namespace bn {
namespace {

constexpr double most_bins = 120;

/// Edges this far apart are always worked out. Those between are too, unless a cubic foresaw their neighbours
/// this closely; it then errs sixteen times less on them.
constexpr std::size_t first_stride = 8;
constexpr double foreseen = 3e-4;

/// Tolerances bound an error generously; a smooth integral comes out about three digits better.
constexpr double fine_tolerance = 1e-6, coarse_tolerance = 1e-4;

/// The curve leaves out this much of each tail.
constexpr double tail_share = 0.001;

/// A distribution function is nearly a line on this scale, so a search needs few steps.
double straightened(double level) {
  constexpr double least = 1e-5;
  const double inside = std::clamp(level, 0.0, 1.0);
  return std::log((inside + least) / (1 - inside + least));
}

class QuantileFinder {
 public:
  QuantileFinder(const Cumulative& cumulative, const Marginal& marginal, bool is_count)
      : cumulative_(cumulative),
        is_count_(is_count),
        scale_(std::isfinite(marginal.sd) ? marginal.sd : 1),
        centre_(std::isfinite(marginal.mean) ? marginal.mean : 0) {
    for (const double x : {centre_ - scale_, centre_, centre_ + scale_}) at(x);
  }

  /// The least x whose cumulative probability reaches the level, to within `accuracy`.
  double find(double level, double accuracy) {
    for (double step = scale_; known_.begin()->second >= level; step *= 4) at(centre_ - step);
    for (double step = scale_; known_.rbegin()->second < level; step *= 4) at(centre_ + step);
    const auto above = std::ranges::find_if(known_, [&](const auto& entry) { return entry.second >= level; });
    const auto gap = [&](double x) {
      const double difference = at(x) - level;
      if (is_count_) return difference + accuracy;
      return std::abs(difference) <= accuracy ? 0 : straightened(level + difference) - straightened(level);
    };
    const auto is_narrow = [&](double low, double high) {
      if (is_count_) return std::floor(high) - std::floor(low) <= 1;
      return high - low <= 4e-16 * std::abs(high) + 1e-30 * scale_;
    };
    const double low = std::prev(above)->first;
    std::uintmax_t steps = 200;
    const double x = gap(low) >= 0
                         ? low
                         : boost::math::tools::toms748_solve(gap, low, above->first, is_narrow, steps).second;
    return is_count_ ? std::floor(x) : std::abs(x) < 2e-30 * scale_ ? 0 : x;
  }

 private:
  double at(double x) {
    if (!std::isfinite(x)) throw Unsuitable("the quantiles are beyond the range of a double");
    const auto found = known_.find(x);
    return found != known_.end() ? found->second : known_[x] = cumulative_(x, fine_tolerance);
  }

  const Cumulative& cumulative_;
  bool is_count_;
  double scale_, centre_;
  std::map<double, double> known_;
};

/// The cubic through the four nearest of every other multiple of `stride`, at an odd multiple.
double interpolated(std::span<const double> levels, std::size_t edge, std::size_t stride) {
  const auto at = [&](int steps) { return levels[edge + stride * static_cast<std::size_t>(steps)]; };
  if (edge < 3 * stride) return (5 * at(-1) + 15 * at(1) - 5 * at(3) + at(5)) / 16;
  if (edge + 3 * stride >= levels.size()) return (5 * at(1) + 15 * at(-1) - 5 * at(-3) + at(-5)) / 16;
  return (9 * (at(-1) + at(1)) - at(-3) - at(3)) / 16;
}

/// The levels at edges 0..bins. With `skips`, only as many are worked out as their shape calls for.
std::vector<double> levels_at_edges(std::size_t bins, const std::function<double(std::size_t)>& level_at,
                                    bool skips, const Context& context) {
  std::vector<double> levels(bins + 1);
  std::size_t stride = skips ? first_stride : 1;
  parallel_for(context, bins / stride + 1,
               [&](std::size_t i, std::size_t) { levels[i * stride] = level_at(i * stride); });
  std::vector<double> misses(bins / stride, infinity);  // for each gap between known edges
  for (stride /= 2; stride > 0; stride /= 2) {
    std::vector<double> finer(2 * misses.size());
    parallel_for(context, misses.size(), [&](std::size_t gap, std::size_t) {
      const std::size_t edge = (2 * gap + 1) * stride;
      const double guess = interpolated(levels, edge, stride);
      const double miss = std::max(
          {misses[gap - (gap > 0 ? 1 : 0)], misses[gap], misses[std::min(gap + 1, misses.size() - 1)]});
      levels[edge] = miss > foreseen ? level_at(edge) : guess;
      finer[2 * gap] = finer[2 * gap + 1] = std::abs(levels[edge] - guess);
    });
    misses = std::move(finer);
  }
  return levels;
}

/// Narrows low..high round its heaviest part, until the density is nearly level there.
void close_in(const Cumulative& cumulative, double& low, double& high, bool is_count,
              const Context& context) {
  constexpr int parts = 12, most_rounds = 20;
  for (int round = 0; round < most_rounds && !(is_count && high - low <= parts); ++round) {
    const double width = is_count ? std::ceil((high - low) / parts) : (high - low) / parts;
    std::array<double, parts + 1> levels{};
    parallel_for(context, levels.size(), [&](std::size_t edge, std::size_t) {
      levels[edge] = cumulative(low + width * static_cast<double>(edge), fine_tolerance);
    });
    std::array<double, parts> masses{};
    std::transform(levels.begin() + 1, levels.end(), levels.begin(), masses.begin(), std::minus());
    const auto heaviest = std::ranges::max_element(masses);
    if (!is_count && std::ranges::min(masses) > 0.5 * *heaviest) return;
    low += width * static_cast<double>(heaviest - masses.begin() - 1);
    high = low + 3 * width;
  }
}

}  // namespace

double find_mode(const Marginal& marginal, const Cumulative& cumulative,
                 const std::function<double(double)>& density, bool is_count, const Context& context) {
  const std::vector<double>& heights = marginal.density;
  if (heights.size() < 2) return marginal.quantiles[quantile_levels.size() / 2];
  const double width = marginal.x[1] - marginal.x[0], least = 1e-6 * std::ranges::max(heights);
  std::pair best{0.0, infinity};  // a value, and minus its density
  const auto consider = [&](std::pair<double, double> found) {
    best = found.second < best.second ? found : best;
  };
  for (std::size_t bin = 0; bin < heights.size(); ++bin) {
    const double left = bin > 0 ? heights[bin - 1] : 0,
                 right = bin + 1 < heights.size() ? heights[bin + 1] : 0;
    if (heights[bin] <= left + least || heights[bin] < right - least) continue;
    const bool is_at_end = bin == 0 || bin + 1 == heights.size();
    const double reach = (is_at_end ? 10.5 : 1.5) * width;
    double low = marginal.x[bin] - reach, high = marginal.x[bin] + reach;
    close_in(cumulative, low, high, is_count, context);
    for (double x = std::max(0.0, std::ceil(low)); is_count && x < high; ++x) consider({x, -density(x)});
    if (is_count) continue;
    const auto place = [&](double share) { return low + share * (high - low); };
    const auto [share, depth] =
        boost::math::tools::brent_find_minima([&](double trial) { return -density(place(trial)); }, 0.0, 1.0,
                                              std::numeric_limits<double>::digits / 2);
    consider({place(share), depth});
  }
  return best.first;
}

void add_curve(Marginal& marginal, const Cumulative& cumulative, bool is_closed_form, bool is_count,
               const Context& context) {
  const double accuracy = is_closed_form ? 1e-14 : 1e-8;
  if (marginal.sd <= 1e-15 * std::abs(marginal.mean) && std::isfinite(marginal.mean)) {
    marginal.quantiles.assign(quantile_levels.size(), marginal.mean);
    return;
  }
  const QuantileFinder start(cumulative, marginal, is_count);
  std::vector<double> wanted{tail_share, 1 - tail_share};
  wanted.append_range(quantile_levels);
  std::vector<double> found(wanted.size());
  parallel_for(context, wanted.size(), [&](std::size_t i, std::size_t) {
    found[i] = QuantileFinder(start).find(wanted[i], i < 2 ? tail_share / 10 : accuracy);
  });
  marginal.quantiles.assign(found.begin() + 2, found.end());
  double low = found[0], high = found[1];
  // A heavy tail would squeeze the bulk into one bin.
  if (const double bulk = marginal.quantiles.back() - marginal.quantiles.front(); bulk > 0) {
    low = std::max(low, marginal.quantiles.front() - bulk);
    high = std::min(high, marginal.quantiles.back() + bulk);
  }
  if (is_count) {
    low -= 0.5;
    high += 0.5;
  }
  if (!(low < high)) return;
  const double width = is_count ? std::ceil((high - low) / most_bins) : (high - low) / most_bins;
  const double bins = is_count ? std::ceil((high - low) / width) : most_bins;
  // The first edge is a hair lower, to take in a point mass there.
  const auto level_at = [&](std::size_t edge) {
    return cumulative(low + width * (edge == 0 ? -1e-6 : static_cast<double>(edge)), coarse_tolerance);
  };
  const std::vector<double> levels =
      levels_at_edges(static_cast<std::size_t>(bins), level_at, !is_count && !is_closed_form, context);
  for (std::size_t bin = 0; bin + 1 < levels.size(); ++bin) {
    marginal.x.push_back(low + width * (static_cast<double>(bin) + 0.5));
    marginal.density.push_back(std::max(0.0, levels[bin + 1] - levels[bin]) / width);
  }
}

}  // namespace bn
