#pragma once

#include "inference/exact/formulas.hpp"
#include "inference/exact/run.hpp"
#include "inference/query.hpp"

namespace bn::exact {

/// One elimination for one question: some conditionals times the evidence on their variables.
class Problem {
 public:
  enum class Missing { is_an_error, allows_every_state };

  /// The parents of `families` must be observed or among them. Throws Unsuitable if one that is hidden is not
  /// discrete. The query must outlive the problem.
  Problem(const Query& query, NodeSpan families, Missing missing = Missing::is_an_error);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;

  /// The variables of those nodes that are hidden.
  Nodes variables_of(NodeSpan nodes) const;

  /// Plans for the goal, in the query's order of elimination. Nothing large is allocated.
  void prepare(Goal goal);

  /// Runs the plan.
  const Total& solve();

  /// Draws the hidden variables' columns. The plan must be traced, and have run.
  void draw(Batch& batch, Random& random) const;

  const Query& query;
  Batch observed;  ///< One row.
  Factors factors;
  Formulas formulas;
  Plan plan;
  Inputs inputs;
  Run run;
};

}  // namespace bn::exact
