#pragma once

#include "network/conditionals/scalar.hpp"

namespace bn {

struct Normal {
  static constexpr std::string_view name = "Normal";
  static constexpr std::array roles = {Role{"mean"}, Role{"sd", Bounds::positive}};
  static constexpr bool is_gaussian = true;
  using Values = std::array<double, 2>;

  double log_density(double x, Values a) {
    const double z = (x - a[0]) / a[1];
    return -0.5 * z * z - log_sd(a[1]) - log_root_two_pi;
  }
  static Values slopes(double x, Values a) {
    const double z = (x - a[0]) / a[1];
    return {z / a[1], (z * z - 1) / a[1]};
  }
  static double sample(Values a, Random& random) { return a[0] + a[1] * random.normal(); }
  static MeanAndSd spread(Values a) { return {a[0], a[1]}; }
  static double cumulative(double x, Values a) { return normal_cumulative((x - a[0]) / a[1]); }
  static double quantile(double level, Values a) { return a[0] + a[1] * normal_quantile(level); }
  static Guess guess(const ColumnSummary& data) {
    return {{data.values.mean, data.values.sd}, Guess::Quality::together};
  }

  Remembered<::log> log_sd;
};

/// Completes a conditional whose child is Normal, given its moments().
template <typename Base>
class NormalChild : public Base {
 public:
  using Base::Base;

  void log_density(const Batch& batch, std::span<double> out) const override {
    const auto x = batch.reals(this->family().child.node);
    Normal normal;
    for_each_row(batch, [&](std::size_t row, Normal::Values a) { out[row] = normal.log_density(x[row], a); });
  }

  void sample(Batch& batch, Random& random) const override {
    const auto x = batch.reals(this->family().child.node);
    for_each_row(batch, [&](std::size_t row, Normal::Values a) { x[row] = Normal::sample(a, random); });
  }

  void cumulative(const Batch& batch, std::span<double> out) const override {
    const auto x = batch.reals(this->family().child.node);
    for_each_row(batch, [&](std::size_t row, Normal::Values a) { out[row] = Normal::cumulative(x[row], a); });
  }

  void quantile(const Batch& batch, std::span<const double> levels, std::span<double> out) const override {
    for_each_row(batch,
                 [&](std::size_t row, Normal::Values a) { out[row] = Normal::quantile(levels[row], a); });
  }

  /// Writes the sds and the biases, and leaves the weights to the caller.
  void linear_terms(const Batch& batch, NodeSpan hidden, std::span<double> out) const override {
    for_each_row(batch, [&](std::size_t row, Normal::Values a) {
      out[row * (2 + hidden.size())] = a[1];
      out[row * (2 + hidden.size()) + 1] = a[0];
    });
  }

 protected:
  void for_each_row(const Batch& batch, const auto& visit) const {
    const std::size_t rows = batch.rows();
    std::vector<double> both(2 * rows);
    this->moments(batch, std::span(both).first(rows), std::span(both).last(rows));
    for (std::size_t row = 0; row < rows; ++row) visit(row, Normal::Values{both[row], both[rows + row]});
  }
};

}  // namespace bn
