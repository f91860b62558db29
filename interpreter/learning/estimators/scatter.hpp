#pragma once

#include <span>
#include <vector>

#include "network/conditionals/scalar.hpp"
#include "support/context.hpp"

namespace bn {

/// The weight, the means and the scatter about them of some real columns, gathered in one pass. The scatter
/// is kept as R in Q R = the centred rows, each times the root of its weight, so nothing is lost to squaring.
class Scatter {
 public:
  explicit Scatter(std::size_t columns) : columns_(columns) {}

  /// The variables are the columns, and have no gaps.
  void add(const Batch& batch, std::span<const Variable> variables, const Context& context);

  /// Adds the other's rows, with their weights times `share`.
  void add(const Scatter& other, double share);

  std::size_t columns() const { return columns_; }
  double weight() const { return weight_; }

  // These need a weight above 0.
  MeanAndSd spread(std::size_t column) const;
  double factor(std::size_t row, std::size_t column) const { return factor_[row * columns_ + column]; }

  /// Of the last column about bias + weights . the others.
  double residual_sd(double bias, std::span<const double> weights) const;

 private:
  /// Takes in centred rows, stored by column, of which the one at `spare` is free. It uses them up.
  void absorb(double* cells, std::size_t width, std::size_t spare, double weight,
              std::span<const double> means);

  std::size_t columns_;
  double weight_ = 0;
  std::vector<double> means_, factor_;
};

}  // namespace bn
