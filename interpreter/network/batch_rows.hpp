#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "network/batch.hpp"

// Operations on rows in memory.
namespace bn {

/// Appends these columns of `count` of the batch's rows, with their weights.
void append_rows(Batch& all, const Batch& batch, std::span<const Variable> variables, std::size_t first,
                 std::size_t count);

/// Copies the chosen rows of the column `source` to the column of `target`, from its row `first` on.
void copy_cells(const Batch& from, Node source, std::span<const std::size_t> rows, Batch& to,
                const Variable& target, std::size_t first = 0);

/// One batch of these columns of several.
Batch concatenated(std::span<const Batch> batches, std::span<const Variable> variables);

/// The number of rows, where they have no weights.
double total_weight(const Batch& batch);
double total_weight(std::span<const Batch> batches);

/// The number of empty cells in a column.
std::size_t count_gaps(const Batch& batch, const Variable& variable);

/// The rows that have an empty cell in any of these columns, rising.
std::vector<std::size_t> rows_with_gaps(const Batch& batch, std::span<const Variable> variables);

/// The numbers below `count` that are not among the rising `rows`.
std::vector<std::size_t> other_rows(std::span<const std::size_t> rows, std::size_t count);

struct DistinctRows {
  Batch rows;                       ///< Each with the total weight of its copies.
  std::vector<std::size_t> of_row;  ///< Which of them each original row is.
};
DistinctRows distinct_rows(const Batch& batch, std::span<const Variable> variables);

/// What a batch of these variables takes for each row.
std::size_t row_bytes(std::span<const Variable> variables);

}  // namespace bn
