#pragma once

#include <memory>
#include <span>
#include <vector>

#include "inference/rows.hpp"
#include "learning/maximise.hpp"
#include "learning/training_data.hpp"
#include "learning/unobserved_settings.hpp"

namespace bn {

/// The two halves of a round of EM, for any numbers of one model.
class EmSteps {
 public:
  /// Takes the data's incomplete rows. The plan's other groups are fitted in `model`.
  EmSteps(const Network& model, std::span<const FitGroup> groups, const FitPlan& plan, TrainingData& data,
          std::span<const UnobservedSettings> unobserved, const FitOptions& options, const Context& context);

  struct Expected {
    double log_likelihood = 0;            ///< Of all the rows that are possible.
    std::vector<std::size_t> impossible;  ///< Among the distinct rows, rising.
    std::vector<FamilyRecord> records;    ///< By node, of complete and completed rows.
  };

  /// The records are left out unless an M step will need them.
  Expected expect(const Network& network, bool for_m_step);

  struct Maximised {
    std::vector<Estimated> estimates;
    double penalty = 0;
  };
  Maximised maximise(Network& network, std::vector<FamilyRecord> records) const;

  /// All the rows with gaps, as they came.
  const Batch& rows() const { return rows_; }

  /// Adds those of them that are impossible to the notes.
  void note_impossible(const Expected& expected, DataNotes& notes) const;

  Provenance how() const { return solver_->how(); }

 private:
  /// One imagined row for each of some cases of a `gaussian`, spread as its known rows are over all cases.
  struct Anchor {
    Node node;
    std::vector<std::size_t> cases;
    Scatter pooled;
  };

  void take_rows(TrainingData& data);
  void find_scales(const Network& model);

  std::span<const FitGroup> groups_;
  const FitPlan& plan_;
  const TrainingData& data_;
  FitOptions options_;
  Context context_;
  std::vector<bool> wanted_;
  Nodes nodes_;                    // the wanted ones
  double settled_log_likelihood_;  // of the complete rows, under the other conditionals
  std::vector<Anchor> anchors_;
  std::vector<double> scales_;
  Batch rows_;
  std::vector<Batch> slabs_;  // of the distinct rows
  std::vector<std::size_t> distinct_of_row_;
  std::unique_ptr<RowSolver> solver_;

  // A probability that is on its way to 0 would end in underflow, which slows inference many times over. Its
  // count is held where it is lost in the rounding of the lightest row; from 0, it could never come back.
  double least_count_ = 1e-15;
};

}  // namespace bn
