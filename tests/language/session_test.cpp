#include <catch2/catch.hpp>

#include "evaluator/completion.hpp"
#include "evaluator/run.hpp"
#include "support/files.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/scripts.hpp"

using namespace bn;
using namespace bn::testing;
using Catch::Contains;

namespace {

struct WithStudent : Interpreter {
  WithStudent() { text_of_file(source_path("models/student.bn")); }
};

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

}  // namespace

TEST_CASE("a failed statement leaves the model as it was", "[session]") {
  WithStudent bn;
  const std::string before = bn.text("show");
  const auto statement =
      GENERATE("Difficulty | Letter ~ table { _: [0.5, 0.5] }", "New | SAT ~ table { low: [1, 0] }",
               "for i in 1..3 { Y[i] ~ Bernoulli(i / 2) }", "var Extra, Grade[1..2] : bool",
               "if true { reset; let x = 1 / 0 }", "Grade | SAT, SAT ~ table");
  CHECK_THAT(bn.text(statement), Contains("error: "));
  CHECK(bn.text("show") == before);
}

TEST_CASE("a typed conditional replaces the old one, with its parents", "[session]") {
  WithStudent bn;
  bn.text("SAT | Difficulty ~ table { easy: [0.1, 0.9]; hard: [0.8, 0.2] }");
  CHECK(bn.text("parents(SAT)") == "parents(SAT) = {Difficulty}\n");
  CHECK(bn.number("P(SAT = high)") == Approx(0.62));
  bn.text("SAT ~ [0.5, 0.5]");
  CHECK(bn.text("parents(SAT)") == "parents(SAT) = {}\n");
  bn.text("param p = 0.2; Coin ~ Bernoulli(p); param p = 0.7");
  CHECK(bn.number("P(Coin = 1)") == Approx(0.7));
}

TEST_CASE("reload follows the file, and keeps the model if the file is broken", "[session]") {
  const ScratchFolder folder;
  Interpreter bn;
  bn.session().names.opened = {folder.write("m.bn", "let p = 0.1\nA ~ Bernoulli(p)\n")};
  bn.text("reload");
  folder.write("m.bn", "let p = 0.2\nA ~ Bernoulli(p)\n");
  bn.text("reload");
  CHECK(bn.number("P(A = 1)") == Approx(0.2));
  folder.write("m.bn", "let p = 3\nA ~ Bernoulli(p)\n");
  CHECK_THAT(bn.text("reload"), Contains("m.bn:2:"));
  CHECK(bn.number("P(A = 1) + p") == Approx(0.4));
}

TEST_CASE("paths start at the file that names them, and a file is imported once", "[session]") {
  const ScratchFolder folder;
  folder.write("parts/base.bn", "A ~ Bernoulli(0.25)\nlet other = \"other.bn\"\n");
  folder.write("parts/other.bn", "import \"base.bn\"\nB | A ~ Exactly(1 - A)\n");
  Interpreter bn;
  CHECK(bn.text_of_file(folder.write("main.bn", "import \"parts/base.bn\"\nimport other\nE(B)\n")) ==
        "E(B) = 0.75\n");
  CHECK_THAT(bn.text_of_file(folder.write("self.bn", "import \"self.bn\"")),
             Contains("a file cannot read itself"));
  CHECK_THAT(bn.text_of_file(folder.write("new.bn", "# Saved by bn, format 2\n")),
             Contains("a later version"));
}

TEST_CASE("a model file means the same however it was saved", "[session]") {
  const ScratchFolder folder;
  const std::string clean = read_file(source_path("models/student.bn"));
  const auto [from, to] =
      GENERATE(table<char, std::string>({{'\n', "\r\n"}, {'\n', "\r"}, {' ', "\t"}, {' ', "\u00A0"}}));
  std::string text = "\xEF\xBB\xBF";
  for (const char c : clean) text += c == from ? to : std::string(1, c);
  Interpreter bn;
  CHECK(bn.text_of_file(folder.write("m.bn", text)).empty());
  CHECK(bn.text("show") == WithStudent().text("show"));
  CHECK_THAT(bn.text_of_file(folder.write("latin.bn", "A -> caf\xE9")),
             Contains(":1:9: error: this file is not UTF-8"));
}

