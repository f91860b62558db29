#pragma once

#include <vector>

#include "learning/estimators/scatter.hpp"

namespace bn {

/// All that rows say of a `gaussian` or a `Normal` with numbers of its own, or of a table of those: a scatter
/// for each case. It does not grow with the rows.
class RegressionSums {
 public:
  /// Whether the conditional is of that kind, and its sums are small.
  static bool suit(const Conditional& conditional);

  explicit RegressionSums(ConditionalPtr conditional);

  /// The batch has the family's columns, without gaps.
  void add(const Batch& batch, const Context& context);

  /// Its columns are regression_columns() of that case. A conditional without cases is case 0.
  const Scatter& of_case(std::size_t index) const { return scatters_[index]; }
  Scatter& of_case(std::size_t index) { return scatters_[index]; }

  /// Of all cases together, which must have the same columns.
  Scatter pooled() const;

  /// Two rows that have the mean and the sd of the child over all cases; none if there are no rows.
  Batch outline() const;

  /// Under the same conditional with any numbers.
  double log_likelihood(const Conditional& conditional) const;

 private:
  ConditionalPtr conditional_;
  std::vector<Scatter> scatters_;
};

/// Whether it is a `gaussian` without cases or a `Normal`, with numbers that are all its own.
bool is_regression(const Conditional& conditional);

/// The parents on which such a conditional depends, and then its child.
std::vector<Variable> regression_columns(const Conditional& regression);

}  // namespace bn
