#include "inference/continuous/continuous_solver.hpp"

#include <algorithm>
#include <cmath>

#include "graph/node_sets.hpp"
#include "inference/batches.hpp"
#include "inference/continuous/conditions.hpp"
#include "inference/continuous/curve.hpp"
#include "inference/continuous/gaussian_sampler.hpp"
#include "inference/continuous/real_posterior.hpp"
#include "inference/exact/exact_solver.hpp"
#include "inference/exact/possibility.hpp"
#include "inference/relevance.hpp"
#include "inference/supposition.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

/// Targets taken one at a time, times the network's variables: some seconds.
constexpr double max_separate_work = 2e7;

Nodes hidden_reals(const Query& query, NodeSpan nodes) {
  const Batch observed = observed_row(query);
  Nodes found;
  std::ranges::copy_if(nodes, std::back_inserter(found), [&](Node node) {
    return query.network.domain(node).is_stored_as_real() && !observed.has(node);
  });
  return found;
}

/// The discrete solver has already had its say on the rest.
void require_hidden_real(const Query& query, NodeSpan targets) {
  if (query.method != Method::quadrature && !has_hidden_real(query, targets))
    throw Unsuitable("no real variable is hidden");
}

std::vector<Expression> as_expressions(const Network& network, NodeSpan nodes) {
  std::vector<Expression> expressions;
  for (const Node node : nodes) expressions.push_back(Expression::variable(network.variable(node)));
  return expressions;
}

std::vector<double> errors_of(const Reduction& reduction, std::vector<double> p) {
  if (reduction.how().method == Method::exact) return {};
  for (double& cell : p) cell *= 2 * reduction.error();
  return p;
}

class ContinuousSolver final : public Solver {
 public:
  explicit ContinuousSolver(bool may_use_quadrature) : may_use_quadrature_(may_use_quadrature) {}

  Joint joint(const Query& query, NodeSpan targets) override {
    const auto is_real = [&](Node node) { return query.network.domain(node).is_stored_as_real(); };
    if (const auto real = std::ranges::find_if(targets, is_real); real != targets.end()) {
      throw Unsuitable(fmt::format("{} has no states to list", names_text(query.network, {&*real, 1})));
    }
    require_hidden_real(query, targets);
    const auto reduction = reduce(query, targets);
    Joint joint = discrete_->joint(reduction->discrete_query(), targets);
    joint.error = errors_of(*reduction, joint.p);
    joint.how = reduction->how();
    return joint;
  }

  Marginals marginals(const Query& query, NodeSpan targets) override {
    require_hidden_real(query, targets);
    const Nodes ancestors = query.network.graph().with_ancestors(evidence_nodes(query.evidence));
    const Nodes barren = without(targets, ancestors);
    try {
      return marginals_together(query, targets);
    } catch (const Unsuitable&) {
      const double work = static_cast<double>(barren.size()) * static_cast<double>(query.network.size());
      if (barren.empty() || targets.size() == 1 || work > max_separate_work) throw;
    }
    // A variable from which no evidence descends matters to no other, so each can be taken apart. The last
    // ones have the most ancestors, and are the likeliest to be refused.
    std::vector<Marginal> by_node(query.network.size());
    Marginals result;
    const auto keep = [&](Marginals part) {
      if (part.how.method != Method::exact) result.how = part.how;
      for (Marginal& marginal : part.variables) by_node[marginal.node] = std::move(marginal);
    };
    const Nodes ordered = common(query.network.graph().with_ancestors(barren), barren);
    for (auto node = ordered.rbegin(); node != ordered.rend(); ++node)
      keep(marginals_together(query, {&*node, 1}));
    keep(marginals_together(query, without(targets, barren)));
    for (const Node target : targets) result.variables.push_back(std::move(by_node[target]));
    return result;
  }

  Marginals real(const Query& query, Node target) override {
    const Nodes hidden = hidden_reals(query, {&target, 1});
    if (hidden.empty()) {
      Marginals known = marginals_together(query, {&target, 1});
      known.variables[0].quantiles.assign(quantile_levels.size(), known.variables[0].mean);
      return known;
    }
    const auto reduction = reduce(query, hidden, as_expressions(query.network, hidden));
    return {{RealPosterior(query, *reduction, target).marginal()}, reduction->how()};
  }

  Estimate probability(const Query& query, const Event& event) override {
    const Nodes mentioned = evidence_nodes({event});
    require_hidden_real(query, mentioned);
    const Nodes families = bearing_families(query, mentioned, may_use_quadrature_);
    const Supposition supposed = suppose(query, event);
    const Reduction both(supposed.query, families, {{}, may_use_quadrature_});
    const Reduction evidence(query, families_of_evidence(query, families), {{}, may_use_quadrature_});
    exact::require_weight(query, evidence.total());
    const Provenance how = both.how().method != Method::exact ? both.how() : evidence.how();
    // The event leaves only a density where the evidence has a point mass, so it is infinitely less likely.
    if (const Nodes masses = evidence.weighed(true);
        !masses.empty() && !common(masses, both.weighed(false)).empty())
      return {.is_density = supposed.is_density, .how = how};
    Estimate estimate{.is_density = supposed.is_density || both.count(&BlockValues::densities) >
                                                               evidence.count(&BlockValues::densities),
                      .how = how};
    if (supposed.is_contradiction || both.total().mass.is_zero()) return estimate;
    if (both.count(&BlockValues::certainties) != evidence.count(&BlockValues::certainties)) {
      throw Unsuitable(
          fmt::format("{} has no density, since part of it follows from the rest or from the evidence",
                      event_text(query.network, event)));
    }
    estimate.value = both.total() / evidence.total();
    if (!estimate.is_density) estimate.value = std::min(1.0, estimate.value);
    estimate.error = estimate.value * (both.error() + evidence.error());
    return estimate;
  }

