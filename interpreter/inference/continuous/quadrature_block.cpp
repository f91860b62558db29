#include "inference/continuous/quadrature_block.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "graph/node_sets.hpp"
#include "inference/batches.hpp"
#include "inference/continuous/conditions.hpp"
#include "inference/continuous/gauss_rule.hpp"
#include "network/conditionals/parametric.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

/// Points for one integral: some seconds' worth, and fewer where each has many conditionals to work out.
std::size_t max_visits(const Block& block) {
  return std::clamp<std::size_t>(200'000'000 / (block.factors.size() + 1), 100'000, 20'000'000);
}

/// An inner integral this far below the highest, in logs, adds nothing that the outer one could show.
constexpr double negligible_nats = 25;

/// A point with a smaller share than this is not kept.
constexpr double least_share = 1e-12;

std::optional<Expression> formula_margin(const Conditional& conditional, NodeSpan hidden) {
  const auto* written = dynamic_cast<const Parametric*>(&conditional);
  if (written == nullptr || !conditional.is_deterministic()) return std::nullopt;
  return margin_of(written->arguments()[0].expression, hidden);
}

void take_in(std::span<const LineIntegral::Point> points, Axis::Range& bulk) {
  for (const LineIntegral::Point& point : points) {
    if (point.share >= least_share) bulk = {std::min(bulk[0], point.t), std::max(bulk[1], point.t)};
  }
}

Leaves choose_leaves(const Network& network, const Block& block, std::span<const Expression> watched,
                     const QuadratureOptions& options) {
  if (options.keeps_points) return {};
  Leaves leaves(network, block, watched, options.children, options.needs_small_tails);
  const std::size_t dimensions = count_random(network, block.hidden) - leaves.nodes().size();
  return dimensions > max_quadrature_dimensions ? Leaves(network, block, watched, options.children, false)
                                                : leaves;
}

}  // namespace

QuadratureBlock::QuadratureBlock(const Network& network, const Block& block,
                                 std::span<const Expression> watched, QuadratureOptions options,
                                 const Context& context)
    : network_(network),
      block_(block),
      watched_(watched),
      options_(std::move(options)),
      context_(context),
      leaves_(choose_leaves(network, block, watched, options_)),
      quantities_(watched.size()) {
  for (const Node child : options_.children) quantities_ += network.domain(child).size();
  place_variables(block);
  for (Level& level : levels_) level.batch = block_batch(network, block, 1);
}

void QuadratureBlock::place_variables(const Block& block) {
  const Nodes hidden = sorted_set(block.hidden), leaves = sorted_set(leaves_.nodes());
  std::unordered_map<Node, std::size_t> depths;
  const auto depth_of = [&](NodeSpan nodes) {
    std::size_t depth = 0;
    for (const Node node : nodes) depth = std::max(depth, depths[node]);
    return depth;
  };
  levels_.resize(1);
  Nodes variables;
  for (const Node node : block.factors) {
    if (std::ranges::binary_search(leaves, node)) continue;
    const bool is_fixed = network_.usable_conditional(node).is_deterministic();
    const std::size_t depth = depth_of(network_.graph().parents(node));
    if (!std::ranges::binary_search(hidden, node)) {
      if (is_fixed && network_.domain(node).kind() == Domain::Kind::real) {
        throw Unsuitable(fmt::format("quadrature cannot give {} a value, since its hidden parents fix it",
                                     name_source(network_.name(node))),
                         "use a range of values, or give it some noise");
      }
      levels_[depth].weighed.push_back(node);
      levels_[depth].formula_margins.push_back(formula_margin(*network_.conditional(node), hidden));
    } else if (is_fixed) {
      levels_[depths[node] = depth].substituted.push_back(node);
    } else {
      depths[node] = levels_.size();
      levels_.push_back({node});
      variables.push_back(node);
    }
  }
  if (variables.size() > max_quadrature_dimensions) {
    throw Unsuitable(fmt::format("quadrature takes {} hidden real variables together, and this has {}: {}",
                                 max_quadrature_dimensions, count_text(static_cast<double>(variables.size())),
                                 names_text(network_, variables)));
  }
  for (const Expression& condition : block.conditions) {
    if (leaves_.covers(condition)) continue;
    Level& level = levels_[depth_of(condition.variables())];
    level.conditions.push_back(condition);
    level.margins.push_back(margin_of(condition, hidden));
  }
}

void QuadratureBlock::substitute(const Level& level, Batch& batch) const {
  std::vector<double> sd(level.substituted.empty() ? 0 : batch.rows());
  for (const Node node : level.substituted) network_.conditional(node)->moments(batch, batch.reals(node), sd);
}

