#include <catch2/catch.hpp>
#include <cmath>
#include <numeric>
#include <utility>

#include "graph/node_sets.hpp"
#include "inference/exact/exact_solver.hpp"
#include "inference/information.hpp"
#include "network/batch.hpp"
#include "support/error.hpp"
#include "tests/support/closeness.hpp"
#include "tests/support/random_networks.hpp"
#include "tests/support/scripts.hpp"

namespace bn {
namespace {

using World = std::span<const State>;
using testing::near;
using testing::require_same;

/// A random network with random evidence of every kind, and its posterior by brute force.
struct Trial {
  /// By default it has 2 to 8 nodes.
  explicit Trial(std::uint64_t seed, std::size_t nodes = 0, double edge_chance = 0.45) : random(seed) {
    const Dag graph = testing::random_dag(random, nodes > 0 ? nodes : 2 + random.below(7), edge_chance);
    network = testing::random_network(random, graph, 3, seed % 2 == 0 ? 0.35 : 0);
    for (const Node node : some(2)) query.evidence.values.push_back({node, 1.0 * any_state(node)});
    for (const Node node : some(seed % 3 == 0 ? 2 : 0)) {
      std::vector<double> weights(network.domain(node).size());
      for (double& weight : weights) weight = random.uniform() < 0.2 ? 0 : 3 * random.uniform();
      query.evidence.likelihoods.push_back({node, weights});
    }
    if (seed % 5 == 0) {
      either = some(6, 1);
      query.evidence.conditions.push_back(Expression::apply("or", first_states(either)));
    }
    if (seed % 7 == 0) query.order = some(4);
    testing::for_each_world(network, [&](World world, double p) {
      for (const auto& [node, value] : query.evidence.values) p *= world[node] == value;
      for (const auto& [node, weights] : query.evidence.likelihoods) p *= weights[world[node]];
      if (!either.empty() && count_first(world, either) == 0) p = 0;
      if (p > 0) worlds.emplace_back(std::vector(world.begin(), world.end()), p);
      total += p;
    });
  }

  Nodes some(std::size_t most, std::size_t least = 0) {
    Nodes nodes = all_nodes(network.size());
    std::shuffle(nodes.begin(), nodes.end(), random);
    nodes.resize(std::min(nodes.size(), least + random.below(most - least + 1)));
    return nodes;
  }
  State any_state(Node node) { return static_cast<State>(random.below(network.domain(node).size())); }

  std::vector<Expression> first_states(NodeSpan nodes) const {
    std::vector<Expression> parts;
    for (const Node node : nodes) parts.push_back(Expression::is_in(network.variable(node), {0}));
    return parts;
  }
  static double count_first(World world, NodeSpan nodes) {
    return static_cast<double>(std::ranges::count_if(nodes, [&](Node node) { return world[node] == 0; }));
  }

  double mean(const std::function<double(World)>& value) const {
    double sum = 0;
    for (const auto& [world, p] : worlds) sum += p * value(world);
    return sum / total;
  }
  std::size_t cell(World world, NodeSpan nodes) const {
    std::size_t index = 0;
    for (const Node node : nodes) index = index * network.domain(node).size() + world[node];
    return index;
  }
  std::vector<double> joint(NodeSpan nodes) const {
    std::size_t cells = 1;
    for (const Node node : nodes) cells *= network.domain(node).size();
    std::vector<double> table(cells);
    for (const auto& [world, p] : worlds) table[cell(world, nodes)] += p / total;
    return table;
  }
  double entropy(NodeSpan nodes) const {
    double bits = 0;
    for (const double p : joint(sorted_set({nodes.begin(), nodes.end()})))
      bits -= p > 0 ? p * std::log2(p) : 0;
    return bits;
  }

  Random random;
  Network network;
  Context context;
  Query query{network, context};
  Nodes either;
  std::vector<std::pair<std::vector<State>, double>> worlds;
  double total = 0;
};

void for_each_possible_trial(std::uint64_t count, const std::function<void(Trial&, Solver&)>& check) {
  const auto solver = make_exact_solver();
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    if (Trial trial(seed); trial.total > 0) check(trial, *solver);
  }
}

}  // namespace

