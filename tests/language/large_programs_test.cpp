// Inputs so large that a quadratic method would not finish.
#include <catch2/catch.hpp>

#include "support/error.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/scripts.hpp"

using namespace bn::testing;
using Catch::Contains;

TEST_CASE("long lists, arrays and templates take linear time", "[large]") {
  const std::string script = GENERATE(
      "let l = []; for i in 1..n { l = append(l, i) }; assert sum(l) == n * (n + 1) / 2",
      "var X[1..n]; def at(Y, i) = Y[i]; for i in 1..n { let x = at(X, i) }; assert {at(X, n)} == {X[n]}",
      "var X[1..n]; assert {X} == [X[n + 1 - i] for i in 1..n]",
      "def f(i) { param a = i; X[i] ~ Normal(a, 1) }; for i in 1..n { f(i) }; assert a_50000 == n",
      "var X[1..n] : 0..1; X ~ [0.25, 0.75]; assert sum(E(X)) ~= 0.75 * n +- 1e-6; Y | X ~ "
      "Bernoulli(mean(X))",
      "for i in 1..n { Y[i] -> X[i] -> Z[i] }; for i in 2..n { X[i] -> X[i-1] }\n"
      "assert len(ancestors(Z[1])) == 2 * n");
  Interpreter bn;
  INFO(script << "\n" << bn.text_of_script("let n = 50000\n" + script));
  CHECK(bn.is_well());
}

TEST_CASE("causal questions about long and wide graphs take linear time", "[large]") {
  const std::string script = GENERATE(
      "for i in 2..n { X[i-1] -> X[i] }; let r = frontdoor_sets(X[1] -> X[n]); assert len(r.sets) == 50",
      "X[1] -> X[2..n-1] -> X[n]; assert frontdoor_sets(X[1] -> X[n]) == [{X[2..n-1]}]",
      "var H, Y[1..n]; X -> H -> Y; let pattern = cpdag()",
      "X[1] -> X[2..n]; assert instruments(X[2] -> X[n]) == {}",
      "X[1] <- X[2..n-1] -> X[n]; X[1] -> X[n]; assert instruments(X[1] -> X[n]) == {}");
  Interpreter bn;
  INFO(script << "\n" << bn.text_of_script("let n = 50000; var X[1..n]\n" + script));
  CHECK(bn.is_well());
}

TEST_CASE("a row with thousands of separate hidden mixtures is scored in linear time", "[large]") {
  const ScratchFolder folder;
  constexpr int n = 10000;
  std::string header = "X[1]", row = "1";
  for (int i = 2; i <= n; ++i) header += fmt::format(",X[{}]", i), row += ",1";
  folder.write("rows.csv", header + "\n" + row + "\n");
  // X is Normal(0, 5) or Normal(1, 5), with chances 1/4 and 3/4.
  Interpreter bn;
  INFO(bn.text_of_script(fmt::format(R"(let n = {}
    var K[1..n], Z[1..n], X[1..n]
    for i in 1..n {{
      K[i] ~ Bernoulli(0.75); Z[i] | K[i] ~ Normal(K[i], 3); X[i] | Z[i] ~ Normal(Z[i], 4)
    }}
    let report = score "{}" with hidden = {{K, Z}}
    assert report.log_likelihood ~= n * log((0.25 * exp(-1 / 50) + 0.75) / sqrt(50 * pi)) +- 1e-6)",
                                     n, folder.path("rows.csv"))));
  CHECK(bn.is_well());
}

TEST_CASE("a large file means the same on any number of threads", "[large]") {
  // Rows, `else` and the items of a list start lines as statements do, and mislead the threads' guesses.
  const std::string block =
      GENERATE("total = total + 1\n", "if false { total = 0 }\nelse { total = total + 1 }\n",
               "total = total + sum([\n0,\n0,\n0,\n0,\n1\n])\n",
               "if true {\ntotal = total + 2\ntotal = total - 1\n}\n");
  std::string script = "let total = 0\n";
  std::size_t blocks = 0;
  for (; script.size() < 1'100'000; ++blocks) script += block;
  const std::string faulty = script + "A -> -> B\n" + script + ")";
  const std::string first_error = Interpreter(1).text_of_script(faulty);
  CHECK_THAT(first_error, Contains("expected a value"));
  for (const std::size_t threads : {2U, 3U, 4U}) {
    CHECK(Interpreter(threads).text_of_script(script + "total") == fmt::format("{}\n", blocks));
    CHECK(Interpreter(threads).text_of_script(faulty) == first_error);
  }
}
