#include <catch2/catch.hpp>
#include <cmath>
#include <set>

#include "formats/formats.hpp"
#include "formats/regression.hpp"
#include "network/batch.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "tests/support/folders.hpp"

using namespace bn;
using Catch::Contains;
using Numbers = std::vector<double>;

namespace {

Network read(const std::string& extension, const std::string& text, const ReadOptions& options = {}) {
  const testing::ScratchFolder folder;
  return read_model(folder.write("model." + extension, text), options);
}

/// "LINE: message".
std::string refusal(const std::string& extension, const std::string& text) {
  try {
    read(extension, text);
  } catch (const Error& error) {
    REQUIRE(error.place);
    return fmt::format("{}: {}", error.place->line, error.what());
  }
  return "accepted";
}

/// P(child is in its first state | A, B), for A's two states and B's three, B fastest.
Numbers first_states(const Network& network, const std::string& a = "A", const std::string& b = "B",
                     const std::string& child = "C") {
  Batch batch(network.variables(), 6);
  for (std::size_t row = 0; row < 6; ++row) {
    batch.states(network.node(a))[row] = static_cast<State>(row / 3);
    batch.states(network.node(b))[row] = static_cast<State>(row % 3);
  }
  Numbers p(6 * network.domain(network.node(child)).size());
  network.usable_conditional(network.node(child)).probabilities(batch, p);
  p.resize(6);
  return p;
}

const Numbers rising{0.1, 0.2, 0.3, 0.4, 0.5, 0.6};
const std::string child_fastest = ".1 .9 .2 .8 .3 .7 .4 .6 .5 .5 .6 .4";
const std::string child_slowest = ".1 .2 .3 .4 .5 .6 .9 .8 .7 .6 .5 .4";
const std::string parents_reversed = ".1 .9 .4 .6 .2 .8 .5 .5 .3 .7 .6 .4";

/// The block of C is on line 4.
std::string bif(const std::string& block) {
  return "variable A { type discrete[2] {a0, a1}; } probability (A) { table .5, .5; }\n"
         "variable B { type discrete[3] {b0, b1, b2}; } probability (B) { default .2 .3 .5; }\n"
         "variable C { type discrete[2] {c0, c1}; }\nprobability (C | A, B) {" +
         block + "}";
}

std::string net(const std::string& data) {
  return "node A { states = (\"< 5%\" \"a1\"); } potential (A) { data = (.5 .5); experience = (7); }\n"
         "node B { states = (b0 b1 b2); } potential (B) { data = (.2 .3 .5); } % a comment\n"
         "node C { HR_Desc = \"a \\\" ; }\"; states = (\"c0\" \"c1\"); }\npotential (C | A B) { " +
         data + " }";
}

std::string xdsl(const std::string& node, const std::string& extensions = "") {
  return "<smile><nodes>\n<cpt id='A'><state id='a0'/><state id='a1'/><probabilities>.5 "
         ".5</probabilities></cpt>\n"
         "<cpt id='B'><state id='b0'/><state id='b1'/><state id='b2'/><probabilities>.2 .3 "
         ".5</probabilities></cpt>\n" +
         node + "</nodes>" + extensions + "</smile>";
}

std::string xdsl_child(const std::string& kind, const std::string& contents) {
  return fmt::format("<{0} id='C'><state id='c0'/><state id='c1'/><parents>A B</parents>{1}</{0}>", kind,
                     contents);
}

std::string xmlbif(const std::string& state, const std::string& definition, const std::string& contents) {
  return fmt::format(
      "<BIF><NETWORK><VARIABLE><NAME>A</NAME><{0}>&lt;5</{0}><{0}>a1</{0}><PROPERTY/></VARIABLE>\n"
      "<VARIABLE><NAME> B </NAME><{0}>b0</{0}><{0}>b1</{0}><{0}>b2</{0}></VARIABLE>\n"
      "<variable><name>C</name><{0}>c0</{0}><{0}>c1</{0}></variable>\n"
      "<{1}><FOR>A</FOR><TABLE>.5 <!-- even --> .5</TABLE></{1}><{1}><FOR>B</FOR><TABLE>.2 .3 "
      ".5</TABLE></{1}>\n"
      "<{1}><FOR>C</FOR><GIVEN>A</GIVEN><GIVEN>B</GIVEN>{2}</{1}></NETWORK></BIF>",
      state, definition, contents);
}

std::string uai(const std::string& scope, const std::string& cells) {
  return "c a comment\nBAYES 3 2 3 2 3\n3 " + scope + "   # C\n1 0\n1 1\n12 " + cells +
         "\n2 .5 .5 3 .2 .3 .5\n";
}

std::set<std::string> edges_of(const Network& network) {
  std::set<std::string> edges;
  for (const auto [from, to] : network.graph().edges())
    edges.insert(network.name(from) + ">" + network.name(to));
  return edges;
}

}  // namespace

