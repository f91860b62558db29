#include <algorithm>
#include <catch2/catch.hpp>
#include <map>

#include "evaluator/session.hpp"
#include "formats/bn_source.hpp"
#include "formats/formats.hpp"
#include "formats/regression.hpp"
#include "network/conditionals/table.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/random_networks.hpp"
#include "tests/support/scripts.hpp"

using namespace bn;
using Catch::Contains;

namespace {

const std::vector<std::string> awkward{
    "<5",    "Asy/Patch", "(0,18]", "very low", "Lending rate (%) [FR.INR]",
    "X[2]",  "a\"b`c\\d", "0",      "1.0",      "-->",
    "table", "node",      "Größe",  " padded ", "two\nlines",
    "lt_5",  "*",         "_",      "%41",      "true",
    "&amp;", "a // b",    "+r",     "for",      "1e3"};

/// The same network, with names and states drawn from the awkward ones.
Network with_awkward_names(const Network& plain, Random& random) {
  std::vector<std::string> names = awkward, states = awkward;
  std::ranges::shuffle(names, random);
  Network network;
  for (const Variable& variable : plain.variables()) {
    std::ranges::shuffle(states, random);
    network.add_variable(names[variable.node],
                         Domain::labelled({states.data(), states.data() + variable.domain->size()}));
  }
  for (Node node = 0; node < plain.size(); ++node) {
    const auto cells = plain.conditional(node)->stored_table();
    network.set_conditional(
        make_table(network.family(node, plain.family(node).parent_nodes()), {cells.begin(), cells.end()}));
  }
  return network;
}

/// Each variable's states, parents and numbers, by name.
std::map<std::string, std::string> contents(const Network& network) {
  std::map<std::string, std::string> all;
  for (const auto& [node, name, domain] : network.variables()) {
    const std::string parents = join(network.names(network.family(node).parent_nodes()));
    all[name] = fmt::format("{} | {} ~ {}", domain->source(), parents,
                            network.conditional(node) ? network.conditional(node)->source() : "");
  }
  return all;
}

Network reloaded(const Network& network, const std::string& extension) {
  const testing::ScratchFolder folder;
  const std::string path = folder.path("model." + extension);
  write_model(network, path);
  CHECK(was_written_by_bn(path));
  if (extension != "bn") return read_model(path);
  testing::Interpreter bn;
  INFO(read_file(path) << bn.text_of_file(path));
  REQUIRE(bn.is_well());
  return bn.session().network();
}

/// Random regressions; with `discrete` > 0, that many variables are discrete roots.
Network random_gaussian_network(Random& random, Node discrete) {
  Network network;
  for (Node node = 0; node < 6; ++node) {
    network.add_variable(awkward[node], node < discrete ? Domain::range(0, node + 1) : Domain::real());
    Nodes parents;
    for (Node parent = node; node >= discrete && parent-- > 0;) {
      if (random.uniform() < 0.6) parents.push_back(parent);
    }
    const Family family = network.family(node, parents);
    std::vector<Regression> regressions(static_cast<std::size_t>(family.settings()));
    for (Regression& regression : regressions) {
      regression = {random.normal(), std::vector<double>(real_parents(family).size()), random.uniform()};
      for (double& draw : regression.weights) draw = random.normal();
    }
    network.set_conditional(node < discrete ? make_table(family, std::vector(node + 2, 1.0 / (node + 2)))
                                            : make_regressions(family, regressions));
  }
  return network;
}

}  // namespace

TEST_CASE("tables with unequal states and awkward names survive each format", "[formats]") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const Network plain = testing::random_network(random, testing::random_dag(random, 6), 5, 0.2);
    const Network network = with_awkward_names(plain, random);
    for (const std::string extension : {"bn", "bif", "bif.gz", "xmlbif", "net", "xdsl"}) {
      INFO(extension << " " << seed);
      CHECK(contents(reloaded(network, extension)) == contents(network));
    }
    const Network numbered = reloaded(network, "uai");
    for (Node node = 0; node < network.size(); ++node) {
      CHECK(numbered.family(node).nodes() == network.family(node).nodes());
      CHECK(std::ranges::equal(numbered.conditional(node)->stored_table(),
                               network.conditional(node)->stored_table()));
    }
    for (const std::string extension : {"dagitty", "modelstring"}) {
      CHECK(reloaded(plain, extension).graph().edges() == plain.graph().edges());
    }
  }
}

