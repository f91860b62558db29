// What every distribution must do. A new one needs only an entry in `entries`.
#include <catch2/catch.hpp>
#include <cmath>

#include "evaluator/session.hpp"
#include "formats/bn_source.hpp"
#include "learning/estimate.hpp"
#include "network/conditionals/parametric.hpp"
#include "network/distributions.hpp"
#include "tests/support/scripts.hpp"

namespace bn {
namespace {

const std::string parents = R"(
var A, B : bool; var C : {low, mid, high}; var X, Z : real
A ~ [0.4, 0.6]; B ~ [0.7, 0.3]; C ~ [0.3, 0.3, 0.4]; X ~ Normal(1, 2); Z ~ Uniform(-1, 1)
)";

/// Each defines the model's last variable.
const std::vector<std::string> entries = {
    "Y ~ Categorical([0.2, 0.5, 0.3])",
    "param W = [[1, -1], [0.5, 0], [0, 2]]; Y | X, Z ~ Categorical(softmax(W @ [X, Z]))",
    "param p = [0.2, 0.5, 0.3]; Y | A ~ Categorical(p)",
    "Y ~ Bernoulli(0.3)",
    "param a = 0.5; param b = -1; Y | X ~ Bernoulli(sigmoid(a + b*X))",
    "var Y : 0..1; Y | A ~ table { false: [0.1, 0.9]; true: [0.6, 0.4] }",
    "var Y : 0..1; Y | C, Z ~ table { low: [0.1, 0.9]; _: logistic(bias = 1, weights = [2]) }",
    "Y | A ~ table { false: Normal(-2, 0.5); true: Gamma(3, 2) }",
    "param s = 0.7; Y | A, X ~ table { false: Normal(-2, s); true: Normal(2*X, s) }",
    "Y ~ Normal(3, 0.5)",
    "param a = 1; param b = -2; Y | X, Z, C ~ Normal(a + b*X - Z/2 + (C == mid), 0.5)",
    "param v = [1.6, 3, -1, 0.5]; Y | Z ~ Normal(v[1]*tanh(v[2]*Z), exp(v[3] + v[4]*Z))",
    "Y ~ Uniform(-1, 2)",
    "param b = 3; Y | Z ~ Uniform(Z, b)",
    "var Y[1..3] : real; Y ~ MvNormal([1, 2, 3], [[2, 1, 0.5], [1, 2, 0.3], [0.5, 0.3, 1]])",
    "var Y[1..2] : real; Y | X ~ MvNormal([X, 2*X], [[1, 1.4], [1.4, 4]])",
    "Y | A, B ~ Exactly(A + B)",
    "var Y : {high, mid, low}; Y | C ~ Exactly(C)",
    "Y | X, Z ~ Exactly(X - 2*Z)",
    "Y | A, C, X ~ logistic(bias = -1, weights = [2, 0.5, 0, -0.5, 0.7])",
    "var Y : 1..3; Y | A, X ~ logistic(bias = [0, 1, -1], weights = [[1, 0], [-1, 0.5], [0, -0.5]])",
    "param w = 0.8; Y | A, X ~ logistic(bias = -1, weights = [w, -w])",
    "Y | X, Z ~ gaussian(bias = 1, weights = [1.4, -2], sd = 0.8)",
    "Y | A, X ~ gaussian(bias = [1, -1], weights = [[1.4], [-2]], sd = [0.8, 2])",
    "Y | A, B ~ neural(hidden = [2], biases = [[-1, -3], [-2]], weights = [[[2, 2], [2, 2]], [[3, -3]]])",
    ("var Y : 1..3; Y | Z ~ neural(activation = relu, biases = [[0.1, 0.2], [0.3, 0.1], [0, 0, 0]], "
     "weights = [[[1], [-1]], [[1, 0.2], [0.1, 1]], [[1, 0], [0, 1], [-1, -1]]])"),
    ("var Y : real; Y | X ~ neural(activation = sigmoid, biases = [[0, 1, -1], [5, -1]], "
     "weights = [[[1], [-0.5], [0.7]], [[2, 1, -1], [0.5, 0, 0.2]]])"),
    "Y | A, B ~ noisy_or(strengths = [0.8, 0.5], leak = 0.1)",
    "var Y : {yes, no}; Y | A, B ~ noisy_or(strengths = [0.8, 0.5], leak = 0.1)",
    ("Y | A, C ~ noisy_max(effects = [[0.5, 0.4, 0.1], [[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]]], leak = [0.8, "
     "0.1, "
     "0.1])"),
    "Y ~ Exponential(0.5)",
    "param r = 2; Y | Z ~ Exponential(r*exp(Z))",
    "Y ~ Gamma(0.7, 30)",
    "Y ~ Beta(2, 5)",
    "Y ~ LogNormal(1, 0.5)",
    "Y ~ StudentT(6, 100, 2)",
    "Y ~ Binomial(10, 0.3)",
    "var Y : count; Y | A ~ Binomial(5 + 40*A, 0.7)",
    "Y ~ Poisson(3)",
    "param a = 2; param b = 0.5; Y | X ~ Poisson(exp(a + b*X))",
};

Network model_of(const std::string& script) {
  testing::Interpreter interpreter;
  const std::string output = interpreter.text_of_script(script);
  INFO(output);
  REQUIRE(interpreter.is_well());
  return interpreter.session().network();
}

Batch rows_of(const Network& network, std::size_t count, std::uint64_t seed) {
  Batch rows(network.variables(), count);
  Random random(seed);
  for (const Node node : network.graph().topological_order()) network.conditional(node)->sample(rows, random);
  return rows;
}

std::vector<double> column(const Conditional& conditional,
                           void (Conditional::*method)(const Batch&, std::span<double>) const,
                           const Batch& rows, std::size_t per_row = 1) {
  std::vector<double> out(rows.rows() * per_row);
  (conditional.*method)(rows, out);
  return out;
}

double log_likelihood(const Conditional& conditional, const Batch& rows) {
  const auto terms = column(conditional, &Conditional::log_density, rows);
  double total = 0;
  for (std::size_t row = 0; row < terms.size(); ++row) total += row_weight(rows, row) * terms[row];
  return total;
}

double largest_gap(std::span<const double> x, std::span<const double> y) {
  double gap = 0;
  for (std::size_t i = 0; i < x.size(); ++i) gap = std::abs(x[i] - y[i]) <= gap ? gap : std::abs(x[i] - y[i]);
  return gap;
}

void check_states(const Conditional& conditional, const Batch& rows) {
  const std::size_t count = rows.rows();
  const std::size_t states = conditional.family().child.domain->size();
  const auto seen = rows.states(conditional.family().child.node);
  const auto p = column(conditional, &Conditional::probabilities, rows, states);
  auto masses = column(conditional, &Conditional::log_density, rows);
  std::vector<double> sums(count), chosen(count), excess(states);
  for (std::size_t row = 0; row < count; ++row) {
    for (std::size_t state = 0; state < states; ++state) {
      sums[row] += p[state * count + row];
      excess[state] += (seen[row] == state) - p[state * count + row];
    }
    chosen[row] = p[seen[row] * count + row];
    masses[row] = std::exp(masses[row]);
  }
  CHECK(largest_gap(sums, std::vector<double>(count, 1)) < 1e-12);
  CHECK(largest_gap(chosen, masses) < 1e-12);
  CHECK(largest_gap(excess, std::vector<double>(states)) < 2 * std::sqrt(count));
}

/// The distribution function runs from 0 to 1, its slope is the density, and it makes the samples uniform.
void check_numbers(const Conditional& conditional, const Batch& rows) {
  const std::size_t count = rows.rows();
  const Node child = conditional.family().child.node;
  const bool is_count = conditional.family().child.domain->kind() == Domain::Kind::count;
  const auto x = rows.reals(child);
  const auto cumulative_at = [&](const auto& value_of) {
    Batch moved = rows;
    for (std::size_t row = 0; row < count; ++row) moved.reals(child)[row] = value_of(row);
    return column(conditional, &Conditional::cumulative, moved);
  };
  CHECK(largest_gap(cumulative_at([](auto) { return -1e100; }), std::vector<double>(count, 0)) < 1e-12);
  CHECK(largest_gap(cumulative_at([](auto) { return 1e100; }), std::vector<double>(count, 1)) < 1e-12);

  const auto step = [&](std::size_t row) { return is_count ? 1 : 1e-7 * std::abs(x[row]); };
  const auto upto = cumulative_at([&](std::size_t row) { return x[row]; });
  const auto below = cumulative_at([&](std::size_t row) { return x[row] - step(row); });
  const auto densities = column(conditional, &Conditional::log_density, rows);
  std::vector<double> slopes(count), levels(count), values(count), mean(count), sd(count), even(count);
  Random random(3);
  for (std::size_t row = 0; row < count; ++row) {
    slopes[row] = std::log((upto[row] - below[row]) / step(row));
    levels[row] = std::lerp(below[row], upto[row], random.uniform());
    even[row] = (static_cast<double>(row) + 0.5) / static_cast<double>(count);
  }
  CHECK(largest_gap(slopes, densities) < 1e-3);
  conditional.quantile(rows, levels, values);
  CHECK(largest_gap(values, x) < 1e-4);
  std::ranges::sort(levels);
  CHECK(largest_gap(levels, even) < 2 / std::sqrt(count));

  conditional.moments(rows, mean, sd);
  double sum = 0, squares = 0;
  for (std::size_t row = 0; row < count; ++row) {
    sum += (x[row] - mean[row]) / sd[row];
    squares += std::pow((x[row] - mean[row]) / sd[row], 2);
  }
  CHECK(std::abs(sum) < 4 * std::sqrt(count));
  CHECK(squares / static_cast<double>(count) == Approx(1).margin(0.25));
}

void check_linear_terms(const Conditional& conditional, const Batch& rows) {
  Nodes hidden;
  Batch zeroed = rows;
  for (const Variable& parent : conditional.family().parents) {
    if (parent.domain->is_discrete()) continue;
    hidden.insert(hidden.begin(), parent.node);
    zeroed.fill(parent.node, 0);
  }
  if (!conditional.is_linear_gaussian(hidden)) return;
  const std::size_t stride = 2 + hidden.size();
  std::vector<double> terms(stride * rows.rows()), mean(rows.rows()), sd(rows.rows());
  conditional.linear_terms(zeroed, hidden, terms);
  conditional.moments(rows, mean, sd);
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    sd[row] -= terms[row * stride];
    mean[row] -= terms[row * stride + 1];
    for (std::size_t i = 0; i < hidden.size(); ++i)
      mean[row] -= terms[row * stride + 2 + i] * rows.reals(hidden[i])[row];
  }
  CHECK(largest_gap(sd, std::vector<double>(rows.rows())) == 0);
  CHECK(largest_gap(mean, std::vector<double>(rows.rows())) < 1e-12);
}

