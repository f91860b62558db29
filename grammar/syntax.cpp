#include "grammar/syntax.hpp"

#include <utf8proc.h>

#include <array>
#include <charconv>

namespace bn {
namespace {

/// Appends what the escape at the start of `rest` stands for, and returns its length.
std::size_t append_escape(std::string& out, std::string_view rest) {
  constexpr std::string_view written = "\\\"`nt", meant = "\\\"`\n\t";
  if (const std::size_t found = written.find(rest[1]); found != std::string_view::npos) {
    out += meant[found];
    return 2;
  }
  std::uint16_t code = 0;
  const bool is_code = rest[1] == 'u' && rest.size() >= 6 &&
                       std::from_chars(rest.data() + 2, rest.data() + 6, code, 16).ptr == rest.data() + 6;
  if (!is_code || !utf8proc_codepoint_valid(code)) {
    out += '\\';
    return 1;
  }
  std::array<utf8proc_uint8_t, 4> bytes{};
  out.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code, bytes.data()));
  return 6;
}

}  // namespace

std::string Syntax::unquoted() const {
  if (!is_quoted()) return std::string(text);
  std::string out;
  std::string_view rest = text.substr(1, text.size() - 2);
  for (std::size_t escape = 0; (escape = rest.find('\\')) != std::string_view::npos;) {
    out += rest.substr(0, escape);
    rest.remove_prefix(escape + append_escape(out, rest.substr(escape)));
  }
  return out += rest;
}

}  // namespace bn
