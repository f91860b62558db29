#include "inference/exact/row_groups.hpp"

#include <algorithm>
#include <bit>

#include "graph/node_sets.hpp"
#include "inference/exact/inputs.hpp"
#include "network/batch_rows.hpp"

namespace bn::exact {
namespace {

using Column = RowJob::Column;

constexpr std::size_t most_kept_steps = 200'000;  // about 30 MB of plans
constexpr std::size_t most_scheduled_steps = 20'000;

std::size_t lanes_for(const Plan& plan) {
  const double cells_per_step = plan.work / static_cast<double>(plan.steps.size());
  // Large steps fill vectors by themselves, and lanes would only push their tables out of the cache.
  if (cells_per_step > 256 && plan.arena_cells > 65536) return 1;
  const double lanes = std::min(std::max(16.0, 4096 / cells_per_step), 4e6 / plan.arena_cells);
  return lanes < 4 ? 1 : std::min(most_lanes, std::bit_floor(static_cast<std::size_t>(lanes)));
}

/// Finds the connected sets of hidden variables, row after row.
class GapSplitter {
 public:
  explicit GapSplitter(const RowJob& job)
      : job_(job),
        has_factor_(job.network.size()),
        leaders_(job.network.size(), none),
        is_hidden_(leaders_.size()) {
    for (const Node node : job.relevant) has_factor_[node] = job.network.conditional(node) != nullptr;
  }

  /// `gaps` has the children first. Calls visit(key) for each set.
  void split(NodeSpan gaps, auto&& visit) {
    families_.clear();
    for (const Node node : gaps) {
      has_factor_[node] = is_hidden_[node] = matters(node);
      if (!is_hidden_[node]) continue;
      require_summable(job_.network, node);
      enter(node, node);
      for (const Node child : job_.network.graph().children(node)) {
        if (has_factor_[child]) enter(child, node);
      }
    }
    entries_.clear();
    for (const Node node : families_) {
      entries_.push_back(std::uint64_t{leader_of(node)} << 32 |
                         (4 * node + (is_hidden_[node] ? hidden : observed)));
    }
    std::ranges::sort(entries_);
    for (std::size_t i = 0; i < entries_.size();) {
      key_.clear();
      for (const auto leader = entries_[i] >> 32; i < entries_.size() && entries_[i] >> 32 == leader; ++i) {
        key_.push_back(static_cast<std::uint32_t>(entries_[i]));
      }
      visit(key_);
    }
    for (const Node node : families_) leaders_[node] = none;
    for (const Node node : gaps) {
      is_hidden_[node] = false;
      has_factor_[node] = job_.network.conditional(node) != nullptr;
    }
  }

 private:
  bool matters(Node node) const {
    return job_.is_target[node] || (job_.is_wanted[node] && job_.network.domain(node).is_discrete()) ||
           std::ranges::any_of(job_.network.graph().children(node),
                               [&](Node child) { return has_factor_[child]; });
  }

  Node leader_of(Node family) {
    while (leaders_[family] != family) family = leaders_[family] = leaders_[leaders_[family]];
    return family;
  }

  /// Joins a family to that of one of its hidden members.
  void enter(Node family, Node member) {
    if (leaders_[family] == none) {
      leaders_[family] = family;
      families_.push_back(family);
    }
    leaders_[leader_of(family)] = leader_of(member);
  }

