#include "tests/support/naive_graphs.hpp"

#include <algorithm>
#include <numeric>

namespace bn::testing {
namespace {

bool has(const Nodes& nodes, Node node) { return std::find(nodes.begin(), nodes.end(), node) != nodes.end(); }

void extend(const Dag& graph, Nodes& path, const Nodes& from, const Nodes& to, std::vector<Nodes>& paths) {
  if (has(to, path.back())) return paths.push_back(path);
  for (const Nodes* side : {&graph.parents(path.back()), &graph.children(path.back())}) {
    for (const Node next : *side) {
      if (has(path, next) || has(from, next)) continue;
      path.push_back(next);
      extend(graph, path, from, to, paths);
      path.pop_back();
    }
  }
}

}  // namespace

Dag lettered_dag(std::size_t nodes, std::string_view edges) {
  Dag graph(nodes);
  for (std::size_t at = 0; at < edges.size(); at += 3) {
    const Nodes ends = lettered(edges.substr(at, 2));
    static_cast<void>(graph.add_edge(ends[0], ends[1]));
  }
  return graph;
}

Nodes lettered(std::string_view letters) {
  Nodes nodes;
  for (const char letter : letters) nodes.push_back(static_cast<Node>(letter - 'A'));
  return nodes;
}

Nodes nodes_in(unsigned bits) {
  Nodes nodes;
  for (Node node = 0; bits >> node != 0; ++node) {
    if (bits >> node & 1) nodes.push_back(node);
  }
  return nodes;
}

bool naive_reaches(const Dag& graph, Node from, Node to) {
  for (const Node child : graph.children(from)) {
    if (naive_reaches(graph, child, to)) return true;
  }
  return from == to;
}

std::vector<Nodes> naive_paths(const Dag& graph, const Nodes& from, const Nodes& to) {
  std::vector<Nodes> paths;
  for (const Node start : from) {
    Nodes path{start};
    extend(graph, path, from, to, paths);
  }
  return paths;
}

bool naive_is_open(const Dag& graph, const Nodes& path, const Nodes& given) {
  for (std::size_t i = 1; i < path.size(); ++i) {
    const bool points_in = graph.has_edge(path[i - 1], path[i]);
    if (!points_in && !graph.has_edge(path[i], path[i - 1])) return false;
    if (std::count(path.begin(), path.end(), path[i]) > 1) return false;
    if (i + 1 == path.size()) break;
    const auto is_below = [&](Node observed) { return naive_reaches(graph, path[i], observed); };
    const bool is_collider = points_in && graph.has_edge(path[i + 1], path[i]);
    if (is_collider ? std::none_of(given.begin(), given.end(), is_below) : has(given, path[i])) return false;
  }
  return true;
}

bool naive_is_separated(const Dag& graph, const Independence& claim) {
  for (const Nodes& path : naive_paths(graph, claim.left, claim.right)) {
    if (naive_is_open(graph, path, claim.given)) return false;
  }
  return true;
}

std::vector<Nodes> minimal_subsets(const Nodes& nodes, const std::function<bool(const Nodes&)>& accepts) {
  std::vector<unsigned> accepted;
  std::vector<Nodes> sets;
  for (unsigned bits = 0; bits < 1U << nodes.size(); ++bits) {
    if (std::any_of(accepted.begin(), accepted.end(), [&](unsigned part) { return (bits & part) == part; }))
      continue;
    Nodes set = nodes_in(bits);
    for (Node& node : set) node = nodes[node];
    if (!accepts(set)) continue;
    accepted.push_back(bits);
    sets.push_back(set);
  }
  std::sort(sets.begin(), sets.end(),
            [](const Nodes& a, const Nodes& b) { return std::pair(a.size(), a) < std::pair(b.size(), b); });
  return sets;
}

Independence random_claim(Random& random, std::size_t nodes) {
  Nodes order(nodes);
  std::ranges::iota(order, Node{0});
  std::shuffle(order.begin(), order.end(), random);
  Independence claim{{order[0]}, {order[1]}, {}};
  for (std::size_t i = 2; i < nodes; ++i) {
    const std::size_t lot = random.below(12);
    if (lot < 6) (lot == 0 ? claim.left : lot == 1 ? claim.right : claim.given).push_back(order[i]);
  }
  return claim;
}

}  // namespace bn::testing
