#include "inference/continuous/block_values.hpp"

#include <algorithm>
#include <cmath>

#include "graph/node_sets.hpp"
#include "inference/batches.hpp"
#include "inference/continuous/conditions.hpp"
#include "inference/continuous/gaussian_block.hpp"
#include "inference/continuous/gaussian_margin.hpp"
#include "inference/supposition.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

/// Arithmetic steps over all settings of one block's switches: a few seconds.
constexpr double max_mixture_operations = 4e9;

/// A window's mass does not shrink with its width.
class NoDensity : public Unsuitable {
  using Unsuitable::Unsuitable;
};

/// The number of settings, if there are few enough to go through.
std::size_t affordable_settings(const Query& query, const Block& block, double operations,
                                std::size_t watched) {
  const double settings = count_settings(query.network, block.switches);
  if (settings > 1 && settings * (operations + 1000) > max_mixture_operations) {
    throw Unsuitable(fmt::format("the posterior of {} is a mixture of {} parts, one for each setting of {}",
                                 names_text(query.network, block.hidden), count_text(settings),
                                 names_text(query.network, block.switches)));
  }
  query.context.require_memory(settings * static_cast<double>(64 + watched * sizeof(Spread)),
                               "the parts of this mixture");
  return static_cast<std::size_t>(settings);
}

/// The log density at the mean. Deterministic variables follow the others, and add nothing.
double log_peak(const Network& network, const GaussianBlock& gaussian, const GaussianPosterior& posterior,
                std::span<const Expression> variables) {
  Nodes nodes = variables_in(variables);
  std::erase_if(nodes, [&](Node node) { return network.conditional(node)->is_deterministic(); });
  const std::vector<double> root = gaussian.covariance_root(posterior, nodes);
  double log_density = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i)
    log_density -= std::log(std::abs(root[i * nodes.size() + i]));
  if (log_density == infinity) {
    throw Unsuitable(fmt::format("the density of {} has no highest point", names_text(network, nodes)));
  }
  return log_density;
}

void require_closed_form(const Network& network, const Block& block, std::span<const Expression> watched) {
  if (const std::optional<Node> node = first_not_gaussian(network, block)) {
    throw Unsuitable(
        fmt::format("the conditional of {} is not linear Gaussian", name_source(network.name(*node))),
        "without `method = exact` the answer is numerical");
  }
  const Nodes hidden = sorted_set(block.hidden);
  for (const Expression& scalar : watched) {
    if (polynomial_degree(scalar, hidden) > 2) {
      throw Unsuitable(fmt::format("the moments of {} have no closed form", scalar.source()));
    }
  }
}

BlockValues in_closed_form(const Query& query, const Batch& observed, const Block& block,
                           const BlockWishes& wishes) {
  const std::span<const Expression> watched = wishes.watched;
  require_closed_form(query.network, block, watched);
  const GaussianBlock gaussian(query.network, block, query.context);
  std::optional<Expression> bounds;
  if (!gaussian.inequalities().empty()) bounds = conjunction(gaussian.inequalities());
  if (bounds && !watched.empty()) {
    throw Unsuitable(
        fmt::format("given {}, the posterior is not Gaussian", gaussian.inequalities()[0].source()));
  }
  const GaussianPlan& plan = gaussian.plan();
  const std::size_t settings = affordable_settings(query, block, plan.operations, watched.size());
  const std::size_t chunk = std::clamp<std::size_t>((1 << 18) / plan.numbers, 1, 256);
  BlockValues values{std::vector<double>(settings), {}, std::vector<Spread>(settings * watched.size())};
  std::vector<std::size_t> certainties(settings);
  parallel_for(query.context, (settings + chunk - 1) / chunk, [&](std::size_t index, std::size_t) {
    const std::size_t first = index * chunk;
    const Batch cases = block_cases(query.network, observed, block, first, std::min(chunk, settings - first));
    const std::vector<double> numbers = gaussian.equations(query.network, cases);
    GaussianPosterior posterior(plan, query.context);
    for (std::size_t row = 0; row < cases.rows(); ++row) {
      posterior.solve(std::span(numbers).subspan(row * plan.numbers));
      certainties[first + row] = posterior.certainties();
      double& log_mass = values.log_mass[first + row] = posterior.log_mass();
      if (log_mass == -infinity) continue;
      if (bounds) log_mass += gaussian.log_probability(*bounds, posterior, cases, row);
      if (wishes.maximises && settings > 1) log_mass += log_peak(query.network, gaussian, posterior, watched);
      if (!watched.empty()) posterior.find_spread();
      for (std::size_t k = 0; k < watched.size(); ++k) {
        values.watched[(first + row) * watched.size() + k] =
            gaussian.spread_of(watched[k], posterior, cases, row);
      }
    }
  });
  std::optional<std::size_t> common;
  for (std::size_t setting = 0; setting < settings; ++setting) {
    if (values.log_mass[setting] == -infinity) continue;
    if (common.value_or(certainties[setting]) != certainties[setting]) {
      throw Unsuitable(
          fmt::format("the evidence has a probability for some settings of {} and a density for others",
                      names_text(query.network, block.switches)));
    }
    common = certainties[setting];
  }
  values.certainties = common.value_or(0);
  values.densities = plan.equations.size() - plan.unknowns;
  return values;
}

