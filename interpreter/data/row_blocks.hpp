#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "data/columns.hpp"
#include "network/batch.hpp"

namespace bn {

/// A row as the file has it.
struct SourceRow {
  const Records* records;
  const Records::Row* row;

  std::string_view cell(std::size_t column) const { return records->cell(*row, column); }
};

/// Neighbouring rows of a file, in one batch.
struct RowBlock {
  Batch rows;
  std::size_t first_row = 0;  ///< How many came before.
  std::vector<std::size_t> lines;
  std::vector<std::size_t> gaps;  ///< The number of empty cells in each matched column.
  std::vector<SourceRow> source;  ///< Empty unless the text was asked for.
};

struct BlockOptions {
  std::string_view job;  ///< For the progress bar.
  std::size_t results_per_row =
      1;  ///< Numbers that the visitor holds for each row. Many make blocks shorter.
  bool keeps_text = false;
};

/// Streams the file's rows to `visit`, in order.
void for_each_block(CsvFile& file, const ColumnMatch& match, const BlockOptions& options,
                    const std::function<void(const RowBlock&)>& visit);

}  // namespace bn
