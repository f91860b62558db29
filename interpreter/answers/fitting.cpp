#include "answers/fitting.hpp"

#include <algorithm>
#include <cmath>

#include "answers/data_notes.hpp"
#include "answers/probabilities.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

std::string likelihood_text(double log_likelihood, double weight) {
  return fmt::format("{} ({} bits a row)", rounded_text(log_likelihood, 8),
                     rounded_text(bits_per_row(log_likelihood, weight)));
}

std::string folds_text(std::size_t folds) {
  return folds > 0 ? fmt::format(", by {}-fold cross-validation", folds) : "";
}

void write_output(Screen& screen, const std::string& output) {
  if (!output.empty()) write_entry(screen, "wrote", output);
}

/// Rows are sampled one by one, and their results carry no standard error.
void write_method(Screen& screen, const Provenance& how) {
  if (how.samples == 0) return write_provenance(screen, how);
  screen
      .paragraph(fmt::format("estimated by {} from up to {} a row ({} effective, on average)",
                             method_name(how.method), counted(how.samples, "sample"),
                             count_text(std::round(how.effective_samples))),
                 Style::notice, 2)
      .paragraph(how.remark, Style::notice, 2);
}

struct FitAnswer final : Answer {
  FitReport report;

  std::string_view kind() const override { return "fit"; }

  double possible_weight() const { return report.data.weight - report.data.impossible.weight; }

  void write_fields(Fields& fields) const override {
    write_notes(fields, report.data);
    fields.key("log_likelihood").number(report.log_likelihood);
    fields.key("bits_per_row").number(bits_per_row(report.log_likelihood, possible_weight()));
    fields.key("penalties").texts(report.penalties);
    fields.key("remarks").texts(report.remarks);
    fields.key("iterations").count(report.iterations);
    fields.key("converged").truth(report.converged);
    fields.key("starts").count(report.starts);
    fields.key("objectives").numbers(report.objectives);
    write_provenance(fields, report.how);
  }

  void write_text(Screen& screen) const override {
    screen.line(fmt::format("Fitted {} to {}", counted(report.fitted, "conditional"), rows_text(report.data)),
                Style::strong);
    write_notes(screen, report.data, "ruled out by what fit cannot change; not in the log-likelihood");
    if (!report.penalties.empty()) write_entry(screen, "penalties", listed(report.penalties, "and", 4));
    if (report.iterations > 0 || !report.converged) {
      const std::string steps = counted(report.iterations, report.starts > 0 ? "round" : "step");
      write_entry(
          screen, report.starts > 0 ? "EM" : "optimiser",
          (report.converged ? "converged after " + steps : "stopped after " + steps + ", before converging") +
              (report.starts > 1 ? fmt::format(", from the best of {} starts", report.starts) : ""),
          report.converged ? Style::plain : Style::notice);
    }
    write_entry(screen, "log-likelihood", likelihood_text(report.log_likelihood, possible_weight()));
    write_entries(screen, "note", report.remarks, "remarks");
    write_method(screen, report.how);
  }
};

struct ScoreAnswer final : Answer {
  ScoreReport report;
  std::string output;

  std::string_view kind() const override { return "score"; }

  void write_fields(Fields& fields) const override {
    write_notes(fields, report.data);
    fields.key("log_likelihood").number(report.log_likelihood());
    fields.key("bits_per_row").number(bits_per_row(report.log_likelihood(), report.data.weight));
    fields.key("possible_log_likelihood").number(report.possible_log_likelihood);
    fields.key("bits_per_possible_row")
        .number(bits_per_row(report.possible_log_likelihood, report.possible_weight));
    if (!report.by_variable.empty()) {
      fields.key("bits_by_variable").begin_object();
      for (const auto& [name, sum] : report.by_variable)
        fields.key(name).number(bits_per_row(sum, report.data.weight));
      fields.end();
    }
    fields.key("parameters").number(report.parameters);
    if (report.bits_by_fold.empty()) {
      fields.key("bic").number(report.bic());
      fields.key("aic").number(report.aic());
    } else {
      fields.key("bits_by_fold").numbers(report.bits_by_fold);
    }
    fields.key("given").texts(report.given);
    write_provenance(fields, report.how);
  }

  void write_text(Screen& screen) const override {
    screen.line("Scored " + rows_text(report.data) + folds_text(report.bits_by_fold.size()), Style::strong);
    write_notes(screen, report.data,
                "probability 0; `fit ... with smoothing = 1` gives unseen cases a chance");
    if (!report.given.empty())
      write_entry(screen, "taken as given", names_listed(report.given) + " (no conditional)", Style::notice);
    write_entry(screen, "log-likelihood", likelihood_text(report.log_likelihood(), report.data.weight));
    if (report.data.impossible.count > 0) {
      if (report.possible_weight > 0) {
        write_entry(screen, "the other rows",
                    likelihood_text(report.possible_log_likelihood, report.possible_weight));
      }
    } else if (report.bits_by_fold.empty()) {
      write_entry(
          screen, "BIC and AIC",
          fmt::format("{} and {} (higher is better; free parameters: {})", rounded_text(report.bic(), 8),
                      rounded_text(report.aic(), 8), count_text(report.parameters)));
    } else {
      const auto [least, most] = std::ranges::minmax(report.bits_by_fold);
      write_entry(screen, "folds",
                  fmt::format("{} to {} bits a row", rounded_text(least), rounded_text(most)));
    }
    std::vector<std::string> parts;
    for (const auto& [name, sum] : report.by_variable) {
      parts.push_back(name_source(name) + " " + rounded_text(bits_per_row(sum, report.data.weight), 4));
    }
    if (parts.size() > 1) write_entry(screen, "bits by variable", listed(parts, "and", 6));
    write_output(screen, output);
    write_method(screen, report.how);
  }
};

