#include "learning/structure/columns.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "network/batch_rows.hpp"
#include "support/kernel.hpp"

namespace bn {
namespace {

/// Up to this many cells for each row, an array renumbers them faster than a hash table.
constexpr std::size_t most_cells_per_row = 16;

BN_KERNEL void split(std::uint32_t* cells, const State* states, std::uint32_t levels,
                     std::size_t rows) noexcept {
  for (std::size_t row = 0; row < rows; ++row) cells[row] = cells[row] * levels + states[row];
}

/// Splits the cells, and numbers those that have rows. `numbers` gives 0 for a key that is new.
template <typename Numbers>
void split_and_renumber(Cells& cells, std::span<const State> states, std::size_t levels, Numbers numbers) {
  std::uint32_t used = 0;
  for (std::size_t row = 0; row < states.size(); ++row) {
    std::uint32_t& number = numbers[cells.of_row[row] * levels + states[row]];
    if (number == 0) number = ++used;
    cells.of_row[row] = number - 1;
  }
  cells.count = used;
}

}  // namespace

std::vector<std::uint32_t> Cells::sizes() const {
  std::vector<std::uint32_t> result(count);
  for (const std::uint32_t cell : of_row) ++result[cell];
  return result;
}

Columns::Columns(std::vector<Variable> variables, const Batch& batch, double row_weight)
    : variables_(std::move(variables)), batch_(&batch), row_weight_(row_weight) {
  for (const Variable& variable : variables_) levels_.push_back(variable.domain->size());
}

bool Columns::are_discrete(NodeSpan columns) const {
  return std::ranges::all_of(columns, [&](Node column) { return is_discrete(column); });
}

double Columns::settings(NodeSpan columns) const {
  double product = 1;
  for (const Node column : columns) product *= is_discrete(column) ? static_cast<double>(levels(column)) : 1;
  return product;
}

Cells Columns::cells(NodeSpan columns, Cells cells) const {
  cells.of_row.resize(rows());
  for (const Node column : columns) {
    const std::size_t count = cells.count * levels(column);
    if (count <= rows()) {
      split(cells.of_row.data(), states(column).data(), static_cast<std::uint32_t>(levels(column)), rows());
      cells.count = count;
    } else if (count <= most_cells_per_row * rows()) {
      split_and_renumber(cells, states(column), levels(column), std::vector<std::uint32_t>(count));
    } else {
      split_and_renumber(cells, states(column), levels(column),
                         std::unordered_map<std::size_t, std::uint32_t>(rows()));
    }
  }
  return cells;
}

std::vector<std::uint32_t> Columns::sizes(const Cells& cells, Node column) const {
  const std::size_t count = cells.count * levels(column);
  if (count > most_cells_per_row * rows()) return this->cells({&column, 1}, cells).sizes();
  std::vector<std::uint32_t> result(count);
  const std::span<const State> column_states = states(column);
  for (std::size_t row = 0, step = levels(column); row < column_states.size(); ++row) {
    ++result[cells.of_row[row] * step + column_states[row]];
  }
  return result;
}

Nodes with_member(NodeSpan set, Node member) {
  Nodes result(set.size() + 1);
  std::ranges::merge(set, NodeSpan(&member, 1), result.begin());
  return result;
}

Nodes without_member(NodeSpan set, Node member) {
  Nodes result(set.begin(), set.end());
  std::erase(result, member);
  return result;
}

Nodes chosen_members(std::size_t chosen, NodeSpan set) {
  Nodes result;
  result.reserve(std::popcount(chosen));
  for (; chosen != 0; chosen &= chosen - 1) result.push_back(set[std::countr_zero(chosen)]);
  return result;
}

bool has_gaps(const Batch& batch, std::span<const Variable> variables) {
  return std::ranges::any_of(variables,
                             [&](const Variable& variable) { return count_gaps(batch, variable) > 0; });
}

Batch copy_rows(const Batch& batch, std::span<const Variable> from, std::span<const Variable> to,
                std::span<const std::size_t> rows) {
  Batch result(to, rows.size());
  for (std::size_t i = 0; i < from.size(); ++i) copy_cells(batch, from[i].node, rows, result, to[i]);
  return result;
}

}  // namespace bn
