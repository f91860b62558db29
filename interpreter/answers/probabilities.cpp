#include "answers/probabilities.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "answers/plot.hpp"
#include "answers/settings.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

constexpr std::size_t most_rows_shown = 2000;  // --json gives them all

bool is_sampled(const Provenance& how) {
  return how.method == Method::weighting || how.method == Method::rejection || how.method == Method::gibbs;
}

std::string plus_minus(double error) { return error > 0 ? fmt::format("± {:.2g}", error) : ""; }

Cell error_cell(const std::vector<double>& errors, std::size_t index) {
  return {errors.empty() ? "" : plus_minus(errors[index]), Style::faint};
}

void write_settings(Fields& fields, std::span<const Variable> variables) {
  fields.key("variables").texts(names_of(variables));
  fields.key("states").begin_list();
  std::vector<State> setting(variables.size());
  do {
    fields.begin_list();
    for (std::size_t i = 0; i < setting.size(); ++i) fields.text(variables[i].domain->labels()[setting[i]]);
    fields.end();
  } while (next_setting(setting, variables));
  fields.end();
}

/// A table with a row for each setting, which `extend` completes.
void write_by_setting(Screen& screen, std::span<const Variable> variables, const Row& columns,
                      const std::function<void(Row&, std::size_t)>& extend) {
  screen.table(rows_by_setting(variables, columns, extend, most_rows_shown));
  const double settings = Family{.parents = {variables.begin(), variables.end()}}.settings();
  write_rest(screen, static_cast<std::size_t>(settings), most_rows_shown, "row");
}

}  // namespace

std::string_view error_field(const Provenance& how) { return is_sampled(how) ? "stderr" : "error"; }

void write_provenance(Fields& fields, const Provenance& how) {
  fields.key("method").text(method_name(how.method));
  if (is_sampled(how)) {
    fields.key("samples").count(how.samples);
    fields.key("effective_samples").number(how.effective_samples);
  }
  if (!how.remark.empty()) fields.key("remark").text(how.remark);
}

void write_provenance(Screen& screen, const Provenance& how) {
  std::string text;
  if (is_sampled(how)) {
    text = fmt::format("estimated by {} from {} ({} effective); ± is one standard error",
                       method_name(how.method), counted(how.samples, "sample"),
                       count_text(std::round(how.effective_samples)));
  } else if (how.method == Method::loopy) {
    text = "approximated by loopy belief propagation, which gives no error estimate";
  } else if (how.method == Method::quadrature) {
    text = "by quadrature";
  }
  screen.paragraph(text, Style::notice, 2).paragraph(how.remark, Style::notice, 2);
}

std::string method_caption(Method method) {
  return method == Method::exact ? "" : fmt::format("Approximate, by the method {}.", method_name(method));
}

void NumberAnswer::write_fields(Fields& fields) const {
  fields.key("value").number(estimate.value);
  if (estimate.is_density) fields.key("density").truth(true);
  if (estimate.error > 0 || is_sampled(estimate.how))
    fields.key(error_field(estimate.how)).number(estimate.error);
  write_provenance(fields, estimate.how);
}

void NumberAnswer::write_text(Screen& screen) const {
  screen.add(question + (estimate.how.method == Method::exact ? " = " : " ≈ "));
  screen.add(rounded_text(estimate.value), Style::strong);
  if (estimate.error > 0) screen.add(" " + plus_minus(estimate.error));
  screen.line(estimate.is_density ? " (a density, not a probability)" : " " + unit);
  write_provenance(screen, estimate.how);
}

void DistributionAnswer::write_fields(Fields& fields) const {
  write_settings(fields, variables);
  if (given > 0) fields.key("given").texts(names_of(std::span(variables).first(given)));
  fields.key("p").numbers(joint.p);
  if (!joint.error.empty()) fields.key(error_field(joint.how)).numbers(joint.error);
  write_provenance(fields, joint.how);
}

void DistributionAnswer::write_text(Screen& screen) const {
  screen.line(question, Style::strong);
  const Variable& last = variables.back();
  const std::size_t width = last.domain->size();
  if (given > 0 && given + 1 == variables.size() && width <= 8 && joint.error.empty()) {
    write_by_setting(screen, std::span(variables).first(given), state_columns(last),
                     [&](Row& row, std::size_t index) {
                       for (const double p : std::span(joint.p).subspan(index * width, width))
                         row.emplace_back(probability_text(p));
                     });
  } else {
    write_by_setting(screen, variables, {{"p", Style::faint}}, [&](Row& row, std::size_t index) {
      row.insert(row.end(),
                 {probability_text(joint.p[index]), error_cell(joint.error, index), bar(joint.p[index])});
    });
  }
  if (std::ranges::any_of(joint.p, [](double p) { return std::isnan(p); })) {
    screen.line("  - marks a condition of probability zero", Style::faint);
  }
  write_provenance(screen, joint.how);
}

void RealAnswer::write_fields(Fields& fields) const {
  fields.key("variables").texts(std::span(&variable.name, 1));
  fields.key("mean").number(marginal.mean);
  fields.key("sd").number(marginal.sd);
  if (marginal.mean_error > 0) fields.key(error_field(how)).numbers(std::span(&marginal.mean_error, 1));
  fields.key("quantile_levels").numbers(quantile_levels);
  fields.key("quantiles").numbers(marginal.quantiles);
  write_provenance(fields, how);
}