TEST_CASE("each format's flat table has its own order", "[formats]") {
  CHECK(first_states(read("bif", bif("table " + child_slowest + ";"))) == rising);
  CHECK(first_states(read("net", net("data = (" + child_fastest + ");"))) == rising);
  CHECK(first_states(read(
            "net", "class Model { inputs = ();" + net("data = ((" + child_fastest + "));") + "}")) == rising);
  CHECK(first_states(read("xdsl", xdsl(xdsl_child("cpt", "<probabilities>" + child_fastest +
                                                             "</probabilities>")))) == rising);
  CHECK(first_states(read(
            "xmlbif", xmlbif("OUTCOME", "DEFINITION", "<TABLE>" + child_fastest + "</TABLE>"))) == rising);
  CHECK(first_states(read("bif", xmlbif("VALUE", "PROBABILITY", "<TABLE>" + child_slowest + "</TABLE>"))) ==
        rising);
  CHECK(first_states(read("uai", uai("0 1 2", child_fastest)), "0", "1", "2") == rising);
  CHECK(first_states(read("uai", uai("2 0 1", child_slowest)), "0", "1", "2") == rising);
}

TEST_CASE("rows are matched by name, and a default fills the rest", "[formats]") {
  const Numbers expected{0.5, 0.1, 0.5, 0.3, 0.3, 0.3};
  CHECK(first_states(read(
            "bif", bif("default .5 .5; (a1, *) .3, .7; /* } */ (\"a0\" b1) 1e-1 +.9; // }\n"))) == expected);
  const std::string rows =
      "<DEFAULT><TABLE>.5 .5</TABLE></DEFAULT><ENTRY><VALUE>&lt;5</VALUE><VALUE>b1</VALUE><TABLE>.1 "
      ".9</TABLE></ENTRY>";
  CHECK(first_states(read("xml", xmlbif("VALUE", "PROBABILITY", rows))) ==
        Numbers{0.5, 0.1, 0.5, 0.5, 0.5, 0.5});
}

TEST_CASE("BIF takes bare labels with signs, brackets and spaces", "[formats]") {
  const Network network = read("bif", R"(Free text may stand here.
network "n" { property Source = "x"
  property size = {1, 2}; }
variable Lending rate { type discrete [ 4 ] { <5, Asy/Patch, [0_5), very low }; property "a; }"; }
variable "K" { type discrete[1] { "x y" }; }
probability ( Lending rate ) { table .1, .2, .3, .4; }
probability ( K | Lending rate ) { ([0_5)) 1; (very low) 1; (<5) 1; (Asy/Patch) 1; })");
  CHECK(network.name(0) == "Lending rate");
  CHECK(network.domain(0).labels() == std::vector<std::string>{"<5", "Asy/Patch", "[0_5)", "very low"});
  CHECK(edges_of(network) == std::set<std::string>{"Lending rate>K"});
}

TEST_CASE("a file from pyAgrum needs the order of its parents confirmed", "[formats]") {
  const std::string text = xdsl(xdsl_child("cpt", "<probabilities>" + parents_reversed + "</probabilities>"),
                                "<extensions><genie app='aGrUM 2.3.2'/></extensions>");
  CHECK_THAT(refusal("xdsl", text), Contains("4: this file seems to come from pyAgrum"));
  CHECK(first_states(read("xdsl", text, {.reversed_parents = true})) == rising);
  const std::string numbered =
      "BAYES 3 2 3 2 3\n1 0   # A\n1 1   # B\n3 0 1 2   # C\n2 .5 .5 3 .2 .3 .5 12 " + parents_reversed;
  CHECK_THAT(refusal("uai", numbered), Contains("pyAgrum"));
  CHECK(first_states(read("uai", numbered, {.reversed_parents = true}), "0", "1", "2") == rising);
}

