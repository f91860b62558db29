#include "inference/continuous/line_integral.hpp"

#include <algorithm>
#include <cmath>

#include "inference/continuous/panel_sum.hpp"

namespace bn {
namespace {

/// Enough for a few hundred narrow peaks, or for counts up to a million.
constexpr std::size_t most_panels = 40'000, most_count_panels = 120'000;

/// Where the prior is below this, only a rising integrand leads further out.
constexpr double least_log_prior = -800;

/// Nor does a heavy-tailed prior alone lead past this t, where x + 1 would soon round to x.
constexpr double farthest_search = 24;

/// Panels for an integral that is too small to matter, whose integrand may be all rounding.
constexpr std::size_t patience = 40;

/// The tolerance for such an integral, whose logarithm need only point the way for the one round it.
constexpr double rough_tolerance = 1e-3;

/// Decides where to lay panels.
class Integration : PanelSum {
 public:
  Integration(const Axis& axis, const Integrand& integrand, std::size_t watched, double tolerance)
      : PanelSum(axis, watched, tolerance), integrand_(integrand) {}

  LineIntegral run(double log_floor) {
    lay_panels(axis_.start(0), axis_.start(1), 4, panels_);
    const std::size_t most = axis_.is_count() ? most_count_panels : most_panels;
    bool finished = false;
    while (!finished && panels_.size() < most) {
      visit_new_panels();
      add_up();
      // While the integrand is highest at an end, the bulk may be far off, and no panel is worth dividing
      // yet.
      const bool sought_lower = extend(0, false), sought_upper = extend(1, false);
      if (sought_lower || sought_upper) continue;
      if (panels_.size() > patience && stays_under(log_floor)) return finish();
      if (watched_ == 0 && log_total_ < log_floor) tolerance_ = std::max(tolerance_, rough_tolerance);
      const bool divided = divide();
      const bool settled = !divided || panels_.size() > most / 100;
      const bool lower = extend(0, settled), upper = extend(1, settled);
      finished = !divided && !lower && !upper;
    }
    if (!finished) {
      if (panels_.size() > 2 * most + 2) return {{0, infinity}, std::vector<Spread>(watched_)};
      visit_new_panels();
      add_up();
      if (extend(0, true) || extend(1, true) ||
          std::ranges::any_of(panels_, [&](const Panel& panel) { return may_hide_something(panel); })) {
        return {{0, infinity}, std::vector<Spread>(watched_)};
      }
    }
    return finish();
  }

 private:
  void lay_panels(double from, double to, std::size_t count, std::vector<Panel>& out) const {
    if (axis_.is_count()) {
      for (double first = from; first <= to && out.size() < 3 * most_count_panels; first += Panel::size) {
        out.push_back({first, first + last_point, true});
      }
      return;
    }
    const double width = (to - from) / static_cast<double>(count);
    for (std::size_t i = 1; i <= count; ++i) {
      out.push_back({i == 1 ? from : out.back().to, i == count ? to : from + width * static_cast<double>(i)});
    }
  }

  void visit_new_panels() {
    std::vector<double> x;
    const std::size_t known = visited_.heights.size();
    for (Panel& panel : panels_) {
      if (!panel.is_new) continue;
      panel.first_visit = known + x.size();
      for (std::size_t i = 0; i < Panel::size; ++i) {
        const Axis::Point point = axis_.at(panel.t(i));
        panel.x[i] = std::max(point.x, axis_.is_count() ? axis_.limit(0) : -infinity);
        panel.log_slopes[i] = panel.x[i] == point.x ? point.log_slope : -infinity;
        x.push_back(panel.x[i]);
        visited_.log_slopes.push_back(panel.log_slopes[i]);
      }
    }
    integrand_(x, visited_);
    for (std::size_t visit = known; visit < visited_.heights.size(); ++visit) {
      const double log_prior = visited_.log_prior[visit];
      if (log_prior == -infinity) continue;
      best_log_likelihood_ = std::max(best_log_likelihood_, visited_.heights[visit].log_value - log_prior);
    }
    for (Panel& panel : panels_) {
      if (!panel.is_new) continue;
      panel.measure(heights(panel), {panel.from == axis_.limit(0), panel.to == axis_.limit(1)});
      if (!panel.is_count) step_over_poles(panel);
    }
  }

  /// A point that falls right on a pole of a watched quantity says nothing of its integral. The jump that is
  /// left draws further points to the place.
  void step_over_poles(const Panel& panel) {
    for (std::size_t k = 0; k < watched_; ++k) {
      Spread* const first = &visited_.watched[panel.first_visit * watched_ + k];
      std::size_t poles = 0;
      for (std::size_t i = 0; i < Panel::size; ++i) poles += std::isinf(first[i * watched_].mean) ? 1 : 0;
      for (std::size_t i = 0; i < Panel::size && poles > 0 && poles < Panel::size / 2; ++i) {
        if (std::isinf(first[i * watched_].mean)) first[i * watched_] = {};
      }
    }
  }

