// Questions about the graph's shape: relatives, factorisation and equivalence.
#include "answers/comparison.hpp"
#include "answers/graph_lists.hpp"
#include "evaluator/claims.hpp"
#include "evaluator/commands/listing.hpp"
#include "evaluator/graph_values.hpp"
#include "graph/equivalence.hpp"
#include "graph/equivalence_class.hpp"
#include "graph/independences.hpp"
#include "graph/node_sets.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

/// The chain rule has half the square of this many conditions: two million, or some 100 MB of answer.
constexpr std::size_t max_chain_rule_variables = 2000;

/// Unasked, it is shown for a model whose longest factor still fits a line or two.
constexpr std::size_t most_variables_beside_chain_rule = 12;

/// The members of a class can have far more edges than the model. This many take about 1 GB as an answer.
constexpr double max_answer_edges = 5e6;

Nodes argument_nodes(const Call& call) {
  call.expect_arguments(1, SIZE_MAX);
  return evaluate_variables(call.session, call.arguments);
}

Nodes neighbours(const Dag::Adjacency& lists, NodeSpan nodes) {
  Nodes all;
  for (const Node node : nodes) all.append_range(lists[node]);
  return sorted_set(std::move(all));
}

Value set_value(const Call& call, NodeSpan asked, Nodes members, std::vector<SetAnswer::Part> parts = {}) {
  SetAnswer answer;
  answer.question = fmt::format("{}({})", call.builtin.name, names_text(call.network().names(asked)));
  answer.members = call.network().names(members);
  answer.parts = std::move(parts);
  return with_answer(make_set(std::move(members)), std::move(answer));
}

Value relatives(Call& call) {
  const Nodes asked = argument_nodes(call);
  const Dag& graph = call.network().graph();
  const std::string_view name = call.builtin.name;
  Nodes found =
      neighbours(name == "parents" || name == "ancestors" ? graph.upward() : graph.downward(), asked);
  if (name == "ancestors") found = sorted_set(graph.with_ancestors(found));
  if (name == "descendants") found = sorted_set(graph.with_descendants(found));
  return set_value(call, asked, std::move(found));
}

Value markov_blanket(Call& call) {
  const Nodes asked = argument_nodes(call);
  const Network& network = call.network();
  const Nodes members = blanket(network.graph(), asked);
  const Nodes parents = common(members, neighbours(network.graph().upward(), asked));
  const Nodes children = common(members, neighbours(network.graph().downward(), asked));
  return set_value(
      call, asked, members,
      {{"parents", network.names(parents)},
       {"children", network.names(children)},
       {"children's other parents", network.names(without(members, joined(parents, children)))}});
}

/// From the arguments or the option `order`; empty where there is neither.
Nodes read_order(const Call& call) {
  const Syntax* const option = call.option("order");
  if (option != nullptr && !call.arguments.empty()) call.fail_usage("the order is given twice");
  const Nodes order = evaluate_variables(call.session, option != nullptr ? option->items() : call.arguments);
  require_disjoint(call.network(), {order, {}, {}});
  if (order.size() > max_chain_rule_variables) {
    fail("this order has {}, and the limit is {}", counted(order.size(), "variable"),
         max_chain_rule_variables);
  }
  return order;
}

Value factorisation(Call& call) {
  const Network& network = call.network();
  if (network.size() == 0) fail("the model is empty");
  Nodes order = read_order(call);
  FactorisationAnswer answer;
  answer.has_chain_rule = !order.empty() || network.size() <= most_variables_beside_chain_rule;
  if (order.empty()) order = network.graph().topological_order();
  std::vector<Independence> factors;
  if (answer.has_chain_rule) {
    factors = chain_rule(network.graph(), order, call.context());
  } else {
    for (const Node node : order) factors.push_back({{node}, {}, sorted_set(network.graph().parents(node))});
  }
  for (const Independence& factor : factors) answer.factors.push_back(named(network, factor));
  return with_answer({}, std::move(answer));
}

Value minimal_imap(Call& call) {
  const Network& network = call.network();
  const Nodes order = read_order(call);
  if (order.empty()) call.fail_usage("minimal_imap needs an order of the variables");
  std::vector<Edge> edges;
  for (const Independence& factor : chain_rule(network.graph(), order, call.context())) {
    for (const Node parent : factor.given) edges.push_back({parent, factor.left[0]});
  }
  GraphAnswer answer;
  answer.heading = "The minimal I-map for the order " + names_text(network.names(order));
  answer.groups = {{counted(edges.size(), "edge"), named(network, edges), true}};
  return with_answer(make_graph(network, edges), std::move(answer));
}

