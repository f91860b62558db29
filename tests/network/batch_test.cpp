#include <catch2/catch.hpp>

#include "network/batch_rows.hpp"

using namespace bn;

TEST_CASE("weights stay with their rows when only some batches have them", "[conditionals]") {
  const std::vector<Variable> variables{{0, "X", Domain::real()}};
  std::vector batches(3, Batch(variables, 2));
  batches[1].weights = {3, 4};
  CHECK(concatenated(batches, variables).weights == std::vector<double>{1, 1, 3, 4, 1, 1});
}
