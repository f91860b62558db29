#pragma once

#include "evaluator/builtin.hpp"

namespace bn {

/// A number that prints with its question and method, and carries its error into arithmetic.
Value make_estimate(std::string question, const Estimate& estimate, std::string unit = {});

/// A state as a number where its label is how that number prints, and otherwise as a string, which still
/// counts as its number if it has one.
Value state_value(const Domain& domain, State state);

}  // namespace bn
