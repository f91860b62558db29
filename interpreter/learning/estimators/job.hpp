#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "learning/estimate.hpp"

// What estimate() and its estimators pass between them.
namespace bn {

class Scatter;

/// A conditional that is not a table of cases, with its rows.
struct Job {
  ConditionalPtr conditional;
  std::span<const Batch> rows;
  /// Of the whole table, where this is one case. They set scales and floors.
  std::span<const Batch> all_rows;
  std::string subject;               ///< "X", or "X (for Z = 1)".
  const Scatter* scatter = nullptr;  ///< If set, it stands for `rows`.
};

/// The conditionals' positions, in sets that are joined by blocks which are not frozen. All are rising.
std::vector<std::vector<std::size_t>> sharing_sets(std::span<const ConditionalPtr> conditionals,
                                                   const Frozen& frozen);

/// New blocks, by the ones that they replace.
class Replacements {
 public:
  void set(const ParameterPtr& old, std::vector<double> values);
  bool has(const ParameterPtr& old) const { return blocks_.contains(old.get()); }
  const ParameterPtr& operator[](const ParameterPtr& old) const;

  /// Adds the other's blocks, which win.
  void merge(const Replacements& other);

  ConditionalPtr apply(const ConditionalPtr& conditional) const;

 private:
  std::unordered_map<const Parameter*, ParameterPtr> blocks_;
};

struct Outcome {
  Replacements blocks;
  Estimated report;  ///< Without its conditionals.
};

/// A Normal prior of sd 1 on each weight, with real inputs scaled to an sd of 1.
constexpr double usual_l2 = 1;

/// "l2 = 1"; nothing for 0.
std::string l2_text(double l2);

/// Says that the job's sd is held at this floor.
std::string floor_remark(const Job& job, double floor);

std::size_t row_count(std::span<const Batch> rows);

/// Of the job's rows under `conditional`. Throws, naming the value, where a row is impossible.
double checked_log_likelihood(const Job& job, const Conditional& conditional, const Context& context);

// These need a conditional whose numbers are all its own.
Outcome fit_regression(const Job& job, const EstimateOptions& options, const Context& context);
Outcome fit_logistic(const Job& job, const EstimateOptions& options, const Context& context);
Outcome fit_neural(const Job& job, const EstimateOptions& options, const Context& context);

/// Any conditionals, together.
Outcome fit_by_gradient(std::span<const Job> jobs, const Frozen& frozen, const EstimateOptions& options,
                        const Context& context);

}  // namespace bn
