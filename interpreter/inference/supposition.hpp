#pragma once

#include "inference/query.hpp"
#include "network/batch.hpp"

// P(event | evidence) is the ratio of two totals. This gives the upper one, and tells a mass from a density.
namespace bn {

/// A query whose evidence has the event besides.
struct Supposition {
  Query query;
  bool is_contradiction = false;  ///< The event gives an observed variable another value.
  bool is_density = false;        ///< It gives a value to a hidden variable that has a density there.
};

Supposition suppose(const Query& query, const Event& event);

/// Whether the variable's table mixes Exactly with densities, and has a point mass at its value. `observed`
/// is the evidence as one row.
bool is_at_point_mass(const Network& network, const Batch& observed, Node node);

/// The real and count parents that a deterministic conditional reads; none for any other conditional.
Nodes fixing_reals(const Conditional& conditional);

}  // namespace bn
