#include "learning/structure/cell_sums.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "network/conditionals/special_functions.hpp"
#include "support/kernel.hpp"

namespace bn {
namespace {

/// With this unit, n log n for 2^31 rows still fits in 63 bits.
constexpr double unit = 0x1p-27;

/// A cell of a table of all columns takes as long as this many rows in a pass over one column.
constexpr double rows_per_table_cell = 2;
constexpr std::size_t least_passes = 6;

std::int64_t in_units(double term) { return static_cast<std::int64_t>(term / unit); }

/// Over lines of a CrossCounts table, the terms of one column: its indicators, and the rows that they leave.
template <typename Term>
BN_INLINE std::int64_t sum_lines(std::span<const std::uint32_t* const> lines, std::size_t first,
                                 std::size_t indicators, const Term& term) {
  std::int64_t total = 0;
  for (const std::uint32_t* line : lines) {
    std::uint32_t commonest = line[0];
    for (std::size_t i = 0; i < indicators; ++i) {
      commonest -= line[first + i];
      total += term(line[first + i]);
    }
    total += term(commonest);
  }
  return total;
}

}  // namespace

CellSums::CellSums(const Columns& columns, std::optional<double> prior_rows, const Context& context)
    : columns_(columns), context_(context), prior_rows_(prior_rows), counts_(columns, context) {
  if (prior_rows) return;
  n_log_n_.resize(columns.rows() + 1);
  for (std::size_t n = 2; n < n_log_n_.size(); ++n) {
    n_log_n_[n] = in_units(static_cast<double>(n) * std::log(n));
  }
}

template <typename Use>
void CellSums::with_terms(const Use& use) const {
  if (!prior_rows_) {
    return use(
        [terms = n_log_n_.data()](double) { return [terms](std::uint32_t size) { return terms[size]; }; });
  }
  use([&](double settings) {
    const double prior = *prior_rows_ / settings;
    return [prior, empty = log_gamma(prior), weight = columns_.row_weight()](std::uint32_t size) {
      return size == 0 ? 0 : in_units(log_gamma(size * weight + prior) - empty);
    };
  });
}

double CellSums::scaled(std::int64_t total) const {
  return static_cast<double>(total) * unit * (prior_rows_ ? 1 : columns_.row_weight());
}

double CellSums::sum(std::span<const std::uint32_t> sizes, double settings) const {
  std::int64_t total = 0;
  with_terms([&](const auto& term_for) {
    const auto term = term_for(settings);
    for (const std::uint32_t size : sizes) total += term(size);
  });
  return scaled(total);
}

double CellSums::of(const Nodes& set) const {
  if (set.empty()) return sum(std::array{static_cast<std::uint32_t>(columns_.rows())}, 1);
  return of({set.begin(), set.end() - 1}, set.back());
}

double CellSums::of(const Nodes& set, Node added) const { return (*with_each(set, {&added, 1}))[added]; }

SetCache<>::Entry CellSums::with_each(const Nodes& set, NodeSpan wanted) const {
  SetCache<>::Entry known = with_each_.find(set);
  Nodes missing;
  for (const Node column : wanted) {
    if (!known || std::isnan((*known)[column])) missing.push_back(column);
  }
  if (known && missing.empty()) return known;
  context_.check();
  std::vector<double> result = known ? *known : std::vector(columns_.size(), std::nan(""));
  if (pays_to_count_all(set, missing)) count_all(set, result);
  std::erase_if(missing, [&](Node column) { return !std::isnan(result[column]); });
  if (!missing.empty()) {
    const Cells cells = columns_.cells(set);
    const double settings = columns_.settings(set);
    for (const Node column : missing) {
      result[column] =
          sum(columns_.sizes(cells, column), settings * static_cast<double>(columns_.levels(column)));
    }
  }
  return with_each_.put(set, std::move(result));
}

bool CellSums::pays_to_count_all(const Nodes& set, NodeSpan wanted) const {
  if (!counts_.covers(set)) return false;
  // One wanted column is seldom the last, so it counts as several.
  const auto passes = static_cast<double>(std::max(least_passes, wanted.size()));
  const double table = columns_.settings(set) * static_cast<double>(counts_.width());
  return table * rows_per_table_cell <= passes * static_cast<double>(columns_.rows());
}

void CellSums::count_all(const Nodes& set, std::vector<double>& result) const {
  const std::vector<std::uint32_t> table = counts_.table(set);
  std::vector<const std::uint32_t*> lines;
  for (std::size_t start = 0; start < table.size(); start += counts_.width()) {
    if (table[start] != 0) lines.push_back(&table[start]);
  }
  const double settings = columns_.settings(set);
  const auto sum_columns = [&](const auto& term_for) {
    for (Node column = 0; column < columns_.size(); ++column) {
      if (!counts_.covers(column)) continue;
      const std::size_t levels = columns_.levels(column), first = counts_.first_indicator(column);
      const auto term = term_for(settings * static_cast<double>(levels));
      // The common sizes get loops of a known length.
      result[column] = scaled(levels == 2   ? sum_lines(lines, first, 1, term)
                              : levels == 3 ? sum_lines(lines, first, 2, term)
                                            : sum_lines(lines, first, levels - 1, term));
    }
  };
  with_terms(sum_columns);
}

std::vector<double> CellSums::of_subsets(const Nodes& set, double most_settings,
                                         std::size_t most_members) const {
  std::vector<double> result(std::size_t{1} << set.size(), std::nan(""));
  const auto visit = [&](const auto& self, std::size_t chosen, std::size_t next, const Cells& cells,
                         double settings) -> void {
    context_.check();
    result[chosen] = sum(cells.sizes(), settings);
    if (static_cast<std::size_t>(std::popcount(chosen)) >= most_members) return;
    for (; next < set.size(); ++next) {
      const double more = settings * static_cast<double>(columns_.levels(set[next]));
      if (more > most_settings) continue;
      self(self, chosen | std::size_t{1} << next, next + 1, columns_.cells({&set[next], 1}, cells), more);
    }
  };
  // A job for each subset of the first few members.
  const std::size_t leading = std::min<std::size_t>(set.size(), 7);
  const std::size_t jobs = std::size_t{1} << leading;
  parallel_for(context_, jobs, [&](std::size_t chosen, std::size_t) {
    context_.progress("counting every set", static_cast<double>(chosen) / static_cast<double>(jobs));
    const Nodes start = chosen_members(chosen, set);
    if (start.size() > most_members || columns_.settings(start) > most_settings) return;
    visit(visit, chosen, leading, columns_.cells(start), columns_.settings(start));
  });
  return result;
}

}  // namespace bn
