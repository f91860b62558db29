#pragma once

#include <utf8proc.h>

#include <charconv>

#include "grammar/tree_rules.hpp"

// Spaces, names, numbers and strings. No rule here or in rules.hpp consumes the space after it.
namespace bn::grammar {

#define BN_TEXT TAO_PEGTL_STRING

struct comment : seq<one<'#'>, star<not_one<'\n', '\r'>>> {};
struct line_break : one<'\n', '\r'> {};
struct wide_space : seq<at<range<'\xC2', '\xEF'>>, utf8::one<0xA0, 0x2009, 0x200B, 0x202F, 0x3000, 0xFEFF>> {
};
struct gap_item : sor<one<' ', '\t'>, comment, wide_space, seq<line_break, in_round_or_square_brackets>> {};

/// Spaces, and whatever else `Item` matches. It is tried between every two tokens, and most often only the
/// next byte is needed.
template <typename Item>
struct gap_of : rule<gap_of<Item>> {
  static bool run(auto& in, Parser& parser) {
    while (!in.empty()) {
      const auto next = static_cast<signed char>(in.peek_char());
      if (next == ' ') {
        in.bump_in_this_line();
      } else if ((next > ' ' && next != '#') || !matches<Item>(in, parser)) {
        break;
      }
    }
    return true;
  }
};

struct gap : gap_of<gap_item> {};
struct gap_or_lines : gap_of<sor<line_break, gap_item>> {};
struct statement_end : sor<one<';', '\n', '\r', '}'>, eof> {};

/// A letter, mark or digit outside ASCII.
struct wide_letter : rule<wide_letter> {
  static bool run(auto& in, Parser&) {
    if (in.empty() || in.peek_uint8() < 0x80) return false;
    utf8proc_int32_t code = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(in.current()),
                                         static_cast<utf8proc_ssize_t>(in.size()), &code);
    if (length < 1) return false;
    const auto category = utf8proc_category(code);
    if (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_NO) return false;
    in.bump_in_this_line(static_cast<std::size_t>(length));
    return true;
  }
};

struct name_character : sor<alnum, one<'\''>, seq<one<'_'>, not_at<one<'|'>, one<'_'>>>, wide_letter> {};
struct word : seq<not_at<one<'\''>>, plus<name_character>> {};

template <typename Text>
struct keyword : seq<Text, not_at<name_character>> {};
#define BN_KEYWORD(text) keyword<BN_TEXT(text)>

template <char Quote>
struct quoted_text
    : seq<one<Quote>, star<sor<not_one<Quote, '\\', '\n', '\r'>, seq<one<'\\'>, not_one<'\n', '\r'>>>>,
          expect<"a closing quote", one<Quote>>> {};

struct sign : one<'+', '-'> {};
struct fraction : seq<one<'.'>, not_at<one<'.'>>, star<digit>> {};
struct numeral : seq<sor<seq<plus<digit>, opt<fraction>>, seq<one<'.'>, plus<digit>>>,
                     opt<one<'e', 'E'>, opt<sign>, plus<digit>>, not_at<name_character>> {};

struct number : node<Kind::number, numeral> {};
struct name : node<Kind::name, sor<quoted_text<'`'>, word>> {};
struct text_string : node<Kind::string, quoted_text<'"'>> {};
struct state
    : sor<node<Kind::number, opt<sign>, numeral>, node<Kind::name, opt<sign>, word>, name, text_string> {};

template <typename... Alternatives>
using symbol = node<Kind::symbol, sor<Alternatives...>>;

/// A number of a plain list, which goes straight into the parser's array.
struct listed_number : rule<listed_number> {
  static bool run(auto& in, Parser& parser) {
    const char* const start = in.current();
    if (!matches<at<opt<one<'-'>>, sor<digit, one<'.'>>>>(in, parser)) return false;
    double value = 0;
    const auto [end, status] = std::from_chars(start, in.end(), value);
    // A long whole number has to stay exact, so it takes the general path.
    if (status != std::errc() || (std::abs(value) > 9e15 && std::all_of(start + 1, end, ::isdigit)))
      return false;
    parser.numbers.push_back(value);
    in.bump_in_this_line(static_cast<std::size_t>(end - start));
    return true;
  }
};

struct number_list : rule<number_list> {
  static bool run(auto& in, Parser& parser) {
    const char* const start = in.current();
    parser.numbers.clear();
    using comma = seq<gap_or_lines, one<','>, gap_or_lines>;
    if (!matches<one<'['>, gap_or_lines, list<listed_number, comma>, gap_or_lines, one<']'>>(in, parser)) {
      return false;
    }
    parser.finished.push_back({Kind::numbers,
                               static_cast<std::uint32_t>(parser.numbers.size()),
                               parser.keep<double>(parser.numbers),
                               {start, in.current()}});
    return true;
  }
};

}  // namespace bn::grammar