void QuadratureBlock::add_support_margin(const Conditional& conditional, const Batch& batch,
                                         std::span<Height> heights) const {
  const auto child = batch.reals(conditional.family().child.node);
  std::vector<double> low(batch.rows()), high(batch.rows());
  conditional.quantile(batch, std::vector(batch.rows(), 0.0), low);
  conditional.quantile(batch, std::vector(batch.rows(), 1.0), high);
  // No point would ever meet the value, here or in a sampler, and this case would seem impossible.
  if (low == high && std::ranges::min(low) < std::ranges::max(low)) {
    throw Error(
        fmt::format("one row of the table of {} fixes it by hidden real variables, so it cannot be observed",
                    name_source(conditional.family().child.name)),
        "give that row a little noise with Normal");
  }
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    heights[row].margin = std::max({heights[row].margin, low[row] - child[row], child[row] - high[row]});
  }
}

std::vector<Height> QuadratureBlock::weigh(Level& level) {
  const Batch& batch = level.batch;
  substitute(level, level.batch);
  std::vector<Height> heights(batch.rows());
  std::vector<double> values(batch.rows());
  for (std::size_t index = 0; index < level.weighed.size(); ++index) {
    const Node node = level.weighed[index];
    const Conditional& conditional = *network_.conditional(node);
    conditional.log_density(batch, values);
    for (std::size_t row = 0; row < batch.rows(); ++row) heights[row].log_value += values[row];
    if (level.formula_margins[index]) {
      const std::vector<double> margins = values_of(*level.formula_margins[index], batch);
      for (std::size_t row = 0; row < batch.rows(); ++row) {
        heights[row].margin =
            std::max(heights[row].margin, std::copysign(margins[row], values[row] < 0 ? 1 : -1));
      }
    } else if (network_.domain(node).is_stored_as_real() && std::ranges::count(values, -infinity) > 0) {
      add_support_margin(conditional, batch, heights);
    }
  }
  for (std::size_t index = 0; index < level.conditions.size(); ++index) {
    level.conditions[index].evaluate(batch, values);
    const std::vector<double> margins = values_of(level.margins[index], batch);
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      if (values[row] == 0) heights[row].log_value = -infinity;
      if (std::isnan(values[row])) heights[row].log_value = values[row];
      heights[row].margin = std::max(heights[row].margin, margins[row]);
    }
  }
  return heights;
}

// Leaves the level's batch at the landmarks. A variable that is fixed in this case has no axis.
std::optional<Axis> QuadratureBlock::find_axis(Level& level, const Batch& outer, std::size_t row) {
  const Conditional& conditional = *network_.conditional(level.variable);
  Axis::Landmarks landmarks{}, log_densities{};
  level.batch.resize(landmarks.size());
  spread_row(outer, row, outer.nodes(), level.batch);
  conditional.quantile(level.batch, Axis::levels, landmarks);
  std::ranges::copy(landmarks, level.batch.reals(level.variable).begin());
  if (landmarks.front() == landmarks.back()) return std::nullopt;
  const bool is_count = network_.domain(level.variable).kind() == Domain::Kind::count;
  if (!is_count && std::isfinite(landmarks.back() - landmarks.front())) {
    conditional.log_density(level.batch, log_densities);
  }
  return Axis(landmarks, is_count, !(log_densities.front() < infinity && log_densities.back() < infinity));
}

void QuadratureBlock::watch(Batch& batch, std::span<Spread> out) const {
  leaves_.watch(watched_, batch, out);
  std::size_t quantity = watched_.size();
  for (const Node child : options_.children) {
    std::vector<double> p(network_.domain(child).size() * batch.rows());
    network_.usable_conditional(child).probabilities(batch, p);
    for (std::size_t cell = 0; cell < p.size(); ++quantity) {
      for (std::size_t row = 0; row < batch.rows(); ++row) out[row * quantities_ + quantity] = {p[cell++]};
    }
  }
}

