#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <vector>

// Vector kernels for layers of weights. Matrices are stored row by row, and every `width` is a multiple of
// dense_lanes.
namespace bn {

constexpr std::size_t dense_lanes = 16;

constexpr std::size_t dense_width(std::size_t count) {
  return (count + dense_lanes - 1) / dense_lanes * dense_lanes;
}

/// A vector that starts on a cache line, where the kernels are quickest.
template <typename Number>
using AlignedVector = std::vector<Number, boost::alignment::aligned_allocator<Number, 64>>;

/// A matrix whose cell (i, k) is cells[i * row_step + k * column_step], so a transpose costs nothing.
template <typename Number>
struct MatrixView {
  const Number* cells;
  std::size_t rows, columns, row_step, column_step;
};

/// out (a.rows x width) = a @ b (a.columns x width), plus starts[i] along row i unless `starts` is null.
void multiply_rows(MatrixView<float> a, const float* b, const float* starts, float* out,
                   std::size_t width) noexcept;
void multiply_rows(MatrixView<double> a, const double* b, const double* starts, double* out,
                   std::size_t width) noexcept;

/// out (a_rows x b_rows) += a (a_rows x width) @ transpose(b (b_rows x width)).
void add_inner_products(const float* a, std::size_t a_rows, const float* b, std::size_t b_rows, float* out,
                        std::size_t width) noexcept;
void add_inner_products(const double* a, std::size_t a_rows, const double* b, std::size_t b_rows, double* out,
                        std::size_t width) noexcept;

/// out += factor * values, for any count.
void add_scaled(const double* values, double factor, double* out, std::size_t count) noexcept;

/// In place, within a few units of the last place. Results within a factor of about 6 of the ends of the
/// normal numbers, or past them, become 0 or infinite.
void exp_each(float* values, std::size_t count) noexcept;
void exp_each(double* values, std::size_t count) noexcept;

/// In place, within a few units of the last place, for any numbers.
void log_each(float* values, std::size_t count) noexcept;
void log_each(double* values, std::size_t count) noexcept;

}  // namespace bn
