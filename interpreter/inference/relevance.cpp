#include "inference/relevance.hpp"

#include <algorithm>
#include "graph/node_sets.hpp"

namespace bn {

Relevance find_relevance(const Query& query, NodeSpan targets) {
  const Dag& graph = query.network.graph();
  Nodes mentioned = evidence_nodes(query.evidence);
  mentioned.append_range(targets);
  const Nodes ancestors = graph.with_ancestors(mentioned);

  struct Marks {
    bool ancestor : 1, observed : 1, reached : 1, bearing : 1;
  };
  std::vector<Marks> marks(graph.size());
  for (const Node node : ancestors) marks[node].ancestor = true;
  for (const Observation& observation : query.evidence.values) marks[observation.node].observed = true;

  Nodes pending;
  pending.reserve(ancestors.size());
  const auto reach = [&](Node node) {
    if (marks[node].observed || marks[node].reached) return;
    marks[node].reached = true;
    pending.push_back(node);
  };
  const auto include_family = [&](Node child) {
    if (!marks[child].ancestor || marks[child].bearing) return;
    marks[child].bearing = true;
    reach(child);
    std::ranges::for_each(graph.parents(child), reach);
  };
  std::ranges::for_each(targets, reach);
  for (const Expression& condition : query.evidence.conditions) {
    std::ranges::for_each(condition.variables(), reach);
  }
  while (!pending.empty()) {
    const Node node = pending.back();
    pending.pop_back();
    include_family(node);
    std::ranges::for_each(graph.children(node), include_family);
  }

  Relevance relevance;
  relevance.bearing.reserve(ancestors.size());
  for (const Node node : ancestors) {
    (marks[node].bearing ? relevance.bearing : relevance.separated).push_back(node);
  }
  return relevance;
}

bool has_hidden_real(const Query& query, NodeSpan targets) {
  const Nodes ancestors =
      query.network.graph().with_ancestors(joined(targets, evidence_nodes(query.evidence)));
  return std::ranges::any_of(without(ancestors, evidence_nodes({{query.evidence.values}})),
                             [&](Node node) { return query.network.domain(node).is_stored_as_real(); });
}

Nodes families_of_evidence(const Query& query, NodeSpan families) {
  return common(families, query.network.graph().with_ancestors(evidence_nodes(query.evidence)));
}

Nodes barren_to_draw(const Query& query) {
  const Dag& graph = query.network.graph();
  Nodes barren = without(graph.topological_order(), graph.with_ancestors(evidence_nodes(query.evidence)));
  for (const Node node : barren) query.network.usable_conditional(node);
  return barren;
}

}  // namespace bn
