#include <catch2/catch.hpp>
#include <cmath>
#include <numbers>

#include "graph/node_sets.hpp"
#include "inference/rows.hpp"
#include "inference/solver.hpp"
#include "tests/support/hybrid_networks.hpp"

namespace bn {
namespace {

using testing::DenseMixture;
using testing::HybridNetwork;

auto near(double value) { return Approx(value).epsilon(1e-8).margin(1e-10); }

Expression combine(std::string_view operation, const Expression& a, const Expression& b) {
  return Expression::apply(operation, {a, b});
}

/// A random network, with some of a sample of it observed.
struct Trial {
  explicit Trial(std::uint64_t seed, std::size_t reals = 7)
      : random(seed), model(random, random.below(4), 2 + random.below(reals)) {
    const Batch world = model.sample(random, 1);
    for (const Node node : all_nodes(model.network.size())) {
      const bool is_observed =
          node + 1 < model.network.size() && !model.is_exact(node) && random.uniform() < 0.35;
      if (is_observed) query.evidence.values.push_back({node, world.value(node, 0)});
      if (!is_observed && node >= model.discrete) hidden.push_back(node);
    }
  }
  Node any_hidden() { return hidden[random.below(hidden.size())]; }
  Expression variable(Node node) const { return Expression::variable(model.network.variable(node)); }

  Random random;
  HybridNetwork model;
  Context context{.threads = 1};
  Query query{model.network, context, {}, Method::exact};
  Nodes hidden;
};

double normal_below(double x, double mean, double variance) {
  return variance < 1e-12 ? x > mean : 0.5 * std::erfc((mean - x) / std::sqrt(2 * variance));
}

}  // namespace

TEST_CASE("hybrid marginals match dense linear algebra", "[continuous]") {
  const auto solver = make_solver();
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    const Trial trial(seed, seed % 10 == 0 ? 30 : 7);
    const DenseMixture dense(trial.model, trial.query.evidence.values);
    for (const Marginal& found :
         solver->marginals(trial.query, all_nodes(trial.model.network.size())).variables) {
      for (std::size_t state = 0; state < found.p.size(); ++state)
        REQUIRE(found.p[state] == near(dense.p(found.node, static_cast<State>(state))));
      if (!found.p.empty()) continue;
      REQUIRE(found.mean == near(dense.mean(found.node)));
      REQUIRE(found.sd * found.sd == near(dense.covariance(found.node, found.node)));
    }
  }
}

TEST_CASE("hybrid events, moments and quantiles match dense linear algebra", "[continuous]") {
  const auto solver = make_solver();
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Trial trial(seed);
    const DenseMixture dense(trial.model, trial.query.evidence.values);
    const Node a = trial.any_hidden(), b = trial.any_hidden();
    const Expression x = trial.variable(a), y = trial.variable(b), sum = combine("+", x, y);
    REQUIRE(solver->moments(trial.query, sum).variance ==
            near(dense.covariance(a, a) + dense.covariance(b, b) + 2 * dense.covariance(a, b)));
    REQUIRE(solver->moments(trial.query, combine("*", x, y)).mean ==
            near(dense.covariance(a, b) + dense.mean(a) * dense.mean(b)));
    const double below = dense.average([&](const DenseMixture::Part& part) {
      return normal_below(0.3, part.mean[a] + part.mean[b],
                          part.covariance[a][a] + part.covariance[b][b] + 2 * part.covariance[a][b]);
    });
    REQUIRE(solver->probability(trial.query, {{}, {combine("<", sum, Expression::constant(0.3))}}).value ==
            near(below));
    if (trial.model.is_exact(a)) continue;

    const Marginal curve = solver->real(trial.query, a).variables[0];
    for (std::size_t i = 0; i < quantile_levels.size(); ++i) {
      REQUIRE(near(quantile_levels[i]) == dense.average([&](const DenseMixture::Part& part) {
        return normal_below(curve.quantiles[i], part.mean[a], part.covariance[a][a]);
      }));
    }
    std::vector<Observation> both = trial.query.evidence.values;
    both.push_back({a, curve.quantiles[1]});
    const Estimate density = solver->probability(trial.query, {{both.back()}});
    REQUIRE(density.is_density);
    REQUIRE(density.value == near(std::exp(DenseMixture(trial.model, both).log_mass - dense.log_mass)));
  }
}

TEST_CASE("quadrature agrees with closed forms within its own error", "[continuous]") {
  const auto solver = make_solver();
  int integrated = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    Trial trial(seed, 2);
    const DenseMixture dense(trial.model, trial.query.evidence.values);
    trial.query.method = Method::quadrature;
    const Node node = trial.any_hidden();
    // The formula hides that it is linear, so that a variable without children is integrated too.
    const Moments found =
        solver->moments(trial.query, combine("max", trial.variable(node), trial.variable(node)));
    integrated += found.how.method == Method::quadrature ? 1 : 0;
    REQUIRE(found.mean_error < 1e-7);
    REQUIRE(std::abs(found.mean - dense.mean(node)) <= found.mean_error + 1e-12);
    REQUIRE(std::abs(found.variance - dense.covariance(node, node)) <= found.variance_error + 1e-12);
  }
  REQUIRE(integrated > 30);
}

