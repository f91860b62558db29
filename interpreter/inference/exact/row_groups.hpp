#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "graph/nodes_hash.hpp"
#include "inference/exact/contraction.hpp"
#include "inference/exact/factors.hpp"
#include "network/batch.hpp"

namespace bn::exact {

/// What is asked of some rows, and which variables that involves.
struct RowJob {
  enum class Column : std::uint8_t { complete, gappy, empty };

  /// `wanted`, by node, marks the families whose posteriors are wanted; it may be empty.
  RowJob(const Network& network, const Batch& rows, NodeSpan targets, const std::vector<bool>& wanted);

  const Network& network;
  Nodes targets;
  std::vector<Variable> variables;                      ///< Those that have a column.
  std::vector<bool> is_target, is_wanted, is_relevant;  ///< By node.
  std::vector<Column> columns;                          ///< By node.
  Nodes relevant;                                       ///< Not barren in every row; parents first.
  bool wants_families;
  double touched_per_row = 0;  ///< The families that a row's gaps lie in, counted for each gap.
};

/// Names an elimination: for each of its families, in rising order, the child's node times 4 plus its Role.
using GroupKey = std::vector<std::uint32_t>;
enum Role : std::uint32_t { observed = 0, hidden = 1, hidden_in_some_rows = 2 };

/// Rows that share an elimination, and so can fill its lanes.
struct Group {
  GroupKey key;
  std::vector<std::size_t> rows;
};

/// One elimination that suits every row, over all variables that have gaps. Empty where there is none.
GroupKey key_for_all_rows(const RowJob& job);

/// Splits each row into the connected sets of its hidden variables, and groups the rows by those. Throws
/// Unsuitable where a variable that matters is hidden and not discrete.
std::vector<Group> group_by_gaps(const RowJob& job, const Batch& rows);

Factors factors_of(const RowJob& job, const GroupKey& key);

struct GroupPlan {
  Factors factors;
  Plan plan;
  std::vector<Index> wanted_factors;  ///< Those of plan.posteriors.
  std::vector<std::size_t> targets;   ///< Those of plan.marginals, as positions among the job's.
  std::size_t lanes = 1;              ///< Enough to fill vectors, few enough for the tables to stay in cache.
  Schedule schedule;                  ///< For that many; empty unless the plan is for many rows.
};

/// Keeps plans from one batch to the next, as long as the job asks the same. Safe to share between threads.
class GroupPlans {
 public:
  void start(const RowJob& job);

  /// Throws Unsuitable where the elimination is far too large. A new plan is kept if `may_recur`.
  std::shared_ptr<const GroupPlan> find(const RowJob& job, const GroupKey& key, double runs, bool may_recur,
                                        const Context& context);

 private:
  std::mutex mutex_;
  std::unordered_map<GroupKey, std::shared_ptr<const GroupPlan>, NodesHash> plans_;
  std::size_t steps_ = 0;
  Nodes targets_;
  std::vector<bool> wanted_;
};

}  // namespace bn::exact
