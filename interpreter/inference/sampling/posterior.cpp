#include "inference/sampling/posterior.hpp"

#include <algorithm>
#include <bit>

#include "graph/node_sets.hpp"
#include "network/batch_rows.hpp"
#include "network/conditionals/table.hpp"
#include "network/conditionals/tabulation.hpp"
#include "support/error.hpp"

namespace bn::sampling {
namespace {

/// A table is many times faster than a formula, so small ones are worked out in advance, within a total.
constexpr double most_cells_each = 1024, most_cells_in_all = 1 << 24;
constexpr double formula_cost = 8;

double cost_of_reading(std::size_t variables) { return 1 + static_cast<double>(variables) / 4; }

/// A condition that is not a number, such as log(X) > 0 where X is negative, does not hold.
bool holds(double truth) { return std::abs(truth) > 0; }

}  // namespace

void Term::log_value(const Batch& batch, std::span<double> out) const {
  if (conditional != nullptr) {
    conditional->log_density(batch, out);
  } else if (likelihood != nullptr) {
    std::vector<double> logs = likelihood->weights;
    for (double& weight : logs) weight = std::log(weight);
    std::ranges::transform(batch.states(likelihood->node), out.begin(),
                           [&](State state) { return logs[state]; });
  } else {
    condition->evaluate(batch, out);
    for (double& value : out) value = holds(value) ? 0 : log_of_zero;
  }
}

double Term::cost() const {
  return conditional != nullptr ? cost_of(*conditional)
                                : (condition != nullptr ? formula_cost : 1) * cost_of_reading(nodes.size());
}

double cost_of(const Conditional& conditional) {
  return (conditional.stored_table().empty() ? formula_cost : 1) *
         cost_of_reading(conditional.family().parents.size());
}

Posterior::Posterior(const Network& network, const Evidence& evidence, NodeSpan targets)
    : Posterior(network, evidence, network.graph().with_ancestors(joined(evidence_nodes(evidence), targets)),
                targets) {}

Posterior::Posterior(const Network& network, const Evidence& evidence, NodeSpan nodes, NodeSpan targets)
    : network_(&network), values_(network.size(), std::nan("")) {
  for (const auto& [node, value] : evidence.values) values_[node] = value;
  std::vector<bool> needed = membership(network.size(), targets);
  std::vector<bool> above_evidence(network.size());
  const auto add = [&](Term term) {
    for (const Node node : term.nodes) {
      needed[node] = true;
      if (term.role != Term::Role::barren) above_evidence[node] = true;
    }
    terms_.push_back(std::move(term));
  };

  for (const Expression& condition : evidence.conditions) {
    add({.nodes = condition.variables(), .condition = &condition});
  }
  const std::vector<bool> included = membership(network.size(), nodes);
  for (const Likelihood& likelihood : evidence.likelihoods) {
    if (included[likelihood.node]) add({.nodes = {likelihood.node}, .likelihood = &likelihood});
  }
  const double most_cells =
      std::min(most_cells_each, most_cells_in_all / static_cast<double>(nodes.size() + 1));
  for (std::size_t i = nodes.size(); i-- > 0;) {
    const Node node = nodes[i];
    if (is_hidden(node) ? !needed[node] : !network.conditional(node)) continue;
    const Conditional& conditional = quickest_form(network.usable_conditional(node), most_cells);
    const auto hidden_role = above_evidence[node] ? Term::Role::prior : Term::Role::barren;
    add({is_hidden(node) ? hidden_role : Term::Role::evidence, conditional.family().nodes(), &conditional});
  }
  std::ranges::reverse(terms_);
  for (Node node = 0; node < network.size(); ++node) {
    if (needed[node]) columns_.push_back(node);
  }
}

const Conditional& Posterior::quickest_form(const Conditional& conditional, double most_cells) {
  if (!conditional.stored_table().empty()) return conditional;
  const Family& family = conditional.family();
  // A root's table is no more work than one of its rows.
  if (settings(family.nodes()) > (family.parents.empty() ? max_states : most_cells)) return conditional;
  try {
    return *tables_.emplace_back(make_table(family, tabulated_cells(conditional)));
  } catch (const Error&) {
    return conditional;  // the setting that gives a bad argument may never be drawn
  }
}

bool Posterior::is_function_of_reals(Node child) const {
  const auto is_real = [&](Node node) { return network_->domain(node).kind() == Domain::Kind::real; };
  const ConditionalPtr& conditional = network_->conditional(child);
  return is_real(child) && conditional && conditional->is_deterministic() &&
         std::ranges::any_of(hidden_among(network_->graph().parents(child)), is_real);
}

Nodes Posterior::hidden_among(NodeSpan nodes) const {
  Nodes hidden;
  std::ranges::copy_if(nodes, std::back_inserter(hidden), [&](Node node) { return is_hidden(node); });
  return hidden;
}

bool Posterior::has_density(Node node) const {
  return is_hidden(node) && network_->domain(node).kind() == Domain::Kind::real &&
         !network_->usable_conditional(node).is_deterministic();
}

bool Posterior::needs_weights() const {
  return std::ranges::any_of(terms_, [](const Term& term) { return term.role == Term::Role::prior; });
}

Batch Posterior::batch(std::size_t rows) const {
  Batch batch(network_->variables(columns_), rows);
  fill_observed(batch);
  return batch;
}

Batch Posterior::every_setting(NodeSpan varied, NodeSpan others) const {
  Batch batch(network_->variables(joined(varied, others)), static_cast<std::size_t>(settings(varied)));
  fill_observed(batch);
  list_settings(network_->variables(varied), batch);
  return batch;
}

double Posterior::settings(NodeSpan varied) const {
  double count = 1;
  for (const Node node : varied) {
    const Domain& domain = network_->domain(node);
    count *= domain.is_discrete() ? static_cast<double>(domain.size()) : -log_of_zero;
  }
  return count;
}

void Posterior::fill_observed(Batch& batch) const {
  for (const Node node : batch.nodes()) {
    if (!is_hidden(node)) batch.fill(node, values_[node]);
  }
}

std::size_t Posterior::block_rows() const {
  constexpr std::size_t cells = 1 << 21, most_rows = 1024;
  return std::clamp(std::bit_floor(cells / (columns_.size() + 1)), Batch::padding, most_rows);
}

void read_column(const Variable& variable, const Batch& batch, std::span<double> out) {
  if (variable.domain->is_discrete()) {
    std::ranges::copy(batch.states(variable.node), out.begin());
  } else {
    std::ranges::copy(batch.reals(variable.node), out.begin());
  }
}

void log_density_at(const Conditional& conditional, double value, const Batch& batch, std::span<double> out) {
  const Family& family = conditional.family();
  Batch rows(family, 0);
  append_rows(rows, batch, family.parents, 0, batch.rows());
  rows.fill(family.child.node, value);
  conditional.log_density(rows, out);
}

void evaluate_event(const Posterior& posterior, const Event& event, const Batch& batch,
                    std::span<double> out) {
  const Network& network = posterior.network();
  std::ranges::fill(out, 1);
  std::vector<double> cells(out.size());
  const auto multiply = [&](auto factor_of) {
    for (std::size_t row = 0; row < out.size(); ++row) {
      const double factor = factor_of(cells[row]);
      out[row] = factor > 0 && out[row] > 0 ? out[row] * factor : 0;  // a density may be infinite
    }
  };
  for (const Observation& wanted : event.values) {
    if (posterior.is_hidden(wanted.node) && network.domain(wanted.node).kind() == Domain::Kind::real) {
      log_density_at(*network.conditional(wanted.node), wanted.value, batch, cells);
      multiply([](double log) { return std::exp(log); });
    } else {
      read_column(network.variable(wanted.node), batch, cells);
      multiply([&](double cell) { return static_cast<double>(cell == wanted.value); });
    }
  }
  for (const Expression& condition : event.conditions) {
    condition.evaluate(batch, cells);
    multiply([](double truth) { return static_cast<double>(holds(truth)); });
  }
}

}  // namespace bn::sampling