std::size_t count_densities(const Network& network, const Batch& observed, const Block& block) {
  return static_cast<std::size_t>(std::ranges::count_if(common(block.factors, block.given), [&](Node node) {
    return network.domain(node).kind() == Domain::Kind::real && !is_at_point_mass(network, observed, node);
  }));
}

/// An observed real variable that is a function of the hidden ones.
std::optional<Node> find_fixed_observation(const Network& network, const Block& block) {
  for (const Node node : common(block.factors, block.given)) {
    if (network.domain(node).kind() == Domain::Kind::real &&
        network.usable_conditional(node).is_deterministic())
      return node;
  }
  return std::nullopt;
}

/// How far a window reaches on each side of a value.
double reach_of(double value, double share) { return share * (value != 0 ? std::abs(value) : 1); }

/// The block with an observed variable hidden, but known to lie in a window round its value.
Block with_window(const Network& network, Block block, Node node, double centre, double share) {
  const double low = centre - reach_of(centre, share), high = centre + reach_of(centre, share);
  block.hidden.push_back(node);
  std::erase(block.given, node);
  const Expression value = Expression::variable(network.variable(node));
  block.conditions.push_back(Expression::apply(">", {value, Expression::constant(low)}));
  block.conditions.push_back(Expression::apply("<", {value, Expression::constant(high)}));
  return block;
}

/// Throws Unsuitable where there are too many.
std::size_t count_dimensions(const Query& query, const Block& block, const BlockWishes& wishes) {
  if (const auto nodes = GaussianMargin::find(query.network, block, wishes.watched)) return nodes->size();
  const std::optional<Node> fixed = find_fixed_observation(query.network, block);
  const Block part = fixed ? with_window(query.network, block, *fixed, 0, 1) : block;
  return QuadratureBlock(query.network, part, wishes.watched, wishes.quadrature, query.context).dimensions();
}

BlockValues integrate_settings(const Query& query, const Batch& observed, const Block& block,
                               const BlockWishes& wishes) {
  const std::size_t watched = wishes.watched.size();
  if (wishes.maximises) {
    throw Unsuitable(
        fmt::format("the peak of {} has no closed form", names_text(query.network, block.hidden)),
        "ask for one real variable at a time");
  }
  const std::size_t dimensions = count_dimensions(query, block, wishes);
  if (dimensions > 0 && !wishes.may_use_quadrature) throw Unsuitable("this needs quadrature");
  const double operations = 100 * static_cast<double>(block.factors.size()) * std::pow(200.0, dimensions);
  const std::size_t settings = affordable_settings(query, block, operations, watched);
  BlockValues values{std::vector<double>(settings), std::vector<double>(settings),
                     std::vector<Spread>(settings * watched)};
  values.is_numerical = dimensions > 0;
  values.densities = count_densities(query.network, observed, block);
  parallel_for(query.context, settings, [&](std::size_t setting, std::size_t) {
    const QuadratureBlock::Result result = integrate_setting(query, observed, block, wishes, setting);
    if (!(result.total.error < infinity)) {
      throw Unsuitable(
          fmt::format("quadrature over {} does not converge", names_text(query.network, block.hidden)));
    }
    values.log_mass[setting] = result.total.log_value;
    values.error[setting] = result.total.error;
    std::ranges::copy(result.watched, values.watched.data() + setting * watched);
  });
  return values;
}

