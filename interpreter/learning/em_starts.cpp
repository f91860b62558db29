#include "learning/em_starts.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "learning/maximise.hpp"

namespace bn {

bool has_numbers(const Network& network, const FitGroup& group) {
  return std::ranges::all_of(group.nodes,
                             [&](Node node) { return network.conditional(node)->has_numbers(); });
}

void start_from_known_cells(Network& network, std::span<const FitGroup> groups, const FitPlan& plan,
                            const TrainingData& data, const FitOptions& options, const Context& context) {
  std::vector<FamilyRecord> records(network.size());
  std::vector<FitGroup> known;
  for (const FitGroup& group : groups) {
    if (has_numbers(network, group)) continue;
    bool has_enough = true;
    for (const Node node : group.nodes) {
      if (!plan.is_informed[node]) continue;
      const Family& family = network.conditional(node)->family();
      Batch batch = data.known_rows(family);
      const std::size_t count = batch.rows() + data.notes.rows - data.incomplete_lines.size();
      has_enough = has_enough && count > (group.is_table ? 0 : 2 * (family.parents.size() + 2));
      records[node] = data.complete_record(family);
      records[node].add(family, std::move(batch), context);
    }
    if (has_enough) known.push_back(group);
  }
  FitOptions smoothed = options;
  smoothed.iterations.reset();
  smoothed.prior.smoothing = std::max(options.prior.smoothing, 0.5);
  maximise(
      network, known, plan, [&](Node node) { return records[node].data(); }, smoothed, std::nullopt, context);
}

void start_at_random(Network& network, std::span<const FitGroup> groups, const FitPlan& plan,
                     const Batch& rows, bool replaces, Random& random) {
  for (const FitGroup& group : groups) {
    if (!replaces && has_numbers(network, group)) continue;
    std::vector<ConditionalPtr> conditionals;
    for (const Node node : group.nodes) conditionals.push_back(network.conditional(node));
    for (ConditionalPtr& conditional : initialise(conditionals, plan.frozen, rows, replaces, random)) {
      network.set_conditional(std::move(conditional));
    }
  }
}

void soften_tables(Network& network, std::span<const FitGroup> groups) {
  constexpr double uniform_share = 0.01;
  for (const FitGroup& group : groups) {
    if (!group.is_table) continue;
    const auto old = network.conditional(group.nodes[0])->stored_table();
    const auto states = static_cast<double>(network.domain(group.nodes[0]).size());
    std::vector<double> cells(old.begin(), old.end());
    for (double& p : cells) p = (1 - uniform_share) * p + uniform_share / states;
    set_table(network, group, std::move(cells));
  }
}

bool has_twin_states(const Network& network, NodeSpan hidden, const FitPlan& plan, const Batch& data) {
  constexpr std::size_t probes = 32;
  Batch rows(network.variables(), probes);
  Random random(default_seed);
  for (const Node node : network.graph().topological_order()) {
    if (!plan.is_informed[node]) continue;
    network.conditional(node)->sample(rows, random);

    // The data's values are preferred, since a drawn one may be a bad argument to a child.
    for (std::size_t row = 0; row < probes && data.has(node); ++row) {
      const double value = data.value(node, row * data.rows() / probes);
      if (!std::isnan(value)) rows.set(node, row, value);
    }
  }
  for (const Node node : hidden) {
    std::vector<double> drawn(probes);
    for (std::size_t row = 0; row < probes; ++row) drawn[row] = rows.value(node, row);
    const Domain& domain = network.domain(node);
    const auto [least, most] = std::ranges::minmax(drawn);
    std::set<std::vector<double>> seen;
    for (std::size_t i = 0; i < (domain.is_discrete() ? domain.size() : 2); ++i) {
      rows.fill(node, domain.is_discrete() ? static_cast<double>(i) : i == 0 ? least : most);
      std::vector<double> effects;
      for (const Node child : network.graph().children(node)) {
        if (!plan.is_informed[child]) continue;
        effects.resize(effects.size() + probes);
        network.conditional(child)->log_density(rows, std::span(effects).last(probes));
      }
      const bool rules_some_out = std::ranges::count(effects, -HUGE_VAL) > 0;
      if (!rules_some_out && !seen.insert(std::move(effects)).second) return true;
    }
    for (std::size_t row = 0; row < probes; ++row) rows.set(node, row, drawn[row]);
  }
  return false;
}

}  // namespace bn
