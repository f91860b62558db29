#include "learning/estimate.hpp"

#include <algorithm>
#include <deque>

#include "learning/counting.hpp"
#include "learning/estimators/job.hpp"
#include "learning/estimators/regression_sums.hpp"
#include "learning/estimators/starts.hpp"
#include "learning/estimators/summary.hpp"
#include "network/batch_rows.hpp"
#include "network/conditionals/cases.hpp"
#include "network/conditionals/table.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

/// The trainings, with each table of cases taken apart.
class Jobs {
 public:
  explicit Jobs(std::span<const Training> group) {
    for (const auto& [conditional, rows, sums] : group) {
      Job job{conditional, rows, rows, name_source(conditional->family().child.name)};
      if (sums != nullptr) job.all_rows = parts_.emplace_back(1, sums->outline());
      add(std::move(job), sums, 0);
    }
  }

  /// Jobs are together where they hold the same open block.
  std::vector<std::vector<Job>> by_sharing(const Frozen& frozen) const {
    std::vector<ConditionalPtr> conditionals;
    for (const Job& job : jobs_) conditionals.push_back(job.conditional);
    std::vector<std::vector<Job>> sets;
    for (const std::vector<std::size_t>& positions : sharing_sets(conditionals, frozen)) {
      std::vector<Job>& set = sets.emplace_back();
      for (const std::size_t position : positions) set.push_back(jobs_[position]);
    }
    return sets;
  }

 private:
  void add(Job job, const RegressionSums* sums, std::size_t case_index) {
    const auto* cases = dynamic_cast<const Cases*>(job.conditional.get());
    if (cases == nullptr) {
      if (sums != nullptr) job.scatter = &sums->of_case(case_index);
      return jobs_.push_back(std::move(job));
    }
    const std::size_t first = parts_.size();
    parts_.resize(first + cases->cases().size());
    for (const Batch& batch : job.rows) {
      cases->split(batch, [&](std::size_t index, Batch& part, auto) {
        parts_[first + index].push_back(std::move(part));
      });
    }
    for (std::size_t index = 0; index < cases->cases().size(); ++index) {
      add({cases->cases()[index].conditional, parts_[first + index], job.all_rows,
           fmt::format("{} (for {})", job.subject, cases->case_text(index))},
          sums, index);
    }
  }

  std::vector<Job> jobs_;
  std::deque<std::vector<Batch>> parts_;
};

bool has_rows(const Job& job) {
  return (job.scatter != nullptr ? job.scatter->weight() : total_weight(job.rows)) > 0;
}

Outcome fit_tables(std::span<const Job> jobs, double smoothing) {
  const Family& family = jobs[0].conditional->family();
  std::vector<double> counts(table_cells(family));
  for (const Job& job : jobs) {
    for (const Batch& batch : job.rows) add_counts(job.conditional->family(), batch, counts);
  }
  CountedTable table = table_from_counts(counts, family.child.domain->size(), {smoothing});
  Outcome outcome{.report = {.log_likelihood = table.log_likelihood, .penalty = table.penalty}};
  if (table.unseen > 0) outcome.report.remarks.push_back(unseen_text(family, table));
  outcome.blocks.set(jobs[0].conditional->parameters()[0], std::move(table.cells));
  return outcome;
}

/// The maximum likelihood of a family that has it in closed form, where each block is one whole argument.
std::optional<Outcome> fit_in_closed_form(const Job& job, const ScalarFamily& family, double smoothing,
                                          const Context& context) {
  const ColumnSummary summary = summarise(family.family().child, job.rows, job.all_rows);
  const Guess guess = family.guess(summary);
  if (guess.quality == Guess::Quality::start) return {};
  Outcome outcome;
  for (std::size_t i = 0; i < guess.arguments.size(); ++i) {
    const auto& [role, expression, slot] = family.arguments()[i];
    if (!slot) {
      bool has_params = false;
      for_each_term(expression,
                    [&](const Expression::Term& term) { has_params = has_params || term.parameter; });
      if (has_params || (guess.quality == Guess::Quality::together && !expression.is_constant())) return {};
      continue;
    }
    const ParameterPtr& block = family.parameters()[*slot];
    if (outcome.blocks.has(block) || (smoothing > 0 && role.bounds == Bounds::probability)) return {};
    outcome.blocks.set(block, {guess.arguments[i]});
  }
  outcome.report.log_likelihood =
      checked_log_likelihood(job, *outcome.blocks.apply(job.conditional), context);
  const bool has_scale = family.parameters().size() > 1;
  if (summary.is_at_floor && has_scale) outcome.report.remarks.push_back(floor_remark(job, summary.floor));
  return outcome;
}

