#include "network/batch_rows.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "support/kernel.hpp"

namespace bn {
namespace {

BN_KERNEL std::size_t count_no_state(const State* states, std::size_t size) noexcept {
  std::size_t total = 0;
  for (std::size_t first = 0; first < size; first += no_state) {
    const std::size_t end = std::min<std::size_t>(size, first + no_state);
    State count = 0;
    for (std::size_t row = first; row < end; ++row)
      count = static_cast<State>(count + (states[row] == no_state));
    total += count;
  }
  return total;
}

std::uint64_t bits_of(const Batch& batch, Node node, std::size_t row) {
  return std::bit_cast<std::uint64_t>(batch.value(node, row));
}

std::vector<std::uint64_t> row_hashes(const Batch& batch, std::span<const Variable> variables) {
  std::vector<std::uint64_t> hashes(batch.rows());
  const auto mix = [&](const auto cells) {
    for (std::size_t row = 0; row < hashes.size(); ++row) {
      const auto bits = std::bit_cast<std::uint64_t>(static_cast<double>(cells[row]));
      hashes[row] = (std::rotl(hashes[row] ^ bits, 29) + 1) * 0x9E3779B97F4A7C15;
    }
  };
  for (const auto& [node, name, domain] : variables) {
    domain->is_discrete() ? mix(batch.states(node)) : mix(batch.reals(node));
  }
  return hashes;
}

}  // namespace

void append_rows(Batch& all, const Batch& batch, std::span<const Variable> variables, std::size_t first,
                 std::size_t count) {
  const std::size_t end = all.rows();
  if (!batch.weights.empty()) {
    all.weights.resize(end, 1);
    std::copy_n(batch.weights.begin() + first, count, std::back_inserter(all.weights));
  }
  all.resize(end + count);
  for (const auto& [node, name, domain] : variables) {
    if (domain->is_discrete()) {
      std::copy_n(batch.states(node).data() + first, count, all.states(node).data() + end);
    } else {
      std::copy_n(batch.reals(node).data() + first, count, all.reals(node).data() + end);
    }
  }
}

void copy_cells(const Batch& from, Node source, std::span<const std::size_t> rows, Batch& to,
                const Variable& target, std::size_t first) {
  const auto copy = [&](auto cells, auto copies) {
    for (std::size_t i = 0; i < rows.size(); ++i) copies[first + i] = cells[rows[i]];
  };
  if (target.domain->is_stored_as_real()) {
    copy(from.reals(source), to.reals(target.node));
  } else {
    copy(from.states(source), to.states(target.node));
  }
}

Batch concatenated(std::span<const Batch> batches, std::span<const Variable> variables) {
  std::size_t rows = 0;
  for (const Batch& batch : batches) rows += batch.rows();
  Batch all(variables, rows);
  all.resize(0);
  for (const Batch& batch : batches) append_rows(all, batch, variables, 0, batch.rows());
  return all;
}

double total_weight(const Batch& batch) {
  return batch.weights.empty() ? static_cast<double>(batch.rows())
                               : std::reduce(batch.weights.begin(), batch.weights.end());
}

double total_weight(std::span<const Batch> batches) {
  double total = 0;
  for (const Batch& batch : batches) total += total_weight(batch);
  return total;
}

std::size_t count_gaps(const Batch& batch, const Variable& variable) {
  if (variable.domain->is_discrete()) return count_no_state(batch.states(variable.node).data(), batch.rows());
  return std::ranges::count_if(batch.reals(variable.node), [](double value) { return std::isnan(value); });
}

std::size_t row_bytes(std::span<const Variable> variables) {
  std::size_t bytes = 0;
  for (const Variable& variable : variables)
    bytes += variable.domain->is_discrete() ? sizeof(State) : sizeof(double);
  return bytes;
}

std::vector<std::size_t> rows_with_gaps(const Batch& batch, std::span<const Variable> variables) {
  std::vector<std::uint8_t> has_gap;
  for (const Variable& variable : variables) {
    if (count_gaps(batch, variable) == 0) continue;
    has_gap.resize(batch.rows());
    const auto mark = [marks = has_gap.data()](const auto cells, const auto is_gap) {
      for (std::size_t row = 0; row < cells.size(); ++row) marks[row] |= is_gap(cells[row]);
    };
    if (variable.domain->is_discrete()) {
      mark(batch.states(variable.node), [](State state) { return state == no_state; });
    } else {
      mark(batch.reals(variable.node), [](double value) { return std::isnan(value); });
    }
  }
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < has_gap.size(); ++row) {
    if (has_gap[row] != 0) rows.push_back(row);
  }
  return rows;
}

std::vector<std::size_t> other_rows(std::span<const std::size_t> rows, std::size_t count) {
  std::vector<std::size_t> others;
  for (std::size_t row = 0, next = 0; row < count; ++row) {
    if (next < rows.size() && rows[next] == row) {
      ++next;
    } else {
      others.push_back(row);
    }
  }
  return others;
}

DistinctRows distinct_rows(const Batch& batch, std::span<const Variable> variables) {
  constexpr std::size_t empty = SIZE_MAX;
  const std::vector<std::uint64_t> hashes = row_hashes(batch, variables);
  const auto are_equal = [&](std::size_t a, std::size_t b) {
    return hashes[a] == hashes[b] && std::ranges::all_of(batch.nodes(), [&](Node node) {
             return bits_of(batch, node, a) == bits_of(batch, node, b);
           });
  };
  std::vector<std::size_t> slots(std::bit_ceil(2 * batch.rows() + 2), empty), firsts;
  std::vector<double> weights;
  DistinctRows distinct;
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    std::size_t slot = hashes[row] >> (64 - std::countr_zero(slots.size()));
    while (slots[slot] != empty && !are_equal(firsts[slots[slot]], row))
      slot = (slot + 1) & (slots.size() - 1);
    if (slots[slot] == empty) {
      slots[slot] = firsts.size();
      firsts.push_back(row);
      weights.push_back(0);
    }
    weights[slots[slot]] += row_weight(batch, row);
    distinct.of_row.push_back(slots[slot]);
  }
  distinct.rows = batch.select(firsts);
  if (firsts.size() < batch.rows()) distinct.rows.weights = std::move(weights);
  return distinct;
}

}  // namespace bn
