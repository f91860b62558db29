#pragma once

#include <cstddef>
#include <span>
#include <unordered_map>
#include <vector>

#include "learning/complete_rows.hpp"
#include "learning/data_notes.hpp"
#include "learning/family_data.hpp"
#include "learning/fit_plan.hpp"

namespace bn {

/// What `fit` keeps of the rows that it has read: counts and sums where those are enough, and otherwise the
/// rows.
class TrainingData {
 public:
  TrainingData(const Network& network, const FitPlan& plan, DataNotes data_notes, const Context& context);

  TrainingData(const TrainingData&) = delete;

  /// Takes the next rows. The batches may be left empty.
  void add(std::span<Batch> batches, std::span<const std::vector<std::size_t>> lines);

  /// What the complete rows say of a fitted, informed node's family, and a copy of that to add to.
  FamilyData complete_data(Node node) const;
  FamilyRecord complete_record(const Family& family) const;

  /// The rows of `incomplete` that have every cell of the family, with those columns alone.
  Batch known_rows(const Family& family) const;

  /// `notes` without the computed columns.
  DataNotes file_notes() const;

  DataNotes notes;

  // Of the rows that have a value for every informed variable:
  std::vector<std::vector<double>> counts;        ///< By node, where the plan counts it.
  std::unordered_map<Node, RegressionSums> sums;  ///< Where the plan sums it.
  std::vector<Batch> complete;                    ///< Kept only if some conditional has neither.
  double constant_log_likelihood = 0;             ///< Under the plan's constant conditionals.

  // The other rows:
  std::vector<Batch> incomplete;
  std::vector<std::size_t> incomplete_lines;

 private:
  void set_aside_incomplete(Batch& batch, std::vector<std::size_t>& lines);
  void drop_impossible(Batch& batch, std::span<const std::size_t> lines);

  const Network& network_;
  Nodes computed_;
  const Context& context_;
  std::vector<Family> families_;  // the counted ones
  std::vector<RegressionSums*> summed_;
  CompleteRowScorer constants_;
  bool has_constants_, has_hidden_, keeps_complete_ = false;
  double rows_kept_ = 0;
};

}  // namespace bn
