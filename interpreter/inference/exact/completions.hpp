#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "network/batch.hpp"
#include "network/conditional.hpp"
#include "support/context.hpp"

namespace bn::exact {

using Rows = std::span<const std::size_t>;

/// Tells whether a variable's cell is empty or has no column.
class GapTest {
 public:
  GapTest(const Batch& data, const Variable& variable);

  bool operator()(std::size_t row) const {
    return states_ != nullptr ? states_[row] == no_state : reals_ == nullptr || std::isnan(reals_[row]);
  }

 private:
  const State* states_ = nullptr;
  const double* reals_ = nullptr;
};

/// Every way of filling the gaps that chosen rows have in some discrete variables: row after row, and within
/// a row the last variable fastest. Real variables must have no gaps.
class Completions {
 public:
  Completions(std::span<const Variable> variables, const Batch& data, Rows chosen);

  std::size_t size() const { return starts_.back(); }

  /// The first completion of chosen[position].
  std::size_t start(std::size_t position) const { return starts_[position]; }

  /// Writes the completions from `first` on to the rows of `out`.
  void fill(Batch& out, std::size_t first) const;

  /// Calls visit(batch, first) on a few thousand completions at a time. The batch has `columns`.
  void in_slices(std::span<const Variable> columns, const Context& context,
                 const std::function<void(const Batch&, std::size_t)>& visit) const;

 private:
  std::span<const Variable> variables_;
  const Batch& data_;
  Rows chosen_;
  std::vector<std::size_t> starts_;
};

/// A conditional's value at each completion of its family, in some rows of data.
struct Tabulation {
  static constexpr std::size_t absent = SIZE_MAX;

  /// The rows in the order of their values.
  std::vector<std::size_t> rows;

  /// By row of the data. `absent` where the row was not chosen, or lacks a real child and so has no bearing.
  std::vector<std::size_t> starts;

  /// Logarithms where the row has the child, so that a far tail does not underflow; else probabilities.
  std::vector<double> values;
};

Tabulation tabulate(const Conditional& conditional, const Batch& data, Rows chosen, const Context& context);

}  // namespace bn::exact
