#include "learning/fit_plan.hpp"

#include <algorithm>

#include "graph/node_sets.hpp"
#include "learning/computed_columns.hpp"
#include "learning/estimators/job.hpp"
#include "learning/estimators/regression_sums.hpp"
#include "network/conditionals/table.hpp"
#include "network/distributions.hpp"
#include "support/error.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

// Up to this size, a family's settings with their counts as weights are less work than a file's rows.
constexpr double most_cells_worth_counting = 1024;

bool is_table(const Conditional& conditional) { return dynamic_cast<const Table*>(&conditional) != nullptr; }

bool can_be_counted(const Conditional& conditional) {
  const Family& family = conditional.family();
  const auto is_discrete = [](const Variable& variable) { return variable.domain->is_discrete(); };
  if (is_table(conditional)) return true;
  return conditional.estimator() != Estimator::minibatch && is_discrete(family.child) &&
         std::ranges::all_of(family.parents, is_discrete) &&
         family.settings() * static_cast<double>(family.child.domain->size()) <= most_cells_worth_counting;
}

void give_default_conditionals(Network& network, NodeSpan informed) {
  for (const Node node : informed) {
    if (!network.domain(node).is_known()) {
      const std::string name = name_source(network.name(node));
      throw Error(fmt::format("{} has no column, so its type cannot come from the data", name),
                  fmt::format("to treat it as hidden, declare it, as in: var {} : 1..2", name));
    }
    if (!network.conditional(node)) network.set_conditional(default_conditional(network.family(node)));
  }
}

std::vector<Nodes> sharing_groups(const Network& network, NodeSpan nodes, const Frozen& frozen) {
  std::vector<ConditionalPtr> conditionals;
  for (const Node node : nodes) conditionals.push_back(network.conditional(node));
  std::vector<Nodes> groups;
  for (const std::vector<std::size_t>& positions : sharing_sets(conditionals, frozen)) {
    Nodes& group = groups.emplace_back();
    for (const std::size_t position : positions) group.push_back(nodes[position]);
  }
  return groups;
}

}  // namespace

FitPlan plan_fit(Network& network, NodeSpan columns) {
  const Nodes informed = network.graph().with_ancestors(columns);
  give_default_conditionals(network, informed);
  FitPlan plan{.is_informed = membership(network.size(), informed),
               .is_counted = std::vector<bool>(network.size()),
               .is_summed = std::vector<bool>(network.size())};

  plan.computed = computed_nodes(network, columns);
  std::erase_if(plan.computed, [&](Node node) { return !plan.is_informed[node]; });

  for (Node node = 0; node < network.size(); ++node) {
    if (!network.is_fixed(node) || !network.conditional(node)) continue;
    for (const ParameterPtr& block : network.usable_conditional(node).parameters()) {
      plan.frozen.insert(block.get());
    }
  }
  Nodes open;
  const auto is_frozen = [&](const ParameterPtr& block) { return plan.frozen.contains(block.get()); };
  for (Node node = 0; node < network.size(); ++node) {
    const ConditionalPtr& conditional = network.conditional(node);
    if (conditional && !std::ranges::all_of(conditional->parameters(), is_frozen)) {
      open.push_back(node);
    } else if (plan.is_informed[node]) {
      plan.constant.push_back(node);
    } else if (!conditional) {
      plan.uninformed.push_back(node);
    }
  }
  for (Nodes& nodes : sharing_groups(network, open, plan.frozen)) {
    if (std::ranges::none_of(nodes, [&](Node node) { return plan.is_informed[node]; })) {
      plan.uninformed.append_range(nodes);
      continue;
    }
    bool are_tables = true;
    for (const Node node : nodes) {
      are_tables = are_tables && is_table(*network.conditional(node));
      plan.is_counted[node] = plan.is_informed[node] && can_be_counted(*network.conditional(node));
    }
    plan.is_summed[nodes[0]] = nodes.size() == 1 && RegressionSums::suit(*network.conditional(nodes[0]));
    plan.groups.push_back({std::move(nodes), are_tables});
  }
  return plan;
}

}  // namespace bn
