#include "learning/em_steps.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "learning/estimators/summary.hpp"
#include "network/batch_rows.hpp"

namespace bn {
namespace {

// The E step takes this many rows at a time, so that their completions are summed up while in the cache.
constexpr std::size_t slab_rows = 1 << 16;

// Fewer completed rows than this are summed up before other threads would wake.
constexpr std::size_t least_rows_to_share = 4096;

}  // namespace

EmSteps::EmSteps(const Network& model, std::span<const FitGroup> groups, const FitPlan& plan,
                 TrainingData& data, std::span<const UnobservedSettings> unobserved,
                 const FitOptions& options, const Context& context)
    : groups_(groups),
      plan_(plan),
      data_(data),
      options_(options),
      context_(context),
      wanted_(model.size()),
      settled_log_likelihood_(data.constant_log_likelihood) {
  context_.on_progress = nullptr;
  options_.iterations.reset();
  for (const FitGroup& group : groups) {
    for (const Node node : group.nodes) {
      wanted_[node] = plan.is_informed[node];
      if (wanted_[node]) nodes_.push_back(node);
    }
  }
  for (const FitGroup& group : plan.groups) {
    for (const Node node : group.nodes) {
      if (plan.is_informed[node] && !wanted_[node])
        settled_log_likelihood_ += log_likelihood(*model.conditional(node), data.complete_data(node));
    }
  }

  // The likelihood of a case that only its children speak of can rise without end as its mean moves away.
  for (const auto& [node, settings, remark] : unobserved) {
    if (!plan.is_summed[node] || options.l2 == 0.0) continue;
    const Family& family = model.conditional(node)->family();
    RegressionSums known = data.sums.at(node);
    known.add(data.known_rows(family), context);
    if (Scatter pooled = known.pooled(); pooled.weight() > 0)
      anchors_.push_back({node, settings, std::move(pooled)});
  }
  take_rows(data);
  find_scales(model);
  solver_ = make_row_solver(context_, options.seed);
}

void EmSteps::take_rows(TrainingData& data) {
  const std::vector<Variable>& columns = data.notes.columns;
  rows_ = concatenated(std::exchange(data.incomplete, {}), columns);
  DistinctRows distinct = distinct_rows(rows_, columns);
  distinct_of_row_ = std::move(distinct.of_row);
  if (!distinct.rows.weights.empty()) least_count_ *= std::ranges::min(distinct.rows.weights);
  for (std::size_t first = 0; first < distinct.rows.rows(); first += slab_rows) {
    append_rows(slabs_.emplace_back(columns, 0), distinct.rows, columns, first,
                std::min(slab_rows, distinct.rows.rows() - first));
  }
}

// A variable has the sd of its cells, or without any that of its fixed distribution. Any other has no scale
// of its own, and takes the one that each round gives it.
void EmSteps::find_scales(const Network& model) {
  scales_.resize(model.size());
  std::vector<Batch> known;
  for (const Node node : nodes_) {
    if (plan_.is_counted[node] || plan_.is_summed[node]) continue;
    for (const Variable& member : members_of(model.conditional(node)->family())) {
      double& scale = scales_[member.node];
      if (member.domain->is_discrete() || scale > 0) continue;
      if (rows_.has(member.node) && (!data_.complete.empty() || count_gaps(rows_, member) < rows_.rows())) {
        known = {concatenated(data_.complete, {&member, 1}), concatenated({&rows_, 1}, {&member, 1})};
        scale = standardisation(member, known).sd;
      } else if (model.is_fixed(member.node) && model.graph().parents(member.node).empty()) {
        double mean = 0;
        model.conditional(member.node)->moments(Batch({&member, 1}, 1), {&mean, 1}, {&scale, 1});
        if (!std::isfinite(scale)) scale = 0;
      }
    }
  }
}

EmSteps::Expected EmSteps::expect(const Network& network, bool for_m_step) {
  Expected expected{settled_log_likelihood_};
  Expectations expectations{wanted_, std::vector<std::vector<double>>(network.size()),
                            std::vector<std::vector<Batch>>(network.size())};
  expected.records.resize(for_m_step ? network.size() : 0);
  for (const Node node : nodes_) {
    const Conditional& conditional = *network.conditional(node);
    expected.log_likelihood += log_likelihood(conditional, data_.complete_data(node));
    expectations.counts[node].resize(conditional.stored_table().size());
    if (for_m_step) expected.records[node] = data_.complete_record(conditional.family());
  }
  std::vector<double> logs;
  for (std::size_t slab = 0; slab < slabs_.size(); ++slab) {
    const Batch& rows = slabs_[slab];
    logs.resize(rows.rows());
    for_m_step ? solver_->expect(network, rows, expectations, logs) : solver_->score(network, rows, logs);
    for (std::size_t row = 0; row < logs.size(); ++row) {
      if (logs[row] != -HUGE_VAL) continue;
      expected.impossible.push_back(slab * slab_rows + row);
      logs[row] = 0;
    }
    expected.log_likelihood += weighted_sum(logs, rows.weights);

    Nodes completed = nodes_;
    std::erase_if(completed, [&](Node node) { return expectations.completed[node].empty(); });
    Context team = context_;
    if (rows.rows() * completed.size() < least_rows_to_share) team.threads = 1;
    parallel_for(team, completed.size(), [&](std::size_t i, std::size_t) {
      const Node node = completed[i];
      for (Batch& batch : std::exchange(expectations.completed[node], {}))
        expected.records[node].add(network.conditional(node)->family(), std::move(batch), context_);
    });
  }
  if (!for_m_step) return expected;
  for (const Node node : nodes_) {
    const std::vector<double>& counts = expectations.counts[node];
    for (std::size_t cell = 0; cell < counts.size(); ++cell) {
      if (counts[cell] > 0) expected.records[node].counts[cell] += std::max(counts[cell], least_count_);
    }
  }
  return expected;
}

EmSteps::Maximised EmSteps::maximise(Network& network, std::vector<FamilyRecord> records) const {
  std::vector<RegressionSums> imagined;
  for (const auto& [node, cases, pooled] : anchors_) {
    const double share = data_.notes.weight / static_cast<double>(data_.notes.rows) / pooled.weight();
    imagined.emplace_back(network.conditional(node));
    for (const std::size_t index : cases) {
      Scatter& scatter = records[node].sums->of_case(index);
      if (scatter.weight() == 0) continue;
      scatter.add(pooled, share);
      imagined.back().of_case(index).add(pooled, share);
    }
  }
  Maximised result{bn::maximise(
      network, groups_, plan_, [&](Node node) { return records[node].data(); }, options_, scales_, context_)};
  for (const Estimated& estimated : result.estimates) result.penalty += estimated.penalty;
  for (std::size_t i = 0; i < anchors_.size(); ++i)
    result.penalty -= imagined[i].log_likelihood(*network.conditional(anchors_[i].node));
  return result;
}

void EmSteps::note_impossible(const Expected& expected, DataNotes& notes) const {
  for (std::size_t row = 0; row < rows_.rows() && !expected.impossible.empty(); ++row) {
    if (std::ranges::binary_search(expected.impossible, distinct_of_row_[row]))
      notes.impossible.add(data_.incomplete_lines[row], row_weight(rows_, row));
  }
}

}  // namespace bn
