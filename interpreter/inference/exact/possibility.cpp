#include "inference/exact/possibility.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "graph/node_sets.hpp"
#include "inference/exact/problem.hpp"
#include "inference/relevance.hpp"
#include "support/error.hpp"

namespace bn::exact {
namespace {

constexpr std::size_t witness_rows = 32;
constexpr std::size_t memory_for_blame = 16 << 20;  // the search for the culprits must stay quick
constexpr std::size_t nodes_for_blame = 2'000'000;  // summed over its trials

bool is_usable(const ConditionalPtr& conditional) { return conditional && conditional->has_numbers(); }

/// Whether some setting of its parents may rule out the observation.
bool may_be_ruled_out(const Network& network, const Observation& observation) {
  const ConditionalPtr& conditional = network.conditional(observation.node);
  if (!is_usable(conditional)) return false;
  const auto table = conditional->stored_table();
  const std::size_t width = network.domain(observation.node).size();
  for (auto cell = table.empty() ? 0 : static_cast<std::size_t>(observation.value); cell < table.size();
       cell += width) {
    if (table[cell] == 0) return true;
  }
  return table.empty();
}

/// The doubtful evidence among `separated`, and its ancestors through hidden variables. Leaving out a factor
/// that is never zero does not change whether a product can be positive.
Nodes doubtful_families(const Query& query, NodeSpan separated) {
  const Network& network = query.network;
  std::vector<bool> observed(network.size()), wanted(network.size());
  const std::vector<bool> is_separated = membership(network.size(), separated);
  for (const Observation& observation : query.evidence.values) {
    observed[observation.node] = true;
    wanted[observation.node] = is_separated[observation.node] && may_be_ruled_out(network, observation);
  }
  for (const auto& [node, weights] : query.evidence.likelihoods) {
    if (std::ranges::count(weights, 0.0) > 0) wanted[node] = true;
  }
  Nodes families;
  for (auto node = separated.rbegin(); node != separated.rend(); ++node) {
    if (!wanted[*node]) continue;
    families.push_back(*node);
    for (const Node parent : network.graph().parents(*node))
      wanted[parent] = wanted[parent] || !observed[parent];
  }
  std::ranges::reverse(families);
  return families;
}

/// Whether one of a few forward samples agrees with the evidence, which proves it possible at any width.
bool has_witness(const Query& query, NodeSpan families) {
  const Network& network = query.network;
  if (!std::ranges::all_of(families, [&](Node node) { return is_usable(network.conditional(node)); }))
    return false;
  Batch batch(network.variables(joined(families, evidence_nodes(query.evidence))), witness_rows);
  std::vector<bool> observed(network.size()), agrees(witness_rows, true);
  for (const auto& [node, value] : query.evidence.values) {
    batch.fill(node, value);
    observed[node] = true;
  }
  Random random(default_seed);
  std::vector<double> logs(witness_rows);
  for (const Node node : families) {
    if (!observed[node]) {
      network.conditional(node)->sample(batch, random);
      continue;
    }
    network.conditional(node)->log_density(batch, logs);
    for (std::size_t row = 0; row < witness_rows; ++row)
      agrees[row] = agrees[row] && std::isfinite(logs[row]);
  }
  const std::vector<bool> is_drawn = membership(network.size(), families);
  for (const auto& [node, weights] : query.evidence.likelihoods) {
    for (std::size_t row = 0; row < witness_rows && is_drawn[node]; ++row) {
      agrees[row] = agrees[row] && weights[batch.states(node)[row]] > 0;
    }
  }
  return std::ranges::contains(agrees, true);
}

bool has_mass(const Query& query, NodeSpan families) {
  Problem problem(query, families, Problem::Missing::allows_every_state);
  problem.prepare({});
  return !problem.solve().mass.is_zero();
}

bool is_possible(const Query& query, NodeSpan separated) {
  if (separated.empty()) return true;
  const Nodes families = doubtful_families(query, separated);
  if (families.empty()) return true;
  constexpr std::size_t quick_to_sum = 12;
  if (families.size() > quick_to_sum && has_witness(query, families)) return true;
  Query apart = query;
  apart.evidence.conditions.clear();
  try {
    return has_mass(apart, families);
  } catch (const Unsuitable&) {
    if (has_witness(query, families)) return true;
    throw;
  }
}

bool is_proven_impossible(const Query& query) {
  const Relevance relevance = find_relevance(query, {});
  try {
    return !has_mass(query, relevance.bearing) || !is_possible(query, relevance.separated);
  } catch (const Interrupted&) {
    throw;
  } catch (const Error&) {
    return false;
  }
}

/// Drops ever shorter stretches of one list of the evidence, as long as what is left stays impossible.
template <typename Item>
void shorten(Query& query, std::vector<Item>& items, std::size_t& trials_left) {
  for (std::size_t length = std::bit_ceil(items.size()); length > 0; length /= 2) {
    for (std::size_t start = 0; start < items.size() && trials_left > 0; --trials_left) {
      std::vector<Item> before = items;
      items.erase(items.begin() + start, items.begin() + std::min(start + length, items.size()));
      if (is_proven_impossible(query)) continue;
      items = std::move(before);
      start += length;
    }
  }
}

[[noreturn]] void refuse_evidence(const Query& query) {
  const Context frugal{.threads = 1, .memory = memory_for_blame, .stop = query.context.stop};
  Query part{query.network, frugal, query.evidence};
  std::size_t trials_left = std::min<std::size_t>(200, nodes_for_blame / (query.network.size() + 1));
  shorten(part, part.evidence.conditions, trials_left);
  shorten(part, part.evidence.likelihoods, trials_left);
  shorten(part, part.evidence.values, trials_left);
  throw ImpossibleEvidence(
      fmt::format("the evidence {} has probability zero", evidence_text(query.network, part.evidence)));
}

}  // namespace

Nodes bearing_families(const Query& query, NodeSpan targets) {
  Relevance relevance = find_relevance(query, targets);
  if (!is_possible(query, relevance.separated)) refuse_evidence(query);
  return std::move(relevance.bearing);
}

void require_weight(const Query& query, const Total& total) {
  if (total.mass.is_zero()) refuse_evidence(query);
  if (std::isfinite(total.log_scale)) return;
  fail("the evidence {} has an infinite density", evidence_text(query.network, query.evidence));
}

}  // namespace bn::exact
