#include "inference/sampling/tally.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "inference/sampling/forward.hpp"
#include "network/conditionals/table.hpp"
#include "support/error.hpp"
#include "support/kernel.hpp"

namespace bn::sampling {
namespace {

/// 256 independent lanes give a standard error to within 4%. A large tally makes do with 64, and 9%.
constexpr std::size_t many_lanes = 256, few_lanes = 64;
constexpr double large_tally_cells = 4096;

/// Quantiles and curves come from the first million samples, so that memory stays constant.
constexpr std::size_t most_values = 1 << 20;

constexpr std::size_t unrolled = 8;

BN_KERNEL double greatest(const double* values, std::size_t count) noexcept {
  std::array<double, unrolled> best;
  best.fill(log_of_zero);
  std::size_t i = 0;
  for (; i + unrolled <= count; i += unrolled) {
#pragma GCC unroll 8
    for (std::size_t k = 0; k < unrolled; ++k) best[k] = values[i + k] > best[k] ? values[i + k] : best[k];
  }
  for (; i < count; ++i) best[0] = std::max(best[0], values[i]);
  return *std::ranges::max_element(best);
}

/// Adds the weights to their lanes, and returns the sum of their squares.
BN_KERNEL double add_weights(const double* weights, std::size_t count, double* lanes,
                             std::size_t mask) noexcept {
  constexpr std::size_t period = 64;  // a multiple of every number of lanes
  std::array<double, period> sums{}, squares{};
  for (std::size_t first = 0; first < count; first += period) {
    for (std::size_t k = 0; k < std::min(period, count - first); ++k) {
      sums[k] += weights[first + k];
      squares[k] += weights[first + k] * weights[first + k];
    }
  }
  for (std::size_t k = 0; k < period; ++k) lanes[k & mask] += sums[k];
  return std::reduce(squares.begin(), squares.end());
}

template <typename Cell>
void add_cells(std::span<const Cell> cells, const double* weights, double* sums, std::size_t lanes) {
  const std::size_t rows = cells.size();
#pragma GCC unroll 4
  for (std::size_t row = 0; row < rows; ++row) sums[cells[row] * lanes + (row & (lanes - 1))] += weights[row];
}

double cell_count(const std::vector<Variable>& table) { return Family{.parents = table}.settings(); }

}  // namespace

std::vector<Tally> Tally::make(const Measure& measure, std::size_t strands, const Context& context) {
  double cells = 1 + 2 * static_cast<double>(measure.scalars.size());
  for (const auto& table : measure.tables) cells += cell_count(table);
  const std::size_t lanes = cells > large_tally_cells ? few_lanes : many_lanes;
  context.require_memory(cells * static_cast<double>(lanes * sizeof(double)), "counting the samples");
  const std::size_t strand_lanes = std::min(lanes / strands, few_lanes);
  return {strands, Tally(measure, static_cast<std::size_t>(cells), strand_lanes, most_values / strands)};
}

Tally::Tally(const Measure& measure, std::size_t cells, std::size_t lanes, std::size_t value_limit)
    : measure_(&measure),
      lanes_(lanes),
      most_values_(measure.keeps_values ? value_limit : 0),
      sums_(cells * lanes) {}

void Tally::rescale(double log_scale) {
  const double factor = std::exp(log_scale_ - log_scale);
  for (double& sum : sums_) sum *= factor;
  for (WeightedValue& value : values_) value.weight *= factor;
  squared_weights_ *= factor * factor;
  log_scale_ = log_scale;
}

void Tally::add(const Batch& batch, std::span<double> log_weights) {
  rows_ += batch.rows();
  const double heaviest = greatest(log_weights.data(), log_weights.size());
  if (heaviest == log_of_zero) return;
  if (std::isinf(heaviest)) throw Unsuitable("the evidence lies where a density is infinite");
  if (heaviest > log_scale_) rescale(heaviest);
  exponentiate(log_weights, log_scale_);
  const std::span<const double> weights = log_weights;
  squared_weights_ += add_weights(weights.data(), weights.size(), sums(0), lanes_ - 1);
  if (!measure_->scalars.empty()) add_scalars(batch, weights);

  std::size_t first = 1 + 2 * measure_->scalars.size();
  for (const auto& table : measure_->tables) {
    if (table.size() == 1) {
      add_cells(batch.states(table[0].node), weights.data(), sums(first), lanes_);
      first += table[0].domain->size();
    } else {
      add_cells<std::uint32_t>(setting_numbers({.parents = table}, batch), weights.data(), sums(first),
                               lanes_);
      first += static_cast<std::size_t>(cell_count(table));
    }
  }
}

void Tally::add_scalars(const Batch& batch, std::span<const double> weights) {
  std::vector<double> values(batch.rows());
  for (std::size_t scalar = 0; scalar < measure_->scalars.size(); ++scalar) {
    measure_->scalars[scalar](batch, values);
    if (scalar == origins_.size())
      origins_.push_back(values[std::ranges::max_element(weights) - weights.begin()]);
    double *const distances = sums(1 + 2 * scalar), *const squares = sums(2 + 2 * scalar);
    for (std::size_t row = 0; row < values.size(); ++row) {
      const double distance = weights[row] > 0 ? values[row] - origins_[scalar] : 0;
      distances[row & (lanes_ - 1)] += weights[row] * distance;
      squares[row & (lanes_ - 1)] += weights[row] * distance * distance;
    }
    for (std::size_t row = 0; scalar == 0 && row < values.size() && values_.size() < most_values_; ++row) {
      if (weights[row] > 0) values_.push_back({values[row], weights[row]});
    }
  }
}

void Tally::shift_scalar(std::size_t scalar, double origin) {
  origins_.resize(measure_->scalars.size(), origin);
  const double shift = origins_[scalar] - origin;
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    double& distance = sums(1 + 2 * scalar)[lane];
    sums(2 + 2 * scalar)[lane] += shift * (2 * distance + shift * sums_[lane]);
    distance += shift * sums_[lane];
  }
  origins_[scalar] = origin;
}

