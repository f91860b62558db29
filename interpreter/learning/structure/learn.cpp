#include "learning/structure/learn.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "graph/equivalence.hpp"
#include "graph/node_sets.hpp"
#include "learning/structure/searches.hpp"
#include "learning/structure/structural_em.hpp"
#include "learning/structure/user_rules.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

constexpr std::size_t tabu_steps = 10;

/// Turns an edge to run from the earlier name to the later wherever that leaves the score alone. Only a
/// covered edge can turn so: its ends have the same other parents.
ParentSets ties_by_name(const FamilyScores& scores, const EdgeRules& rules, ParentSets graph) {
  for (bool has_turned = true; std::exchange(has_turned, false);) {
    for (Node to = 0; to < graph.size(); ++to) {
      for (const Node from : Nodes(graph[to])) {
        if (from < to || rules.keeps(from, to) || !rules.allows(to, from)) continue;
        const Nodes others = graph[from], wider = with_member(others, to);
        if (without_member(graph[to], from) != others) continue;
        const double gain = scores.score(to, others) + scores.score(from, wider) -
                            scores.score(to, graph[to]) - scores.score(from, others);
        if (!(gain > -score_tolerance)) continue;
        graph[to] = others;
        graph[from] = wider;
        has_turned = true;
      }
    }
  }
  return graph;
}

/// One search, on the variables in name order.
struct Search {
  const std::vector<Variable>& variables;
  const EdgeRules& rules;
  const LearnOptions& options;
  std::optional<Node> label;

  ParentSets find_graph(const FamilyScores& scores, const Context& context) const {
    switch (options.method) {
      case SearchMethod::pc:
        return pc_search(scores, rules, options.level, context);
      case SearchMethod::chow_liu:
      case SearchMethod::tan:
        return tree_search(scores, rules, label, context);
      case SearchMethod::exact:
        return exact_search(scores, rules, context);
      case SearchMethod::tabu:
        break;
    }
    const ParentSets greedy = tabu_search(scores, rules, rules.kept, tabu_steps, context);
    const ParentSets annealed = order_search(scores, rules, greedy, options.effort, options.seed, context);
    return ties_by_name(scores, rules, tabu_search(scores, rules, annealed, tabu_steps, context));
  }

  ScoredGraph on_whole_rows(const Columns& columns, const Context& context) const {
    const FamilyScores scores(columns, context, options.criterion, options.prior_rows);
    for (Node child = 0; child < columns.size(); ++child) {
      if (std::isfinite(scores.score(child, rules.kept[child]))) continue;
      fail("the rows are too few to fit {} in each setting of the parents that it has already",
           variables[child].name);
    }
    ScoredGraph result;
    if (options.criterion == Criterion::bdeu && options.method != SearchMethod::tabu &&
        options.method != SearchMethod::exact) {
      result.graph = find_graph(FamilyScores(columns, context), context);  // these need plain likelihoods
    } else {
      result.graph = find_graph(scores, context);
    }
    result.score = scores.score(result.graph);
    for (Node child = 0; child < columns.size(); ++child) {
      result.parameters += scores.fit(child, result.graph[child]).parameters;
    }
    return result;
  }

  ScoredGraph on(const Batch& rows, const Context& context) const {
    if (!has_gaps(rows, variables)) return on_whole_rows(Columns(variables, rows), context);
    const auto search = [&](const Columns& columns) { return on_whole_rows(columns, context); };
    return structural_em(variables, rows, search, options.criterion, options.seed, context);
  }
};

/// The directions that the data decides, or the user's rules, or the two together.
Pdag decided_pattern(const ParentSets& graph, const EdgeRules& rules) {
  const Dag dag = *dag_of(graph);
  Pdag pattern = cpdag(dag);
  for (const auto [from, to] : dag.edges()) {
    if (rules.keeps(from, to) || !rules.allows(to, from)) pattern.set_arrow(from, to);
  }
  apply_meek_rules(pattern);
  return pattern;
}

