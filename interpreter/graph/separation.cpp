#include "graph/separation.hpp"

#include <array>
#include <memory_resource>

#include "graph/node_sets.hpp"
#include "support/kernel.hpp"

namespace bn {
namespace {

/// Breadth-first search over pairs of a node and the direction from which it is entered. A collider passes
/// where it is an ancestor of an observed node, so the search never doubles back, and a shortest route to
/// any node is a simple path.
class OpenSearch {
 public:
  OpenSearch(const Dag& graph, NodeSpan given) : graph_(graph), marks_(graph.size(), 0, &arena_) {
    visits_.reserve(std::min(2 * graph.size(), usual_visits));
    for (const Node node : given) marks_[node] |= observed;
    mark_ancestors(given, opens_collider | worth_descending);
  }

  Nodes path(NodeSpan from, NodeSpan to) {
    for (const Node node : to) marks_[node] |= target;
    // A descent ends at an open collider or a target, so it stays among their ancestors.
    mark_ancestors(to, worth_descending);
    if (!spread(from)) return {};
    std::size_t length = 0;
    for (Index at = last(); at != none; at = visits_[at].previous) ++length;
    Nodes nodes(length);
    for (Index at = last(); at != none; at = visits_[at].previous) nodes[--length] = visits_[at].node;
    return nodes;
  }

  Nodes reach(NodeSpan from) {
    for (Mark& mark : marks_) mark |= worth_descending;
    spread(from);
    for (const Node node : from) marks_[node] = 0;
    Nodes reached;
    for (Node node = 0; node < graph_.size(); ++node) {
      if (marks_[node] & (from_child | from_parent)) reached.push_back(node);
    }
    return reached;
  }

 private:
  using Mark = std::uint16_t;  // not a byte, whose stores could alias every pointer in the loops
  using Index = std::uint32_t;
  static constexpr Mark observed = 1, opens_collider = 2, worth_descending = 4, target = 8;
  static constexpr Mark from_child = 16, from_parent = 32;
  static constexpr Index none = UINT32_MAX;
  static constexpr std::size_t usual_visits = 512;

  struct Visit {
    Node node;
    Index previous;
    Mark entry;
  };

  Index last() const { return static_cast<Index>(visits_.size() - 1); }

  void mark_ancestors(NodeSpan nodes, Mark flags) {
    const auto add = [&](Node node) {
      if ((marks_[node] & flags) == flags) return;
      marks_[node] |= flags;
      visits_.push_back({node, none, 0});
    };
    for (const Node node : nodes) add(node);
    for (std::size_t at = 0; at < visits_.size(); ++at) {
      for (const Node parent : graph_.parents(visits_[at].node)) add(parent);
    }
    visits_.clear();
  }

  /// Returns whether the node is a target.
  BN_INLINE bool enter(Node node, Index previous, Mark entry) {
    if (marks_[node] & entry) return false;
    marks_[node] |= entry;
    visits_.push_back({node, previous, entry});
    return marks_[node] & target;
  }

  /// Stops, with the result true, when the last visit is to a target.
  bool spread(NodeSpan from) {
    for (const Node node : from) enter(node, none, from_child | from_parent);
    for (Index at = 0; at < visits_.size(); ++at) {
      const Visit visit = visits_[at];
      const Mark mark = marks_[visit.node];
      if (visit.entry & from_child ? !(mark & observed) : mark & opens_collider) {
        for (const Node parent : graph_.parents(visit.node)) {
          if (enter(parent, at, from_child)) return true;
        }
      }
      if (mark & observed) continue;
      for (const Node child : graph_.children(visit.node)) {
        if (marks_[child] & worth_descending && enter(child, at, from_parent)) return true;
      }
    }
    return false;
  }

  const Dag& graph_;
  std::array<std::byte, std::size_t{1} << 15> stack_space_;  // a few thousand nodes need no allocation
  std::pmr::monotonic_buffer_resource arena_{stack_space_.data(), stack_space_.size()};
  std::pmr::vector<Mark> marks_;
  std::pmr::vector<Visit> visits_{&arena_};
};

}  // namespace

Nodes open_path(const Dag& graph, const Independence& claim) {
  return OpenSearch(graph, claim.given).path(claim.left, claim.right);
}

Nodes connected_to(const Dag& graph, NodeSpan from, NodeSpan given) {
  return OpenSearch(graph, given).reach(from);
}

Nodes separated_from(const Dag& graph, NodeSpan from, NodeSpan given) {
  return without(all_nodes(graph.size()), joined(connected_to(graph, from, given), joined(from, given)));
}

Nodes blanket(const Dag& graph, NodeSpan nodes) {
  Nodes children(nodes.begin(), nodes.end());
  for (const Node node : nodes) {
    children.append_range(graph.children(node));
  }
  Nodes members;
  for (const Node child : sorted_set(std::move(children))) {
    members.push_back(child);
    members.append_range(graph.parents(child));
  }
  return without(sorted_set(std::move(members)), nodes);
}

}  // namespace bn
