#include "answers/sampling_working.hpp"

#include <fmt/core.h>

#include <cmath>

#include "answers/samples.hpp"
#include "answers/settings.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

using Kind = sampling::GibbsStep::Kind;

constexpr std::size_t most_factors_shown = 8, most_factors_multiplied = 4;

std::string product_text(std::span<const std::string> factors) {
  const std::string shown = join(factors.first(std::min(factors.size(), most_factors_shown)), " × ");
  if (factors.size() <= most_factors_shown) return shown;
  return fmt::format("{} × {}", shown, counted(factors.size() - most_factors_shown, "more factor"));
}

std::string weight_text(double log_weight) {
  const double weight = std::exp(log_weight);
  return std::isnormal(weight) || std::isinf(log_weight) ? rounded_text(weight, 4)
                                                         : fmt::format("exp({:.6g})", log_weight);
}

std::string outcome_text(const FirstSamplesAnswer& answer, std::size_t row) {
  const sampling::FirstSamples& first = answer.first;
  if (answer.method == Method::rejection) return first.log_weights[row] == 0 ? "kept" : "rejected";
  if (first.factors.size() < 2 || first.factors.size() > most_factors_multiplied)
    return weight_text(first.log_weights[row]);
  std::vector<std::string> factors;
  for (const std::vector<double>& logs : first.log_factors) factors.push_back(weight_text(logs[row]));
  return product_text(factors) + " = " + weight_text(first.log_weights[row]);
}

void write_table(Screen& screen, const sampling::GibbsStep& step) {
  const std::size_t width = step.variable.domain->size();
  const auto add_cells = [&](Row& row, std::size_t setting) {
    for (const double p : std::span(step.p).subspan(setting * width, width))
      row.emplace_back(probability_text(p));
  };
  screen.table(rows_by_setting(step.blanket, state_columns(step.variable), add_cells), {}, 4);
}

void write_step(Screen& screen, const sampling::GibbsStep& step) {
  const std::string& name = step.variable.name;
  if (step.kind == Kind::drawn_last) {
    screen.paragraph(fmt::format("No evidence descends from {}, so after each sweep it is drawn from {}.",
                                 name, step.factors[0]),
                     Style::plain, 2);
    return;
  }
  if (step.kind == Kind::follows_parents) {
    screen.paragraph(fmt::format("{} is fixed by its parents, and changes when they do.", name), Style::plain,
                     2);
    return;
  }
  screen.paragraph(fmt::format("{} is redrawn{}{}, in proportion to", name,
                               step.kind == Kind::slice ? " by a slice step" : "",
                               step.blanket.empty() ? "" : " given " + listed(names_of(step.blanket))),
                   Style::plain, 2);
  screen.paragraph(product_text(step.factors), Style::accent, 4);
  if (!step.followers.empty())
    screen.paragraph("It takes with it: " + listed(step.followers) + ".", Style::plain, 2);
  if (!step.p.empty()) write_table(screen, step);
}

}  // namespace

void FirstSamplesAnswer::write_fields(Fields& fields) const {
  fields.key("method").text(method_name(method));
  write_values(fields, first.variables, first.rows);
  fields.key("factors").texts(first.factors);
  fields.key("weights").begin_list();
  for (const double log_weight : first.log_weights) fields.number(std::exp(log_weight));
  fields.end();
  result->write_object(fields.key("result"));
}

void FirstSamplesAnswer::write_text(Screen& screen) const {
  const bool is_weighting = method == Method::weighting;
  screen.line(fmt::format("{} by {}", question, is_weighting ? "likelihood weighting" : "rejection"),
              Style::strong);
  if (is_weighting) {
    screen.paragraph(
        "Each sample draws the hidden variables that bear on the question, parents first. Its weight is",
        Style::plain, 2);
    screen.paragraph(first.factors.empty() ? "1" : product_text(first.factors), Style::accent, 4);
  } else {
    screen.paragraph(
        "Each sample draws the variables that bear on the question, parents first, and is kept if it agrees "
        "with the evidence.",
        Style::plain, 2);
  }
  constexpr std::size_t room_for_weights = 36;
  std::vector<Row> table =
      sample_table(first.variables, first.rows, first.rows.rows(), room_for_weights, screen);
  table[0].emplace_back(is_weighting ? "weight" : "", Style::faint);
  for (std::size_t row = 0; row < first.rows.rows(); ++row) {
    table[row + 1].emplace_back(outcome_text(*this, row),
                                std::isinf(first.log_weights[row]) ? Style::faint : Style::plain);
  }
  screen.line().table(table).line();
  screen.paragraph(is_weighting ? "The estimate is the weighted average over all the samples."
                                : "The estimate is the average over all that are kept.",
                   Style::plain, 2);
  result->write_text(screen.line());
}

void GibbsStepsAnswer::write_fields(Fields& fields) const {
  fields.key("steps").begin_list();
  for (const sampling::GibbsStep& step : steps) {
    fields.begin_object();
    fields.key("variable").text(step.variable.name);
    fields.key("factors").texts(step.factors);
    fields.key("blanket").texts(names_of(step.blanket));
    fields.key("p").numbers(step.p);
    fields.end();
  }
  fields.end();
  result->write_object(fields.key("result"));
}

void GibbsStepsAnswer::write_text(Screen& screen) const {
  screen.line(question + " by Gibbs sampling", Style::strong);
  screen.paragraph(
      "Each sweep redraws the hidden ancestors of the evidence in turn, each given all the others.",
      Style::plain, 2);
  for (const sampling::GibbsStep& step : steps) write_step(screen.line(), step);
  result->write_text(screen.line());
}

}  // namespace bn
