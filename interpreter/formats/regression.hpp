#pragma once

#include <vector>

#include "network/conditional.hpp"

namespace bn {

/// A linear Gaussian as other tools write it: Normal(bias + weights . real parents, sqrt(variance)).
struct Regression {
  double bias = 0;
  std::vector<double> weights;
  double variance = 0;
};

/// `regressions` has one for each setting of the discrete parents, last fastest.
ConditionalPtr make_regressions(const Family& family, const std::vector<Regression>& regressions);

/// The inverse of make_regressions(). Empty where the conditional is not a linear Gaussian.
std::vector<Regression> regressions_of(const Conditional& conditional);

}  // namespace bn
