#pragma once

#include <span>
#include <vector>

#include "learning/estimators/minibatches.hpp"

namespace bn {

/// Minibatch Adam with weight decay, in single precision. Its result is a running average of the weights,
/// which cancels the noise of the steps.
class Adam {
 public:
  /// `l2` and penalty() are for an average row.
  Adam(const Layered& conditional, const Packs& packs, const LayerBlocks& start, double l2);

  /// The steps in an epoch over this many packs.
  static std::size_t epoch_steps(std::size_t packs);

  /// Takes `steps` more, on minibatches of `packs`, which it shuffles for each epoch. The average forgets
  /// over about `memory` steps.
  void train(std::span<std::size_t> packs, std::size_t steps, double rate, double memory, Random& random,
             const Context& context);

  /// Moves the weights of both to their mean.
  void meet(Adam& other);

  // Of the averaged weights.
  double log_likelihood(std::span<const std::size_t> packs);
  double penalty() const;
  LayerBlocks blocks() const;

 private:
  template <typename Number>
  std::vector<Number*> pointers(std::vector<float>& all) const;

  /// Forward, leaving the derivatives in the outputs.
  double pass(std::span<const float* const> blocks, std::span<const std::size_t> packs);

  const Packs& packs_;
  std::size_t states_;
  Perceptron<float> perceptron_;
  Packs::Targets targets_;
  std::vector<std::size_t> starts_;  // of each block, and the end
  std::vector<float> weights_, l2_, gradient_, mean_, square_, average_;
  double steps_ = 0;
  std::size_t packs_left_ = 0;  // in this epoch
};

}  // namespace bn
