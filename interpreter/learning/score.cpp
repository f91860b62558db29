#include "learning/score.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "data/annotated_copy.hpp"
#include "graph/node_sets.hpp"
#include "inference/rows.hpp"
#include "learning/complete_rows.hpp"
#include "learning/computed_columns.hpp"
#include "network/batch_rows.hpp"
#include "network/parameter_count.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

/// Scores complete rows directly, and the others by inference.
class Scorer {
 public:
  Scorer(const Network& network, const std::vector<Variable>& columns, NodeSpan nodes, bool has_hidden,
         const Context& context)
      : by_node(nodes.size()),
        network_(network),
        columns_(columns),
        complete_(network, nodes),
        has_hidden_(has_hidden),
        context_(context) {}

  std::vector<double> score(const Batch& rows, double gaps_per_row, RowSolver& solver) {
    std::vector<double> log_probability(rows.rows());
    if (has_hidden_ || gaps_per_row > 2) {  // too few rows are complete to be worth setting apart
      solver.score(network_, rows, log_probability);
      return log_probability;
    }
    const auto with_gaps = gaps_per_row > 0 ? rows_with_gaps(rows, columns_) : std::vector<std::size_t>();
    if (with_gaps.empty()) {
      score_complete(rows, log_probability);
      return log_probability;
    }
    std::vector<double> part(with_gaps.size());
    solver.score(network_, rows.select(with_gaps), part);
    for (std::size_t i = 0; i < part.size(); ++i) log_probability[with_gaps[i]] = part[i];
    const std::vector<std::size_t> others = other_rows(with_gaps, rows.rows());
    part.resize(others.size());
    score_complete(rows.select(others), part);
    for (std::size_t i = 0; i < part.size(); ++i) log_probability[others[i]] = part[i];
    return log_probability;
  }

  std::vector<double> by_node;  // of the complete rows

 private:
  void score_complete(const Batch& rows, std::span<double> log_probability) {
    constexpr std::size_t step = 512;
    const std::size_t parts = (rows.rows() + step - 1) / step;
    std::vector<double> sums(parts * by_node.size());
    slices_.resize(context_.threads);
    parallel_for(context_, parts, [&](std::size_t part, std::size_t worker) {
      Batch& slice = slices_[worker];
      if (slice.nodes().empty()) slice = Batch(columns_, 0);
      slice.resize(0);
      append_rows(slice, rows, columns_, part * step, std::min(step, rows.rows() - part * step));
      complete_.score(slice, log_probability.subspan(part * step, slice.rows()),
                      std::span(sums).subspan(part * by_node.size(), by_node.size()));
    });
    for (std::size_t i = 0; i < sums.size(); ++i) by_node[i % by_node.size()] += sums[i];
  }

  const Network& network_;
  const std::vector<Variable>& columns_;
  CompleteRowScorer complete_;
  bool has_hidden_;
  const Context& context_;
  std::vector<Batch> slices_;  // for each worker
};

/// Adds some of a block's rows to the report. Returns their log-likelihood and their weight.
std::pair<double, double> add_rows(std::span<const double> log_probability, const Batch& rows,
                                   const std::function<std::size_t(std::size_t)>& line_of,
                                   ScoreReport& report) {
  const double all = weighted_sum(log_probability, rows.weights);
  const double all_weight = total_weight(rows);
  if (all > -HUGE_VAL) {
    report.possible_log_likelihood += all;
    report.possible_weight += all_weight;
    return {all, all_weight};
  }
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    const double weight = row_weight(rows, row);
    if (weight == 0) continue;
    if (log_probability[row] > -HUGE_VAL) {
      report.possible_log_likelihood += weight * log_probability[row];
      report.possible_weight += weight;
    } else {
      report.data.impossible.add(line_of(row));
    }
  }
  return {all, all_weight};
}