TEST_CASE("joints and marginals match the brute-force joint", "[exact]") {
  for_each_possible_trial(400, [](Trial& trial, Solver& solver) {
    const Nodes targets = trial.some(3), many = trial.some(8);
    require_same(solver.joint(trial.query, targets).p, trial.joint(targets));
    const Marginals marginals = solver.marginals(trial.query, many);
    for (std::size_t i = 0; i < many.size(); ++i)
      require_same(marginals.variables[i].p, trial.joint({&many[i], 1}));
  });
}

TEST_CASE("events and moments match the brute-force joint", "[exact]") {
  for_each_possible_trial(300, [](Trial& trial, Solver& solver) {
    const Nodes counted = trial.some(8, 1);
    const Expression count = Expression::apply("sum", {Expression::stack(trial.first_states(counted))});
    Event event{.conditions = {Expression::apply("<", {count, Expression::constant(3)})}};
    for (const Node node : trial.some(2)) event.values.push_back({node, 1.0 * trial.any_state(node)});
    REQUIRE(solver.probability(trial.query, event).value == near(trial.mean([&](World world) {
              return Trial::count_first(world, counted) < 3 &&
                     std::ranges::all_of(
                         event.values, [&](auto seen) { return world[seen.node] == seen.value; });
            })));
    const double mean = trial.mean([&](World world) { return Trial::count_first(world, counted); });
    const Moments moments = solver.moments(trial.query, count);
    REQUIRE(moments.mean == near(mean));
    REQUIRE(moments.variance == near(trial.mean([&](World world) {
              return std::pow(Trial::count_first(world, counted) - mean, 2);
            })));
  });
}

TEST_CASE("the most probable states have the joint's largest cell", "[exact]") {
  for_each_possible_trial(300, [](Trial& trial, Solver& solver) {
    const Nodes targets = trial.some(8);
    const Assignment best = solver.most_probable(trial.query, targets);
    std::vector<State> world(trial.network.size());
    for (const auto& [node, value] : best.values) world[node] = static_cast<State>(value);
    const std::vector<double> joint = trial.joint(targets);
    REQUIRE(best.p.value == near(std::ranges::max(joint)));
    REQUIRE(joint[trial.cell(world, targets)] == near(best.p.value));
  });
}

TEST_CASE("posterior draws follow the brute-force joint", "[exact]") {
  for_each_possible_trial(100, [](Trial& trial, Solver& solver) {
    constexpr double rows = 4000;
    Batch batch(trial.network.variables(), static_cast<std::size_t>(rows));
    solver.sampler(trial.query).draw(batch, 0);
    const Nodes targets = trial.some(3, 2);
    const std::vector<double> joint = trial.joint(targets);
    std::vector<double> counts(joint.size());
    std::vector<State> world(trial.network.size());
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      for (const Node node : targets) world[node] = batch.states(node)[row];
      ++counts[trial.cell(world, targets)];
    }
    for (std::size_t i = 0; i < joint.size(); ++i) {
      REQUIRE(std::abs(counts[i] - rows * joint[i]) <=
              5 * std::sqrt(rows * joint[i]) + (joint[i] > 0 ? 2 : 0));
    }
  });
}

TEST_CASE("information measures match sums of entropies", "[exact]") {
  for_each_possible_trial(200, [](Trial& trial, Solver& solver) {
    const Nodes x = trial.some(2, 1), y = trial.some(2, 1), z = trial.some(2);
    const double x_given_z = trial.entropy(joined(x, z)) - trial.entropy(z);
    const double bits = x_given_z - trial.entropy(joined(x, joined(y, z))) + trial.entropy(joined(y, z));
    REQUIRE(entropy(solver, trial.query, x, z).value == near(x_given_z));
    REQUIRE(mutual_information(solver, trial.query, x, y, z).value == near(bits));
    const Dependence found = dependence(solver, trial.query, x, y, z);
    REQUIRE(found.bits == near(bits));
    REQUIRE(found.independent == (bits < 1e-14));
  });
}

