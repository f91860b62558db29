#include "graph/separators.hpp"

#include "graph/node_sets.hpp"
#include "graph/pass_budget.hpp"
#include "graph/vertex_cut.hpp"

namespace bn {
namespace {

using Flags = std::vector<bool>;

/// The moral graph of a claim's ancestors, in which d-separation is plain separation. Each family is a
/// clique that is never written out, so a node with many parents costs no more than its edges.
class AncestralGraph {
 public:
  AncestralGraph(const Dag& graph, const Independence& claim, NodeSpan removed, NodeSpan allowed)
      : graph_(graph),
        claim_(claim),
        members_(graph.with_ancestors(joined(joined(claim.left, claim.right), claim.given))),
        is_member_(membership(graph.size(), members_)),
        is_removed_(membership(graph.size(), removed)),
        can_cut_(membership(graph.size(), allowed)) {
    for (const Node node : joined(claim.left, claim.right)) can_cut_[node] = false;
  }

  /// The minimal separator closest to the left set that leaves `inside` on its left.
  std::optional<Nodes> separator_beyond(NodeSpan inside) const {
    Flags walls = can_cut_;
    for (const Node node : inside) walls[node] = false;
    const Region left = flood(claim_.left, walls);
    if (!common(left.inside, claim_.right).empty()) return {};
    return sorted_set(flood(claim_.right, membership(graph_.size(), left.border)).border);
  }

  Nodes left_of(NodeSpan separator) const {
    return flood(claim_.left, membership(graph_.size(), separator)).inside;
  }

  Region around_right() const { return flood(claim_.right, can_cut_); }

  /// There must be a separator.
  Nodes smallest_separator() const {
    std::vector<Nodes> families;
    for (const Node child : members_) {
      Nodes& family = families.emplace_back(joined(graph_.parents(child), {&child, 1}));
      std::erase_if(family, [&](Node node) { return is_removed_[node]; });
    }
    return smallest_vertex_cut(families, can_cut_, claim_.left, claim_.right);
  }

 private:
  Region flood(NodeSpan starts, const Flags& walls) const {
    Region region;
    Flags is_seen = is_removed_, is_family_seen(graph_.size());
    const auto reach = [&](Node node) {
      if (!is_seen[node]) (walls[node] ? region.border : region.inside).push_back(node);
      is_seen[node] = true;
    };
    const auto reach_family = [&](Node child) {
      if (!is_member_[child] || is_family_seen[child]) return;
      is_family_seen[child] = true;
      reach(child);
      for (const Node parent : graph_.parents(child)) reach(parent);
    };
    for (const Node node : starts) reach(node);
    for (std::size_t next = 0; next < region.inside.size(); ++next) {
      const Node node = region.inside[next];
      reach_family(node);
      for (const Node child : graph_.children(node)) reach_family(child);
    }
    return region;
  }

  const Dag& graph_;
  const Independence& claim_;
  Nodes members_;
  Flags is_member_, is_removed_, can_cut_;
};

}  // namespace

Region region_around(const Dag& graph, NodeSpan nodes, NodeSpan allowed) {
  return AncestralGraph(graph, {{}, {nodes.begin(), nodes.end()}, {}}, {}, allowed).around_right();
}

std::optional<Nodes> nearest_separator(const Dag& graph, const Independence& claim, NodeSpan allowed) {
  return AncestralGraph(graph, claim, claim.given, allowed).separator_beyond({});
}

std::optional<Nodes> smallest_separator(const Dag& graph, const Independence& claim, NodeSpan allowed) {
  const AncestralGraph ancestral(graph, claim, claim.given, allowed);
  std::optional<Nodes> nearest = ancestral.separator_beyond({});
  return nearest && nearest->size() > 1 ? ancestral.smallest_separator() : nearest;
}

// Takata's method: every other separator moves some node of this one to the left. Taking those nodes in
// turn, and keeping the earlier ones in place, finds each separator once.
std::vector<Nodes> minimal_separators(const Dag& graph, const Independence& claim, NodeSpan allowed,
                                      std::size_t most, const Context& context) {
  struct Branch {
    Nodes left, kept, movable;
  };
  const AncestralGraph ancestral(graph, claim, claim.given, allowed);
  std::vector<Nodes> found;
  std::vector<Branch> stack;
  PassBudget budget(graph, context);
  const auto try_beyond = [&](const Nodes& inside, const Nodes& kept) {
    budget.spend();
    const std::optional<Nodes> separator = ancestral.separator_beyond(inside);
    if (!separator || !without(kept, *separator).empty()) return;
    budget.renew();
    found.push_back(*separator);
    stack.push_back({ancestral.left_of(*separator), kept, without(*separator, kept)});
  };
  // A node next to the right set can never move, which saves a pass for each.
  const Flags is_next_to_right = membership(graph.size(), ancestral.around_right().border);
  if (most > 0) try_beyond({}, {});
  while (!stack.empty() && found.size() < most) {
    Branch& branch = stack.back();
    if (branch.movable.empty()) {
      stack.pop_back();
      continue;
    }
    const Node moved = branch.movable.back();
    branch.movable.pop_back();
    branch.kept.push_back(moved);
    if (is_next_to_right[moved]) continue;
    try_beyond(joined(branch.left, {&moved, 1}), {branch.kept.begin(), branch.kept.end() - 1});
  }
  sort_by_size(found);
  return found;
}

Nodes blocking_cut(const Dag& graph, const Independence& claim) {
  return AncestralGraph(graph, claim, {}, claim.given).separator_beyond({}).value();
}

void sort_by_size(std::vector<Nodes>& sets) {
  std::ranges::sort(sets, [](const Nodes& first, const Nodes& second) {
    return first.size() != second.size() ? first.size() < second.size() : first < second;
  });
}

}  // namespace bn
