#pragma once

#include <span>
#include <utility>
#include <vector>

#include "inference/results.hpp"
#include "network/batch.hpp"

// Inference on rows whose gaps exact discrete inference cannot sum out.
namespace bn::gaps {

using Rows = std::span<const std::size_t>;

/// One call of a RowSolver.
struct Question {
  const Network& network;
  const Batch& rows;
  const Context& context;
  std::uint64_t seed;
  std::vector<bool> is_wanted;                ///< By node: the E step needs its family.
  std::vector<std::vector<double>*> answers;  ///< By node: null, or where its posteriors go.
  std::vector<double> weights;                ///< By row.
};

/// How well some rows were worked out.
struct Quality {
  Method method = Method::exact;
  double grid_error = 0;  ///< Of the log-likelihoods, summed over `grid_rows`.
  std::size_t grid_rows = 0;
  std::size_t samples = 0;       ///< The most for one row.
  double effective_samples = 0;  ///< Summed over `sampled_rows`.
  std::size_t sampled_rows = 0, doubtful_rows = 0;

  void add(const Quality& other);
  void add_sampled_row(std::size_t drawn, std::span<const double> shares);
  Provenance provenance() const;
};

/// A row with fewer effective samples than this is doubtful.
constexpr double enough_samples = 50;

/// The number of equally weighted samples that these shares are worth.
double effective_size(std::span<const double> shares);

/// What some of the conditionals say of some rows. Posteriors go straight to the question's answers.
struct Findings {
  std::vector<double> log_likelihood;  ///< For each of the rows.
  std::vector<std::pair<Node, Batch>> completed;
  /// Completed rows that must stay as they are, since formulas are quicker where their parents' columns
  /// agree.
  std::vector<std::pair<Node, Batch>> aligned;
  std::vector<std::pair<Node, std::vector<double>>> counts;
  Quality quality;
};

/// The same for cases: rows, each with every setting of some discrete variables in turn.
struct CaseFindings {
  /// Values of a family, with weights that sum to 1 within each case.
  struct Cloud {
    Node node;
    Batch points;
    std::vector<std::size_t> cases;
  };
  /// [case * width + i]: a chance for each state, or a mean and a variance.
  struct Posterior {
    Node node;
    std::vector<double> values;
  };

  std::vector<double> log_mass;
  std::vector<Cloud> clouds;
  std::vector<Posterior> posteriors;
};

/// Weighs each case by its share of its row, and adds it to the findings and the answers.
void collect(const Question& question, Rows rows, CaseFindings cases, std::span<const double> shares,
             Findings& findings);

/// Each of the rows, `times` times over.
std::vector<std::size_t> repeated(Rows rows, std::size_t times);

/// The variable's posterior in each row of a batch that has its parents, laid out like a question's answer.
std::vector<double> given_parents(const Conditional& conditional, const Batch& batch);

/// The same for a variable that has its value in each row. A gap's numbers are left to be written.
std::vector<double> as_certain(const Variable& variable, const Batch& batch);

/// Answers for some rows with posteriors that are laid out for them alone.
void write_answers(const Question& question, Node target, Rows rows, std::span<const double> posteriors);

/// Answers for one row with the average of such posteriors at some points.
void write_average(const Question& question, Node target, std::size_t row, std::span<const double> by_point,
                   std::span<const double> shares);

}  // namespace bn::gaps
