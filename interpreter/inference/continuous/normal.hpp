#pragma once

#include <limits>
#include <span>

#include "network/conditionals/special_functions.hpp"

// The standard normal distribution, and the arithmetic that goes with it.
namespace bn {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// log P(low < Z < high), to full relative precision in both tails.
double log_normal_mass(double low, double high);

/// log(exp(a) + exp(b)).
double log_add(double a, double b);

/// Replaces log weights with shares that sum to 1, or with zeros, and returns the log of their total.
double to_shares(std::span<double> log_weights);

/// The Euclidean norm, without overflow.
double length(std::span<const double> vector);

}  // namespace bn
