#include "learning/estimators/adam.hpp"

#include <algorithm>
#include <cmath>

#include "support/kernel.hpp"

namespace bn {
namespace {

constexpr std::size_t most_batch_packs = 8;
constexpr float mean_memory = 0.9F, square_memory = 0.995F;

// A network can raise its likelihood without end by shrinking the sd at single rows, so the weights of the
// log sd have this many times the penalty.
constexpr float log_sd_penalty = 100;

std::size_t batch_packs(std::size_t packs) {
  return std::min(packs, std::clamp<std::size_t>(packs / 16, 4, most_batch_packs));
}

struct AdamStep {
  float rate, by_rows, square_correction, averaging;
};

/// Climbs the objective of an average row, and clears the gradient.
BN_KERNEL void update(AdamStep step, const float* l2, float* __restrict weights, float* __restrict gradient,
                      float* __restrict mean, float* __restrict square, float* __restrict average,
                      std::size_t count) noexcept {
  constexpr float tiny = 1e-24F;  // These keep idle numbers from becoming subnormal, which is slow.
  constexpr float least_weight = 1e-9F;
  for (std::size_t i = 0; i < count; ++i) {
    const float slope = step.by_rows * gradient[i] - l2[i] * weights[i];
    gradient[i] = 0;
    mean[i] = mean_memory * mean[i] + (1 - mean_memory) * slope + tiny;
    square[i] = square_memory * square[i] + (1 - square_memory) * slope * slope + tiny;
    const float moved =
        weights[i] + step.rate * mean[i] / (std::sqrt(step.square_correction * square[i]) + 1e-7F);
    weights[i] = std::copysign(std::abs(moved) + least_weight, moved);
    average[i] += step.averaging * (weights[i] - average[i]);
  }
}

}  // namespace

Adam::Adam(const Layered& conditional, const Packs& packs, const LayerBlocks& start, double l2)
    : packs_(packs),
      states_(conditional.family().child.domain->size()),
      perceptron_(conditional.architecture(), most_batch_packs * dense_lanes) {
  for (const std::vector<double>& block : start) {
    const bool is_bias = starts_.size() < start.size() / 2;
    starts_.push_back(weights_.size());
    for (const double weight : block) weights_.push_back(static_cast<float>(weight));
    l2_.resize(weights_.size(), is_bias ? 0 : static_cast<float>(l2));
  }
  starts_.push_back(weights_.size());
  for (float& factor : std::span(l2_).last(states_ == 0 ? start.back().size() / 2 : 0))
    factor *= log_sd_penalty;
  average_ = weights_;
  gradient_ = mean_ = square_ = std::vector<float>(weights_.size());
}

std::size_t Adam::epoch_steps(std::size_t packs) { return packs / batch_packs(packs); }

template <typename Number>
std::vector<Number*> Adam::pointers(std::vector<float>& all) const {
  std::vector<Number*> result;
  for (std::size_t i = 0; i + 1 < starts_.size(); ++i) result.push_back(all.data() + starts_[i]);
  return result;
}

double Adam::pass(std::span<const float* const> blocks, std::span<const std::size_t> packs) {
  const std::size_t width = packs.size() * dense_lanes;
  packs_.gather(packs, perceptron_.inputs(), targets_);
  float* const outputs = perceptron_.forward(blocks, width);
  return states_ > 0
             ? class_derivatives(outputs, states_, targets_.states.data(), targets_.weights.data(), width)
             : normal_derivatives(outputs, targets_.values.data(), targets_.weights.data(), width);
}

void Adam::train(std::span<std::size_t> packs, std::size_t steps, double rate, double memory, Random& random,
                 const Context& context) {
  const std::size_t size = batch_packs(packs.size());
  const auto weights = pointers<const float>(weights_);
  const auto gradient = pointers<float>(gradient_);
  for (; steps > 0; --steps) {
    context.check();
    if (packs_left_ < size) {
      std::ranges::shuffle(packs, random);
      packs_left_ = packs.size();
    }
    packs_left_ -= size;
    pass(weights, packs.subspan(packs_left_, size));
    perceptron_.backward(weights, gradient, size * dense_lanes);
    ++steps_;
    const AdamStep step{.rate = static_cast<float>(rate / (1 - std::pow(mean_memory, steps_))),
                        .by_rows = 1 / static_cast<float>(size * dense_lanes),
                        .square_correction = static_cast<float>(1 / (1 - std::pow(square_memory, steps_))),
                        .averaging = static_cast<float>(1 / std::min(memory, 1 + steps_ / 4))};
    update(step, l2_.data(), weights_.data(), gradient_.data(), mean_.data(), square_.data(), average_.data(),
           weights_.size());
  }
}

void Adam::meet(Adam& other) {
  for (const auto numbers : {&Adam::weights_, &Adam::average_}) {
    std::ranges::transform(this->*numbers, other.*numbers, (this->*numbers).begin(),
                           [](float a, float b) { return (a + b) / 2; });
    other.*numbers = this->*numbers;
  }
}

double Adam::log_likelihood(std::span<const std::size_t> packs) {
  const auto blocks = pointers<const float>(average_);
  double total = 0;
  for (std::size_t at = 0; at < packs.size(); at += most_batch_packs) {
    total += pass(blocks, packs.subspan(at, std::min(most_batch_packs, packs.size() - at)));
  }
  return total;
}

double Adam::penalty() const {
  double total = 0;
  for (std::size_t i = 0; i < average_.size(); ++i) total += l2_[i] * average_[i] * average_[i] / 2;
  return total;
}

LayerBlocks Adam::blocks() const {
  LayerBlocks result;
  for (std::size_t i = 0; i + 1 < starts_.size(); ++i) {
    result.emplace_back(average_.data() + starts_[i], average_.data() + starts_[i + 1]);
  }
  return result;
}

}  // namespace bn
