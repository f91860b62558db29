#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "network/batch.hpp"
#include "network/conditional.hpp"
#include "support/context.hpp"
#include "support/random.hpp"

// Fitting conditionals to complete, weighted rows: all of `fit` on complete data, and the M step of EM.
namespace bn {

class RegressionSums;

/// By node: the sd by which to standardise a real variable, or 0 for that of its rows. It may be empty.
using Scales = std::span<const double>;

/// Blocks that keep their values.
using Frozen = std::unordered_set<const Parameter*>;

struct EstimateOptions {
  double smoothing = 0;                   ///< Pseudo-count for each cell of a row of probabilities.
  std::optional<double> l2;               ///< Unset: each estimator's own default.
  std::optional<std::size_t> iterations;  ///< The most steps or epochs.
  std::uint64_t seed = default_seed;
  bool refine = false;  ///< An M step: start from the present numbers, and never lower the objective.
  Scales scales;        ///< The penalty depends on them, so EM keeps them the same in all rounds.
};

/// A conditional, and batches that have its family's columns without gaps.
struct Training {
  ConditionalPtr conditional;
  std::span<const Batch> rows;
  const RegressionSums* sums = nullptr;  ///< If set, they stand for the rows.
};

struct Estimated {
  std::vector<ConditionalPtr> conditionals;  ///< One for each Training.
  double log_likelihood = 0;   ///< Of the rows, without the penalty. An M step may leave it out.
  double penalty = 0;          ///< What the objective takes from the log-likelihood.
  std::string penalty_text;    ///< "l2 = 1", for the report; empty if there was none.
  std::size_t iterations = 0;  ///< 0 for a closed form.
  bool converged = true;
  std::vector<std::string> remarks;  ///< For the report: parent settings never seen, a variance at its floor.
};

/// Fits one conditional, or several that share params, by their Estimator.
Estimated estimate(std::span<const Training> group, const Frozen& frozen, const EstimateOptions& options,
                   const Context& context);

/// Seeded random numbers for each block of the group that has none (for all but `frozen` ones if `restart`),
/// scaled to whatever cells of their families `data` has. EM starts here; it breaks symmetry.
std::vector<ConditionalPtr> initialise(std::span<const ConditionalPtr> group, const Frozen& frozen,
                                       const Batch& data, bool restart, Random& random);

}  // namespace bn
