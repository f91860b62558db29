#include <array>

#include "grammar/rules.hpp"

namespace bn {
namespace grammar {
namespace {

/// The word or the one character at the start of `rest`.
std::string_view next_token(std::string_view rest) {
  const auto is_letter = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; };
  const auto continues = [&](char c) { return is_letter(rest[0]) ? is_letter(c) : (c & 0xC0) == 0x80; };
  return {rest.begin(), std::find_if_not(rest.begin() + 1, rest.end(), continues)};
}

/// Text just before and at the place of an error, and what was probably meant.
struct Slip {
  std::string_view before, at, hint;
};

constexpr std::string_view straight_quotes = "strings take straight double quotes: \"";
constexpr std::string_view plain_minus = "write the minus sign and arrows with a plain -";

constexpr std::array<Slip, 36> slips{{
    {"", "“", straight_quotes},
    {"", "”", straight_quotes},
    {"", "'", straight_quotes},
    {"", "‘", straight_quotes},
    {"", "’", "a prime is a straight quote: T'"},
    {"", "−", plain_minus},
    {"", "–", plain_minus},
    {"", "—", plain_minus},
    {"", "&", "write and, or a comma"},
    {"", "∧", "write and, or a comma"},
    {"", "∩", "write and, or a comma"},
    {"", "∨", "write or"},
    {"", "∪", "write or"},
    {"_|", "|_", "independence is written _|_"},
    {"|", "|", "write or"},
    {"", "!", "write not"},
    {"", "¬", "write not"},
    {"(", "~", "write not"},
    {"", "≤", "write <="},
    {"=", "<", "write <="},
    {"", "≥", "write >="},
    {"=", ">", "write >=, or -> for an edge"},
    {"", "≠", "write !="},
    {"<", ">", "write !="},
    {"", "≈", "write ~="},
    {"+", "/-", "write +-"},
    {"", "×", "write *"},
    {"", "·", "write *"},
    {"*", "*", "a power is written ^"},
    {"+", "=", "write x = x + 1"},
    {"%", "", "% is the remainder; for 30%, write 0.3"},
    {"-", "->", "an edge is written ->"},
    {"<-", ">", "for a hidden common cause, write A <- U -> B"},
    {"", "_|_", "join claims in brackets: (A _|_ B) and (A _|_ C)"},
    {"", "elif", "write else if"},
    {"", "given ", "inside brackets, write | for given"},
}};

/// Advice on slips that the expected token does not explain.
std::string hint_for(std::string_view expected, std::string_view earlier, std::string_view rest,
                     const char* bracket) {
  for (const Slip& slip : slips) {
    if (earlier.ends_with(slip.before) && rest.starts_with(slip.at)) return std::string(slip.hint);
  }
  const std::size_t last = earlier.find_last_not_of(" \t");
  const char before = last == std::string_view::npos ? '\n' : earlier[last];
  const bool starts_line = before == '\n' || before == '\r';
  if ((rest[0] == '/' && (starts_line || last + 1 < earlier.size())) || (rest[0] == '%' && starts_line)) {
    return "a comment starts with #, and a path goes in double quotes";
  }
  if (bracket != nullptr && *bracket != '{' && starts_line)
    return std::string("is a '") + *bracket + "' above still open?";
  if (rest[0] == '(' && expected.starts_with("':' after")) return "is the table's '{' above still open?";
  if (expected.starts_with("':' after") && (rest[0] == '=' || rest[0] == '['))
    return "a row has the states alone, then a colon:  low, easy: [0.3, 0.7]";
  if (expected.starts_with("':' and")) return "write, for example: var A, B : {yes, no}";
  if (expected == "'{'" || expected == "'in'") return "write, for example: for i in 1..3 { print i }";
  if (rest[0] == ':' && expected.starts_with("the end")) {
    return bracket == nullptr ? "a declaration starts with var"
                              : "probabilities go in a list, as in [0.3, 0.7], and rows in table { ... }";
  }
  if (before == ')' && (rest[0] == '(' || rest.starts_with("P("))) return "a product needs its sign: *";
  if (rest[0] == '|' && expected != "what is given")
    return "a bar has variables before it, and stands once; commas join what is given";
  if (bracket == nullptr ||
      !(expected.starts_with("','") || expected.starts_with("':'") || expected == "a state"))
    return {};
  if (*bracket == '[') return "items are separated by commas";
  if (*bracket == '{' && rest.starts_with("..")) return "a range of states has no braces: var Die : 1..6";
  return "a state with spaces or signs in it goes in double quotes, and such a name in backticks";
}

}  // namespace

void Parser::fold(Kind kind, std::size_t first, std::string_view written) {
  const auto children = SyntaxSpan(finished).subspan(first);
  const Syntax made{kind, static_cast<std::uint32_t>(children.size()), keep(children), written};
  finished[first] = made;
  drop_from(first + 1);
}

void Parser::fail_expecting(std::string_view what, const char* at) const {
  const std::string_view rest(at, text.data() + text.size());
  const std::string expected = "expected " + std::string(what);
  if (rest.empty() && bracket != nullptr && what != "a closing quote") {
    const char closer = *bracket == '(' ? ')' : *bracket == '[' ? ']' : '}';
    throw SyntaxError(std::string("this '") + *bracket + "' is never closed", {bracket, 1}, {}, closer);
  }
  if (rest.empty() || rest[0] == '\n' || rest[0] == '\r') {
    throw SyntaxError(expected + " before the end of the line", rest.substr(0, 0));
  }
  const std::string_view token = next_token(rest);
  throw SyntaxError(expected + ", but found '" + std::string(token.substr(0, 40)) + "'", token,
                    hint_for(what, {text.data(), at}, rest, bracket));
}

void Parser::fail_too_deep(const char* at) const {
  throw SyntaxError("this nests deeper than the limit of " + std::to_string(max_nesting) + " levels",
                    {at, at});
}

}  // namespace grammar

SyntaxTree parse(std::string_view text, std::size_t from, std::size_t until) {
  auto arena = std::make_shared<std::pmr::monotonic_buffer_resource>();
  grammar::Parser parser{text, *arena};
  tao::pegtl::memory_input<tao::pegtl::tracking_mode::lazy> input(text.data() + from, text.size() - from, "");
  const auto offset = [&] { return text.size() - input.size(); };
  grammar::matches<grammar::separators>(input, parser);
  while (offset() < std::min(until, text.size())) grammar::matches<grammar::top_statement>(input, parser);
  return {{parser.keep<Syntax>(parser.finished), parser.finished.size()}, std::move(arena), offset()};
}

}  // namespace bn
