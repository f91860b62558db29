#include "answers/working.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "answers/settings.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

using Table = Elimination::Table;
using Step = Elimination::Step;

constexpr std::size_t most_lines = 60;  // of factors, and of steps; --json gives them all
constexpr std::size_t most_factors_with_tables = 20;

std::string label(const Elimination& elimination, std::size_t table) {
  const std::vector<std::string> names = names_of(elimination.tables[table].variables);
  return names.empty() ? fmt::format("f{}", table + 1) : fmt::format("f{}({})", table + 1, join(names));
}

std::string cells_text(double cells) { return count_text(cells) + (cells == 1 ? " cell" : " cells"); }

/// Also where it is too small for a double.
std::string total_text(const Elimination& elimination) {
  if (std::isnormal(elimination.total) || std::isinf(elimination.log_total))
    return rounded_text(elimination.total);
  const double digits = elimination.log_total / std::numbers::ln10, exponent = std::floor(digits);
  return fmt::format("{}e{:+.0f}", rounded_text(std::pow(10, digits - exponent)), exponent);
}

/// The step with the largest product.
const Step& largest_step(const Elimination& elimination) {
  return *std::ranges::max_element(elimination.steps, {}, &Step::product_cells);
}

/// The last variable runs across, and the others down.
void write_numbers(Screen& screen, const Table& table) {
  if (table.numbers.empty() || table.variables.empty()) return;
  const auto down = std::span(table.variables).first(table.variables.size() - 1);
  const Variable& across = table.variables.back();
  Row columns;
  for (const std::string& state : across.domain->labels())
    columns.emplace_back(columns.empty() ? across.name + " = " + state : state, Style::faint);
  const std::vector<Row> rows = rows_by_setting(down, columns, [&](Row& row, std::size_t setting) {
    for (const double number : std::span(table.numbers).subspan(setting * columns.size(), columns.size()))
      row.emplace_back(rounded_text(number));
  });
  screen.table(rows, std::string(down.size(), 'l') + std::string(across.domain->size(), 'r'), 6);
}

void write_table(Screen& screen, const Elimination& elimination, std::size_t position,
                 const std::string& formula) {
  const Table& table = elimination.tables[position];
  screen.add("  " + label(elimination, position) + " = " + formula);
  if (table.variables.empty() && !table.numbers.empty()) {
    screen.line(" = " + rounded_text(table.numbers[0]));
    return;
  }
  screen.line(fmt::format("   [{}]", cells_text(table.cells)), Style::faint);
  if (elimination.factor_count() <= most_factors_with_tables) write_numbers(screen, table);
}

/// With nothing to sum out, the factors are single entries of the conditionals.
void write_entries(Screen& screen, const Elimination& elimination) {
  std::vector<Row> rows;
  std::vector<std::string> numbers;
  for (const Table& table :
       std::span(elimination.tables).first(std::min(most_lines, elimination.factor_count()))) {
    numbers.push_back(table.numbers.empty() ? "tiny" : rounded_text(table.numbers[0]));
    rows.push_back({table.origin, "= " + numbers.back()});
  }
  screen.line("Nothing is hidden, so multiply one entry of each conditional:", Style::strong).table(rows);
  write_rest(screen, elimination.factor_count(), most_lines, "factor");
  if (elimination.factor_count() > most_lines) numbers.emplace_back("...");
  if (numbers.size() > 1)
    screen.paragraph(join(numbers, " × ") + " = " + total_text(elimination), Style::plain, 2);
}

void write_step(Screen& screen, const Elimination& elimination, std::size_t number) {
  const Step& step = elimination.steps[number];
  std::string formula;
  for (const std::size_t input : std::span(step.inputs).first(std::min<std::size_t>(8, step.inputs.size()))) {
    formula += (formula.empty() ? "" : " ") + label(elimination, input);
  }
  if (step.inputs.size() > 8) formula += " and " + counted(step.inputs.size() - 8, "more factor");
  if (step.eliminated.empty()) {
    if (step.inputs.size() < 2) return;
    screen.line("Multiply what is left:", Style::strong);
  } else {
    screen.add(fmt::format("{}. {} {}", number + 1, step.maximises ? "Maximise over" : "Sum out",
                           listed(step.eliminated)),
               Style::strong);
    screen.line(
        fmt::format(", from a product of {} over {}:", cells_text(step.product_cells), join(step.product)));
    formula = fmt::format("{}[{}] {}", step.maximises ? "max" : "Σ", join(step.eliminated), formula);
  }
  write_table(screen, elimination, elimination.factor_count() + number, formula);
}

