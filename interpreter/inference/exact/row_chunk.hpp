#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include "inference/exact/row_groups.hpp"
#include "inference/exact/run.hpp"

namespace bn::exact {

/// What the chunks of one batch share. Each writes its own rows of the outputs.
struct RowWork {
  const RowJob& job;
  const Batch& rows;
  const Context& context;
  GroupPlans& plans;
  GroupKey common_key;  ///< Of a plan for all rows; if empty, they go by their gaps.
  std::shared_ptr<const GroupPlan> common_plan;
  std::span<double> log_likelihood;
  std::span<std::vector<double>> posteriors;  ///< By target.
  std::vector<std::size_t> count_starts;      ///< By node, and then the end: where Gathered has its counts.
  std::mutex large_run;                       ///< Plans with large arenas take turns.
};

/// What some rows add to the expectations.
struct Gathered {
  std::vector<double> counts;
  std::vector<std::pair<Node, Batch>> completed;
};

/// Works out `count` rows from `first` on.
void solve_chunk(RowWork& work, std::size_t first, std::size_t count, Run& run, Gathered& gathered);

}  // namespace bn::exact
