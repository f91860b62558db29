#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "network/batch.hpp"

namespace bn {

/// Turns batches into lines of a CSV file: states as their labels, reals at full precision, and nothing for
/// an empty cell. Safe to share between threads.
class RowFormatter {
 public:
  RowFormatter(std::span<const Variable> columns, char separator);
  RowFormatter(const RowFormatter&) = delete;
  RowFormatter& operator=(const RowFormatter&) = delete;

  void append(const Batch& batch, std::string& out) const;

 private:
  /// The text of each setting of some columns, separators included. An empty cell counts as one more state.
  struct Texts {
    std::string bytes;
    std::vector<std::size_t> starts;
    std::size_t widest = 0;
  };
  /// Neighbouring columns that are written in one copy, or a real column, which has no texts.
  struct Run {
    std::size_t first, count;
    const Texts* texts;
  };

  const Texts* texts_of(std::span<const std::vector<std::string>> cells);
  void number_settings(const Run& run, const Batch& batch, std::size_t first, std::size_t rows,
                       State* out) const;

  std::vector<Variable> columns_;
  std::vector<Run> runs_;
  std::map<std::vector<std::vector<std::string>>, Texts> texts_;  // by the columns' cells
  std::size_t widest_line_ = 0;
  char separator_;
};

}  // namespace bn
