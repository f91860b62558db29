#include "evaluator/completion.hpp"

#include <algorithm>
#include <filesystem>

#include "answers/structure.hpp"
#include "evaluator/events.hpp"
#include "evaluator/help.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace fs = std::filesystem;
namespace {

using Words = std::vector<std::string>;

bool is_word_byte(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '\'' || (c & 0x80) != 0;
}

/// Where the word, or the open quotation, at the end of the text begins.
std::size_t word_start(std::string_view text) {
  std::size_t quote = std::string_view::npos;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (quote == std::string_view::npos ? text[i] == '"' || text[i] == '`' : text[i] == text[quote]) {
      quote = quote == std::string_view::npos ? i : std::string_view::npos;
    }
  }
  std::size_t start = text.size();
  while (start > 0 && is_word_byte(text[start - 1])) --start;
  return std::min(quote, start);
}

/// The name before the `=`, `!=` or `in {` that the text ends with.
std::string compared_name(std::string_view before) {
  const std::size_t brace = before.rfind(" in {");
  if (brace != std::string_view::npos && before.find('}', brace) == std::string_view::npos) {
    before = before.substr(0, brace);
  } else if (before = trimmed(before); before.ends_with('=')) {
    before = trimmed(before.substr(0, before.find_last_not_of("=!") + 1));
  } else {
    return {};
  }
  if (before.ends_with('`')) {
    before.remove_suffix(1);
    return std::string(before.substr(before.rfind('`') + 1));
  }
  if (before.ends_with(']')) before = before.substr(0, before.rfind('['));
  return std::string(before.substr(word_start(before)));
}

Words paths(std::string_view partial) {
  const fs::path folder = fs::path(partial).parent_path();
  Words words;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    if (entry.path().filename().string().starts_with('.')) continue;
    std::string word = bn::quoted((folder / entry.path().filename()).string());
    if (entry.is_directory(ignored)) word.back() = '/';
    words.push_back(std::move(word));
  }
  return words;
}

bool mentions(std::string_view statement, std::string_view word) {
  for (std::size_t at = 0; (at = statement.find(word, at)) != std::string_view::npos; ++at) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_word_byte(statement[at - 1])) &&
        (end == statement.size() || !is_word_byte(statement[end])))
      return true;
  }
  return false;
}

Words methods(std::string_view statement) {
  if (mentions(statement, "learn")) return {search_method_names.begin(), search_method_names.end()};
  const std::vector<std::string_view> names = query_method_names();
  return {names.begin(), names.end()};
}

Words options(std::string_view statement) {
  Words words;
  for (const Builtin* builtin : builtins()) {
    if (!mentions(statement, builtin->name)) continue;
    for (const std::string& option : words_of(builtin->options)) words.push_back(option + " = ");
  }
  return words;
}

Words names(const Session& session) {
  Words words;
  const Network& network = session.network();
  for (const Array& array : network.arrays()) words.push_back(name_source(array.name));
  for (const Variable& variable : network.variables()) {
    if (network.find_array(variable.name.substr(0, variable.name.find('['))) == nullptr)
      words.push_back(name_source(variable.name));
  }
  for (const ParameterPtr& parameter : network.named_parameters())
    words.push_back(name_source(parameter->name));
  for (const auto& constant : session.names.constants) words.push_back(name_source(constant.first));
  return words;
}

Words vocabulary(const std::function<bool(const HelpEntry&)>& is_wanted) {
  Words words;
  for (const HelpEntry& entry : help_entries()) {
    if (is_wanted(entry) && is_word_byte(entry.name.back()) && entry.name != "_|_")
      words.push_back(entry.name);
  }
  return words;
}

/// The candidates, likeliest group first. A group is offered only if none before it has a match.
std::vector<Words> candidates(const Session& session, std::string_view before, std::string_view partial) {
  const Network& network = session.network();
  const std::string compared = compared_name(before);
  const Array* const array = network.find_array(compared);
  if (const auto node = array != nullptr ? array->first : network.find(compared)) {
    Words states;
    for (const std::string& label : network.domain(*node).labels())
      states.push_back(partial.starts_with('"') ? bn::quoted(label) : state_source(label));
    return {states};
  }
  if (partial.starts_with('"')) return {paths(partial.substr(1))};
  const std::string_view statement = trimmed(before);
  if (compared == "method") return {methods(statement)};
  if (before.contains(" with ") && compared.empty()) return {options(statement), names(session)};
  const auto under = [](std::string_view heading) {
    return [heading](const HelpEntry& entry) { return entry.heading == heading; };
  };
  if (statement == "help") return {vocabulary([](const HelpEntry&) { return true; })};
  if (statement == "import") return {vocabulary(under("Standard library"))};
  if (statement.ends_with('~')) return {vocabulary(under("Distributions")), names(session)};
  Words commands = vocabulary([](const HelpEntry& entry) {
    return !entry.heading.empty() && entry.heading != "Standard library" && entry.heading != "Distributions";
  });
  for (const auto& definition : session.names.definitions) commands.push_back(name_source(definition.first));
  if (!statement.empty())
    return {names(session), {"do", "from", "given", "likelihood", "to", "with"}, commands};
  commands.append_range(names(session));
  return {commands};
}

}  // namespace

Completions complete(const Session& session, std::string_view line) {
  Completions found{word_start(line)};
  const std::string_view partial = line.substr(found.start);
  const std::vector<Words> groups = candidates(session, line.substr(0, found.start), partial);
  for (const Words& group : groups) {
    for (const bool exactly : {true, false}) {
      const auto form = [&](std::string_view text) {
        if (!exactly && (text.starts_with('`') || text.starts_with('"'))) text.remove_prefix(1);
        return exactly ? std::string(text) : case_folded(text);
      };
      const std::string start = form(partial);
      std::ranges::copy_if(group, std::back_inserter(found.words),
                           [&](const std::string& word) { return form(word).starts_with(start); });
      std::ranges::sort(found.words);
      found.words.erase(std::ranges::unique(found.words).begin(), found.words.end());
      if (!found.words.empty()) return found;
    }
  }
  return found;
}

}  // namespace bn
