#include "data/row_formatter.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "data/csv_cell.hpp"
#include "support/decimal.hpp"
#include "support/kernel.hpp"

namespace bn {
namespace {

using Cells = std::vector<std::string>;

/// Text is copied in pieces of this size, and the next text overwrites the excess.
constexpr std::size_t piece = 32;

/// A run's texts should stay in the cache. A wide model with many different labels gets no longer runs once
/// they fill it.
constexpr std::size_t most_settings = 256, most_shared_texts = 128;

/// Lines gather in a buffer that stays in the first-level cache.
constexpr std::size_t buffer_bytes = 8192;

constexpr std::size_t chunk_rows = 4 * Batch::padding;

/// One for each state, and then the empty one.
Cells cells_of(const Domain& domain, char separator) {
  Cells cells(domain.size() + 1);
  for (std::size_t state = 0; state < domain.size(); ++state)
    append_cell(cells[state], domain.labels()[state]);
  for (std::string& cell : cells) cell += separator;
  return cells;
}

std::size_t widest_of(const Cells& cells) {
  return std::ranges::max_element(cells, {}, &std::string::size)->size();
}

BN_KERNEL void add_column(State* __restrict settings, const State* __restrict states, State empty,
                          std::size_t rows) noexcept {
  for (std::size_t row = 0; row < rows; ++row)
    settings[row] = static_cast<State>(settings[row] * (empty + 1U) + std::min(states[row], empty));
}

/// Where a run's cells come from: `reals`, or else the texts.
struct Source {
  const double* reals = nullptr;
  const char* bytes = nullptr;
  const std::size_t* starts = nullptr;
};

char* put_text(char* out, const Source& source, std::size_t setting) {
  const char* const text = source.bytes + source.starts[setting];
  const std::size_t size = source.starts[setting + 1] - source.starts[setting];
  std::memcpy(out, text, piece);
  if (size > piece) [[unlikely]]
    std::memcpy(out, text, size);
  return out + size;
}

}  // namespace

RowFormatter::RowFormatter(std::span<const Variable> columns, char separator)
    : columns_(columns.begin(), columns.end()), separator_(separator) {
  std::map<const Domain*, const Texts*> alone;  // so that a domain with many states is spelt once
  for (std::size_t first = 0; first < columns.size(); first += runs_.back().count) {
    const Domain& domain = *columns[first].domain;
    Run& run = runs_.emplace_back(Run{first, 1, nullptr});
    if (alone.contains(&domain)) {
      run.texts = alone[&domain];
    } else if (!domain.is_stored_as_real()) {
      std::vector<Cells> cells{cells_of(domain, separator)};
      std::size_t settings = cells[0].size(), widest = widest_of(cells[0]);
      for (const Variable& next : columns.subspan(first + 1)) {
        settings *= next.domain->size() + 1;
        if (!next.domain->is_discrete() || settings > most_settings || texts_.size() > most_shared_texts)
          break;
        Cells more = cells_of(*next.domain, separator);
        widest += widest_of(more);
        if (widest > piece) break;
        cells.push_back(std::move(more));
      }
      run.count = cells.size();
      run.texts = texts_of(cells);
      if (2 * domain.size() > most_settings) alone[&domain] = run.texts;
    }
    widest_line_ += run.texts != nullptr ? run.texts->widest : widest_exact + 1;
  }
}

const RowFormatter::Texts* RowFormatter::texts_of(std::span<const Cells> cells) {
  const auto [entry, is_new] = texts_.try_emplace({cells.begin(), cells.end()});
  Texts& texts = entry->second;
  if (!is_new) return &texts;
  Cells joined{""};
  for (const Cells& column : cells) {
    Cells longer;
    for (const std::string& start : joined) {
      for (const std::string& cell : column) longer.push_back(start + cell);
    }
    joined = std::move(longer);
  }
  texts.starts.push_back(0);
  for (const std::string& text : joined) texts.starts.push_back((texts.bytes += text).size());
  texts.bytes.append(piece, ' ');
  texts.widest = widest_of(joined);
  return &texts;
}

void RowFormatter::number_settings(const Run& run, const Batch& batch, std::size_t first, std::size_t rows,
                                   State* out) const {
  std::fill_n(out, rows, 0);
  for (const Variable& column : std::span(columns_).subspan(run.first, run.count))
    add_column(out, batch.states(column.node).data() + first, static_cast<State>(column.domain->size()),
               rows);
}

void RowFormatter::append(const Batch& batch, std::string& out) const {
  if (columns_.empty()) return;
  std::vector<Source> sources;
  sources.reserve(runs_.size());
  for (const auto& [first, count, texts] : runs_) {
    sources.push_back(texts == nullptr ? Source{batch.reals(columns_[first].node).data()}
                                       : Source{nullptr, texts->bytes.data(), texts->starts.data()});
  }
  // An odd number of cache lines keeps the runs from sharing cache sets.
  const std::size_t stride = std::min(chunk_rows + Batch::padding, batch.rows());
  std::vector<State> settings(runs_.size() * stride);
  std::vector<char> buffer(buffer_bytes + widest_line_ + std::max(piece, room_for_exact));
  char* const start = buffer.data();
  char* end = start;
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    for (std::size_t i = 0; row % chunk_rows == 0 && i < runs_.size(); ++i) {
      if (runs_[i].texts != nullptr)
        number_settings(runs_[i], batch, row, std::min(chunk_rows, batch.rows() - row),
                        &settings[i * stride]);
    }
    const State* const of_row = settings.data() + row % chunk_rows;
    std::size_t place = 0;
    for (const Source& source : std::span(sources)) {
      if (source.reals == nullptr) [[likely]] {
        end = put_text(end, source, of_row[place]);
      } else {
        if (!std::isnan(source.reals[row])) end = write_exact(end, source.reals[row]);
        *end++ = separator_;
      }
      place += stride;
    }
    end[-1] = '\n';
    if (end >= start + buffer_bytes || row + 1 == batch.rows()) {
      out.append(start, static_cast<std::size_t>(end - start));
      end = start;
    }
  }
}

}  // namespace bn
