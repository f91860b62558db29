// Front-door sets, each in linear time, after Wienöbst, van der Zander and Liśkiewicz.
#include <array>
#include <deque>
#include <set>

#include "graph/causal.hpp"
#include "graph/node_sets.hpp"
#include "graph/pass_budget.hpp"
#include "graph/separators.hpp"

namespace bn {
namespace {

enum Direction { up, down };

/// Follows paths that go up and then down. They end at the cause, and at the members of a set.
class Treks {
 public:
  Treks(const Dag& graph, NodeSpan cause, NodeSpan members)
      : graph_(graph),
        is_cause_(membership(graph.size(), cause)),
        is_member_(membership(graph.size(), members)),
        is_reached_{std::vector<bool>(graph.size()), std::vector<bool>(graph.size())} {}

  void start(NodeSpan nodes, Direction direction) {
    for (const Node node : nodes) {
      if (!is_reached_[direction][node]) waiting_.emplace_back(node, direction);
      is_reached_[direction][node] = true;
    }
  }

  /// Calls meet(member, direction) once for each way in which a member is reached.
  template <typename Meet>
  void follow(Meet meet) {
    while (!waiting_.empty()) {
      const auto [node, direction] = waiting_.back();
      waiting_.pop_back();
      if (is_cause_[node]) continue;
      is_member_[node] ? meet(node, direction) : pass(node, direction);
    }
  }

  /// Takes a node out of the set, and goes on with the paths that ended at it.
  void drop(Node member) {
    is_member_[member] = false;
    for (const Direction direction : {up, down}) {
      if (is_reached_[direction][member]) pass(member, direction);
    }
  }

  Nodes reached(Nodes among, Direction direction) const {
    std::erase_if(among, [&](Node node) { return !is_reached_[direction][node]; });
    return among;
  }

 private:
  void pass(Node node, Direction direction) {
    if (direction == up) start(graph_.parents(node), up);
    start(graph_.children(node), down);
  }

  const Dag& graph_;
  std::vector<bool> is_cause_, is_member_;
  std::array<std::vector<bool>, 2> is_reached_;
  std::vector<std::pair<Node, Direction>> waiting_;
};

/// No candidate has an open back door to the cause, so observing the cause opens no collider between one and
/// the outcome. A set is therefore valid where the treks from the outcome neither go up to the cause nor come
/// down to a member.
class FrontDoors {
 public:
  FrontDoors(const Dag& graph, const Effect& effect) : graph_(graph), effect_(effect) {}

  std::optional<Nodes> minimal_within(const Nodes& candidates) const {
    const std::optional<Largest> largest = largest_within(candidates);
    if (!largest) return {};
    // Without a last member, its ancestors reach the outcome. So it stays if the cause is one of them, or if
    // a trek joins it to a member that stays.
    Treks treks = from_cause(largest->last);
    Nodes kept;
    treks.follow([&](Node member, Direction) {
      kept.push_back(member);
      treks.start(graph_.parents(member), up);
    });
    return sorted_set(std::move(kept));
  }

  /// Nodes that every set has, since each is the only usable one on some causal path.
  Nodes indispensable(const Nodes& candidates) const {
    const std::optional<Largest> largest = largest_within(candidates);
    if (!largest) return {};
    Treks treks = from_cause(largest->members);
    treks.follow([](Node, Direction) {});
    return treks.reached(largest->last, down);
  }

 private:
  struct Largest {
    Nodes members;
    Nodes
        last;  ///< Those with a directed path to the outcome that passes no other. They are a valid set too.
  };

  /// The union of two valid sets is valid, so there is a largest.
  std::optional<Largest> largest_within(const Nodes& candidates) const {
    Treks treks(graph_, effect_.cause, candidates);
    treks.start(effect_.outcome, up);
    treks.follow([&](Node member, Direction direction) {
      if (direction == down) treks.drop(member);
    });
    if (!treks.reached(effect_.cause, up).empty()) return {};
    const Nodes members = without(candidates, treks.reached(candidates, down));
    return Largest{members, treks.reached(members, up)};
  }

  Treks from_cause(NodeSpan members) const {
    Treks treks(graph_, effect_.cause, members);
    for (const Node cause : effect_.cause) treks.start(graph_.children(cause), down);
    return treks;
  }

  const Dag& graph_;
  const Effect& effect_;
};

/// The observed ancestors of the outcome that have no open back door to the cause.
Nodes candidates_for(const Dag& graph, const Effect& effect, NodeSpan observed) {
  Treks back_doors(graph, effect.cause, {});
  for (const Node cause : effect.cause) back_doors.start(graph.parents(cause), up);
  back_doors.follow([](Node, Direction) {});
  const Nodes ancestors =
      without(common(observed, graph.with_ancestors(effect.outcome)), joined(effect.cause, effect.outcome));
  return without(ancestors, joined(back_doors.reached(ancestors, up), back_doors.reached(ancestors, down)));
}

}  // namespace

// Every other minimal set lacks some member of this one, so each member is left out in turn.
std::vector<Nodes> minimal_frontdoor_sets(const Dag& graph, const Effect& effect, NodeSpan observed,
                                          std::size_t most, const Context& context) {
  struct Branch {
    Nodes excluded;
    std::size_t door;  ///< A set that was found, and has none of those.
  };
  const Nodes candidates = candidates_for(graph, effect, observed);
  const FrontDoors doors(graph, effect);
  const std::vector<bool> must_stay = membership(graph.size(), doors.indispensable(candidates));
  PassBudget budget(graph, context);
  std::vector<Nodes> found;
  std::deque<Branch> branches;
  const auto try_without = [&](const Nodes& excluded) {
    budget.spend();
    auto door = std::ranges::find_if(found, [&](const Nodes& set) { return common(set, excluded).empty(); });
    if (door == found.end()) {
      std::optional<Nodes> fresh = doors.minimal_within(without(candidates, excluded));
      if (!fresh) return;
      door = found.insert(found.end(), std::move(*fresh));
      budget.renew();
    }
    branches.push_back({excluded, static_cast<std::size_t>(door - found.begin())});
  };
  if (most > 0) try_without({});
  for (std::set<Nodes> seen; !branches.empty() && found.size() < most; branches.pop_front()) {
    for (const Node member : Nodes(found[branches.front().door])) {
      if (must_stay[member] || found.size() == most) continue;
      const Nodes excluded = sorted_set(joined(branches.front().excluded, {&member, 1}));
      if (seen.insert(excluded).second) try_without(excluded);
    }
  }
  sort_by_size(found);
  return found;
}

}  // namespace bn
