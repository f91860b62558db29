#include <catch2/catch.hpp>
#include <cmath>

#include "evaluator/session.hpp"
#include "graph/node_sets.hpp"
#include "inference/rows.hpp"
#include "inference/solver.hpp"
#include "network/batch.hpp"
#include "tests/support/scripts.hpp"

namespace bn {
namespace {

/// Rows drawn from a model, without some columns and with a share of the other cells emptied.
struct GappyRows {
  GappyRows(const std::string& model, std::size_t latent, std::size_t count, double gap_chance) {
    testing::Interpreter interpreter;
    REQUIRE(interpreter.text(model).empty());
    network = interpreter.session().network();
    nodes = all_nodes(network.size());
    Random random(3);
    Batch world(network.variables(), count);
    for (const Node node : network.graph().topological_order())
      network.conditional(node)->sample(world, random);
    rows = Batch(std::span(network.variables()).subspan(latent), count);
    for (const Node node : rows.nodes()) {
      for (std::size_t row = 0; row < count; ++row) {
        rows.set(
            node, row,
            node != nodes.back() && random.uniform() < gap_chance ? std::nan("") : world.value(node, row));
      }
    }
  }

  /// Each row's results against the answers to single questions, which take another path.
  void compare(Method method, double tolerance) const {
    const auto solver = make_row_solver(context);
    const std::size_t count = rows.rows();
    std::vector<double> logs(count);
    std::vector<std::vector<double>> out;
    solver->posteriors(network, rows, nodes, out, logs);
    Expectations expectations{membership(network.size(), {&nodes.back(), 1})};
    solver->expect(network, rows, expectations, logs);
    REQUIRE(solver->how().method == method);
    const Node parent = network.graph().parents(nodes.back()).back();
    double parent_squares = 0;
    for (std::size_t row = 0; row < count; ++row) {
      Query query{network, context, {}, Method::quadrature};
      Event seen;
      for (const Node node : rows.nodes()) {
        if (!std::isnan(rows.value(node, row))) seen.values.push_back({node, rows.value(node, row)});
      }
      REQUIRE(logs[row] == Approx(std::log(single->probability(query, seen).value)).margin(tolerance));
      query.evidence.values = seen.values;
      for (const Marginal& found : single->marginals(query, nodes).variables) {
        CAPTURE(row, found.node);
        const std::vector<double> expected = found.p.empty() ? std::vector{found.mean, found.sd} : found.p;
        for (std::size_t i = 0; i < expected.size(); ++i) {
          REQUIRE(out[found.node][i * count + row] == Approx(expected[i]).margin(tolerance));
        }
        if (found.node == parent) parent_squares += found.mean * found.mean + found.sd * found.sd;
      }
    }
    double squares = 0;
    for (const Batch& batch : expectations.completed[nodes.back()]) {
      for (std::size_t i = 0; i < batch.rows(); ++i)
        squares += batch.weights[i] * std::pow(batch.reals(parent)[i], 2);
    }
    REQUIRE(squares == Approx(parent_squares).epsilon(2 * tolerance));
  }

  std::vector<double> score(std::size_t threads) const {
    const Context some{.threads = threads};
    std::vector<double> logs(rows.rows());
    make_row_solver(some)->score(network, rows, logs);
    return logs;
  }

  Network network;
  Nodes nodes;
  Batch rows;
  Context context{.threads = 1};
  std::unique_ptr<Solver> single = make_solver();
};

}  // namespace

TEST_CASE("rows with a real gap above a logistic child", "[gaps]") {
  const GappyRows data(
      R"(Class ~ Bernoulli(0.4); Age | Class ~ Gamma(4 + 3*Class, 2); Visits | Age ~ Poisson(Age)
                          Lived | Class, Age ~ logistic(bias = 1, weights = [1, -0.7]))",
      0, 40, 0.5);
  data.compare(Method::quadrature, 1e-5);
}

TEST_CASE("rows with two real gaps together", "[gaps]") {
  const GappyRows data("A ~ Normal(0, 1); B | A ~ Normal(sin(A), 0.5); C | A, B ~ Normal(A*B, 0.7)", 0, 8,
                       0.7);
  data.compare(Method::quadrature, 1e-4);
}

TEST_CASE("a decoder's rows share a grid", "[gaps]") {
  const std::string outputs =
      "var X[1..4] : 0..1; var Y[1..4] : real\n"
      "for i in 1..4 { X[i] | A, B ~ Bernoulli(sigmoid(i*A/4 - B)); Y[i] | A, B ~ Normal(tanh(A + i*B), 0.7) "
      "}";
  GappyRows("A ~ Normal(0, 1); B | A ~ Exactly(A^2 / 4)\n" + outputs, 2, 10, 0.3)
      .compare(Method::quadrature, 1e-5);
  GappyRows("A ~ Normal(0, 1); B ~ Normal(0, 0.3)\n" + outputs, 2, 1, 0.3).compare(Method::quadrature, 1e-3);
}

TEST_CASE("rows with three nonlinear gaps are sampled, alike on any number of threads", "[gaps]") {
  // D is Normal(0, 2), though its formula hides that.
  const GappyRows data(
      "A ~ Normal(0, 1); B | A ~ Normal(A, 1); C | B ~ Normal(B, 1); D | C ~ Normal(max(C, C - 1), 1)", 3, 50,
      0);
  const std::vector<double> logs = data.score(1);
  REQUIRE(logs == data.score(2));
  double error = 0;
  for (std::size_t row = 0; row < logs.size(); ++row) {
    error += (logs[row] + std::pow(data.rows.reals(3)[row], 2) / 8 + 1.612085713764618) / 50;
  }
  REQUIRE(std::abs(error) < 0.02);
}

TEST_CASE("an impossible row with a real gap spoils no other", "[gaps]") {
  GappyRows data("Free ~ Bernoulli(0.5); U ~ Uniform(0, 1); X | U ~ Uniform(0, U)", 0, 2, 0);
  data.rows.fill(1, std::nan(""));
  data.rows.set(2, 0, 5);
  data.rows.set(2, 1, 0.2);
  std::vector<double> logs(2);
  Expectations expectations{std::vector<bool>(3, true)};
  make_row_solver(data.context)->expect(data.network, data.rows, expectations, logs);
  REQUIRE(logs[0] == -HUGE_VAL);
  REQUIRE(logs[1] == Approx(std::log(-0.5 * std::log(0.2))));
  double weight = expectations.counts[0].empty() ? 0 : expectations.counts[0][0] + expectations.counts[0][1];
  for (const Batch& batch : expectations.completed[0]) weight += static_cast<double>(batch.rows());
  REQUIRE(weight == 1);
}

}  // namespace bn
