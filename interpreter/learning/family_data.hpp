#pragma once

#include <optional>
#include <span>
#include <vector>

#include "learning/estimators/regression_sums.hpp"

namespace bn {

/// What the data says of one family: the counts of its settings, its sums, or else rows without gaps.
struct FamilyData {
  std::span<const double> counts;
  std::span<const Batch> rows;
  const RegressionSums* sums = nullptr;
};

/// The same, owned and still growing. It keeps the form that it starts with.
struct FamilyRecord {
  std::vector<double> counts;
  std::vector<Batch> rows;
  std::optional<RegressionSums> sums;

  /// The batch has the family's columns, without gaps.
  void add(const Family& family, const Batch& batch, const Context& context);
  void add(const Family& family, Batch&& batch, const Context& context);

  FamilyData data() const { return {counts, rows, sums ? &*sums : nullptr}; }
};

double log_likelihood(const Conditional& conditional, const FamilyData& data);

/// A row for each setting of a discrete family that has a count, with that count as its weight.
Batch rows_of_counts(const Family& family, std::span<const double> counts);

}  // namespace bn
