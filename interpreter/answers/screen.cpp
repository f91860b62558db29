#include "answers/screen.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "support/text.hpp"

namespace bn {

Screen& Screen::add(std::string_view text, Style style) {
  constexpr std::array codes{"", "\x1b[1m", "\x1b[2m", "\x1b[32m", "\x1b[1;31m", "\x1b[33m", "\x1b[36m"};
  const bool styled = colour_ && style != Style::plain && !text.empty();
  if (styled) out_ += codes.at(static_cast<std::size_t>(style));
  out_ += printable(text);
  if (styled) out_ += "\x1b[0m";
  return *this;
}

Screen& Screen::line(std::string_view text, Style style) {
  add(text, style);
  while (out_.ends_with(' ')) out_.pop_back();
  out_ += '\n';
  return *this;
}

Screen& Screen::lines(std::string_view text, Style style, std::size_t indent) {
  while (!text.empty()) {
    const std::string_view first = text.substr(0, text.find('\n'));
    out_.append(indent, ' ');
    line(first, style);
    text.remove_prefix(std::min(text.size(), first.size() + 1));
  }
  return *this;
}

Screen& Screen::paragraph(std::string_view text, Style style, std::size_t indent) {
  std::string wrapped;
  for (std::size_t column = indent; !text.empty();) {
    const std::string_view word = text.substr(0, text.find_first_of(" \n"));
    if (column > indent && column + display_width(word) > width_) {
      wrapped.back() = '\n';
      column = indent;
    }
    const std::string_view taken = text.substr(0, word.size() + 1);
    wrapped += taken;
    column = taken.ends_with('\n') ? indent : column + display_width(word) + 1;
    text.remove_prefix(taken.size());
  }
  return lines(wrapped, style, indent);
}

Screen& Screen::table(const std::vector<Row>& rows, std::string_view alignments, std::size_t indent) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], shown_width(row[i].text));
  }
  for (const Row& row : rows) {
    out_.append(indent, ' ');
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::size_t slack = widths[i] - shown_width(row[i].text);
      const bool to_right = i < alignments.size() && alignments[i] == 'r';
      out_.append(to_right ? slack : 0, ' ');
      add(row[i].text, row[i].style);
      out_.append((to_right ? 0 : slack) + (widths[i] > 0 ? 2 : 0), ' ');
    }
    line();
  }
  return *this;
}

std::size_t shown_width(std::string_view text) { return display_width(printable(text)); }

Cell bar(double share, std::size_t width) {
  constexpr std::array parts{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  if (!(share > 0)) return {};
  const auto eighths =
      static_cast<std::size_t>(std::lround(std::min(share, 1.0) * 8 * static_cast<double>(width)));
  std::string text;
  for (std::size_t i = 0; i < eighths / 8; ++i) text += "█";
  return {text + parts.at(eighths % 8), Style::accent};
}

std::string probability_text(double p) {
  if (std::isnan(p)) return "-";
  if (p > 0 && p < 1e-3) return fmt::format("{:.2e}", p);
  if (p > 0.99995 && p < 1 - 1e-12) return fmt::format("1-{:.0e}", 1 - p);
  return fmt::format("{:.4f}", p);
}

}  // namespace bn
