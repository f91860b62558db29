#pragma once

#include <functional>

#include "inference/results.hpp"

namespace bn {

/// P(variable <= x), to within about `tolerance`. It may be called on several threads at once.
using Cumulative = std::function<double(double x, double tolerance)>;

/// Adds quantiles and a curve to a marginal that has its mean and sd. The curve holds the mean density in
/// each of some equal bins, so that no peak is too narrow to show.
void add_curve(Marginal& marginal, const Cumulative& cumulative, bool is_closed_form, bool is_count,
               const Context& context);

/// The value of highest density, sought under each rise of a marginal's curve.
double find_mode(const Marginal& marginal, const Cumulative& cumulative,
                 const std::function<double(double)>& density, bool is_count, const Context& context);

}  // namespace bn
