#include "inference/continuous/gaussian_block.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/node_sets.hpp"
#include "inference/batches.hpp"
#include "inference/continuous/conditions.hpp"
#include "inference/ordering.hpp"
#include "network/expression_term.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

/// A dense covariance of this many variables takes some seconds.
constexpr std::size_t max_joint_variables = 1000;

/// Up to here any order of elimination is quicker than a search for one.
constexpr std::size_t few_unknowns = 4;

Nodes among(NodeSpan nodes, NodeSpan sorted) {
  Nodes found;
  std::ranges::copy_if(nodes, std::back_inserter(found),
                       [&](Node node) { return std::ranges::binary_search(sorted, node); });
  return found;
}

Nodes elimination_order(const std::vector<GaussianPlan::Indices>& scopes, std::size_t unknowns,
                        const Context& context) {
  if (unknowns <= few_unknowns) return all_nodes(unknowns);
  Scopes listed;
  for (const auto& scope : scopes) listed.add(scope);
  const std::vector<std::uint32_t> sizes(unknowns, 1);
  Ordering ordering = order_elimination({.scopes = listed, .sizes = sizes, .is_gaussian = true}, context);
  context.require_memory(16 * ordering.largest, "exact Gaussian inference");
  if (!ordering.is_complete) {
    throw Unsuitable(fmt::format("exact Gaussian inference would need matrices of over {} numbers",
                                 count_text(ordering.largest)));
  }
  return std::move(ordering.order);
}

bool are_parallel(std::span<const double> slopes, std::span<const double> direction, std::size_t pivot) {
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    if (clean_difference(slopes[i] * direction[pivot], slopes[pivot] * direction[i]) != 0) return false;
  }
  return true;
}

}  // namespace

std::optional<Node> first_not_gaussian(const Network& network, const Block& block) {
  const Nodes hidden = sorted_set(block.hidden);
  for (const Node node : block.factors) {
    const Conditional& conditional = network.usable_conditional(node);
    if (network.domain(node).kind() != Domain::Kind::real ||
        !conditional.is_linear_gaussian(among(network.graph().parents(node), hidden))) {
      return node;
    }
  }
  return std::nullopt;
}

GaussianBlock::GaussianBlock(const Network& network, const Block& block, const Context& context)
    : factors_(block.factors), unknowns_(sorted_set(block.hidden)) {
  std::vector<GaussianPlan::Indices> scopes;
  for (const Node node : factors_) {
    hidden_parents_.push_back(among(network.graph().parents(node), unknowns_));
    scopes.push_back(joined(hidden_parents_.back(), among({&node, 1}, unknowns_)));
  }
  for (const Expression& condition : block.conditions) {
    const std::optional<Expression> equation = linear_equation(condition, unknowns_);
    (equation ? equalities_ : inequalities_).push_back(equation.value_or(condition));
    if (equation) scopes.push_back(hidden_in(*equation));
  }
  for (auto& scope : scopes) {
    for (std::uint32_t& member : scope) member = unknown(member);
  }
  const Nodes order = elimination_order(scopes, unknowns_.size(), context);
  plan_ = GaussianPlan(std::move(scopes), order);
  context.require_memory(plan_.bytes, "exact Gaussian inference");
}

std::uint32_t GaussianBlock::unknown(Node node) const {
  return static_cast<std::uint32_t>(std::ranges::lower_bound(unknowns_, node) - unknowns_.begin());
}

Nodes GaussianBlock::hidden_in(const Expression& expression) const {
  return among(expression.variables(), unknowns_);
}

std::vector<double> GaussianBlock::equations(const Network& network, const Batch& cases) const {
  std::vector<double> numbers(cases.rows() * plan_.numbers), terms;
  for (std::size_t index = 0; index < factors_.size(); ++index) {
    const GaussianPlan::Equation& equation = plan_.equations[index];
    const std::size_t parents = hidden_parents_[index].size(), width = 2 + parents;
    terms.resize(cases.rows() * width);
    network.usable_conditional(factors_[index]).linear_terms(cases, hidden_parents_[index], terms);
    const auto child = cases.reals(factors_[index]);
    // weights . parents - (the child, if hidden) = (the child, if observed) - bias
    for (std::size_t row = 0; row < cases.rows(); ++row) {
      double* out = &numbers[row * plan_.numbers + equation.start];
      std::copy_n(&terms[row * width], width, out);
      out[1] = out[0] == 0 ? clean_difference(child[row], out[1]) : child[row] - out[1];
      if (equation.unknowns.size() > parents) out[width] = -1;
    }
  }
  for (std::size_t index = 0; index < equalities_.size(); ++index) {
    const Nodes hidden = hidden_in(equalities_[index]);
    const std::vector<double> values = values_of(equalities_[index], cases);
    const std::vector<double> slopes = slopes_of(equalities_[index], cases, hidden);
    for (std::size_t row = 0; row < cases.rows(); ++row) {
      double* out = &numbers[row * plan_.numbers + plan_.equations[factors_.size() + index].start];
      out[1] = -values[row];
      std::copy_n(&slopes[row * hidden.size()], hidden.size(), out + 2);
    }
  }
  return numbers;
}

std::vector<double> GaussianBlock::loadings(const GaussianPosterior& posterior, NodeSpan nodes,
                                            std::span<const double> coefficients) const {
  std::vector<double> all(unknowns_.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) all[unknown(nodes[i])] = coefficients[i];
  posterior.to_loadings(all);
  return all;
}

