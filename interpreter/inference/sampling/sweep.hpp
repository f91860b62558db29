#pragma once

#include <vector>

#include "inference/sampling/moves.hpp"

namespace bn::sampling {

/// The moves of one round of Gibbs sampling over the evidence's hidden ancestors.
///
/// Zeros can trap a chain that changes one variable at a time. So a deterministic variable has no move of its
/// own but follows its parents, and the variables of a term with zeros or near-zeros also move as a block.
class Sweep {
 public:
  /// Throws Unsuitable where even a few sweeps would take too long.
  Sweep(const Posterior& posterior, const Context& context);

  const Posterior& posterior() const { return *posterior_; }

  /// Those of single variables, parents first; then the blocks.
  const std::vector<Move>& moves() const { return moves_; }

  /// The work of a sweep, in units of about one table look-up for a batch of chains.
  double cost() const { return cost_; }

  void apply(Batch& chains, Random& random) const;

 private:
  void add(Move move);

  const Posterior* posterior_;
  const Context* context_;
  std::vector<Move> moves_;
  double cost_ = 1;
};

}  // namespace bn::sampling
