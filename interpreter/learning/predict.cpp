#include "learning/predict.hpp"

#include <algorithm>
#include <cmath>

#include "data/annotated_copy.hpp"
#include "graph/node_sets.hpp"
#include "inference/rows.hpp"
#include "network/batch_rows.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

/// A discrete target has a column for each state and one for the prediction; a real one has a mean and an sd.
std::size_t columns_for(const Domain& domain) { return domain.is_discrete() ? domain.size() + 1 : 2; }

void add_column_names(const Variable& target, std::vector<std::string>& names) {
  for (const std::string& state : target.domain->labels())
    names.push_back(fmt::format("P({}={})", target.name, state));
  names.push_back("predicted " + target.name);
  if (!target.domain->is_discrete()) names.push_back("sd " + target.name);
}

/// One target's cells of one row.
void take_prediction(const Domain& domain, std::span<const double> posterior, std::size_t rows,
                     std::size_t row, std::span<double> cells) {
  for (std::size_t i = 0; i * rows < posterior.size(); ++i) cells[i] = posterior[i * rows + row];
  if (domain.is_discrete()) cells[domain.size()] = most_probable_state(posterior, rows, row);
}

void compare(std::span<const double> cells, double truth, double weight, Accuracy& accuracy) {
  if (std::isnan(truth) || weight == 0) return;
  const Domain& domain = *accuracy.target.domain;
  ++accuracy.rows;
  accuracy.weight += weight;
  if (domain.is_discrete()) {
    accuracy.correct += cells[domain.size()] == truth ? weight : 0;
    accuracy.log_loss -= weight * std::log(cells[static_cast<State>(truth)]);
  } else {
    accuracy.squared_error += weight * (cells[0] - truth) * (cells[0] - truth);
  }
}

void append_predictions(std::span<const Accuracy> targets, const double* cell, char separator,
                        std::string& out) {
  for (const Accuracy& accuracy : targets) {
    const Domain& domain = *accuracy.target.domain;
    for (std::size_t i = 0; i < columns_for(domain); ++i, ++cell) {
      out += separator;
      if (std::isnan(*cell)) continue;
      if (domain.is_discrete() && i == domain.size()) {
        append_cell(out, domain.labels()[static_cast<State>(*cell)]);
      } else {
        append_exact(out, *cell);
      }
    }
  }
}

}  // namespace

PredictReport predict(Network network, NodeSpan targets, CsvFile& file, const UseOptions& options) {
  const MatchedData matched = match_data(network, file, options.fit.hidden, targets);
  PredictReport report{matched.notes};
  const Folds folds(network, file, matched.match, options);
  const Network& model = folds.models()[0];
  for (const Node target : targets) {
    model.usable_conditional(target);
    report.targets.push_back({model.variable(target)});
    add_column_names(model.variable(target), report.new_columns);
    std::erase(report.data.hidden, model.name(target));
  }
  const Nodes evidence = without(matched.match.nodes(), targets);
  const std::vector<Variable> evidence_variables = model.variables(evidence);
  const auto solver = make_row_solver(file.context(), options.fit.seed);
  std::optional<AnnotatedCopy> copy;
  if (!options.output.empty()) copy.emplace(options.output, file, report.new_columns);

  const std::size_t width = report.new_columns.size();
  std::vector<std::vector<double>> posteriors;
  std::vector<double> cells, log_likelihood;
  for_each_block(file, matched.match, {"predicting", width, copy.has_value()}, [&](const RowBlock& block) {
    report.data.add(block.rows, block.gaps);
    cells.assign(block.rows.rows() * width, std::nan(""));
    folds.split(block, [&](std::size_t fold, const Batch& rows, std::span<const std::size_t> positions) {
      log_likelihood.resize(rows.rows());
      const bool has_answers = rows.nodes().size() > evidence.size();
      const Batch unanswered = has_answers ? concatenated({&rows, 1}, evidence_variables) : Batch();
      solver->posteriors(folds.models()[fold], has_answers ? unanswered : rows, targets, posteriors,
                         log_likelihood);
      for (std::size_t row = 0; row < rows.rows(); ++row) {
        if (log_likelihood[row] == -HUGE_VAL) {
          report.data.impossible.add(block.lines[positions[row]]);
          continue;
        }
        std::span<double> rest = std::span(cells).subspan(positions[row] * width, width);
        for (std::size_t i = 0; i < targets.size();
             rest = rest.subspan(columns_for(model.domain(targets[i++])))) {
          take_prediction(model.domain(targets[i]), posteriors[i], rows.rows(), row, rest);
          if (!has_answers || !rows.has(targets[i])) continue;
          compare(rest, rows.value(targets[i], row), row_weight(rows, row), report.targets[i]);
        }
      }
    });
    for (std::size_t row = 0; row < block.rows.rows() && report.first_rows.size() < PredictReport::rows_shown;
         ++row) {
      report.first_rows.emplace_back(block.lines[row],
                                     std::vector(&cells[row * width], cells.data() + (row + 1) * width));
    }
    if (!copy) return;
    copy->write(block, [&](std::size_t row, std::string& out) {
      copy->copy_row(block.source[row], out);
      append_predictions(report.targets, &cells[row * width], copy->separator(), out);
    });
  });
  report.data.require_rows();
  if (copy) copy->commit();
  report.how = solver->how();
  return report;
}

}  // namespace bn
