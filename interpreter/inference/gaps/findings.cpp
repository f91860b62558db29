#include "inference/gaps/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inference/continuous/spread.hpp"
#include "support/numbers.hpp"

namespace bn::gaps {
namespace {

void collect_posterior(const Question& question, Rows rows, const CaseFindings::Posterior& posterior,
                       std::span<const double> shares) {
  const std::size_t settings = shares.size() / rows.size(), stride = question.rows.rows();
  const std::size_t states = question.network.domain(posterior.node).size();
  std::vector<double>& out = *question.answers[posterior.node];
  for (std::size_t position = 0; position < rows.size(); ++position) {
    Mixture mixture;
    for (std::size_t state = 0; state < states; ++state) out[state * stride + rows[position]] = 0;
    for (std::size_t index = position * settings; index < (position + 1) * settings; ++index) {
      if (!(shares[index] > 0)) continue;
      if (states == 0)
        mixture.add(shares[index], {posterior.values[2 * index], posterior.values[2 * index + 1]});
      for (std::size_t state = 0; state < states; ++state) {
        out[state * stride + rows[position]] += shares[index] * posterior.values[index * states + state];
      }
    }
    if (states > 0) continue;
    out[rows[position]] = mixture.spread().mean;
    out[stride + rows[position]] = std::sqrt(mixture.spread().variance);
  }
}

}  // namespace

void Quality::add(const Quality& other) {
  method = std::max(method, other.method);
  grid_error += other.grid_error;
  grid_rows += other.grid_rows;
  samples = std::max(samples, other.samples);
  effective_samples += other.effective_samples;
  sampled_rows += other.sampled_rows;
  doubtful_rows += other.doubtful_rows;
}

void Quality::add_sampled_row(std::size_t drawn, std::span<const double> shares) {
  const double effective = effective_size(shares);
  add({Method::weighting, 0, 0, drawn, effective, 1, effective < enough_samples ? 1U : 0U});
}

Provenance Quality::provenance() const {
  Provenance how{method, samples,
                 sampled_rows > 0 ? effective_samples / static_cast<double>(sampled_rows) : 0};
  if (doubtful_rows > 0) {
    how.remark = fmt::format(
        "{:.3g}% of the sampled rows have under {} effective samples, and are unreliable",
        100 * static_cast<double>(doubtful_rows) / static_cast<double>(sampled_rows), enough_samples);
  } else if (grid_error > 1e-6 * static_cast<double>(grid_rows)) {
    how.remark = fmt::format("on a grid, with an error of up to {:.1g} in an average row's log-likelihood",
                             grid_error / static_cast<double>(grid_rows));
  }
  return how;
}

double effective_size(std::span<const double> shares) {
  const double squares = std::inner_product(shares.begin(), shares.end(), shares.begin(), 0.0);
  return squares > 0 ? 1 / squares : 0;
}

void collect(const Question& question, Rows rows, CaseFindings cases, std::span<const double> shares,
             Findings& findings) {
  const std::size_t settings = shares.size() / rows.size();
  for (auto& [node, points, case_of] : cases.clouds) {
    for (std::size_t point = 0; point < points.rows(); ++point) {
      points.weights[point] *= shares[case_of[point]] * question.weights[rows[case_of[point] / settings]];
    }
    findings.completed.emplace_back(node, std::move(points));
  }
  for (const auto& posterior : cases.posteriors) collect_posterior(question, rows, posterior, shares);
}

std::vector<std::size_t> repeated(Rows rows, std::size_t times) {
  std::vector<std::size_t> all;
  all.reserve(rows.size() * times);
  for (const std::size_t row : rows) all.insert(all.end(), times, row);
  return all;
}

std::vector<double> given_parents(const Conditional& conditional, const Batch& batch) {
  const Domain& domain = *conditional.family().child.domain;
  std::vector<double> out((domain.is_discrete() ? domain.size() : 2) * batch.rows());
  if (domain.is_discrete()) {
    conditional.probabilities(batch, out);
  } else {
    conditional.moments(batch, std::span(out).first(batch.rows()), std::span(out).last(batch.rows()));
  }
  return out;
}

void write_answers(const Question& question, Node target, Rows rows, std::span<const double> posteriors) {
  double* out = question.answers[target]->data();
  for (auto value = posteriors.begin(); value != posteriors.end(); out += question.rows.rows()) {
    for (const std::size_t row : rows) out[row] = *value++;
  }
}

void write_average(const Question& question, Node target, std::size_t row, std::span<const double> by_point,
                   std::span<const double> shares) {
  const std::size_t points = shares.size(), stride = question.rows.rows();
  std::vector<double>& out = *question.answers[target];
  for (std::size_t state = 0; state < question.network.domain(target).size(); ++state) {
    out[state * stride + row] =
        std::transform_reduce(shares.begin(), shares.end(), &by_point[state * points], 0.0);
  }
  if (question.network.domain(target).is_discrete()) return;
  Mixture mixture;
  for (std::size_t point = 0; point < points; ++point) {
    mixture.add(shares[point], {by_point[point], by_point[points + point] * by_point[points + point]});
  }
  out[row] = mixture.spread().mean;
  out[stride + row] = std::sqrt(mixture.spread().variance);
}

std::vector<double> as_certain(const Variable& variable, const Batch& batch) {
  const bool is_discrete = variable.domain->is_discrete();
  std::vector<double> out((is_discrete ? variable.domain->size() : 2) * batch.rows());
  if (!batch.has(variable.node)) return out;
  if (!is_discrete) std::ranges::copy(batch.reals(variable.node), out.begin());
  for (std::size_t row = 0; row < batch.rows() && is_discrete; ++row) {
    const State state = batch.states(variable.node)[row];
    if (state != no_state) out[state * batch.rows() + row] = 1;
  }
  return out;
}

}  // namespace bn::gaps
