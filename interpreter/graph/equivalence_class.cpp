#include "graph/equivalence_class.hpp"

#include <map>
#include <set>
#include <utility>

#include "graph/equivalence.hpp"
#include "graph/node_sets.hpp"
#include "support/error.hpp"

namespace bn {
namespace {

/// The connected pieces of the graph's lines that have more than one node, each in rising order.
std::vector<Nodes> line_components(const Pdag& graph) {
  std::vector<Nodes> components;
  std::vector<bool> is_seen(graph.size());
  for (Node start = 0; start < graph.size(); ++start) {
    if (is_seen[start] || graph.neighbours(start).empty()) continue;
    Nodes component{start};
    is_seen[start] = true;
    for (std::size_t next = 0; next < component.size(); ++next) {
      for (const Node neighbour : graph.neighbours(component[next])) {
        if (!is_seen[neighbour]) component.push_back(neighbour);
        is_seen[neighbour] = true;
      }
    }
    components.push_back(sorted_set(std::move(component)));
  }
  return components;
}

struct Clique {
  Nodes nodes;
  Nodes separator;     ///< What it shares with its parent in the clique tree.
  std::size_t parent;  ///< The root is clique 0.
  std::vector<std::size_t> neighbours;
};

/// The maximal cliques of a connected part of a chordal graph, in which each node's lower neighbours form a
/// clique. The cliques hold places in `part`.
std::vector<Clique> clique_tree(const Pdag& chordal, const Nodes& part, Nodes& place) {
  std::vector<Clique> cliques{{{0}, {}, 0}};
  std::vector<std::size_t> home(part.size());
  for (Node i = 0; i < part.size(); ++i) place[part[i]] = i;
  for (Node node = 1; node < part.size(); ++node) {
    Nodes lower;
    for (const Node neighbour : chordal.neighbours(part[node])) {
      if (neighbour > part[node]) break;
      if (place[neighbour] < node && part[place[neighbour]] == neighbour) lower.push_back(place[neighbour]);
    }
    home[node] = home[lower.back()];
    if (cliques[home[node]].nodes != lower) {
      cliques[home[node]].neighbours.push_back(cliques.size());
      cliques.push_back({lower, lower, home[node], {home[node]}});
      home[node] = cliques.size() - 1;
    }
    cliques[home[node]].nodes.push_back(node);
  }
  return cliques;
}

/// The connected pieces of more than one node whose lines stay undirected once a clique is put first, each in
/// rising order. A walk through the clique tree gives each new node its earlier neighbours. As in cpdag(),
/// the node joins the piece of the latest of them if it shares all the arrows into that piece.
std::vector<Nodes> pieces_after(const std::vector<Clique>& cliques, std::size_t first, std::size_t size) {
  struct Piece {
    Nodes nodes;
    std::size_t arrows;  ///< Into each of its nodes.
  };
  struct Step {
    std::size_t clique, previous;
  };
  std::vector<Piece> pieces;
  std::vector<std::size_t> piece_of(size, SIZE_MAX);
  const auto piece_beyond = [&](const Nodes& separator) {
    // Later pieces have arrows from earlier ones, so the latest node lies in the latest piece.
    const std::size_t latest =
        piece_of[std::ranges::max(separator, {}, [&](Node node) { return piece_of[node]; })];
    const auto outside =
        std::ranges::count_if(separator, [&](Node node) { return piece_of[node] != latest; });
    if (latest > 0 && std::cmp_equal(outside, pieces[latest].arrows)) return latest;
    pieces.push_back({{}, separator.size()});
    return pieces.size() - 1;
  };
  pieces.emplace_back();
  for (std::vector<Step> steps{{first, first}}; !steps.empty();) {
    const auto [at, previous] = steps.back();
    steps.pop_back();
    // Of two neighbours in the tree, the child comes later in the list.
    const std::size_t piece = at == first ? 0 : piece_beyond(cliques[std::max(at, previous)].separator);
    for (const Node node : cliques[at].nodes) {
      if (piece_of[node] != SIZE_MAX) continue;
      piece_of[node] = piece;
      pieces[piece].nodes.push_back(node);
    }
    for (const std::size_t next : cliques[at].neighbours) {
      if (next != previous) steps.push_back({next, at});
    }
  }
  std::vector<Nodes> left;
  for (Piece& piece : std::span(pieces).subspan(1)) {
    if (piece.nodes.size() > 1) left.push_back(sorted_set(std::move(piece.nodes)));
  }
  return left;
}

/// Counts the ways to direct lines without a cycle or a v-structure, by Wienöbst, Bannach and Liśkiewicz's
/// clique picking: each way starts with an order of a maximal clique, which leaves smaller pieces to direct.
class OrientationCounter {
 public:
  /// Each node's lower neighbours in `lines` must form a clique.
  OrientationCounter(const Pdag& lines, const Context& context)
      : lines_(lines), context_(context), place_(lines.size()) {}

