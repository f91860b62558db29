// Whole fits of models with real variables.
#include <catch2/catch.hpp>
#include <cmath>
#include <map>
#include <numeric>

#include "data/dataset.hpp"
#include "evaluator/session.hpp"
#include "inference/rows.hpp"
#include "learning/fit.hpp"
#include "network/batch_rows.hpp"
#include "network/conditionals/scalar.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/scripts.hpp"

namespace bn {
namespace {

Network model_of(const std::string& script) {
  testing::Interpreter interpreter;
  const std::string output = interpreter.text(script);
  INFO(output);
  REQUIRE(interpreter.is_well());
  return interpreter.session().network();
}

/// Rows drawn from a model, without its first `hidden` variables.
Batch rows_from(const Network& network, std::size_t count, std::size_t hidden = 0) {
  Batch world(network.variables(), count);
  Random random(5);
  for (const Node node : network.graph().topological_order())
    network.conditional(node)->sample(world, random);
  return concatenated({&world, 1}, std::span(network.variables()).subspan(hidden));
}

double number(const Fitted& fitted, Node node, std::size_t slot, std::size_t cell = 0) {
  return fitted.network.conditional(node)->parameters()[slot]->values[cell];
}

MeanAndSd spread_of(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / count)};
}

void require_rising(std::span<const double> objectives) {
  REQUIRE(objectives.size() > 5);
  for (std::size_t i = 1; i < objectives.size(); ++i) REQUIRE(objectives[i] > objectives[i - 1] - 1e-8);
}

TEST_CASE("least squares streams, and leaves residuals that no parent explains", "[fit]") {
  const testing::ScratchFolder folder;
  const std::string path = folder.path("data.csv");
  model_of(fmt::format(R"(C ~ Bernoulli(0.3); X ~ Normal(1e6, 1); Y | C, X ~ Normal((1 + C) * (X - 1e6), 2)
                          sample 60000 to "{}" with seed = 1)",
                       path));
  const Network model = model_of("var C : 0..1; var X, Y : real; {C, X} -> Y");
  const Context little{.memory = 2'000'000};
  CsvFile file(path, {}, little);
  const Fitted fitted = fit(model, file, {});

  const Context plenty;
  CsvFile again(path, {}, plenty);
  const Batch rows = read_dataset(again, match_columns(again, model.variables())).rows;
  std::vector<double> mean(rows.rows()), sd(rows.rows());
  fitted.network.conditional(2)->moments(rows, mean, sd);
  std::array<double, 6> sums{};
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    const double score = (rows.reals(2)[row] - mean[row]) / sd[row];
    double* const own = &sums[3 * std::size_t{rows.states(0)[row]}];
    own[0] += score;
    own[1] += score * (rows.reals(1)[row] - 1e6);
    own[2] += score * score - 1;
  }
  for (const double sum : sums) CHECK(std::abs(sum) < 1e-4);
}

TEST_CASE("a parent that follows from others is noticed far from 0 too", "[fit]") {
  const Network model = model_of("var Start, Length, End, Y : real; {Start, Length, End} -> Y");
  Batch rows(model.variables(), 3000);
  Random random(2);
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    const double start = rows.reals(0)[row] = 1.7e9 + static_cast<double>(random.below(1000));
    const double length = rows.reals(1)[row] = static_cast<double>(random.below(1000));
    rows.reals(2)[row] = start + length;
    rows.reals(3)[row] = length + random.normal();
  }
  const Fitted fitted = fit(model, rows, {}, {});
  CHECK_THAT(fitted.report.remarks.at(0), Catch::Contains("do not settle the weights of Y"));
  CHECK(number(fitted, 3, 1, 1) + number(fitted, 3, 1, 2) == Approx(1).margin(1e-3));
}

