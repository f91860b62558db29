#pragma once

#include <optional>
#include <span>
#include <vector>

#include "network/batch.hpp"
#include "network/expression_degree.hpp"

// What the shape of a formula says about where it holds. In each function `real` is in rising order.
namespace bn {

/// Whether its outermost operator is `and`, `or` or `not`.
bool is_logical(const Expression& condition);

/// That all of them hold. There must be at least one.
Expression conjunction(const std::vector<Expression>& conditions);

/// Where the condition says that two linear functions of `real` are equal, their difference.
std::optional<Expression> linear_equation(const Expression& condition, NodeSpan real);

/// Linear functions of `real`, between whose roots the condition does not change; nothing if there are none
/// such.
std::optional<std::vector<Expression>> linear_boundaries(const Expression& condition, NodeSpan real);

/// A continuous function of `real` that is negative inside the condition and positive outside.
Expression margin_of(const Expression& condition, NodeSpan real);

/// With repeats.
Nodes variables_in(std::span<const Expression> expressions);

std::vector<double> values_of(const Expression& scalar, const Batch& batch);

/// The scalar's derivatives: [row * variables.size() + variable].
std::vector<double> slopes_of(const Expression& scalar, const Batch& batch, NodeSpan variables);

/// A stretch low < x <= high of one variable, in each row.
struct Stretch {
  std::vector<double> low, high;
};

/// The stretches of `along` where the condition holds, with the other cells as they are. In a row that needs
/// fewer, the spare ones are empty. Overwrites the column of `along`.
std::vector<Stretch> allowed_stretches(const Expression& condition, std::span<const Expression> boundaries,
                                       const Variable& along, Batch& batch);

}  // namespace bn
