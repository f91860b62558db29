#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "support/files.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/scripts.hpp"

namespace bn {

using Catch::Contains;

TEST_CASE("a failed fit leaves the model as it was", "[fit]") {
  const testing::ScratchFolder folder;
  testing::Interpreter bn;
  bn.text("var A : {no, yes}; A ~ [0.25, 0.75]; var B");
  const std::string path = folder.write("data.csv", "A,B\nno,1\nyse,2\n");
  CHECK_THAT(bn.text(fmt::format("fit \"{}\"", path)),
             Contains("data.csv:3:1") && Contains("did you mean yes?"));
  CHECK(bn.number("P(A = yes)") == 0.75);
  CHECK_THAT(bn.text("P(B = 1)"), Contains("B has no"));
}

TEST_CASE("copies of a file keep its cells, and guard formulas", "[fit]") {
  const testing::ScratchFolder folder;
  testing::Interpreter bn;
  bn.text(
      R"(var A : {no, "=yes"}; var B : 0..1; A ~ [0.25, 0.75]; B | A ~ table { no: [1, 0]; _: [0.5, 0.5] })");
  const std::string in =
      folder.write("in.csv", "note;B;A;size\r\n@x;1;;1,5\r\n\"a,\nb\";;no;-2\r\n;1;no;\r\n");
  const std::string out = folder.path("out.csv");
  CHECK_THAT(bn.text(fmt::format(R"(impute "{}" to "{}" with decimal = ",")", in, out)), Contains("line 5"));
  CHECK(read_file(out) == "note,B,A,size\n'@x,1,'=yes,1.5\n\"a,\nb\",0,no,-2\n,1,no,\n");
  CHECK_THAT(bn.json(fmt::format(R"(predict A from "{}" to "{}")", out, in)), Contains("\"compared\":3"));
  CHECK_THAT(read_file(in),
             Catch::StartsWith("note,B,A,size,P(A=no),P(A==yes),predicted A\n'@x,1,'=yes,1.5,0,1,'=yes\n"));
  CHECK_THAT(bn.text(fmt::format(R"(impute "{0}" to "{0}")", in)), Contains("would be lost"));
}

TEST_CASE("EM recovers each kind of conditional from rows with gaps, and never goes down", "[fit]") {
  const auto [truth, form] = GENERATE(table<std::string, std::string>({
      {"logistic(bias = -1, weights = [2, -1])", "logistic()"},
      {"logistic(bias = -1, weights = [2, -1])", "neural(hidden = [4])"},
      {"noisy_or(strengths = [0.8, 0.4], leak = 0.05)", "noisy_or()"},
      {"Bernoulli(sigmoid(2*A - B))", "Bernoulli(sigmoid(w*A - w*B/2))"},
      {"Exactly(A or B)", "Exactly(A or B)"},
  }));
  CAPTURE(form);
  const testing::ScratchFolder folder;
  const std::string path = folder.path("data.csv");
  testing::Interpreter bn(1);
  bn.text(fmt::format(R"(var A, B, Y : 0..1; A ~ [0.7, 0.3]; B ~ [0.5, 0.5]; Y | A, B ~ {})", truth));
  bn.text(fmt::format(R"(sample 4000 to "{}" with seed = 1)", path));
  const std::string fitting =
      fmt::format(R"(reset; var A, B, Y : 0..1; param w = 0; Y | A, B ~ {}; let r = fit "{}")", form, path);
  bn.text(fitting);
  const double without_gaps = bn.number("P(Y = 1 | A = 1, B = 0)");

  // A goes missing only where Y is 1, so the complete rows alone would mislead.
  std::string text = read_file(path);
  for (std::size_t line = 6; line < text.size(); line += 12)
    text[line] = text[line + 4] == '1' ? '?' : text[line];
  write_file(path, text);
  bn.text(fitting);
  CHECK(bn.number("P(A = 1)") == Approx(0.3).margin(0.025));
  CHECK(bn.number("P(Y = 1 | A = 1, B = 0)") == Approx(without_gaps).margin(0.02));
  CHECK(bn.number("min([r.objectives[i] - r.objectives[i-1] for i in 2..r.iterations])") > -1e-9);
  CHECK(bn.number(fmt::format(R"((score "{}").log_likelihood)", path)) ==
        Approx(bn.number("r.log_likelihood")));
}

TEST_CASE("EM restarts where the model's numbers rule a row out", "[fit]") {
  const testing::ScratchFolder folder;
  testing::Interpreter bn(1);
  bn.text(
      fmt::format(R"(var A : 0..1; X | A ~ table {{ 0: Uniform(0, 1); 1: Uniform(0, 1) }}; let r = fit "{}")",
                  folder.write("data.csv", "A,X\n0,0.1\n0,0.9\n1,0.2\n1,0.7\n?,5\n")));
  CHECK(bn.number("r.impossible_rows") == 0);
}

TEST_CASE("Titanic's ages fit as they are", "[fit]") {
  const std::string path = testing::shared_path("data/titanic.csv");
  if (path.empty()) return;
  testing::Interpreter bn;
  bn.text(fmt::format("Age -> Survived; let r = fit \"{}\"", path));
  CHECK(bn.number("r.rows") == 891);
  CHECK(bn.number("r.missing_cells") == 177);
  CHECK(bn.number("P(Survived = 1)") == Approx(342.0 / 891).margin(1e-3));
  CHECK(bn.number("P(Survived = 1 | Age = 5) - P(Survived = 1 | Age = 60)") == Approx(0.14).margin(0.02));
}

TEST_CASE("variables that the columns fix are computed, not hidden", "[fit]") {
  const testing::ScratchFolder folder;
  const std::string path = folder.write("data.csv", "X,Y\n1,1\n100,4\n10000,7\n1,1.5\n100,4.5\n10000,7.5\n");
  testing::Interpreter bn;
  bn.text("var X, Y : real; L | X ~ Exactly(log10(X)); L -> Y");
  CHECK_THAT(bn.text(fmt::format(R"(score "{}")", path)), Contains("never given"));
  CHECK_THAT(bn.json(fmt::format(R"(fit "{}")", path)),
             Contains(R"("hidden":[],"computed":["L"])") && Contains(R"("starts":0)"));
  CHECK(bn.number("E(Y | X = 10)") == Approx(2.75));
  CHECK(bn.number(fmt::format(R"((predict Y from "{}").rmse)", path)) == Approx(0.25));

  // With a hidden variable elsewhere, X must still take only the data's values.
  bn.text("reset; var X, Y : real; var Z : 0..1; param a = 1; param b = 0.1");
  bn.text("Y | X, Z ~ Normal(a * log10(X) + b * Z, 1)");
  CHECK_THAT(bn.text(fmt::format(R"(fit "{}")", path)), Contains("Fitted 3"));
}

TEST_CASE("the report points to what a careful reader would doubt", "[fit]") {
  const testing::ScratchFolder folder;
  testing::Interpreter bn;
  const auto report = [&](const std::string& text) {
    return bn.text(fmt::format(R"(reset; A -> B; fit "{}")", folder.write("data.csv", text)));
  };
  std::string common = "A,B\n";
  for (int i = 0; i < 40; ++i) common += "poor,A+\ngood,A-\nfood,+\nPoor,-\n";
  CHECK_THAT(report(common), !Contains("doubtful"));
  CHECK_THAT(report(common + "poor.,+\ngodo,+\ngood,NULL\n"),
             Contains(R"x(in A, "poor." (1 cell) may be a slip for "Poor")x") &&
                 Contains(R"x("godo" (1 cell) may be a slip for "good")x") &&
                 Contains(R"x(in B, "NULL" (1 cell) may mark a missing value)x"));
  CHECK_THAT(report("A,B\nx,1.5\nx,2.5\nx,\ny,\n"), Contains("B is missing in every row with A = y,"));
  CHECK_THAT(report("A,B\nx,u\nx,v\nx,\ny,\n"), Contains("B is missing in every row with A = y,"));
  std::string many = "A,B\n";
  for (int row = 0; row < 100'000; ++row) many += row % 4 == 0 ? "x,1\n" : "y,0\n";
  CHECK_THAT(report(many + ",25000\n"), Contains("100002:2") && Contains("totals"));
  CHECK_THAT(report(many + ",3\n"), !Contains("totals"));
  CHECK_THAT(report("A,B\nx,1\nx,2\ny,3\ny,4\nx,5\ny,6\n,21\n"), Contains("8:2") && Contains("totals"));
  CHECK_THAT(report("A,B\nx,1\nx,2\ny,3\ny,4\nx,5\ny,6\n,20\n"), Contains("Fitted"));
}

TEST_CASE("random starts that tie are not blamed on the model, and an infinite loss is explained", "[fit]") {
  const testing::ScratchFolder folder;
  const std::string path = folder.write("data.csv", "X,Y\n1,0\n1,0\n1,0\n2,0\n2,0\n3,1\n");
  testing::Interpreter bn;
  CHECK_THAT(bn.text(fmt::format(R"(var Z : 1..4; var X : real; Z -> X; fit "{}")", path)),
             Contains("Fitted") && !Contains("alike"));
  CHECK_THAT(bn.text(fmt::format(R"(reset; var Y : 0..1; Y ~ [1, 0]; predict Y from "{}")", path)),
             Contains("own state had probability 0"));
}

TEST_CASE("fit says when a conditional cannot use its parents", "[fit]") {
  const auto [form, ignores] = GENERATE(table<std::string, bool>({
      {"Normal(0, 1)", true},
      {"table { _: Gamma() }", true},
      {"Normal(A, 1)", false},
      {"table { 0: Gamma(); _: Gamma() }", false},
      {"gaussian()", false},
      {"neural(hidden = [2])", false},
  }));
  CAPTURE(form);
  const testing::ScratchFolder folder;
  const std::string report =
      testing::Interpreter().text(fmt::format(R"(var A : 0..1; var Y : real; Y | A ~ {}; fit "{}")", form,
                                              folder.write("data.csv", "A,Y\n0,1\n0,2\n1,3\n1,5\n")));
  CHECK_THAT(report, Contains("Fitted 2"));
  CHECK(report.contains("does not depend on its parents") == ignores);
}

TEST_CASE("scores count only the possible rows and the free parameters", "[fit]") {
  const testing::ScratchFolder folder;
  const std::string path = folder.write("data.csv", "A,B,predicted B\n0,0,x\n0,1,x\n1,0,x\n1,,x\n");
  testing::Interpreter bn;
  bn.text("var A, B : 0..1; fixed A ~ [1, 0]; B ~ [0.5, 0.5]");
  CHECK(bn.number(fmt::format(R"((score "{}").parameters)", path)) == 1);
  bn.text(fmt::format(R"(predict B from "{}" to "{}")", path, folder.path("out.csv")));
  CHECK_THAT(read_file(folder.path("out.csv")),
             Catch::StartsWith("A,B,earlier predicted B,P(B=0),P(B=1),predicted B\n"));
  CHECK(bn.number(fmt::format(R"((fit "{}").bits_per_row)", path)) == Approx(1));
  CHECK_THAT(bn.text(fmt::format(R"(fit "{}" with weight = A)", path)), Contains("A is a variable"));
}

}  // namespace bn
