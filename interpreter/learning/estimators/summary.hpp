#pragma once

#include <span>

#include "learning/estimate.hpp"
#include "network/conditionals/scalar.hpp"

namespace bn {

/// A fitted sd is at least this share of the variable's own, so that a perfect fit has a finite density.
constexpr double least_sd_share = 1e-6;

/// The weighted mean and sd of a variable's value as a number, over the cells that are there. Without any,
/// they are 0 and 1.
MeanAndSd spread_of(const Variable& variable, std::span<const Batch> rows);

/// Throws if the spread of this variable has overflowed.
MeanAndSd checked_spread(MeanAndSd spread, const Variable& variable);

/// The least sd that a variable of this spread may be given.
double sd_floor(MeanAndSd spread);

/// `all_rows` set the floor.
ColumnSummary summarise(const Variable& variable, std::span<const Batch> rows,
                        std::span<const Batch> all_rows);

/// What to take from a real variable, and to divide it by, for a mean of 0 and an sd of 1.
MeanAndSd standardisation(const Variable& variable, std::span<const Batch> rows, Scales scales = {});

/// What to take from each input of a perceptron, and to divide it by. A real input gets an sd of 1.
/// Indicators are all scaled as an even one would be, since their own sds would magnify the rare ones.
std::vector<MeanAndSd> input_spreads(std::span<const Variable> parents, std::span<const Batch> rows,
                                     Scales scales);

/// But for rounding.
bool is_constant(MeanAndSd spread);

/// The sd; for a constant column, its size or 1.
double usable_scale(MeanAndSd spread);

}  // namespace bn