TEST_CASE("information in sets too large for one table matches the joint", "[exact]") {
  const auto solver = make_exact_solver();
  for (const std::uint64_t seed : {1, 3, 4, 5, 6, 15, 20}) {
    CAPTURE(seed);
    Trial trial(seed, 14, 0.15);
    if (trial.total == 0) continue;
    const Nodes all = trial.some(14, 14);
    const NodeSpan x = NodeSpan(all).first(6), y = NodeSpan(all).subspan(6, 6), z = NodeSpan(all).last(2);
    const double whole = trial.entropy(all) - trial.entropy(z);
    const double parts = trial.entropy(joined(x, z)) + trial.entropy(joined(y, z)) - 2 * trial.entropy(z);
    trial.context.memory = 200'000;  // less than any joint of 14 variables takes
    REQUIRE(entropy(*solver, trial.query, joined(x, y), z).value == near(whole));
    REQUIRE(mutual_information(*solver, trial.query, x, y, z).value == Approx(parts - whole).margin(1e-10));
  }
}

TEST_CASE("a point mass among densities has a probability", "[exact]") {
  testing::Interpreter bn;
  bn.text("Dry ~ Bernoulli(0.7); Rain | Dry ~ table { 0: Normal(5, 1); 1: Exactly(0) }");
  CHECK(bn.text("P(Rain = 0)") == "P(Rain = 0) = 0.7\n");
  CHECK_THAT(bn.text("P(Rain = 5)"), Catch::Contains("a density"));
}

TEST_CASE("every method tells a table's point mass from its density", "[exact]") {
  testing::Interpreter bn;
  bn.text(R"(var X, Y : real; Z ~ Bernoulli(0.3); M ~ Normal(0, 1)
             X | Z ~ table { 0: Exactly(2*Z); 1: Normal(2, 0.01) }
             Y | Z, M ~ table { 0: Exactly(2*Z); 1: Normal(M, 1) })");
  for (const std::string method : {"", " with method = weighting", " with method = gibbs"}) {
    CAPTURE(method);
    for (const std::string name : {"X", "Y"}) {
      CHECK(bn.text("assert P(" + name + " = 0) ~= 0.7 +- 0.01" + method).empty());
      CHECK_THAT(bn.text("P(" + name + " = 0)" + method), !Catch::Contains("(a density"));
      CHECK_THAT(bn.text("P(" + name + " = 2)" + method), Catch::Contains("(a density"));
    }
    CHECK(bn.text("assert P(X = 2) ~= 0.3 / 0.01 / sqrt(2 * pi) +- 0.3" + method).empty());
  }
}

TEST_CASE("impossible evidence is refused by every question", "[exact]") {
  const auto solver = make_exact_solver();
  int refused = 0;
  for (std::uint64_t seed = 0; seed < 600; seed += 2) {
    Trial trial(seed);
    if (trial.total > 0) continue;
    ++refused;
    const Nodes target = trial.some(1, 1);
    REQUIRE_THROWS_AS(solver->joint(trial.query, target), ImpossibleEvidence);
    REQUIRE_THROWS_AS(solver->marginals(trial.query, trial.some(3)), ImpossibleEvidence);
    REQUIRE_THROWS_AS(solver->probability(trial.query, {{{target[0], 0}}}), ImpossibleEvidence);
    REQUIRE_THROWS_AS(solver->moments(trial.query, trial.first_states(target)[0]), ImpossibleEvidence);
    REQUIRE_THROWS_AS(solver->most_probable(trial.query, target), ImpossibleEvidence);
    REQUIRE_THROWS_AS(solver->sampler(trial.query), ImpossibleEvidence);
  }
  REQUIRE(refused > 10);
}

}  // namespace bn