std::vector<EdgeStrength> bootstrap(const Search& search, const Batch& rows, const EdgeRules& user_rules,
                                    const ParentSets& learned, const Context& context) {
  const std::size_t resamples = search.options.bootstrap;
  Context quiet = context;
  quiet.on_progress = nullptr;
  std::map<std::pair<Node, Node>, double> votes;  // for from -> to; halves add exactly in any order
  std::mutex mutex;
  parallel_for(context, resamples, [&](std::size_t resample, std::size_t) {
    context.progress("resampling", static_cast<double>(resample) / static_cast<double>(resamples));
    Random random(search.options.seed, resample, 1);
    std::vector<std::size_t> chosen(rows.rows());
    for (std::size_t& row : chosen) row = random.below(rows.rows());
    const Pdag pattern = decided_pattern(search.on(rows.select(chosen), quiet).graph, user_rules);
    const std::scoped_lock lock(mutex);
    for (Node node = 0; node < pattern.size(); ++node) {
      for (const Node child : pattern.children(node)) votes[{node, child}] += 1;
      for (const Node neighbour : pattern.neighbours(node)) votes[{node, neighbour}] += 0.5;
    }
  });
  for (const auto [from, to] : dag_of(learned)->edges()) votes.try_emplace({from, to});
  std::vector<EdgeStrength> strengths;
  for (const auto& [pair, forward] : votes) {
    const auto [from, to] = pair;
    const auto reversed = votes.find({to, from});
    const double backward = reversed == votes.end() ? 0 : reversed->second;
    const bool leads = std::pair(forward, to) > std::pair(backward, from) && !contains(learned[from], to);
    if (!leads && !contains(learned[to], from)) continue;
    const double both = forward + backward;
    strengths.push_back({{from, to}, both / static_cast<double>(resamples), both > 0 ? forward / both : 0.5});
  }
  std::ranges::stable_sort(strengths, std::greater(), &EdgeStrength::strength);
  return strengths;
}

}  // namespace

void require_searchable(std::size_t variables) {
  if (variables <= max_searched_variables) return;
  fail("every pair of variables is tried, so the limit is {}, and there are {}",
       counted(max_searched_variables, "variable"), count_text(static_cast<double>(variables)));
}

std::vector<Variable> in_name_order(std::vector<Variable> variables) {
  std::ranges::sort(variables, {}, &Variable::name);
  return variables;
}

LearnedGraph learn_graph(const Network& network, NodeSpan searched, const Batch& rows,
                         const LearnOptions& options, const Context& context) {
  require_searchable(searched.size());
  const std::vector<Variable> variables = in_name_order(network.variables(searched));
  const UserRules user(network, variables, options);
  // PC directs edges by its tests, and never scores a family.
  const EdgeRules rules = options.method == SearchMethod::pc ? user.rules : user.with_type_convention();
  const Search search{variables, rules, options, user.label};
  const ScoredGraph found = search.on(rows, context);

  LearnedGraph result{.score = found.score, .em_rounds = found.em_rounds};
  const auto in_network = [&](Edge edge) { return Edge{variables[edge.from].node, variables[edge.to].node}; };
  const Pdag pattern = decided_pattern(found.graph, user.rules);
  for (const Edge edge : dag_of(found.graph)->edges()) {
    result.edges.push_back(in_network(edge));
    if (pattern.has_line(edge.from, edge.to)) result.undecided.push_back(in_network(edge));
    if (user.rules.allows(edge.to, edge.from) && !rules.allows(edge.to, edge.from))
      result.directs_by_type = true;
  }
  for (std::vector<Edge>* edges : {&result.edges, &result.undecided}) {
    std::ranges::sort(*edges, {}, [](Edge edge) { return std::pair(edge.to, edge.from); });
  }
  if (options.bootstrap > 0) result.strengths = bootstrap(search, rows, user.rules, found.graph, context);
  for (EdgeStrength& strength : result.strengths) strength.edge = in_network(strength.edge);
  return result;
}

void adopt_edges(Network& network, const std::vector<Edge>& edges) {
  for (const auto [from, to] : edges) {
    if (network.graph().has_edge(from, to)) continue;
    if (network.conditional(to)) {
      const Nodes parents = network.family(to).parent_nodes();
      network.detach(to);
      for (const Node parent : parents) network.add_edge(parent, to);
    }
    network.add_edge(from, to);
  }
}

}  // namespace bn
