#include "tests/support/random_networks.hpp"

#include <algorithm>
#include <numeric>

#include "network/conditionals/table.hpp"

namespace bn::testing {

Dag random_dag(Random& random, std::size_t nodes, double edge_chance) {
  Nodes order(nodes);
  std::ranges::iota(order, Node{0});
  std::shuffle(order.begin(), order.end(), random);
  Dag graph(nodes);
  for (std::size_t later = 0; later < nodes; ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      if (random.uniform() < edge_chance) static_cast<void>(graph.add_edge(order[earlier], order[later]));
    }
  }
  return graph;
}

Network random_network(Random& random, const Dag& graph, std::size_t most_states, double zero_chance) {
  Network network;
  for (Node node = 0; node < graph.size(); ++node) {
    std::vector<std::string> labels(2 + random.below(most_states - 1));
    for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = "s" + std::to_string(i);
    network.add_variable("V" + std::to_string(node), Domain::labelled(labels));
  }
  for (Node node = 0; node < graph.size(); ++node) {
    const Family family = network.family(node, graph.parents(node));
    const std::size_t width = family.child.domain->size();
    std::vector<double> cells(table_cells(family));
    for (std::size_t start = 0; start < cells.size(); start += width) {
      const auto row = std::span(cells).subspan(start, width);
      for (double& p : row) p = random.uniform() < zero_chance ? 0 : random.uniform();
      row[random.below(width)] += random.uniform();
      const double sum = std::accumulate(row.begin(), row.end(), 0.0);
      for (double& p : row) p /= sum;
    }
    network.set_conditional(make_table(family, cells));
  }
  return network;
}

void for_each_world(const Network& network,
                    const std::function<void(std::span<const State>, double)>& visit) {
  std::vector<State> world(network.size());
  do {
    double p = 1;
    for (Node node = 0; node < network.size(); ++node) {
      const Conditional& table = *network.conditional(node);
      std::size_t setting = 0;
      for (const Variable& parent : table.family().parents) {
        setting = setting * parent.domain->size() + world[parent.node];
      }
      p *= table.stored_table()[setting * network.domain(node).size() + world[node]];
    }
    visit(world, p);
  } while (next_setting(world, network.variables()));
}

}  // namespace bn::testing