/// Along a random direction in each block, which keeps the sums of its rows of probabilities.
void check_gradient(const Conditional& conditional, Batch rows) {
  Random random(4);
  for (std::size_t row = 0; row < rows.rows(); ++row) rows.weights.push_back(2 * random.uniform());
  Gradient gradient;
  for (const ParameterPtr& block : conditional.parameters()) gradient.emplace_back(block->values.size());
  CHECK(conditional.add_gradient(rows, gradient) == Approx(log_likelihood(conditional, rows)).epsilon(1e-12));
  for (std::size_t slot = 0; slot < gradient.size(); ++slot) {
    std::vector<double> direction(gradient[slot].size());
    for (double& draw : direction) draw = random.normal();
    for (const CellRun& run : constrained_cells(conditional)) {
      if (run.slot != slot || run.kind != Parameter::Kind::rows) continue;
      for (auto row = direction.begin(); row != direction.end(); row += run.shape.back()) {
        *row -= std::reduce(row, row + run.shape.back());
      }
    }
    const auto moved_by = [&](double step) {
      auto blocks = conditional.parameters();
      Parameter block = *blocks[slot];
      for (std::size_t i = 0; i < direction.size(); ++i) block.values[i] += step * direction[i];
      blocks[slot] = std::make_shared<const Parameter>(block);
      return log_likelihood(*conditional.with_parameters(blocks), rows);
    };
    const double slope = std::inner_product(direction.begin(), direction.end(), gradient[slot].begin(), 0.0);
    CHECK(slope == Approx((moved_by(1e-6) - moved_by(-1e-6)) / 2e-6).epsilon(1e-5).margin(1e-5));
  }
}