/// The informed variables that have a conditional. The others must have columns, and are taken as given.
Nodes scored_nodes(const Network& network, NodeSpan informed, NodeSpan columns,
                   std::vector<std::string>& given) {
  Nodes scored;
  for (const Node node : informed) {
    const bool has_column = std::ranges::binary_search(columns, node);
    if (has_column && !network.conditional(node)) {
      given.push_back(network.name(node));
    } else {
      scored.push_back(node);
    }
  }
  if (!given.empty() && without(scored, computed_nodes(network, columns)).empty())
    network.usable_conditional(*network.find(given[0]));
  return scored;
}

}  // namespace

double ScoreReport::log_likelihood() const {
  return data.impossible.count > 0 ? -HUGE_VAL : possible_log_likelihood;
}

double bits_per_row(double log_likelihood, double weight) {
  return 0 - log_likelihood / weight / std::numbers::ln2;
}

double ScoreReport::bic() const { return log_likelihood() - parameters * std::log(data.weight) / 2; }

ScoreReport score(Network network, CsvFile& file, const UseOptions& options) {
  const MatchedData matched = match_data(network, file, options.fit.hidden);
  ScoreReport report{matched.notes};
  const Folds folds(network, file, matched.match, options);
  const Network& model = folds.models()[0];
  const Nodes informed = sorted_set(model.graph().with_ancestors(matched.match.nodes()));
  const Nodes scored = scored_nodes(model, informed, matched.match.nodes(), report.given);
  const bool has_hidden = informed.size() > matched.match.columns.size();
  std::vector<Scorer> scorers;
  for (const Network& fitted : folds.models()) {
    scorers.emplace_back(fitted, matched.notes.columns, scored, has_hidden, file.context());
  }
  const auto solver = make_row_solver(file.context(), options.fit.seed);
  std::optional<AnnotatedCopy> copy;
  if (!options.output.empty())
    copy.emplace(options.output, file, std::array<std::string, 1>{"log probability"});

  std::vector<std::pair<double, double>> fold_sums(scorers.size());  // log-likelihood and weight
  std::vector<double> log_probability;
  for_each_block(
      file, matched.match, {.job = "scoring", .keeps_text = copy.has_value()}, [&](const RowBlock& block) {
        report.data.add(block.rows, block.gaps);
        const double gaps_per_row = std::accumulate(block.gaps.begin(), block.gaps.end(), 0.0) /
                                    static_cast<double>(block.lines.size());
        log_probability.resize(block.rows.rows());
        folds.split(block, [&](std::size_t fold, const Batch& rows, std::span<const std::size_t> positions) {
          const std::vector<double> part = scorers[fold].score(rows, gaps_per_row, *solver);
          const auto [sum, weight] =
              add_rows(part, rows, [&](std::size_t row) { return block.lines[positions[row]]; }, report);
          fold_sums[fold].first += sum;
          fold_sums[fold].second += weight;
          for (std::size_t row = 0; copy && row < part.size(); ++row)
            log_probability[positions[row]] = part[row];
        });
        if (!copy) return;
        copy->write(block, [&](std::size_t row, std::string& out) {
          copy->copy_row(block.source[row], out);
          out += copy->separator();
          append_exact(out, log_probability[row]);
        });
      });
  report.data.require_rows();
  if (copy) copy->commit();

  const bool is_complete = !has_hidden && report.data.total_gaps() == 0;
  for (std::size_t i = 0; is_complete && i < scored.size(); ++i) {
    double sum = 0;
    for (const Scorer& scorer : scorers) sum += scorer.by_node[i];
    report.by_variable.emplace_back(model.name(scored[i]), sum);
  }
  for (std::size_t fold = 0; fold < options.folds; ++fold) {
    report.bits_by_fold.push_back(bits_per_row(fold_sums[fold].first, fold_sums[fold].second));
  }
  const std::vector<ParameterCount> counts = count_parameters(model);
  for (const Node node : scored) {
    if (!model.is_fixed(node)) report.parameters += counts[node].count.to_double();
  }
  report.how = solver->how();
  return report;
}

}  // namespace bn
