#include "learning/estimators/scatter.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/dense.hpp"
#include "support/kernel.hpp"

namespace bn {
namespace {

// With the spare row, a whole number of vectors.
constexpr std::size_t block_rows = 511;

/// Returns the total weight. No weights stand for ones.
BN_KERNEL double find_roots(const double* weights, double* __restrict roots, std::size_t rows) noexcept {
  if (weights == nullptr) {
    std::fill_n(roots, rows, 1.0);
    return static_cast<double>(rows);
  }
  double total = 0;
#pragma omp simd reduction(+ : total)
  for (std::size_t row = 0; row < rows; ++row) {
    total += weights[row];
    roots[row] = std::sqrt(weights[row]);
  }
  return total;
}

/// Returns the mean. A second pass corrects the rounding of the first.
BN_KERNEL double centre(const double* values, const double* roots, double weight, double* __restrict out,
                        std::size_t rows) noexcept {
  double mean = 0;
  for (int pass = 0; pass < 2; ++pass) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t row = 0; row < rows; ++row) sum += roots[row] * roots[row] * (values[row] - mean);
    mean += sum / weight;
  }
  for (std::size_t row = 0; row < rows; ++row) out[row] = roots[row] * (values[row] - mean);
  return mean;
}

}  // namespace

void Scatter::add(const Batch& batch, std::span<const Variable> variables, const Context& context) {
  const std::size_t most_width = dense_width(std::min(block_rows, batch.rows()) + 1);
  std::vector<double> cells(columns_ * most_width), means(columns_);
  std::array<double, block_rows> roots;
  for (std::size_t first = 0; first < batch.rows(); first += block_rows) {
    context.check();
    const std::size_t rows = std::min(block_rows, batch.rows() - first), width = dense_width(rows + 1);
    const double weight =
        find_roots(batch.weights.empty() ? nullptr : &batch.weights[first], roots.data(), rows);
    if (weight == 0) continue;
    for (std::size_t column = 0; column < columns_; ++column) {
      double* const out = &cells[column * width];
      means[column] = centre(&batch.reals(variables[column].node)[first], roots.data(), weight, out, rows);
      std::fill(out + rows, out + width, 0.0);
    }
    absorb(cells.data(), width, rows, weight, means);
  }
}

void Scatter::add(const Scatter& other, double share) {
  if (other.weight_ == 0) return;
  const std::size_t width = dense_width(columns_ + 1);
  std::vector<double> cells(columns_ * width);
  for (std::size_t column = 0; column < columns_; ++column) {
    for (std::size_t row = 0; row <= column; ++row)
      cells[column * width + row] = std::sqrt(share) * other.factor(row, column);
  }
  absorb(cells.data(), width, columns_, share * other.weight_, other.means_);
}

void Scatter::absorb(double* cells, std::size_t width, std::size_t spare, double weight,
                     std::span<const double> means) {
  means_.resize(columns_);
  factor_.resize(columns_ * columns_);
  // The distance between the two sets' means adds to the scatter as one more row would.
  const double old_share = weight_ / (weight_ + weight), new_share = weight / (weight_ + weight);
  for (std::size_t column = 0; column < columns_; ++column) {
    const double distance = means[column] - means_[column];
    cells[column * width + spare] = std::sqrt(old_share * weight) * distance;
    means_[column] =
        old_share > new_share ? means_[column] + new_share * distance : means[column] - old_share * distance;
  }
  weight_ += weight;

  // Householder reflections of R with the rows below it. A general QR would also work through R's zeros.
  std::vector<double> products;
  for (std::size_t j = 0; j < columns_; ++j) {
    const double* const below = cells + j * width;
    double* const row = &factor_[j * columns_ + j];
    products.assign(columns_ - j, 0);
    add_inner_products(below, 1, below, products.size(), products.data(), width);
    if (products[0] == 0) continue;
    const double length = std::sqrt(row[0] * row[0] + products[0]), head = row[0] + length;
    row[0] = length;
    for (std::size_t i = 1; i < products.size(); ++i) {
      const double step = (row[i] + products[i] / head) / length;
      row[i] = step * head - row[i];
      add_scaled(below, -step, cells + (j + i) * width, width);
    }
  }
}

MeanAndSd Scatter::spread(std::size_t column) const {
  double squares = 0;
  for (std::size_t row = 0; row <= column; ++row) squares += factor(row, column) * factor(row, column);
  return {means_[column], std::sqrt(squares / weight_)};
}

double Scatter::residual_sd(double bias, std::span<const double> weights) const {
  const auto residual = [&](const double* row) {
    double value = row[columns_ - 1];
    for (std::size_t i = 0; i < weights.size(); ++i) value -= weights[i] * row[i];
    return value;
  };
  double squares = 0;
  for (std::size_t row = 0; row < columns_; ++row) squares += std::pow(residual(&factor_[row * columns_]), 2);
  return std::hypot(std::sqrt(squares / weight_), residual(means_.data()) - bias);
}

}  // namespace bn
