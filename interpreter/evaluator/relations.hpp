#pragma once

#include "evaluator/value.hpp"

// Comparing values. The result is a truth value, or a condition where they hold variables.
namespace bn {

/// `comparison` is one of = == != < <= > >= in, or `not in`.
Value compared(std::string_view comparison, const Value& left, const Value& right, bool in_any_order,
               const Network& network);

/// The parts with `and` or `or` between them.
Value connected(std::string_view connective, std::vector<Expression> parts);

/// Null unless the value is one variable.
const Variable* single_variable(const Value& value, const Network& network);

/// A constant as a State or a real, as the variable's domain has it. Throws if it cannot take that value.
double value_for(const Variable& variable, const Value& value);

/// The condition that a variable has such a value.
Expression has_value(const Variable& variable, double value);

/// The values that `variables = value` gives them. `value` is a constant: one for all, or a list.
std::vector<Observation> observations_of(const Network& network, const Variables& variables,
                                         const Value& value);

}  // namespace bn