  Integer count(const Nodes& component) {
    if (const auto known = counts_.find(component); known != counts_.end()) return known->second;
    const std::vector<Clique> cliques = clique_tree(lines_, component, place_);
    const bool is_tree = cliques.size() + 1 == component.size();
    if (is_tree) return static_cast<long long>(component.size());
    if (cliques.size() > max_class_cliques) {
      throw Unsuitable(fmt::format("the reversible edges form {} linked cliques, and the limit is {}",
                                   cliques.size(), max_class_cliques));
    }
    Integer total = 0;
    for (std::size_t first = 0; first < cliques.size(); ++first) {
      context_.check();
      Integer ways = own_orders(cliques, first);
      for (Nodes& rest : pieces_after(cliques, first, component.size())) {
        for (Node& node : rest) node = component[node];
        ways = ways * count(rest);
      }
      total = total + ways;
    }
    return counts_[component] = total;
  }

 private:
  Integer factorial(std::size_t count) {
    while (factorials_.size() <= count) factorials_.push_back(factorials_.back() * std::ssize(factorials_));
    return factorials_[count];
  }

  /// The orders of a set that begin with none of some nested subsets, whose sizes rise.
  Integer orders_avoiding(std::vector<std::size_t> sizes, std::size_t set_size) {
    sizes.push_back(set_size);
    std::vector<Integer> orders;
    for (const std::size_t size : sizes) {
      Integer count = factorial(size);
      for (std::size_t i = 0; i < orders.size(); ++i) count = count - orders[i] * factorial(size - sizes[i]);
      orders.push_back(count);
    }
    return orders.back();
  }

  /// An order that starts with a separator on the way to the root is counted at a clique nearer the root.
  Integer own_orders(const std::vector<Clique>& cliques, std::size_t index) {
    std::set<std::size_t> sizes;
    for (std::size_t at = index; at != 0; at = cliques[at].parent) {
      const Nodes& separator = cliques[at].separator;
      if (std::ranges::includes(cliques[index].nodes, separator)) sizes.insert(separator.size());
    }
    return orders_avoiding({sizes.begin(), sizes.end()}, cliques[index].nodes.size());
  }

  const Pdag& lines_;
  const Context& context_;
  Nodes place_;  // room for clique_tree()
  std::vector<Integer> factorials_{1};
  std::map<Nodes, Integer> counts_;
};

}  // namespace

Integer class_size(const Dag& graph, const Context& context) {
  // Numbered in topological order, a node's lower neighbours are parents that form no v-structure.
  const Nodes order = graph.topological_order();
  Nodes place(order.size());
  for (Node i = 0; i < order.size(); ++i) place[order[i]] = i;
  std::vector<Edge> lines = cpdag(graph).lines();
  for (Edge& line : lines) line = {place[line.from], place[line.to]};
  const Pdag reversible(graph.size(), {}, lines);
  OrientationCounter counter(reversible, context);
  Integer size = 1;
  for (const Nodes& component : line_components(reversible)) size = size * counter.count(component);
  return size;
}

// Reversing covered edges, whose ends have the same other parents, reaches every member (Chickering).
std::vector<std::vector<Edge>> class_members(const Dag& graph, std::size_t most, const Context& context) {
  const std::vector<Edge> edges = graph.edges();
  std::vector<std::set<std::size_t>> queue(1);
  std::set<std::set<std::size_t>> seen{queue[0]};
  for (std::size_t next = 0; next < queue.size() && queue.size() < most; ++next) {
    context.check();
    std::vector<Edge> arrows = edges;
    for (const std::size_t index : queue[next]) std::swap(arrows[index].from, arrows[index].to);
    const Pdag member(graph.size(), arrows, {});
    for (std::size_t index = 0; index < arrows.size() && queue.size() < most; ++index) {
      const Nodes &above = member.parents(arrows[index].from), &below = member.parents(arrows[index].to);
      if (below.size() != above.size() + 1 || !std::ranges::includes(below, above)) continue;
      std::set<std::size_t> reversed = queue[next];
      if (!reversed.insert(index).second) reversed.erase(index);
      if (seen.insert(reversed).second) queue.push_back(std::move(reversed));
    }
  }
  std::vector<std::vector<Edge>> members(queue.size());
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (const std::size_t index : queue[i]) members[i].push_back(edges[index]);
  }
  return members;
}

}  // namespace bn
