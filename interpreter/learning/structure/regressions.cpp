#include "learning/structure/regressions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "graph/node_sets.hpp"
#include "learning/estimate.hpp"
#include "network/distributions.hpp"
#include "support/error.hpp"
#include "support/kernel.hpp"

namespace bn {
namespace {

/// A column with less than this share of its variance left is a linear function of the others.
constexpr double collinear = 1e-12;

/// An exact fit is believed with this many rows to spare.
constexpr double least_exact_rows = 10;

/// Enough to end a logistic fit whose classes are separable, and too little to move a likelihood.
constexpr double slight_penalty = 0.01;

/// Up to this many real columns, all of their products are gathered for a set of discrete parents, and serve
/// every family that has those.
constexpr std::size_t most_shared_reals = 24;

/// A scatter is a block for each cell that has rows: their number, then the lower triangle, by rows, of the
/// centred sums of products.
std::size_t triangle(std::size_t size) { return size * (size + 1) / 2; }

BN_KERNEL double dot(const double* first, const double* second, std::size_t size) noexcept {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < size; ++i) sum += first[i] * second[i];
  return sum;
}

/// The triangle for the columns at `places` in a block, with the first `count` of them regressed out.
std::vector<double> regress_out(const double* block, std::span<const std::size_t> places, std::size_t count) {
  const auto product = [&](std::size_t i, std::size_t j) {
    return block[1 + triangle(std::max(places[i], places[j])) + std::min(places[i], places[j])];
  };
  std::vector<double> left(triangle(places.size()));
  for (std::size_t i = 0; i < places.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) left[triangle(i) + j] = product(i, j);
  }
  for (std::size_t k = 0; k < count; ++k) {
    const double pivot = left[triangle(k) + k];
    if (pivot <= collinear * product(k, k)) continue;
    for (std::size_t i = k + 1; i < places.size(); ++i) {
      const double slope = left[triangle(i) + k] / pivot;
      for (std::size_t j = k + 1; j <= i; ++j) left[triangle(i) + j] -= slope * left[triangle(j) + k];
    }
  }
  return left;
}

/// The variance of rounding to the column's finest step. No fit may claim less, or a few tied values would
/// have an infinite likelihood.
double rounding_variance(std::span<const double> column) {
  std::vector<double> sorted(column.begin(), column.end());
  std::ranges::sort(sorted);
  double step = INFINITY;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i] != sorted[i - 1]) step = std::min(step, sorted[i] - sorted[i - 1]);
  }
  return std::isinf(step) ? 1 : step * step / 12;
}

}  // namespace

Regressions::Regressions(const Columns& columns, const Context& context)
    : columns_(columns),
      context_(context),
      place_(columns.size()),
      variance_(columns.size()),
      least_variance_(columns.size()) {
  for (Node column = 0; column < columns.size(); ++column) {
    if (columns.is_discrete(column)) continue;
    place_[column] = reals_.size();
    reals_.push_back(column);
  }
  if (reals_.empty()) return;
  overall_ = scatter({}, reals_);
  parallel_for(context, reals_.size(), [&](std::size_t i, std::size_t) {
    const double variance = variance_[reals_[i]] = overall_[1 + triangle(i) + i] / overall_[0];
    least_variance_[reals_[i]] = std::max(rounding_variance(columns.reals(reals_[i])), collinear * variance);
    if (!std::isfinite(variance) || least_variance_[reals_[i]] == 0) {
      throw Error(fmt::format("the values of {} are too large or too small to be squared",
                              columns.variables()[reals_[i]].name),
                  "give them in other units");
    }
  });
}

