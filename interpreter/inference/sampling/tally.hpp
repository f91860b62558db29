#pragma once

#include <functional>
#include <span>
#include <vector>

#include "inference/results.hpp"
#include "inference/sampling/posterior.hpp"

namespace bn::sampling {

/// What a question wants to know of the samples.
struct Measure {
  using Scalar = std::function<void(const Batch& batch, std::span<double> out)>;

  std::vector<std::vector<Variable>> tables;  ///< The joint distribution of each of these lists.
  std::vector<Scalar> scalars;                ///< The mean and variance of each of these.
  bool keeps_values = false;                  ///< Samples of the first scalar, for its quantiles and curve.
};

struct WeightedValue {
  double value;
  double weight;
};

/// What the samples say. An error here is the spread that they show, which is 0 if they all agree.
struct Summary {
  std::vector<Joint> tables;
  std::vector<Moments> scalars;
  std::vector<WeightedValue> values;

  double log_mean_weight = log_of_zero;
  double log_heaviest_weight = log_of_zero;
  double relative_weight_error = 0;  ///< The standard error of the mean weight, over that mean.
  double missed_share = 0;           ///< Of the posterior, in states too rare to have been drawn.
  Provenance how;
};

/// Weighted sums over one strand of samples. Row r of a batch goes to lane r % lanes, and all lanes of all
/// strands are independent: for Markov chains, a row is always the same chain. Their spread gives the errors.
/// It is aligned so that those of two threads share no cache line.
class alignas(64) Tally {
 public:
  /// `strands` tallies, a power of two up to 32. Throws Unsuitable if they do not fit in memory.
  static std::vector<Tally> make(const Measure& measure, std::size_t strands, const Context& context);

  /// Overwrites the weights.
  void add(const Batch& batch, std::span<double> log_weights);

  /// The estimates mean nothing unless some sample had weight.
  static Summary summarise(std::span<Tally> strands);

 private:
  Tally(const Measure& measure, std::size_t cells, std::size_t lanes, std::size_t most_values);

  double* sums(std::size_t index) { return &sums_[index * lanes_]; }
  void rescale(double log_scale);
  void add_scalars(const Batch& batch, std::span<const double> weights);
  void shift_scalar(std::size_t scalar, double origin);

  const Measure* measure_;
  std::size_t lanes_;
  std::size_t most_values_;
  std::size_t rows_ = 0;
  double log_scale_ = log_of_zero;  // of the heaviest sample, whose weight counts as 1
  double squared_weights_ = 0;
  std::vector<double> origins_;  // each scalar is summed as its distance from one of its own values
  std::vector<double>
      sums_;  // by lane: the weights; each scalar's distance and its square; the tables' cells
  std::vector<WeightedValue> values_;
};

}  // namespace bn::sampling
