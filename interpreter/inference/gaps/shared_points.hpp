#pragma once

#include <span>
#include <vector>

#include "inference/gaps/decoder.hpp"
#include "support/dense.hpp"

namespace bn::gaps {

/// Weighted values of a decoder's latent variables, with its outputs' conditionals at each.
class SharedPoints {
 public:
  /// The points come in tiles of this many, which on a grid are neighbours. Most tiles mean nothing to a row.
  static constexpr std::size_t tile = 16;

  /// A trapezoid rule in the normal scores of one or two variables, with this many steps across. Both
  /// counts are multiples of `tile`.
  static SharedPoints grid(const Question& question, const Decoder& decoder, std::size_t steps);
  static SharedPoints sample(const Question& question, const Decoder& decoder, std::size_t count);

  const Batch& points() const { return points_; }

  /// Of decoder.outputs[index], laid out like a question's answer.
  std::span<const double> posterior(std::size_t index) const { return posteriors_[index]; }

  /// A row's posterior.
  struct Weighed {
    std::vector<std::size_t> tiles;  ///< The first point of each that has any share, rising.
    std::vector<double> shares;      ///< For each point of those.
    double log_likelihood = 0;
  };
  std::vector<Weighed> weigh(Rows rows) const;

  /// A share for every point.
  std::vector<double> all_shares(const Weighed& row) const;

  /// On a grid: how far the rule of twice the step is from this one, plus the share at the rim.
  double error(const Weighed& row) const;

 private:
  SharedPoints(const Question& question, const Decoder& decoder, std::size_t count);
  void tabulate();
  void store(std::size_t term, std::span<const double> values);

  const Question& question_;
  const Decoder& decoder_;
  Batch points_;
  std::vector<double> log_prior_;
  std::vector<double> coarse_weights_, rim_weights_;
  std::vector<std::vector<double>> posteriors_;

  // A row's log weight at a point is a sum of terms. The first is the prior's. A discrete output has one for
  // each state, and a Normal one has the log of its peak, its mean and 1 / sd.
  std::vector<std::size_t> first_terms_;  // by output, and then their number
  AlignedVector<double> terms_;           // [(tile * terms + term) * tile's size + point]
  AlignedVector<double> bounds_;  // each term's greatest in each tile, with tiles in the place of points
};

}  // namespace bn::gaps
