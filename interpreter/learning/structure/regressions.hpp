#pragma once

#include <vector>

#include "learning/structure/columns.hpp"
#include "learning/structure/set_cache.hpp"
#include "support/context.hpp"

namespace bn {

/// How well a family fits, and with how many free parameters.
struct FamilyFit {
  double log_likelihood;  ///< -inf where the rows are too few to fit it.
  double parameters;
  double unused_parameters = 0;  ///< Of a Gaussian, those for settings that have no rows.

  /// A few rows of some setting fit exactly, by luck. They get no credit for it, and no search takes the
  /// family, whose fitted variance there would be zero.
  bool is_fluke = false;
};

/// Fits the families that have a real member. Parents are in rising order.
class Regressions {
 public:
  Regressions(const Columns& columns, const Context& context);

  /// A real child, linear in its real parents, with one regression for each setting of the discrete ones.
  /// As in bnlearn, the variance is the unbiased one, which is also less hopeful where a setting has few
  /// rows.
  FamilyFit gaussian(Node child, NodeSpan parents) const;

  /// A discrete child.
  FamilyFit logistic(Node child, NodeSpan parents) const;

  /// The correlation of two real columns once the real columns `given` are regressed out. It is 0 where
  /// those leave nothing of one of the two.
  double partial_correlation(Node first, Node second, NodeSpan given) const;

 private:
  std::vector<double> scatter(NodeSpan discrete, NodeSpan reals) const;

  const Columns& columns_;
  const Context& context_;
  Nodes reals_;
  std::vector<std::size_t> place_;                 // of each real column in reals_
  std::vector<double> variance_, least_variance_;  // by column
  std::vector<double> overall_;                    // the scatter of all real columns
  mutable SetCache<> scatters_, logistic_fits_;
};

}  // namespace bn
