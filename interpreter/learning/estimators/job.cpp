#include "learning/estimators/job.hpp"

#include <boost/pending/disjoint_sets.hpp>
#include <cmath>
#include <numeric>

#include "network/conditionals/parametric.hpp"
#include "support/numbers.hpp"

namespace bn {

std::vector<std::vector<std::size_t>> sharing_sets(std::span<const ConditionalPtr> conditionals,
                                                   const Frozen& frozen) {
  boost::disjoint_sets_with_storage<> joined(conditionals.size());
  std::unordered_map<const Parameter*, std::size_t> holders;
  for (std::size_t i = 0; i < conditionals.size(); ++i) {
    for (const ParameterPtr& block : conditionals[i]->parameters()) {
      if (!frozen.contains(block.get())) joined.union_set(i, holders.emplace(block.get(), i).first->second);
    }
  }
  std::vector<std::vector<std::size_t>> sets;
  std::vector<std::size_t> set_of_leader(conditionals.size(), SIZE_MAX);
  for (std::size_t i = 0; i < conditionals.size(); ++i) {
    std::size_t& set = set_of_leader[joined.find_set(i)];
    set = std::min(set, sets.size());
    (set < sets.size() ? sets[set] : sets.emplace_back()).push_back(i);
  }
  return sets;
}

void Replacements::set(const ParameterPtr& old, std::vector<double> values) {
  blocks_[old.get()] =
      std::make_shared<const Parameter>(Parameter{old->name, old->kind, old->shape, std::move(values)});
}

const ParameterPtr& Replacements::operator[](const ParameterPtr& old) const {
  const auto found = blocks_.find(old.get());
  return found == blocks_.end() ? old : found->second;
}

void Replacements::merge(const Replacements& other) {
  for (const auto& [old, block] : other.blocks_) blocks_[old] = block;
}

ConditionalPtr Replacements::apply(const ConditionalPtr& conditional) const {
  std::vector<ParameterPtr> blocks;
  for (const ParameterPtr& old : conditional->parameters()) blocks.push_back((*this)[old]);
  return blocks == conditional->parameters() ? conditional : conditional->with_parameters(std::move(blocks));
}

std::string l2_text(double l2) { return l2 > 0 ? "l2 = " + rounded_text(l2) : ""; }

std::string floor_remark(const Job& job, double floor) {
  return fmt::format("{} fits its rows exactly, so its sd is held at a floor of {}", job.subject,
                     rounded_text(floor, 3));
}

std::size_t row_count(std::span<const Batch> rows) {
  std::size_t count = 0;
  for (const Batch& batch : rows) count += batch.rows();
  return count;
}

double checked_log_likelihood(const Job& job, const Conditional& conditional, const Context& context) {
  const Variable& child = conditional.family().child;
  std::vector<double> totals(job.rows.size());
  parallel_for(context, totals.size(), [&](std::size_t index, std::size_t) {
    const Batch& batch = job.rows[index];
    std::vector<double> terms(batch.rows());
    if (!terms.empty()) conditional.log_density(batch, terms);
    double total = 0;
    for (std::size_t row = 0; row < terms.size(); ++row) {
      const double weight = row_weight(batch, row);
      if (weight == 0) continue;
      total += weight * terms[row];
      if (std::isfinite(terms[row])) continue;
      fail("{} cannot be fitted: a row has {}, where its {} distribution has {}", job.subject,
           child.with_value(batch.value(child.node, row)), conditional.form(),
           terms[row] > 0 ? "an infinite density" : "probability 0");
    }
    totals[index] = total;
  });
  return std::reduce(totals.begin(), totals.end());
}

}  // namespace bn
