#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "data/cell_cache.hpp"
#include "data/columns.hpp"
#include "data/totals_row.hpp"
#include "network/batch.hpp"

namespace bn {

/// The states of the spellings met so far, for one type.
struct StateCache {
  CellCache by_text;
  std::vector<State> by_byte;  ///< For grids.
};

/// Streams a CSV file into batches, in memory that does not grow with the file.
class RowReader {
 public:
  /// The types of the matched variables must be known. With `keeps_text`, records() has each batch's text.
  RowReader(CsvFile& file, ColumnMatch match, bool keeps_text = false);

  /// The next batches, in order; none at the end of the file. Some may have no rows. They last until the
  /// next call, and may be moved from.
  std::span<Batch> next();

  /// The line of each row of each of those batches.
  std::span<const std::vector<std::size_t>> lines() const { return lines_; }
  const Records& records(std::size_t batch) const { return records_[batch]; }

 private:
  void decode(const Records& records, Batch& batch, std::vector<StateCache>& caches) const;

  CsvFile& file_;
  ColumnMatch match_;
  std::vector<Variable> variables_;
  std::vector<std::size_t> cache_of_column_;     // columns of one type share a cache
  std::vector<std::vector<StateCache>> caches_;  // for each worker
  std::size_t cache_count_ = 0;
  std::vector<Batch> batches_;
  std::vector<std::vector<std::size_t>> lines_;
  std::vector<Records> records_;
  TotalsCheck totals_;
};

}  // namespace bn
