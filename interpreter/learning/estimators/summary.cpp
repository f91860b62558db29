#include "learning/estimators/summary.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "network/conditionals/inputs.hpp"

namespace bn {
namespace {

/// Visits the value and the weight of each cell that has both.
void for_each_cell(const Variable& variable, std::span<const Batch> rows, const auto& visit) {
  const std::vector<double>& numbers = variable.domain->numbers();
  for (const Batch& batch : rows) {
    if (!batch.has(variable.node)) continue;
    const auto each = [&](auto cells, const auto& value_of) {
      for (std::size_t row = 0; row < cells.size(); ++row) {
        const double value = value_of(cells[row]);
        if (const double weight = row_weight(batch, row); weight > 0 && !std::isnan(value))
          visit(value, weight);
      }
    };
    if (variable.domain->is_discrete()) {
      each(batch.states(variable.node),
           [&](State state) { return state < numbers.size() ? numbers[state] : NAN; });
    } else {
      each(batch.reals(variable.node), std::identity());
    }
  }
}

/// Two passes, the second of which also corrects the rounding of the first.
MeanAndSd spread_by(const auto& for_each) {
  double total = 0;
  double sum = 0;
  for_each([&](double value, double weight) {
    total += weight;
    sum += weight * value;
  });
  if (total == 0) return {0, 1};
  const double mean = sum / total;
  double drift = 0;
  double squares = 0;
  for_each([&](double value, double weight) {
    drift += weight * (value - mean);
    squares += weight * (value - mean) * (value - mean);
  });
  drift /= total;
  return {mean + drift, std::sqrt(std::max(0.0, squares / total - drift * drift))};
}

}  // namespace

MeanAndSd spread_of(const Variable& variable, std::span<const Batch> rows) {
  return checked_spread(spread_by([&](const auto& visit) { for_each_cell(variable, rows, visit); }),
                        variable);
}

MeanAndSd checked_spread(MeanAndSd spread, const Variable& variable) {
  if (!std::isfinite(spread.mean + spread.sd))
    fail("the values of {} are too large to square", variable.name);
  return spread;
}

bool is_constant(MeanAndSd spread) { return spread.sd <= 1e-14 * std::abs(spread.mean); }

double usable_scale(MeanAndSd spread) {
  return is_constant(spread) ? std::max(1.0, std::abs(spread.mean)) : spread.sd;
}

double sd_floor(MeanAndSd spread) { return least_sd_share * usable_scale(spread); }

ColumnSummary summarise(const Variable& variable, std::span<const Batch> rows,
                        std::span<const Batch> all_rows) {
  ColumnSummary summary{
      .values = spread_of(variable, rows), .logarithms = {0, 1}, .least = infinite, .greatest = -infinite};
  summary.floor = sd_floor(all_rows.data() == rows.data() ? summary.values : spread_of(variable, all_rows));
  summary.is_at_floor = summary.values.sd < summary.floor;
  summary.values.sd = std::max(summary.values.sd, summary.floor);
  for_each_cell(variable, rows, [&](double value, double) {
    summary.least = std::min(summary.least, value);
    summary.greatest = std::max(summary.greatest, value);
  });
  if (summary.least > summary.greatest) summary.least = -(summary.greatest = 1);
  if (summary.least > 0) {
    summary.logarithms = spread_by([&](const auto& visit) {
      for_each_cell(variable, rows, [&](double value, double weight) { visit(std::log(value), weight); });
    });
    summary.logarithms.sd = std::max(summary.logarithms.sd, least_sd_share);
  }
  return summary;
}

MeanAndSd standardisation(const Variable& variable, std::span<const Batch> rows, Scales scales) {
  const MeanAndSd spread = spread_of(variable, rows);
  const bool is_given = !scales.empty() && scales[variable.node] > 0;
  return {spread.mean, is_given ? scales[variable.node] : usable_scale(spread)};
}

std::vector<MeanAndSd> input_spreads(std::span<const Variable> parents, std::span<const Batch> rows,
                                     Scales scales) {
  std::vector<MeanAndSd> spreads;
  for (const Variable& parent : parents) {
    if (!parent.domain->is_discrete()) {
      spreads.push_back(standardisation(parent, rows, scales));
      continue;
    }
    std::vector<double> counts(std::max<std::size_t>(2, parent.domain->size()), 1e-9);
    for (const Batch& batch : rows) {
      if (!batch.has(parent.node)) continue;
      const auto states = batch.states(parent.node);
      for (std::size_t row = 0; row < states.size(); ++row) {
        if (states[row] != no_state) counts[states[row]] += row_weight(batch, row);
      }
    }
    const double total = std::reduce(counts.begin(), counts.end());
    for (const double count : std::span(counts).last(input_count(parent)))
      spreads.push_back({count / total, 0.5});
  }
  return spreads;
}

}  // namespace bn
