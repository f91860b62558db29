#pragma once

#include <span>
#include <vector>

#include "learning/estimators/adam.hpp"

namespace bn {

/// Trains one network. A step is too short to share between threads, so where rows are many, two copies train
/// on half of them each and meet at their average every few steps. The rows alone decide that, and not the
/// threads.
class Trainers {
 public:
  Trainers(const Layered& conditional, const Packs& packs, std::span<const std::size_t> training,
           const LayerBlocks& start, double l2, Random& random, const Context& context);

  /// The steps that each copy takes in an epoch over this many packs.
  static std::size_t epoch_steps(std::size_t packs);

  void train(std::size_t steps, double rate);

  double log_likelihood(std::span<const std::size_t> packs);
  double penalty() const { return training_weight_ * copies_[0].adam.penalty(); }
  LayerBlocks blocks() const { return copies_[0].adam.blocks(); }

 private:
  struct alignas(64) Copy {
    Adam adam;
    std::vector<std::size_t> packs;
    Random random;
  };

  std::vector<Copy> copies_;
  double training_weight_;
  const Context& context_;
};

}  // namespace bn
