#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "network/family.hpp"

namespace bn {

/// Rows of values for some variables, stored by column: samples, data, or the settings of a table.
/// An empty cell is no_state or NaN. Columns start as zeros, and are padded to a multiple of `padding`
/// rows, so that kernels need no scalar tail.
class Batch {
 public:
  static constexpr std::size_t padding = 32;

  Batch() = default;
  Batch(std::span<const Variable> variables, std::size_t rows);
  Batch(const Family& family, std::size_t rows);

  std::size_t rows() const { return rows_; }
  const Nodes& nodes() const { return nodes_; }  ///< In rising order.
  bool has(Node node) const;

  /// Keeps the rows that are there. Spans stay valid unless it grows past every earlier size.
  void resize(std::size_t rows);

  std::span<State> states(Node node) { return {states_.data() + start(node), rows_}; }
  std::span<const State> states(Node node) const { return {states_.data() + start(node), rows_}; }
  std::span<double> reals(Node node) { return {reals_.data() + start(node), rows_}; }
  std::span<const double> reals(Node node) const { return {reals_.data() + start(node), rows_}; }

  /// One cell of either kind: a State or a real, and NaN where it is empty.
  double value(Node node, std::size_t row) const;
  void set(Node node, std::size_t row, double value);
  void fill(Node node, double value);

  /// The chosen rows, with their weights, in the order given.
  Batch select(std::span<const std::size_t> rows) const;

  std::vector<double> weights;  ///< One for each row; empty where every row counts once.

 private:
  struct Column {
    bool real;
    std::size_t index;  // among the columns of its kind
  };
  const Column& column(Node node) const;
  std::size_t start(Node node) const { return column(node).index * stride_; }

  Nodes nodes_;
  std::vector<Column> columns_;  // one for each of nodes_, or for each node from the first to the last
  std::size_t rows_ = 0;
  std::size_t stride_ = 0;
  std::size_t state_columns_ = 0;
  std::vector<State> states_;
  std::vector<double> reals_;
};

inline double row_weight(const Batch& batch, std::size_t row) {
  return batch.weights.empty() ? 1 : batch.weights[row];
}

}  // namespace bn
