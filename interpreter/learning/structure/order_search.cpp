#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "graph/node_sets.hpp"
#include "learning/structure/recombination.hpp"
#include "learning/structure/searches.hpp"
#include "support/random.hpp"

namespace bn {
namespace {

using Choice = ParentChoices::Choice;

/// Searches from the same start with different random numbers. They run in parallel, and meet after each
/// round.
constexpr std::size_t chains = 2;

/// A kick turns up to this many edges, along a walk up or down the graph.
constexpr std::size_t longest_kick = 6;

/// A round is this many kicks for each variable, within bounds: shorter ones cool too fast, and the cap keeps
/// hundreds of variables to seconds.
constexpr double kicks_per_variable = 5, least_kicks = 80, most_kicks = 1000;

/// The search ends after this many rounds in a row without a gain.
constexpr std::size_t patience = 2, most_rounds = 12;

/// A round's temperature starts at this much for each variable, since a larger graph has deeper traps and
/// more kicks in which to recover. It falls to 0.
constexpr double heat_per_variable = 0.2, most_heat = 50;

/// An ordering, and for each variable parents that come before it and that no single change improves.
struct Ordering {
  Nodes order;
  std::vector<std::size_t> places;
  Families families;
  double gain = 0;  // over the graph that the round began with
};

class OrderSearch {
 public:
  OrderSearch(const FamilyScores& scores, const EdgeRules& rules, const ParentSets& start, Random random)
      : rules_(rules),
        choices_(scores, rules),
        random_(random),
        is_waiting_(start.size()),
        records_(start.size()) {
    for (Node child = 0; child < start.size(); ++child) {
      barrier_ +=
          scores.penalty(scores.fit(child, start[child]).parameters) / static_cast<double>(start.size());
    }
  }

  void start_from(const ParentSets& graph) {
    now_ = {dag_of(graph)->topological_order(), std::vector<std::size_t>(graph.size()), {}};
    for (std::size_t place = 0; place < size(); ++place) now_.places[now_.order[place]] = place;
    for (Node child = 0; child < size(); ++child) {
      now_.families.push_back(choices_.find(child, graph[child]));
      set_family(choices_.climb(now_.families[child], now_.places, now_.places[child]));
      wake(child);
    }
    settle();
    best_ = now_.families;
  }

  /// The best side of each region, among the graphs that this round has seen.
  const Families& best() const { return best_; }

  /// Turns some edges at random, lets their neighbourhood settle, and goes back if the result is worse:
  /// always at temperature 0, and otherwise by Metropolis's rule.
  void kick(double temperature) {
    const Ordering before = now_;
    Node node = promising_node();
    Record& record = records_[node];
    const bool upward = random_.below(2) == 0;
    for (std::size_t turns = 1 + random_.below(longest_kick); turns > 0; --turns) {
      const Nodes others = upward ? now_.families[node]->parents : children(node);
      if (others.empty()) break;
      const Node other = others[random_.below(others.size())];
      tuck(upward ? other : node, upward ? node : other);
      if (upward || random_.below(2) == 0) node = other;
    }
    settle();
    const double allowance = score_tolerance - temperature * std::log(random_.uniform());
    ++record.kicks;
    if (std::abs(now_.gain - before.gain) > score_tolerance) {
      ++record.escapes;
      take_better_regions(best_, now_.families);
    }
    if (now_.gain < before.gain - allowance) now_ = before;
  }

 private:
  /// How many kicks began at a variable, and how many of them did not fall back to the same score.
  struct Record {
    std::size_t kicks = 1, escapes = 1;
  };

  std::size_t size() const { return now_.order.size(); }

  /// Drawn by its rate of escapes, so that little time goes to the rigid parts of the graph.
  Node promising_node() {
    while (true) {
      const auto node = static_cast<Node>(random_.below(size()));
      if (random_.below(records_[node].kicks) < records_[node].escapes) return node;
    }
  }

  Nodes children(Node node) const {
    Nodes result;
    for (const Choice* family : now_.families) {
      if (contains(family->parents, node)) result.push_back(family->child);
    }
    return result;
  }

  /// The families of two neighbours in the ordering once `second` has gone before `first`. The places must
  /// be swapped already.
  std::pair<Choice*, Choice*> after_swap(Choice* first, Choice* second) {
    if (first->would_add[second->child])
      first = choices_.climb(first, now_.places, now_.places[first->child]);
    if (contains(second->parents, first->child)) {
      second =
          choices_.climb(choices_.without(second, first->child), now_.places, now_.places[second->child]);
    }
    return {first, second};
  }

  /// Steps `node` toward `target`, as far as kept edges let it, and changes only the places. After each step
  /// it calls visit(place, the node's family, the family of the variable just passed), and stops if that is
  /// false.
  template <typename Visit>
  std::size_t slide(Node node, std::size_t target, const Visit& visit) {
    Choice* own = now_.families[node];
    std::size_t place = now_.places[node];
    while (place != target) {
      const bool forward = target > place;
      const std::size_t next = forward ? place + 1 : place - 1;
      const Node other = now_.order[next];
      if (forward ? rules_.keeps(node, other) : rules_.keeps(other, node)) break;
      now_.places[other] = place;
      now_.places[node] = place = next;
      Choice* passed = now_.families[other];
      if (forward) {
        std::tie(own, passed) = after_swap(own, passed);
      } else {
        std::tie(passed, own) = after_swap(passed, own);
      }
      if (!visit(place, own, passed)) break;
    }
    return place;
  }

