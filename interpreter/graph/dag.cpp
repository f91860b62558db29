#include "graph/dag.hpp"

// vector_as_graph must come before the algorithms that use it.
#include <boost/graph/vector_as_graph.hpp>
//
#include <algorithm>
#include <boost/graph/topological_sort.hpp>
#include <boost/graph/two_bit_color_map.hpp>
#include <optional>
#include <unordered_map>

#include "graph/node_sets.hpp"

namespace bn {
namespace {

/// All that the starts reach, each after everything that it reaches.
Nodes finishing_order(const Dag::Adjacency& graph, NodeSpan starts) {
  Nodes order;
  std::vector<boost::two_bit_color_type> colours(graph.size(), boost::two_bit_white);
  const boost::topo_sort_visitor visitor(std::back_inserter(order));
  for (const Node start : starts) {
    if (colours[start] == boost::two_bit_white)
      boost::depth_first_visit(graph, start, visitor, colours.data());
  }
  return order;
}

/// The nodes that a search found, and the node that each was reached from.
using Reached = std::unordered_map<Node, Node>;

/// What `start` reaches through nodes that `allowed` accepts; nothing if that takes more than `most_edges`.
template <typename Predicate>
std::optional<Reached> explore(const Dag::Adjacency& graph, Node start, std::size_t most_edges,
                               Predicate allowed) {
  Reached reached{{start, start}};
  Nodes queue{start};
  for (std::size_t next = 0, edges = 0; next < queue.size(); ++next) {
    edges += graph[queue[next]].size();
    if (edges > most_edges) return {};
    for (const Node neighbour : graph[queue[next]]) {
      if (allowed(neighbour) && reached.emplace(neighbour, queue[next]).second) queue.push_back(neighbour);
    }
  }
  return reached;
}

Nodes path_to(Node end, const Reached& reached) {
  Nodes path{end};
  while (reached.at(path.back()) != path.back()) path.push_back(reached.at(path.back()));
  std::ranges::reverse(path);
  return path;
}

}  // namespace

Dag::Dag(std::size_t nodes) {
  while (size() < nodes) add_node();
}

Node Dag::add_node() {
  parents_.emplace_back();
  children_.emplace_back();
  parent_bounds_.emplace_back();
  rank_.push_back(++highest_rank_);
  return static_cast<Node>(size() - 1);
}

bool Dag::has_edge(Node from, Node to) const {
  if (from < parent_bounds_[to].lowest || from > parent_bounds_[to].highest) return false;
  const bool by_parent = parents_[to].size() < children_[from].size();
  const Nodes& shorter = by_parent ? parents_[to] : children_[from];
  // Most answers are no, and a loop without an exit vectorises.
  Node matches = 0;
  for (const Node other : shorter) matches += other == (by_parent ? from : to) ? 1 : 0;
  return matches > 0;
}

std::vector<Edge> Dag::edges() const {
  std::vector<Edge> all;
  for (Node node = 0; node < size(); ++node) {
    for (const Node parent : parents_[node]) all.push_back({parent, node});
  }
  return all;
}

Nodes Dag::add_edge(Node from, Node to) {
  if (from == to) return {to};
  if (has_edge(from, to)) return {};
  if (rank_[from] > rank_[to]) {
    if (children_[to].empty()) {
      rank_[to] = ++highest_rank_;
    } else if (parents_[from].empty()) {
      rank_[from] = --lowest_rank_;
    } else if (Nodes path = restore_ranks(from, to); !path.empty()) {
      return path;
    }
  }
  parents_[to].push_back(from);
  children_[from].push_back(to);
  parent_bounds_[to] = {std::min(parent_bounds_[to].lowest, from),
                        std::max(parent_bounds_[to].highest, from)};
  ++edge_count_;
  return {};
}

// Three repairs race, with a budget that grows: `to` and its descendants can go last, `from` and its
// ancestors can go first, or those of them that are ranked between the two can trade places (Pearce and
// Kelly).
Nodes Dag::restore_ranks(Node from, Node to) {
  const auto by_rank = [&](const Reached& reached) {
    Nodes nodes;
    for (const auto& entry : reached) nodes.push_back(entry.first);
    std::ranges::sort(nodes, {}, [&](Node node) { return rank_[node]; });
    return nodes;
  };
  const auto any = [](Node) { return true; };
  for (std::size_t budget = 16;; budget *= 4) {
    const auto below = explore(children_, to, budget, [&](Node node) { return rank_[node] <= rank_[from]; });
    if (below && below->contains(from)) return path_to(from, *below);
    const auto above = explore(parents_, from, budget, [&](Node node) { return rank_[node] > rank_[to]; });
    if (below && above) {
      const Nodes moved = joined(by_rank(*above), by_rank(*below));
      std::vector<std::int64_t> ranks;
      for (const Node node : moved) ranks.push_back(rank_[node]);
      std::ranges::sort(ranks);
      for (std::size_t i = 0; i < moved.size(); ++i) rank_[moved[i]] = ranks[i];
      return {};
    }
    if (const auto descendants = below ? explore(children_, to, budget, any) : std::nullopt) {
      for (const Node node : by_rank(*descendants)) rank_[node] = ++highest_rank_;
      return {};
    }
    const auto ancestors = above ? explore(parents_, from, budget, any) : std::nullopt;
    if (ancestors && !ancestors->contains(to)) {
      std::int64_t rank = lowest_rank_ -= std::ssize(*ancestors);
      for (const Node node : by_rank(*ancestors)) rank_[node] = rank++;
      return {};
    }
  }
}

void Dag::remove_edge(Node from, Node to) {
  // From the back, so that undoing a hub's edges, latest first, takes linear time.
  const auto remove = [](Nodes& nodes, Node node) {
    const auto found = std::find(nodes.rbegin(), nodes.rend(), node);
    if (found == nodes.rend()) return false;
    nodes.erase(std::prev(found.base()));
    return true;
  };
  if (remove(parents_[to], from) && remove(children_[from], to)) --edge_count_;
}

Nodes Dag::topological_order() const { return with_ancestors(all_nodes(size())); }

Nodes Dag::with_ancestors(NodeSpan nodes) const { return finishing_order(parents_, nodes); }

Nodes Dag::with_descendants(NodeSpan nodes) const { return finishing_order(children_, nodes); }

}  // namespace bn
