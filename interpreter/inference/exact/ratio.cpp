#include "inference/exact/ratio.hpp"

#include <algorithm>
#include <unordered_map>

#include "graph/node_sets.hpp"
#include "inference/exact/problem.hpp"
#include "network/conditionals/cases.hpp"

namespace bn::exact {
namespace {

constexpr double most_settings_tried = 1 << 20;

/// Whether the real variable's observed value has a mass of its own, as Exactly(0) in a table's row gives it.
bool is_point_mass(const Query& query, Node node) {
  const Conditional& conditional = query.network.usable_conditional(node);
  if (conditional.is_deterministic()) return true;
  const auto* const table = dynamic_cast<const Cases*>(&conditional);
  if (table == nullptr) return false;
  return std::ranges::any_of(table->cases(), [&](const Case& each) {
    const Family& family = each.conditional->family();
    if (!each.conditional->is_deterministic() || family.settings() > most_settings_tried) return false;
    const Batch observed = observed_row(query);
    const auto can_be_listed = [&](const Variable& parent) {
      return parent.domain->is_discrete() || observed.has(parent.node);
    };
    const std::size_t row = 0;
    return std::ranges::all_of(family.parents, can_be_listed) &&
           std::ranges::max(tabulate(*each.conditional, observed, {&row, 1}, query.context).values) == 0;
  });
}

}  // namespace

Supposition suppose(const Query& query, const Event& event) {
  Supposition supposed{query};
  Evidence& evidence = supposed.query.evidence;
  std::unordered_map<Node, double> known;
  for (const auto& [node, value] : evidence.values) known.emplace(node, value);
  for (const auto& [node, value] : event.values) {
    if (const auto found = known.find(node); found != known.end()) {
      supposed.is_contradiction |= found->second != value;
      continue;
    }
    evidence.values.push_back({node, value});
  }
  for (const auto& [node, value] : std::span(evidence.values).subspan(query.evidence.values.size())) {
    supposed.is_density = supposed.is_density || (query.network.domain(node).kind() == Domain::Kind::real &&
                                                  !is_point_mass(supposed.query, node));
  }
  evidence.conditions.insert(evidence.conditions.end(), event.conditions.begin(), event.conditions.end());
  return supposed;
}

Nodes families_of_evidence(const Query& query, NodeSpan families) {
  return common(families, query.network.graph().with_ancestors(evidence_nodes(query.evidence)));
}

}  // namespace bn::exact
