#pragma once

#include "inference/information.hpp"

// The measures of information.hpp, where some of the variables are real or counts. Each has a closed form
// where x and y are jointly Gaussian in every setting of `given`. Otherwise the first two are means over
// samples.
namespace bn {

/// A real variable's part is its differential entropy.
Estimate real_entropy(Solver& solver, const Query& query, NodeSpan x, NodeSpan given);

Estimate real_mutual_information(Solver& solver, const Query& query, NodeSpan x, NodeSpan y, NodeSpan given);

Dependence real_dependence(const Query& query, NodeSpan x, NodeSpan y, NodeSpan given);

}  // namespace bn
