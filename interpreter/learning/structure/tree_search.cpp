#include <algorithm>
#include <cmath>

#include "graph/node_sets.hpp"
#include "learning/structure/searches.hpp"

namespace bn {
namespace {

struct Candidate {
  Edge edge;
  double gain;
};

/// Each pair that may be joined, with the likelihood that this gains: best first, and kept edges before all.
std::vector<Candidate> candidates(const FamilyScores& scores, const EdgeRules& rules, const Nodes& members,
                                  const Nodes& given, const Context& context) {
  std::vector<std::vector<Candidate>> by_node(members.size());
  parallel_for(context, members.size(), [&](std::size_t index, std::size_t) {
    for (const Node other : NodeSpan(members).first(index)) {
      Edge edge{other, members[index]};
      if (!rules.allows(edge.from, edge.to)) std::swap(edge.from, edge.to);
      if (!rules.allows(edge.from, edge.to)) continue;
      const bool is_kept = rules.keeps(edge.from, edge.to) || rules.keeps(edge.to, edge.from);
      const FamilyFit fit = scores.fit(edge.to, with_member(given, edge.from));
      const double gain =
          fit.is_fluke ? -INFINITY : fit.log_likelihood - scores.fit(edge.to, given).log_likelihood;
      if (is_kept || std::isfinite(gain)) by_node[index].push_back({edge, is_kept ? INFINITY : gain});
    }
  });
  std::vector<Candidate> all;
  for (const std::vector<Candidate>& some : by_node) all.append_range(some);
  std::ranges::stable_sort(all, std::greater(), &Candidate::gain);
  return all;
}

/// Kruskal's method; the result lists each node's neighbours. Two discrete variables are never joined by way
/// of a real one, so that edges can run from discrete to real (Edwards, de Abreu and Labouriau).
std::vector<Nodes> spanning_forest(const Columns& columns, const std::vector<Candidate>& candidates) {
  const std::size_t size = columns.size();
  std::vector<Nodes> forest(size);
  Nodes tree_of = all_nodes(size);
  for (const auto [edge, gain] : candidates) {
    const Node first = tree_of[edge.from], second = tree_of[edge.to];
    // A tree is named after a discrete member if it has one.
    const bool joins_discrete = columns.is_discrete(first) && columns.is_discrete(second);
    const bool is_direct = columns.is_discrete(edge.from) && columns.is_discrete(edge.to);
    if (first == second || (joins_discrete && !is_direct && gain != INFINITY)) continue;
    const bool first_stays = columns.is_discrete(first);
    std::ranges::replace(tree_of, first_stays ? second : first, first_stays ? first : second);
    forest[edge.from].push_back(edge.to);
    forest[edge.to].push_back(edge.from);
  }
  return forest;
}

/// The edges of a tree, pointing away from `root`, after a first one from the root to itself.
std::vector<Edge> away_from(const std::vector<Nodes>& forest, Node root) {
  std::vector<Edge> edges{{root, root}};
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const auto [from, to] = edges[i];
    for (const Node next : forest[to]) {
      if (next != from) edges.push_back({to, next});
    }
  }
  return edges;
}

}  // namespace

ParentSets tree_search(const FamilyScores& scores, const EdgeRules& rules, std::optional<Node> label,
                       const Context& context) {
  const Nodes given = label ? Nodes{*label} : Nodes{};
  const Nodes members = without(all_nodes(rules.size()), given);
  Dag graph = *dag_of(rules.kept);
  for (const Node member : members) {
    if (label) rules.try_edge(graph, *label, member);
  }
  const std::vector<Nodes> forest =
      spanning_forest(scores.columns(), candidates(scores, rules, members, given, context));

  // Every root gives the same likelihood, so each tree takes the one that breaks the fewest rules.
  const auto is_barred = [&](Edge edge) {
    return !rules.allows(edge.from, edge.to) || rules.keeps(edge.to, edge.from);
  };
  std::vector<bool> is_done(rules.size());
  for (const Node member : members) {
    if (is_done[member]) continue;
    std::vector<Edge> best = away_from(forest, member);
    auto fewest = std::ranges::count_if(best, is_barred);
    for (const Edge edge : std::vector(best)) {
      is_done[edge.to] = true;
      if (fewest == 1) continue;
      std::vector<Edge> edges = away_from(forest, edge.to);
      if (const auto barred = std::ranges::count_if(edges, is_barred); barred < fewest) {
        fewest = barred;
        best = std::move(edges);
      }
    }
    for (const auto [from, to] : best) {
      if (!rules.try_edge(graph, from, to)) rules.try_edge(graph, to, from);
    }
  }
  return parent_sets(graph);
}

}  // namespace bn
