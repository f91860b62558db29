#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <cmath>
#include <deque>
#include <numeric>
#include <set>

#include "graph/comparison.hpp"
#include "graph/equivalence.hpp"
#include "graph/node_sets.hpp"
#include "learning/structure/learn.hpp"
#include "learning/structure/learning_data.hpp"
#include "learning/structure/recombination.hpp"
#include "learning/structure/searches.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/sampled_rows.hpp"

namespace bn {
namespace {

using testing::lettered_dag;

Network edgeless(const Network& network) {
  Network result;
  for (const Variable& variable : network.variables()) result.add_variable(variable.name, variable.domain);
  return result;
}

LearnedGraph learn(const Network& start, const Batch& rows, const LearnOptions& options = {},
                   std::size_t threads = 1) {
  return learn_graph(start, all_nodes(start.size()), rows, options, Context{.threads = threads});
}

Dag graph_of(Network network, const LearnedGraph& learned) {
  adopt_edges(network, learned.edges);
  return network.graph();
}

/// Real variables, each the sum of its parents and of noise.
std::pair<Network, Batch> gaussian_rows(const Dag& graph, std::size_t size, Random& random) {
  Network network;
  for (Node node = 0; node < graph.size(); ++node)
    network.add_variable(fmt::format("V{}", node), Domain::real());
  Batch rows(network.variables(), size);
  for (const Node node : graph.topological_order()) {
    for (double& draw : rows.reals(node)) draw = random.normal();
    for (const Node parent : graph.parents(node)) {
      for (std::size_t row = 0; row < size; ++row) rows.reals(node)[row] += 0.8 * rows.reals(parent)[row];
    }
  }
  return {network, rows};
}

TEST_CASE("the exact search finds the best of all graphs", "[structure]") {
  Random random(GENERATE(1, 2, 3));
  const Criterion criterion = GENERATE(Criterion::bic, Criterion::bdeu);
  const Network truth = testing::random_network(random, testing::random_dag(random, 4, 0.7));
  const Batch rows = testing::sampled_rows(truth, 300, random);
  const Context context;
  const Columns columns(truth.variables(), rows);
  const FamilyScores scores(columns, context, criterion);
  double best = -INFINITY;
  for (unsigned bits = 0; bits < 1 << 12; ++bits) {
    ParentSets graph;
    for (Node node = 0; node < 4; ++node) {
      graph.push_back(chosen_members(bits >> 3 * node & 7, without_member(all_nodes(4), node)));
    }
    if (dag_of(graph)) best = std::max(best, scores.score(graph));
  }
  CHECK(scores.score(exact_search(scores, EdgeRules(4), context)) == Approx(best).epsilon(1e-10));
}

TEST_CASE("the default search reaches the optimum of small problems", "[structure]") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const Network truth = testing::random_network(random, testing::random_dag(random, 9, 0.3));
    const Batch rows = testing::sampled_rows(truth, 2000, random);
    const double optimum = learn(edgeless(truth), rows, {.method = SearchMethod::exact}).score;
    CHECK(learn(edgeless(truth), rows).score == Approx(optimum).epsilon(1e-9));
  }
}

TEST_CASE("the default search reaches the optimum where tables are nearly logical", "[structure]") {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    Random random(seed);
    const Network truth = testing::random_network(random, testing::random_dag(random, 14, 0.3), 2, 0.25);
    const Batch rows = testing::sampled_rows(truth, 1000, random);
    const double optimum = learn(edgeless(truth), rows, {.method = SearchMethod::exact}).score;
    CHECK(learn(edgeless(truth), rows).score == Approx(optimum).epsilon(1e-9));
  }
}

