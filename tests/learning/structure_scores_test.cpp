#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <cmath>
#include <map>

#include "data/dataset.hpp"
#include "graph/node_sets.hpp"
#include "learning/structure/claims_on_data.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/sampled_rows.hpp"

namespace bn {
namespace {

struct Shipped {
  explicit Shipped(std::string_view name) {
    CsvFile file(testing::source_path(fmt::format("models/data/{}.csv", name)), {}, context);
    ColumnsAsVariables model = columns_as_variables(file);
    rows = read_dataset(file, model.match).rows;
    network = std::move(model.network);
  }

  double score(const Nodes& nodes, const ParentSets& graph, Criterion criterion,
               double prior_rows = 1) const {
    const Columns columns(network.variables(nodes), rows);
    return FamilyScores(columns, context, criterion, prior_rows).score(graph);
  }

  void check(const Independence& claim, double statistic, double degrees, double p) const {
    const IndependenceTest test = test_claim(network, rows, claim, context);
    CHECK(test.statistic == Approx(statistic).epsilon(1e-7));
    CHECK(test.degrees_of_freedom == degrees);
    CHECK(test.p == Approx(p).epsilon(1e-5));
  }

  Context context;
  Network network;
  Batch rows;
};

auto near(double value) { return Approx(value).epsilon(0).margin(1e-5); }

double naive_likelihood(const Batch& rows, Node child, const Nodes& parents) {
  std::map<std::vector<State>, std::map<State, double>> counts;
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    std::vector<State> setting;
    for (const Node parent : parents) setting.push_back(rows.states(parent)[row]);
    ++counts[setting][rows.states(child)[row]];
  }
  double total = 0;
  for (const auto& [setting, by_state] : counts) {
    double sum = 0;
    for (const auto& [state, count] : by_state) sum += count;
    for (const auto& [state, count] : by_state) total += count * std::log(count / sum);
  }
  return total;
}

// The expected values in the next two cases are bnlearn 5.1's, from score() and ci.test().

TEST_CASE("discrete scores and G squared agree with bnlearn", "[structure]") {
  const Shipped digits("digits_train");
  const Nodes pixels{19, 20, 27, 28, 36};
  const ParentSets graph{{}, {0}, {0, 1}, {1, 2}, {0, 2, 3}};
  CHECK(digits.score(pixels, graph, Criterion::bic) == near(-4521.635276753));
  CHECK(digits.score(pixels, graph, Criterion::aic) == near(-4471.178702101));
  CHECK(digits.score(pixels, graph, Criterion::bdeu) == near(-4530.607841047));
  CHECK(digits.score(pixels, graph, Criterion::bdeu, 10) == near(-4504.651276545));
  digits.check({{19}, {36}, {}}, 9.363141784245, 1, 0.002213923308015);
  digits.check({{19}, {28}, {20, 27}}, 48.43077840158, 4, 7.674600345351e-10);
}

TEST_CASE("Gaussian and mixed scores and tests agree with bnlearn", "[structure]") {
  const Shipped iris("iris");
  CHECK(iris.score({0, 1, 2, 3}, {{}, {0}, {0, 1}, {2}}, Criterion::bic) == near(-421.9643157501));
  CHECK(iris.score({0, 1, 2, 3}, {{}, {0}, {0, 1}, {2}}, Criterion::aic) == near(-403.9005039855));
  CHECK(iris.score({0, 1, 2, 3, 4}, {{4}, {0, 4}, {0, 1}, {2, 4}, {}}, Criterion::bic) ==
        near(-427.1818696375));
  iris.check({{0}, {1}, {}}, -0.117569784133, 148, 0.1518982607114);
  iris.check({{0}, {3}, {1, 2}}, -0.3396173966199, 146, 2.412875686118e-05);
  iris.check({{0}, {3}, {4, 2}}, 2.73289345319, 3, 0.4346663077897);
  iris.check({{1}, {4}, {0}}, 144.7684363615, 6, 9.86709825327e-29);
  iris.check({{4}, {1}, {}}, 78.94572919604, 4, 2.912840230811e-16);
  CHECK_THROWS_WITH(iris.score({0, 4}, {{}, {}}, Criterion::bdeu),
                    Catch::Contains("discrete variables only"));
}

TEST_CASE("every way of counting gives the plain likelihood", "[structure]") {
  const std::size_t size = GENERATE(1, 63, 700, 8300);
  Random random(size);
  std::vector<Variable> variables;
  for (const long long levels : {2, 3, 1, 5, 2, 100, 300, 4, 40}) {
    variables.push_back({static_cast<Node>(variables.size()), "", Domain::range(1, levels)});
  }
  Batch rows(variables, size);
  for (const Variable& variable : variables) {
    const std::size_t levels = variable.domain->size(), usual = random.below(levels);
    for (State& state : rows.states(variable.node))
      state = State(random.below(3) == 0 ? usual : random.below(levels));
  }
  const Context context;
  const Columns columns(variables, rows);
  const FamilyScores scores(columns, context), unpenalised(columns, context, Criterion::bdeu);
  const EdgeRules rules(variables.size());
  for (std::size_t trial = 0; trial < (size > 1000 ? 3 : 25); ++trial) {
    const auto child = static_cast<Node>(random.below(variables.size()));
    Nodes parents = without_member(all_nodes(variables.size()), child);
    std::shuffle(parents.begin(), parents.end(), random);
    const Node added = parents.back();
    parents = sorted_set(Nodes(parents.begin(), parents.begin() + trial % 3));
    const Nodes more = with_member(parents, added);
    CHECK(scores.fit(child, more).log_likelihood == Approx(naive_likelihood(rows, child, more)).margin(1e-4));
    CHECK(scores.fit_with(child, parents, added).log_likelihood == scores.fit(child, more).log_likelihood);
    if (columns.settings(more) >= 1e5) continue;
    CHECK(unpenalised.additions(child, parents, rules)[added] == unpenalised.score(child, more));
    // Only a parent that would lose may be left uncounted.
    const double by_addition = scores.additions(child, parents, rules)[added];
    CHECK((std::isinf(by_addition) ? scores.score(child, more) < scores.score(child, parents)
                                   : by_addition == scores.score(child, more)));
  }
}

TEST_CASE("a test of a true claim rejects it at the stated rate", "[structure]") {
  // Z is real; the others depend on it alone.
  Network network;
  for (const char* name : {"Z", "X", "Y"}) network.add_variable(name, Domain::real());
  for (const char* name : {"A", "B"}) network.add_variable(name, Domain::boolean());
  const Context context{.threads = 1};
  const Independence claim = GENERATE(Independence{{1}, {2}, {0}}, Independence{{1}, {3}, {0}},
                                      Independence{{3}, {4}, {0}}, Independence{{1, 3}, {2, 4}, {0}});
  Random random(3);
  Batch rows(network.variables(), 200);
  int rejected = 0, rejected_alone = 0;
  for (int trial = 0; trial < 150; ++trial) {
    for (double& draw : rows.reals(0)) draw = random.normal();
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      const double z = rows.reals(0)[row];
      for (const Node node : {1, 2}) rows.set(node, row, z + random.normal());
      for (const Node node : {3, 4}) rows.set(node, row, random.uniform() < 1 / (1 + std::exp(-2 * z)));
    }
    rejected += test_claim(network, rows, claim, context).p < 0.2;
    rejected_alone += test_claim(network, rows, {claim.left, claim.right, {}}, context).p < 0.2;
  }
  CHECK(rejected == Approx(30).margin(15));  // three standard deviations
  CHECK(rejected_alone > 140);
}

TEST_CASE("a graph's own data passes its local tests, and exposes a missing edge", "[structure]") {
  Random random(5);
  const Context context;
  const Network truth = testing::random_network(random, testing::lettered_dag(6, "AB BC DC CE EF"));
  const Batch rows = testing::sampled_rows(truth, 5000, random);
  const GraphTest right = test_graph(truth, rows, 0.01, context);
  CHECK(right.tested == 10);
  CHECK(right.rejected.empty());

  Network cut = truth;
  cut.detach(5);
  const GraphTest wrong = test_graph(cut, rows, 0.01, context);
  REQUIRE_FALSE(wrong.rejected.empty());
  CHECK(wrong.rejected[0].claim == Independence{{5}, {4}, {}});
  CHECK(wrong.rejected[0].corrected_p == Approx(11 * wrong.rejected[0].test.p));
}

}  // namespace
}  // namespace bn
