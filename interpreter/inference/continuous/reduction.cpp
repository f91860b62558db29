#include "inference/continuous/reduction.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "graph/node_sets.hpp"
#include "inference/batches.hpp"
#include "inference/exact/possibility.hpp"
#include "inference/exact/problem.hpp"
#include "inference/relevance.hpp"
#include "support/error.hpp"

namespace bn {
namespace {

/// Quadrature gives no answer whose estimated error is a larger share than this.
constexpr double max_relative_error = 1e-5;

Partition partition_for(const Query& query, NodeSpan families, const Batch& observed,
                        const BlockWishes& wishes) {
  // Only a lone quantity can be a formula of several variables.
  const Nodes tied = wishes.watched.size() == 1 ? wishes.watched[0].variables() : Nodes();
  return split_into_blocks(query.network, families, observed.nodes(), query.evidence.conditions, tied);
}

std::vector<std::vector<double>> log_masses_of(std::span<const BlockValues> values) {
  std::vector<std::vector<double>> masses;
  for (const BlockValues& block : values) masses.push_back(block.log_mass);
  return masses;
}

/// A posterior from the plan, with its axes in the order of the switches.
std::vector<double> by_setting(const exact::Problem& problem, exact::Index table, NodeSpan switches) {
  const Network& network = problem.query.network;
  const auto axes = problem.plan.axes_of(table);
  const double* const cells = problem.run.output(table);
  std::vector<std::size_t> offsets{0};
  for (const Node node : switches) {
    std::size_t stride = 1;
    for (auto axis = axes.rbegin(); axis != axes.rend(); stride *= problem.plan.sizes[*axis++]) {
      if (problem.plan.order[*axis] == problem.factors.variable_of(node)) break;
    }
    std::vector<std::size_t> finer;
    for (const std::size_t offset : offsets) {
      for (std::size_t state = 0; state < network.domain(node).size(); ++state)
        finer.push_back(offset + state * stride);
    }
    offsets = std::move(finer);
  }
  std::vector<double> weights;
  for (const std::size_t offset : offsets) weights.push_back(cells[offset]);
  return weights;
}

}  // namespace

Nodes without_inputs(const Query& query, Nodes families) {
  std::vector<bool> is_input(query.network.size());
  for (const auto& [node, value] : query.evidence.values) is_input[node] = !query.network.conditional(node);
  std::erase_if(families, [&](Node node) { return is_input[node]; });
  return families;
}

Nodes bearing_families(const Query& query, NodeSpan targets, bool may_use_quadrature) {
  try {
    return without_inputs(query, exact::bearing_families(query, targets));
  } catch (const Unsuitable&) {
    const Relevance relevance = find_relevance(query, targets);
    Query apart = query;
    apart.evidence.conditions.clear();
    const Nodes families = without_inputs(query, relevance.separated);
    exact::require_weight(query, Reduction(apart, families, {{}, may_use_quadrature}).total());
    return without_inputs(query, relevance.bearing);
  }
}

Reduction::Reduction(const Query& query, NodeSpan families, const BlockWishes& wishes)
    : query_(query),
      observed_(observed_row(query)),
      partition_(partition_for(query, families, observed_, wishes)),
      values_(integrate_blocks(wishes)),
      remainder_(query.network, partition_, log_masses_of(values_)),
      discrete_query_{remainder_.network, query.context, query.evidence, Method::exact, 0,
                      query.seed,         query.order} {
  Evidence& evidence = discrete_query_.evidence;
  evidence.conditions = partition_.other_conditions;
  std::erase_if(evidence.likelihoods, [&](const Likelihood& soft) {
    return !observed_.has(soft.node) && !remainder_.network.conditional(soft.node);
  });
  for (const Node node : remainder_.stand_ins) evidence.values.push_back({node, 0});
  find_weights();
  if (!(error_ <= max_relative_error)) {
    throw Unsuitable(fmt::format("quadrature is sure of this only to {:.1g} of its value", error_));
  }
}

std::vector<BlockValues> Reduction::integrate_blocks(const BlockWishes& wishes) {
  std::unordered_map<Node, std::size_t> block_of;
  for (std::size_t index = 0; index < blocks().size() && !wishes.watched.empty(); ++index) {
    for (const Node node : blocks()[index].hidden) block_of[node] = index;
  }
  std::vector<BlockWishes> each(blocks().size(), {{}, wishes.may_use_quadrature, wishes.quadrature});
  for (const Expression& quantity : wishes.watched) {
    const Nodes variables = quantity.variables();
    const std::size_t block =
        block_of[*std::ranges::find_if(variables, [&](Node node) { return block_of.contains(node); })];
    places_.push_back({block, each[block].watched.size()});
    each[block].watched.push_back(quantity);
    each[block].maximises = wishes.maximises;
  }
  std::vector<BlockValues> values(blocks().size());
  parallel_for(query_.context, values.size(), [&](std::size_t index, std::size_t) {
    values[index] = integrate_block(query_, observed_, blocks()[index], each[index]);
  });
  return values;
}

void Reduction::find_weights() {
  exact::Problem problem(discrete_query_, remainder_.families);
  exact::Goal goal;
  std::vector<std::size_t> asked;
  for (exact::Index factor = 0; factor < problem.factors.size(); ++factor) {
    const std::size_t block = problem.factors[factor].node - query_.network.size();
    if (block >= blocks().size() || blocks()[block].switches.empty()) continue;
    if (values_[block].watched.empty() && values_[block].error.empty()) continue;
    goal.posteriors.push_back(factor);
    asked.push_back(block);
  }
  problem.prepare(std::move(goal));
  total_ = problem.solve();
  if (total_.mass.is_zero()) return;
  weights_.assign(blocks().size(), {1});
  for (std::size_t i = 0; i < asked.size(); ++i) {
    weights_[asked[i]] = by_setting(problem, problem.plan.posteriors[i], blocks()[asked[i]].switches);
  }
  for (std::size_t block = 0; block < blocks().size(); ++block) {
    for (std::size_t setting = 0; setting < values_[block].error.size(); ++setting) {
      error_ += weights_[block][setting] * values_[block].error[setting];
    }
  }
}

std::size_t Reduction::count(std::size_t BlockValues::* kind) const {
  std::size_t sum = 0;
  for (const BlockValues& values : values_) sum += values.*kind;
  return sum;
}

Nodes Reduction::weighed(bool at_point_mass) const {
  Nodes nodes;
  for (std::size_t index = 0; index < values_.size(); ++index) {
    const Block& block = blocks()[index];
    const std::optional<Block>& narrowed = values_[index].at_point_mass;
    const Nodes& given = narrowed ? narrowed->given : block.given;
    for (const Node node : block.factors) {
      if (std::ranges::binary_search(block.given, node) &&
          std::ranges::binary_search(given, node) != at_point_mass)
        nodes.push_back(node);
    }
  }
  return nodes;
}

Provenance Reduction::how() const {
  return {std::ranges::any_of(values_, &BlockValues::is_numerical) ? Method::quadrature : Method::exact};
}

Reduction::Parts Reduction::parts(std::size_t quantity) const {
  const auto [block, position] = places_[quantity];
  const BlockValues& values = values_[block];
  Parts parts{values.at_point_mass ? *values.at_point_mass : blocks()[block], weights_[block],
              values.log_mass, values.error.empty()};
  const std::size_t width = values.watched.size() / values.log_mass.size();
  for (std::size_t cell = position; cell < values.watched.size(); cell += width) {
    parts.spreads.push_back(values.watched[cell]);
  }
  return parts;
}

Spread Reduction::spread(std::size_t quantity) const {
  const Parts all = parts(quantity);
  Mixture mixture;
  for (std::size_t setting = 0; setting < all.weights.size(); ++setting) {
    mixture.add(all.weights[setting], all.spreads[setting]);
  }
  Spread spread = mixture.spread();
  if (!std::isfinite(spread.mean)) return {spread.mean, infinity};
  const bool has_variance = spread.variance < infinity;
  const double sd = has_variance ? std::sqrt(spread.variance) : 1;
  spread.mean_error += error_ * sd + (error_ > 0 ? 1e-15 * std::abs(spread.mean) : 0);
  spread.variance_error = has_variance ? spread.variance_error + error_ * spread.variance : 0;
  const double least = 1e-9 * std::abs(spread.mean);
  const bool is_variance_sure =
      spread.variance_error <= 4 * max_relative_error * (spread.variance + least * least);
  if (!(spread.mean_error <=
        4 * max_relative_error * ((is_variance_sure ? sd : 0) + std::abs(spread.mean)))) {
    // Samples would hide this, so no other method should be tried.
    throw Error(
        fmt::format("the mean over {} does not converge", names_text(query_.network, all.block.hidden)),
        "it may not exist: look for a division by zero or a very heavy tail");
  }
  if (std::abs(spread.mean) <= spread.mean_error) spread.mean = 0;
  if (!is_variance_sure) spread.variance = std::nan("");
  return spread;
}

}  // namespace bn
