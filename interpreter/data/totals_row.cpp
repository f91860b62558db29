#include "data/totals_row.hpp"

#include <algorithm>
#include <utility>

#include "data/cells.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

// Fewer numbers could add up by chance. More are needed where only some of the row's cells are judged.
constexpr std::size_t terms_for_whole_row = 6, terms_for_part_of_row = 30;

// A spreadsheet rounds the cells that it saves, but not before it adds them. A total that dwarfs every case
// may be off by that much.
constexpr double exact_tolerance = 1e-9, rounded_tolerance = 0.01, dwarfing = 5;

}  // namespace

void TotalsCheck::Sum::push(double value) {
  const double term = std::exchange(latest, value);
  if (std::isnan(term)) return;
  above += term;
  largest = std::max(largest, std::abs(term));
  terms += term != 0 ? 1 : 0;
}

void TotalsCheck::Sum::append(const Sum& later) {
  push(later.latest);
  above += later.above;
  largest = std::max(largest, later.largest);
  terms += later.terms;
}

bool TotalsCheck::Sum::matches() const {
  const double size = std::abs(latest);
  return std::abs(above - latest) <=
         (size > dwarfing * largest ? rounded_tolerance * size : exact_tolerance * std::max(size, largest));
}

TotalsCheck::TotalsCheck(const CsvFile& file, std::vector<Column> columns)
    : file_(file), columns_(std::move(columns)), parts_(file.round_size()) {
  for (const Column& column : columns_) {
    const std::vector<double>& numbers = column.variable.domain->numbers();
    const bool can_only_rise = !numbers.empty() && std::ranges::min(numbers) >= 0;
    ceilings_.push_back(can_only_rise ? (1 + rounded_tolerance) * std::ranges::max(numbers) : INFINITY);
  }
}

// Numbers of both signs often add up to one like themselves, so a match says little unless the total is
// beyond them all, or has decimals in several columns.
bool TotalsCheck::adds_up(std::span<const Sum> sums, std::size_t fewest_terms) {
  std::size_t terms = 0, with_decimals = 0;
  bool is_beyond = false;
  for (const Sum& sum : sums) {
    if (std::isnan(sum.latest)) continue;
    if (!sum.matches()) return false;
    if (sum.terms < 2) continue;
    terms += sum.terms;
    is_beyond = is_beyond || std::abs(sum.latest) > sum.largest;
    with_decimals += is_whole(sum.latest) ? 0 : 1;
  }
  return terms >= fewest_terms && (is_beyond || with_decimals > 1);
}

bool TotalsCheck::says_total(const Records& records) const {
  const Records::Row& last = records.rows.back();
  std::size_t index = 0;
  while (index + 1 < file_.header().names.size() && without_spaces(records.cell(last, index)).empty())
    ++index;
  const std::string_view cell = records.cell(last, index);
  if (!means_total(cell_text(cell))) return false;
  const auto column = std::ranges::find(columns_, index, &Column::index);
  if (column != columns_.end() && column->variable.domain->find(cell_text(cell))) return false;
  return std::ranges::count(records.rows, cell,
                            [&](const Records::Row& row) { return records.cell(row, index); }) == 1;
}

bool TotalsCheck::text_adds_up(const Records& records) const {
  const auto number_at = [&](const Records::Row& row, std::size_t column) {
    return number_in(cell_text(records.cell(row, column)), file_.options().decimal_comma);
  };
  std::vector<Sum> sums;
  bool has_words = false;
  for (std::size_t column = 0; column < file_.header().names.size(); ++column) {
    if (!number_at(records.rows.back(), column)) {
      has_words = has_words || !means_missing(cell_text(records.cell(records.rows.back(), column)));
      continue;
    }
    Sum& sum = sums.emplace_back();
    for (const Records::Row& row : records.rows) sum.push(number_at(row, column).value_or(NAN));
    if (!sum.matches()) return false;
  }
  return adds_up(sums, has_words ? terms_for_part_of_row : terms_for_whole_row);
}

void TotalsCheck::take_text(const Records& records, std::size_t chunk) {
  Part& part = parts_[chunk];
  part.ends_file = records.ends_file;
  part.last_row.clear();
  if (records.rows.empty()) return;
  part.last_row = records.text(records.rows.back());
  part.last_line = records.rows.back().line;
  part.has_label = says_total(records);
  const bool is_whole_file = records.ends_file && records.first_line == file_.header().data_line;
  if ((records.ends_file && part.has_label) || (is_whole_file && text_adds_up(records))) refuse(part);
}

void TotalsCheck::take_values(const Batch& batch, std::size_t chunk) {
  std::vector<Sum>& sums = parts_[chunk].sums;
  sums.assign(columns_.size() + 1, {});
  const auto sum_of = [](std::span<const double> values) {
    Sum sum;
    for (const double value : values) sum.push(value);
    return sum;
  };
  for (std::size_t i = 0; i < columns_.size() && batch.rows() > 0; ++i) {
    const auto& [node, name, domain] = columns_[i].variable;
    if (!domain->is_discrete()) sums[i] = sum_of(batch.reals(node));
    if (!domain->numbers().empty())
      sums[i] = sum_of_states(batch.states(node), domain->numbers(), ceilings_[i]);
  }
  sums.back() = sum_of(batch.weights);
}

// Once the sum is past every state it can match none, so most columns take only a few steps.
TotalsCheck::Sum TotalsCheck::sum_of_states(std::span<const State> states, std::span<const double> numbers,
                                            double ceiling) {
  const auto number_of = [&](State state) { return state == no_state ? NAN : numbers[state]; };
  Sum sum;
  for (const State state : states) {
    sum.push(number_of(state));
    if (sum.above > ceiling) return {.above = INFINITY, .latest = number_of(states.back())};
  }
  return sum;
}

void TotalsCheck::end_round(std::size_t chunks) {
  for (Part& part : std::span(parts_).first(chunks)) {
    if (!part.last_row.empty()) {
      all_.sums.resize(part.sums.size());
      for (std::size_t i = 0; i < part.sums.size(); ++i) all_.sums[i].append(part.sums[i]);
      std::swap(all_.last_row, part.last_row);
      all_.last_line = part.last_line;
      all_.has_label = part.has_label;
    }
    if (part.ends_file && (all_.has_label || adds_up(all_.sums, terms_for_part_of_row))) refuse(all_);
  }
}

void TotalsCheck::refuse(const Part& part) const {
  const char separator = file_.header().dialect.separator;
  const std::string_view row = part.last_row,
                         rest = row.substr(row.find_first_not_of(std::string{' ', separator}));
  throw Error("the last row looks like totals, not like a case",
              "remove it, or choose the rows above it, as in: with rows = 1..100",
              place_of(rest.substr(0, rest.find(separator)), row, file_.path(), part.last_line));
}

}  // namespace bn
