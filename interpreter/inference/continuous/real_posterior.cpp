#include "inference/continuous/real_posterior.hpp"

#include <cmath>

#include "inference/continuous/curve.hpp"
#include "support/error.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

/// A setting with a smaller probability than this does not show in any quantile.
constexpr double least_weight = 1e-12;

}  // namespace

Marginal summary_of(const Reduction& reduction, std::size_t quantity, Node node) {
  const Spread spread = reduction.spread(quantity);
  return {
      .node = node, .mean = spread.mean, .sd = std::sqrt(spread.variance), .mean_error = spread.mean_error};
}

RealPosterior::RealPosterior(const Query& query, const Reduction& reduction, Node target)
    : query_(query),
      reduction_(reduction),
      target_(query.network.variable(target)),
      parts_(reduction.parts(0)) {
  if (parts_.is_gaussian) return;
  windowed_ =
      windowed(query.network, reduction.observed(), parts_.block, std::array{Expression::variable(target_)});
  // Searching the tails is most of an integral's work, so it is done once for all bounds.
  const Block whole = up_to(1e200);
  bulks_.resize(parts_.weights.size(), no_bulks);
  parallel_for(query.context, bulks_.size(), [&](std::size_t setting, std::size_t) {
    if (parts_.weights[setting] < least_weight) return;
    bulks_[setting] =
        integrate_setting(query, reduction.observed(), whole, {.quadrature = {1e-6, false}}, setting).bulks;
  });
}

Marginal RealPosterior::marginal() const {
  Marginal marginal = summary_of(reduction_, 0, target_.node);
  add_curve(marginal, std::bind_front(&RealPosterior::cumulative, this), parts_.is_gaussian, is_count(),
            query_.context);
  return marginal;
}

double RealPosterior::cumulative(double x, double tolerance) const {
  if (!parts_.is_gaussian) return integrate_up_to(x, tolerance);
  double p = 0;
  for (std::size_t setting = 0; setting < parts_.weights.size(); ++setting) {
    const double mean = parts_.spreads[setting].mean, sd = std::sqrt(parts_.spreads[setting].variance);
    if (parts_.weights[setting] == 0) continue;
    p += parts_.weights[setting] *
         (sd == 0 ? x >= mean : std::exp(log_normal_mass(-infinity, (x - mean) / sd)));
  }
  return p;
}

Block RealPosterior::up_to(double x) const {
  Block bounded = windowed_.block;
  bounded.conditions.push_back(
      Expression::apply("<=", {Expression::variable(target_), Expression::constant(x)}));
  return bounded;
}

double RealPosterior::integrate_up_to(double x, double tolerance) const {
  const Block bounded = up_to(x);
  double p = 0, error = 0;
  for (std::size_t setting = 0; setting < parts_.weights.size(); ++setting) {
    if (parts_.weights[setting] < least_weight) continue;
    const BlockWishes wishes{
        .quadrature = {.tolerance = tolerance, .needs_small_tails = false, .bulks = bulks_[setting]}};
    const Height below = integrate_setting(query_, reduction_.observed(), bounded, wishes, setting).total;
    const double share = parts_.weights[setting] *
                         std::exp(below.log_value - windowed_.log_width - parts_.log_masses[setting]);
    p += share;
    error += share * below.error;
  }
  if (!(error < 30 * tolerance && p < 1 + 30 * tolerance)) {
    throw Unsuitable(fmt::format("quadrature is not sure of the quantiles of {}", name_source(target_.name)));
  }
  return p;
}

}  // namespace bn
