#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "network/batch.hpp"

namespace bn {

/// The rows split by their values in some discrete columns. Some numbers below `count` may have no rows.
struct Cells {
  std::vector<std::uint32_t> of_row;
  std::size_t count = 1;

  std::vector<std::uint32_t> sizes() const;
};

/// A view of some columns of a batch, without gaps. Searches and tests number the variables as this does:
/// 0, 1, ... in the order given.
class Columns {
 public:
  /// Each row counts `row_weight` times.
  Columns(std::vector<Variable> variables, const Batch& batch, double row_weight = 1);

  std::size_t size() const { return variables_.size(); }
  std::size_t rows() const { return batch_->rows(); }
  double row_weight() const { return row_weight_; }
  const Batch& batch() const { return *batch_; }
  const std::vector<Variable>& variables() const { return variables_; }

  bool is_discrete(Node column) const { return levels_[column] != 0; }
  bool are_discrete(NodeSpan columns) const;
  std::size_t levels(Node column) const { return levels_[column]; }  ///< 0 for a real column.
  std::span<const State> states(Node column) const { return batch_->states(variables_[column].node); }
  std::span<const double> reals(Node column) const { return batch_->reals(variables_[column].node); }

  /// The number of settings of the discrete ones among `columns`.
  double settings(NodeSpan columns) const;

  /// Splits `cells` by more columns. The count stays near the number of rows however many settings there are.
  Cells cells(NodeSpan columns, Cells cells = {}) const;

  /// The sizes of the parts, were `cells` split by one more column. Some may be 0.
  std::vector<std::uint32_t> sizes(const Cells& cells, Node column) const;

 private:
  std::vector<Variable> variables_;
  std::vector<std::size_t> levels_;
  const Batch* batch_;
  double row_weight_;
};

/// A rising list with one more member, or one fewer.
Nodes with_member(NodeSpan set, Node member);
Nodes without_member(NodeSpan set, Node member);

/// The members of `set` whose bits are on in `chosen`.
Nodes chosen_members(std::size_t chosen, NodeSpan set);

bool has_gaps(const Batch& batch, std::span<const Variable> variables);

/// The chosen rows of the columns `from`, as the columns `to`, which have the same types.
Batch copy_rows(const Batch& batch, std::span<const Variable> from, std::span<const Variable> to,
                std::span<const std::size_t> rows);

}  // namespace bn
