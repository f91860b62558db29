#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "learning/folds.hpp"

namespace bn {

/// How one target's predictions compare with its column. The sums are weighted.
struct Accuracy {
  Variable target;
  std::size_t rows = 0;  ///< Those with a value and a prediction.
  double weight = 0;
  double correct = 0, log_loss = 0;  ///< Of a discrete target.
  double squared_error = 0;          ///< Of a real one.
};

struct PredictReport {
  static constexpr std::size_t rows_shown = 10;

  DataNotes data;
  std::vector<Accuracy> targets;
  std::vector<std::string> new_columns;

  /// The first rows: each one's line, and a number for each new column, which is a State for a predicted
  /// state.
  std::vector<std::pair<std::size_t, std::vector<double>>> first_rows;
  Provenance how;
};

/// Each target's posterior in each row, given the row's other cells. The output is a copy of the file with
/// new columns, which are empty in an impossible row. It streams, unless it cross-validates.
PredictReport predict(Network network, NodeSpan targets, CsvFile& file, const UseOptions& options);

/// The most probable state in one row of RowSolver::posteriors; of equals, the first.
inline State most_probable_state(std::span<const double> posterior, std::size_t rows, std::size_t row) {
  State best = 0;
  double highest = posterior[row];
  for (State state = 1; state * rows < posterior.size(); ++state) {
    const double p = posterior[state * rows + row];
    best = p > highest ? state : best;
    highest = std::max(highest, p);
  }
  return best;
}

}  // namespace bn