/// From random numbers, and with small networks given a few starts, the fit must come close to the truth.
ConditionalPtr check_fit(const ConditionalPtr& truth, const Batch& rows, const Batch& fresh) {
  Random random(5);
  const Training training{initialise({&truth, 1}, {}, rows, true, random)[0], {&rows, 1}};
  const Estimated fitted = estimate({&training, 1}, {}, {}, Context());
  const ConditionalPtr& result = fitted.conditionals[0];
  CHECK(fitted.converged);
  CHECK(fitted.log_likelihood == Approx(log_likelihood(*result, rows)).epsilon(1e-9).margin(1e-9));
  if (fitted.penalty == 0) CHECK(fitted.log_likelihood >= log_likelihood(*truth, rows) - 1e-9);
  const Batch& judged = truth->form() == "Uniform" ? rows : fresh;  // Fresh rows can pass the fitted ends.
  CHECK(std::abs(log_likelihood(*truth, judged) - log_likelihood(*result, judged)) <
        0.02 * static_cast<double>(judged.rows()));

  const Training again{result, {&rows, 1}};
  const Estimated refined = estimate({&again, 1}, {}, {.refine = true}, Context());
  CHECK(refined.log_likelihood - refined.penalty >= fitted.log_likelihood - fitted.penalty - 1e-6);
  return result;
}

