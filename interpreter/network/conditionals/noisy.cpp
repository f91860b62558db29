#include "network/conditionals/noisy.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "network/conditionals/presence.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

/// log P(effect <= y) for each row of distributions. Summing from the strong end keeps tiny chances exact.
std::vector<double> log_cumulatives(std::span<const double> effects, std::size_t levels) {
  std::vector<double> result(effects.size());
  for (std::size_t start = 0; start < effects.size(); start += levels) {
    double above = 0;
    for (std::size_t y = levels; y-- > 0;) {
      const auto rest = effects.subspan(start, y + 1);
      result[start + y] = above < 0.5 ? std::log1p(-above) : std::log(std::reduce(rest.begin(), rest.end()));
      above += effects[start + y];
    }
  }
  return result;
}

/// [y * rows + row] = log P(child <= y).
std::vector<double> child_log_cumulatives(const IndependentCauses& causes, const Family& family,
                                          const Batch& batch) {
  const std::size_t levels = causes.leak.size();
  const std::size_t rows = batch.rows();
  std::vector<double> sums;
  for (const double leak : log_cumulatives(causes.leak, levels)) sums.insert(sums.end(), rows, leak);
  for (std::size_t i = 0; i < family.parents.size(); ++i) {
    const auto states = batch.states(family.parents[i].node);
    const std::vector<double> logs = log_cumulatives(causes.effects[i], levels);
    for (std::size_t y = 0; y + 1 < levels; ++y) {
      for (std::size_t row = 0; row < rows; ++row) sums[y * rows + row] += logs[states[row] * levels + y];
    }
  }
  return sums;
}

double mass(std::span<const double> logs, std::size_t y, std::size_t rows, std::size_t row) {
  const double upto = logs[y * rows + row];
  if (y == 0 || std::isinf(upto)) return std::exp(upto);
  return std::exp(upto) * std::max(0.0, -std::expm1(logs[(y - 1) * rows + row] - upto));
}

/// From derivatives by log P(effect <= y) to those by the probabilities of the stronger states.
void to_effect_derivatives(std::span<double> derivatives, std::span<const double> effects,
                           std::size_t levels) {
  const std::vector<double> logs = log_cumulatives(effects, levels);
  for (std::size_t start = 0; start < effects.size(); start += levels) {
    double below = 0;
    for (std::size_t at = start; at < start + levels; ++at) {
      const double by_log = std::exchange(derivatives[at], below);
      if (by_log != 0) below -= by_log * std::exp(-logs[at]);
    }
  }
}

}  // namespace

State Noisy::weakest_state() const { return absent_state(*family().child.domain); }

std::unique_ptr<IndependentCauses> Noisy::idle_causes() const {
  const Domain& domain = *family().child.domain;
  auto causes = std::make_unique<IndependentCauses>();
  causes->by_strength.resize(domain.size());
  std::ranges::iota(causes->by_strength, State{0});
  if (weakest_state() > 0) std::ranges::reverse(causes->by_strength);
  causes->leak.resize(domain.size());
  causes->leak[0] = 1;
  for (const Variable& parent : family().parents) {
    std::vector<double>& effects = causes->effects.emplace_back(parent.domain->size() * domain.size());
    for (std::size_t at = 0; at < effects.size(); at += domain.size()) effects[at] = 1;
  }
  return causes;
}

void Noisy::probabilities(const Batch& batch, std::span<double> out) const {
  const auto causes = independent_causes();
  const std::vector<double> logs = child_log_cumulatives(*causes, family(), batch);
  const std::size_t rows = batch.rows();
  for (std::size_t y = 0; y < causes->leak.size(); ++y) {
    for (std::size_t row = 0; row < rows; ++row)
      out[causes->by_strength[y] * rows + row] = mass(logs, y, rows, row);
  }
}

double Noisy::differentiate(const Batch& batch, IndependentCauses& derivatives) const {
  const auto causes = independent_causes();
  const std::size_t levels = causes->leak.size();
  const std::size_t rows = batch.rows();
  const auto states = batch.states(family().child.node);
  std::vector<double> by_log = child_log_cumulatives(*causes, family(), batch);
  derivatives.leak.assign(levels, 0);
  double total = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t seen = causes->by_strength[states[row]];  // The order is its own inverse.
    const double weight = row_weight(batch, row);
    const double p = weight == 0 ? 1 : mass(by_log, seen, rows, row);
    total += weight * std::log(p);
    for (std::size_t y = 0; y < levels; ++y) {
      double& cell = by_log[y * rows + row];
      cell = y == seen || y + 1 == seen ? (y == seen ? weight : -weight) * std::exp(cell) / p : 0;
      derivatives.leak[y] += cell;
    }
  }
  to_effect_derivatives(derivatives.leak, causes->leak, levels);
  for (std::size_t i = 0; i < family().parents.size(); ++i) {
    const auto parent = batch.states(family().parents[i].node);
    std::vector<double>& sums = derivatives.effects.emplace_back(causes->effects[i].size());
    for (std::size_t y = 0; y + 1 < levels; ++y) {
      for (std::size_t row = 0; row < rows; ++row) sums[parent[row] * levels + y] += by_log[y * rows + row];
    }
    to_effect_derivatives(sums, causes->effects[i], levels);
  }
  return total;
}

void require_discrete_family(const Recipe& recipe, Family& family, const DomainPtr& implied) {
  if (!family.child.domain->is_discrete()) require_child(recipe, family, implied);
  for (const Variable& parent : family.parents) {
    if (!parent.domain->is_stored_as_real()) continue;
    throw Error(
        fmt::format("the causes of a {} need states, and {} has none", recipe.name, name_source(parent.name)),
        "logistic takes real parents");
  }
}

}  // namespace bn
