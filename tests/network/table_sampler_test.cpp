#include <catch2/catch.hpp>

#include "network/batch.hpp"
#include "network/conditionals/table.hpp"
#include "tests/support/random_networks.hpp"

using namespace bn;

TEST_CASE("a table's draws follow its rows, and never give an impossible state", "[sampling]") {
  const auto most_states = GENERATE(2U, 4U, 9U, 16U, 24U, 40U);
  Random random(most_states);
  Dag graph(3);
  for (const Node parent : {0, 1}) REQUIRE(graph.add_edge(parent, 2).empty());
  const Network network = testing::random_network(random, graph, most_states, 0.3);
  Batch batch(network.variables(), 100'001);
  for (Node node = 0; node < 3; ++node) network.conditional(node)->sample(batch, random);

  const std::size_t middle = network.domain(1).size(), last = network.domain(2).size();
  std::vector<double> counts(network.domain(0).size() * middle * last);
  const State *a = batch.states(0).data(), *b = batch.states(1).data(), *c = batch.states(2).data();
  for (std::size_t row = 0; row < batch.rows(); ++row)
    ++counts.at((a[row] * middle + b[row]) * last + c[row]);
  std::size_t cell = 0;
  double worst = 0, impossible = 0;
  testing::for_each_world(network, [&](std::span<const State>, double p) {
    const double count = counts[cell++], expected = p * static_cast<double>(batch.rows());
    if (p == 0) impossible += count;
    worst = std::max(worst, std::abs(count - expected) / std::sqrt(expected + 2));
  });
  CHECK(impossible == 0);
  CHECK(worst < 5);
}

TEST_CASE("a probability far below 2^-16 is drawn at its own rate", "[sampling]") {
  const Family family{{0, "X", Domain::range(0, 3)}, {}};
  const auto table = make_table(family, {0, 4e-6, 1 - 4e-6, 0});
  Batch batch(family, 1 << 16);
  Random random(1);
  std::array<int, 4> counts{};
  int* const count = counts.data();
  for (int block = 0; block < 300; ++block) {
    table->sample(batch, random);
    const State* const states = batch.states(0).data();
    for (std::size_t row = 0; row < 1 << 16; ++row) ++count[states[row]];
  }
  CHECK(counts[0] + counts[3] == 0);
  CHECK(counts[1] == Approx(4e-6 * 300 * 65536).margin(35));
}

TEST_CASE("uniforms and normals have the right moments", "[sampling]") {
  Random random(3);
  std::vector<double> values(50'001);
  const auto moment = [&](int power) {
    double sum = 0;
    for (const double value : values) sum += std::pow(value, power);
    return sum / static_cast<double>(values.size());
  };
  random.fill_uniform(values);
  CHECK(moment(1) == Approx(1. / 2).margin(0.006));
  CHECK(moment(2) == Approx(1. / 3).margin(0.006));
  for (double& draw : values) draw = random.normal();
  CHECK(moment(1) == Approx(0).margin(0.02));
  CHECK(moment(2) == Approx(1).margin(0.03));
  CHECK(moment(4) == Approx(3).margin(0.2));
}