Value list_v_structures(Call& call) {
  call.expect_arguments(0, 0);
  const Network& network = call.network();
  std::vector<VStructure> found = v_structures(network.graph(), list_limit(call) + 1);
  VStructuresAnswer answer;
  answer.is_complete = cut_to_limit(found, list_limit(call));
  List graphs;
  for (const auto [first, collider, second] : found) {
    answer.triples.push_back(network.names(Nodes{first, collider, second}));
    graphs.push_back(make_graph(network, std::array{Edge{first, collider}, Edge{second, collider}}));
  }
  return with_list_answer(make_list(std::move(graphs)), std::move(answer));
}

Value show_moral_graph(Call& call) {
  call.expect_arguments(0, 0);
  const Network& network = call.network();
  const Dag& graph = network.graph();
  std::vector<Edge> kept, added;
  List pairs;
  for (const auto [first, second] : moral_graph(graph).lines()) {
    (graph.are_adjacent(first, second) ? kept : added).push_back({first, second});
    pairs.push_back(make_set({first, second}));
  }
  GraphAnswer answer;
  answer.heading = "The moral graph";
  answer.groups = {{"the model's edges", named(network, kept), false},
                   {"added between parents of one child", named(network, added), false}};
  return with_answer(make_list(std::move(pairs)), std::move(answer));
}

Value show_cpdag(Call& call) {
  call.expect_arguments(0, 0);
  const Network& network = call.network();
  const Pdag pattern = cpdag(network.graph());
  GraphAnswer answer;
  answer.heading = "The CPDAG";
  answer.groups = {{"compelled, the same in every equivalent graph", named(network, pattern.arrows()), true},
                   {"reversible", named(network, pattern.lines()), false}};
  return with_answer(call.builtin.name == "compelled" ? make_graph(network, pattern.arrows()) : Value(),
                     std::move(answer));
}

Value count_class(Call& call) {
  call.expect_arguments(0, 0);
  return make_integer(class_size(call.network().graph(), call.context()));
}

Value list_class(Call& call) {
  call.expect_arguments(0, 0);
  const Network& network = call.network();
  const Pdag pattern = cpdag(network.graph());
  EquivalenceClassAnswer answer;
  const Integer size = class_size(network.graph(), call.context());
  const double listed = std::min(size.to_double(), static_cast<double>(list_limit(call)));
  if (listed * static_cast<double>(pattern.lines().size()) > max_answer_edges) {
    throw Error(
        fmt::format("these graphs have more edges in all than the limit of {}", count_text(max_answer_edges)),
        "list fewer `with limit = 2`, or ask for class_size()");
  }
  answer.size = size.text();
  answer.shared = named(network, pattern.arrows());
  for (const std::vector<Edge>& reversed : class_members(network.graph(), list_limit(call), call.context())) {
    std::vector<Edge> edges = pattern.lines();
    for (Edge& edge : edges) {
      if (!network.graph().has_edge(edge.from, edge.to)) std::swap(edge.from, edge.to);
      if (std::ranges::contains(reversed, edge)) std::swap(edge.from, edge.to);
    }
    answer.members.push_back(named(network, edges));
  }
  return with_answer({}, std::move(answer));
}

/// Two graphs on the same nodes: the first argument, and the second one or else the model.
struct GraphPair {
  explicit GraphPair(const Call& call) {
    call.expect_arguments(1, 2);
    const auto first = evaluate_graph(call.session, call.arguments[0]);
    const auto second =
        call.arguments.size() == 2 ? evaluate_graph(call.session, call.arguments[1]) : nullptr;
    names = second ? std::array<std::string, 2>{"the first graph", "the second graph"}
                   : std::array<std::string, 2>{"that graph", "the model"};
    for (const Variable& variable : second ? std::span<const Variable>() : first->variables())
      call.session.at(call.arguments[0], [&] { call.network().node(variable.name); });
    graphs = on_same_nodes(second ? *second : call.network(), *first);
    std::swap(graphs[0], graphs[1]);
  }

  GraphComparisonAnswer::Difference explain(const Independence& claim) const {
    const std::size_t has = is_separated(graphs[0].graph(), claim) ? 0 : 1, lacks = 1 - has;
    return {{names[has], names[lacks]},
            {explain_claim(graphs[has], claim), explain_claim(graphs[lacks], claim)}};
  }

