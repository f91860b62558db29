#include "network/conditionals/perceptron.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "network/conditionals/special_functions.hpp"
#include "support/dense.hpp"
#include "support/kernel.hpp"

namespace bn {
namespace {

// The loops here call the kernels on pieces of this many rows, which fit on the stack.
constexpr std::size_t piece = 256;

template <typename Number>
BN_INLINE void activate_units(Activation activation, Number* units, std::size_t count) {
  if (activation == Activation::relu) {
    for (std::size_t i = 0; i < count; ++i) units[i] = units[i] < 0 ? 0 : units[i];
    return;
  }
  // tanh(x) = 2 sigmoid(2 x) - 1
  const Number scale = activation == Activation::tanh ? 2 : 1;
  for (std::size_t i = 0; i < count; ++i) units[i] *= -scale;
  exp_each(units, count);
  for (std::size_t i = 0; i < count; ++i) units[i] = scale / (1 + units[i]) - (scale - 1);
}

/// Replaces each unit's value by the derivative by its sum.
template <typename Number>
BN_INLINE void pass_back_units(Activation activation, Number* __restrict units, const Number* incoming,
                               std::size_t count) {
  if (activation == Activation::relu) {
    for (std::size_t i = 0; i < count; ++i) {
      const Number derivative = incoming[i];
      units[i] = units[i] == 0 ? 0 : derivative;
    }
  } else if (activation == Activation::tanh) {
    for (std::size_t i = 0; i < count; ++i) units[i] = incoming[i] * (1 - units[i] * units[i]);
  } else {
    for (std::size_t i = 0; i < count; ++i) units[i] = incoming[i] * units[i] * (1 - units[i]);
  }
}

/// With m the logit of the state that was seen, log p = min(m, 0) - log(1 + exp(-|m|)).
template <typename Number>
BN_INLINE double two_class_piece(Number* __restrict logits, const State* targets, const Number* weights,
                                 std::size_t rows) {
  std::array<Number, piece> odds, logs;
  for (std::size_t row = 0; row < rows; ++row) odds[row] = -std::abs(logits[row]);
  exp_each(odds.data(), rows);
  for (std::size_t row = 0; row < rows; ++row) logs[row] = 1 + odds[row];
  log_each(logs.data(), rows);
  std::array<Number, dense_lanes> totals{};
  for (std::size_t first = 0; first < rows; first += dense_lanes) {
    for (std::size_t lane = 0; lane < dense_lanes; ++lane) {
      const std::size_t row = first + lane;
      const auto sign = static_cast<Number>(2 * targets[row] - 1);
      const Number margin = sign * logits[row];
      const Number agrees = std::copysign(Number{0.5}, margin) + Number{0.5};
      totals[lane] += weights[row] * (margin * (1 - agrees) - logs[row]);
      logits[row] = weights[row] * sign * (agrees * odds[row] + (1 - agrees)) / (1 + odds[row]);
    }
  }
  double total = 0;
  for (const Number part : totals) total += part;
  return total;
}

BN_KERNEL void activate(Activation activation, float* units, std::size_t count) noexcept {
  activate_units(activation, units, count);
}
BN_KERNEL void activate(Activation activation, double* units, std::size_t count) noexcept {
  activate_units(activation, units, count);
}
BN_KERNEL void pass_back(Activation activation, float* units, const float* incoming,
                         std::size_t count) noexcept {
  pass_back_units(activation, units, incoming, count);
}
BN_KERNEL void pass_back(Activation activation, double* units, const double* incoming,
                         std::size_t count) noexcept {
  pass_back_units(activation, units, incoming, count);
}
BN_KERNEL double two_classes(float* logits, const State* targets, const float* weights,
                             std::size_t rows) noexcept {
  return two_class_piece(logits, targets, weights, rows);
}
BN_KERNEL double two_classes(double* logits, const State* targets, const double* weights,
                             std::size_t rows) noexcept {
  return two_class_piece(logits, targets, weights, rows);
}

/// Softmax in place, for `rows` <= piece of them. Leaves each row's log of the sum of exponentials.
template <typename Number>
void softmax_piece(Number* cells, std::size_t count, std::size_t width, std::size_t rows, Number* log_sums) {
  std::array<Number, piece> greatest, sums{};
  std::copy_n(cells, rows, greatest.begin());
  for (Number* unit = cells; unit < cells + count * width; unit += width) {
    for (std::size_t row = 0; row < rows; ++row) greatest[row] = std::max(greatest[row], unit[row]);
  }
  for (Number* unit = cells; unit < cells + count * width; unit += width) {
    for (std::size_t row = 0; row < rows; ++row) unit[row] -= greatest[row];
    exp_each(unit, rows);
    for (std::size_t row = 0; row < rows; ++row) sums[row] += unit[row];
  }
  for (Number* unit = cells; unit < cells + count * width; unit += width) {
    for (std::size_t row = 0; row < rows; ++row) unit[row] /= sums[row];
  }
  if (log_sums == nullptr) return;
  log_each(sums.data(), rows);
  for (std::size_t row = 0; row < rows; ++row) log_sums[row] = greatest[row] + sums[row];
}

}  // namespace

template <typename Number>
Perceptron<Number>::Perceptron(const Architecture& architecture, std::size_t most_width)
    : architecture_(architecture), ones_(most_width, 1) {
  for (const std::size_t size : architecture.sizes) units_.emplace_back(size * most_width);
}

template <typename Number>
Number* Perceptron<Number>::forward(std::span<const Number* const> blocks, std::size_t width) {
  const std::size_t layers = architecture_.layers();
  for (std::size_t layer = 0; layer < layers; ++layer) {
    const std::size_t from = architecture_.sizes[layer];
    const std::size_t to = architecture_.sizes[layer + 1];
    Number* const units = units_[layer + 1].data();
    multiply_rows(MatrixView<Number>{blocks[layers + layer], to, from, from, 1}, units_[layer].data(),
                  blocks[layer], units, width);
    if (layer + 1 < layers) activate(architecture_.activation, units, to * width);
  }
  return units_.back().data();
}

template <typename Number>
void Perceptron<Number>::backward(std::span<const Number* const> blocks, std::span<Number* const> gradient,
                                  std::size_t width) {
  const std::size_t layers = architecture_.layers();
  for (std::size_t layer = layers; layer-- > 0;) {
    const std::size_t from = architecture_.sizes[layer];
    const std::size_t to = architecture_.sizes[layer + 1];
    const Number* by_sums = units_[layer + 1].data();
    add_inner_products(ones_.data(), 1, by_sums, to, gradient[layer], width);
    add_inner_products(by_sums, to, units_[layer].data(), from, gradient[layers + layer], width);
    if (layer == 0) break;
    if (incoming_.size() < from * width) incoming_.resize(from * width);
    multiply_rows(MatrixView<Number>{blocks[layers + layer], from, to, 1, from}, by_sums, nullptr,
                  incoming_.data(), width);
    pass_back(architecture_.activation, units_[layer].data(), incoming_.data(), from * width);
  }
}

std::size_t output_count(const Domain& child) {
  return !child.is_discrete() ? 2 : child.size() == 2 ? 1 : child.size();
}

void logits_to_probabilities(double* cells, std::size_t states, std::size_t width) {
  if (states == 2) {
    for (std::size_t row = 0; row < width; ++row) cells[width + row] = std::exchange(cells[row], -cells[row]);
    return activate(Activation::sigmoid, cells, 2 * width);
  }
  for (std::size_t first = 0; first < width; first += piece) {
    softmax_piece<double>(cells + first, states, width, std::min(piece, width - first), nullptr);
  }
}

template <typename Number>
double class_derivatives(Number* outputs, std::size_t states, const State* targets, const Number* weights,
                         std::size_t width) {
  double total = 0;
  for (std::size_t first = 0; first < width;
       first += piece, outputs += piece, targets += piece, weights += piece) {
    const std::size_t rows = std::min(piece, width - first);
    if (states == 2) {
      total += two_classes(outputs, targets, weights, rows);
      continue;
    }
    std::array<Number, piece> seen, log_sums;
    for (std::size_t row = 0; row < rows; ++row) seen[row] = outputs[targets[row] * width + row];
    softmax_piece(outputs, states, width, rows, log_sums.data());
    for (Number* unit = outputs; unit < outputs + states * width; unit += width) {
      for (std::size_t row = 0; row < rows; ++row) unit[row] *= -weights[row];
    }
    for (std::size_t row = 0; row < rows; ++row) {
      total += weights[row] * (seen[row] - log_sums[row]);
      outputs[targets[row] * width + row] += weights[row];
    }
  }
  return total;
}

template <typename Number>
double normal_derivatives(Number* outputs, const Number* targets, const Number* weights, std::size_t width) {
  Number* const log_sds = outputs + width;
  double total = 0;
  for (std::size_t first = 0; first < width; first += piece) {
    const std::size_t rows = std::min(piece, width - first);
    std::array<Number, piece> precisions;
    for (std::size_t row = 0; row < rows; ++row) precisions[row] = -log_sds[first + row];
    exp_each(precisions.data(), rows);
    for (std::size_t row = first; row < first + rows; ++row) {
      const Number precision = weights[row] == 0 ? 0 : precisions[row - first];
      const Number z = (targets[row] - outputs[row]) * precision;
      total -= weights[row] * (z * z / 2 + log_sds[row] + log_root_two_pi);
      outputs[row] = weights[row] * z * precision;
      log_sds[row] = weights[row] * (z * z - 1);
    }
  }
  return total;
}

template class Perceptron<float>;
template class Perceptron<double>;
template double class_derivatives(float*, std::size_t, const State*, const float*, std::size_t);
template double class_derivatives(double*, std::size_t, const State*, const double*, std::size_t);
template double normal_derivatives(float*, const float*, const float*, std::size_t);
template double normal_derivatives(double*, const double*, const double*, std::size_t);

}  // namespace bn