TEST_CASE("XDSL has deterministic and noisy-MAX nodes", "[formats]") {
  CHECK(first_states(read(
            "xdsl",
            xdsl(xdsl_child("deterministic", "<resultingstates>c0 c1 c1 c0 c0 c1</resultingstates>")))) ==
        Numbers{1, 0, 0, 1, 1, 0});
  // B's states in order of strength are b2, b0 and b1. C has three states, the strongest first.
  const Network network =
      read("xdsl", xdsl("<noisymax id='C'><state id='high'/><state id='low'/><state id='off'/>"
                        "<parents>A B</parents><strengths>0 1 2 0 1</strengths><parameters>"
                        ".5 .2 .3 0 0 1  .8 .1 .1 .3 .3 .4 0 0 1  .1 .1 .8</parameters></noisymax>"));
  const Numbers high{1 - .5 * .7 * .9, 1 - .5 * .9, 1 - .5 * .2 * .9, 1 - .7 * .9, 1 - .9, 1 - .2 * .9};
  CHECK_THAT(first_states(network), Catch::Approx(high).epsilon(1e-12));
}

TEST_CASE("NET has continuous nodes, whose second argument is a variance", "[formats]") {
  const Network network =
      read("net", R"(node A { states = ("" ""); subtype = number; state_values = (2 4.5); }
continuous node X {} continuous node Y {}
potential (A) { data = (.5 .5); } potential (X) { data = normal (-1, 4); }
potential (Y | X A) { data = (normal (2 - 0.5 * X, 1.4) normal (X * 3 + -1E-002, 9)); })");
  CHECK(network.domain(0).labels() == std::vector<std::string>{"2", "4.5"});
  Batch batch(network.variables(), 2);
  batch.states(0)[1] = 1;
  batch.fill(1, 10);
  Numbers mean(2), sd(2);
  network.usable_conditional(2).moments(batch, mean, sd);
  CHECK_THAT(mean, Catch::Approx(Numbers{-3, 29.99}));
  CHECK_THAT(sd, Catch::Approx(Numbers{std::sqrt(1.4), 3}));
}

TEST_CASE("dagitty text and model strings give graphs", "[formats]") {
  Notes notes;
  const Network network = read("dagitty", R"(dag { bb="0,0,1,1"
    {a b} -> {c d}; e -> {f -> "g \"1\""} [pos="1,2", beta=-.5]
    a [exposure,pos="0,1"] u [latent] u -> a <- v b <-> e })",
                               {.notes = &notes});
  CHECK(edges_of(network) == std::set<std::string>{"a>c", "a>d", "b>c", "b>d", "e>f", "e>g \"1\"",
                                                   "f>g \"1\"", "u>a", "v>a", "U_b_e>b", "U_b_e>e"});
  CHECK(network.is_unobserved(network.node("u")));
  CHECK(network.is_unobserved(network.node("U_b_e")));
  CHECK_FALSE(network.is_unobserved(network.node("a")));
  CHECK_THAT(join(notes), Contains("U_b_e") && Contains("a [exposure]"));
  CHECK(edges_of(read("modelstring", "[C|A:my B][A][my B]\n")) == std::set<std::string>{"A>C", "my B>C"});
  CHECK(edges_of(read("modelstring", "[A] [ B ] [C | A : B]")) == std::set<std::string>{"A>C", "B>C"});
  CHECK(read("dagitty", "digraph G { node [shape=box]; edge [color=red]; A -> B }").size() == 2);
  CHECK(read("dagitty", "dag { node [latent]; A -> B }").size() == 3);
}

TEST_CASE("aliases are restored whatever ends the lines", "[formats]") {
  const std::string end = GENERATE("\n", "\r\n", "\r", "\n\n");
  const std::string head = end + "// Saved by bn" + end + "// A stands for \"a (%25)\"" + end;
  CHECK(read("bif", head + bif("table " + child_slowest + ";")).name(0) == "a (%)");
}

TEST_CASE("weights load only when asked", "[formats]") {
  const std::string text = net("data = (1 9 2 8 3 7 4 6 5 5 6 4);");
  CHECK_THAT(refusal("net", text), Contains("4: these probabilities of C sum to 10"));
  CHECK_THAT(first_states(read("net", text, {.normalize = true})), Catch::Approx(rising));
}