Outcome fit_together(std::span<const Job> jobs, const Frozen& frozen, const EstimateOptions& options,
                     const Context& context) {
  const Job& job = jobs[0];
  const Conditional& conditional = *job.conditional;
  const auto is_frozen = [&](const ParameterPtr& block) { return frozen.contains(block.get()); };
  if (std::ranges::all_of(conditional.parameters(), is_frozen)) {
    return {{}, {.log_likelihood = checked_log_likelihood(job, conditional, context)}};
  }
  if (std::ranges::all_of(
          jobs, [](const Job& one) { return one.conditional->estimator() == Estimator::counting; })) {
    return fit_tables(jobs, options.smoothing);
  }
  const auto* parametric = dynamic_cast<const Parametric*>(&conditional);
  if (jobs.size() > 1 || parametric == nullptr || std::ranges::any_of(conditional.parameters(), is_frozen)) {
    return fit_by_gradient(jobs, frozen, options, context);
  }
  if (is_regression(conditional)) return fit_regression(job, options, context);
  if (const auto* family = dynamic_cast<const ScalarFamily*>(parametric)) {
    if (auto outcome = fit_in_closed_form(job, *family, options.smoothing, context))
      return *std::move(outcome);
  }
  if (parametric->is_all_own()) {
    if (conditional.estimator() == Estimator::convex) return fit_logistic(job, options, context);
    if (conditional.estimator() == Estimator::minibatch) return fit_neural(job, options, context);
  }
  return fit_by_gradient(jobs, frozen, options, context);
}

void add_report(Estimated& whole, const Estimated& part) {
  whole.log_likelihood += part.log_likelihood;
  whole.penalty += part.penalty;
  if (whole.penalty_text.empty()) whole.penalty_text = part.penalty_text;
  whole.iterations = std::max(whole.iterations, part.iterations);
  whole.converged = whole.converged && part.converged;
  whole.remarks.append_range(part.remarks);
}

}  // namespace

Estimated estimate(std::span<const Training> group, const Frozen& frozen, const EstimateOptions& options,
                   const Context& context) {
  const Jobs jobs(group);
  std::vector<std::vector<Job>> sets = jobs.by_sharing(frozen);

  // Without rows, a conditional keeps its numbers, or takes plain ones that suit the other cases' rows.
  Random random(options.seed);
  Starter starter(frozen, Starter::Scope::empty_blocks, false, random);
  std::vector<std::string> unseen;
  std::erase_if(sets, [&](const std::vector<Job>& set) {
    if (std::ranges::any_of(set, has_rows)) return false;
    for (const Job& job : set) starter.start(*job.conditional, job.all_rows);
    if (!set[0].conditional->parameters().empty()) unseen.push_back(set[0].subject);
    return true;
  });

  std::vector<Outcome> outcomes(sets.size());
  parallel_for(context, sets.size(), [&](std::size_t i, std::size_t) {
    outcomes[i] = fit_together(sets[i], frozen, options, context);
  });

  Estimated result;
  Replacements blocks = starter.blocks();
  for (const Outcome& outcome : outcomes) {
    blocks.merge(outcome.blocks);
    add_report(result, outcome.report);
  }
  if (!unseen.empty()) {
    result.remarks.push_back(
        fmt::format("no row informs {}{}, so its numbers are not estimates", unseen[0],
                    unseen.size() > 1 ? ", nor " + counted(unseen.size() - 1, "other case") : ""));
  }
  for (const Training& training : group) result.conditionals.push_back(blocks.apply(training.conditional));
  return result;
}

}  // namespace bn