  const RowJob& job_;
  std::vector<char> has_factor_;
  Nodes leaders_, families_;
  std::vector<char> is_hidden_;
  std::vector<std::uint64_t> entries_;
  GroupKey key_;
};

}  // namespace

RowJob::RowJob(const Network& network, const Batch& rows, NodeSpan targets, const std::vector<bool>& wanted)
    : network(network),
      targets(targets.begin(), targets.end()),
      variables(network.variables(rows.nodes())),
      is_target(membership(network.size(), targets)),
      is_wanted(wanted),
      is_relevant(network.size()),
      columns(network.size(), Column::empty),
      wants_families(std::ranges::contains(wanted, true)) {
  is_wanted.resize(network.size());
  const Nodes order = network.graph().topological_order();
  for (auto node = order.rbegin(); node != order.rend(); ++node) {
    const std::size_t gaps = rows.has(*node) ? count_gaps(rows, network.variable(*node)) : rows.rows();
    if (gaps < rows.rows()) columns[*node] = gaps == 0 ? Column::complete : Column::gappy;
    const bool is_asked = is_target[*node] || (is_wanted[*node] && network.domain(*node).is_discrete());
    if (columns[*node] == Column::empty && !is_asked && !is_relevant[*node]) continue;
    is_relevant[*node] = true;
    relevant.push_back(*node);
    touched_per_row += static_cast<double>(gaps * (1 + network.graph().children(*node).size())) /
                       static_cast<double>(rows.rows());
    if (!network.conditional(*node)) continue;
    network.usable_conditional(*node);
    for (const Node parent : network.graph().parents(*node)) is_relevant[parent] = true;
  }
  std::ranges::reverse(relevant);
}

GroupKey key_for_all_rows(const RowJob& job) {
  const Network& network = job.network;
  const auto is_hidden = [&](Node node) {
    return job.columns[node] != Column::complete && network.domain(node).is_discrete();
  };
  GroupKey key;
  for (const Node node : job.relevant) {
    if (job.columns[node] != Column::complete) {
      if (!network.conditional(node)) return {};
      // A gap in a real leaf merely drops its factor.
      const auto is_relevant = [&](Node child) { return job.is_relevant[child]; };
      const bool is_leaf =
          !job.is_target[node] && std::ranges::none_of(network.graph().children(node), is_relevant);
      if (!is_hidden(node) && !is_leaf) return {};
    }
    if (is_hidden(node)) {
      key.push_back(4 * node + (job.columns[node] == Column::empty ? hidden : hidden_in_some_rows));
    } else if (network.conditional(node) && std::ranges::any_of(network.graph().parents(node), is_hidden)) {
      key.push_back(4 * node + observed);
    }
  }
  std::ranges::sort(key);
  return key;
}

std::vector<Group> group_by_gaps(const RowJob& job, const Batch& rows) {
  if (job.touched_per_row == 0) return {};
  std::vector<Nodes> gaps(rows.rows());
  for (auto node = job.relevant.rbegin(); node != job.relevant.rend(); ++node) {
    if (job.columns[*node] == Column::complete) continue;
    const GapTest is_gap(rows, job.network.variable(*node));
    for (std::size_t row = 0; row < gaps.size(); ++row) {
      if (!is_gap(row)) continue;
      gaps[row].reserve(16);
      gaps[row].push_back(*node);
    }
  }
  std::vector<Group> groups;
  std::unordered_map<GroupKey, std::size_t, NodesHash> numbers;
  GapSplitter splitter(job);
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    splitter.split(gaps[row], [&](const GroupKey& key) {
      const auto [entry, is_new] = numbers.try_emplace(key, groups.size());
      if (is_new) groups.push_back({key});
      groups[entry->second].rows.push_back(row);
    });
  }
  return groups;
}

Factors factors_of(const RowJob& job, const GroupKey& key) {
  Nodes hidden_nodes;
  hidden_nodes.reserve(key.size());
  for (const std::uint32_t entry : key) {
    if (entry % 4 != observed) hidden_nodes.push_back(entry / 4);
  }
  Factors factors(job.network, std::move(hidden_nodes));
  for (const std::uint32_t entry : key) {
    factors.add_conditional(*job.network.conditional(entry / 4), !job.is_wanted[entry / 4]);
    if (entry % 4 == hidden_in_some_rows) factors.add_cell(entry / 4);
  }
  return factors;
}

void GroupPlans::start(const RowJob& job) {
  if (targets_ == job.targets && wanted_ == job.is_wanted) return;
  plans_.clear();
  steps_ = 0;
  targets_ = job.targets;
  wanted_ = job.is_wanted;
}

std::shared_ptr<const GroupPlan> GroupPlans::find(const RowJob& job, const GroupKey& key, double runs,
                                                  bool may_recur, const Context& context) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = plans_.find(key); found != plans_.end()) return found->second;
  }
  const auto made = std::make_shared<GroupPlan>(GroupPlan{factors_of(job, key)});
  Goal goal{.runs = runs};
  for (std::size_t i = 0; i < job.targets.size(); ++i) {
    if (const Node variable = made->factors.variable_of(job.targets[i]); variable != none) {
      goal.marginals.push_back(variable);
      made->targets.push_back(i);
    }
  }
  for (Index index = 0; index < made->factors.size(); ++index) {
    const Factor& factor = made->factors[index];
    if (factor.source != Factor::Source::cell && job.is_wanted[factor.node]) goal.posteriors.push_back(index);
  }
  made->plan = make_plan(made->factors, goal, context);
  made->lanes = lanes_for(made->plan);
  if (runs > 2.0 * static_cast<double>(made->lanes) && made->plan.steps.size() <= most_scheduled_steps) {
    made->schedule = schedule_of(made->plan, made->lanes);
  }
  made->wanted_factors = std::move(goal.posteriors);
  if (!may_recur) return made;
  const std::lock_guard lock(mutex_);
  if (steps_ < most_kept_steps || plans_.empty()) {
    steps_ += made->plan.steps.size() + 10;
    plans_.emplace(key, made);
  }
  return made;
}

}  // namespace bn::exact