TEST_CASE("two graphs give the better side of each region, but no cycle", "[structure]") {
  std::deque<ParentChoices::Choice> store;
  const auto families = [&](const ParentSets& graph, const std::vector<double>& scores) {
    Families result;
    for (Node child = 0; child < graph.size(); ++child) {
      result.push_back(&store.emplace_back(ParentChoices::Choice{child, graph[child], scores[child]}));
    }
    return result;
  };
  Families best = families({{}, {0}, {}, {2}}, {0, 5, 0, 1});
  take_better_regions(best, families({{1}, {}, {3}, {}}, {2, 0, 3, 0}));
  CHECK(bn::graph_of(best) == ParentSets{{}, {0}, {3}, {}});

  // Both have 1 -> 2 and 3 -> 0. One adds 0 -> 1, and the other 2 -> 3.
  best = families({{3}, {0}, {1}, {}}, {0, 1, 0, 0});
  take_better_regions(best, families({{3}, {}, {1}, {2}}, {0, 0, 0, 2}));
  CHECK(bn::graph_of(best) == ParentSets{{3}, {}, {1}, {2}});
}

TEST_CASE("the graph depends on neither the columns' order nor the threads", "[structure]") {
  Random random(8);
  const Network truth = testing::random_network(random, testing::random_dag(random, 14, 0.2));
  const Batch rows = testing::sampled_rows(truth, 1000, random);
  Nodes order = all_nodes(truth.size());
  std::shuffle(order.begin(), order.end(), random);
  Network shuffled;
  for (const Node node : order) shuffled.add_variable(truth.name(node), truth.variable(node).domain);
  std::vector<std::size_t> all(rows.rows());
  std::ranges::iota(all, 0);
  const Batch moved = copy_rows(rows, truth.variables(order), shuffled.variables(), all);

  const LearnOptions options{.method =
                                 GENERATE(SearchMethod::tabu, SearchMethod::pc, SearchMethod::chow_liu)};
  const auto named = [](const Network& network, const LearnedGraph& learned) {
    std::set<std::string> edges;
    for (const auto [from, to] : learned.edges) edges.insert(network.name(from) + ">" + network.name(to));
    return edges;
  };
  CHECK(named(truth, learn(edgeless(truth), rows, options)) ==
        named(shuffled, learn(shuffled, moved, options, 3)));
}

TEST_CASE("each method recovers a Gaussian graph, and says which directions are open", "[structure]") {
  Random random(2);
  const Dag truth = lettered_dag(6, "AC BC CD EA EF");
  const auto [network, rows] = gaussian_rows(truth, 3000, random);
  const SearchMethod method = GENERATE(SearchMethod::tabu, SearchMethod::pc, SearchMethod::exact);
  const LearnedGraph learned = learn(network, rows, {.method = method, .level = 0.001, .bootstrap = 10});
  CHECK(are_equivalent(graph_of(network, learned), truth));
  CHECK(learned.undecided.size() == 2);
  for (const EdgeStrength& edge : std::span(learned.strengths).first(5)) {
    CHECK(edge.strength == 1);
    const bool is_open = std::ranges::count(learned.undecided, edge.edge) == 1;
    CHECK(edge.direction == Approx(is_open ? 0.5 : 1).margin(0.21));
  }
  CHECK(learn(network, rows, {.method = method, .level = 0.001, .tiers = {{0}, {4}}}).undecided.empty());
}

TEST_CASE("Chow-Liu finds a tree, and TAN one below the class", "[structure]") {
  Random random(4);
  const Dag tree = lettered_dag(6, "AB BC BD DE AF");
  const auto [network, rows] = gaussian_rows(tree, 1000, random);
  CHECK(are_equivalent(graph_of(network, learn(network, rows, {.method = SearchMethod::chow_liu})), tree));

  const Network truth = testing::random_network(random, lettered_dag(5, "CA CB CD CE AB BD BE"));
  const LearnedGraph learned = learn(edgeless(truth), testing::sampled_rows(truth, 20000, random),
                                     {.method = SearchMethod::tan, .label = 2});
  CHECK(are_equivalent(graph_of(edgeless(truth), learned), truth.graph()));
}

TEST_CASE("a tree over mixed variables gives each one parent at most", "[structure]") {
  Random random(7);
  Network network;
  for (const char* name : {"A", "B"}) network.add_variable(name, Domain::boolean());
  network.add_variable("Sum", Domain::real());
  Batch rows(network.variables(), 500);
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    for (const Node node : {0, 1}) rows.states(node)[row] = State(random.below(2));
    rows.set(2, row, 3 * rows.value(0, row) + 2 * rows.value(1, row) + random.normal());
  }
  const LearnedGraph tree = learn(network, rows, {.method = SearchMethod::chow_liu});
  CHECK(tree.edges == std::vector<Edge>{{0, 1}, {0, 2}});
}