Summary Tally::summarise(std::span<Tally> strands) {
  Summary summary;
  const Tally& heaviest = *std::ranges::max_element(strands, {}, &Tally::log_scale_);
  for (const Tally& strand : strands) summary.how.samples += strand.rows_;
  summary.log_heaviest_weight = heaviest.log_scale_;
  if (heaviest.log_scale_ == log_of_zero) return summary;

  const std::size_t lanes = heaviest.lanes_;
  double weight = 0, squared_weights = 0;
  for (Tally& strand : strands) {
    strand.rescale(summary.log_heaviest_weight);
    weight += std::reduce(strand.sums(0), strand.sums(0) + lanes);
    squared_weights += strand.squared_weights_;
    summary.values.append_range(strand.values_);
  }
  const auto samples = static_cast<double>(summary.how.samples);
  summary.how.effective_samples = weight * weight / squared_weights;
  summary.log_mean_weight = summary.log_heaviest_weight + std::log(weight / samples);
  summary.relative_weight_error = std::sqrt(std::max(0.0, 1 / summary.how.effective_samples - 1 / samples));

  // A ratio S / W of sums over independent lanes has the variance sum((S_lane - ratio W_lane)^2) / W^2.
  const double groups = std::clamp(samples, 2.0, static_cast<double>(lanes * strands.size()));
  const auto ratio_at = [&](std::size_t index) {
    double total = 0, squares = 0;
    for (Tally& strand : strands) total += std::reduce(strand.sums(index), strand.sums(index) + lanes);
    for (Tally& strand : strands) {
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const double residual = strand.sums(index)[lane] - total / weight * strand.sums_[lane];
        squares += residual * residual;
      }
    }
    return std::pair(total / weight, std::sqrt(squares * groups / (groups - 1)) / weight);
  };

  const Measure& measure = *heaviest.measure_;
  for (std::size_t scalar = 0; scalar < measure.scalars.size(); ++scalar) {
    Moments& moments = summary.scalars.emplace_back();
    const double origin = heaviest.origins_[scalar];
    for (Tally& strand : strands) strand.shift_scalar(scalar, origin);
    std::tie(moments.mean, moments.mean_error) = ratio_at(1 + 2 * scalar);
    moments.mean += origin;
    for (Tally& strand : strands) strand.shift_scalar(scalar, moments.mean);
    std::tie(moments.variance, moments.variance_error) = ratio_at(2 + 2 * scalar);
    moments.variance = std::max(moments.variance, 0.0);
  }
  std::size_t index = 1 + 2 * measure.scalars.size();
  for (const auto& table : measure.tables) {
    Joint& joint = summary.tables.emplace_back();
    for (auto left = static_cast<std::size_t>(cell_count(table)); left > 0; --left) {
      const auto [p, error] = ratio_at(index++);
      joint.p.push_back(std::min(p, 1.0));
      joint.error.push_back(error);
    }
  }
  return summary;
}

}  // namespace bn::sampling
