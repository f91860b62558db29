#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "inference/results.hpp"
#include "learning/counting.hpp"
#include "learning/data_notes.hpp"
#include "network/network.hpp"

namespace bn {

struct FitOptions {
  TablePrior prior;
  std::optional<double> l2;
  std::optional<std::size_t> iterations;  ///< The most rounds of EM; on complete data, steps or epochs.
  std::optional<std::size_t> restarts;    ///< Further random starts, where there are hidden variables.
  std::optional<double> tolerance;        ///< EM stops when it expects to gain less than this a row.
  std::uint64_t seed = default_seed;
  Nodes hidden;  ///< Variables to treat as having no column.
};

struct FitReport {
  DataNotes data;
  double log_likelihood = 0;  ///< Of the possible rows, without penalties.
  std::size_t fitted = 0;     ///< Conditionals.
  std::vector<std::string> penalties;
  std::vector<std::string> remarks;
  std::size_t iterations = 0;  ///< Rounds of EM, or the most steps that any estimator took.
  bool converged = true;

  std::size_t starts = 0;          ///< Of EM; 0 where it was not needed.
  std::vector<double> objectives;  ///< After each round of the best start, with the penalties.
  Provenance how;                  ///< Of EM's expectations.
};

struct Fitted {
  Network network;
  FitReport report;
};

/// Estimates whatever the model leaves open. Unknown types are taken from the file, which costs a second
/// pass. Counting and least squares stream; rows with gaps, and those that other estimators need, are held in
/// memory.
Fitted fit(Network network, CsvFile& file, const FitOptions& options);

/// The same from rows in memory, whose variables' types are known.
Fitted fit(Network network, const Batch& rows, const FitOptions& options, const Context& context);

}  // namespace bn