std::vector<double> GaussianBlock::covariance_root(const GaussianPosterior& posterior, NodeSpan nodes) const {
  const std::size_t size = nodes.size();
  if (size > max_joint_variables) {
    throw Unsuitable(fmt::format("this needs the covariance of {} variables, and the limit is {}",
                                 count_text(static_cast<double>(size)), count_text(max_joint_variables)));
  }
  std::vector<std::vector<double>> columns;
  for (const Node node : nodes) columns.push_back(loadings(posterior, {&node, 1}, std::array{1.0}));
  Triangle triangle;
  triangle.reset(size);
  std::vector<double> row(size + 1), root(size * size);
  for (std::size_t error = 0; error < unknowns_.size(); ++error) {
    for (std::size_t i = 0; i < size; ++i) row[i] = columns[i][error];
    triangle.add(row, Triangle::Kind::noisy);
  }
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j) root[i * size + j] = triangle.row(j)[i];
  }
  return root;
}

Batch GaussianBlock::at_mean(const Expression& expression, const GaussianPosterior& posterior,
                             const Batch& cases, std::size_t row, std::size_t copies) const {
  std::vector<Variable> variables;
  for_each_term(expression, [&](const Expression::Term& term) {
    if (term.variable.domain) variables.push_back(term.variable);
  });
  Batch point(variables, copies);
  spread_row(cases, row, point.nodes(), point);
  for (const Node node : hidden_in(expression)) point.fill(node, posterior.mean()[unknown(node)]);
  return point;
}

Spread GaussianBlock::spread_of(const Expression& scalar, const GaussianPosterior& posterior,
                                const Batch& cases, std::size_t row) const {
  const Nodes hidden = hidden_in(scalar);
  if (scalar.term().kind == Expression::Term::Kind::variable && !hidden.empty()) {
    const double sd = posterior.sd()[unknown(hidden[0])];
    return {posterior.mean()[unknown(hidden[0])], sd * sd};
  }
  const std::size_t size = hidden.size();
  const bool is_linear = polynomial_degree(scalar, hidden) <= 1;
  const std::vector<double> root = is_linear ? std::vector<double>() : covariance_root(posterior, hidden);
  Batch points = at_mean(scalar, posterior, cases, row, is_linear ? 1 : 1 + size);
  // A quadratic's slopes are linear, so a long step along a column of L loses nothing, and saves digits.
  double step = 1;
  for (std::size_t i = 0; i < size && !is_linear; ++i) {
    const double sd = posterior.sd()[unknown(hidden[i])];
    if (sd > 0) step = std::max(step, std::abs(points.reals(hidden[i])[0]) / sd);
  }
  for (std::size_t i = 0; i < size && !is_linear; ++i) {
    for (std::size_t j = 0; j <= i; ++j) points.reals(hidden[i])[1 + j] += step * root[i * size + j];
  }
  const std::vector<double> slopes = slopes_of(scalar, points, hidden);
  const double sd = length(loadings(posterior, hidden, slopes));
  Spread spread{values_of(scalar, points)[0], sd * sd};
  // With Hessian H and A = L' H L, the mean gains trace(A) / 2 and the variance |A|^2 / 2.
  for (std::size_t j = 0; j < size && !is_linear; ++j) {
    std::vector<double> column(size);
    for (std::size_t i = 0; i < size; ++i) {
      const double change = (slopes[(1 + j) * size + i] - slopes[i]) / step;
      for (std::size_t k = 0; k <= i; ++k) column[k] += root[i * size + k] * change;
    }
    spread.mean += column[j] / 2;
    spread.variance += std::inner_product(column.begin(), column.end(), column.begin(), 0.0) / 2;
  }
  return spread;
}

double GaussianBlock::log_probability(const Expression& condition, const GaussianPosterior& posterior,
                                      const Batch& cases, std::size_t row) const {
  const Nodes hidden = hidden_in(condition);
  const auto refusal = [&] {
    return Unsuitable(fmt::format("{} is not a bound on one linear function", condition.source()));
  };
  const auto boundaries = linear_boundaries(condition, hidden);
  if (!boundaries) throw refusal();
  Batch point = at_mean(condition, posterior, cases, row, 1);
  std::vector<double> direction(hidden.size());
  std::size_t pivot = 0;
  for (const Expression& boundary : *boundaries) {
    const std::vector<double> slopes = slopes_of(boundary, point, hidden);
    if (direction[pivot] == 0) {
      direction = slopes;
      pivot = static_cast<std::size_t>(
          std::ranges::max_element(slopes, {}, [](double slope) { return std::abs(slope); }) -
          slopes.begin());
    } else if (!are_parallel(slopes, direction, pivot)) {
      throw refusal();
    }
  }
  const double sd = length(loadings(posterior, hidden, direction));
  if (sd == 0) return values_of(condition, point)[0] != 0 ? 0 : -infinity;
  // Moving one variable alone runs through every value of the bounded function.
  const double mean = posterior.mean()[unknown(hidden[pivot])], scale = std::abs(direction[pivot]) / sd;
  double log_mass = -infinity;
  for (const Stretch& stretch :
       allowed_stretches(condition, *boundaries, {hidden[pivot], {}, Domain::real()}, point)) {
    log_mass =
        log_add(log_mass, log_normal_mass((stretch.low[0] - mean) * scale, (stretch.high[0] - mean) * scale));
  }
  return log_mass;
}

}  // namespace bn
