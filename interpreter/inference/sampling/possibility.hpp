#pragma once

#include "inference/sampling/posterior.hpp"

// Whether the evidence can happen at all.
namespace bn::sampling {

/// Finds one state that agrees with the posterior's evidence, or fails as fail_to_agree() does.
void require_possible(const Query& query, const Posterior& posterior);

/// For when no sample has agreed with the evidence. Throws ImpossibleEvidence where the zeros of the terms
/// prove that none can, and otherwise NoAgreeingSample.
[[noreturn]] void fail_to_agree(const Query& query, const Posterior& posterior);

/// For when no sample has met a variable's value. Throws NoAgreeingSample if that may have a density, which
/// samples cannot show.
void require_no_density(const Posterior& posterior, Node node);

/// Throws Unsuitable where a row of the variable's table fixes it by hidden reals and another gives it a
/// density. No sample would meet a value through the first, so the second would get all the weight.
void require_weighable(const Posterior& posterior, Node node);

/// The same for each observed variable.
void require_weighable(const Posterior& posterior);

/// The terms that bear on the targets. The evidence that it leaves out is checked to be possible.
Posterior relevant_posterior(const Query& query, NodeSpan targets);

}  // namespace bn::sampling
