#include "support/spelling.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "support/ascii.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

constexpr std::array<std::string_view, 22> grammar_words{
    "and",    "against", "assert", "by",  "def", "else", "fixed", "for", "from", "given", "if",
    "import", "in",      "let",    "not", "on",  "or",   "param", "to",  "var",  "with",  "_"};

bool is_word(std::string_view text) {
  if (text.empty() || is_digit(text[0]) || text[0] == '\'') return false;
  if (std::ranges::contains(grammar_words, text)) return false;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
    if (length < 1) return false;
    const auto category = utf8proc_category(code);
    const bool letter = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
    if (!letter && category != UTF8PROC_CATEGORY_ND && code != '_' && code != '\'') return false;
    text.remove_prefix(static_cast<std::size_t>(length));
  }
  return true;
}

/// Whether the text is "[2,3]" exactly as the evaluator would name that element.
bool is_subscript(std::string_view text) {
  if (!text.ends_with(']')) return false;
  while (text.size() > 1) {
    const std::string_view index = text.substr(1, text.find_first_of(",]", 1) - 1);
    const auto number = parse_number(index);
    if (!number || !is_whole(*number) || exact_text(*number) != index) return false;
    text.remove_prefix(index.size() + 1);
    if (text.size() > 1 && text[0] != ',') return false;
  }
  return true;
}

}  // namespace

std::string name_source(std::string_view name) {
  const std::size_t bracket = name.find('[');
  const bool bare = is_word(name.substr(0, bracket)) && name != "true" && name != "false" &&
                    (bracket == std::string_view::npos || is_subscript(name.substr(bracket)));
  return bare ? std::string(name) : quoted(name, '`');
}

std::vector<std::string> names_source(std::vector<std::string> names) {
  for (std::string& name : names) name = name_source(name);
  return names;
}

std::string state_source(std::string_view label) {
  const std::string_view body = label.substr(label.starts_with('+') || label.starts_with('-') ? 1 : 0);
  const bool number = parse_number(label) && is_digit(body.front()) && is_digit(body.back());
  return number || is_word(body) ? std::string(label) : quoted(label);
}

std::string quoted(std::string_view text, char quote) {
  std::string escaped;
  for (const char c : text) {
    if (c == quote || c == '\\') escaped += '\\';
    escaped += c;
  }
  return quote + printable(escaped) + quote;
}

}  // namespace bn
