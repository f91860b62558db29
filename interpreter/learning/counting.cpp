#include "learning/counting.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "support/error.hpp"
#include "support/kernel.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

constexpr std::size_t block_rows = 1024;
constexpr std::uint32_t has_gap = UINT32_MAX;

// Neighbouring rows often fall in one cell, and each addition to it would wait for the last. A small table
// is therefore counted in several copies.
constexpr std::size_t copies = 4;
constexpr std::size_t small_table = 512;

/// Takes one more variable into each row's cell number, and returns whether it has a gap.
BN_KERNEL bool extend_cells(std::uint32_t* __restrict cells, const State* __restrict states,
                            std::uint32_t size, std::size_t rows) noexcept {
  State highest = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    cells[row] = cells[row] * size + states[row];
    highest = std::max(highest, states[row]);
  }
  return highest == no_state;
}

/// The cell of each row from `first` on, or has_gap. Returns whether any row has one.
bool find_cells(const Family& family, const Batch& batch, std::size_t first, std::span<std::uint32_t> cells) {
  std::ranges::fill(cells, 0);
  bool any_gap = false;
  const auto extend = [&](const Variable& variable) {
    any_gap |= extend_cells(cells.data(), batch.states(variable.node).data() + first,
                            static_cast<std::uint32_t>(variable.domain->size()), cells.size());
  };
  std::ranges::for_each(family.parents, extend);
  extend(family.child);
  if (!any_gap) return false;
  for (const Node node : family.nodes()) {
    const State* const states = batch.states(node).data() + first;
    for (std::size_t row = 0; row < cells.size(); ++row)
      cells[row] = states[row] == no_state ? has_gap : cells[row];
  }
  return true;
}

void count_family(const Family& family, std::span<const Batch> batches, std::span<double> counts) {
  std::array<std::uint32_t, block_rows> buffer;
  std::array<std::uint64_t, copies * small_table> tallies;
  const std::size_t tallied = counts.size() <= small_table ? counts.size() : 0;
  std::fill_n(tallies.begin(), copies * tallied, 0);
  for (const Batch& batch : batches) {
    for (std::size_t first = 0; first < batch.rows(); first += block_rows) {
      const auto cells = std::span(buffer).first(std::min(block_rows, batch.rows() - first));
      const bool any_gap = find_cells(family, batch, first, cells);
      std::size_t row = 0;
      if (tallied > 0 && !any_gap && batch.weights.empty()) {
        for (; row + copies <= cells.size(); row += copies) {
#pragma GCC unroll 4
          for (std::size_t copy = 0; copy < copies; ++copy) ++tallies[cells[row + copy] * copies + copy];
        }
      }
      for (; row < cells.size(); ++row) {
        if (cells[row] != has_gap) counts[cells[row]] += row_weight(batch, first + row);
      }
    }
  }
  for (std::size_t i = 0; i < copies * tallied; ++i) counts[i / copies] += static_cast<double>(tallies[i]);
}

}  // namespace

void add_counts(const Family& family, const Batch& batch, std::span<double> counts) {
  count_family(family, {&batch, 1}, counts);
}

void add_counts(std::span<const Family> families, std::span<const Batch> batches,
                std::span<std::vector<double>> counts, const Context& context) {
  constexpr std::size_t cells_worth_a_thread = 1 << 16;
  std::size_t rows = 1;
  for (const Batch& batch : batches) rows += batch.rows();
  const std::size_t step = 1 + cells_worth_a_thread / rows;
  parallel_for(context, (families.size() + step - 1) / step, [&](std::size_t part, std::size_t) {
    for (std::size_t i = part * step; i < std::min(families.size(), (part + 1) * step); ++i) {
      count_family(families[i], batches, counts[families[i].child.node]);
    }
  });
}

CountedTable table_from_counts(std::span<const double> counts, std::size_t width, const TablePrior& prior) {
  CountedTable table{.cells = std::vector<double>(counts.size(), 1 / static_cast<double>(width))};
  const double pseudo_count = prior.per_cell(counts.size());
  for (std::size_t first = 0; first < counts.size(); first += width) {
    const auto row = counts.subspan(first, width);
    const double seen = std::reduce(row.begin(), row.end());
    if (seen == 0) {
      if (table.unseen++ == 0) table.first_unseen = first / width;
      continue;
    }
    const double total = seen + pseudo_count * static_cast<double>(width);
    for (std::size_t state = 0; state < width; ++state) {
      const double p = table.cells[first + state] = (row[state] + pseudo_count) / total;
      if (p > 0) table.log_likelihood += row[state] * std::log(p);
    }
  }
  if (pseudo_count > 0) {
    for (const double p : table.cells) table.penalty -= pseudo_count * std::log(p);
  }
  return table;
}

std::string unseen_text(const Family& family, const CountedTable& table) {
  if (table.unseen == 0) return {};
  const std::string child = name_source(family.child.name);
  if (family.parents.empty()) return child + " is uniform, since no row has a value for it";
  std::vector<State> setting(family.parents.size());
  for (std::size_t i = setting.size(), rest = table.first_unseen; i-- > 0;
       rest /= family.parents[i].domain->size()) {
    setting[i] = static_cast<State>(rest % family.parents[i].domain->size());
  }
  return fmt::format("{} is uniform where {}, which no row has{}", child,
                     setting_text(setting, family.parents),
                     table.unseen > 1 ? ", and in " + counted(table.unseen - 1, "other setting") : "");
}

}  // namespace bn
