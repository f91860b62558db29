#include "support/decimal.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "support/kernel.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

/// Eight digits, with leading zeros. The number is halved three times, with the parts side by side in one
/// word: each multiplication and shift is a division by 100 or 10 of them all.
BN_INLINE void write_eight(char* out, std::uint64_t number) {
  const std::uint64_t fours = number / 10'000 | number % 10'000 << 32;
  const std::uint64_t hundreds = (fours * 5243 >> 19) & 0x7F'0000'007F;
  const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = (twos * 103 >> 10) & 0xF'000F'000F'000F;
  const std::uint64_t text = (tens | (twos - 10 * tens) << 8) + 0x3030'3030'3030'3030;
  const std::uint64_t bytes = std::endian::native == std::endian::little ? text : std::byteswap(text);
  std::memcpy(out, &bytes, sizeof bytes);
}

/// The digits after the point, for a size of at least 1e-5. fmt finds them in a third of the time that it or
/// std::to_chars takes to find and spell them.
char* write_fraction(char* out, double size) {
  constexpr std::uint64_t eight_digits = 100'000'000;
  const auto [significand, exponent] = fmt::detail::dragonbox::to_decimal(size);
  std::array<char, 2 * widest_exact> digits{};
  std::memset(digits.data(), '0', 8);
  digits[7] = static_cast<char>('0' + significand / eight_digits / eight_digits);  // there are 17 at most
  write_eight(&digits[8], significand / eight_digits % eight_digits);
  write_eight(&digits[16], significand % eight_digits);
  std::memcpy(out, &digits[widest_exact] + exponent, widest_exact);
  return out - exponent;
}

}  // namespace

char* write_exact(char* out, double value) {
  const double size = std::abs(value);
  if (!(size <= largest_exact) || (size < 1e-5 && size > 0))
    return std::to_chars(out, out + widest_exact, value).ptr;
  *out = '-';
  out += value < 0 ? 1 : 0;
  const auto whole = static_cast<std::int64_t>(size);
  out = std::to_chars(out, out + widest_exact, static_cast<std::uint64_t>(whole)).ptr;
  if (static_cast<double>(whole) == size) return out;
  *out = '.';
  return write_fraction(out + 1, size);
}

}  // namespace bn
