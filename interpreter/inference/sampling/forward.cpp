#include "inference/sampling/forward.hpp"

#include <algorithm>

#include "support/dense.hpp"
#include "support/error.hpp"
#include "support/kernel.hpp"
#include "support/spelling.hpp"

namespace bn::sampling {
namespace {

BN_KERNEL void add_to(double* __restrict sums, const double* __restrict terms, std::size_t count) noexcept {
  for (std::size_t i = 0; i < count; ++i) sums[i] += terms[i];
}

BN_KERNEL void subtract(double* values, double shift, std::size_t count) noexcept {
  for (std::size_t i = 0; i < count; ++i) values[i] -= shift;
}

void perturb(const Conditional& conditional, Batch& batch, Random& random, double spread,
             std::span<double> ratios) {
  const std::size_t size = conditional.family().child.domain->size();
  const auto states = batch.states(conditional.family().child.node);
  const std::vector<State> drawn(states.begin(), states.end());
  std::vector<double> numbers(batch.rows());
  random.fill_uniform(numbers);
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    if (numbers[row] < spread) states[row] = static_cast<State>(random.below(size));
  }
  conditional.log_density(batch, numbers);
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    if (numbers[row] == log_of_zero) states[row] = drawn[row];  // the row stays valid, and its ratio is 0
  }
  exponentiate(numbers, 0);
  const double uniform_part = spread / static_cast<double>(size);
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    ratios[row] *= numbers[row] / ((1 - spread) * numbers[row] + uniform_part);
  }
}

/// Moves some rows far into the tails, with a tail probability that is even in its logarithm.
void stretch(const Conditional& conditional, Batch& batch, Random& random, double spread,
             std::span<double> ratios) {
  constexpr double nearest = 1e-3, farthest = 1e-15;
  const double log_range = std::log(nearest / farthest);
  std::vector<std::size_t> rows;
  std::vector<double> levels;
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    if (random.uniform() >= spread) {
      ratios[row] /= 1 - spread;
      continue;
    }
    const double tail = farthest * std::exp(log_range * random.uniform());
    ratios[row] *= 2 * tail * log_range / spread;
    rows.push_back(row);
    levels.push_back(random.uniform() < 0.5 ? tail : 1 - tail);
  }
  if (rows.empty()) return;
  std::vector<double> values(rows.size());
  conditional.quantile(batch.select(rows), levels, values);
  const auto column = batch.reals(conditional.family().child.node);
  for (std::size_t i = 0; i < rows.size(); ++i) column[rows[i]] = values[i];
}

}  // namespace

void draw_weighted(const Posterior& posterior, Batch& batch, Random& random, std::span<double> log_weights) {
  for (const Term& term : posterior.terms()) {
    if (term.role != Term::Role::evidence) term.conditional->sample(batch, random);
  }
  log_product(posterior, Term::Role::evidence, batch, log_weights);
}

void draw_and_reject(const Posterior& posterior, Batch& batch, Random& random,
                     std::span<double> log_weights) {
  std::ranges::fill(log_weights, 0);
  std::vector<double> cells(batch.rows());
  for (const Term& term : posterior.terms()) {
    if (term.conditional != nullptr) term.conditional->sample(batch, random);
    if (term.role != Term::Role::evidence) continue;
    if (term.conditional != nullptr) {
      const Variable& child = term.conditional->family().child;
      if (child.domain->kind() == Domain::Kind::real && !term.conditional->is_deterministic()) {
        throw Unsuitable(
            fmt::format("rejection cannot condition on the value of {}, since no sample of a real "
                        "variable would match it",
                        name_source(child.name)),
            "use method = weighting, or condition on an interval");
      }
      const double seen = posterior.observed_value(child.node);
      if (child.domain->kind() == Domain::Kind::real) {
        log_density_at(*term.conditional, seen, batch, cells);  // Exactly allows for rounding
      } else {
        read_column(child, batch, cells);
        for (double& cell : cells) cell = cell == seen ? 0 : log_of_zero;
      }
    } else {
      term.log_value(batch, cells);
    }
    if (term.likelihood != nullptr) {  // a row is kept with a chance in proportion to its weight
      exponentiate(cells, std::log(std::ranges::max(term.likelihood->weights)));
      for (double& cell : cells) cell = random.uniform() < cell ? 0 : log_of_zero;
    }
    add_to(log_weights.data(), cells.data(), cells.size());
  }
}

void draw_widely(const Posterior& posterior, Batch& batch, Random& random, Spread spread,
                 std::span<double> ratios) {
  std::ranges::fill(ratios, 1);
  for (const Term& term : posterior.terms()) {
    if (term.role != Term::Role::prior) continue;
    term.conditional->sample(batch, random);
    if (term.conditional->family().child.domain->is_discrete()) {
      if (spread.states > 0) perturb(*term.conditional, batch, random, spread.states, ratios);
    } else if (spread.tails > 0 && !term.conditional->is_deterministic()) {
      stretch(*term.conditional, batch, random, spread.tails, ratios);
    }
  }
}

void draw_barren(const Posterior& posterior, Batch& batch, Random& random) {
  for (const Term& term : posterior.terms()) {
    if (term.role == Term::Role::barren) term.conditional->sample(batch, random);
  }
}

void log_product(const Posterior& posterior, Term::Role role, const Batch& batch, std::span<double> out) {
  std::ranges::fill(out, 0);
  std::vector<double> logs(batch.rows());
  for (const Term& term : posterior.terms()) {
    if (term.role != role) continue;
    term.log_value(batch, logs);
    add_to(out.data(), logs.data(), logs.size());
  }
}

void exponentiate(std::span<double> values, double shift) {
  subtract(values.data(), shift, values.size());
  const auto tail = values.last(values.size() % dense_lanes);
  exp_each(values.data(), values.size() - tail.size());
  for (double& value : tail) value = std::exp(value);
}

}  // namespace bn::sampling
