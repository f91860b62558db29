#include "graph/causal.hpp"

#include <catch2/catch.hpp>
#include <map>
#include <set>

#include "graph/node_sets.hpp"
#include "tests/support/naive_graphs.hpp"
#include "tests/support/random_networks.hpp"

using namespace bn;
using namespace bn::testing;

namespace {

bool is_directed(const Dag& graph, const Nodes& path) {
  for (std::size_t i = 1; i < path.size(); ++i) {
    if (!graph.has_edge(path[i - 1], path[i])) return false;
  }
  return true;
}

bool has_open_back_door(const Dag& graph, const Nodes& from, const Nodes& to, const Nodes& given) {
  return std::ranges::any_of(naive_paths(graph, from, to), [&](const Nodes& path) {
    return graph.has_edge(path[1], path[0]) && naive_is_open(graph, path, given);
  });
}

/// The largest gap between the adjustment formula and the truncated product, for outcomes in their first
/// state.
double adjustment_error(const Network& network, const Effect& effect, const Nodes& adjusted) {
  std::map<Nodes, double> z, truth;
  std::map<std::pair<Nodes, Nodes>, std::array<double, 2>> by_cell;
  for_each_world(network, [&](std::span<const State> world, double p) {
    const auto states = [&](const Nodes& nodes) {
      Nodes chosen;
      for (const Node node : nodes) chosen.push_back(world[node]);
      return chosen;
    };
    const bool happens = states(effect.outcome) == Nodes(effect.outcome.size());
    z[states(adjusted)] += p;
    by_cell[{states(effect.cause), states(adjusted)}][happens] += p;
    for (const Node cause : effect.cause) {
      std::size_t cell = 0;
      for (const Node member : network.family(cause).nodes()) cell = 2 * cell + world[member];
      p /= network.conditional(cause)->stored_table()[cell];
    }
    truth[states(effect.cause)] += happens ? p : 0;
  });
  for (const auto& [cell, p] : by_cell) truth[cell.first] -= z[cell.second] * p[1] / (p[0] + p[1]);
  double error = 0;
  for (const auto& [cause, gap] : truth) error = std::max(error, std::abs(gap));
  return error;
}

}  // namespace

TEST_CASE("a set passes exactly where adjusting for it gives the truncated product", "[causal]") {
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Dag graph = random_dag(random, 6);
    const auto [cause, outcome, adjusted] = random_claim(random, graph.size());
    const AdjustmentFault fault = check_adjustment(graph, {cause, outcome}, adjusted);
    const double error = adjustment_error(random_network(random, graph, 2), {cause, outcome}, adjusted);
    REQUIRE((fault.forbidden.empty() && fault.open_path.empty()) == (error < 1e-12));
    if (fault.open_path.empty()) continue;
    REQUIRE(naive_is_open(graph, fault.open_path, adjusted));
    REQUIRE_FALSE(is_directed(graph, fault.open_path));
  }
}

TEST_CASE("adjustment sets, front doors and back doors are those found by trying everything", "[causal]") {
  std::size_t front_doors = 0;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Dag graph = random_dag(random, 7, 0.35);
    const Nodes order = graph.topological_order();
    const Effect effect{seed % 4 == 0 ? Nodes{order[1], order[3]} : Nodes{order[seed % 3]}, {order[6]}};
    const Nodes observed = without(all_nodes(7), Nodes{order[random.below(6)]});
    const Nodes free = without(observed, joined(effect.cause, effect.outcome));
    REQUIRE(minimal_adjustment_sets(graph, effect, observed, SIZE_MAX, {}) ==
            minimal_subsets(free, [&](const Nodes& set) {
              const AdjustmentFault fault = check_adjustment(graph, effect, set);
              return fault.forbidden.empty() && fault.open_path.empty();
            }));

    std::multiset<Nodes> back, direct;
    for (const Nodes& path : naive_paths(graph, effect.cause, effect.outcome)) {
      if (graph.has_edge(path[1], path[0])) back.insert(path);
      if (is_directed(graph, path)) direct.insert(path);
    }
    const std::vector<Nodes> listed = backdoor_paths(graph, effect, SIZE_MAX);
    REQUIRE(std::multiset(listed.begin(), listed.end()) == back);

    const std::vector<Nodes> doors = minimal_subsets(free, [&](const Nodes& set) {
      return std::ranges::none_of(direct, [&](const Nodes& path) { return common(path, set).empty(); }) &&
             !has_open_back_door(graph, effect.cause, set, {}) &&
             !has_open_back_door(graph, set, effect.outcome, effect.cause);
    });
    REQUIRE(minimal_frontdoor_sets(graph, effect, observed, SIZE_MAX, {}) == doors);
    front_doors += !doors.empty() && !doors[0].empty();
  }
  CHECK(front_doors > 10);
}

TEST_CASE("a node is an instrument exactly where some ancestral set makes it one", "[causal]") {
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Dag graph = random_dag(random, 7, 0.35);
    const Nodes order = graph.topological_order();
    const Node cause = order[4], outcome = order[6];
    Dag intervened = graph;
    for (const Node parent : graph.parents(cause)) intervened.remove_edge(parent, cause);
    const Nodes observed = without(all_nodes(7), Nodes{order[random.below(4)], order[random.below(4)]});
    const Nodes free = without(observed, joined(graph.with_descendants(Nodes{cause}), Nodes{outcome}));
    const std::vector<Instrument> found = instruments(graph, {{cause}, {outcome}}, observed, SIZE_MAX, {});
    for (const Node node : free) {
      const auto works = [&](const Nodes& given) {
        return is_separated(intervened, {{node}, {outcome}, given}) &&
               !is_separated(graph, {{node}, {cause}, given});
      };
      const Nodes ancestors =
          without(common(free, intervened.with_ancestors(Nodes{node, outcome})), Nodes{node});
      const auto listed = std::ranges::find(found, node, &Instrument::node);
      REQUIRE((listed == found.end()) == minimal_subsets(ancestors, works).empty());
      if (listed != found.end()) REQUIRE(works(listed->given));
    }
  }
}
