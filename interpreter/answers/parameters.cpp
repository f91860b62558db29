#include "answers/parameters.hpp"

#include <fmt/core.h>

#include "answers/settings.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

constexpr std::size_t most_entries_shown = 40;

/// Beside the model's own count, the size of a longer number says more than its digits.
constexpr std::size_t most_digits_shown = 30;

}  // namespace

void ParametersAnswer::write_fields(Fields& fields) const {
  fields.key("value").digits(value().text());
  fields.key("taken_as_binary").texts(taken_as_binary);
  if (!total) return;
  if (joint) fields.key("joint").digits(joint->count.text());
  fields.key("by_variable").begin_object();
  for (const Entry& entry : entries) fields.key(entry.variable[0]).digits(entry.count.count.text());
  fields.end();
}

void ParametersAnswer::write_text(Screen& screen) const {
  if (total) {
    screen.line("params() = " + total->text(), Style::strong);
    std::vector<Row> rows;
    for (const auto& [variable, parents, count] :
         std::span(entries).first(std::min(entries.size(), most_entries_shown))) {
      const std::string term = parents.size() <= 6
                                   ? probability_of(variable, parents)
                                   : fmt::format("P({} | {} parents)", names_text(variable), parents.size());
      rows.push_back({term, {count.form, Style::faint}, count.arithmetic, "=", count.count.text()});
    }
    screen.table(rows, "lllrr");
    write_rest(screen, entries.size(), rows.size(), "variable");
  }
  if (joint) {
    std::string digits = joint->count.text();
    if (total && digits.size() > most_digits_shown) digits = "a number of " + counted(digits.size(), "digit");
    screen.line(fmt::format("{} {} = {}", total ? "The full joint table has" : "joint_params() =",
                            joint->arithmetic, digits),
                total ? Style::plain : Style::strong);
  }
  if (!taken_as_binary.empty()) {
    screen.paragraph("Taken as binary, since no states were declared: " + names_text(taken_as_binary),
                     Style::notice);
  }
}

}  // namespace bn
