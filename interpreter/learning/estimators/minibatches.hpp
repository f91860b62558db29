#pragma once

#include <span>
#include <vector>

#include "learning/estimators/starts.hpp"
#include "support/dense.hpp"

namespace bn {

/// Standardised rows in single precision, shuffled once into packs of dense_lanes rows. A minibatch is a few
/// packs, so gathering one is a few copies. Weights are scaled to a mean of 1 over all lanes.
class Packs {
 public:
  /// With `evens_out`, a heavy row is split into copies, so that it does not swamp its minibatch.
  Packs(const Family& family, std::span<const Batch> rows, const Scaling& scaling, bool evens_out,
        Random& random, const Context& context);

  std::size_t size() const { return packs_; }
  std::size_t rows() const { return rows_; }
  double mean_weight() const { return mean_weight_; }
  double weight(std::span<const std::size_t> packs) const;

  /// A block of rows for a Perceptron.
  struct Targets {
    std::vector<State> states;
    std::vector<float> values, weights;
  };
  void gather(std::span<const std::size_t> packs, float* inputs, Targets& targets) const;

 private:
  void store(const Family& family, const Batch& batch, const Scaling& scaling,
             std::span<const std::uint32_t> copies, const std::size_t* places);

  std::size_t inputs_;
  std::size_t packs_;
  std::size_t rows_;
  double mean_weight_;
  std::vector<float> cells_;  // [(pack * inputs + input) * dense_lanes + lane]
  Targets targets_;
};

}  // namespace bn