TEST_CASE("a refusal gives the line and the reason", "[formats]") {
  const std::string gaussian = R"json({"nodes": ["X", "Y"], "arcs": [["X", "Y"]], "cpds": {
    "X": {"coefficients": {"(Intercept)": [1]}, "variance": [2], "parents": []},
    "Y": )json";
  const std::vector<std::array<std::string, 3>> cases{
      {"bif", bif("(a0, b0) .5 .5;"), "4: C has no row for A = a0, B = b1"},
      {"bif", bif("(a0, b0) .5 .5;\n(a0, b0) .5 .5;"), "5: C already has a row"},
      {"bif", bif("\n(a0, b9) .5 .5;"), "5: B has no state b9"},
      {"bif", bif("(a0) .5 .5;"), "4: this row names 1 state"},
      {"bif", bif("default .5 .4;"), "4: these probabilities of C sum to 0.9"},
      {"bif", bif("default 1.5 -.5;"), "4: -0.5 cannot be a probability"},
      {"bif", bif("default nan 1;"), "4: expected a probability"},
      {"bif", bif("default 0.5.5;"), "4: expected a probability"},
      {"bif", bif("table .5 .5;"), "4: the table of C has 2 numbers, but needs 12"},
      {"bif", bif("property function max; default .5 .5;"), "4: C is a noisy-MAX"},
      {"bif", bif("default .5 .5;") + "\nprobability (C) { table .5 .5; }",
       "5: C already has a distribution"},
      {"bif", bif("default .5 .5;") + "\nvariable D { type discrete[1] {d}; }",
       "5: D has no probability block"},
      {"bif", bif("default .5 .5;") + "\nvaraible D { }", "5: expected network, variable or probability"},
      {"bif", "variable A { type discrete[3] {a, b}; }", "1: A is declared with 3 states"},
      {"bif", "variable A { type discrete[1] {a}; } probability (A | A) { default 1; }",
       "1: this would make a cycle"},
      {"bif", "", "1: this file declares no variable"},
      {"net", net("") + "\ndecision D { }", "5: D is a node of the kind \"decision\""},
      {"net", net("model_data = (A + B);"), "4: C is given by a Hugin expression"},
      {"net", "continuous node X {}\npotential (X) { data = normal (X, 1); }", "2: a mean must be linear"},
      {"net", "continuous node X {}\npotential (X) { data = normal (0, -1); }",
       "2: the variance of X is negative"},
      {"xdsl", xdsl("<utility id='U'/>"), "4: U is a node of the kind \"utility\""},
      {"xdsl", xdsl("", "<dynamic/>"), "4: this is a dynamic network"},
      {"xdsl", xdsl("<cpt>"), "4: this is not well-formed XML"},
      {"xdsl",
       "<?xml version='1.0' encoding='ISO-8859-1'?><smile id='" + std::string(40, '\xE9') +
           "'><nodes>\n<mau id='\xE9'/>\n</nodes></smile>",
       "2: é is a node of the kind \"mau\""},
      {"xml", "<BIF><NETWORK>\n<VARIABLE TYPE='decision'><NAME>D</NAME></VARIABLE></NETWORK></BIF>",
       "2: D is a node of the kind"},
      {"uai", "MARKOV 1 2 1 1 0 2 1 1", "1: this is a Markov network"},
      {"uai", "BAYES 99999999999 2\n2", "2: expected a variable's number of states, but the file ends"},
      {"json",
       gaussian + R"json({"coefficients": {"(Intercept)": [0]}, "variance": [1], "parents": ["X"]}}})json",
       "3: this distribution has no \"X\""},
      {"json",
       gaussian + R"json({"coefficients": {"(Intercept)": [0]}, "variance": [1], "parents": []}}})json",
       "1: the arc X -> Y is listed"},
      {"json", gaussian + "{},\n\"X\": {}}}", "4: this variable already has a distribution"},
      {"json", gaussian + "oops", "3: this is not valid JSON"},
      {"dagitty", "dag {\na -- b }", "2: this edge has no direction"},
      {"dagitty", "dag { a -> b\nb -> a }", "2: this would make a cycle"},
      {"dagitty", "dag { x-ray -> b }", "1: expected a name, an arrow or }"},
      {"dagitty", "dag " + std::string(200'000, '{'), "1: braces nest deeper"},
      {"modelstring", "[A][A]", "1: A is already declared"},
      {"modelstring", "[A|B]", "1: there is no variable B"}};
  for (const auto& [extension, text, expected] : cases)
    CHECK_THAT(refusal(extension, text), Catch::StartsWith(expected));
}

TEST_CASE("a file that is cut short is refused", "[formats]") {
  const std::vector<std::pair<std::string, std::string>> files{
      {"bif", bif("(a0, *) .1, .9; default .5 .5;")}, {"net", net("data = (" + child_fastest + ");")}};
  for (const auto& [extension, text] : files) {
    const std::size_t last_declaration = text.rfind(extension == "bif" ? "variable C" : "node C");
    for (std::size_t size = last_declaration + 10; size < text.size(); ++size) {
      CHECK(refusal(extension, text.substr(0, size)) != "accepted");
    }
  }
}
