#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace bn {

/// The seed of all random work but `sample`, unless the user gives one.
constexpr std::uint64_t default_seed = 1;

/// A stream of random numbers named by a seed and two counters. Work that is split into blocks gives each
/// block its own stream, so the result does not depend on which thread runs it.
class Random {
 public:
  using result_type = std::uint64_t;

  explicit Random(std::uint64_t seed, std::uint64_t stream = 0, std::uint64_t substream = 0);

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }
  result_type operator()();

  double uniform();  ///< In (0, 1).
  double normal();
  std::size_t below(std::size_t bound);

  void fill_bits(std::span<std::uint32_t> out);
  void fill_uniform(std::span<double> out);

 private:
  static constexpr std::size_t lanes = 16;
  std::array<std::array<std::uint32_t, lanes>, 4> state_;  // a xoshiro128++ generator in each vector lane
  std::array<std::uint32_t, lanes> spare_{};
  std::size_t spare_count_ = 0;
};

}  // namespace bn