void RealAnswer::write_text(Screen& screen) const {
  screen.line(question, Style::strong);
  std::vector<Row> rows{{{"mean", Style::faint}, "", {"sd", Style::faint}},
                        {rounded_text(marginal.mean),
                         {plus_minus(marginal.mean_error), Style::faint},
                         rounded_text(marginal.sd)}};
  for (std::size_t i = 0; i < marginal.quantiles.size(); ++i) {
    rows[0].emplace_back(rounded_text(100 * quantile_levels.at(i)) + "%", Style::faint);
    rows[1].emplace_back(rounded_text(marginal.quantiles[i], 4));
  }
  screen.table(rows);
  const bool is_count = variable.domain->kind() == Domain::Kind::count;
  write_strip(screen, {.x = marginal.x, .y = marginal.density},
              is_count ? Plot::Mark::bars : Plot::Mark::area);
  write_provenance(screen, how);
}

void MarginalsAnswer::write_fields(Fields& fields) const {
  const auto write_all = [&](std::string_view name, bool errors) {
    fields.key(name).begin_object();
    for (std::size_t i = 0; i < variables.size(); ++i) {
      const Marginal& marginal = marginals.variables[i];
      const std::vector<double>& numbers = errors ? marginal.error : marginal.p;
      fields.key(variables[i].name).begin_object();
      for (std::size_t state = 0; state < numbers.size(); ++state) {
        fields.key(variables[i].domain->labels()[state]).number(numbers[state]);
      }
      if (!variables[i].domain->is_discrete()) {
        fields.key("mean").number(errors ? marginal.mean_error : marginal.mean);
        if (!errors) fields.key("sd").number(marginal.sd);
      }
      fields.end();
    }
    fields.end();
  };
  write_all("marginals", false);
  if (is_sampled(marginals.how)) write_all("stderr", true);
  write_provenance(fields, marginals.how);
}

void MarginalsAnswer::write_text(Screen& screen) const {
  screen.line(question, Style::strong);
  std::vector<Row> rows;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const Marginal& marginal = marginals.variables[i];
    const Variable& variable = variables[i];
    for (std::size_t state = 0; state < marginal.p.size(); ++state) {
      rows.push_back({state == 0 ? variable.name : "", variable.domain->labels()[state],
                      probability_text(marginal.p[state]), error_cell(marginal.error, state),
                      bar(marginal.p[state])});
    }
    if (variable.domain->is_discrete()) continue;
    rows.push_back({variable.name,
                    "mean",
                    rounded_text(marginal.mean),
                    {plus_minus(marginal.mean_error), Style::faint}});
    rows.push_back({"", "sd", rounded_text(marginal.sd)});
  }
  screen.table(rows);
  write_provenance(screen, marginals.how);
}

void AssignmentAnswer::write_fields(Fields& fields) const {
  fields.key("states").begin_object();
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const double value = assignment.values[i].value;
    fields.key(variables[i].name);
    variables[i].domain->is_discrete() ? fields.text(variables[i].domain->text(value)) : fields.number(value);
  }
  fields.end();
  fields.key("p").number(assignment.p.value);
  if (assignment.p.is_density) fields.key("density").truth(true);
  if (assignment.p.error > 0) fields.key(error_field(assignment.p.how)).number(assignment.p.error);
  write_provenance(fields, assignment.p.how);
}

void AssignmentAnswer::write_text(Screen& screen) const {
  screen.line(question, Style::strong);
  std::vector<Row> rows;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const double value = assignment.values[i].value;
    const Domain& domain = *variables[i].domain;
    rows.push_back(
        {variables[i].name, "= " + (domain.is_discrete() ? domain.text(value) : rounded_text(value))});
  }
  screen.table(rows).line(fmt::format("  with {} {} {}", assignment.p.is_density ? "density" : "probability",
                                      rounded_text(assignment.p.value), plus_minus(assignment.p.error)));
  write_provenance(screen, assignment.p.how);
}

void BySettingAnswer::write_fields(Fields& fields) const {
  write_settings(fields, given);
  for (std::size_t column = 0; column < columns.size(); ++column) {
    fields.key(columns[column]).begin_list();
    for (std::size_t i = column; i < values.size(); i += columns.size()) fields.number(values[i]);
    fields.end();
  }
  if (how.method != Method::exact) fields.key(error_field(how)).numbers(errors);
  write_provenance(fields, how);
}

void BySettingAnswer::write_text(Screen& screen) const {
  screen.line(question, Style::strong);
  Row titles;
  for (const std::string& column : columns) titles.emplace_back(column, Style::faint);
  write_by_setting(screen, given, titles, [&](Row& row, std::size_t index) {
    for (const double value : std::span(values).subspan(index * columns.size(), columns.size())) {
      row.emplace_back(std::isnan(value) ? "-" : rounded_text(value));
    }
    if (errors[index] > 0) row[given.size()].text += " " + plus_minus(errors[index]);
  });
  write_provenance(screen, how);
}

}  // namespace bn
