#include "learning/estimators/regression_sums.hpp"

#include <algorithm>
#include <cmath>

#include "inference/continuous/spread.hpp"
#include "learning/estimators/summary.hpp"
#include "network/batch_rows.hpp"
#include "network/conditionals/cases.hpp"
#include "network/conditionals/normal.hpp"

namespace bn {
namespace {

// The sums of all conditionals are held at once. Past these sizes the rows may well take less room.
constexpr std::size_t most_columns = 100, most_cells = 1 << 22;

std::vector<const Conditional*> cases_of(const Conditional& conditional) {
  const auto* const table = dynamic_cast<const Cases*>(&conditional);
  if (table == nullptr) return {&conditional};
  std::vector<const Conditional*> cases;
  for (const Case& row : table->cases()) cases.push_back(row.conditional.get());
  return cases;
}

bool has_weights(const Conditional& regression) { return regression.estimator() == Estimator::least_squares; }

std::size_t column_count(const Conditional& regression) {
  return 1 + (has_weights(regression) ? regression.family().parents.size() : 0);
}

}  // namespace

bool is_regression(const Conditional& conditional) {
  const auto* const parametric = dynamic_cast<const Parametric*>(&conditional);
  return parametric != nullptr && parametric->is_all_own() &&
         (has_weights(conditional) || conditional.form() == Normal::name);
}

std::vector<Variable> regression_columns(const Conditional& regression) {
  return has_weights(regression) ? members_of(regression.family()) : std::vector{regression.family().child};
}

bool RegressionSums::suit(const Conditional& conditional) {
  const std::vector<const Conditional*> cases = cases_of(conditional);
  return std::ranges::all_of(cases, [&](const Conditional* one) {
    const std::size_t columns = column_count(*one);
    return is_regression(*one) && columns <= most_columns && cases.size() * columns * columns <= most_cells;
  });
}

RegressionSums::RegressionSums(ConditionalPtr conditional) : conditional_(std::move(conditional)) {
  for (const Conditional* one : cases_of(*conditional_)) scatters_.emplace_back(column_count(*one));
}

void RegressionSums::add(const Batch& batch, const Context& context) {
  if (batch.rows() == 0) return;
  const auto* const table = dynamic_cast<const Cases*>(conditional_.get());
  if (table == nullptr) return scatters_[0].add(batch, regression_columns(*conditional_), context);
  table->split(batch, [&](std::size_t index, const Batch& part, auto) {
    scatters_[index].add(part, regression_columns(*table->cases()[index].conditional), context);
  });
}

Scatter RegressionSums::pooled() const {
  Scatter all(scatters_[0].columns());
  for (const Scatter& scatter : scatters_) all.add(scatter, 1);
  return all;
}

Batch RegressionSums::outline() const {
  Mixture mixture;
  double weight = 0;
  for (const Scatter& scatter : scatters_) {
    if (scatter.weight() == 0) continue;
    const auto [mean, sd] = scatter.spread(scatter.columns() - 1);
    mixture.add(scatter.weight(), {mean, sd * sd});
    weight += scatter.weight();
  }
  const Variable& child = conditional_->family().child;
  Batch rows({&child, 1}, weight > 0 ? 2 : 0);
  if (weight == 0) return rows;
  const auto [mean, sd] =
      checked_spread({mixture.spread().mean, std::sqrt(mixture.spread().variance)}, child);
  rows.set(child.node, 0, mean - sd);
  rows.set(child.node, 1, mean + sd);
  return rows;
}

double RegressionSums::log_likelihood(const Conditional& conditional) const {
  const std::vector<const Conditional*> cases = cases_of(conditional);
  double total = 0;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const Scatter& scatter = scatters_[index];
    if (scatter.weight() == 0) continue;
    const std::vector<ParameterPtr>& blocks = cases[index]->parameters();
    const double residual =
        scatter.residual_sd(blocks[0]->values[0], std::span(blocks[1]->values).first(scatter.columns() - 1));
    total += scatter.weight() * Normal().log_density(residual, {0, blocks.back()->values[0]});
  }
  return total;
}

}  // namespace bn
