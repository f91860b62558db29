#include "support/dense.hpp"

#include <catch2/catch.hpp>
#include <cmath>
#include <limits>

#include "support/random.hpp"

namespace bn {

TEMPLATE_TEST_CASE("exp_each and log_each agree with the library", "[conditionals]", float, double) {
  using Limits = std::numeric_limits<TestType>;
  std::vector<TestType> numbers = {0,
                                   -1,
                                   1,
                                   Limits::infinity(),
                                   -Limits::infinity(),
                                   Limits::quiet_NaN(),
                                   Limits::max(),
                                   Limits::lowest(),
                                   Limits::min(),
                                   Limits::denorm_min(),
                                   Limits::min() / 3};
  Random random(1);
  while (numbers.size() < 1003)
    numbers.push_back(static_cast<TestType>(std::pow(2.5 * random.normal() / 3, 3)));
  std::vector<TestType> powers = numbers, logs = numbers;
  exp_each(powers.data(), powers.size());
  log_each(logs.data(), logs.size());
  const auto agree = [](TestType ours, TestType theirs) {
    return std::isnan(theirs)   ? std::isnan(ours)
           : std::isinf(theirs) ? ours == theirs
                                : std::abs(ours - theirs) <= 4 * Limits::epsilon() * std::abs(theirs);
  };
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    CAPTURE(numbers[i], powers[i], logs[i]);
    REQUIRE(agree(powers[i], std::exp(numbers[i])));
    REQUIRE(agree(logs[i], std::log(numbers[i])));
  }
}

TEMPLATE_TEST_CASE("dense products agree with plain loops at every tile size", "[conditionals]", float,
                   double) {
  const std::size_t width = GENERATE(16, 48, 176), tall = GENERATE(1, 7), inner = 5;
  const auto whole_numbers = [](std::size_t count) {
    Random random(count);
    std::vector<TestType> numbers(count);
    for (TestType& number : numbers) number = static_cast<TestType>(random.below(9));
    return numbers;
  };
  const auto a = whole_numbers(tall * inner), b = whole_numbers(inner * width), starts = whole_numbers(tall);
  std::vector<TestType> product(tall * width), inners(tall * inner, 1), plain_product, plain_inners = inners;
  multiply_rows(MatrixView<TestType>{a.data(), tall, inner, inner, 1}, b.data(), starts.data(),
                product.data(), width);
  add_inner_products(product.data(), tall, b.data(), inner, inners.data(), width);
  for (std::size_t i = 0; i < tall; ++i) {
    for (std::size_t j = 0; j < width; ++j) {
      TestType& sum = plain_product.emplace_back(starts[i]);
      for (std::size_t k = 0; k < inner; ++k) sum += a[i * inner + k] * b[k * width + j];
      for (std::size_t k = 0; k < inner; ++k) plain_inners[i * inner + k] += sum * b[k * width + j];
    }
  }
  CHECK(product == plain_product);
  CHECK(inners == plain_inners);
}

}  // namespace bn
