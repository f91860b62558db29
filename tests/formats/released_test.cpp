#include <catch2/catch.hpp>

#include "evaluator/session.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/scripts.hpp"

// The files in released/ were written by a release, and never change. The numbers are that release's.
TEST_CASE("a fit of every conditional that was saved in format 1 opens whole", "[formats]") {
  const std::string stem = bn::testing::source_path("tests/formats/released/format_1");
  bn::testing::Interpreter bn;
  INFO(bn.text_of_script("load \"" + stem + ".bn\"\nlet r = score \"" + stem + ".csv\"\n" + R"(
    assert r.log_likelihood ~= -131.93912718321414 +- 1e-9
    assert r.parameters == 79 and params() == 81
  )"));
  CHECK(bn.is_well());
  CHECK(bn.session().asserts_passed == 2);
}