  Moments moments(const Query& query, const Expression& scalar) override {
    const Nodes variables = scalar.variables();
    require_hidden_real(query, variables);
    if (hidden_reals(query, variables).empty()) {
      const auto reduction = reduce(query, variables);
      const Moments found = discrete_->moments(reduction->discrete_query(), scalar);
      const double error = 2 * reduction->error();
      return {found.mean, found.variance, error * std::sqrt(found.variance), error * found.variance,
              reduction->how()};
    }
    const auto reduction = reduce(query, variables, {scalar});
    const Spread spread = reduction->spread(0);
    if (!std::isfinite(spread.mean)) {
      throw Error(fmt::format("{} has no mean", scalar.source()),
                  "its tails are too heavy, or it is not a finite number for some possible values");
    }
    return {spread.mean, spread.variance, spread.mean_error, spread.variance_error, reduction->how()};
  }

  Assignment most_probable(const Query& query, NodeSpan targets) override {
    require_hidden_real(query, targets);
    const Nodes reals = hidden_reals(query, targets);
    if (may_use_quadrature_ && reals.size() == 1 && targets.size() == 1) return mode(query, reals[0]);
    const auto reduction = reduce(query, targets, as_expressions(query.network, reals), true);
    Assignment best = discrete_->most_probable(reduction->discrete_query(), without(targets, reals));
    best.p.how = reduction->how();
    best.p.error = 2 * reduction->error() * best.p.value;
    if (reals.empty()) return best;

    std::vector<double> values(query.network.size(), std::nan(""));
    for (const auto& [node, value] : best.values) values[node] = value;
    for (std::size_t quantity = 0; quantity < reals.size(); ++quantity) {
      const Reduction::Parts parts = reduction->parts(quantity);
      double setting = 0;
      for (const Node node : parts.block.switches) {
        setting = setting * static_cast<double>(query.network.domain(node).size()) + values[node];
      }
      if (std::isnan(setting)) {
        throw Unsuitable(fmt::format("the peak of a mixture over {} has no closed form",
                                     names_text(query.network, without(parts.block.switches, targets))),
                         "ask for those variables too");
      }
      values[reals[quantity]] = parts.spreads[static_cast<std::size_t>(setting)].mean;
    }
    best.values.clear();
    Event free;
    for (const Node target : targets) {
      best.values.push_back({target, values[target]});
      const ConditionalPtr& conditional = query.network.conditional(target);
      const bool follows =
          conditional && conditional->is_deterministic() && query.network.domain(target).is_stored_as_real();
      if (!follows || targets.size() == 1) free.values.push_back(best.values.back());
    }
    best.p = probability(query, free);
    return best;
  }

  Sampler sampler(const Query& query) override {
    require_hidden_real(query, {});
    return may_use_quadrature_ ? Solver::sampler(query) : make_gaussian_sampler(query);
  }

 private:
  std::unique_ptr<Reduction> reduce(const Query& query, NodeSpan targets,
                                    std::vector<Expression> watched = {}, bool maximises = false) const {
    auto reduction =
        std::make_unique<Reduction>(query, bearing_families(query, targets, may_use_quadrature_),
                                    BlockWishes{std::move(watched), may_use_quadrature_, {}, maximises});
    exact::require_weight(query, reduction->total());
    return reduction;
  }

  Marginals marginals_together(const Query& query, NodeSpan targets) {
    const Nodes reals = hidden_reals(query, targets);
    const auto reduction = reduce(query, targets, as_expressions(query.network, reals));
    Marginals others = discrete_->marginals(reduction->discrete_query(), without(targets, reals));
    Marginals result{.how = reduction->how()};
    std::size_t quantity = 0;
    auto other = others.variables.begin();
    for (const Node target : targets) {
      if (quantity < reals.size() && reals[quantity] == target) {
        result.variables.push_back(summary_of(*reduction, quantity++, target));
      } else {
        other->error = errors_of(*reduction, other->p);
        result.variables.push_back(std::move(*other++));
      }
    }
    return result;
  }

  Assignment mode(const Query& query, Node target) {
    const auto reduction = reduce(query, {&target, 1}, as_expressions(query.network, {&target, 1}));
    const RealPosterior posterior(query, *reduction, target);
    const auto density = [&](double x) { return probability(query, {{{target, x}}}); };
    const double x = find_mode(
        posterior.marginal(), std::bind_front(&RealPosterior::cumulative, &posterior),
        [&](double trial) { return density(trial).value; }, posterior.is_count(), query.context);
    Assignment best{{{target, x}}, density(x)};
    best.p.how.method = Method::quadrature;
    return best;
  }

  bool may_use_quadrature_;
  std::unique_ptr<Solver> discrete_ = make_exact_solver();
};

}  // namespace

std::unique_ptr<Solver> make_gaussian_solver() { return std::make_unique<ContinuousSolver>(false); }

std::unique_ptr<Solver> make_quadrature_solver() { return std::make_unique<ContinuousSolver>(true); }

}  // namespace bn
