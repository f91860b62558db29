#include "graph/independences.hpp"

#include "graph/equivalence.hpp"
#include "graph/node_sets.hpp"
#include "graph/pass_budget.hpp"
#include "graph/separators.hpp"

namespace bn {
namespace {

/// Up to `most` of all the subsets of `candidates` that separate a pair. Once the first few candidates are
/// decided, some choice of the rest separates exactly if taking the ancestors among them does. So each set
/// leads to those that agree with it up to some candidate and differ there, with no dead ends.
std::vector<Nodes> all_separators(const Dag& graph, const Independence& pair, NodeSpan candidates,
                                  std::size_t most, const Context& context) {
  std::vector<Nodes> found;
  std::vector<std::size_t> first_undecided;
  PassBudget budget(graph, context);
  const auto try_completing = [&](const Nodes& chosen, std::size_t decided) {
    budget.spend();
    const Nodes ancestors = graph.with_ancestors(joined(chosen, joined(pair.left, pair.right)));
    Nodes separator = joined(chosen, common(candidates.subspan(decided), ancestors));
    if (!is_separated(graph, {pair.left, pair.right, separator})) return;
    budget.renew();
    found.push_back(std::move(separator));
    first_undecided.push_back(decided);
  };
  try_completing({}, 0);
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (std::size_t at = first_undecided[next]; at < candidates.size() && found.size() < most; ++at) {
      // The path through a node that is next to both decides it.
      if (graph.are_adjacent(candidates[at], pair.left[0]) &&
          graph.are_adjacent(candidates[at], pair.right[0]))
        continue;
      Nodes chosen = common(found[next], candidates.first(at));
      if (!contains(found[next], candidates[at])) chosen.push_back(candidates[at]);
      try_completing(chosen, at + 1);
    }
  }
  sort_by_size(found);
  return found;
}

template <typename Separators>
std::vector<Independence> for_each_pair(const Dag& graph, NodeSpan nodes, std::size_t most,
                                        const Context& context, Separators separators_of) {
  std::vector<Independence> found;
  PassBudget budget(graph, context);
  for (std::size_t i = 0; i < nodes.size() && found.size() < most; ++i) {
    for (std::size_t j = i + 1; j < nodes.size() && found.size() < most; ++j) {
      if (graph.are_adjacent(nodes[i], nodes[j])) continue;
      budget.spend();
      const Independence pair{{nodes[i]}, {nodes[j]}, {}};
      const Nodes others = without(nodes, Nodes{nodes[i], nodes[j]});
      for (Nodes& given : separators_of(graph, pair, others, most - found.size(), context)) {
        found.push_back({pair.left, pair.right, std::move(given)});
        budget.renew();
      }
    }
  }
  std::ranges::stable_sort(found, {}, [](const Independence& claim) { return claim.given.size(); });
  return found;
}

/// The pair must not be adjacent.
Independence with_smallest_separator(const Dag& graph, Node first, Node second) {
  Independence claim{{std::min(first, second)}, {std::max(first, second)}, {}};
  claim.given = smallest_separator(graph, claim, all_nodes(graph.size())).value();
  return claim;
}

/// A separation of two nodes that `graph` has and `other` lacks because it joins them.
std::optional<Independence> from_missing_edge(const Dag& graph, const Dag& other) {
  for (const auto [from, to] : other.edges()) {
    if (!graph.are_adjacent(from, to)) return with_smallest_separator(graph, from, to);
  }
  return {};
}

/// For graphs with one skeleton: a separation across a v-structure that only `graph` has.
std::optional<Independence> from_extra_v_structure(const Dag& graph, const Dag& other) {
  for (const auto [from, collider] : graph.edges()) {
    if (other.has_edge(from, collider)) continue;
    for (const Node partner : graph.parents(collider)) {
      if (partner == from || graph.are_adjacent(from, partner)) continue;
      return with_smallest_separator(graph, from, partner);
    }
  }
  return {};
}

}  // namespace

std::vector<Independence> local_independences(const Dag& graph, std::size_t most, const Context& context) {
  std::vector<Independence> found;
  const Nodes all = all_nodes(graph.size());
  for (Node node = 0; node < graph.size() && found.size() < most; ++node) {
    context.check();
    Nodes others = without(all, joined(graph.with_descendants({&node, 1}), graph.parents(node)));
    if (!others.empty()) found.push_back({{node}, std::move(others), sorted_set(graph.parents(node))});
  }
  return found;
}

std::vector<Independence> pairwise_independences(const Dag& graph, NodeSpan nodes, std::size_t most,
                                                 const Context& context) {
  return for_each_pair(graph, nodes, most, context, all_separators);
}

std::vector<Independence> minimal_independences(const Dag& graph, NodeSpan nodes, std::size_t most,
                                                const Context& context) {
  return for_each_pair(graph, nodes, most, context, minimal_separators);
}

std::vector<Independence> chain_rule(const Dag& graph, NodeSpan order, const Context& context) {
  std::vector<Independence> factors;
  for (std::size_t i = 0; i < order.size(); ++i) {
    context.check();
    const NodeSpan earlier = order.first(i);
    const Nodes connected = connected_to(graph, order.subspan(i, 1), earlier);
    factors.push_back({{order[i]}, without(earlier, connected), common(earlier, connected)});
  }
  return factors;
}

// Each node's independence of the earlier ones, given its parents, implies all that a graph guarantees.
std::optional<Independence> unshared_independence(const Dag& candidate, const Dag& model,
                                                  const Context& context) {
  const auto is_kept = [&](const Edge& edge) { return candidate.has_edge(edge.from, edge.to); };
  if (std::ranges::all_of(model.edges(), is_kept) || are_equivalent(candidate, model)) return {};
  if (std::optional<Independence> claim = from_missing_edge(candidate, model)) return claim;
  PassBudget budget(model, context);
  for (Node node = 0; node < candidate.size(); ++node) {
    budget.spend();
    const Nodes parents = sorted_set(candidate.parents(node));
    for (const Node other : without(connected_to(model, {&node, 1}, parents), parents)) {
      if (candidate.rank(other) < candidate.rank(node)) return Independence{{node}, {other}, parents};
    }
  }
  return {};
}

std::optional<Independence> distinguishing_independence(const Dag& first, const Dag& second) {
  for (const auto search : {from_missing_edge, from_extra_v_structure}) {
    if (std::optional<Independence> claim = search(first, second)) return claim;
    if (std::optional<Independence> claim = search(second, first)) return claim;
  }
  return {};
}

}  // namespace bn
