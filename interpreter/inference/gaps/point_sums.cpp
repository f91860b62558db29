#include "inference/gaps/point_sums.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/node_sets.hpp"
#include "inference/batches.hpp"
#include "support/kernel.hpp"

namespace bn::gaps {
namespace {

constexpr std::size_t tile = SharedPoints::tile;
constexpr std::size_t tiles_per_batch = 64;

/// A tile with a smaller share of a row is left out of the M step.
constexpr double least_share = 1e-8;

/// Minibatches would be mostly points of next to no weight, so those are merged up to this share of a row.
constexpr double least_trained_share = 1.0 / 16;

BN_KERNEL void add_weights(const RowWeights& row, double* __restrict sums) noexcept {
  const double* weights = row.weights.data();
  for (const std::size_t first : row.tiles) {
#pragma omp simd
    for (std::size_t i = 0; i < tile; ++i) sums[first + i] += weights[i];
    weights += tile;
  }
}

BN_KERNEL void add_moments(const RowWeights& row, double value, const double* means,
                           double* __restrict offsets, double* __restrict squares) noexcept {
  const double* weights = row.weights.data();
  for (const std::size_t first : row.tiles) {
#pragma omp simd
    for (std::size_t i = 0; i < tile; ++i) {
      const double offset = value - means[first + i];
      offsets[first + i] += weights[i] * offset;
      squares[first + i] += weights[i] * offset * offset;
    }
    weights += tile;
  }
}

/// Systematic resampling of the weights below `least`, which keeps their total.
void merge_light(std::span<double> weights, double least, double& owed) {
  for (double& weight : weights) {
    if (weight >= least) continue;
    owed += weight;
    weight = owed >= least ? least : 0;
    owed -= weight;
  }
}

}  // namespace

RowWeights::RowWeights(const SharedPoints::Weighed& row, double weight) {
  for (std::size_t i = 0; i < row.tiles.size(); ++i) {
    const double* const shares = &row.shares[i * tile];
    if (std::reduce(shares, shares + tile) < least_share) continue;
    tiles.push_back(row.tiles[i]);
    weights.insert(weights.end(), shares, shares + tile);
  }
  for (double& share : weights) share *= weight;
}

PointSums::PointSums(const Question& question, const Batch& points, Node node, std::span<const double> means)
    : question_(question),
      points_(points),
      node_(node),
      means_(means),
      is_latent_(points.has(node)),
      is_normal_(!is_latent_ && !question.network.domain(node).is_discrete()),
      sums_((is_latent_   ? 1
             : is_normal_ ? 3
                          : question.network.domain(node).size()) *
            points.rows()) {}

void PointSums::add(std::size_t row, const RowWeights& weights) {
  if (!is_latent_ && !question_.rows.has(node_)) return;
  const double value = is_latent_ ? 0 : question_.rows.value(node_, row);
  if (std::isnan(value)) return;
  const std::size_t count = points_.rows();
  add_weights(weights, &sums_[is_normal_ ? 0 : static_cast<std::size_t>(value) * count]);
  if (is_normal_) add_moments(weights, value, means_.data(), &sums_[count], &sums_[2 * count]);
}

void PointSums::complete(std::span<const std::size_t> tiles, Findings& findings) const {
  const std::size_t count = points_.rows();
  const Estimator estimator = question_.network.conditional(node_)->estimator();
  const double least = least_trained_share * std::reduce(question_.weights.begin(), question_.weights.end()) /
                       static_cast<double>(question_.weights.size());
  std::vector<double> owed(is_normal_ ? 2 : sums_.size() / count, least / 2);
  std::vector<std::size_t> points;
  for (std::size_t done = 0; done < tiles.size(); done += tiles_per_batch) {
    points.resize(std::min(tiles_per_batch, tiles.size() - done) * tile);
    for (std::size_t i = 0; i < points.size(); ++i) points[i] = tiles[done + i / tile] + i % tile;
    for (std::size_t layer = 0; layer < owed.size(); ++layer) {
      std::vector<double> weights(points.size());
      std::ranges::transform(points, weights.begin(), [&](std::size_t point) {
        return is_normal_ ? sums_[point] / 2 : sums_[layer * count + point];
      });
      if (estimator == Estimator::minibatch) merge_light(weights, least, owed[layer]);
      if (std::reduce(weights.begin(), weights.end()) == 0) continue;
      Batch batch(question_.network.conditional(node_)->family(), points.size());
      gather(points_, points, common(batch.nodes(), points_.nodes()), question_.network, batch);
      if (is_normal_) {
        std::ranges::transform(points, batch.reals(node_).begin(),
                               [&](std::size_t point) { return normal_value(point, layer == 0 ? -1 : 1); });
      }
      if (!is_normal_ && !is_latent_) batch.fill(node_, static_cast<double>(layer));
      batch.weights = std::move(weights);
      (estimator == Estimator::gradient ? findings.aligned : findings.completed)
          .emplace_back(node_, std::move(batch));
    }
  }
}

double PointSums::normal_value(std::size_t point, double sds) const {
  const double weight = sums_[point];
  if (weight == 0) return means_[point];
  const double offset = sums_[points_.rows() + point] / weight;
  const double variance = sums_[2 * points_.rows() + point] / weight - offset * offset;
  return means_[point] + offset + sds * std::sqrt(std::max(0.0, variance));
}

}  // namespace bn::gaps