  void move(Node node, std::size_t target) {
    std::size_t last = now_.places[node];
    slide(node, target, [&](std::size_t place, Choice* own, Choice* passed) {
      std::swap(now_.order[place], now_.order[last]);
      last = place;
      set_family(own);
      set_family(passed);
      return true;
    });
  }

  /// Puts `child` before `parent`, along with its ancestors that lie between, so that little else changes.
  void tuck(Node parent, Node child) {
    const Nodes former = now_.families[child]->parents;
    Nodes carried{child};
    for (std::size_t i = 0; i < carried.size(); ++i) {
      for (const Node node : now_.families[carried[i]]->parents) {
        if (now_.places[node] > now_.places[parent] && !contains(carried, node)) {
          carried.push_back(node);
        }
      }
    }
    std::ranges::sort(carried, {}, [&](Node node) { return now_.places[node]; });
    for (const Node node : carried) move(node, now_.places[parent]);

    // Under an XOR, the turned edge is worth nothing until the child's other parents come with it.
    const Choice* const own = now_.families[parent];
    if (contains(own->parents, child)) return;
    Nodes all = sorted_set(joined(with_member(without_member(former, parent), child), own->parents));
    std::erase_if(all, [&](Node node) {
      return !rules_.allows(node, parent) || now_.places[node] > now_.places[parent];
    });
    if (all.size() > std::min(rules_.most_parents, own->parents.size() + 3)) return;
    if (Choice* const wider = choices_.find(parent, all); wider->score > own->score) {
      set_family(choices_.climb(wider, now_.places, now_.places[parent]));
    }
  }

  /// Moves the variable to its best place. Among equals it picks at random, which wanders through the graphs
  /// that are equivalent to this one.
  void improve(Node node) {
    const std::size_t home = now_.places[node];
    double best = 0;
    best_places_.assign(1, home);
    for (const std::size_t end : {std::size_t{0}, size() - 1}) {
      double others = -now_.families[node]->score;
      const std::size_t reached = slide(node, end, [&](std::size_t place, Choice* own, Choice* passed) {
        others += passed->score - now_.families[passed->child]->score;
        const double gain = others + own->score;
        if (gain > best + score_tolerance) {
          best = gain;
          best_places_.clear();
        }
        if (gain >= best - score_tolerance) best_places_.push_back(place);
        return gain > -barrier_;
      });
      for (std::size_t place = std::min(home, reached); place <= std::max(home, reached); ++place) {
        now_.places[now_.order[place]] = place;
      }
    }
    waking_ = best > 0;
    move(node, best_places_[random_.below(best_places_.size())]);
    waking_ = true;
  }

  void set_family(Choice* family) {
    Choice*& old = now_.families[family->child];
    if (old == family) return;
    now_.gain += family->score - old->score;
    if (waking_) {
      wake(family->child);
      for (const Node parent : old->parents) wake(parent);
      for (const Node parent : family->parents) wake(parent);
    }
    old = family;
  }

  void wake(Node node) {
    if (!is_waiting_[node]) waiting_.push_back(node);
    is_waiting_[node] = true;
  }

  void settle() {
    while (!waiting_.empty()) {
      std::swap(waiting_[random_.below(waiting_.size())], waiting_.back());
      const Node node = waiting_.back();
      waiting_.pop_back();
      improve(node);
      is_waiting_[node] = false;
    }
  }

  const EdgeRules& rules_;
  ParentChoices choices_;
  Random random_;
  Ordering now_;
  Families best_;
  Nodes waiting_;  // variables near a change, whose best place may be another now
  std::vector<bool> is_waiting_;
  bool waking_ = true;  // false during a move that gains nothing, or settling would never end
  double barrier_ = 0;  // a slide gives up after losing this much: about what one more edge costs
  std::vector<std::size_t> best_places_;
  std::vector<Record> records_;
};

}  // namespace

ParentSets order_search(const FamilyScores& scores, const EdgeRules& rules, const ParentSets& start,
                        double effort, std::uint64_t seed, const Context& context) {
  const auto size = static_cast<double>(start.size());
  const double heat = std::min(most_heat, heat_per_variable * size);
  const auto kicks =
      static_cast<std::size_t>(effort * std::clamp(kicks_per_variable * size, least_kicks, most_kicks));
  if (kicks == 0) return start;
  std::vector<OrderSearch> searches;
  searches.reserve(chains);
  for (std::size_t chain = 0; chain < chains; ++chain)
    searches.emplace_back(scores, rules, start, Random(seed, chain));
  ParentSets graph = start;
  Families best;
  for (std::size_t round = 1, idle = 0; idle < patience && round <= most_rounds; ++round) {
    const std::string job = fmt::format("searching for a graph, round {}", round);
    parallel_for(context, chains, [&](std::size_t chain, std::size_t) {
      OrderSearch& search = searches[chain];
      search.start_from(graph);
      for (std::size_t kick = 0; kick < kicks; ++kick) {
        const double done = static_cast<double>(kick) / static_cast<double>(kicks);
        context.progress(job, done);
        search.kick(heat * (1 - done));
      }
    });
    if (best.empty()) best = searches[0].best();
    for (const OrderSearch& search : searches) take_better_regions(best, search.best());
    const double before = scores.score(graph);
    graph = graph_of(best);
    idle = scores.score(graph) > before + score_tolerance ? 0 : idle + 1;
  }
  return graph;
}

}  // namespace bn