TEST_CASE("every method obeys the rules", "[structure]") {
  const SearchMethod method = GENERATE(SearchMethod::tabu, SearchMethod::pc, SearchMethod::chow_liu,
                                       SearchMethod::tan, SearchMethod::exact);
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const Network truth = testing::random_network(random, testing::random_dag(random, 8, 0.5));
    Network start = edgeless(truth);
    start.add_edge(1, 5);
    start.add_edge(5, 6);
    LearnOptions options{.method = method, .tiers = {{1, 2}, {3}, {4, 5}}, .most_parents = 2};
    if (method == SearchMethod::tan) options.label = 0;
    for (int i = 0; i < 6; ++i)
      options.forbidden.push_back({Node(random.below(8)), Node(i % 2 == 0 ? 7 : 2)});
    const LearnedGraph learned = learn(start, testing::sampled_rows(truth, 500, random), options);
    const Dag graph = graph_of(edgeless(truth), learned);
    CHECK((graph.has_edge(1, 5) && graph.has_edge(5, 6)));
    for (const auto [from, to] : options.forbidden) CHECK_FALSE(graph.has_edge(from, to));
    for (const auto [from, to] : lettered_dag(8, "DB DC EB EC ED FB FC FD").edges()) {
      CHECK_FALSE(graph.has_edge(from, to));
    }
    for (const Nodes& parents : graph.upward()) CHECK(parents.size() <= 2);
  }
}

TEST_CASE("structural EM recovers a graph when few rows are whole", "[structure]") {
  Random random(6);
  const Network truth = testing::random_network(random, lettered_dag(7, "AC BC CD DE EF DG"));
  Batch rows = testing::sampled_rows(truth, 6000, random);
  const Dag from_whole_rows = graph_of(edgeless(truth), learn(edgeless(truth), rows));
  for (const Node node : rows.nodes()) {
    for (State& state : rows.states(node)) state = random.uniform() < 0.25 ? no_state : state;
  }
  const LearnedGraph learned = learn(edgeless(truth), rows);
  CHECK(learned.em_rounds > 1);
  CHECK(are_equivalent(graph_of(edgeless(truth), learned), from_whole_rows));
}

TEST_CASE("identifiers and constants are left out, and two tied rows earn no edge", "[structure]") {
  Random random(1);
  std::string text = "Row,Site,Town,Price\n";
  for (int row = 1; row <= 200; ++row) {
    const bool is_rare = row <= 2;
    text +=
        fmt::format("{},north,{},{}\n", row, is_rare ? "rare" : "usual", is_rare ? 0.25 : random.normal());
  }
  const testing::ScratchFolder folder;
  const Context context;
  CsvFile file(folder.write("sales.csv", text), {}, context);
  const LearningData data = read_for_learning({}, file, true);
  CHECK(data.left_out == std::vector<std::string>{"Row is like an identifier", "Site is constant"});
  CHECK(data.network.names(data.searched) == std::vector<std::string>{"Town", "Price"});
  CHECK(data.rows.reals(1)[0] == 0.25);
  CHECK(learn(data.network, data.rows).edges.empty());
}

TEST_CASE("graphs are compared by their edges and by their CPDAGs", "[structure]") {
  const GraphComparison result = compare_graphs(lettered_dag(5, "AB BC CD"), lettered_dag(5, "AB CB CD DE"));
  CHECK(result.missing == std::vector<Edge>{{3, 4}});
  CHECK(result.extra.empty());
  CHECK(result.reversed == std::vector<Edge>{{1, 2}});
  CHECK(result.shared == 2);
  CHECK(result.distance == 3);  // as bnlearn's shd() has it
  CHECK(compare_graphs(lettered_dag(3, "AB BC"), lettered_dag(3, "CB BA")).distance == 0);
}

}  // namespace
}  // namespace bn
