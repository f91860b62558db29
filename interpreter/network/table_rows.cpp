#include "network/table_rows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "network/conditionals/table.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

constexpr std::uint32_t no_row = std::numeric_limits<std::uint32_t>::max();

}  // namespace

void normalise_row(std::span<double> row, const Variable& child) {
  if (row.size() != child.domain->size()) {
    fail("this row has {}, but {} has {}: {}", counted(row.size(), "probability", "probabilities"),
         name_source(child.name), counted(child.domain->size(), "state"), listed(child.domain->labels()));
  }
  double sum = 0;
  for (const double p : row) {
    if (!(p >= 0)) fail("{} cannot be a probability of {}", rounded_text(p), name_source(child.name));
    sum += p;
  }
  const double rounding = std::numeric_limits<double>::epsilon() * static_cast<double>(row.size() + 1);
  if (std::abs(sum - 1) <= rounding) return;
  if (std::abs(sum - 1) > row_sum_tolerance + rounding) {
    fail("these probabilities of {} sum to {}, not to 1", name_source(child.name), rounded_text(sum));
  }
  for (double& p : row) p /= sum;
}

RowCoverage::RowCoverage(const Family& family)
    : child_(family.child.name), parents_(discrete_parents(family)) {
  table_cells(family);
  uncovered_ = static_cast<std::size_t>(family.settings());
  rows_.assign(uncovered_, no_row);
}

void RowCoverage::add(std::span<const State> pattern) {
  const std::size_t before = uncovered_;
  const auto cover = [&](const auto& self, std::size_t parent, std::size_t setting) -> void {
    for (; parent < parents_.size(); ++parent) {
      const std::size_t size = parents_[parent].domain->size();
      setting *= size;
      if (pattern[parent] != no_state) {
        setting += pattern[parent];
      } else {
        for (std::size_t state = 1; state < size; ++state) self(self, parent + 1, setting + state);
      }
    }
    if (rows_[setting] != no_row) return;
    rows_[setting] = added_;
    --uncovered_;
  };
  cover(cover, 0, 0);
  ++added_;
  if (uncovered_ < before) return;
  if (pattern.empty() || std::ranges::contains(pattern, no_state)) {
    fail("this row of {} can never be used: the rows above it match everything it does", name_source(child_));
  }
  fail("{} already has a row for {}", name_source(child_), setting_text(pattern, parents_));
}

const std::vector<std::uint32_t>& RowCoverage::rows() const {
  if (is_complete()) return rows_;
  if (parents_.empty()) fail("{} has no probabilities", name_source(child_));
  std::vector<State> setting(parents_.size());
  for (std::size_t i = 0; rows_[i] != no_row; ++i) next_setting(setting, parents_);
  fail("{} has no row for {}{}", name_source(child_), setting_text(setting, parents_),
       uncovered_ > 1 ? ", nor for " + counted(uncovered_ - 1, "other setting") : "");
}

TableBuilder::TableBuilder(Family family) : family_(std::move(family)), coverage_(family_) {
  table_shape(family_);
}

void TableBuilder::add_row(std::span<const State> pattern, std::span<const double> probabilities) {
  if (written_.empty()) written_.reserve(table_cells(family_));
  written_.append_range(probabilities);
  normalise_row(std::span(written_).last(probabilities.size()), family_.child);
  coverage_.add(pattern);
}

ConditionalPtr TableBuilder::finish() && {
  const std::size_t width = family_.child.domain->size();
  const auto& rows = coverage_.rows();
  if (written_.size() == rows.size() * width && std::ranges::is_sorted(rows)) {
    return make_table(std::move(family_), std::move(written_));
  }
  std::vector<double> cells;
  cells.reserve(rows.size() * width);
  for (const std::size_t row : rows) {
    cells.insert(cells.end(), written_.data() + row * width, written_.data() + (row + 1) * width);
  }
  return make_table(std::move(family_), std::move(cells));
}

}  // namespace bn
