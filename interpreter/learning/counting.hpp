#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "network/batch.hpp"
#include "network/conditional.hpp"
#include "support/context.hpp"

// Tables from counts. Counts are laid out like a stored table: first parent slowest, child fastest.
namespace bn {

/// Adds each row's weight to the cell of its states. The family is discrete. Rows with a gap in it are
/// skipped.
void add_counts(const Family& family, const Batch& batch, std::span<double> counts);

/// The same for each family's counts[child], on the context's threads.
void add_counts(std::span<const Family> families, std::span<const Batch> batches,
                std::span<std::vector<double>> counts, const Context& context);

/// Imagined rows that keep a table's probabilities away from 0.
struct TablePrior {
  double smoothing = 0;  ///< In each cell.
  double bdeu = 0;       ///< In the whole table, spread evenly over its cells.

  double per_cell(std::size_t cells) const { return smoothing + bdeu / static_cast<double>(cells); }
};

struct CountedTable {
  std::vector<double> cells;
  double log_likelihood = 0;  ///< Of the counted rows.
  double penalty = 0;         ///< Less the log-likelihood of the imagined ones.
  std::size_t unseen = 0;     ///< Settings of the parents with no count. Their rows are uniform.
  std::size_t first_unseen = 0;
};

/// (count + prior) / (the row's sum of those), for rows of `width` states. Tables that share their cells add
/// their counts first.
CountedTable table_from_counts(std::span<const double> counts, std::size_t width, const TablePrior& prior);

/// "Grade is uniform where Difficulty = hard, which no row has"; empty where every setting was seen.
std::string unseen_text(const Family& family, const CountedTable& table);

}  // namespace bn
