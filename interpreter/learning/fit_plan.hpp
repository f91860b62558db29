#pragma once

#include <vector>

#include "learning/estimate.hpp"
#include "network/network.hpp"

namespace bn {

/// Conditionals that are estimated together, because they share params.
struct FitGroup {
  Nodes nodes;
  bool is_table = false;  ///< One table, or several with the same cells.
};

/// What `fit` does with each conditional.
struct FitPlan {
  std::vector<FitGroup> groups;
  Nodes constant;    ///< Fixed, or with no number to estimate. They count in the likelihood.
  Nodes uninformed;  ///< Not fitted: neither they nor their descendants have a column.
  Nodes computed;    ///< Informed variables that get a column made from the others, parents first.
  Frozen frozen;     ///< The params of fixed conditionals.

  std::vector<bool> is_informed;  ///< By node: it or a descendant has a column.
  std::vector<bool> is_counted;   ///< By node: the counts of its family's settings say all that the rows do.
  std::vector<bool> is_summed;    ///< By node: its RegressionSums do.
};

/// Gives a default conditional to each informed variable that has none, and finds the groups.
FitPlan plan_fit(Network& network, NodeSpan columns);

}  // namespace bn
