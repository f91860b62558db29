#pragma once

#include <vector>

#include "learning/structure/cell_sums.hpp"
#include "learning/structure/edge_rules.hpp"
#include "learning/structure/regressions.hpp"

namespace bn {

/// Scores are in natural logs, and higher is better: BIC is log-likelihood - parameters * log(rows) / 2, and
/// AIC is log-likelihood - parameters.
enum class Criterion { bic, aic, bdeu };

/// Scores closer than this differ by rounding alone.
constexpr double score_tolerance = 1e-6;

/// A graph's score is the sum of its families'. Threads may share this. Parents are in rising order.
class FamilyScores {
 public:
  /// `prior_rows` is BDeu's equivalent sample size.
  FamilyScores(const Columns& columns, const Context& context, Criterion criterion = Criterion::bic,
               double prior_rows = 1);

  const Columns& columns() const { return columns_; }
  const Regressions& regressions() const { return regressions_; }

  /// Under BDeu, the likelihood is the marginal one.
  FamilyFit fit(Node child, const Nodes& parents) const;

  /// The fit with one more parent. Calls that differ in `added` alone share their counting.
  FamilyFit fit_with(Node child, const Nodes& parents, Node added) const;

  double penalty(double parameters) const { return cost_per_parameter_ * parameters; }
  double score(Node child, const Nodes& parents) const;
  double score(const ParentSets& graph) const;

  /// For each column, the family's score with it as one more parent: -inf where the rules do not allow that.
  /// It may be so too where the parent cannot pay for its parameters.
  std::vector<double> additions(Node child, const Nodes& parents, const EdgeRules& rules) const;

  /// For each child, its score with each subset of the other columns, indexed by a bit for each of those.
  /// It is -inf where the rules do not allow the family, and may be so where a smaller family must be better.
  std::vector<std::vector<double>> every_family(const EdgeRules& rules) const;

 private:
  double table_parameters(Node child, NodeSpan parents) const;

  const Columns& columns_;
  const Context& context_;
  double cost_per_parameter_ = 0;
  CellSums sums_;
  Regressions regressions_;
  std::vector<double> entropies_;  // of each discrete column, times the rows
};

}  // namespace bn
