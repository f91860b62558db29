#pragma once

#include <span>
#include <string>
#include <vector>

#include "network/batch.hpp"

// How `logistic` and `neural` see their parents: a real one as itself, a two-state one as 0 or 1, and a
// larger one as an indicator for each state.
namespace bn {

std::size_t input_count(const Variable& parent);
std::size_t input_count(std::span<const Variable> parents);

/// "Age", "Sex = male", "Class = 1", ...
std::vector<std::string> input_names(std::span<const Variable> parents);

/// out[input * width + r] for the batch's rows first + r. Cells past its last row become 0.
void load_inputs(std::span<const Variable> parents, const Batch& batch, std::size_t first, std::size_t width,
                 double* out);

/// out[r] += tables[i][codes[i][r]], for each i.
void add_looked_up(std::span<const State* const> codes, const double* const* tables, double* out,
                   std::size_t rows);

/// Adds weights . inputs to out[r] for the same rows, without storing the inputs.
void add_weighted_inputs(std::span<const Variable> parents, const double* weights, const Batch& batch,
                         std::size_t first, std::size_t width, double* out);

}  // namespace bn