TEST_CASE("quadrature finds every root of a random polynomial", "[continuous]") {
  const auto solver = make_solver();
  const Context context{.threads = 1};
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    std::vector<double> roots{2 * random.normal()};
    for (std::size_t more = random.below(5); more > 0; --more) {
      roots.push_back(roots.back() + std::pow(10, 0.5 - 2.5 * random.uniform()));
    }
    Network network;
    const Node z = testing::add_normal(network, {}, Expression::constant(0), 1);
    Expression product = Expression::constant(1);
    double expected = 0, gentlest = 1;
    for (const double root : roots) {
      product = combine("*", product,
                        combine("-", Expression::variable(network.variable(z)), Expression::constant(root)));
      double slope = 1;
      for (const double other : roots) slope *= other == root ? 1 : std::abs(root - other);
      expected += std::exp(-root * root / 2) / std::sqrt(2 * std::numbers::pi) / slope;
      gentlest = std::min(gentlest, slope);
    }
    const Node x = testing::add_normal(network, {z}, product, 1e-5 * gentlest);
    const Query query{network, context, {}, Method::quadrature};
    REQUIRE(solver->probability(query, {{{x, 0}}}).value == Approx(expected).epsilon(1e-4));
  }
}

TEST_CASE("hybrid posterior draws have the right moments", "[continuous]") {
  const auto solver = make_solver();
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    Trial trial(seed);
    const DenseMixture dense(trial.model, trial.query.evidence.values);
    Batch batch(trial.model.network.variables(), 4000);
    solver->sampler(trial.query).draw(batch, 0);
    const Node a = trial.any_hidden(), b = trial.any_hidden();
    double sum = 0, squares = 0;
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      const double product = batch.reals(a)[row] * (1 + batch.reals(b)[row]);
      sum += product / 4000;
      squares += product * product / 4000;
    }
    const double expected = dense.mean(a) * (1 + dense.mean(b)) + dense.covariance(a, b);
    REQUIRE(std::abs(sum - expected) < 4.5 * std::sqrt(std::abs(squares - sum * sum) / 4000) + 1e-9);
  }
}

TEST_CASE("rows with real gaps match dense linear algebra", "[continuous]") {
  for (std::uint64_t seed = 0; seed < 80; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const HybridNetwork model(random, random.below(4), 2 + random.below(6), 0);
    const Nodes nodes = all_nodes(model.network.size());
    const std::size_t count = 12;
    Batch rows = model.sample(random, count);
    std::vector<DenseMixture> dense;
    for (std::size_t row = 0; row < count; ++row) {
      std::vector<Observation> seen;
      for (const Node node : nodes) {
        if (random.uniform() < 0.4 && node != nodes.back()) rows.set(node, row, std::nan(""));
        if (!std::isnan(rows.value(node, row))) seen.push_back({node, rows.value(node, row)});
      }
      dense.emplace_back(model, seen);
      rows.weights.push_back(random.uniform());
    }
    const Context context{.threads = 1};
    const auto solver = make_row_solver(context);
    std::vector<double> logs(count), again(count);
    std::vector<std::vector<double>> out;
    Expectations expectations{std::vector<bool>(nodes.size(), true)};
    solver->expect(model.network, rows, expectations, again);
    solver->posteriors(model.network, rows, nodes, out, logs);
    REQUIRE(solver->how().method == Method::exact);
    for (std::size_t row = 0; row < count; ++row) {
      REQUIRE(logs[row] == near(dense[row].log_mass));
      REQUIRE(again[row] == near(dense[row].log_mass));
      for (const Node node : nodes) {
        const bool is_real = node >= model.discrete;
        REQUIRE(out[node][row] == near(is_real ? dense[row].mean(node) : dense[row].p(node, 0)));
        if (is_real) REQUIRE(std::pow(out[node][count + row], 2) == near(dense[row].covariance(node, node)));
      }
    }
    // The last variable is always observed, so no row leaves out its family.
    for (const Node a : model.network.graph().parents(nodes.back())) {
      for (const Node b : model.network.family(nodes.back()).nodes()) {
        if (std::min(a, b) < model.discrete) continue;
        double found = 0, expected = 0;
        for (const Batch& batch : expectations.completed[nodes.back()]) {
          for (std::size_t i = 0; i < batch.rows(); ++i)
            found += batch.weights[i] * batch.reals(a)[i] * batch.reals(b)[i];
        }
        for (std::size_t row = 0; row < count; ++row) {
          expected +=
              rows.weights[row] * (dense[row].covariance(a, b) + dense[row].mean(a) * dense[row].mean(b));
        }
        REQUIRE(found == near(expected));
      }
    }
  }
}

}  // namespace bn
