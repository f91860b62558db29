#include "answers/data_notes.hpp"

#include <algorithm>

#include "support/numbers.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

constexpr std::size_t most_shown = 8;

std::string type_text(const Domain& domain) {
  const std::string source = domain.source();
  return domain.size() > most_shown && source.starts_with('{') ? counted(domain.size(), "state") : source;
}

std::string gaps_text(const DataNotes& notes) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < notes.columns.size(); ++i) {
    if (notes.gaps[i] == 0) continue;
    parts.push_back(fmt::format("{} in {}", count_text(static_cast<double>(notes.gaps[i])),
                                name_source(notes.columns[i].name)));
  }
  if (parts.size() <= 4) return listed(parts);
  return fmt::format("{}, in {}", count_text(static_cast<double>(notes.total_gaps())),
                     counted(parts.size(), "column"));
}

std::string impossible_text(const ImpossibleRows& rows, std::string_view fate) {
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < std::min(most_shown, rows.lines.size()); ++i)
    lines.push_back(std::to_string(rows.lines[i]));
  if (rows.count > lines.size())
    lines.push_back(count_text(static_cast<double>(rows.count - lines.size())) + " more");
  return fmt::format("{} {} ({})", rows.count == 1 ? "line" : "lines", listed(lines), fate);
}

}  // namespace

void write_entry(Screen& screen, std::string_view label, std::string_view text, Style style) {
  screen.add(fmt::format("  {:<16} ", label), Style::faint).line(text, style);
}

void write_entries(Screen& screen, std::string_view label, std::span<const std::string> items,
                   std::string_view field, std::size_t most) {
  for (const std::string& item : items.first(std::min(most, items.size())))
    write_entry(screen, label, item, Style::notice);
  if (items.size() > most)
    write_entry(screen, "",
                fmt::format("and {} more, in the report's field `{}`", items.size() - most, field));
}

std::string rows_text(const DataNotes& notes) {
  const bool is_weighted = notes.weight != static_cast<double>(notes.rows);
  return counted(notes.rows, "row") + (notes.path.empty() ? "" : " of " + notes.path) +
         (is_weighted ? ", with a total weight of " + rounded_text(notes.weight) : "");
}

std::string names_listed(std::vector<std::string> names) {
  return listed(names_source(std::move(names)), "and", most_shown);
}

void write_notes(Fields& fields, const DataNotes& notes) {
  fields.key("rows").count(notes.rows);
  fields.key("weight").number(notes.weight);
  fields.key("ignored_columns").texts(notes.ignored);
  fields.key("hidden").texts(notes.hidden);
  fields.key("computed").texts(notes.computed);
  fields.key("doubtful_states").texts(notes.doubts);
  fields.key("inferred_types").begin_object();
  for (const Variable& variable : notes.inferred) fields.key(variable.name).text(variable.domain->source());
  fields.end();
  fields.key("missing_cells").count(notes.total_gaps());
  fields.key("impossible_rows").count(notes.impossible.count);
  fields.key("impossible_lines")
      .numbers(std::vector<double>(notes.impossible.lines.begin(), notes.impossible.lines.end()));
}

void write_notes(Screen& screen, const DataNotes& notes, std::string_view fate) {
  if (notes.title_lines > 0)
    write_entry(screen, "skipped", counted(notes.title_lines, "line") + " above the header");
  if (!notes.ignored.empty()) write_entry(screen, "ignored columns", names_listed(notes.ignored));
  std::vector<std::string> types;
  for (const Variable& variable : notes.inferred)
    types.push_back(name_source(variable.name) + " : " + type_text(*variable.domain));
  if (!types.empty()) write_entry(screen, "inferred types", listed(types, "and", most_shown));
  write_entries(screen, "doubtful state", notes.doubts, "doubtful_states");
  if (!notes.computed.empty()) write_entry(screen, "computed", names_listed(notes.computed));
  if (notes.total_gaps() > 0) write_entry(screen, "missing cells", gaps_text(notes));
  if (!notes.hidden.empty())
    write_entry(screen, "hidden", names_listed(notes.hidden) + " (no column)", Style::notice);
  if (notes.impossible.count > 0)
    write_entry(screen, "impossible", impossible_text(notes.impossible, fate), Style::bad);
}

}  // namespace bn
