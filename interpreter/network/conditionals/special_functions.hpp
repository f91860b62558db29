#pragma once

// What the distributions need of Boost.Math and Boost.Random, which are slow to compile.
namespace bn {

class Random;

constexpr double log_root_two_pi = 0.91893853320467274178;

double log_gamma(double x);
double digamma(double x);

/// The distribution functions and quantiles of the standard forms. Levels 0 and 1 give the support's ends.
double normal_cumulative(double x);
double normal_quantile(double level);
double gamma_cumulative(double shape, double x);
double gamma_tail(double shape, double x);
double gamma_quantile(double shape, double level);
double beta_cumulative(double a, double b, double x);
double beta_quantile(double a, double b, double level);

/// The logarithm of a Gamma(shape, 1) draw, which for a small shape is itself too small to hold.
double draw_log_gamma(double shape, Random& random);
double draw_poisson(double rate, Random& random);
double draw_binomial(double trials, double p, Random& random);

}  // namespace bn
