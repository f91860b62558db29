#include "support/dense.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numbers>

#include "support/kernel.hpp"

namespace bn {
namespace {

/// Sums are kept in vectors of 64 bytes where a register holds that many, and otherwise of 32.
bool has_wide_registers() {
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(BN_PLAIN_KERNELS)
  return __builtin_cpu_supports("avx512vl");
#else
  return false;
#endif
}

template <typename Number, std::size_t Bytes>
struct Lanes {
  // NOLINTNEXTLINE(modernize-use-using): g++ drops the attribute from an alias of a dependent type.
  typedef Number Vector __attribute__((vector_size(Bytes)));
  static constexpr std::size_t count = Bytes / sizeof(Number);

  // Vectors pass by reference, since the convention for passing them by value differs between CPU levels.
  static BN_INLINE void load(Vector& vector, const Number* from) { std::memcpy(&vector, from, Bytes); }

  static BN_INLINE Number total(const Vector& vector) {
    if constexpr (count == 2) {
      return vector[0] + vector[1];
    } else {
      using Half = Lanes<Number, Bytes / 2>;
      typename Half::Vector halves[2];
      std::memcpy(halves, &vector, Bytes);
      return Half::total(halves[0] + halves[1]);
    }
  }
};

/// `Tall` rows and `Wide` vectors of the product, summed in registers.
template <typename L, std::size_t Tall, std::size_t Wide, typename Number>
BN_INLINE void product_tile(const MatrixView<Number>& a, std::size_t row, const Number* b,
                            const Number* starts, Number* out, std::size_t width) {
  typename L::Vector sums[Tall * Wide];
#pragma GCC unroll 12
  for (std::size_t i = 0; i < Tall * Wide; ++i) sums[i] = typename L::Vector{};
  const Number* factors = a.cells + row * a.row_step;
  for (std::size_t k = 0; k < a.columns; ++k, b += width, factors += a.column_step) {
#pragma GCC unroll 12
    for (std::size_t i = 0; i < Tall * Wide; ++i) {
      typename L::Vector part;
      L::load(part, b + i % Wide * L::count);
      sums[i] += factors[i / Wide * a.row_step] * part;
    }
  }
#pragma GCC unroll 12
  for (std::size_t i = 0; i < Tall * Wide; ++i) {
    sums[i] += starts != nullptr ? starts[row + i / Wide] : 0;
    std::memcpy(out + (row + i / Wide) * width + i % Wide * L::count, &sums[i], sizeof sums[i]);
  }
}

template <std::size_t Bytes, typename Number>
BN_INLINE void product(const MatrixView<Number>& a, const Number* b, const Number* starts, Number* out,
                       std::size_t width) {
  using L = Lanes<Number, Bytes>;
  const std::size_t tiled = a.rows / 4 * 4;
  const std::size_t paired = width / (2 * L::count) * (2 * L::count);
  for (std::size_t at = 0; at < paired; at += 2 * L::count) {
    for (std::size_t row = 0; row < tiled; row += 4)
      product_tile<L, 4, 2>(a, row, b + at, starts, out + at, width);
  }
  for (std::size_t row = 0; paired < width && row < tiled; row += 4)
    product_tile<L, 4, 1>(a, row, b + paired, starts, out + paired, width);
  for (std::size_t row = tiled; row < a.rows; ++row) {
    std::size_t at = 0;
    for (; at + 8 * L::count <= width; at += 8 * L::count)
      product_tile<L, 1, 8>(a, row, b + at, starts, out + at, width);
    for (; at < paired; at += 2 * L::count) product_tile<L, 1, 2>(a, row, b + at, starts, out + at, width);
    if (at < width) product_tile<L, 1, 1>(a, row, b + at, starts, out + at, width);
  }
}

template <typename L, std::size_t Tall, std::size_t Wide, typename Number>
BN_INLINE void inner_tile(const Number* a, const Number* b, Number* out, std::size_t out_step,
                          std::size_t width) {
  typename L::Vector sums[Tall * Wide];
#pragma GCC unroll 12
  for (std::size_t i = 0; i < Tall * Wide; ++i) sums[i] = typename L::Vector{};
  for (std::size_t at = 0; at < width; at += L::count) {
#pragma GCC unroll 12
    for (std::size_t i = 0; i < Tall * Wide; ++i) {
      typename L::Vector left, right;
      L::load(left, a + i / Wide * width + at);
      L::load(right, b + i % Wide * width + at);
      sums[i] += left * right;
    }
  }
#pragma GCC unroll 12
  for (std::size_t i = 0; i < Tall * Wide; ++i) out[i / Wide * out_step + i % Wide] += L::total(sums[i]);
}

template <typename L, std::size_t Tall, typename Number>
BN_INLINE void inner_strip(const Number* a, const Number* b, std::size_t b_rows, Number* out,
                           std::size_t width) {
  std::size_t j = 0;
  for (; j + 4 <= b_rows; j += 4) inner_tile<L, Tall, 4>(a, b + j * width, out + j, b_rows, width);
  for (; j < b_rows; ++j) inner_tile<L, Tall, 1>(a, b + j * width, out + j, b_rows, width);
}

template <std::size_t Bytes, typename Number>
BN_INLINE void inner_products(const Number* a, std::size_t a_rows, const Number* b, std::size_t b_rows,
                              Number* out, std::size_t width) {
  using L = Lanes<Number, Bytes>;
  std::size_t i = 0;
  for (; i + 3 <= a_rows; i += 3) inner_strip<L, 3>(a + i * width, b, b_rows, out + i * b_rows, width);
  for (; i < a_rows; ++i) inner_strip<L, 1>(a + i * width, b, b_rows, out + i * b_rows, width);
}

template <typename Number>
struct Precision;

template <>
struct Precision<float> {
  using Bits = std::uint32_t;
  static constexpr std::size_t exp_terms = 8, log_terms = 5;
  static constexpr float exp_limit = 87;
};

template <>
struct Precision<double> {
  using Bits = std::uint64_t;
  static constexpr std::size_t exp_terms = 14, log_terms = 11;
  static constexpr double exp_limit = 708;
};

template <typename Number>
BN_INLINE auto bits_of(Number value) {
  return std::bit_cast<typename Precision<Number>::Bits>(value);
}

/// By a mask, since a branch would keep the loop out of the vector lanes.
template <typename Number>
BN_INLINE Number chosen(bool test, Number if_true, Number if_false) {
  const auto mask = -static_cast<typename Precision<Number>::Bits>(test);
  return std::bit_cast<Number>((bits_of(if_true) & mask) | (bits_of(if_false) & ~mask));
}

template <typename Number>
constexpr int fraction_bits = std::numeric_limits<Number>::digits - 1;

/// Adding this rounds a number to a whole one, and leaves it in the low bits.
template <typename Number>
constexpr auto rounder = static_cast<Number>(3ULL << (fraction_bits<Number> - 1));

/// exp(x) = 2^n exp(r) with |r| <= log(2) / 2, and exp(r) by its Taylor series.
template <typename Number>
BN_INLINE void exponentials(Number* values, std::size_t count) {
  using F = Precision<Number>;
  using Bits = typename F::Bits;
  constexpr auto coefficients = [] {
    std::array<Number, F::exp_terms> inverse_factorials{1};
    for (std::size_t i = 1; i < F::exp_terms; ++i) {
      inverse_factorials[i] = inverse_factorials[i - 1] / static_cast<Number>(i);
    }
    return inverse_factorials;
  }();
  constexpr auto log2_head = static_cast<Number>(0.693359375);  // short, so that n times it is exact
  constexpr auto log2_tail = static_cast<Number>(-2.121944400546905827679e-4);
  for (std::size_t at = 0; at < count; ++at) {
    const Number x = values[at];
    const Number shifted = x * std::numbers::log2e_v<Number> + rounder<Number>;
    const Number n = shifted - rounder<Number>;
    const Number r = x - n * log2_head - n * log2_tail;
    Number series = coefficients.back();
#pragma GCC unroll 16
    for (std::size_t i = 2; i <= F::exp_terms; ++i) series = series * r + coefficients[F::exp_terms - i];
    const Bits power = (bits_of(shifted) << fraction_bits<Number>)+bits_of(Number{1});
    const bool is_outside = std::abs(x) > F::exp_limit;
    const Number scale = chosen(is_outside, Number{0}, std::bit_cast<Number>(power));
    const Number limit = chosen(x > 0, std::numeric_limits<Number>::infinity(), Number{0});
    values[at] = chosen(is_outside, limit, series * scale);
  }
}

/// log(x) = n log(2) + 2 atanh((m - 1) / (m + 1)), where x = 2^n m and m is within a factor sqrt(2) of 1.
template <typename Number>
BN_INLINE void logarithms(Number* values, std::size_t count) {
  using F = Precision<Number>;
  constexpr int shift = fraction_bits<Number>;
  using Bits = typename F::Bits;
  using Limits = std::numeric_limits<Number>;
  const auto one = bits_of(Number{1});
  for (std::size_t at = 0; at < count; ++at) {
    const Number given = values[at];
    const bool is_subnormal = given < Limits::min();
    const Bits x = bits_of(given * chosen(is_subnormal, 1 / Limits::epsilon(), Number{1}));
    const Bits biased = (x + (one - bits_of(std::numbers::sqrt2_v<Number> / 2))) >> shift;
    const auto m = std::bit_cast<Number>(x + one - (biased << shift));
    const Number n = std::bit_cast<Number>(bits_of(rounder<Number>) + biased - (one >> shift)) -
                     chosen(is_subnormal, rounder<Number> + shift, rounder<Number>);
    const Number s = (m - 1) / (m + 1);
    const Number square = s * s;
    Number series = 0;
#pragma GCC unroll 16
    for (std::size_t i = 1; i <= F::log_terms; ++i) {
      series = series * square + Number{2} / static_cast<Number>(2 * (F::log_terms - i) + 1);
    }
    const Number at_edge =
        chosen(given == 0, -Limits::infinity(), chosen(given < 0, Limits::quiet_NaN(), given));
    const Number if_finite = chosen(given > 0, n * std::numbers::ln2_v<Number> + s * series, at_edge);
    values[at] = chosen(given > Limits::max(), given, if_finite);
  }
}

// Clang needs the clones to be declared wherever they are called, so the public functions forward to these.
BN_KERNEL void float_product(MatrixView<float> a, const float* b, const float* starts, float* out,
                             std::size_t width) noexcept {
  has_wide_registers() ? product<64>(a, b, starts, out, width) : product<32>(a, b, starts, out, width);
}
BN_KERNEL void double_product(MatrixView<double> a, const double* b, const double* starts, double* out,
                              std::size_t width) noexcept {
  has_wide_registers() ? product<64>(a, b, starts, out, width) : product<32>(a, b, starts, out, width);
}
BN_KERNEL void float_inner(const float* a, std::size_t a_rows, const float* b, std::size_t b_rows, float* out,
                           std::size_t width) noexcept {
  has_wide_registers() ? inner_products<64>(a, a_rows, b, b_rows, out, width)
                       : inner_products<32>(a, a_rows, b, b_rows, out, width);
}
BN_KERNEL void double_inner(const double* a, std::size_t a_rows, const double* b, std::size_t b_rows,
                            double* out, std::size_t width) noexcept {
  has_wide_registers() ? inner_products<64>(a, a_rows, b, b_rows, out, width)
                       : inner_products<32>(a, a_rows, b, b_rows, out, width);
}
BN_KERNEL void scaled_sum(const double* values, double factor, double* __restrict out,
                          std::size_t count) noexcept {
  for (std::size_t i = 0; i < count; ++i) out[i] += factor * values[i];
}
BN_KERNEL void float_exp(float* values, std::size_t count) noexcept { exponentials(values, count); }
BN_KERNEL void double_exp(double* values, std::size_t count) noexcept { exponentials(values, count); }
BN_KERNEL void float_log(float* values, std::size_t count) noexcept { logarithms(values, count); }
BN_KERNEL void double_log(double* values, std::size_t count) noexcept { logarithms(values, count); }

}  // namespace

void multiply_rows(MatrixView<float> a, const float* b, const float* starts, float* out,
                   std::size_t width) noexcept {
  float_product(a, b, starts, out, width);
}
void multiply_rows(MatrixView<double> a, const double* b, const double* starts, double* out,
                   std::size_t width) noexcept {
  double_product(a, b, starts, out, width);
}
void add_inner_products(const float* a, std::size_t a_rows, const float* b, std::size_t b_rows, float* out,
                        std::size_t width) noexcept {
  float_inner(a, a_rows, b, b_rows, out, width);
}
void add_inner_products(const double* a, std::size_t a_rows, const double* b, std::size_t b_rows, double* out,
                        std::size_t width) noexcept {
  double_inner(a, a_rows, b, b_rows, out, width);
}
void add_scaled(const double* values, double factor, double* out, std::size_t count) noexcept {
  scaled_sum(values, factor, out, count);
}
void exp_each(float* values, std::size_t count) noexcept { float_exp(values, count); }
void exp_each(double* values, std::size_t count) noexcept { double_exp(values, count); }
void log_each(float* values, std::size_t count) noexcept { float_log(values, count); }
void log_each(double* values, std::size_t count) noexcept { double_log(values, count); }

}  // namespace bn
