#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "support/context.hpp"

namespace bn {

/// A smooth function to minimise by L-BFGS, in nats.
struct Minimand {
  /// Returns the value and sets the gradient. An infinite value marks a point that is out of bounds.
  std::function<double(std::span<const double> x, std::span<double> gradient)> evaluate;

  /// An estimate of the Hessian at x: a diagonal of `block` numbers, or the lower triangle of a square of
  /// that size, by rows. Each round of the search works in coordinates that make it the identity, so the
  /// search is unharmed by the scales and correlations of the variables.
  std::function<std::vector<double>(std::span<const double> x)> curvature;

  std::size_t block = 0;         ///< x is one or more blocks of this size, with the same curvature.
  std::size_t first_round = 10;  ///< Its iterations. Each later round has half as many again.
  std::size_t most_iterations = 1000;
  double tolerance =
      1e-6;  ///< On the gradient's length in those coordinates: about the standard errors left to go.
};

struct Descent {
  std::size_t iterations = 0;
  bool converged = false;
  double value = 0;  ///< At the end.
};

/// Moves x, where the value must be finite, to the best point found.
Descent minimise(const Minimand& minimand, std::vector<double>& x, const Context& context);

}  // namespace bn
