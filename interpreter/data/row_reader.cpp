#include "data/row_reader.hpp"

#include <algorithm>
#include <unordered_map>

#include "data/cells.hpp"

namespace bn {
namespace {

// The text and offsets of this many rows stay in the fastest cache while each column visits them.
constexpr std::size_t tile_rows = 128;

// A state that really has this number is only slow to read.
constexpr State not_met = no_state - 1;

using Rows = std::span<const Records::Row>;

/// Calls read(the cell's text), and gives any error the cell's place.
template <typename Read>
auto read_cell(const CsvFile& file, const Records& records, std::string_view cell, const Read& read) {
  try {
    return read(cell_text(cell));
  } catch (Error& error) {
    const std::string_view marked = without_spaces(cell);
    error.place = records.place(marked.empty() ? cell : marked, file.path());
    throw;
  }
}

/// Fills `out` from the cache until a cell is not in it, and returns the number of rows done.
std::size_t cached_states(const Records& records, Rows rows, std::size_t column, const CellCache::View cache,
                          State* out) {
  const char* const text = records.text().data();
  const std::uint32_t* const starts = records.starts() + column;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::uint32_t* const start = starts + rows[row].first_cell;
    const CellCache::Slot* const slot = cache.find(text + start[0], start[1] - start[0] - 1);
    if (slot == nullptr) return row;
    out[row] = static_cast<State>(slot->code);
  }
  return rows.size();
}

/// The same for a grid.
std::size_t cached_bytes(const Records& records, Rows rows, std::size_t column, const State* by_byte,
                         State* out) {
  const auto* const text = reinterpret_cast<const std::uint8_t*>(records.text().data()) + 2 * column;
#pragma GCC unroll 4
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const State state = by_byte[text[std::size_t{2} * rows[row].first_cell]];
    if (state == not_met) return row;
    out[row] = state;
  }
  return rows.size();
}

void decode_states(const CsvFile& file, const Records& records, Rows rows, const Column& column,
                   StateCache& cache, State* out) {
  if (records.is_grid()) cache.by_byte.resize(128, not_met);  // a UTF-8 character of one byte is ASCII
  for (std::size_t row = 0;; ++row) {
    row += records.is_grid()
               ? cached_bytes(records, rows.subspan(row), column.index, cache.by_byte.data(), out + row)
               : cached_states(records, rows.subspan(row), column.index, cache.by_text.view(), out + row);
    if (row == rows.size()) return;
    const std::string_view cell = records.cell(rows[row], column.index);
    if (const auto code = cache.by_text.find_long(cell)) {
      out[row] = static_cast<State>(*code);
      continue;
    }
    out[row] = read_cell(file, records, cell, [&](std::string_view text) {
      return state_in(text, column.variable, file.options().decimal_comma);
    });
    if (records.is_grid()) {
      cache.by_byte[cell[0]] = out[row];
    } else {
      cache.by_text.remember(cell, out[row]);
    }
  }
}

void decode_reals(const CsvFile& file, const Records& records, Rows rows, const Column& column, double* out) {
  const bool decimal_comma = file.options().decimal_comma;
  const bool takes_any_number = column.variable.domain->kind() == Domain::Kind::real;
  for (const Records::Row& row : rows) {
    const std::string_view cell = records.cell(row, column.index);
    const auto number = takes_any_number ? number_in(cell, decimal_comma) : std::nullopt;
    *out++ = number ? *number : read_cell(file, records, cell, [&](std::string_view text) {
      return real_in(text, column.variable, decimal_comma);
    });
  }
}

void decode_weights(const CsvFile& file, const Records& records, std::size_t index,
                    std::vector<double>& out) {
  const Column column{{0, file.options().weight, Domain::real()}, index};
  out.resize(records.rows.size());
  decode_reals(file, records, records.rows, column, out.data());
  const auto bad = std::ranges::find_if_not(out, [](double weight) { return weight >= 0; });
  if (bad == out.end()) return;
  throw Error("a row's weight must be a number that is 0 or more", "",
              records.place(records.cell(records.rows[bad - out.begin()], index), file.path()));
}

}  // namespace

RowReader::RowReader(CsvFile& file, ColumnMatch match, bool keeps_text)
    : file_(file),
      match_(std::move(match)),
      variables_(match_.variables()),
      caches_(file.context().threads),
      batches_(file.round_size()),
      lines_(file.round_size()),
      records_(keeps_text ? file.round_size() : 0),
      totals_(file, match_.columns) {
  std::ranges::sort(match_.columns, {}, &Column::index);
  std::unordered_map<const Domain*, std::size_t> caches;
  for (const Column& column : match_.columns) {
    cache_of_column_.push_back(caches.emplace(column.variable.domain.get(), caches.size()).first->second);
  }
  cache_count_ = caches.size();
}

void RowReader::decode(const Records& records, Batch& batch, std::vector<StateCache>& caches) const {
  caches.resize(cache_count_);
  if (batch.nodes().empty()) batch = Batch(variables_, records.rows.size() + records.rows.size() / 16);
  batch.resize(records.rows.size());
  for (std::size_t first = 0; first < batch.rows(); first += tile_rows) {
    const Rows rows = Rows(records.rows).subspan(first, std::min(tile_rows, batch.rows() - first));
    for (std::size_t i = 0; i < match_.columns.size(); ++i) {
      const Column& column = match_.columns[i];
      const Node node = column.variable.node;
      if (column.variable.domain->is_discrete()) {
        decode_states(file_, records, rows, column, caches[cache_of_column_[i]], &batch.states(node)[first]);
      } else {
        decode_reals(file_, records, rows, column, &batch.reals(node)[first]);
      }
    }
  }
  if (match_.weight) decode_weights(file_, records, *match_.weight, batch.weights);
}

std::span<Batch> RowReader::next() {
  const std::size_t count = file_.next_round([&](Records& records, std::size_t chunk, std::size_t worker) {
    totals_.take_text(records, chunk);
    decode(records, batches_[chunk], caches_[worker]);
    totals_.take_values(batches_[chunk], chunk);
    lines_[chunk].resize(records.rows.size());
    std::ranges::transform(records.rows, lines_[chunk].begin(), &Records::Row::line);
    if (!records_.empty()) std::swap(records, records_[chunk]);
  });
  totals_.end_round(count);
  return std::span(batches_).first(count);
}

}  // namespace bn
