#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include "data/csv_writer.hpp"
#include "data/row_blocks.hpp"

namespace bn {

/// A copy of a CSV file in bn's own dialect, with cells filled in or columns added.
class AnnotatedCopy {
 public:
  AnnotatedCopy(const std::string& path, const CsvFile& original, std::span<const std::string> new_columns);

  char separator() const { return writer_.separator(); }

  /// Appends one or more of the original's cells, from the column `first` on, with separators between them.
  void copy_cells(const SourceRow& source, std::size_t first, std::size_t count, std::string& out) const;

  void copy_row(const SourceRow& source, std::string& out) const {
    copy_cells(source, 0, original_.header().names.size(), out);
  }

  /// Writes a line for each of the block's rows. `format` appends it without its end, on several threads.
  void write(const RowBlock& block, const std::function<void(std::size_t row, std::string& out)>& format);

  void commit() { writer_.commit(); }

 private:
  void copy_cell(std::string_view cell, std::string& out) const;

  const CsvFile& original_;
  CsvWriter writer_;
};

}  // namespace bn
