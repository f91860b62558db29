#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "data/columns.hpp"
#include "network/batch.hpp"
#include "network/network.hpp"

namespace bn {

/// Rows that the model gives probability zero.
struct ImpossibleRows {
  static constexpr std::size_t most_listed = 100;

  std::size_t count = 0;
  double weight = 0;
  std::vector<std::size_t> lines;  ///< The first ones, rising.

  void add(std::size_t line, double row_weight = 1);
};

/// What was done with a file's rows and columns, for a command's report.
struct DataNotes {
  std::string path;
  std::size_t rows = 0;
  double weight = 0;  ///< The rows' total.
  std::size_t title_lines = 0;
  std::vector<std::string> ignored;   ///< Columns.
  std::vector<Variable> inferred;     ///< Those whose types came from the file.
  std::vector<std::string> hidden;    ///< Variables without a column, other than the computed ones.
  std::vector<std::string> computed;  ///< Variables without a column that the columns fix.
  std::vector<std::string> doubts;    ///< Of inferred states that may be slips.
  std::vector<Variable> columns;
  std::vector<std::size_t> gaps;  ///< Empty cells in each of `columns`.
  ImpossibleRows impossible;

  DataNotes() = default;
  DataNotes(const Network& network, NodeSpan columns);

  /// Counts the batch's rows and gaps, and returns whether it has a gap.
  bool add(const Batch& batch);

  /// The same where the gaps in each of `columns` have been counted.
  bool add(const Batch& batch, std::span<const std::size_t> batch_gaps);

  std::size_t total_gaps() const;
  void require_rows() const;
};

/// A file's columns, matched to a model's variables.
struct MatchedData {
  ColumnMatch match;
  DataNotes notes;
};

/// Gives a type to each variable that has a column and no type, and throws where a name looks misspelt. The
/// `hidden` variables get no column, and the `optional` ones need none.
MatchedData match_data(Network& network, CsvFile& file, NodeSpan hidden, NodeSpan optional = {});

}  // namespace bn
