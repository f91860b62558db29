#pragma once

#include <memory>
#include <span>
#include <vector>

#include "inference/results.hpp"
#include "network/batch.hpp"

namespace bn {

/// What the E step of EM gathers, for each node whose conditional is to be fitted.
struct Expectations {
  std::vector<bool> wanted;                   ///< By node.
  std::vector<std::vector<double>> counts;    ///< By node: expected counts, laid out like a stored table.
  std::vector<std::vector<Batch>> completed;  ///< By node, where it has no stored table: weighted rows of its
                                              ///< family, without gaps.
};

/// Inference on many rows of data at once. Empty cells, and variables without a column, are summed out.
/// Each call also gives each row's log-likelihood. An impossible row gets -inf and NaN results, adds nothing
/// to the expectations, and leaves the others alone. Calls use the context's threads themselves.
class RowSolver {
 public:
  virtual ~RowSolver() = default;

  virtual void score(const Network& network, const Batch& rows, std::span<double> log_likelihood) = 0;

  /// For each target, out[i][state * rows + row]; for a real one, all the means and then all the sds.
  virtual void posteriors(const Network& network, const Batch& rows, NodeSpan targets,
                          std::vector<std::vector<double>>& out, std::span<double> log_likelihood) = 0;

  /// Adds the rows, by their weights, to `expectations`.
  virtual void expect(const Network& network, const Batch& rows, Expectations& expectations,
                      std::span<double> log_likelihood) = 0;

  /// The least exact method used so far.
  virtual Provenance how() const = 0;
};

/// The networks passed to one solver must differ in their numbers alone, so that it can keep its plans.
std::unique_ptr<RowSolver> make_row_solver(const Context& context, std::uint64_t seed = default_seed);

}  // namespace bn
