#include "learning/estimators/trainers.hpp"

#include <algorithm>
#include <array>

namespace bn {
namespace {

// With fewer steps in an epoch, progress is bound by their number and not by their noise.
constexpr std::size_t least_steps_to_share = 256;

constexpr std::size_t steps_apart = 32;

std::size_t copy_count(std::size_t packs) { return Adam::epoch_steps(packs) < least_steps_to_share ? 1 : 2; }

std::span<const std::size_t> part_of(std::span<const std::size_t> packs, std::size_t index,
                                     std::size_t parts) {
  return packs.first(packs.size() * (index + 1) / parts).subspan(packs.size() * index / parts);
}

}  // namespace

Trainers::Trainers(const Layered& conditional, const Packs& packs, std::span<const std::size_t> training,
                   const LayerBlocks& start, double l2, Random& random, const Context& context)
    : training_weight_(packs.weight(training)), context_(context) {
  const std::size_t count = copy_count(training.size());
  for (std::size_t i = 0; i < count; ++i) {
    const auto own = part_of(training, i, count);
    copies_.push_back(
        {Adam(conditional, packs, start, l2 / training_weight_), {own.begin(), own.end()}, Random(random())});
  }
}

std::size_t Trainers::epoch_steps(std::size_t packs) { return Adam::epoch_steps(packs / copy_count(packs)); }

void Trainers::train(std::size_t steps, double rate) {
  const double memory = std::max(20.0, static_cast<double>(steps) / 2);
  for (std::size_t done = 0; done < steps; done += steps_apart) {
    parallel_for(context_, copies_.size(), [&](std::size_t i, std::size_t) {
      auto& [adam, packs, random] = copies_[i];
      adam.train(packs, std::min(steps_apart, steps - done), rate, memory, random, context_);
    });
    if (copies_.size() > 1) copies_[0].adam.meet(copies_[1].adam);
  }
}

double Trainers::log_likelihood(std::span<const std::size_t> packs) {
  std::array<double, 2> parts{};
  parallel_for(context_, copies_.size(), [&](std::size_t i, std::size_t) {
    parts[i] = copies_[i].adam.log_likelihood(part_of(packs, i, copies_.size()));
  });
  return parts[0] + parts[1];
}

}  // namespace bn
