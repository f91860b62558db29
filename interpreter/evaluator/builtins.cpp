#include <algorithm>

#include "evaluator/builtin.hpp"
#include "network/distributions.hpp"

namespace bn {

// Each file in commands/ has a table of its own.
using Table = std::span<const Builtin>;

Table query_commands();
Table independence_commands();
Table proof_commands();
Table quiz_commands();
Table graph_commands();
Table parameter_commands();
Table cause_commands();
Table explain_commands();
Table sample_commands();
Table fitting_commands();
Table structure_commands();
Table file_commands();
Table picture_commands();
Table session_commands();
Table help_commands();
Table list_commands();

std::span<const Builtin* const> builtins() {
  static const std::vector<const Builtin*> all = [] {
    std::vector<const Builtin*> rows;
    for (const auto table : {query_commands, independence_commands, proof_commands, quiz_commands,
                             graph_commands, parameter_commands, cause_commands, explain_commands,
                             sample_commands, fitting_commands, structure_commands, file_commands,
                             picture_commands, session_commands, help_commands, list_commands}) {
      for (const Builtin& row : table()) rows.push_back(&row);
    }
    return rows;
  }();
  return all;
}

const Builtin* find_builtin(std::string_view name) {
  const auto all = builtins();
  const auto found = std::ranges::find(all, name, &Builtin::name);
  return found == all.end() ? nullptr : *found;
}

bool is_function(std::string_view name) {
  static const std::vector<FunctionHelp> all = functions();
  return std::ranges::contains(all, name, &FunctionHelp::name);
}

bool is_distribution(std::string_view name) {
  return std::ranges::contains(distributions(), name, &Distribution::name);
}

bool has_word(std::string_view list, std::string_view word) {
  for (std::size_t start = 0; (start = list.find(word, start)) != std::string_view::npos; ++start) {
    const std::size_t end = start + word.size();
    if ((start == 0 || list[start - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

std::vector<std::string> words_of(std::string_view list) {
  std::vector<std::string> words;
  while (!list.empty()) {
    words.emplace_back(list.substr(0, list.find(' ')));
    list.remove_prefix(std::min(list.size(), words.back().size() + 1));
  }
  return words;
}

}  // namespace bn
