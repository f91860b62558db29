#include "inference/exact/row_solver.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "inference/exact/row_chunk.hpp"
#include "support/error.hpp"

namespace bn::exact {
namespace {

// Rough times in nanoseconds, to choose between one plan for all rows and plans for each row's own gaps.
constexpr double time_per_touched_family = 400;
constexpr double time_per_product = 0.2;
constexpr double time_per_step = 100;

class ExactRowSolver final : public RowSolver {
 public:
  explicit ExactRowSolver(const Context& context) : context_(context) {}

  void score(const Network& network, const Batch& rows, std::span<double> log_likelihood) override {
    solve(RowJob(network, rows, {}, {}), rows, {}, log_likelihood);
  }

  void posteriors(const Network& network, const Batch& rows, NodeSpan targets,
                  std::vector<std::vector<double>>& out, std::span<double> log_likelihood) override {
    out.resize(targets.size());
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const Domain& domain = network.domain(targets[i]);
      out[i].resize((domain.is_discrete() ? domain.size() : 2) * rows.rows());
    }
    solve(RowJob(network, rows, targets, {}), rows, out, log_likelihood);
  }

  void expect(const Network& network, const Batch& rows, Expectations& expectations,
              std::span<double> log_likelihood) override {
    const RowJob job(network, rows, {}, expectations.wanted);
    Gathered gathered = solve(job, rows, {}, log_likelihood);
    expectations.counts.resize(network.size());
    expectations.completed.resize(network.size());
    const double* count = gathered.counts.data();
    for (Node node = 0; node < network.size(); ++node) {
      if (counted_cells(job, node) == 0) continue;
      expectations.counts[node].resize(counted_cells(job, node));
      for (double& cell : expectations.counts[node]) cell += *count++;
    }
    for (auto& [node, batch] : gathered.completed) expectations.completed[node].push_back(std::move(batch));
  }

  Provenance how() const override { return {}; }

 private:
  static std::size_t counted_cells(const RowJob& job, Node node) {
    const ConditionalPtr& conditional = job.network.conditional(node);
    return job.is_wanted[node] && conditional ? conditional->stored_table().size() : 0;
  }

  /// Enough chunks to keep threads busy, each with enough work to repay setting it up and adding its counts.
  static std::size_t rows_per_chunk(const RowJob& job, std::size_t rows) {
    const bool are_rows_long = !job.wants_families && job.relevant.size() > 500;
    return std::clamp<std::size_t>(rows / 32 / most_lanes * most_lanes, are_rows_long ? most_lanes : 256,
                                   2048);
  }

  /// Settles on one plan for all rows, if that is quicker than going by each row's gaps.
  void consider_common_plan(RowWork& work) {
    GroupKey key = key_for_all_rows(work.job);
    const bool are_alike = !std::ranges::contains(work.job.columns, RowJob::Column::gappy);
    const double time_by_gaps = are_alike ? INFINITY : work.job.touched_per_row * time_per_touched_family;
    if (key.empty() || static_cast<double>(key.size()) * time_per_step / 10 > time_by_gaps) return;
    if (factors_of(work.job, key).largest() * time_per_product > time_by_gaps) return;
    try {
      const auto found =
          common_plans_.find(work.job, key, static_cast<double>(work.rows.rows()), true, context_);
      const Plan& plan = found->plan;
      const double steps = static_cast<double>(plan.steps.size()) / static_cast<double>(found->lanes);
      if (plan.work * time_per_product + steps * time_per_step > time_by_gaps) return;
      work.common_plan = found;
      work.common_key = std::move(key);
    } catch (const Unsuitable&) {
      // Far too wide as a whole; each row's own gaps may still be few.
    }
  }

  Gathered solve(const RowJob& job, const Batch& rows, std::span<std::vector<double>> posteriors,
                 std::span<double> log_likelihood) {
    RowWork work{job, rows, context_, plans_, {}, {}, log_likelihood, posteriors, {0}};
    for (Node node = 0; node < job.network.size(); ++node) {
      work.count_starts.push_back(work.count_starts.back() + counted_cells(job, node));
    }
    plans_.start(job);
    common_plans_.start(job);
    consider_common_plan(work);
    while (runs_.size() < std::max<std::size_t>(1, context_.threads)) runs_.emplace_back(context_);

    // Chunks depend on the rows alone and are added up in order, so the threads leave no trace.
    const std::size_t size = rows_per_chunk(job, rows.rows());
    const std::size_t chunks = (rows.rows() + size - 1) / size;
    Gathered all{std::vector<double>(work.count_starts.back())};
    const std::size_t wave = all.counts.size() < 100'000 ? 16 * runs_.size() : runs_.size();
    for (std::size_t done = 0; done < chunks; done += wave) {
      std::vector<Gathered> parts(std::min(wave, chunks - done));
      parallel_for(context_, parts.size(), [&](std::size_t index, std::size_t worker) {
        const std::size_t first = (done + index) * size;
        parts[index].counts.resize(all.counts.size());
        solve_chunk(work, first, std::min(size, rows.rows() - first), runs_[worker], parts[index]);
      });
      for (Gathered& part : parts) {
        std::ranges::transform(all.counts, part.counts, all.counts.begin(), std::plus<>());
        std::ranges::move(part.completed, std::back_inserter(all.completed));
      }
    }
    return all;
  }

  const Context& context_;
  GroupPlans plans_, common_plans_;  // apart, since an order for many rows is sought for longer
  std::deque<Run> runs_;             // by worker
};

}  // namespace
}  // namespace bn::exact

namespace bn {

std::unique_ptr<RowSolver> make_exact_row_solver(const Context& context) {
  return std::make_unique<exact::ExactRowSolver>(context);
}

}  // namespace bn