// Appends the heights of the level's rows, apart from its own variable's density.
void QuadratureBlock::visit(std::size_t depth, Heights& out, std::vector<std::vector<Point>>* inner_points) {
  Level& level = levels_[depth];
  const std::size_t rows = level.batch.rows();
  context_.check();
  visits_ += rows;
  if (visits_ > max_visits(block_)) {
    throw Unsuitable(fmt::format("quadrature over {} did not settle in {} points",
                                 names_text(network_, block_.hidden),
                                 count_text(static_cast<double>(max_visits(block_)))));
  }
  std::vector<Height> heights = weigh(level);
  const std::size_t first = out.watched.size();
  out.watched.resize(first + rows * quantities_);
  if (depth == dimensions()) {
    leaves_.weigh(level.batch, heights);
    watch(level.batch, std::span(out.watched).subspan(first));
  }
  const auto log_weight = [&](std::size_t row) {
    const std::size_t point = out.heights.size() + row;
    return heights[row].log_value +
           (out.log_prior.empty() ? 0 : out.log_prior[point] + out.log_slopes[point]);
  };
  // The likeliest go first, to show which of the others matter.
  Nodes order = all_nodes(depth < dimensions() ? rows : 0);
  std::ranges::stable_sort(order, std::greater<>(), log_weight);
  for (const std::size_t row : order) {
    Height& height = heights[row];
    levels_[depth + 1].log_floor = level.log_highest - negligible_nats - log_weight(row);
    Result inner;
    if (height.log_value > -infinity)
      inner = integrate_level(depth + 1, level.batch, row, inner_points != nullptr);
    height = {height.log_value + inner.total.log_value, inner.total.error,
              std::max(height.margin, inner.total.margin)};
    std::ranges::copy(inner.watched, out.watched.data() + first + row * quantities_);
    level.log_highest = std::max(level.log_highest, log_weight(row));
    if (inner_points != nullptr) (*inner_points)[row] = std::move(inner.points);
  }
  if (std::ranges::any_of(heights, [](const Height& height) { return !(height.log_value < infinity); })) {
    throw Unsuitable(fmt::format("the integral over {} meets a value that is infinite or not a number",
                                 names_text(network_, block_.hidden)));
  }
  out.heights.append_range(heights);
}

QuadratureBlock::Result QuadratureBlock::integrate_level(std::size_t depth, const Batch& outer,
                                                         std::size_t row, bool keeps_points) {
  Level& level = levels_[depth];
  level.log_highest = -infinity;
  const auto place = [&](std::span<const double> x) {
    level.batch.resize(x.size());
    spread_row(outer, row, outer.nodes(), level.batch);
    if (depth > 0) std::ranges::copy(x, level.batch.reals(level.variable).begin());
  };
  const auto integrand = [&](std::span<const double> x, Heights& out) {
    place(x);
    const std::size_t first = out.heights.size();
    out.log_prior.resize(first + x.size());
    network_.conditional(level.variable)->log_density(level.batch, std::span(out.log_prior).subspan(first));
    visit(depth, out);
    for (std::size_t i = first; i < out.heights.size(); ++i) out.heights[i].log_value += out.log_prior[i];
  };
  Result result;
  std::vector<double> x, shares;
  std::optional<Axis> axis = depth > 0 ? find_axis(level, outer, row) : std::nullopt;
  if (axis) axis->focus(options_.bulks[depth - 1]);
  if (axis) {
    // The outer rule cannot tell an inner error from the integrand's own shape, so that must be smaller.
    LineIntegral line = integrate_line(*axis, integrand, quantities_,
                                       options_.tolerance / (depth > 1 ? 4 : 1), level.log_floor);
    result = {line.total, std::move(line.watched)};
    if (line.total.log_value > level.log_floor) take_in(line.points, bulks_[depth - 1]);
    if (!keeps_points || line.points.empty()) return result;
    for (const LineIntegral::Point& point : axis->is_count() ? line.points : gauss_rule(line.points)) {
      if (point.share < least_share) continue;
      x.push_back(axis->at(point.t).x);
      shares.push_back(point.share);
    }
  } else {
    x = {depth > 0 ? level.batch.reals(level.variable)[0] : 0};
    shares = {1};
  }
  place(x);
  level.log_highest = -infinity;
  Heights there;
  std::vector<std::vector<Point>> inner_points(keeps_points ? x.size() : 0, {{{}, 1}});
  visit(depth, there, keeps_points ? &inner_points : nullptr);
  if (!axis) result = {there.heights[0], std::move(there.watched)};
  for (std::size_t i = 0; i < inner_points.size(); ++i) {
    for (Point point : inner_points[i]) {
      if (depth > 0) point.x[depth - 1] = x[i];
      point.share *= shares[i];
      if (there.heights[i].log_value > -infinity && point.share >= least_share)
        result.points.push_back(point);
    }
  }
  return result;
}

QuadratureBlock::Result QuadratureBlock::integrate(const Batch& cases, std::size_t row) {
  visits_ = 0;
  bulks_ = no_bulks;
  Result result = integrate_level(0, cases, row, options_.keeps_points);
  result.bulks = bulks_;
  return result;
}

void QuadratureBlock::write_points(std::span<const Point> points, Batch& batch) const {
  for (std::size_t depth = 0; depth < levels_.size(); ++depth) {
    if (depth > 0) {
      std::ranges::transform(points, batch.reals(levels_[depth].variable).begin(),
                             [&](const Point& point) { return point.x[depth - 1]; });
    }
    substitute(levels_[depth], batch);
  }
}

}  // namespace bn