struct PredictAnswer final : Answer {
  PredictReport report;
  std::size_t folds = 0;
  std::string output;

  std::string_view kind() const override { return "predict"; }

  static void write_accuracy(Fields& fields, const Accuracy& accuracy) {
    fields.key("compared").count(accuracy.rows);
    if (accuracy.rows == 0) return;
    if (accuracy.target.domain->is_discrete()) {
      fields.key("accuracy").number(accuracy.correct / accuracy.weight);
      fields.key("log_loss").number(accuracy.log_loss / accuracy.weight);
      fields.key("bits_per_row").number(bits_per_row(-accuracy.log_loss, accuracy.weight));
    } else {
      fields.key("rmse").number(std::sqrt(accuracy.squared_error / accuracy.weight));
    }
  }

  void write_fields(Fields& fields) const override {
    write_notes(fields, report.data);
    if (report.targets.size() == 1) write_accuracy(fields, report.targets[0]);
    fields.key("targets").begin_object();
    for (const Accuracy& accuracy : report.targets) {
      fields.key(accuracy.target.name).begin_object();
      write_accuracy(fields, accuracy);
      fields.end();
    }
    fields.end();
    write_provenance(fields, report.how);
  }

  void write_first_rows(Screen& screen) const {
    std::vector<Row> table{{Cell("line", Style::faint)}};
    for (const std::string& name : report.new_columns) table[0].emplace_back(name, Style::faint);
    for (const auto& [line, cells] : report.first_rows) {
      Row& row = table.emplace_back(Row{std::to_string(line)});
      if (std::isnan(cells[0])) continue;
      const double* cell = cells.data();
      for (const Accuracy& accuracy : report.targets) {
        const Domain& domain = *accuracy.target.domain;
        for (std::size_t state = 0; state < domain.size(); ++state)
          row.emplace_back(probability_text(*cell++));
        if (!domain.is_discrete()) row.emplace_back(rounded_text(*cell++));
        row.emplace_back(domain.is_discrete() ? domain.text(*cell) : rounded_text(*cell));
        ++cell;
      }
    }
    screen.table(table, std::string(table[0].size(), 'r'));
    if (report.data.rows > report.first_rows.size())
      screen.line("  ... to write every row, add: to \"out.csv\"", Style::faint);
  }

  void write_text(Screen& screen) const override {
    std::vector<std::string> names;
    for (const Accuracy& accuracy : report.targets) names.push_back(accuracy.target.name);
    screen.line(
        fmt::format("Predicted {} for {}{}", names_listed(names), rows_text(report.data), folds_text(folds)),
        Style::strong);
    write_notes(screen, report.data, "no prediction");
    for (const Accuracy& accuracy : report.targets) {
      if (accuracy.rows == 0) continue;
      const std::string scope =
          fmt::format("for {} in {}", name_source(accuracy.target.name), counted(accuracy.rows, "row"));
      if (accuracy.target.domain->is_discrete()) {
        write_entry(screen, "accuracy", fmt::format("{:.4f} {}", accuracy.correct / accuracy.weight, scope));
        write_entry(screen, "log loss",
                    fmt::format("{} ({} bits a row)", rounded_text(accuracy.log_loss / accuracy.weight, 4),
                                rounded_text(bits_per_row(-accuracy.log_loss, accuracy.weight), 4)));
        if (std::isinf(accuracy.log_loss)) {
          write_entry(screen, "note",
                      "a row's own state had probability 0; fitting with smoothing = 1 avoids that",
                      Style::notice);
        }
      } else {
        write_entry(screen, "RMS error",
                    rounded_text(std::sqrt(accuracy.squared_error / accuracy.weight)) + " " + scope);
      }
    }
    write_output(screen, output);
    if (output.empty()) write_first_rows(screen);
    write_method(screen, report.how);
  }
};

struct ImputeAnswer final : Answer {
  ImputeReport report;
  std::string output;

  std::string_view kind() const override { return "impute"; }

  void write_fields(Fields& fields) const override {
    write_notes(fields, report.data);
    fields.key("filled").count(report.filled);
    write_provenance(fields, report.how);
  }

  void write_text(Screen& screen) const override {
    screen.line(fmt::format("Filled {} in {}", counted(report.filled, "cell"), rows_text(report.data)),
                Style::strong);
    write_notes(screen, report.data, "copied as they are");
    write_output(screen, output);
    write_method(screen, report.how);
  }
};

template <typename Kind, typename Report>
std::shared_ptr<Kind> with_report(Report report) {
  auto answer = std::make_shared<Kind>();
  answer->report = std::move(report);
  return answer;
}

}  // namespace

AnswerPtr make_fit_answer(FitReport report) { return with_report<FitAnswer>(std::move(report)); }

AnswerPtr make_score_answer(ScoreReport report, std::string output) {
  auto answer = with_report<ScoreAnswer>(std::move(report));
  answer->output = std::move(output);
  return answer;
}

AnswerPtr make_predict_answer(PredictReport report, std::size_t folds, std::string output) {
  auto answer = with_report<PredictAnswer>(std::move(report));
  answer->folds = folds;
  answer->output = std::move(output);
  return answer;
}

AnswerPtr make_impute_answer(ImputeReport report, std::string output) {
  auto answer = with_report<ImputeAnswer>(std::move(report));
  answer->output = std::move(output);
  return answer;
}

}  // namespace bn
