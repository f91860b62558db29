#include "network/batch.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace bn {
namespace {

/// Columns are looked up by node, without a search, where that takes at most this many entries for each.
constexpr std::size_t most_entries_each = 8;
constexpr std::size_t absent = SIZE_MAX;

State state_of(double value) { return std::isnan(value) ? no_state : static_cast<State>(value); }

template <typename Cell>
void widen(std::vector<Cell>& cells, std::size_t columns, std::size_t old_stride, std::size_t new_stride) {
  std::vector<Cell> wider(columns * new_stride);
  for (std::size_t column = 0; column < columns; ++column) {
    std::copy_n(cells.data() + column * old_stride, old_stride, wider.data() + column * new_stride);
  }
  cells = std::move(wider);
}

template <typename Cell>
void gather(std::span<const Cell> from, std::span<const std::size_t> rows, std::span<Cell> to) {
  for (std::size_t i = 0; i < rows.size(); ++i) to[i] = from[rows[i]];
}

}  // namespace

Batch::Batch(std::span<const Variable> variables, std::size_t rows) {
  std::vector<std::pair<Node, bool>> sorted;
  sorted.reserve(variables.size());
  for (const Variable& variable : variables) {
    sorted.emplace_back(variable.node, variable.domain->is_stored_as_real());
  }
  std::ranges::sort(sorted);
  const bool is_direct =
      !sorted.empty() && sorted.back().first - sorted.front().first < most_entries_each * sorted.size();
  nodes_.reserve(sorted.size());
  columns_.reserve(sorted.size());
  for (const auto& [node, real] : sorted) {
    if (!nodes_.empty() && nodes_.back() == node) continue;
    if (is_direct) columns_.resize(node - sorted.front().first, {false, absent});
    columns_.push_back({real, real ? nodes_.size() - state_columns_ : state_columns_++});
    nodes_.push_back(node);
  }
  resize(rows);
}

Batch::Batch(const Family& family, std::size_t rows) : Batch(members_of(family), rows) {}

bool Batch::has(Node node) const { return std::ranges::binary_search(nodes_, node); }

const Batch::Column& Batch::column(Node node) const {
  const bool is_direct =
      !nodes_.empty() && columns_.size() == nodes_.back() - nodes_.front() + std::size_t{1};
  std::size_t place = is_direct ? std::size_t{node} - nodes_.front() : absent;
  if (!is_direct) {
    const auto found = std::ranges::lower_bound(nodes_, node);
    if (found != nodes_.end() && *found == node) place = static_cast<std::size_t>(found - nodes_.begin());
  }
  if (place >= columns_.size() || columns_[place].index == absent)
    throw std::logic_error("the batch has no such column");
  return columns_[place];
}

void Batch::resize(std::size_t rows) {
  if (rows > stride_) {
    // An odd number of blocks keeps the columns from sharing cache sets.
    const std::size_t stride = ((std::max(rows, stride_ * 2) + padding - 1) / padding | 1) * padding;
    widen(states_, state_columns_, stride_, stride);
    widen(reals_, nodes_.size() - state_columns_, stride_, stride);
    stride_ = stride;
  }
  rows_ = rows;
  if (!weights.empty()) weights.resize(rows, 1);
}

double Batch::value(Node node, std::size_t row) const {
  if (column(node).real) return reals(node)[row];
  const State state = states(node)[row];
  return state == no_state ? std::nan("") : state;
}

void Batch::set(Node node, std::size_t row, double value) {
  if (column(node).real) {
    reals(node)[row] = value;
  } else {
    states(node)[row] = state_of(value);
  }
}

void Batch::fill(Node node, double value) {
  if (column(node).real) {
    std::ranges::fill(reals(node), value);
  } else {
    std::ranges::fill(states(node), state_of(value));
  }
}

Batch Batch::select(std::span<const std::size_t> rows) const {
  Batch result;
  result.nodes_ = nodes_;
  result.columns_ = columns_;
  result.state_columns_ = state_columns_;
  result.resize(rows.size());
  for (const Node node : nodes_) {
    if (column(node).real) {
      gather(reals(node), rows, result.reals(node));
    } else {
      gather(states(node), rows, result.states(node));
    }
  }
  if (!weights.empty()) {
    result.weights.resize(rows.size());
    gather<double>(weights, rows, result.weights);
  }
  return result;
}

}  // namespace bn
