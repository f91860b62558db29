#include "answers/settings.hpp"

#include "support/numbers.hpp"

namespace bn {

std::vector<std::string> names_of(std::span<const Variable> variables) {
  std::vector<std::string> names;
  for (const Variable& variable : variables) names.push_back(variable.name);
  return names;
}

std::vector<Row> rows_by_setting(std::span<const Variable> variables, const Row& columns,
                                 const std::function<void(Row&, std::size_t)>& extend, std::size_t most) {
  std::vector<Row> rows(1);
  for (const Variable& variable : variables) rows[0].emplace_back(variable.name, Style::faint);
  rows[0].append_range(columns);
  std::vector<State> setting(variables.size());
  do {
    Row& row = rows.emplace_back();
    for (std::size_t i = 0; i < setting.size(); ++i)
      row.emplace_back(variables[i].domain->labels()[setting[i]]);
    extend(row, rows.size() - 2);
  } while (rows.size() <= most && next_setting(setting, variables));
  return rows;
}

Row state_columns(const Variable& variable) {
  Row columns;
  for (std::size_t state = 0; state < variable.domain->size(); ++state)
    columns.emplace_back(variable.with_value(static_cast<double>(state)), Style::faint);
  return columns;
}

void write_rest(Screen& screen, std::size_t count, std::size_t shown, std::string_view noun) {
  if (count <= shown) return;
  screen.line("  and " + counted(count - shown, "more " + std::string(noun)) + "; --json gives them all",
              Style::faint);
}

}  // namespace bn