void write_elimination(Screen& screen, const Elimination& elimination) {
  if (elimination.factor_count() == 0) return;
  if (largest_step(elimination).product.empty() && elimination.steps.size() == 1)
    return write_entries(screen, elimination);
  screen.line("Start with these factors:", Style::strong);
  for (std::size_t i = 0; i < std::min(most_lines, elimination.factor_count()); ++i) {
    write_table(screen, elimination, i, elimination.tables[i].origin);
  }
  write_rest(screen, elimination.factor_count(), most_lines, "factor");
  for (std::size_t i = 0; i < std::min(most_lines, elimination.steps.size()); ++i)
    write_step(screen, elimination, i);
  write_rest(screen, elimination.steps.size(), most_lines, "step");
  const Step& largest = largest_step(elimination);
  screen.paragraph(fmt::format("The largest factor is the product over {}, with {}.", join(largest.product),
                               cells_text(largest.product_cells)));
}

void write_elimination(Fields& fields, const Elimination& elimination) {
  fields.key("factors").begin_list();
  for (const Table& table : elimination.tables) {
    fields.begin_object();
    if (!table.origin.empty()) fields.key("origin").text(table.origin);
    fields.key("variables").texts(names_of(table.variables));
    fields.key("cells").number(table.cells);
    if (!table.numbers.empty()) fields.key("values").numbers(table.numbers);
    fields.end();
  }
  fields.end();
  std::vector<std::string> order;
  fields.key("steps").begin_list();
  for (std::size_t number = 0; number < elimination.steps.size(); ++number) {
    const Step& step = elimination.steps[number];
    order.append_range(step.eliminated);
    fields.begin_object();
    fields.key("operation").text(step.eliminated.empty() ? "multiply" : step.maximises ? "max" : "sum");
    fields.key("eliminated").texts(step.eliminated);
    fields.key("inputs").begin_list();
    for (const std::size_t input : step.inputs) fields.count(input + 1);
    fields.end();
    fields.key("output").count(elimination.factor_count() + number + 1);
    fields.key("product").texts(step.product);
    fields.key("cells").number(step.product_cells);
    fields.end();
  }
  fields.end();
  fields.key("order").texts(order);
  fields.key("largest").number(largest_step(elimination).product_cells);
  fields.key("total").number(elimination.total);
  fields.key("log_total").number(elimination.log_total);
}

}  // namespace

void WorkingAnswer::write_fields(Fields& fields) const {
  fields.key("question").text(question);
  fields.key("barren").texts(working.barren);
  fields.key("separated").texts(working.separated);
  write_elimination(fields, working.main);
  if (working.divisor) {
    fields.key("divisor").begin_object();
    write_elimination(fields, *working.divisor);
    fields.end();
  }
  fields.key("result").begin_object();
  result->write_fields(fields);
  fields.end();
}

void WorkingAnswer::write_text(Screen& screen) const {
  if (!working.barren.empty()) {
    screen.paragraph(fmt::format(
        "Drop {}: what is neither asked about, nor observed, nor an ancestor of such a variable sums to 1.",
        listed(working.barren)));
  }
  if (!working.separated.empty()) {
    screen.paragraph(
        fmt::format("Leave out the {} of {}: given the evidence, that part is a constant, which cancels.",
                    working.separated.size() == 1 ? "factor" : "factors", listed(working.separated)));
  }
  write_elimination(screen, working.main);
  if (form == Form::distribution) {
    screen.line(fmt::format("Normalise: divide by the sum, {}.", total_text(working.main)), Style::strong);
  } else if (form == Form::conditional_table) {
    screen.line("Normalise: for each setting of what is given, divide by its own sum.", Style::strong);
  } else if (form == Form::most_probable) {
    screen.paragraph("Go back through the steps, and give each variable the state that reached its maximum.");
  }
  if (working.divisor) {
    screen.line().line("Now the same for the evidence alone.", Style::accent);
    write_elimination(screen, *working.divisor);
    screen.line(
        fmt::format("Normalise: divide {} by {}.", total_text(working.main), total_text(*working.divisor)),
        Style::strong);
  }
  result->write_text(screen.line());
}

}  // namespace bn