TEST_CASE("every distribution keeps the contract", "[conditionals]") {
  const std::string entry = GENERATE(from_range(entries));
  INFO(entry);
  Network network = model_of(parents + entry);
  const auto child = static_cast<Node>(network.size() - 1);
  const ConditionalPtr truth = network.conditional(child);
  const Batch rows = rows_of(network, 2001, 1);

  if (network.domain(child).is_discrete()) {
    check_states(*truth, rows);
  } else {
    if (!truth->is_deterministic()) check_numbers(*truth, rows);
    check_linear_terms(*truth, rows);
  }
  check_gradient(*truth, rows_of(network, 601, 2));
  network.set_conditional(check_fit(truth, rows, rows_of(network, 2001, 6)));

  const std::string saved = model_source(network);
  INFO(saved);
  const Network reloaded = model_of(saved);
  CHECK(model_source(reloaded) == saved);
  CHECK(largest_gap(column(*reloaded.conditional(child), &Conditional::log_density, rows),
                    column(*network.conditional(child), &Conditional::log_density, rows)) == 0);
}

TEST_CASE("every distribution has an entry, and an example that runs", "[conditionals]") {
  for (const Distribution& distribution : distributions()) {
    INFO(distribution.name);
    const std::string use = fmt::format("~ {}", distribution.name);
    CHECK(std::ranges::any_of(entries,
                              [&](const std::string& entry) { return entry.find(use) != entry.npos; }));
    model_of(std::string(distribution.example));
  }
}

}  // namespace
}  // namespace bn
