#include "learning/impute.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "data/annotated_copy.hpp"
#include "inference/rows.hpp"
#include "learning/predict.hpp"
#include "network/batch_rows.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

/// Fills the target's gaps from its posterior, in the rows that are possible.
void fill_column(const Variable& target, std::span<const double> posterior,
                 std::span<const double> log_likelihood, Batch& rows) {
  if (target.domain->is_discrete()) {
    const std::span<State> states = rows.states(target.node);
    for (std::size_t row = 0; row < states.size(); ++row) {
      if (states[row] != no_state || log_likelihood[row] == -HUGE_VAL) continue;
      states[row] = most_probable_state(posterior, states.size(), row);
    }
    return;
  }
  const std::span<double> reals = rows.reals(target.node);
  for (std::size_t row = 0; row < reals.size(); ++row) {
    if (!std::isnan(reals[row]) || log_likelihood[row] == -HUGE_VAL) continue;
    reals[row] = target.domain->kind() == Domain::Kind::count ? std::round(posterior[row]) : posterior[row];
  }
}

class Imputer {
 public:
  Imputer(const Network& network, const Context& context, std::uint64_t seed)
      : network_(network),
        context_(context),
        solver_(make_row_solver(context, seed)),
        checker_(make_row_solver(context, seed)) {}

  Provenance how() const { return solver_->how(); }

  /// The block's rows with their gaps filled. They last until the next call.
  const Batch& filled_rows(const RowBlock& block, ImputeReport& report) {
    Nodes targets;
    for (std::size_t i = 0; i < block.gaps.size(); ++i) {
      if (block.gaps[i] > 0) targets.push_back(report.data.columns[i].node);
    }
    filled_ = block.rows;
    const std::vector<double> before = fill(targets, filled_);
    std::vector<double> after(before.size());
    if (!targets.empty()) checker_->score(network_, filled_, after);
    std::vector<std::size_t> clashing;
    for (std::size_t row = 0; row < before.size(); ++row) {
      if (before[row] == -HUGE_VAL) {
        report.data.impossible.add(block.lines[row]);
      } else if (after[row] == -HUGE_VAL) {
        clashing.push_back(row);
      }
    }
    if (!clashing.empty()) fill_in_turn(block.rows, targets, clashing);
    for (std::size_t i = 0; i < block.gaps.size(); ++i) {
      if (block.gaps[i] > 0) report.filled += block.gaps[i] - count_gaps(filled_, report.data.columns[i]);
    }
    return filled_;
  }

 private:
  /// Fills the targets' gaps, each from its own posterior, and returns the rows' log-likelihoods before that.
  std::vector<double> fill(NodeSpan targets, Batch& rows) {
    std::vector<double> log_likelihood(rows.rows());
    solver_->posteriors(network_, rows, targets, posteriors_, log_likelihood);
    parallel_for(context_, targets.size(), [&](std::size_t i, std::size_t) {
      fill_column(network_.variable(targets[i]), posteriors_[i], log_likelihood, rows);
    });
    return log_likelihood;
  }

  /// Values that are each the likeliest can rule each other out. Such rows are filled one cell at a time.
  void fill_in_turn(const Batch& rows, NodeSpan targets, std::span<const std::size_t> clashing) {
    Batch again = rows.select(clashing);
    for (const Node target : network_.graph().with_ancestors(targets)) {
      if (!again.has(target) || count_gaps(again, network_.variable(target)) == 0) continue;
      fill({&target, 1}, again);
      for (std::size_t i = 0; i < clashing.size(); ++i)
        filled_.set(target, clashing[i], again.value(target, i));
    }
  }

  const Network& network_;
  const Context& context_;
  std::unique_ptr<RowSolver> solver_, checker_;  // each keeps the plans for its own question
  std::vector<std::vector<double>> posteriors_;
  Batch filled_;
};

/// Writes rows as the file has them, but for the cells that were filled.
class FilledCopy {
 public:
  FilledCopy(const std::string& path, const CsvFile& file, std::span<const Column> columns)
      : copy_(path, file, {}), columns_(columns), width_(file.header().names.size()) {
    for (const Column& column : columns) {
      const Domain& domain = *column.variable.domain;
      std::vector<std::string>& cells = labels_[&domain];
      while (cells.size() < domain.size()) {
        const std::string& label = domain.labels()[cells.size()];
        append_cell(cells.emplace_back(), label);
      }
    }
  }

  void write(const RowBlock& block, const Batch& filled) {
    std::vector<Change> changes;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const auto& [node, name, domain] = columns_[i].variable;
      if (block.gaps[i] == 0) continue;
      Change& change = changes.emplace_back(Change{columns_[i].index, &labels_.at(domain.get())});
      if (domain->is_discrete()) {
        change.states = {block.rows.states(node).data(), filled.states(node).data()};
      } else {
        change.reals = {block.rows.reals(node).data(), filled.reals(node).data()};
      }
    }
    std::ranges::sort(changes, {}, &Change::column);
    copy_.write(block,
                [&](std::size_t row, std::string& out) { append_row(block.source[row], changes, row, out); });
  }

  void commit() { copy_.commit(); }

 private:
  /// A column before and after, of one kind or the other.
  struct Change {
    std::size_t column;
    const std::vector<std::string>* labels;
    std::pair<const State*, const State*> states;
    std::pair<const double*, const double*> reals;

    bool has_filled(std::size_t row) const {
      return states.first != nullptr ? states.first[row] != states.second[row]
                                     : std::isnan(reals.first[row]) && !std::isnan(reals.second[row]);
    }
  };

  void append_row(const SourceRow& source, std::span<const Change> changes, std::size_t row,
                  std::string& out) const {
    std::size_t done = 0;
    const auto copy_up_to = [&](std::size_t column) {
      if (column == done) return;
      copy_.copy_cells(source, done, column - done, out);
      out += copy_.separator();
    };
    for (const Change& change : changes) {
      if (!change.has_filled(row)) continue;
      copy_up_to(change.column);
      if (change.states.first != nullptr) {
        out += (*change.labels)[change.states.second[row]];
      } else {
        append_exact(out, change.reals.second[row]);
      }
      out += copy_.separator();
      done = change.column + 1;
    }
    copy_up_to(width_);
    out.pop_back();
  }

  AnnotatedCopy copy_;
  std::span<const Column> columns_;
  std::size_t width_;
  std::map<const Domain*, std::vector<std::string>> labels_;  // as cells
};

}  // namespace

ImputeReport impute(Network network, CsvFile& file, const UseOptions& options) {
  const MatchedData matched = match_data(network, file, options.fit.hidden);
  ImputeReport report{matched.notes};
  Imputer imputer(network, file.context(), options.fit.seed);
  FilledCopy copy(options.output, file, matched.match.columns);
  std::size_t results = 0;
  for (const Column& column : matched.match.columns) {
    results += std::max<std::size_t>(2, column.variable.domain->size());
  }
  for_each_block(file, matched.match, {"imputing", results, true}, [&](const RowBlock& block) {
    report.data.add(block.rows, block.gaps);
    copy.write(block, imputer.filled_rows(block, report));
  });
  report.data.require_rows();
  copy.commit();
  report.how = imputer.how();
  return report;
}

}  // namespace bn
