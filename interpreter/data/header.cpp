#include "data/header.hpp"

#include <algorithm>
#include <tuple>

#include "support/numbers.hpp"

namespace bn {
namespace {

// Enough to see past a title block.
constexpr std::size_t rows_examined = 40;

using Cells = std::vector<std::string>;

char line_end_of(std::string_view text) {
  const std::size_t first = text.find_first_of("\r\n");
  const std::size_t next = text.find_first_not_of('\r', first);
  if (first == std::string_view::npos || (next < text.size() && text[next] == '\n')) return '\n';
  return std::ranges::count(text, '\r') >= std::ranges::count(text, '\n') ? '\r' : '\n';
}

/// Whether the text is like "X[2": the start of an element's name whose comma was not quoted.
bool is_open_element(std::string_view text) {
  const std::size_t bracket = text.rfind('[');
  return bracket != std::string_view::npos && bracket > 0 && bracket + 1 < text.size() &&
         text.find_first_not_of("0123456789,- ", bracket + 1) == std::string_view::npos;
}

Cells names_in(const Records& records, const Records::Row& row, Dialect dialect) {
  Cells names;
  for (std::size_t column = 0; column < row.cells; ++column) {
    const std::string name(without_spaces(cell_text(records.cell(row, column))));
    if (dialect.separator == ',' && !names.empty() && is_open_element(names.back())) {
      names.back() += ',' + name;
    } else {
      names.push_back(name);
    }
  }
  while (!names.empty() && names.back().empty()) names.pop_back();
  return names;
}

bool could_be_header(const Cells& names) {
  return std::ranges::any_of(names,
                             [](const std::string& name) { return !name.empty() && !parse_number(name); });
}

struct Reading {
  Header header;
  std::size_t rows_that_agree = 0;

  auto merit() const { return std::tuple(header.names.size() > 1, rows_that_agree, header.names.size()); }
};

std::optional<Reading> read_as(std::string_view start, bool is_whole_file, Dialect dialect) {
  Records records;
  std::ranges::copy(start, records.extend(start.size()));
  if (is_whole_file) *records.extend(1) = dialect.line_end;
  const Records::Border border = records.find_border(dialect);
  records.truncate(border.bytes);
  records.split(dialect, border);

  std::vector<Records::Row> rows;
  const std::string blanks{' ', '\t', '\r', dialect.separator};
  for (const Records::Row& row : records.rows) {
    if (rows.size() == rows_examined) break;
    if (records.text(row).find_first_not_of(blanks) != std::string_view::npos) rows.push_back(row);
  }
  if (rows.empty()) return {};

  // Titles are lines of one cell, or comments, above a table that is mostly wider.
  const auto is_title = [&](const Records::Row& row) {
    const std::size_t width = names_in(records, row, dialect).size();
    return width < 2 || (records.text(row).starts_with('#') && row.cells != rows.back().cells);
  };
  auto found = std::ranges::find_if_not(rows, is_title);
  const auto is_wide = [](const Records::Row& row) { return row.cells > 1; };
  if (found == rows.end() || !could_be_header(names_in(records, *found, dialect)) ||
      2 * std::count_if(found, rows.end(), is_wide) <= rows.end() - found) {
    found = rows.begin();
  }

  const std::string_view text = records.text(*found);
  Reading reading{
      {.dialect = dialect,
       .names = names_in(records, *found, dialect),
       .text = std::string(text),
       .line = found->line,
       .title_lines = static_cast<std::size_t>(found - rows.begin()),
       .data_offset = std::min<std::size_t>(start.size(), text.end() + 1 - records.text().begin()),
       .data_line = found->line + 1 + std::ranges::count(text, dialect.line_end)}};
  reading.rows_that_agree = std::count_if(found + 1, rows.end(), [&](const Records::Row& row) {
    return row.cells == found->cells || row.cells == reading.header.names.size();
  });
  return reading;
}

}  // namespace

std::optional<Header> find_header(std::string_view start, bool is_whole_file, bool decimal_comma) {
  const char line_end = line_end_of(start);
  std::optional<Reading> best;
  for (const char separator : std::string_view(decimal_comma ? ";\t|," : ",;\t|")) {
    if (best && !start.contains(separator)) continue;
    auto reading = read_as(start, is_whole_file, {separator, line_end});
    if (reading && (!best || reading->merit() > best->merit())) best = std::move(reading);
  }
  return best ? std::optional(std::move(best->header)) : std::nullopt;
}

}  // namespace bn