  static bool is_divisible(const Panel& panel) {
    return !panel.is_count && panel.to - panel.from > 1e-18 && panel.rounding < 0.05;
  }

  bool may_hide_something(const Panel& panel) const {
    return (panel.may_hide_window && panel.to - panel.from > 1e-11) ||
           (panel.log_hidden_mass > log_total_ + std::log(tolerance_) && is_divisible(panel));
  }

  bool stays_under(double log_floor) const {
    return log_total_ < log_floor && std::ranges::none_of(
                                         panels_,
                                         [&](const Panel& panel) {
                                           return panel.log_hidden_mass > log_floor || panel.may_hide_window;
                                         });
  }

  bool divide() {
    std::vector<double> errors;
    double total_error = 0;
    for (const Panel& panel : panels_) {
      double error = panel.is_rounding(panel.values, panel.error) ? 0 : panel.error * unit(panel);
      for (std::size_t k = 0; k < watched_; ++k) error = worst(error, moment_errors(panel, k, true), k);
      errors.push_back(is_divisible(panel) ? error : 0);
      total_error += errors.back();
    }
    const double allowed =
        total_error > tolerance_ ? tolerance_ / static_cast<double>(panels_.size()) : infinity;
    std::vector<Panel> next;
    next.reserve(panels_.size() + 8);
    for (std::size_t index = 0; index < panels_.size(); ++index) {
      const Panel& panel = panels_[index];
      if (errors[index] <= allowed && !may_hide_something(panel)) {
        next.push_back(panel);
        continue;
      }
      double from = panel.from;
      for (const double cut : panel.cuts(heights(panel))) {
        next.push_back({from, cut, false, panel.sinkings, panel.log_scale});
        from = cut;
      }
      next.push_back({from, panel.to, false, panel.sinkings, panel.log_scale});
    }
    const bool divided = next.size() > panels_.size();
    panels_ = std::move(next);
    return divided;
  }

  bool needs_more(int side, bool settled) const {
    const Panel& panel = end_panel(side);
    const std::size_t end = inward(side, 0), inner = inward(side, 1);
    if (panel.log_scale == top_ && panel.values[end] == 1) return true;
    if (!settled) return false;
    const Height &outermost = heights(panel)[end], &next = heights(panel)[inner];
    if (total_ == 0 && outermost.margin > 0 && outermost.margin < next.margin * (1 - 1e-14)) return true;
    const double negligible = 1e-3 * asked_tolerance_, share = share_density(panel, end);
    double weight = share;
    for (std::size_t k = 0; k < watched_ && share > 0; ++k) {
      const Scales parts = deviations(panel, end, k);
      weight = worst(weight, {share * parts.mean, share * parts.variance}, k);
    }
    if (weight > negligible) return true;
    if (outermost.log_value + panel.log_slopes[end] > next.log_value + panel.log_slopes[inner]) return true;
    if (axis_.is_focused()) return false;
    // A better fit to the evidence may lie further out, for as long as the prior could pay for it.
    if (!panel.is_count && std::abs(panel.t(end)) > farthest_search) return false;
    const double log_prior = visited_.log_prior[panel.first_visit + end] + panel.log_slopes[end];
    return log_prior > least_log_prior &&
           log_prior + best_log_likelihood_ > log_total_ + std::log(negligible);
  }

  bool extend(int side, bool settled) {
    if (end_panel(side).is_new || at_limit(side) || !needs_more(side, settled)) return false;
    const double from = panels_.front().from, to = panels_.back().to;
    const double step =
        axis_.is_count() ? to - from + 1 : std::max(0.8, 0.3 * std::abs(side == 0 ? from : to));
    std::vector<Panel> added;
    if (side == 1) {
      lay_panels(axis_.is_count() ? to + 1 : to, std::min(to + step, axis_.limit(1)), 1, added);
    } else if (axis_.is_count()) {
      const double room = Panel::size * std::ceil((from - axis_.limit(0)) / Panel::size);
      lay_panels(from - std::min(step, room), from - 1, 1, added);
    } else {
      lay_panels(std::max(from - step, axis_.limit(0)), from, 1, added);
    }
    panels_.insert(side == 0 ? panels_.begin() : panels_.end(), added.begin(), added.end());
    return true;
  }

  const Integrand& integrand_;
  double best_log_likelihood_ = 0;
};

}  // namespace

LineIntegral integrate_line(const Axis& axis, const Integrand& integrand, std::size_t watched,
                            double tolerance, double log_floor) {
  return Integration(axis, integrand, watched, tolerance).run(log_floor);
}

}  // namespace bn