TEST_CASE("linear Gaussians survive NET and JSON to the last digit", "[formats]") {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Random random(seed);
    const Network gaussian = random_gaussian_network(random, 0), mixed = random_gaussian_network(random, 2);
    CHECK(contents(reloaded(gaussian, "json")) == contents(gaussian));
    CHECK(contents(reloaded(gaussian, "net")) == contents(gaussian));
    CHECK(contents(reloaded(mixed, "bn")) == contents(mixed));
    CHECK(contents(reloaded(mixed, "net")) == contents(mixed));
  }
}

TEST_CASE("what a format cannot hold is refused or reported", "[formats]") {
  const testing::ScratchFolder folder;
  Random random(1);
  const Network mixed = random_gaussian_network(random, 2);
  const std::string kept = folder.write("kept.bif", "old");
  CHECK_THROWS_WITH(write_model(mixed, kept), Contains("BIF cannot hold `(0,18]`"));
  CHECK(read_file(kept) == "old");
  CHECK_FALSE(was_written_by_bn(kept));
  CHECK_THROWS_WITH(write_model(mixed, folder.path("m.json")), Contains("is discrete"));
  CHECK_THROWS_WITH(write_model(mixed, folder.path("m.modelstring")), Contains("has a bracket"));
  CHECK_THROWS_WITH(write_model(mixed, folder.path("m.txt")), Contains("no model format"));
  CHECK_THAT(join(write_model(mixed, folder.path("m.net"))), Contains("`<5` as lt_5"));
  CHECK_THAT(join(write_model(mixed, folder.path("m.dagitty"))), Contains("the graph alone"));
  CHECK(reloaded(mixed, "dagitty").name(4) == awkward[4]);
  CHECK_FALSE(was_written_by_bn(folder.write("theirs.dagitty", "dag { a [exposure] a -> b }")));
}

TEST_CASE("a model that is written as bn would write it is saved unchanged", "[formats]") {
  const std::string source = R"(# Saved by bn, format 1

var X[1..4], Grid[0..1, 1..4] : 0..1
var Age, U, `Y[7]`, Mixed[1..2]
var `Mixed[2]`, Z, W          : real
var Fever                     : {high, mild, none}
unobserved U

param a = 0.5
param B = [[1, 2], [3, 4.5]]
param later[16, 4]
param step = table([[0.9, 0.1], [0.2, 0.8]])
param waiting = table

{U, X[1..3]} -> Age
{X, Grid[1,2..4]} -> Y[7]

X[1] ~ [0.30000000000000004, 0.7]
X[2] | X[1] ~ step
X[3] | X[2] ~ step
X[4] | X[3] ~ waiting
Grid[0,1] | X ~ logistic()
fixed Z ~ Normal(0, 1)
W | Z ~ Normal(a*Z, 1e-30)
)";
  testing::Interpreter bn;
  CHECK(bn.text_of_script(source).empty());
  CHECK(bn_source(bn.session().network()) == source);
}

TEST_CASE("a variable that is only named like an element is saved apart from the array", "[formats]") {
  const std::string source = R"(var X[1..2], `X[3]`, Y, `Y[1]` : bool

`X[3]` -> X[1]
{`X[3]`, Y} -> `Y[1]`
)";
  testing::Interpreter bn;
  CHECK(bn.text_of_script(source).empty());
  CHECK(model_source(bn.session().network()) == source);
}

TEST_CASE("two states that spell one number stay apart in a saved formula", "[formats]") {
  testing::Interpreter first, second;
  first.text_of_script(R"(var A : {"1", "1.0", "2"}; A ~ [0.2, 0.3, 0.5]; Y | A ~ Exactly(A == "1.0"))");
  second.text_of_script(bn_source(first.session().network()));
  CHECK(second.number("P(Y = true)") == Approx(0.3));
}