/// A point mass is what stays in a window as it narrows, here to the rounding that Exactly allows. Settings
/// that have only a density there are left with next to nothing, as they should be.
std::optional<BlockValues> find_point_mass(const Query& query, const Batch& observed, const Block& block,
                                           const BlockWishes& wishes) {
  const Node fixed = *find_fixed_observation(query.network, block);
  const auto window = [&](double share) {
    return with_window(query.network, block, fixed, observed.value(fixed, 0), share);
  };
  const BlockValues wider = integrate_settings(query, observed, window(1e-10), wishes);
  BlockValues values = integrate_settings(query, observed, window(1e-12), wishes);
  for (std::size_t setting = 0; setting < values.log_mass.size(); ++setting) {
    if (values.log_mass[setting] == -infinity) continue;
    const double change = std::abs(std::expm1(values.log_mass[setting] - wider.log_mass[setting]));
    values.error[setting] += change;
    if (change < 1e-3) values.at_point_mass = window(1e-12);
  }
  return values.at_point_mass ? std::optional(std::move(values)) : std::nullopt;
}

BlockValues by_quadrature(const Query& query, const Batch& observed, const Block& block,
                          const BlockWishes& wishes) {
  try {
    return integrate_settings(query, observed, block, wishes);
  } catch (const NoDensity&) {
    if (auto values = find_point_mass(query, observed, block, wishes)) return *std::move(values);
    throw;
  }
}

}  // namespace

Batch block_cases(const Network& network, const Batch& observed, const Block& block, std::size_t first,
                  std::size_t count) {
  Batch cases = block_batch(network, block, count);
  spread_row(observed, 0, block.given, cases);
  write_settings(network, block.switches, first, cases);
  return cases;
}

Windowed windowed(const Network& network, const Batch& observed, const Block& block,
                  std::span<const Expression> watched) {
  constexpr double share = 1e-6;
  const std::optional<Node> fixed = find_fixed_observation(network, block);
  if (!fixed || GaussianMargin::find(network, block, watched)) return {block, 0};
  const double value = observed.value(*fixed, 0);
  return {with_window(network, block, *fixed, value, share), std::log(2 * reach_of(value, share))};
}

QuadratureBlock::Result integrate_setting(const Query& query, const Batch& observed, const Block& block,
                                          const BlockWishes& wishes, std::size_t setting) {
  const auto integrate = [&](const Network& network, const Block& part) {
    return QuadratureBlock(network, part, wishes.watched, wishes.quadrature, query.context)
        .integrate(block_cases(network, observed, part, setting, 1), 0);
  };
  if (const auto nodes = GaussianMargin::find(query.network, block, wishes.watched)) {
    const Batch cases = block_cases(query.network, observed, block, setting, 1);
    GaussianMargin margin(query.network, block, *nodes, cases, query.context);
    // Only the few columns that the formulas read need be carried to every point.
    margin.block.given =
        common(block.given, joined(variables_in(wishes.watched), variables_in(block.conditions)));
    QuadratureBlock::Result result = integrate(margin.network, margin.block);
    result.total.log_value += margin.log_mass;
    return result;
  }
  const std::optional<Node> fixed = find_fixed_observation(query.network, block);
  if (!fixed) return integrate(query.network, block);
  // A function's density is the limit of a window's mass over its width.
  const double value = observed.value(*fixed, 0);
  QuadratureBlock::Result result;
  double change = infinity;
  for (const double share : {1e-4, 1e-6, 1e-8}) {
    const double reach = reach_of(value, share);
    const double before = result.total.log_value;
    result = integrate(query.network, with_window(query.network, block, *fixed, value, share));
    if (result.total.log_value == -infinity) return result;
    result.total.log_value -= std::log((value + reach) - (value - reach));
    if (share < 1e-4) change = std::abs(std::expm1(before - result.total.log_value));
    if (change < 100 * wishes.quadrature.tolerance) break;
  }
  if (change > 0.5) {
    throw NoDensity(fmt::format("the density of {} has a pole or an edge at that value",
                                names_text(query.network, {&*fixed, 1})),
                    "ask about a range of values");
  }
  result.total.error += change;
  return result;
}

BlockValues integrate_block(const Query& query, const Batch& observed, const Block& block,
                            const BlockWishes& wishes) {
  // Quadrature in no dimension, of deterministic variables and leaves alone, is exact too.
  const bool is_asked_for = query.method == Method::quadrature;
  std::optional<Unsuitable> refusal;
  for (const bool is_numerical : {is_asked_for, !is_asked_for}) {
    try {
      return (is_numerical ? by_quadrature : in_closed_form)(query, observed, block, wishes);
    } catch (const Unsuitable& reason) {
      if (is_numerical == wishes.may_use_quadrature) refusal = reason;
    }
  }
  throw Unsuitable(*refusal);
}

}  // namespace bn
