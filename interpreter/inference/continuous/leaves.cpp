#include "inference/continuous/leaves.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "graph/node_sets.hpp"
#include "inference/continuous/conditions.hpp"

namespace bn {
namespace {

/// What rounding can do to a cumulative probability near 1.
constexpr double cumulative_error = 2e-16;

bool is_normal(const Conditional& conditional) {
  return conditional.family().child.domain->kind() == Domain::Kind::real &&
         conditional.is_linear_gaussian({});
}

void weigh_normal(const Conditional& conditional, std::span<const Stretch> stretches, const Batch& batch,
                  std::span<Height> heights) {
  std::vector<double> mean(batch.rows()), sd(batch.rows());
  conditional.moments(batch, mean, sd);
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    const auto standard = [&](double x) {
      return x == mean[row] && sd[row] == 0 ? NAN : (x - mean[row]) / sd[row];
    };
    double log_mass = -infinity;
    for (const Stretch& stretch : stretches) {
      const double low = standard(stretch.low[row]), high = standard(stretch.high[row]);
      log_mass = std::isnan(low) ? low : log_add(log_mass, log_normal_mass(low, high));
      if (std::isnan(log_mass)) break;
    }
    heights[row].log_value += log_mass;
    // With a small sd the bounds act on the mean as a condition would, and can make a narrow window.
    if (heights[row].margin > -infinity) continue;
    double margin = infinity;
    for (const Stretch& stretch : stretches) {
      if (stretch.low[row] < stretch.high[row])
        margin = std::min(margin, std::max(stretch.low[row] - mean[row], mean[row] - stretch.high[row]));
    }
    if (std::isfinite(margin) && std::abs(margin) > 5 * sd[row]) heights[row].margin = margin;
  }
}

std::vector<double> cumulative_at(const Conditional& conditional, std::span<const double> ends,
                                  Batch& batch) {
  std::ranges::transform(ends, batch.reals(conditional.family().child.node).begin(),
                         [](double end) { return std::isinf(end) ? 0 : end; });
  std::vector<double> p(batch.rows());
  conditional.cumulative(batch, p);
  for (std::size_t row = 0; row < p.size(); ++row) {
    if (std::isinf(ends[row])) p[row] = ends[row] > 0 ? 1 : 0;
  }
  return p;
}

void weigh_by_cumulative(const Conditional& conditional, std::span<const Stretch> stretches, Batch& batch,
                         std::span<Height> heights) {
  std::vector<double> mass(batch.rows()), error(batch.rows());
  for (const Stretch& stretch : stretches) {
    const std::vector<double> low = cumulative_at(conditional, stretch.low, batch);
    const std::vector<double> high = cumulative_at(conditional, stretch.high, batch);
    for (std::size_t row = 0; row < mass.size(); ++row) {
      mass[row] += high[row] - low[row];
      if (stretch.low[row] < stretch.high[row]) error[row] += cumulative_error * low[row];
    }
  }
  for (std::size_t row = 0; row < mass.size(); ++row) {
    const double kept = std::max(mass[row], error[row]);
    heights[row].log_value += std::log(kept);
    if (kept > 0) heights[row].error += error[row] / kept;
  }
}

}  // namespace

Leaves::Leaves(const Network& network, const Block& block, std::span<const Expression> watched,
               NodeSpan other_children, bool needs_small_tails)
    : averaged_in_(watched.size()) {
  Nodes parents;
  for (const Node node : joined(block.factors, other_children))
    parents.append_range(network.graph().parents(node));
  Nodes childless = sorted_set(without(block.hidden, parents));
  std::erase_if(childless, [&](Node node) { return network.usable_conditional(node).is_deterministic(); });

  std::unordered_map<Node, std::vector<std::size_t>> watchers;
  std::vector<bool> is_linear;
  for (std::size_t index = 0; index < watched.size(); ++index) {
    for (const Node node : watched[index].variables()) watchers[node].push_back(index);
    is_linear.push_back(polynomial_degree(watched[index], childless) <= 1);
  }
  for (const Node node : childless) {
    const Conditional& conditional = *network.conditional(node);
    std::vector<Expression> bounds;
    std::ranges::copy_if(block.conditions, std::back_inserter(bounds),
                         [&](const Expression& condition) { return contains(condition.variables(), node); });
    if (bounds.empty()) {
      if (!std::ranges::all_of(watchers[node], [&](std::size_t index) { return is_linear[index]; })) continue;
      for (const std::size_t index : watchers[node]) averaged_in_[index].push_back(averaged_.size());
      averaged_.push_back(&conditional);
    } else {
      if (!watchers[node].empty() || (needs_small_tails && !is_normal(conditional)) ||
          std::ranges::any_of(bounds, [&](const Expression& bound) { return covers(bound); })) {
        continue;
      }
      const Expression condition = conjunction(bounds);
      auto boundaries = linear_boundaries(condition, {&node, 1});
      // Bounds on another hidden variable could make a narrow window, which only its margin reveals.
      const bool bounds_others =
          common(condition.variables(), block.hidden).size() > 1 && is_logical(condition);
      if (!boundaries || bounds_others) continue;
      bounded_.push_back({&conditional, condition, *std::move(boundaries)});
    }
    nodes_.push_back(node);
  }
}

bool Leaves::covers(const Expression& condition) const {
  return std::ranges::any_of(bounded_, [&](const Bounded& leaf) {
    return contains(condition.variables(), leaf.conditional->family().child.node);
  });
}

void Leaves::weigh(Batch& batch, std::span<Height> heights) const {
  for (const Bounded& leaf : bounded_) {
    const auto stretches =
        allowed_stretches(leaf.condition, leaf.boundaries, leaf.conditional->family().child, batch);
    if (is_normal(*leaf.conditional)) {
      weigh_normal(*leaf.conditional, stretches, batch, heights);
    } else {
      weigh_by_cumulative(*leaf.conditional, stretches, batch, heights);
    }
  }
}

void Leaves::watch(std::span<const Expression> watched, Batch& batch, std::span<Spread> out) const {
  if (watched.empty()) return;
  const std::size_t rows = batch.rows();
  std::vector<double> sds(averaged_.size() * rows);
  for (std::size_t leaf = 0; leaf < averaged_.size(); ++leaf) {
    averaged_[leaf]->moments(batch, batch.reals(averaged_[leaf]->family().child.node),
                             std::span(sds).subspan(leaf * rows, rows));
  }
  for (std::size_t index = 0; index < watched.size(); ++index) {
    Nodes leaves;
    if (!averaged_.empty()) {
      for (const std::size_t leaf : averaged_in_[index])
        leaves.push_back(averaged_[leaf]->family().child.node);
    }
    const std::vector<double> means = values_of(watched[index], batch);
    const std::vector<double> slopes = leaves.empty() ? means : slopes_of(watched[index], batch, leaves);
    for (std::size_t row = 0; row < rows; ++row) {
      Spread& spread = out[row * (out.size() / rows) + index] = {means[row]};
      for (std::size_t i = 0; i < leaves.size(); ++i) {
        const double slope = slopes[row * leaves.size() + i], sd = sds[averaged_in_[index][i] * rows + row];
        if (slope != 0) spread.variance += slope * slope * sd * sd;
      }
    }
  }
}

}  // namespace bn
