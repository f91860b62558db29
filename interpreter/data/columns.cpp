#include "data/columns.hpp"

#include <algorithm>
#include <unordered_map>

#include "support/ascii.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

constexpr std::size_t no_column = SIZE_MAX;

std::string as_written(std::string_view name) { return std::string(name); }

/// "x 2 3" for X[2,3], X_2_3, X2_3 and R's X.2.3. alike.
std::string loosened(std::string_view name) {
  std::string key;
  bool is_apart = false;
  for (const char byte : case_folded(name)) {
    if (std::string_view(" _.,[]()\t\r\n").contains(byte)) {
      is_apart = true;
      continue;
    }
    if (!key.empty() && is_digit(byte) && (is_apart || !is_digit(key.back()))) key += ' ';
    key += byte;
    is_apart = false;
  }
  return key;
}

/// A loosened name, split before the numbers at its end.
std::pair<std::string, std::string> stem_and_indices(std::string_view name) {
  const std::string key = loosened(name);
  const std::size_t end = key.find_last_not_of("0123456789 ") + 1;
  return {key.substr(0, end), key.substr(end)};
}

[[noreturn]] void fail_in_header(const CsvFile& file, const std::string& message, std::string hint,
                                 std::string_view name = {}) {
  const std::string_view text = file.header().text;
  const std::size_t at = text.rfind(name);
  const std::string_view part =
      name.empty() || at == std::string_view::npos ? text : text.substr(at, name.size());
  throw Error(message, std::move(hint), place_of(part, text, file.path(), file.header().line));
}

/// The column of each name, or no_column.
std::vector<std::size_t> find_columns(const CsvFile& file, std::span<const std::string> names) {
  const std::vector<std::string>& header = file.header().names;
  std::vector<std::size_t> found(names.size(), no_column);
  std::vector<bool> is_taken(header.size());
  for (const auto key_of : {as_written, case_folded, loosened}) {
    if (!std::ranges::contains(found, no_column)) break;
    std::unordered_map<std::string, std::vector<std::size_t>> columns;
    for (std::size_t column = 0; column < header.size(); ++column) {
      if (!is_taken[column]) columns[key_of(header[column])].push_back(column);
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
      const auto match = found[i] == no_column ? columns.find(key_of(names[i])) : columns.end();
      if (match == columns.end() || match->first.empty()) continue;
      const std::size_t column = match->second.back();
      if (match->second.size() > 1) {
        fail_in_header(file,
                       fmt::format("columns {} and {} could both be {}", match->second[0] + 1, column + 1,
                                   name_source(names[i])),
                       "rename one of them", header[column]);
      }
      if (is_taken[column]) {
        const std::string& other = names[std::ranges::find(found, column) - found.begin()];
        fail_in_header(
            file, fmt::format("this column could be {} or {}", name_source(other), name_source(names[i])),
            "each needs a column of its own, with its exact name", header[column]);
      }
      found[i] = column;
      is_taken[column] = true;
    }
  }
  return found;
}

}  // namespace

Nodes ColumnMatch::nodes() const {
  Nodes result;
  for (const Column& column : columns) result.push_back(column.variable.node);
  return result;
}

std::vector<Variable> ColumnMatch::variables() const {
  std::vector<Variable> result;
  for (const Column& column : columns) result.push_back(column.variable);
  return result;
}

ColumnMatch match_columns(const CsvFile& file, std::span<const Variable> variables) {
  const std::vector<std::string>& header = file.header().names;
  const std::string& weight = file.options().weight;
  std::vector<std::string> names;
  for (const Variable& variable : variables) names.push_back(variable.name);
  if (std::ranges::contains(names, weight) && !weight.empty()) {
    fail_in_header(file,
                   fmt::format("{} is a variable, so it cannot be the rows' weight too", name_source(weight)),
                   "weights need a column of their own", weight);
  }
  if (!weight.empty()) names.push_back(weight);
  const std::vector<std::size_t> found = find_columns(file, names);

  ColumnMatch match;
  if (!weight.empty()) {
    if (found.back() == no_column) {
      fail_in_header(file, fmt::format("there is no column {} to take weights from", name_source(weight)),
                     did_you_mean(weight, header));
    }
    match.weight = found.back();
  }
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (found[i] == no_column) {
      match.absent.push_back(variables[i]);
    } else {
      match.columns.push_back({variables[i], found[i]});
    }
  }
  std::vector<bool> is_used(header.size());
  for (const std::size_t column : found) {
    if (column != no_column) is_used[column] = true;
  }
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (!is_used[column] && !header[column].empty()) match.ignored.push_back(column);
  }
  return match;
}

void require_no_slips(const CsvFile& file, const ColumnMatch& match, std::span<const Variable> absent) {
  // X[1] is no slip for X[2], so only names with the same numbers at the end are compared.
  struct Unused {
    std::vector<std::string> stems;
    std::vector<std::size_t> columns;
  };
  std::unordered_map<std::string, Unused> unused;
  const std::vector<std::string>& header = file.header().names;
  for (const std::size_t column : absent.empty() ? std::span<const std::size_t>() : match.ignored) {
    auto [stem, indices] = stem_and_indices(header[column]);
    unused[indices].stems.push_back(std::move(stem));
    unused[indices].columns.push_back(column);
  }
  for (const Variable& variable : absent) {
    file.context().check();
    const auto [stem, indices] = stem_and_indices(variable.name);
    const Unused& candidates = unused[indices];
    const std::string near = closest(stem, candidates.stems);
    if (near.empty()) continue;
    const std::string& name =
        header[candidates.columns[std::ranges::find(candidates.stems, near) - candidates.stems.begin()]];
    fail_in_header(file,
                   fmt::format("{} has no column, and the column {} is not used", name_source(variable.name),
                               name_source(name)),
                   fmt::format("give them one name; or, if they do differ, add: with hidden = {}",
                               name_source(variable.name)),
                   name);
  }
  if (!match.columns.empty()) return;
  std::vector<std::string> names;
  for (const Variable& variable : match.absent) names.push_back(name_source(variable.name));
  fail_in_header(file, fmt::format("this header names none of the variables {}", listed(names, "and", 6)),
                 "the first line must name the columns; remove any title above it");
}

}  // namespace bn
