#include "learning/training_data.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "learning/computed_columns.hpp"
#include "learning/counting.hpp"
#include "network/batch_rows.hpp"
#include "network/conditionals/table.hpp"

namespace bn {
namespace {

std::vector<std::size_t> chosen(std::span<const std::size_t> values, std::span<const std::size_t> rows) {
  std::vector<std::size_t> result;
  for (const std::size_t row : rows) result.push_back(values[row]);
  return result;
}

}  // namespace

TrainingData::TrainingData(const Network& network, const FitPlan& plan, DataNotes data_notes,
                           const Context& context)
    : notes(std::move(data_notes)),
      counts(network.size()),
      network_(network),
      computed_(plan.computed),
      context_(context),
      constants_(network, plan.constant),
      has_constants_(!plan.constant.empty()),
      has_hidden_(static_cast<std::size_t>(std::count(plan.is_informed.begin(), plan.is_informed.end(),
                                                      true)) > notes.columns.size() + computed_.size()) {
  for (const Node node : computed_) notes.columns.push_back(network.variable(node));
  notes.gaps.resize(notes.columns.size());
  double cells = 0;
  for (const FitGroup& group : plan.groups) {
    for (const Node node : group.nodes) {
      if (plan.is_summed[node]) {
        summed_.push_back(&sums.try_emplace(node, network.conditional(node)).first->second);
        continue;
      }
      keeps_complete_ = keeps_complete_ || (plan.is_informed[node] && !plan.is_counted[node]);
      if (!plan.is_counted[node]) continue;
      families_.push_back(network.family(node));
      cells += static_cast<double>(table_cells(families_.back()));
    }
  }
  context.require_memory(2 * sizeof(double) * cells, "counting");
  for (const Family& family : families_) counts[family.child.node].resize(table_cells(family));
}

void TrainingData::set_aside_incomplete(Batch& batch, std::vector<std::size_t>& lines) {
  if (!notes.add(batch) && !has_hidden_) return;
  std::vector<std::size_t> rows =
      has_hidden_ ? other_rows({}, batch.rows()) : rows_with_gaps(batch, notes.columns);
  const std::vector<std::size_t> others = other_rows(rows, batch.rows());
  std::erase_if(rows, [&](std::size_t row) { return !batch.weights.empty() && batch.weights[row] == 0; });
  incomplete.push_back(batch.select(rows));
  incomplete_lines.append_range(chosen(lines, rows));
  rows_kept_ += static_cast<double>(rows.size());
  batch = batch.select(others);
  lines = chosen(lines, others);
}

void TrainingData::drop_impossible(Batch& batch, std::span<const std::size_t> lines) {
  std::vector<double> log_probability(batch.rows());
  constants_.score(batch, log_probability);
  std::vector<std::size_t> impossible;
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    if (log_probability[row] > -HUGE_VAL) continue;
    impossible.push_back(row);
    if (const double weight = row_weight(batch, row); weight > 0) notes.impossible.add(lines[row], weight);
    log_probability[row] = 0;
  }
  constant_log_likelihood += weighted_sum(log_probability, batch.weights);
  if (!impossible.empty()) batch = batch.select(other_rows(impossible, batch.rows()));
}

DataNotes TrainingData::file_notes() const {
  DataNotes result = notes;
  result.columns.resize(notes.columns.size() - computed_.size());
  result.gaps.resize(result.columns.size());
  return result;
}

FamilyData TrainingData::complete_data(Node node) const {
  if (const auto found = sums.find(node); found != sums.end()) return {.sums = &found->second};
  return counts[node].empty() ? FamilyData{.rows = complete} : FamilyData{counts[node]};
}

FamilyRecord TrainingData::complete_record(const Family& family) const {
  const FamilyData data = complete_data(family.child.node);
  FamilyRecord record{{data.counts.begin(), data.counts.end()}};
  if (data.sums != nullptr) record.sums = *data.sums;
  if (!data.rows.empty()) record.rows.push_back(concatenated(data.rows, members_of(family)));
  return record;
}

Batch TrainingData::known_rows(const Family& family) const {
  const std::vector<Variable> members = members_of(family);
  const auto has_column = [&](const Variable& member) { return incomplete[0].has(member.node); };
  if (!std::ranges::all_of(members, has_column)) return {family, 0};
  const Batch all = concatenated(incomplete, members);
  return all.select(other_rows(rows_with_gaps(all, members), all.rows()));
}

void TrainingData::add(std::span<Batch> batches, std::span<const std::vector<std::size_t>> lines) {
  for (std::size_t i = 0; i < batches.size(); ++i) {
    std::vector<std::size_t> batch_lines = lines[i];
    if (!computed_.empty()) batches[i] = with_computed_columns(network_, batches[i], computed_);
    set_aside_incomplete(batches[i], batch_lines);
    if (has_constants_ && batches[i].rows() > 0) drop_impossible(batches[i], batch_lines);
  }
  if (!has_hidden_) add_counts(families_, batches, counts, context_);
  parallel_for(context_, has_hidden_ ? 0 : summed_.size(), [&](std::size_t i, std::size_t) {
    for (const Batch& batch : batches) summed_[i]->add(batch, context_);
  });
  for (Batch& batch : batches) {
    if (!keeps_complete_ || batch.rows() == 0) continue;
    rows_kept_ += static_cast<double>(batch.rows());
    complete.push_back(std::exchange(batch, Batch()));
  }
  // Estimators and EM make one more copy.
  context_.require_memory(2 * rows_kept_ * static_cast<double>(row_bytes(notes.columns) + 16),
                          "holding the rows to fit");
}

}  // namespace bn
