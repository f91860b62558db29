// Weighted least squares, from the triangular factor of the rows.
#include <Eigen/QR>
#include <algorithm>
#include <cmath>

#include "learning/estimators/job.hpp"
#include "learning/estimators/regression_sums.hpp"
#include "learning/estimators/summary.hpp"
#include "network/conditionals/normal.hpp"

namespace bn {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;

/// A column is measured in its sd, so that the rank does not depend on its units. Far from 0 it is measured
/// in a share of its mean, since that is what its rounding goes by.
double unit_of(MeanAndSd spread) { return std::max(usable_scale(spread), 1e-4 * std::abs(spread.mean)); }
constexpr double rounding_in_units = 1e-11;

Outcome fit_to_scatter(const Job& job, const Scatter& scatter, std::span<const Variable> columns,
                       bool refine) {
  std::vector<MeanAndSd> spreads;
  for (const Variable& column : columns)
    spreads.push_back(checked_spread(scatter.spread(spreads.size()), column));
  const MeanAndSd child = spreads.back();

  Outcome outcome;
  std::vector<double> weights(columns.size() - 1);
  double bias = child.mean;
  if (const auto count = static_cast<Index>(weights.size()); count > 0) {
    // A column that is constant but for rounding is 0.
    MatrixXd factor(count + 1, count + 1);
    for (Index column = 0; column <= count; ++column) {
      const double scale = is_constant(spreads[column]) ? 0 : 1 / unit_of(spreads[column]);
      for (Index row = 0; row <= count; ++row) factor(row, column) = scale * scatter.factor(row, column);
    }
    // The shortest solution shares a weight evenly among duplicated columns. Eigen's threshold is a share of
    // the longest column.
    const double longest = factor.leftCols(count).colwise().norm().maxCoeff() / std::sqrt(scatter.weight());
    Eigen::CompleteOrthogonalDecomposition<MatrixXd> solver;
    solver.setThreshold(rounding_in_units / std::max(longest, rounding_in_units))
        .compute(factor.leftCols(count));
    const Eigen::VectorXd solution = solver.solve(factor.col(count));
    for (Index i = 0; i < count; ++i) {
      weights[i] = solution[i] * unit_of(child) / unit_of(spreads[i]);
      bias -= weights[i] * spreads[i].mean;
    }
    if (solver.rank() < count) {
      outcome.report.remarks.push_back(fmt::format(
          "the rows do not settle the weights of {}, since a parent is constant or follows from the others",
          job.subject));
    }
  }
  const double residual_sd = scatter.residual_sd(bias, weights);
  const std::vector<ParameterPtr>& blocks = job.conditional->parameters();
  double floor =
      sd_floor(job.all_rows.data() == job.rows.data() ? child : spread_of(columns.back(), job.all_rows));
  // The floor moves with the expectations, and must not lift an sd that rests on it.
  if (refine && job.conditional->has_numbers()) floor = std::min(floor, blocks.back()->values[0]);
  const double sd = std::max(residual_sd, floor);
  if (residual_sd < floor) outcome.report.remarks.push_back(floor_remark(job, floor));

  outcome.blocks.set(blocks[0], {bias});
  if (blocks.size() > 2) outcome.blocks.set(blocks[1], std::move(weights));
  outcome.blocks.set(blocks.back(), {sd});
  outcome.report.log_likelihood = scatter.weight() * Normal().log_density(residual_sd, {0, sd});
  return outcome;
}

}  // namespace

Outcome fit_regression(const Job& job, const EstimateOptions& options, const Context& context) {
  const std::vector<Variable> columns = regression_columns(*job.conditional);
  if (job.scatter != nullptr) return fit_to_scatter(job, *job.scatter, columns, options.refine);
  const auto width = static_cast<double>(columns.size());
  context.require_memory(8 * width * (512 + 4 * width), "the regression");
  Scatter scatter(columns.size());
  for (const Batch& batch : job.rows) scatter.add(batch, columns, context);
  return fit_to_scatter(job, scatter, columns, options.refine);
}

}  // namespace bn
