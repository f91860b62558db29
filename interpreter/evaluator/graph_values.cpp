#include "evaluator/graph_values.hpp"

#include <set>

#include "support/error.hpp"

namespace bn {
namespace {

using EdgeNames = std::set<std::pair<std::string, std::string>>;

EdgeNames edges_of(const Value& value) {
  EdgeNames edges;
  if (const auto* const network = value.as<Network>()) {
    for (const auto [from, to] : network->graph().edges())
      edges.emplace(network->name(from), network->name(to));
  } else if (value.as<List>() != nullptr ||
             (value.as<Variables>() != nullptr && value.as<Variables>()->nodes.empty())) {
    for (std::size_t i = 0; i < item_count(value); ++i) edges.merge(edges_of(item_at(value, i)));
  } else {
    throw Error(fmt::format("a graph cannot be compared with {}", type_name(value)),
                "write its edges in braces: {A -> B; C -> B}");
  }
  return edges;
}

}  // namespace

Value make_graph(const Network& network, std::span<const Edge> edges) {
  auto graph = std::make_shared<Network>();
  const auto copy_of = [&](Node node) {
    const std::optional<Node> known = graph->find(network.name(node));
    return known ? *known : graph->add_variable(network.name(node));
  };
  for (const auto [from, to] : edges) {
    const Node tail = copy_of(from);
    graph->add_edge(tail, copy_of(to));
  }
  return {std::shared_ptr<const Network>(std::move(graph))};
}

bool have_same_edges(const Value& left, const Value& right) { return edges_of(left) == edges_of(right); }

std::array<Network, 2> on_same_nodes(const Network& first, const Network& second) {
  Network nodes;
  for (const Network* network : {&first, &second}) {
    for (const Variable& variable : network->variables()) {
      if (!nodes.find(variable.name)) nodes.add_variable(variable.name);
    }
  }
  const auto with_edges_of = [](Network result, const Network& source) {
    for (const auto [from, to] : source.graph().edges())
      result.add_edge(result.node(source.name(from)), result.node(source.name(to)));
    return result;
  };
  return {with_edges_of(nodes, first), with_edges_of(std::move(nodes), second)};
}

}  // namespace bn
