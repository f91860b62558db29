#include "formats/aliases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <unordered_set>

#include "support/spelling.hpp"

namespace bn {
namespace {

constexpr std::string_view stands_for = " stands for \"";

bool is_plain(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

/// "X[2,3]" gives X_2_3, and ">=7.5" gives gt_eq_7_5.
std::string stem_of(std::string_view text) {
  std::string stem;
  const auto separate = [&] {
    if (!stem.empty() && stem.back() != '_') stem += '_';
  };
  for (const char c : text) {
    if (is_plain(static_cast<unsigned char>(c))) {
      stem += c;
      continue;
    }
    separate();
    if (c == '<' || c == '>' || c == '=') stem += c == '<' ? "lt_" : c == '>' ? "gt_" : "eq_";
    if (c == '+') stem += "plus_";
    if (c == '-' && stem.empty()) stem += "minus_";
  }
  if (stem.ends_with('_')) stem.pop_back();
  return stem;
}

/// Spells as %XX whatever could end a comment, or mislead a reader that finds blocks by their brackets.
std::string escaped(std::string_view text) {
  std::string out;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    const bool special =
        code < ' ' || std::string_view("%\"{}*\x7F").contains(c) || (c == '-' && out.ends_with('-'));
    out += special ? fmt::format("%{:02X}", code) : std::string(1, c);
  }
  return out;
}

std::string unescaped(std::string_view text) {
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char code = 0;
    const bool is_escape = text[i] == '%' && i + 2 < text.size() &&
                           std::from_chars(&text[i + 1], &text[i + 2] + 1, code, 16).ec == std::errc() &&
                           code < 0x80;
    out += is_escape ? static_cast<char>(code) : text[i];
    if (is_escape) i += 2;
  }
  return out;
}

}  // namespace

bool is_identifier(std::string_view text) {
  return !text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0 &&
         std::ranges::all_of(text, is_plain);
}

Spellings spell(const Network& network, const Orthography& orthography) {
  std::unordered_set<std::string> taken;
  for (const Variable& variable : network.variables()) {
    taken.insert(variable.name);
    taken.insert(variable.domain->labels().begin(), variable.domain->labels().end());
  }
  Spellings spelt;
  const auto comment = [&](std::string_view text) {
    spelt.header += fmt::format("{}{}{}\n", orthography.comment_start, text, orthography.comment_end);
  };
  comment(saved_mark);
  std::unordered_map<std::string, std::string> aliases;
  std::unordered_map<std::string, std::size_t> uses;
  const auto alias_of = [&](const std::string& text, std::string (*source)(std::string_view)) {
    std::string& alias = aliases[text];
    if (!alias.empty()) return alias;
    std::string stem = stem_of(text);
    if (!is_identifier(stem) || !orthography.can_name(stem)) stem = 'x' + stem;
    do {
      const std::size_t use = ++uses[stem];
      alias = use == 1 ? stem : fmt::format("{}_{}", stem, use);
    } while (!taken.insert(alias).second);
    comment(fmt::format("{}{}{}\"", alias, stands_for, escaped(text)));
    spelt.changes.push_back(fmt::format("{} as {}", source(text), alias));
    return alias;
  };
  for (const auto& [node, name, domain] : network.variables()) {
    spelt.names.push_back(orthography.can_name(name) ? name : alias_of(name, name_source));
    auto& states = spelt.states.emplace_back();
    for (const std::string& label : domain->labels()) {
      states.push_back(orthography.can_label(label) ? label : alias_of(label, state_source));
    }
  }
  return spelt;
}

Aliases read_aliases(std::string_view text) {
  const auto take_line = [&] {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(text.size(), text.find_first_not_of("\r\n", line.size())));
    return line;
  };
  Aliases aliases;
  text = trimmed(text);
  if (text.starts_with("<?xml")) take_line();
  const std::size_t start = take_line().find(saved_mark);
  if (start == std::string_view::npos) return aliases;
  for (std::string_view line = take_line(); line.find(stands_for, start) != std::string_view::npos;
       line = take_line()) {
    const std::size_t middle = line.find(stands_for, start);
    const std::string_view rest = line.substr(middle + stands_for.size());
    aliases.emplace(line.substr(start, middle - start), unescaped(rest.substr(0, rest.find('"'))));
  }
  return aliases;
}

}  // namespace bn
