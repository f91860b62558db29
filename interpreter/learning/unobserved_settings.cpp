#include "learning/unobserved_settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

/// Calls visit(setting's number, whether the child has a value) for each row that has all these parents.
template <typename Visit>
void for_each_setting(const Batch& rows, std::span<const Variable> parents, const Variable& child,
                      const Visit& visit) {
  std::vector<const State*> columns;
  for (const Variable& parent : parents) columns.push_back(rows.states(parent.node).data());
  const State* const states = child.domain->is_discrete() ? rows.states(child.node).data() : nullptr;
  const double* const reals = states == nullptr ? rows.reals(child.node).data() : nullptr;
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    std::size_t setting = 0;
    bool is_known = true;
    for (std::size_t i = 0; i < parents.size(); ++i) {
      setting = setting * parents[i].domain->size() + columns[i][row];
      is_known = is_known && columns[i][row] != no_state;
    }
    if (is_known) visit(setting, states != nullptr ? states[row] != no_state : !std::isnan(reals[row]));
  }
}

UnobservedSettings find_settings(const Family& family, const TrainingData& data) {
  const std::vector<Variable> parents = discrete_parents(family);
  const auto has_column = [&](const Variable& parent) { return data.incomplete[0].has(parent.node); };
  if (parents.empty() || !std::ranges::all_of(parents, has_column)) return {};

  const auto count = static_cast<std::size_t>(family.settings());
  std::vector<bool> is_missing(count), is_observed(count);
  const auto note = [&](const Batch& rows) {
    for_each_setting(rows, parents, family.child, [&](std::size_t setting, bool has_value) {
      (has_value ? is_observed : is_missing)[setting] = true;
    });
  };
  const FamilyData complete = data.complete_data(family.child.node);
  if (!complete.counts.empty()) note(rows_of_counts(family, complete.counts));
  std::ranges::for_each(complete.rows, note);
  std::ranges::for_each(data.incomplete, note);
  UnobservedSettings found{family.child.node};
  for (std::size_t setting = 0; setting < count; ++setting) {
    const bool is_summed = complete.sums != nullptr && complete.sums->of_case(setting).weight() > 0;
    if (is_missing[setting] && !is_observed[setting] && !is_summed) found.settings.push_back(setting);
  }
  if (found.settings.empty()) return {};

  std::vector<State> first(parents.size());
  for (std::size_t i = 0; i < found.settings[0]; ++i) next_setting(first, parents);
  const std::size_t others = found.settings.size() - 1;
  found.remark = fmt::format("{} is missing in every row with {}{}, so its numbers there are unreliable",
                             name_source(family.child.name), setting_text(first, parents),
                             others > 0 ? ", or with " + counted(others, "other setting") : "");
  return found;
}

}  // namespace

std::vector<UnobservedSettings> unobserved_settings(const Network& network, const FitPlan& plan,
                                                    const TrainingData& data) {
  std::vector<bool> has_gaps(network.size());
  for (std::size_t i = 0; i < data.notes.columns.size(); ++i)
    has_gaps[data.notes.columns[i].node] = data.notes.gaps[i] > 0 && data.notes.gaps[i] < data.notes.rows;
  std::vector<UnobservedSettings> all;
  for (const FitGroup& group : plan.groups) {
    // Other forms, and shared tables, borrow strength from elsewhere.
    const Node node = group.nodes[0];
    if (group.nodes.size() > 1 || !has_gaps[node]) continue;
    if (!group.is_table && network.conditional(node)->form() != "gaussian") continue;
    if (UnobservedSettings found = find_settings(network.family(node), data); !found.settings.empty())
      all.push_back(std::move(found));
  }
  return all;
}

}  // namespace bn
