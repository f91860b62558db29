#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"

namespace bn {

struct Dialect {
  char separator = ',';
  char line_end = '\n';
};

/// A piece of a CSV file that starts at a row, and where its rows and cells lie.
class Records {
 public:
  /// Readable bytes after the text, so that vector loads need no scalar tail.
  static constexpr std::size_t padding = 64;

  struct Row {
    std::uint32_t first_cell, cells;
    std::size_t line;
  };

  /// Lengthens the text, and returns where the new bytes go.
  char* extend(std::size_t bytes);
  void truncate(std::size_t bytes) { size_ = bytes; }
  std::string_view text() const { return {bytes_.data(), size_}; }

  struct Border {
    std::size_t bytes = 0, lines = 0;  ///< Of the whole rows at the start of the text.
    std::string_view open_quote;       ///< A quoted cell after them that does not close properly.
    bool is_malformed = false;         ///< It is followed by text, so more bytes cannot mend it.
  };

  /// Finds the last line end that is outside quotes.
  Border find_border(Dialect dialect);

  /// Finds the rows and cells of the text, which must have been cut at its border.
  void split(Dialect dialect, const Border& border);

  /// The offset of each cell. One byte before the next offset, the cell ends.
  const std::uint32_t* starts() const { return starts_.get(); }

  /// Whether every cell is one byte, as in binary data, so that cell i is byte 2 i.
  bool is_grid() const { return is_grid_; }

  /// As written, with any quotes and spaces.
  std::string_view cell(const Row& row, std::size_t column) const { return cells(row, column, 1); }
  std::string_view cells(const Row& row, std::size_t first, std::size_t count) const {
    const std::uint32_t* const start = starts_.get() + row.first_cell + first;
    return {bytes_.data() + start[0], start[count] - start[0] - 1};
  }
  std::string_view text(const Row& row) const { return cells(row, 0, row.cells); }

  /// `part` must point into the text.
  Place place(std::string_view part, const std::string& path) const;

  std::size_t first_line = 1;
  bool ends_file = false;
  std::vector<Row> rows;

 private:
  std::size_t pass_regular_quotes(Dialect dialect);
  bool split_as_grid(Dialect dialect);

  std::string bytes_;
  std::size_t size_ = 0;
  std::vector<std::uint32_t> quoted_;  // separators and line ends that are inside quotes
  std::unique_ptr<std::uint32_t[]> starts_;
  std::size_t starts_size_ = 0;
  std::size_t grid_starts_ = 0;  // how many of them are 0, 2, 4, ... already
  bool is_grid_ = false;
};

/// Without the spaces round it, no-break ones included.
std::string_view without_spaces(std::string_view cell);

/// What a cell says: without its quotes, the spaces outside them and any guard, and with accents composed.
std::string cell_text(std::string_view cell);

}  // namespace bn
