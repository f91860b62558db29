#include "inference/continuous/panel_sum.hpp"

#include <algorithm>
#include <cmath>

namespace bn {

std::span<const Height> PanelSum::heights(const Panel& panel) const {
  return std::span(visited_.heights).subspan(panel.first_visit, Panel::size);
}

const Spread& PanelSum::watched_at(const Panel& panel, std::size_t point, std::size_t quantity) const {
  return visited_.watched[(panel.first_visit + point) * watched_ + quantity];
}

double PanelSum::unit(const Panel& panel) const {
  return panel.log_scale - top_ > -700 ? std::exp(panel.log_scale - top_) / total_ : 0;
}

template <typename Visit>
void PanelSum::for_each_share(Visit visit) const {
  for (const Panel& panel : panels_) {
    const double scale = unit(panel);
    for (std::size_t i = 0; i < Panel::size && scale > 0; ++i) {
      const double share = scale * panel.masses[i];
      if (share > 0) visit(panel, i, share);
    }
  }
}

void PanelSum::add_up() {
  top_ = std::ranges::max_element(panels_, {}, &Panel::log_scale)->log_scale;
  total_ = inherited_error_ = 0;
  for (const Panel& panel : panels_)
    total_ += panel.mass > 0 ? panel.mass * std::exp(panel.log_scale - top_) : 0;
  log_total_ = top_ + std::log(total_);
  std::vector<Mixture> mixtures(watched_);
  for_each_share([&](const Panel& panel, std::size_t i, double share) {
    inherited_error_ += share * heights(panel)[i].error;
    for (std::size_t k = 0; k < watched_; ++k) mixtures[k].add(share, watched_at(panel, i, k));
  });
  rounding_ = total_ > 0 ? 2e-15 * (1 + std::abs(top_)) : 0;
  tolerance_ = std::min(0.01, std::max({asked_tolerance_, 4 * rounding_, 2 * inherited_error_}));
  spreads_.clear();
  scales_.clear();
  for (std::size_t k = 0; k < watched_; ++k) {
    const Spread spread = total_ > 0 ? mixtures[k].spread() : Spread{};
    double deviation = 0;
    for_each_share([&](const Panel& panel, std::size_t i, double share) {
      deviation += share * std::abs(watched_at(panel, i, k).mean - spread.mean);
    });
    // Values are rounded in proportion to their size, however little they vary.
    const double least = 1e-6 * std::abs(spread.mean) + 1e-150;
    deviation += least + spread.mean_error / tolerance_;
    if (std::isfinite(spread.variance))
      deviation = std::max(deviation, std::min(1.0, std::sqrt(spread.variance)));
    spreads_.push_back(spread);
    scales_.push_back({deviation, spread.variance + least * deviation + spread.variance_error / tolerance_});
  }
}

PanelSum::Scales PanelSum::deviations(const Panel& panel, std::size_t point, std::size_t quantity) const {
  if (panel.values[point] == 0) return {0, 0};
  const Spread& here = watched_at(panel, point, quantity);
  const double offset = here.mean - spreads_[quantity].mean;
  return {offset, offset * offset + here.variance};
}

PanelSum::Scales PanelSum::moment_errors(const Panel& panel, std::size_t quantity, bool curable_only) const {
  const double scale = unit(panel);
  if (scale == 0) return {0, 0};
  Panel::Values first, second;
  for (std::size_t i = 0; i < Panel::size; ++i) {
    const Scales parts = deviations(panel, i, quantity);
    first[i] = scale * panel.values[i] * parts.mean;
    second[i] = scale * panel.values[i] * parts.variance;
  }
  const auto error_of = [&](const Panel::Values& function) {
    const double error = panel.error_of(function);
    return curable_only && panel.is_rounding(function, error) ? 0 : error;
  };
  return {error_of(first), error_of(second)};
}

double PanelSum::worst(double so_far, Scales amounts, std::size_t quantity) const {
  return std::fmax(so_far, std::fmax(std::abs(amounts.mean) / scales_[quantity].mean,
                                     amounts.variance / scales_[quantity].variance));
}

const Panel& PanelSum::end_panel(int side) const { return side == 0 ? panels_.front() : panels_.back(); }

std::size_t PanelSum::inward(int side, std::size_t steps) { return side == 0 ? steps : last_point - steps; }

bool PanelSum::at_limit(int side) const {
  return side == 0 ? panels_.front().from <= axis_.limit(0) : panels_.back().to >= axis_.limit(1);
}

double PanelSum::share_density(const Panel& panel, std::size_t point) const {
  const double reach = panel.is_count ? static_cast<double>(panels_.size()) : 2 / (panel.to - panel.from);
  return unit(panel) * panel.values[point] * reach;
}

void PanelSum::add_sliver(int side, LineIntegral& result) const {
  const Panel& panel = end_panel(side);
  const std::size_t end = inward(side, 0);
  const auto log_distance = [&](std::size_t point) { return std::log(axis_.distance(side, panel.x[point])); };
  const double log_end = heights(panel)[end].log_value;
  const double height = std::exp(log_end + log_distance(end) - log_total_);
  if (height < 1e-18) return;
  const auto share_by = [&](std::size_t point) {
    const double power =
        (heights(panel)[point].log_value - log_end) / (log_distance(point) - log_distance(end));
    return power > -1 ? height / (power + 1) : infinity;
  };
  const double share = share_by(inward(side, 2));
  result.total.error += std::isfinite(share) ? std::abs(share - share_by(inward(side, 4))) : infinity;
  if (std::isfinite(share)) result.points.push_back({panel.first_visit + end, panel.t(end), share});
}

void PanelSum::judge_moments(int side, LineIntegral& result) const {
  const Panel& panel = end_panel(side);
  const std::size_t end = inward(side, 0), inner = inward(side, last_point);
  const double share = share_density(panel, end), inner_share = share_density(panel, inner);
  if (axis_.beyond(side) == Axis::Beyond::tail) result.total.error += 100 * share;
  for (std::size_t k = 0; k < watched_ && share > 0; ++k) {
    const double outer_size = std::abs(watched_at(panel, end, k).mean);
    const double inner_size = std::abs(watched_at(panel, inner, k).mean);
    const double growth = outer_size / inner_size, fall = share / inner_share;
    const Scales parts = deviations(panel, end, k);
    Spread& spread = result.watched[k];
    if (growth > 2 && growth * growth * fall > 0.999) spread.variance = infinity;
    if (growth > 2 && growth * fall > 0.999) spread.mean = std::nan("");
    if (growth > 2) {
      spread.mean_error += 100 * share * std::abs(parts.mean);
      spread.variance_error += 100 * share * parts.variance;
    }
  }
}

LineIntegral PanelSum::finish() const {
  LineIntegral result{{log_total_, inherited_error_ + rounding_}, std::vector<Spread>(watched_)};
  if (total_ == 0) {
    result.total.margin = std::ranges::min(visited_.heights, {}, &Height::margin).margin;
    result.total.error = std::ranges::max(visited_.heights, {}, &Height::error).error;
    return result;
  }
  result.points.reserve(panels_.size() * Panel::size + 2);
  for_each_share([&](const Panel& panel, std::size_t i, double share) {
    result.points.push_back({panel.first_visit + i, panel.t(i), share});
  });
  for (const int side : {0, 1}) {
    if (at_limit(side) && axis_.beyond(side) == Axis::Beyond::sliver) add_sliver(side, result);
  }
  double sum = 0;
  for (const LineIntegral::Point& point : result.points) sum += point.share;
  for (LineIntegral::Point& point : result.points) point.share /= sum;
  result.total.log_value += std::log(sum);
  for (const Panel& panel : panels_) result.total.error += panel.error * unit(panel);
  for (std::size_t k = 0; k < watched_; ++k) {
    Mixture mixture;
    for (const auto& point : result.points)
      mixture.add(point.share, visited_.watched[point.visit * watched_ + k]);
    Spread& spread = result.watched[k] = mixture.spread();
    // A doubtful weight matters far out, however small its share.
    for_each_share([&](const Panel& panel, std::size_t i, double share) {
      const Scales parts = deviations(panel, i, k);
      spread.mean_error += share * heights(panel)[i].error * std::abs(parts.mean);
      spread.variance_error += share * heights(panel)[i].error * parts.variance;
    });
    for (const Panel& panel : panels_) {
      const Scales errors = moment_errors(panel, k);
      spread.mean_error += errors.mean;
      spread.variance_error += errors.variance;
    }
  }
  for (const int side : {0, 1}) {
    if (at_limit(side) && axis_.beyond(side) != Axis::Beyond::nothing) judge_moments(side, result);
  }
  return result;
}

}  // namespace bn