TEST_CASE("deep input is refused and long input works", "[session]") {
  const auto opener = GENERATE("(", "[", "{", "-", "not ", "2^", "f(", "a ", "if true {");
  CHECK_THAT(Interpreter().text(repeated(opener, 200'000) + "1"), Contains("nests deeper than the limit"));
}

TEST_CASE("too many indices are refused", "[session]") {
  const std::string start = GENERATE("X", "var X", "param w");
  CHECK_THAT(Interpreter().text(start + "[1" + repeated(", 1", 100'000) + "]"), Contains("the limit is 200"));
}

TEST_CASE("quit ends a block at once", "[session]") {
  CHECK(Interpreter().text_of_script("if true { print 1; quit; print 2 }") == "1\n");
}

TEST_CASE("a long sum and a long chain need no deep recursion", "[session]") {
  Interpreter bn;
  CHECK(bn.number("0" + repeated(" + 1", 200'000)) == 200'000);
  bn.text(
      "var X[1..200000] : 0..1; X[1] ~ [1, 0]\nfor i in 2..200000 { X[i] | X[i-1] ~ table { 0: [0.9, 0.1]; "
      "1: [0.3, 0.7] } }");
  CHECK(bn.number("P(X[200000] = 1)") == Approx(0.25));
}

TEST_CASE("answers have their JSON forms", "[session]") {
  Interpreter bn;
  bn.text("var A : {x, \"y\\\"\\u001b\"}; A ~ [0.25, 0.75]");
  CHECK(
      bn.json("P(A)") ==
      R"({"kind":"distribution","variables":["A"],"states":[["x"],["y\"\u001b"]],"p":[0.25,0.75],"method":"exact"})"
      "\n");
  CHECK(bn.json("P(A = x)") == R"({"kind":"number","value":0.25,"method":"exact"})"
                               "\n");
  CHECK(bn.json("2^70") == R"({"kind":"number","value":1180591620717411303424})"
                           "\n");
  CHECK_THAT(bn.json("\nassert 1 > 2"), Catch::StartsWith(R"({"kind":"assert","passed":false,"line":2)"));
  CHECK_THAT(bn.json("P(B)"), Contains(R"("line":1,"column":3)"));
  CHECK_THAT(bn.text("P(A)"), Contains("\\u001b") && !Contains("\x1b"));
}

TEST_CASE("an answer in a loop words its evidence as a question would", "[session]") {
  const std::string question =
      GENERATE("P(Letter | Grade != A)", "P(Letter | Grade in {A, B})",
               "P(Letter | SAT = high and (Grade = A or Difficulty = easy) or Grade = C)");
  CHECK_THAT(WithStudent().text("if true { " + question + " }"), Catch::StartsWith(question + "\n"));
}

TEST_CASE("a number computed from estimates says so", "[session]") {
  WithStudent bn;
  CHECK_THAT(bn.text("P(Grade = A) / P(Grade = B) with method = weighting"),
             Contains("±") && Contains("weighting"));
  CHECK_THAT(bn.text("2 * P(Grade) with method = weighting"), Contains("estimates by weighting"));
  CHECK_THAT(bn.text("(P(Grade = A) with method = loopy) + (P(Grade = B) with method = weighting)"),
             Contains("estimates by loopy"));
}

TEST_CASE("the errors of a list's estimates do not cancel", "[session]") {
  WithStudent bn;
  bn.text("let p = P(SAT) with method = weighting");
  const auto error = [&](const std::string& formula) { return value_of(bn.session(), formula).error; };
  const double both = error("p[1]") + error("p[2]");
  REQUIRE(both > 0);
  CHECK(error("dot(p, [1, -1])") == Approx(both));
  CHECK(error("[1, -1] @ p") == Approx(both));
  const double share = bn.number("sigmoid(p[1] - p[2])");
  CHECK(error("softmax(p)[1]") == Approx(share * (1 - share) * both).epsilon(0.01));
}

TEST_CASE("a failed assert does not show each turn of a list's loop", "[session]") {
  CHECK_THAT(Interpreter().text("assert sum([i > 3 for i in 1..1000]) == 0"),
             Contains("is 997") && !Contains("i is"));
}

TEST_CASE("an option does not apply to the questions in its own value", "[session]") {
  WithStudent bn;
  CHECK(bn.number("P(SAT = high) with order = [Intelligence, Grade][1..len(P(Letter))]") == Approx(0.275));
}

TEST_CASE("Tab completes commands, variables, states, options and paths", "[session]") {
  WithStudent bn;
  using Words = std::vector<std::string>;
  const auto words = [&](const std::string& line) { return complete(bn.session(), line).words; };
  CHECK(words("relo") == Words{"reload"});
  CHECK(words("P(Int") == Words{"Intelligence"});
  CHECK(words("P(int") == Words{"Intelligence"});
  CHECK(words("P(SAT | Grade = ") == Words{"A", "B", "C"});
  CHECK(words("P(Letter != s") == Words{"strong"});
  CHECK(words("P(Difficulty in {easy, h") == Words{"hard"});
  CHECK(words("P(SAT) with me") == Words{"method = "});
  CHECK(words("P(SAT) with method = g") == Words{"gibbs"});
  CHECK(words("learn \"a.csv\" with method = t") == Words{"tabu", "tan"});
  CHECK(words("let Prior = P(SAT) with me") == Words{"method = "});
  bn.text("def `zz\\u001b`() = 1");
  CHECK(words("zz") == Words{"`zz\\u001b`"});
  CHECK(words("X ~ Bern") == Words{"Bernoulli"});
  CHECK(words("load \"" + source_path("models/stu")) == Words{'"' + source_path("models/student.bn") + '"'});
}
