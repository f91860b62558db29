#include "support/random.hpp"

#include <Random123/philox.h>

#include <algorithm>
#include <bit>
#include <boost/random/normal_distribution.hpp>
#include <cstring>

#include "support/kernel.hpp"

namespace bn {
namespace {

using Lanes = std::uint32_t __attribute__((vector_size(32)));

/// Eight xoshiro128++ generators, whose four words lie 16 apart.
struct Generators {
  Lanes a, b, c, d;

  BN_INLINE void load(const std::uint32_t* state) {
    std::memcpy(&a, state, sizeof a);
    std::memcpy(&b, state + 16, sizeof b);
    std::memcpy(&c, state + 32, sizeof c);
    std::memcpy(&d, state + 48, sizeof d);
  }

  BN_INLINE void store(std::uint32_t* state) const {
    std::memcpy(state, &a, sizeof a);
    std::memcpy(state + 16, &b, sizeof b);
    std::memcpy(state + 32, &c, sizeof c);
    std::memcpy(state + 48, &d, sizeof d);
  }

  BN_INLINE void step(std::uint32_t* out) {
    const Lanes sum = a + d;
    const Lanes result = ((sum << 7) | (sum >> 25)) + a;
    std::memcpy(out, &result, sizeof result);
    const Lanes shifted = b << 9;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = (d << 11) | (d >> 21);
  }
};

BN_KERNEL void advance(std::uint32_t* state, std::uint32_t* out, std::size_t steps) noexcept {
  Generators low, high;
  low.load(state);
  high.load(state + 8);
  for (std::size_t step = 0; step < steps; ++step) {
    low.step(out + step * 16);
    high.step(out + step * 16 + 8);
  }
  low.store(state);
  high.store(state + 8);
}

/// The middle of one of 2^52 equal parts of (0, 1).
BN_INLINE double unit_from(std::uint64_t bits) {
  return std::bit_cast<double>(bits >> 12 | std::bit_cast<std::uint64_t>(1.0)) - (1 - 0x1p-53);
}

BN_KERNEL void to_units(const std::uint32_t* bits, double* out, std::size_t count) noexcept {
  for (std::size_t i = 0; i < count; ++i) {
    std::uint64_t word = 0;
    std::memcpy(&word, bits + 2 * i, sizeof word);
    out[i] = unit_from(word);
  }
}

using Buffer = std::array<std::uint32_t, 256>;

}  // namespace

Random::Random(std::uint64_t seed, std::uint64_t stream, std::uint64_t substream) {
  for (std::size_t part = 0; part < sizeof state_ / 32; ++part) {
    const auto words = r123::Philox4x64()({{stream, substream, part, 0}}, {{seed, 0}});
    std::memcpy(&state_[part / 2][part % 2 * 8], words.data(), 32);
  }
}

Random::result_type Random::operator()() {
  if (spare_count_ == 0) {
    advance(state_[0].data(), spare_.data(), 1);
    spare_count_ = lanes;
  }
  spare_count_ -= 2;
  return std::uint64_t{spare_[spare_count_]} << 32 | spare_[spare_count_ + 1];
}

double Random::uniform() { return unit_from((*this)()); }

double Random::normal() { return boost::random::normal_distribution<double>()(*this); }

std::size_t Random::below(std::size_t bound) {
  return static_cast<std::size_t>(uniform() * static_cast<double>(bound));
}

void Random::fill_bits(std::span<std::uint32_t> out) {
  advance(state_[0].data(), out.data(), out.size() / lanes);
  for (std::uint32_t& bits : out.last(out.size() % lanes)) bits = static_cast<std::uint32_t>((*this)());
}

void Random::fill_uniform(std::span<double> out) {
  Buffer bits;
  while (!out.empty()) {
    const std::size_t count = std::min(out.size(), bits.size() / 2);
    advance(state_[0].data(), bits.data(), (2 * count + lanes - 1) / lanes);
    to_units(bits.data(), out.data(), count);
    out = out.subspan(count);
  }
}

}  // namespace bn
