#include "support/numbers.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

#include "support/decimal.hpp"

namespace bn {

bool is_whole(double value) {
  return std::abs(value) <= largest_exact && value == static_cast<double>(static_cast<long long>(value));
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (status != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return {};
  return value;
}

void append_exact(std::string& out, double value) {
  std::array<char, room_for_exact> buffer;
  out.append(buffer.data(), write_exact(buffer.data(), value));
}

std::string exact_text(double value) {
  std::string text;
  append_exact(text, value);
  return text;
}

std::string rounded_text(double value, int digits) {
  return is_whole(value) ? exact_text(value) : fmt::format("{:.{}g}", value, digits);
}

std::string count_text(double count) {
  if (!is_whole(count)) return rounded_text(count, 2);
  std::string text = exact_text(count);
  for (std::size_t end = text.size(); end > (count < 0 ? 4U : 3U); end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string counted(std::size_t count, std::string_view noun, std::string_view plural) {
  const std::string number = count_text(static_cast<double>(count));
  if (count == 1) return fmt::format("1 {}", noun);
  return plural.empty() ? fmt::format("{} {}s", number, noun) : fmt::format("{} {}", number, plural);
}

std::string bytes_text(double bytes) {
  for (const char* unit : {"bytes", "kB", "MB", "GB", "TB"}) {
    if (bytes < 999.5) return fmt::format("{:.3g} {}", bytes, unit);
    bytes /= 1000;
  }
  return fmt::format("{:.3g} PB", bytes);
}

}  // namespace bn
