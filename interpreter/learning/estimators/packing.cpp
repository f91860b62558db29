#include "learning/estimators/packing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "network/conditionals/parametric.hpp"

namespace bn {

using Kind = Parameter::Kind;

Packing::Packing(std::span<const Job> jobs, const Frozen& frozen, const EstimateOptions& options)
    : l2_(options.l2.value_or(usual_l2)), smoothing_(options.smoothing) {
  for (const Job& job : jobs) {
    const std::vector<ParameterPtr>& blocks = job.conditional->parameters();
    for (const ParameterPtr& block : blocks) {
      if (frozen.contains(block.get()) || !offsets_.emplace(block.get(), size()).second) continue;
      blocks_.push_back(block);
      // The vectors and matrices of a formula have no penalty unless one is asked for.
      const bool is_penalised = options.l2 && !block->name.empty() && !block->shape.empty();
      kinds_.insert(kinds_.end(), cell_count(block->shape), is_penalised ? Kind::weights : Kind::free);
    }
    for (const CellRun& run : constrained_cells(*job.conditional)) {
      const auto start = offset(blocks[run.slot]);
      for (std::size_t i = 0, count = cell_count(run.shape); start && i < count; ++i) {
        const std::size_t cell = *start + run.first + i;
        kinds_[cell] = std::max(kinds_[cell], run.kind);
        if (run.kind == Kind::rows && i % run.shape.back() == 0) rows_[cell] = run.shape.back();
      }
    }
  }
}

std::optional<std::size_t> Packing::offset(const ParameterPtr& block) const {
  const auto found = offsets_.find(block.get());
  return found == offsets_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<double> Packing::gather(const Replacements& blocks) const {
  std::vector<double> values;
  for (const ParameterPtr& block : blocks_) values.append_range(blocks[block]->values);
  return values;
}

Replacements Packing::scatter(std::span<const double> values) const {
  Replacements result;
  for (const ParameterPtr& block : blocks_) {
    const auto own = values.subspan(*offset(block), cell_count(block->shape));
    result.set(block, {own.begin(), own.end()});
  }
  return result;
}

std::vector<double> Packing::to_free(std::vector<double> values, double margin) const {
  for (std::size_t cell = 0; cell < size(); ++cell) {
    double& value = values[cell];
    if (kinds_[cell] == Kind::positive) {
      value = std::log(value > 0 ? value : 1);
    } else if (is_bounded(cell)) {
      const double p = std::clamp(value, margin, 1 - margin);
      value = std::log(kinds_[cell] == Kind::rows ? p : p / (1 - p));
    }
  }
  return values;
}

std::vector<double> Packing::to_values(std::span<const double> free) const {
  std::vector<double> values(free.begin(), free.end());
  for (std::size_t cell = 0; cell < size(); ++cell) {
    if (kinds_[cell] == Kind::positive) values[cell] = std::exp(free[cell]);
    if (kinds_[cell] == Kind::probability) values[cell] = 1 / (1 + std::exp(-free[cell]));
  }
  for (const auto& [first, width] : rows_) {
    const auto row = std::span(values).subspan(first, width);
    const double greatest = std::ranges::max(row);
    double sum = 0;
    for (double& p : row) sum += p = std::exp(p - greatest);
    for (double& p : row) p /= sum;
  }
  return values;
}

void Packing::to_free_derivatives(std::span<const double> values, std::span<double> derivatives) const {
  for (const auto& [first, width] : rows_) {
    const auto row = derivatives.subspan(first, width);
    const double average = std::inner_product(row.begin(), row.end(), &values[first], 0.0);
    for (double& derivative : row) derivative -= average;
  }
  for (std::size_t cell = 0; cell < size(); ++cell) {
    if (is_bounded(cell))
      derivatives[cell] *= values[cell] * (kinds_[cell] == Kind::probability ? 1 - values[cell] : 1);
  }
}

double Packing::penalty(std::span<const double> values, std::span<double> derivatives) const {
  double total = 0;
  for (std::size_t cell = 0; cell < size(); ++cell) {
    const double value = values[cell];
    double slope = l2_at(cell) * value;
    total += slope * value / 2;
    if (smoothing_ > 0 && kinds_[cell] >= Kind::probability) {
      const bool has_complement = kinds_[cell] == Kind::probability;
      total -= smoothing_ * std::log(has_complement ? value * (1 - value) : value);
      slope = (has_complement ? smoothing_ / (1 - value) : 0) - smoothing_ / value;
    }
    if (!derivatives.empty()) derivatives[cell] += slope;
  }
  return total;
}

std::string Packing::penalty_text() const {
  return std::ranges::contains(kinds_, Kind::weights) ? l2_text(l2_) : "";
}

}  // namespace bn
