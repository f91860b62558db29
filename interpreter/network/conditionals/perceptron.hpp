#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "network/domain.hpp"
#include "support/dense.hpp"

// The arithmetic of a multilayer perceptron, in double for inference and in float for training. Units hold a
// block of rows each: cell [unit * width + row], where `width` is a multiple of dense_lanes.
namespace bn {

enum class Activation { tanh, relu, sigmoid };

struct Architecture {
  std::vector<std::size_t> sizes;  ///< The inputs, each hidden layer, and the outputs.
  Activation activation = Activation::tanh;

  std::size_t layers() const { return sizes.size() - 1; }
};

/// A workspace for passes over blocks of up to `most_width` rows. Its `blocks` are each layer's biases, then
/// each layer's weights with a row for each unit.
template <typename Number>
class Perceptron {
 public:
  Perceptron(const Architecture& architecture, std::size_t most_width);

  Number* inputs() { return units_.front().data(); }

  /// From inputs() to the outputs.
  Number* forward(std::span<const Number* const> blocks, std::size_t width);

  /// Once the outputs are replaced by an objective's derivatives by them, adds those by the blocks.
  void backward(std::span<const Number* const> blocks, std::span<Number* const> gradient, std::size_t width);

 private:
  const Architecture& architecture_;
  std::vector<AlignedVector<Number>> units_;
  AlignedVector<Number> incoming_, ones_;
};

/// The outputs for a child: one logit for two states, one for each of more, or a mean and a log sd.
std::size_t output_count(const Domain& child);

/// Replaces logits by probabilities, in place: `cells` has room for a unit for each state.
void logits_to_probabilities(double* cells, std::size_t states, std::size_t width);

/// These replace the outputs by the derivatives of the weighted log-likelihood, and return it. Rows that only
/// pad the block need a weight of 0 and a valid target.
template <typename Number>
double class_derivatives(Number* outputs, std::size_t states, const State* targets, const Number* weights,
                         std::size_t width);
template <typename Number>
double normal_derivatives(Number* outputs, const Number* targets, const Number* weights, std::size_t width);

}  // namespace bn
