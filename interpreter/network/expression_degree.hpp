#pragma once

#include "network/expression.hpp"

namespace bn {

/// The degree of a formula as a polynomial in `real`, which is in rising order: 0, 1, 2, or 3 for anything
/// else.
int polynomial_degree(const Expression& expression, NodeSpan real);

}  // namespace bn
