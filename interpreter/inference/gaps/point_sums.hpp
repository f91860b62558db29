#pragma once

#include <span>
#include <vector>

#include "inference/gaps/shared_points.hpp"

namespace bn::gaps {

/// A row's weight at the points that matter to the M step.
struct RowWeights {
  RowWeights() = default;
  RowWeights(const SharedPoints::Weighed& row, double weight);

  std::vector<std::size_t> tiles;  ///< Their first points.
  AlignedVector<double> weights;   ///< For each point of those.
};

/// Sums over rows, at each of a decoder's points, that stand for one variable's completed rows: a weight for
/// each state, or for a Normal output the weight and two moments about the point's own mean.
class PointSums {
 public:
  /// `means` are those of a Normal output.
  PointSums(const Question& question, const Batch& points, Node node, std::span<const double> means);

  void add(std::size_t row, const RowWeights& weights);

  /// Adds the completed rows at the points of these tiles. Each batch has one value of the variable at each
  /// of some points, and other variables' batches have the same points.
  void complete(std::span<const std::size_t> tiles, Findings& findings) const;

 private:
  /// This many sds from the mean of the rows' values at the point.
  double normal_value(std::size_t point, double sds) const;

  const Question& question_;
  const Batch& points_;
  Node node_;
  std::span<const double> means_;
  bool is_latent_, is_normal_;
  AlignedVector<double> sums_;  // [state or moment * points + point]
};

}  // namespace bn::gaps
