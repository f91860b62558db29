#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace bn {

enum class Style { plain, strong, faint, good, bad, notice, accent };

struct Cell {
  Cell(std::string words = {}, Style look = Style::plain) : text(std::move(words)), style(look) {}
  Cell(const char* words, Style look = Style::plain) : text(words), style(look) {}

  std::string text;
  Style style;
};

using Row = std::vector<Cell>;

/// Builds text for a terminal. Control characters in what it is given come out as escapes.
class Screen {
 public:
  explicit Screen(std::string& out, bool colour = false, std::size_t width = 100)
      : out_(out), colour_(colour), width_(width) {}

  std::size_t width() const { return width_; }

  Screen& add(std::string_view text, Style style = Style::plain);

  /// Adds the text and ends the line.
  Screen& line(std::string_view text = {}, Style style = Style::plain);

  /// Text with line breaks of its own, each line after `indent` spaces.
  Screen& lines(std::string_view text, Style style = Style::plain, std::size_t indent = 0);

  /// Prose, broken at spaces to fit the width.
  Screen& paragraph(std::string_view text, Style style = Style::plain, std::size_t indent = 0);

  /// Aligned columns. `alignments` has an l or an r for each; columns past its end go to the left.
  Screen& table(const std::vector<Row>& rows, std::string_view alignments = {}, std::size_t indent = 2);

 private:
  std::string& out_;
  bool colour_;
  std::size_t width_;
};

/// The columns that text takes once its control characters are escapes.
std::size_t shown_width(std::string_view text);

/// A bar of `share` times `width` columns, to an eighth of one.
Cell bar(double share, std::size_t width = 24);

/// Four decimals, or three digits and an exponent where those would hide a small number or its distance
/// from 1.
std::string probability_text(double p);

}  // namespace bn
