#include "learning/estimate.hpp"

#include <catch2/catch.hpp>
#include <cmath>

#include "evaluator/session.hpp"
#include "tests/support/scripts.hpp"

namespace bn {
namespace {

/// Rows from one model, and the last variable of another, with the same variables, to fit to them.
class Trial {
 public:
  Trial(const std::string& truth, std::size_t count) {
    const Network network = model_of(truth);
    rows = Batch(network.variables(), count);
    Random random(7);
    for (const Node node : network.graph().topological_order())
      network.conditional(node)->sample(rows, random);
  }

  static Network model_of(const std::string& script) {
    testing::Interpreter interpreter;
    const std::string output = interpreter.text(script);
    INFO(output);
    REQUIRE(interpreter.is_well());
    return interpreter.session().network();
  }

  Estimated fit(const std::string& model, const EstimateOptions& options = {},
                std::size_t threads = 1) const {
    const Network network = model_of(model);
    const Training training{network.conditional(static_cast<Node>(network.size() - 1)), {&rows, 1}};
    Estimated result = estimate({&training, 1}, {}, options, Context{.threads = threads});
    CHECK(result.converged);
    return result;
  }

  Batch rows;
};

const std::vector<double>& block(const Estimated& estimated, std::size_t slot) {
  return estimated.conditionals[0]->parameters()[slot]->values;
}

const std::string inputs = "X ~ Normal(0, 1); Z ~ Normal(0, 1); ";
const std::string coin = inputs + "Y | X, Z ~ logistic(bias = 0.5, weights = [1, -2])";
const std::string line = inputs + "Y | X, Z ~ Normal(0.5 + X - 2*Z, 0.3)";

TEST_CASE("the units of a column change nothing", "[conditionals]") {
  const auto [truth, model] = GENERATE(table<std::string, std::string>({
      {coin, "var Y : 0..1; Y | X, Z ~ logistic()"},
      {coin, "param a = 0; param b = 0; param c = 0; Y | X, Z ~ Bernoulli(sigmoid(a + b*X + c*Z))"},
      {line, "Y | X, Z ~ gaussian()"},
      {line, "param w[3]; Y | X, Z ~ Normal(w @ [1, X, Z], 1)"},
  }));
  INFO(model);
  Trial trial(truth, 500);
  const double plain = trial.fit(inputs + model).log_likelihood;
  for (double& x : trial.rows.reals(0)) x = 1e9 + 1e7 * x;
  for (double& z : trial.rows.reals(1)) z *= 1e-6;
  CHECK(trial.fit(inputs + model).log_likelihood == Approx(plain).epsilon(1e-7));
}

TEST_CASE("duplicated columns share their weight evenly", "[conditionals]") {
  const auto [truth, form] =
      GENERATE(table<std::string, std::string>({{coin, "logistic()"}, {line, "gaussian()"}}));
  Trial trial(truth, 500);
  std::ranges::copy(trial.rows.reals(0), trial.rows.reals(1).begin());
  const Estimated single = trial.fit(truth + "; Y | X ~ " + form, {.l2 = 0});
  const Estimated twice = trial.fit(truth + "; Y | X, Z ~ " + form, {.l2 = 0});
  CHECK(twice.log_likelihood == Approx(single.log_likelihood).epsilon(1e-10));
  for (const double weight : block(twice, 1)) CHECK(weight == Approx(block(single, 1)[0] / 2).epsilon(1e-5));
}

TEST_CASE("separable rows and unseen states give finite weights", "[conditionals]") {
  const std::string model = inputs + "var Y : bool; Y | X, Z ~ logistic()";
  const Trial separable(inputs + "Y | X ~ Exactly(X > 0)", 200);
  CHECK(std::abs(block(separable.fit(model), 1)[0]) < 10);
  CHECK_THAT(separable.fit(model, {.l2 = 0}).remarks.at(0), Catch::Contains("separable"));
  const Trial constant(inputs + "Y | X ~ Exactly(X > 100)", 200);
  CHECK(block(constant.fit(model), 0)[0] == Approx(std::log(0.5 / 200)));
}

TEST_CASE("a row of weight 2 is two rows", "[conditionals]") {
  const auto [truth, form] = GENERATE(table<std::string, std::string>({{coin, "logistic()"},
                                                                       {line, "gaussian()"},
                                                                       {line, "Normal(0, 1)"},
                                                                       {line, "StudentT()"},
                                                                       {line, "Uniform()"}}));
  Trial weighted(truth, 90);
  std::vector<std::size_t> repeats;
  for (std::size_t row = 0; row < 90; ++row) repeats.insert(repeats.end(), row % 3, row);
  Trial repeated = weighted;
  repeated.rows = weighted.rows.select(repeats);
  for (std::size_t row = 0; row < 90; ++row) weighted.rows.weights.push_back(static_cast<double>(row % 3));
  const std::string model = truth + "; Y | X, Z ~ " + form;
  CHECK(weighted.fit(model).log_likelihood == Approx(repeated.fit(model).log_likelihood).epsilon(1e-7));
}

TEST_CASE("a logistic fit is where the gradient of the objective vanishes", "[conditionals]") {
  const std::string parents =
      "var X[1..45] : 0..1; var C : 1..300; X ~ Bernoulli(0.2); C ~ [1/300 for i in 1..300]; ";
  const Trial trial(parents + "var Y : 1..3; Y | X ~ Categorical(softmax([0, X[1] + X[9], X[45] - X[2]]))",
                    17'000);
  const std::string model = parents + "var Y : 1..3; Y | X, C ~ logistic()";
  const Estimated fitted = trial.fit(model);
  Gradient gradient = {std::vector<double>(3), std::vector<double>(block(fitted, 1).size())};
  CHECK(fitted.conditionals[0]->add_gradient(trial.rows, gradient) ==
        Approx(fitted.log_likelihood).epsilon(1e-12));
  double worst = 0;
  for (std::size_t i = 0; i < gradient[1].size(); ++i)
    worst = std::max(worst, std::abs(gradient[1][i] - block(fitted, 1)[i]));
  CHECK(worst < 1);  // of a sum over 17,000 rows
  CHECK(block(trial.fit(model, {}, 2), 1) == block(fitted, 1));
}

TEST_CASE("a perfect fit meets the floor, and a case without rows is named", "[conditionals]") {
  const std::string parents = "var C : {a, b}; C ~ [1, 0]; X ~ Normal(0, 1); ";
  const Estimated fitted = Trial(parents + "Y | X ~ Exactly(2*X)", 50).fit(parents + "Y | C, X ~ gaussian()");
  CHECK(fitted.conditionals[0]->has_numbers());
  CHECK(block(fitted, 1)[0] == Approx(2));
  CHECK_THAT(fitted.remarks.at(0), Catch::Contains("Y (for C = a) fits its rows exactly"));
  CHECK_THAT(fitted.remarks.at(1), Catch::Contains("no row informs Y (for C = b)"));
}

TEST_CASE("a row at the edge of the support is an error from any start", "[conditionals]") {
  Trial trial("Y ~ Beta(2, 2)", 20);
  trial.rows.reals(0)[3] = 0;
  for (const char* model : {"Y ~ Gamma(1, 1)", "Y ~ Gamma(2, 1)", "Y ~ Beta(1, 1)", "Y ~ LogNormal()"}) {
    CHECK_THROWS_WITH(trial.fit(model), Catch::Contains("a row has Y = 0"));
  }
}

TEST_CASE("a neural node does not overfit noise", "[conditionals]") {
  const std::string parents = "var X[1..10] : real; X ~ Normal(0, 1); ";
  const auto [truth, count] = GENERATE(table<std::string, std::size_t>({{"Y ~ Bernoulli(0.5)", 60},
                                                                        {"Y ~ Bernoulli(0.5)", 400},
                                                                        {"Y ~ Normal(5, 3)", 60},
                                                                        {"Y ~ Normal(5, 3)", 400}}));
  Trial trial(parents + truth, count + 1000);
  const Batch fresh = trial.rows;
  trial.rows.resize(count);
  const ConditionalPtr fitted = trial.fit(parents + truth + "; Y | X ~ neural()").conditionals[0];
  std::vector<double> ours(fresh.rows()), best(fresh.rows());
  fitted->log_density(fresh, ours);
  Trial::model_of(parents + truth).conditional(10)->log_density(fresh, best);
  CHECK((std::reduce(best.end() - 1000, best.end()) - std::reduce(ours.end() - 1000, ours.end())) / 1000 <
        0.2);
}

TEST_CASE("a neural node on few rows stays near the plain spread, from any start", "[conditionals]") {
  const std::string truth = "var X[1..10] : real; X ~ Normal(0, 1); Y ~ Normal(5, 3)";
  Trial trial(truth, 1060);
  const Batch fresh = trial.rows;
  trial.rows.resize(60);
  std::vector<double> ours(fresh.rows()), best(fresh.rows());
  Trial::model_of(truth).conditional(10)->log_density(fresh, best);
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    trial.fit(truth + "; Y | X ~ neural()", {.seed = seed}).conditionals[0]->log_density(fresh, ours);
    CHECK(std::reduce(best.begin() + 60, best.end()) - std::reduce(ours.begin() + 60, ours.end()) < 200);
  }
}

TEST_CASE("a neural node learns the same from many rows on any number of threads", "[conditionals]") {
  const std::string parents = "A ~ Bernoulli(0.5); B ~ Bernoulli(0.5); var Y : 0..1; ";
  const std::string truth = parents + "Y | A, B ~ Bernoulli(0.1 + 0.8 * (A != B))";
  const Trial trial(truth, 40'000);
  const Estimated fitted = trial.fit(parents + "Y | A, B ~ neural(hidden = [8])");
  CHECK(fitted.log_likelihood == Approx(trial.fit(parents + "Y | A, B ~ table").log_likelihood).margin(20));
  CHECK(block(trial.fit(parents + "Y | A, B ~ neural(hidden = [8])", {}, 2), 2) == block(fitted, 2));
}

}  // namespace
}  // namespace bn
