#include "graph/pdag.hpp"

#include <algorithm>
#include <deque>

#include "graph/node_sets.hpp"

namespace bn {
namespace {

void insert_sorted(Nodes& nodes, Node node) { nodes.insert(std::ranges::lower_bound(nodes, node), node); }

void erase_sorted(Nodes& nodes, Node node) {
  const auto [first, last] = std::ranges::equal_range(nodes, node);
  nodes.erase(first, last);
}

/// Nodes that need another look, each held once. It starts with all of them.
class Agenda {
 public:
  explicit Agenda(std::size_t size) : is_waiting_(size) { add(all_nodes(size)); }

  void add(NodeSpan nodes) {
    for (const Node node : nodes) {
      if (!is_waiting_[node]) queue_.push_back(node);
      is_waiting_[node] = true;
    }
  }

  std::optional<Node> next() {
    if (queue_.empty()) return {};
    const Node node = queue_.front();
    queue_.pop_front();
    is_waiting_[node] = false;
    return node;
  }

 private:
  std::deque<Node> queue_;
  std::vector<bool> is_waiting_;
};

/// Whether one of Meek's rules turns the line between the two into from -> to.
bool is_forced(const Pdag& graph, Node from, Node to) {
  for (const Node parent : graph.parents(from)) {
    if (!graph.are_adjacent(parent, to)) return true;
  }
  for (const Node middle : graph.parents(to)) {
    if (graph.has_arrow(from, middle)) return true;
    if (!graph.has_line(from, middle)) continue;
    for (const Node other : graph.parents(to)) {
      if (other < middle && graph.has_line(from, other) && !graph.are_adjacent(other, middle)) return true;
    }
    for (const Node above : graph.parents(middle)) {
      if (above != to && graph.has_line(from, above) && !graph.are_adjacent(above, to)) return true;
    }
  }
  return false;
}

/// Whether all the node's remaining edges can point into it without making a new v-structure.
bool can_be_sink(const Pdag& graph, Node node, const std::vector<bool>& is_placed) {
  if (!std::ranges::all_of(graph.children(node), [&](Node child) { return is_placed[child]; })) return false;
  for (const Node neighbour : graph.neighbours(node)) {
    if (is_placed[neighbour]) continue;
    for (const Nodes* others : {&graph.neighbours(node), &graph.parents(node)}) {
      for (const Node other : *others) {
        if (other != neighbour && !is_placed[other] && !graph.are_adjacent(neighbour, other)) return false;
      }
    }
  }
  return true;
}

}  // namespace

Pdag::Pdag(std::size_t nodes) : parents_(nodes), children_(nodes), neighbours_(nodes) {}

Pdag::Pdag(std::size_t nodes, const std::vector<Edge>& arrows, const std::vector<Edge>& lines) : Pdag(nodes) {
  for (const auto [from, to] : arrows) {
    parents_[to].push_back(from);
    children_[from].push_back(to);
  }
  for (const auto [from, to] : lines) {
    neighbours_[to].push_back(from);
    neighbours_[from].push_back(to);
  }
  for (Dag::Adjacency* lists : {&parents_, &children_, &neighbours_}) {
    for (Nodes& list : *lists) list = sorted_set(std::move(list));
  }
}

bool Pdag::has_arrow(Node from, Node to) const { return std::ranges::binary_search(parents_[to], from); }

bool Pdag::has_line(Node first, Node second) const {
  return std::ranges::binary_search(neighbours_[first], second);
}

bool Pdag::are_adjacent(Node first, Node second) const {
  return has_line(first, second) || has_arrow(first, second) || has_arrow(second, first);
}

std::vector<Edge> Pdag::arrows() const {
  std::vector<Edge> all;
  for (Node node = 0; node < size(); ++node) {
    for (const Node child : children_[node]) all.push_back({node, child});
  }
  return all;
}

std::vector<Edge> Pdag::lines() const {
  std::vector<Edge> all;
  for (Node node = 0; node < size(); ++node) {
    for (const Node neighbour : neighbours_[node]) {
      if (node < neighbour) all.push_back({node, neighbour});
    }
  }
  return all;
}

void Pdag::set_arrow(Node from, Node to) {
  remove(from, to);
  insert_sorted(parents_[to], from);
  insert_sorted(children_[from], to);
}

void Pdag::remove(Node first, Node second) {
  for (Dag::Adjacency* lists : {&parents_, &children_, &neighbours_}) {
    erase_sorted((*lists)[first], second);
    erase_sorted((*lists)[second], first);
  }
}

void apply_meek_rules(Pdag& graph) {
  Agenda heads(graph.size());
  while (const std::optional<Node> to = heads.next()) {
    for (const Node from : Nodes(graph.neighbours(*to))) {
      if (!is_forced(graph, from, *to)) continue;
      graph.set_arrow(from, *to);
      heads.add({&*to, 1});
      heads.add(graph.neighbours(*to));
      heads.add(graph.children(*to));
    }
  }
}

std::optional<Dag> extension(const Pdag& graph) {
  std::vector<bool> is_placed(graph.size());
  std::vector<Edge> edges;
  std::size_t placed = 0;
  Agenda candidates(graph.size());
  while (const std::optional<Node> node = candidates.next()) {
    if (is_placed[*node] || !can_be_sink(graph, *node, is_placed)) continue;
    is_placed[*node] = true;
    ++placed;
    const Nodes adjacent = joined(graph.parents(*node), graph.neighbours(*node));
    for (const Node parent : adjacent) {
      if (!is_placed[parent]) edges.push_back({parent, *node});
    }
    candidates.add(adjacent);
  }
  if (placed < graph.size()) return {};
  Dag directed(graph.size());
  std::ranges::reverse(edges);  // sources first, so that no edge reorders the graph
  for (const auto [from, to] : edges) static_cast<void>(directed.add_edge(from, to));
  return directed;
}

}  // namespace bn
