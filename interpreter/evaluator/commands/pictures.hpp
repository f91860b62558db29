#pragma once

#include "answers/plot.hpp"
#include "evaluator/builtin.hpp"

// The parts of `draw` and `plot`.
namespace bn {

Value run_draw(Call& call);
Value run_plot(Call& call);

/// Of `P(...)`, `E(...)` or a lone variable: bars, densities, or the answer against the value of a real
/// variable. `is_alone` says that no other question will share the plot.
Plot plot_distribution(const Call& question, bool is_alone);

/// Samples of two variables.
Plot plot_samples(const Call& call, const Syntax& x, const Syntax& y, SyntaxSpan given);

/// Evenly spaced numbers, as many as the option `points` asks for.
std::vector<double> plot_positions(const Call& call, double first, double last);

/// Adds a point to the series with that name.
void add_point(Plot& plot, const std::string& series, double x, double y);

/// Says in the caption that an answer is approximate.
void note_method(Plot& plot, Method method);

/// A path that may be written, with one of the extensions.
std::string picture_path(const Call& call, const Syntax& path, std::initializer_list<std::string> extensions);

Value write_picture(const std::string& path, std::string_view bytes);

}  // namespace bn
