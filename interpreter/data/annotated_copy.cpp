#include "data/annotated_copy.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "data/cells.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

/// The new columns keep their names, and an old one with such a name becomes "earlier NAME".
std::vector<std::string> with_columns(std::vector<std::string> names, std::span<const std::string> more) {
  const std::set<std::string> added(more.begin(), more.end());
  std::set<std::string> taken(names.begin(), names.end());
  for (std::string& name : names) {
    if (!added.contains(name)) continue;
    while (!taken.insert(name).second) name.insert(0, "earlier ");
  }
  names.append_range(more);
  return names;
}

// What a byte may mean for its cell.
constexpr std::uint8_t comma = 1, tab = 2, other_risk = 4;
constexpr auto byte_kinds = [] {
  std::array<std::uint8_t, 256> kinds{};
  for (const char byte : std::string_view("\"'=@+-; \r\n")) kinds[byte] = other_risk;
  kinds[','] = comma;
  kinds['\t'] = tab;
  return kinds;
}();

/// Whether the text has nothing that might need quotes or a guard, other than the separator.
bool is_plain(std::string_view text, char separator = '\0') {
  unsigned found = 0;
#pragma GCC unroll 4
  for (const char byte : text) found |= byte_kinds[static_cast<std::uint8_t>(byte)];
  return (found & ~byte_kinds[separator]) == 0;
}

}  // namespace

AnnotatedCopy::AnnotatedCopy(const std::string& path, const CsvFile& original,
                             std::span<const std::string> new_columns)
    : original_(original), writer_(path, with_columns(original.header().names, new_columns)) {}

void AnnotatedCopy::copy_cell(std::string_view cell, std::string& out) const {
  if (is_plain(cell) || parse_number(cell)) {
    out += cell;
    return;
  }
  std::string text = cell_text(cell);
  if (original_.options().decimal_comma && number_in(text, true)) std::ranges::replace(text, ',', '.');
  append_cell(out, text);
}

void AnnotatedCopy::copy_cells(const SourceRow& source, std::size_t first, std::size_t count,
                               std::string& out) const {
  std::string_view text = source.records->cells(*source.row, first, count);
  if (text.ends_with('\r')) text.remove_suffix(1);
  if (original_.header().dialect.separator == separator() && is_plain(text, separator())) {
    out += text;
    return;
  }
  for (std::size_t column = first; column < first + count; ++column) {
    if (column > first) out += separator();
    copy_cell(source.cell(column), out);
  }
}

void AnnotatedCopy::write(const RowBlock& block,
                          const std::function<void(std::size_t, std::string&)>& format) {
  const std::size_t step = 1 + (std::size_t{1} << 15) / (original_.header().names.size() + 8);
  const std::size_t rows = block.lines.size();
  writer_.write_blocks(original_.context(), (rows + step - 1) / step,
                       [&](std::size_t part, std::size_t, std::string& text) {
                         for (std::size_t row = part * step; row < std::min(rows, (part + 1) * step); ++row) {
                           format(row, text);
                           text += '\n';
                         }
                       });
}

}  // namespace bn