TEST_CASE("a round of mixture EM over many rows is the textbook update", "[fit]") {
  const Network model = model_of("Z ~ Bernoulli(0.4); X | Z ~ table { 0: Normal(0, 1); 1: Normal(2, 1) }");
  const Batch rows = rows_from(model, 70'000, 1);
  double weight = 0, sum = 0, squares = 0;
  for (const double x : rows.reals(1)) {
    const double share = 1 / (1 + 1.5 * std::exp(2 - 2 * x));
    weight += share;
    sum += share * x;
    squares += share * x * x;
  }
  const Fitted fitted = fit(model, rows, {.iterations = 1}, {});
  CHECK(number(fitted, 0, 0, 1) == Approx(weight / 70'000).epsilon(1e-11));
  CHECK(number(fitted, 1, 2) == Approx(sum / weight).epsilon(1e-11));
  CHECK(number(fitted, 1, 3) ==
        Approx(std::sqrt(squares / weight - std::pow(sum / weight, 2))).epsilon(1e-11));
}

TEST_CASE("a penalty on a real parent with gaps is the same in every round", "[fit]") {
  Batch rows = rows_from(model_of("X ~ Normal(0, 3); Y | X ~ logistic(bias = 0, weights = [1])"), 40);
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    if (row % 4 > 0 && rows.states(1)[row] == 1) rows.reals(0)[row] = NAN;
  }
  const Network model = model_of("var X : real; var Y : 0..1; X -> Y");
  const Fitted fitted = fit(model, rows, {.l2 = 2, .tolerance = 1e-12}, {});
  require_rising(fitted.report.objectives);
  std::vector<double> known;
  std::ranges::copy_if(rows.reals(0), std::back_inserter(known), [](double x) { return !std::isnan(x); });
  CHECK(fitted.report.log_likelihood - fitted.report.objectives.back() ==
        Approx(std::pow(number(fitted, 1, 1) * spread_of(known).sd, 2)).epsilon(1e-6));
}

TEST_CASE("a gaussian case with no observed value stays near the others", "[fit]") {
  Batch rows =
      rows_from(model_of("C ~ [1, 0]; X ~ Normal(0, 1); Y | X ~ logistic(bias = 0, weights = [1])"), 200);
  for (std::size_t row = 0; row < 6; ++row) {
    rows.set(0, row, 1);
    rows.set(1, row, NAN);
    rows.set(2, row, 1);
  }
  const Network model = model_of("var C : 0..1; var X : real; var Y : 0..1; C -> X -> Y");
  const Fitted fitted = fit(model, rows, {}, {});
  CHECK(fitted.report.converged);
  CHECK_THAT(fitted.report.remarks.at(0), Catch::Contains("X is missing in every row with C = 1"));
  CHECK(number(fitted, 1, 3) == Approx(1.5).margin(1));
  require_rising(fitted.report.objectives);
  CHECK(number(fit(model, rows, {.l2 = 0}, {}), 1, 3) > 3);
}

TEST_CASE("EM with sampled expectations finds the closed form", "[fit]") {
  // C has a variance of 0.75, and the formula hides that D is Gaussian.
  const std::string chain =
      "param m = 0; fixed A ~ Normal(0, 0.5); fixed B | A ~ Normal(A, 0.5); fixed C | B ~ Normal(B, 0.5); ";
  const Batch rows = rows_from(model_of(chain + "D | C ~ Normal(1 + C, 2)"), 200, 3);
  const Network model = model_of(chain + "D | C ~ Normal(m + max(C, C - 1), 1)");
  const Fitted fitted = fit(model, rows, {}, {.threads = 2});
  REQUIRE(fitted.report.how.method == Method::weighting);
  CHECK(fitted.report.converged);
  const auto [mean, sd] = spread_of(rows.reals(3));
  CHECK(number(fitted, 3, 0) == Approx(mean).margin(0.03));
  CHECK(number(fitted, 3, 1) == Approx(std::sqrt(sd * sd - 0.75)).margin(0.03));
  CHECK(fit(model, rows, {}, {.threads = 1}).report.objectives == fitted.report.objectives);
}

TEST_CASE("formulas with a shared layer end where their own gradients cancel", "[fit]") {
  const Network model = model_of(R"(var Z : real; param a = 1; param w = [1, -1, 0.5]; param s = 1
      fixed Z ~ Normal(0, 1); var X[1..2] : real
      X | Z ~ Normal([[1, 0, 0], [0, 1, 0]] @ (w * tanh(a * Z)), s)
      B | Z ~ Bernoulli(sigmoid(w[3] * tanh(a * Z))); K | Z ~ Categorical(softmax(w * Z))
      N | Z ~ Binomial(3, sigmoid(a * Z)))");
  const Batch rows = rows_from(model, 700);
  const Fitted fitted = fit(model, rows, {}, {});
  std::map<std::string, std::array<double, 3>> slopes;
  double log_likelihood = 0;
  for (Node node = 0; node < model.size(); ++node) {
    const Conditional& conditional = *fitted.network.conditional(node);
    Gradient gradient(conditional.parameters().size(), std::vector<double>(3));
    log_likelihood += conditional.add_gradient(rows, gradient);
    for (std::size_t i = 0; node > 0 && i < 3 * gradient.size(); ++i)
      slopes[conditional.parameters()[i / 3]->name][i % 3] += gradient[i / 3][i % 3];
  }
  CHECK(fitted.report.log_likelihood == Approx(log_likelihood).epsilon(1e-12));
  REQUIRE(slopes.size() == 3);
  for (const auto& [name, block] : slopes)
    CHECK(std::abs(block[0]) + std::abs(block[1]) + std::abs(block[2]) < 1e-3);
}

TEST_CASE("EM on a decoder's grid finds a maximum of the score", "[fit]") {
  const std::string outputs = R"(; fixed Z ~ Normal(0, 1); var X[1..4] : 0..1
      for i in 1..4 { X[i] | Z ~ Bernoulli(sigmoid(w * Z + i - 2)) }; Y | Z ~ Normal(v * tanh(Z), s))";
  const auto model_at = [&](std::array<double, 3> at) {
    return model_of(fmt::format("param w = {}; param v = {}; param s = {}", at[0], at[1], at[2]) + outputs);
  };
  const Batch rows = rows_from(model_at({2, 1.5, 0.7}), 300, 1);
  const Fitted fitted = fit(model_at({1, 1, 1}), rows, {.tolerance = 1e-9}, {});
  require_rising(fitted.report.objectives);
  const std::array best{number(fitted, 1, 0), number(fitted, 5, 0), number(fitted, 5, 1)};
  const auto score_moved = [&](std::size_t cell, double step) {
    std::array at = best;
    at[cell] += step;
    const Network network = model_at(at);
    const Context context;
    std::vector<double> logs(rows.rows());
    make_row_solver(context)->score(network, rows, logs);
    return std::reduce(logs.begin(), logs.end());
  };
  CHECK(score_moved(0, 0) == Approx(fitted.report.log_likelihood).epsilon(1e-10));
  for (std::size_t cell = 0; cell < best.size(); ++cell)
    CHECK(std::abs(score_moved(cell, 1e-4) - score_moved(cell, -1e-4)) / 2e-4 < 0.05);
}

}  // namespace
}  // namespace bn