  std::array<Network, 2> graphs;
  std::array<std::string, 2> names;
};

Value equivalent(Call& call) {
  const GraphPair pair(call);
  const auto claim = distinguishing_independence(pair.graphs[0].graph(), pair.graphs[1].graph());
  GraphComparisonAnswer answer;
  answer.relation = "equivalent";
  answer.verdict = claim ? "Not equivalent" : "Equivalent";
  answer.reason = "the two have the same skeleton and v-structures, and so the same independences.";
  if (claim) answer.difference = pair.explain(*claim);
  return with_answer({!claim}, std::move(answer));
}

Value imap(Call& call) {
  const GraphPair pair(call);
  const auto claim = unshared_independence(pair.graphs[0].graph(), pair.graphs[1].graph(), call.context());
  GraphComparisonAnswer answer;
  answer.relation = "imap";
  answer.verdict = claim ? "Not an I-map" : "An I-map";
  answer.reason = fmt::format("{} guarantees every independence that {} does.", pair.names[1], pair.names[0]);
  if (claim) answer.difference = pair.explain(*claim);
  return with_answer({!claim}, std::move(answer));
}

using enum Builtin::Topic;

constexpr Builtin table[] = {
    {"parents", graph, "parents(X)", "The variables with an edge into X.", "parents(Grade)", "", "",
     relatives},
    {"children", graph, "children(X)", "The variables with an edge from X.", "children(Intelligence)", "", "",
     relatives},
    {"ancestors", graph, "ancestors(X)", "The variables with a directed path to X.", "ancestors(Letter)", "",
     "", relatives},
    {"descendants", graph, "descendants(X)", "The variables with a directed path from X.",
     "descendants(Difficulty)", "", "", relatives},
    {"blanket", graph, "blanket(X)",
     "The Markov blanket: parents, children and the children's other parents.", "blanket(Intelligence)", "",
     "", markov_blanket},
    {"factorisation", graph, "factorisation\nfactorisation(A, B, C)",
     "The joint as a product, beside the chain rule and the independences that shorten it.\nThe arguments "
     "give the order.",
     "factorisation(Difficulty, Intelligence, Grade, SAT, Letter)", "", "order", factorisation},
    {"v_structures", graph, "v_structures", "The colliders whose two parents are not joined.",
     "assert v_structures() == {Difficulty -> Grade <- Intelligence}", "", "limit", list_v_structures},
    {"moral_graph", graph, "moral_graph",
     "The edges without directions, with each child's parents joined.\nIts value is a list of pairs.",
     "moral_graph", "", "", show_moral_graph},
    {"cpdag", graph, "cpdag", "Which edges have one direction in all equivalent graphs, and which do not.",
     "cpdag", "", "", show_cpdag},
    {"compelled", graph, "compelled()", "The directed edges of the CPDAG, as a value.",
     "assert compelled() == {Difficulty -> Grade <- Intelligence; Grade -> Letter}", "", "", show_cpdag},
    {"class_size", graph, "class_size()",
     "How many graphs have the same independences as the model's, itself included.", "class_size()", "", "",
     count_class},
    {"equivalence_class", graph, "equivalence_class",
     "Lists the graphs that have the same independences as the model's.", "equivalence_class", "", "limit",
     list_class},
    {"equivalent", graph, "equivalent(graph { A <- B <- C })\nequivalent(GRAPH, GRAPH)",
     "Whether a graph has the same independences as the model's.\nIf not, it names one that tells them "
     "apart.",
     "equivalent(graph { Difficulty -> Grade <- Intelligence <- SAT; Grade -> Letter })", "", "", equivalent},
    {"imap", graph, "imap(graph { A -> B -> C; A -> C })\nimap(GRAPH, GRAPH)",
     "Whether a graph is an I-map of the model: it claims no independence that the model's graph lacks.",
     "imap(graph { Difficulty -> Grade -> Letter; Grade -> Intelligence -> SAT })", "", "", imap},
    {"minimal_imap", graph, "minimal_imap(C, B, A)",
     "The sparsest I-map of the model whose edges follow an order.",
     "minimal_imap(Letter, SAT, Grade, Intelligence, Difficulty)", "", "order", minimal_imap},
};

}  // namespace

std::span<const Builtin> graph_commands() { return table; }

}  // namespace bn
