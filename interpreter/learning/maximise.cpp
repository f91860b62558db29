#include "learning/maximise.hpp"

#include <algorithm>
#include <deque>

#include "network/conditionals/table.hpp"

namespace bn {
namespace {

// Less work than this, as cost_of() counts it, is done before other threads would wake.
constexpr double least_cost_to_share = 1e5;

Estimated estimate_table(Network& network, const FitGroup& group, const std::function<FamilyData(Node)>& data,
                         const TablePrior& prior) {
  const ConditionalPtr first = network.conditional(group.nodes[0]);
  std::vector<double> pooled(table_cells(first->family()));
  for (const Node node : group.nodes) {
    const auto counts = data(node).counts;
    for (std::size_t cell = 0; cell < counts.size(); ++cell) pooled[cell] += counts[cell];
  }
  CountedTable table = table_from_counts(pooled, first->family().child.domain->size(), prior);
  Estimated result{.log_likelihood = table.log_likelihood, .penalty = table.penalty};
  if (table.unseen > 0) result.remarks.push_back(unseen_text(first->family(), table));
  set_table(network, group, std::move(table.cells));
  return result;
}

Estimated estimate_group(const Network& network, const FitGroup& group, const FitPlan& plan,
                         const std::function<FamilyData(Node)>& data, const FitOptions& options,
                         std::optional<Scales> em_scales, const Context& context) {
  std::deque<Batch> settings;
  std::vector<Training> training;
  for (const Node node : group.nodes) {
    const ConditionalPtr& conditional = network.conditional(node);
    auto [counts, rows, sums] = data(node);
    if (!counts.empty()) rows = {&settings.emplace_back(rows_of_counts(conditional->family(), counts)), 1};
    training.push_back({conditional, rows, sums});
  }
  return estimate(training, plan.frozen,
                  {.smoothing = options.prior.smoothing,
                   .l2 = options.l2,
                   .iterations = options.iterations,
                   .seed = options.seed,
                   .refine = em_scales.has_value(),
                   .scales = em_scales.value_or(Scales())},
                  context);
}

/// A rough guess, good enough to share out the threads.
double cost_of(const Network& network, const FitGroup& group, const std::function<FamilyData(Node)>& data) {
  double cost = 0;
  for (const Node node : group.nodes) {
    const Estimator estimator = network.conditional(node)->estimator();
    const double passes = estimator == Estimator::minibatch       ? 500
                          : estimator == Estimator::least_squares ? 1
                                                                  : 20;
    std::size_t rows = data(node).counts.size();
    for (const Batch& batch : data(node).rows) rows += batch.rows();
    cost += passes * static_cast<double>(rows * (1 + network.graph().parents(node).size()));
  }
  return cost;
}

}  // namespace

std::vector<Estimated> maximise(Network& network, std::span<const FitGroup> groups, const FitPlan& plan,
                                const std::function<FamilyData(Node)>& data, const FitOptions& options,
                                std::optional<Scales> em_scales, const Context& context) {
  std::vector<Estimated> estimates(groups.size());
  std::vector<std::pair<double, std::size_t>> by_cost;
  double total_cost = 0;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    context.check();
    if (groups[i].is_table) {
      estimates[i] = estimate_table(network, groups[i], data, options.prior);
    } else {
      total_cost += by_cost.emplace_back(cost_of(network, groups[i], data), i).first;
    }
  }
  std::ranges::sort(by_cost, std::greater());
  Context team = context;
  if (total_cost < least_cost_to_share) team.threads = 1;

  // A group that is more than one thread's share of the work gets all the threads to itself.
  std::span rest = by_cost;
  for (; !rest.empty() && rest[0].first * static_cast<double>(team.threads) > 1.5 * total_cost;
       rest = rest.subspan(1)) {
    estimates[rest[0].second] =
        estimate_group(network, groups[rest[0].second], plan, data, options, em_scales, team);
    total_cost -= rest[0].first;
  }
  Context quiet = team;
  quiet.on_progress = nullptr;
  parallel_for(team, rest.size(), [&](std::size_t i, std::size_t) {
    context.progress("fitting", static_cast<double>(i) / static_cast<double>(rest.size()));
    estimates[rest[i].second] =
        estimate_group(network, groups[rest[i].second], plan, data, options, em_scales, quiet);
  });
  for (const Estimated& estimated : estimates) {
    for (const ConditionalPtr& conditional : estimated.conditionals) network.set_conditional(conditional);
  }
  return estimates;
}

void set_table(Network& network, const FitGroup& group, std::vector<double> cells) {
  const Parameter& old = *network.conditional(group.nodes[0])->parameters()[0];
  const auto block =
      std::make_shared<const Parameter>(Parameter{old.name, old.kind, old.shape, std::move(cells)});
  for (const Node node : group.nodes)
    network.set_conditional(network.conditional(node)->with_parameters({block}));
}

void add_to_report(std::span<const Estimated> estimates, FitReport& report) {
  for (const Estimated& estimated : estimates) {
    if (!estimated.penalty_text.empty() && !std::ranges::contains(report.penalties, estimated.penalty_text)) {
      report.penalties.push_back(estimated.penalty_text);
    }
    report.remarks.append_range(estimated.remarks);
  }
}

}  // namespace bn