std::vector<double> Regressions::scatter(NodeSpan discrete, NodeSpan reals) const {
  context_.check();
  const std::size_t rows = columns_.rows();
  Cells cells = columns_.cells(discrete);
  std::vector<std::uint32_t> sizes = cells.sizes(), next(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), next.begin(), 0U);
  std::vector<std::uint32_t> destination = std::move(cells.of_row);
  for (std::uint32_t& cell : destination) cell = next[cell]++;
  std::erase(sizes, 0);

  // Each column is sorted by cell, and centred within each.
  std::vector<double> centred(rows * reals.size());
  for (std::size_t i = 0; i < reals.size(); ++i) {
    double* values = &centred[i * rows];
    const std::span<const double> column = columns_.reals(reals[i]);
    for (std::size_t row = 0; row < rows; ++row) values[destination[row]] = column[row];
    for (const std::uint32_t size : sizes) {
      const double mean = std::reduce(values, values + size) / size;
      for (const double* end = values + size; values != end; ++values) *values -= mean;
    }
  }
  const std::size_t block = 1 + triangle(reals.size());
  std::vector<double> result(sizes.size() * block);
  for (std::size_t cell = 0; cell < sizes.size(); ++cell) result[cell * block] = sizes[cell];
  parallel_for(context_, reals.size(), [&](std::size_t i, std::size_t) {
    for (std::size_t cell = 0, start = 0; cell < sizes.size(); start += sizes[cell++]) {
      for (std::size_t j = 0; j <= i; ++j) {
        result[cell * block + 1 + triangle(i) + j] =
            dot(&centred[i * rows + start], &centred[j * rows + start], sizes[cell]);
      }
    }
  });
  return result;
}

FamilyFit Regressions::gaussian(Node child, NodeSpan parents) const {
  Nodes discrete, reals;
  reals.reserve(parents.size() + 1);
  for (const Node parent : parents) (columns_.is_discrete(parent) ? discrete : reals).push_back(parent);
  reals.push_back(child);
  const auto coefficients = static_cast<double>(reals.size());
  FamilyFit fit{0, columns_.settings(discrete) * (coefficients + 1)};

  const bool shared = discrete.empty() || reals_.size() <= most_shared_reals;
  const Nodes& gathered = shared ? reals_ : reals;
  std::vector<std::size_t> places(reals.size());
  for (std::size_t i = 0; i < reals.size(); ++i) places[i] = shared ? place_[reals[i]] : i;
  SetCache<>::Entry entry;
  if (!discrete.empty()) {
    Nodes key = discrete;
    key.append_range(gathered);
    entry = scatters_.get(key, [&] { return scatter(discrete, gathered); });
  }
  const std::vector<double>& blocks = entry ? *entry : overall_;
  fit.unused_parameters = fit.parameters;
  for (std::size_t start = 0; start < blocks.size(); start += 1 + triangle(gathered.size())) {
    fit.unused_parameters -= coefficients + 1;
    const double rows = blocks[start] * columns_.row_weight();
    if (rows < coefficients + 0.5) return {-INFINITY, fit.parameters};
    const double residual = regress_out(&blocks[start], places, reals.size() - 1).back() / blocks[start];
    double variance = std::max(residual * rows / (rows - coefficients), least_variance_[child]);
    if (variance == least_variance_[child] && !discrete.empty() && rows < coefficients + least_exact_rows) {
      fit.is_fluke = true;
      variance = std::max(variance, variance_[child]);
    }
    fit.log_likelihood -= rows / 2 * (std::log(2 * std::numbers::pi * variance) + residual / variance);
  }
  return fit;
}

FamilyFit Regressions::logistic(Node child, NodeSpan parents) const {
  Family family{columns_.variables()[child], {}};
  double inputs = 1;
  for (const Node parent : parents) {
    family.parents.push_back(columns_.variables()[parent]);
    inputs += columns_.is_discrete(parent) ? static_cast<double>(columns_.levels(parent) - 1) : 1;
  }
  if (columns_.levels(child) == 1) return {0, 0};
  const auto likelihood = logistic_fits_.get(joined({&child, 1}, parents), [&] {
    const Training training{default_conditional(family), {&columns_.batch(), 1}};
    const EstimateOptions options{.l2 = slight_penalty / columns_.row_weight()};
    return std::vector{estimate({&training, 1}, {}, options, context_).log_likelihood};
  });
  return {likelihood->front() * columns_.row_weight(),
          inputs * static_cast<double>(columns_.levels(child) - 1)};
}

double Regressions::partial_correlation(Node first, Node second, NodeSpan given) const {
  std::vector<std::size_t> places;
  for (const Node column : given) places.push_back(place_[column]);
  places.insert(places.end(), {place_[first], place_[second]});
  const std::vector<double> left = regress_out(overall_.data(), places, given.size());
  const std::size_t at = given.size();
  double correlation = left[triangle(at + 1) + at];
  for (const std::size_t i : {at, at + 1}) {
    const double squares = left[triangle(i) + i];
    if (squares <= collinear * overall_[1 + triangle(places[i]) + places[i]]) return 0;
    correlation /= std::sqrt(squares);
  }
  return std::clamp(correlation, -1.0, 1.0);
}

}  // namespace bn
