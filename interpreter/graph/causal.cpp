#include "graph/causal.hpp"

#include "graph/node_sets.hpp"
#include "graph/pass_budget.hpp"
#include "graph/paths.hpp"
#include "graph/separators.hpp"

namespace bn {
namespace {

template <typename Predicate>
Dag without_edges(const Dag& graph, Predicate is_dropped) {
  Dag kept(graph.size());
  for (const Node node : graph.topological_order()) {
    for (const Node parent : graph.parents(node)) {
      if (!is_dropped(parent, node)) static_cast<void>(kept.add_edge(parent, node));
    }
  }
  return kept;
}

Dag without_edges_from(const Dag& graph, NodeSpan nodes) {
  const std::vector<bool> is_cut = membership(graph.size(), nodes);
  return without_edges(graph, [&](Node from, Node) { return is_cut[from]; });
}

Dag without_edges_into(const Dag& graph, NodeSpan nodes) {
  const std::vector<bool> is_cut = membership(graph.size(), nodes);
  return without_edges(graph, [&](Node, Node to) { return is_cut[to]; });
}

/// Adjustment is separation in the graph without the first edge of each causal path, by nodes that are not
/// forbidden (van der Zander, Liśkiewicz and Textor).
struct AdjustmentProblem {
  AdjustmentProblem(const Dag& graph, const Effect& effect) {
    const Dag intervened = without_edges_into(graph, effect.cause);
    const Nodes on_causal_paths =
        without(common(intervened.with_descendants(effect.cause), intervened.with_ancestors(effect.outcome)),
                effect.cause);
    forbidden = intervened.with_descendants(on_causal_paths);
    const std::vector<bool> is_cause = membership(graph.size(), effect.cause);
    const std::vector<bool> is_causal = membership(graph.size(), on_causal_paths);
    backdoor_graph =
        without_edges(graph, [&](Node from, Node to) { return is_cause[from] && is_causal[to]; });
  }

  Nodes forbidden;
  Dag backdoor_graph;
};

/// The candidates that may be instruments, found without a search for each. Unless a node descends from what
/// the outcome reaches unblocked, its separator is part of that region's border, and a path to the cause that
/// is open given the part is open given the whole.
Nodes possible_instruments(const Dag& graph, const Dag& intervened, const Effect& effect,
                           const Nodes& candidates) {
  const auto [inside, border] = region_around(intervened, effect.outcome, candidates);
  Nodes children;
  for (const Node node : inside) children.append_range(intervened.children(node));
  const Nodes exits = without(children, joined(inside, border));
  const Nodes hopeful = joined(intervened.with_descendants(exits), connected_to(graph, effect.cause, border));
  return without(common(candidates, hopeful), joined(border, exits));
}

}  // namespace

std::vector<Nodes> backdoor_paths(const Dag& graph, const Effect& effect, std::size_t most) {
  return simple_paths(without_edges_from(graph, effect.cause), effect.cause, effect.outcome, most);
}

AdjustmentFault check_adjustment(const Dag& graph, const Effect& effect, NodeSpan adjusted) {
  const AdjustmentProblem problem(graph, effect);
  if (Nodes forbidden = common(adjusted, problem.forbidden); !forbidden.empty())
    return {std::move(forbidden), {}};
  return {
      {},
      open_path(problem.backdoor_graph, {effect.cause, effect.outcome, {adjusted.begin(), adjusted.end()}})};
}

std::vector<Nodes> minimal_adjustment_sets(const Dag& graph, const Effect& effect, NodeSpan observed,
                                           std::size_t most, const Context& context) {
  const AdjustmentProblem problem(graph, effect);
  return minimal_separators(problem.backdoor_graph, {effect.cause, effect.outcome, {}},
                            without(observed, problem.forbidden), most, context);
}

// If any ancestral set makes a node an instrument, the separator nearest the outcome does (van der Zander,
// Textor and Liśkiewicz).
std::vector<Instrument> instruments(const Dag& graph, const Effect& effect, NodeSpan observed,
                                    std::size_t most, const Context& context) {
  const Dag intervened = without_edges_into(graph, effect.cause);
  const Nodes candidates = without(observed, joined(graph.with_descendants(effect.cause), effect.outcome));
  std::vector<Instrument> found;
  PassBudget budget(graph, context);
  for (const Node node : possible_instruments(graph, intervened, effect, candidates)) {
    if (found.size() == most) break;
    budget.spend();
    std::optional<Nodes> given = nearest_separator(intervened, {effect.outcome, {node}, {}}, candidates);
    if (!given || is_separated(graph, {{node}, effect.cause, *given})) continue;
    found.push_back({node, std::move(*given)});
    budget.renew();
  }
  return found;
}

}  // namespace bn
