// Maximum likelihood for any conditionals, by their reverse-mode gradients.
#include <algorithm>
#include <cmath>

#include "learning/estimators/minimise.hpp"
#include "learning/estimators/objective.hpp"
#include "learning/estimators/starts.hpp"

namespace bn {
namespace {

/// The better of the written numbers and those that the data suggest. Where both make a row impossible, the
/// free numbers shrink toward 0, which cures an overflow.
std::vector<double> best_start(std::span<const Job> jobs, const Frozen& frozen, const Packing& packing,
                               const Objective& objective, const EstimateOptions& options,
                               const Context& context) {
  const double margin = options.refine ? 1e-9 : 1e-2;
  std::vector<double> best;
  double least = infinite;
  const auto consider = [&](const std::vector<double>& free) {
    const double cost = objective.cost(packing.to_values(free));
    if (cost < least) best = free;
    least = std::min(least, cost);
  };
  std::vector<Replacements> tried;
  for (const auto scope :
       {Starter::Scope::empty_blocks, Starter::Scope::own_blocks, Starter::Scope::all_blocks}) {
    if (!best.empty() && (options.refine || scope == Starter::Scope::all_blocks)) break;
    Random random(options.seed);
    Starter starter(frozen, scope, false, random);
    for (const Job& job : jobs)
      starter.start(*job.conditional, row_count(job.rows) > 0 ? job.rows : job.all_rows);
    tried.push_back(starter.blocks());
    std::vector<double> free = packing.to_free(packing.gather(starter.blocks()), margin);
    consider(free);
    for (int attempt = 0; attempt < 4 && best.empty(); ++attempt) {
      for (std::size_t cell = 0; cell < free.size(); ++cell)
        free[cell] *= packing.is_bounded(cell) ? 1 : 0.01;
      consider(free);
    }
  }
  if (least < infinite) return best;
  try {
    for (const Replacements& blocks : tried) {
      for (const Job& job : jobs) checked_log_likelihood(job, *blocks.apply(job.conditional), context);
    }
  } catch (Error& error) {
    error.hint = "check the data, or give the params values under which every row is possible";
    throw;
  }
  fail("{} cannot be fitted: no starting numbers give its rows a finite likelihood", jobs[0].subject);
}

}  // namespace

Outcome fit_by_gradient(std::span<const Job> jobs, const Frozen& frozen, const EstimateOptions& options,
                        const Context& context) {
  const Packing packing(jobs, frozen, options);
  const Objective objective(jobs, packing, context);
  const std::vector<double> start = best_start(jobs, frozen, packing, objective, options, context);
  std::vector<double> free = start;
  const Minimand minimand{
      .evaluate =
          [&](std::span<const double> x, std::span<double> gradient) {
            const std::vector<double> values = packing.to_values(x);
            const double cost = objective.cost(values, gradient);
            packing.to_free_derivatives(values, gradient);
            return cost;
          },
      .curvature = [&](std::span<const double> x) { return objective.information(packing.to_values(x)); },
      .block = packing.size(),
      .first_round = packing.size() > most_whitened_parameters ? 200U : 10U,
      .most_iterations = options.iterations.value_or(options.refine ? 10 : 1000)};
  const Descent descent = minimise(minimand, free, context);

  std::vector<double> values = packing.to_values(free);
  double cost = descent.value;
  if (const std::vector<double> before = packing.gather({});
      options.refine && before.size() == values.size() && before != packing.to_values(start)) {
    // The search began a margin away from these.
    if (const double old_cost = objective.cost(before); old_cost < cost) values = before, cost = old_cost;
  }
  const double penalty = packing.penalty(values);
  return {packing.scatter(values),
          {.log_likelihood = penalty - cost,
           .penalty = penalty,
           .penalty_text = packing.penalty_text(),
           .iterations = descent.iterations,
           .converged = descent.converged || options.refine}};
}

}  // namespace bn
