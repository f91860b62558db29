#include "inference/supposition.hpp"

#include <algorithm>
#include <unordered_map>

#include "graph/node_sets.hpp"
#include "inference/batches.hpp"
#include "network/conditionals/cases.hpp"
#include "network/conditionals/parametric.hpp"

namespace bn {

Nodes fixing_reals(const Conditional& conditional) {
  if (!conditional.is_deterministic()) return {};
  Nodes reals;
  for (const Variable& parent : conditional.family().parents) {
    if (!parent.domain->is_discrete()) reals.push_back(parent.node);
  }
  const auto* const written = dynamic_cast<const Parametric*>(&conditional);
  return written == nullptr ? reals : common(reals, written->arguments()[0].expression.variables());
}

bool is_at_point_mass(const Network& network, const Batch& observed, Node node) {
  const auto* const table = dynamic_cast<const Cases*>(&network.usable_conditional(node));
  if (table == nullptr || table->is_deterministic()) return false;
  const auto is_observed = [&](Node other) { return observed.has(other); };
  Batch row(table->family(), 1);
  for (const Node member : row.nodes()) {
    if (is_observed(member)) row.set(member, 0, observed.value(member, 0));
  }
  std::vector<bool> is_at_point(1);
  for (std::size_t index = 0; index < table->cases().size(); ++index) {
    const Conditional& each = *table->cases()[index].conditional;
    if (each.is_deterministic() && std::ranges::all_of(fixing_reals(each), is_observed))
      table->mark_point_masses(index, row, is_at_point);
  }
  return is_at_point[0];
}

Supposition suppose(const Query& query, const Event& event) {
  const Network& network = query.network;
  Supposition supposed{query};
  Evidence& evidence = supposed.query.evidence;
  std::unordered_map<Node, double> known;
  for (const auto& [node, value] : evidence.values) known.emplace(node, value);
  Nodes random_reals;
  for (const auto& [node, value] : event.values) {
    if (const auto found = known.find(node); found != known.end()) {
      supposed.is_contradiction |= found->second != value;
      continue;
    }
    evidence.values.push_back({node, value});
    if (network.domain(node).kind() == Domain::Kind::real &&
        !network.usable_conditional(node).is_deterministic())
      random_reals.push_back(node);
  }
  evidence.conditions.append_range(event.conditions);
  if (random_reals.empty()) return supposed;
  const Batch observed = observed_row(supposed.query);
  supposed.is_density = !std::ranges::all_of(
      random_reals, [&](Node node) { return is_at_point_mass(network, observed, node); });
  return supposed;
}

}  // namespace bn
