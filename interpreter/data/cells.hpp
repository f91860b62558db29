#pragma once

#include <optional>
#include <string_view>

#include "network/family.hpp"

// What the text of a cell means. The text is as cell_text() gives it.
namespace bn {

/// Empty, ?, NA, N/A, NaN and the like.
bool means_missing(std::string_view text);

std::optional<double> number_in(std::string_view text, bool decimal_comma);

/// Whether people would read the text as a number: 5, but also 1,234.5, $5 and 12%.
bool looks_numeric(std::string_view text);

/// What follows a number, as cm does in 5.1 cm. Empty where the text does not start with one.
std::string_view unit_of(std::string_view text);

/// Whether the text is like "Total", which marks a row that sums up the others.
bool means_total(std::string_view text);

/// The discrete variable's state, or no_state for a missing one. Throws, without a place, if it is neither.
State state_in(std::string_view text, const Variable& variable, bool decimal_comma);

/// The real or count variable's value, or NaN for a missing one. Throws, without a place, if it is neither.
double real_in(std::string_view text, const Variable& variable, bool decimal_comma);

}  // namespace bn
