#include "inference/exact/row_chunk.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>

#include "inference/batches.hpp"
#include "network/batch_rows.hpp"
#include "network/conditionals/table.hpp"

namespace bn::exact {
namespace {

using Column = RowJob::Column;

constexpr double most_tabulated = 1 << 22;  // cells of computed conditionals in a chunk of several rows
constexpr double large_arena = 1 << 24;     // cells
constexpr std::size_t small_group = 6;      // families

std::vector<std::size_t> range_of(std::size_t first, std::size_t count) {
  std::vector<std::size_t> rows(count);
  std::ranges::iota(rows, first);
  return rows;
}

/// A few hundred rows. A family that has no gap in a row adds its own term there, and is counted as it is;
/// the others go through their groups' plans.
class Chunk {
 public:
  Chunk(RowWork& work, std::size_t first, std::size_t count)
      : work_(work),
        job_(work.job),
        network_(job_.network),
        first_(first),
        count_(count),
        rows_(job_.variables, 0),
        logs_(work.log_likelihood.subspan(first, count)),
        is_in_common_plan_(network_.size()) {
    append_rows(rows_, work.rows, job_.variables, first, count);
    rows_.weights.resize(count, 1);
    for (const std::uint32_t entry : work.common_key) is_in_common_plan_[entry / 4] = true;
    if (work.common_plan) {
      groups_.push_back({{}, range_of(0, count)});
    } else {
      groups_ = group_by_gaps(job_, rows_);
    }
    for (const Node node : job_.relevant) {
      if (network_.conditional(node) && network_.conditional(node)->stored_table().empty())
        computed_.push_back(node);
    }
    if (computed_.empty()) return;
    for (const Group& group : groups_) plans_.push_back(plan_for(group));
  }

  /// At most; the rows' real gaps may be fewer.
  double tabulated_cells() const {
    double cells = 0;
    for_each_computed([&](Index factor, Node, const Group& group, const Plan& plan) {
      cells += plan.tables[factor].cells * static_cast<double>(group.rows.size());
    });
    return cells;
  }

  void solve(Run& run, Gathered& gathered) {
    work_.context.require_memory(2 * sizeof(double) * tabulated_cells(), "exact inference on one row");
    tabulate_computed();
    write_observed_targets();
    const std::vector<double> counts_before = gathered.counts;
    run_all(run, gathered);
    bool has_impossible_row = false;
    for (std::size_t row = 0; row < count_; ++row) {
      if (logs_[row] > -INFINITY) continue;
      has_impossible_row = true;
      rows_.weights[row] = 0;
      for (std::vector<double>& out : work_.posteriors) {
        for (std::size_t cell = first_ + row; cell < out.size(); cell += work_.rows.rows()) out[cell] = NAN;
      }
    }
    if (!job_.wants_families) return;
    if (has_impossible_row) {
      // Its other parts were counted before that was known.
      gathered.counts = counts_before;
      run_all(run, gathered);
    }
    for (const Node node : computed_) {
      if (job_.is_wanted[node]) add_completed(node, gathered);
    }
  }

 private:
  /// One row's large set of gaps is seldom met again, except by EM, which comes back to the same rows.
  std::shared_ptr<const GroupPlan> plan_for(const Group& group) const {
    if (work_.common_plan) return work_.common_plan;
    const bool may_recur = job_.wants_families || group.rows.size() > 1 || group.key.size() <= small_group;
    return work_.plans.find(job_, group.key, 1, may_recur, work_.context);
  }

  void for_each_computed(auto&& visit) const {
    for (std::size_t group = 0; group < plans_.size(); ++group) {
      const Factors& factors = plans_[group]->factors;
      for (Index factor = 0; factor < factors.size(); ++factor) {
        if (factors[factor].source != Factor::Source::computed) continue;
        visit(factor, factors[factor].node, groups_[group], plans_[group]->plan);
      }
    }
  }

  /// A target's own cell is its posterior. Where that is empty, a plan will write over this.
  void write_observed_targets() {
    const std::size_t stride = work_.rows.rows(), count = count_;
    for (std::size_t i = 0; i < job_.targets.size(); ++i) {
      const Node target = job_.targets[i];
      if (!rows_.has(target)) continue;
      double* out = work_.posteriors[i].data() + first_;
      if (!network_.domain(target).is_discrete()) {
        std::ranges::copy(rows_.reals(target), out);
        std::fill_n(out + stride, count, 0);
        continue;
      }
      const State* const states = rows_.states(target).data();
      for (State state = 0; state < network_.domain(target).size(); ++state, out += stride) {
        for (std::size_t row = 0; row < count; ++row) out[row] = static_cast<int>(states[row] == state);
      }
    }
  }

  /// Flags the rows in which the node's family has a gap or belongs to the common plan. Returns their number.
  std::size_t mark_planned(Node node) {
    is_planned_.assign(count_, is_in_common_plan_[node]);
    const auto mark = [&, flags = is_planned_.data(), count = count_](Node member) {
      if (job_.columns[member] == Column::complete) return;
      if (job_.columns[member] == Column::empty) {
        std::fill_n(flags, count, 1);
      } else if (network_.domain(member).is_discrete()) {
        const State* const states = rows_.states(member).data();
        for (std::size_t row = 0; row < count; ++row) flags[row] |= states[row] == no_state;
      } else {
        const double* const reals = rows_.reals(member).data();
        for (std::size_t row = 0; row < count; ++row) flags[row] |= std::isnan(reals[row]);
      }
    };
    if (is_in_common_plan_[node]) return count_;
    mark(node);
    std::ranges::for_each(network_.graph().parents(node), mark);
    return std::ranges::count(is_planned_, 1);
  }

  void tabulate_computed() {
    if (computed_.empty()) return;
    tabulations_.resize(network_.size());
    completion_weights_.resize(network_.size());
    for_each_computed([&](Index, Node node, const Group& group, const Plan&) {
      tabulations_[node].rows.append_range(group.rows);
    });
    for (const Node node : computed_) {
      work_.context.check();
      Tabulation& table = tabulations_[node];
      if (mark_planned(node) == 0) {
        table = {range_of(0, count_), range_of(0, count_), std::vector<double>(count_)};
        network_.conditional(node)->log_density(rows_, table.values);
        continue;
      }
      for (std::size_t row = 0; row < count_; ++row) {
        if (!is_planned_[row]) table.rows.push_back(row);
      }
      table = tabulate(*network_.conditional(node), rows_, table.rows, work_.context);
    }
  }

  void run_all(Run& run, Gathered& gathered) {
    std::ranges::fill(logs_, 0);
    products_.assign(count_, 1);
    for (const Node node : computed_) {
      if (job_.is_wanted[node]) completion_weights_[node].assign(tabulations_[node].values.size(), 0);
    }
    for (const Node node : job_.relevant) {
      if (!network_.conditional(node) || mark_planned(node) == count_) continue;
      network_.conditional(node)->stored_table().empty() ? add_computed(node) : add_stored(node, gathered);
    }
    Inputs inputs(network_, rows_, work_.context, tabulations_);
    for (std::size_t group = 0; group < groups_.size(); ++group) {
      const auto planned = plans_.empty() ? plan_for(groups_[group]) : plans_[group];
      if (planned->plan.arena_cells < large_arena) {
        run_group(groups_[group], *planned, inputs, run, gathered);
        continue;
      }
      const std::lock_guard lock(work_.large_run);
      Run own(work_.context);
      run_group(groups_[group], *planned, inputs, own, gathered);
    }
    for (std::size_t row = 0; row < count_; ++row) logs_[row] += std::log(products_[row]);
  }

  /// Logarithms are slow, so they wait until a product nears the end of the range of doubles.
  void multiply(std::size_t row, double factor) {
    const double product = products_[row] * factor;
    if (product > 1e-280 && product < 1e280) {
      products_[row] = product;
    } else {
      logs_[row] += std::log(std::exchange(products_[row], 1)) + std::log(factor);
    }
  }

  void add_stored(Node node, Gathered& gathered) {
    const std::vector<std::uint32_t> settings = setting_numbers(network_.conditional(node)->family(), rows_);
    const State* const states = rows_.states(node).data();
    const std::size_t width = network_.domain(node).size();
    const double* const table = network_.conditional(node)->stored_table().data();
    double* const counts = job_.is_wanted[node] ? &gathered.counts[work_.count_starts[node]] : nullptr;
    for (std::size_t row = 0; row < count_; ++row) {
      if (is_planned_[row]) continue;
      const std::size_t cell = settings[row] * width + states[row];
      multiply(row, table[cell]);
      if (counts != nullptr) counts[cell] += rows_.weights[row];
    }
  }

  void add_computed(Node node) {
    const Tabulation& table = tabulations_[node];
    for (std::size_t row = 0; row < count_; ++row) {
      if (is_planned_[row]) continue;
      logs_[row] += table.values[table.starts[row]];
      if (job_.is_wanted[node]) completion_weights_[node][table.starts[row]] = rows_.weights[row];
    }
  }

  void run_group(const Group& group, const GroupPlan& planned, Inputs& inputs, Run& run, Gathered& gathered) {
    const Plan& plan = planned.plan;
    // Numbers that the factors hold themselves may be those of an earlier network.
    std::optional<Factors> fresh;
    if (planned.factors.has_own_numbers())
      fresh = factors_of(job_, work_.common_plan ? work_.common_key : group.key);
    const Factors& factors = fresh ? *fresh : planned.factors;
    for (std::size_t start = 0; start < group.rows.size(); start += planned.lanes) {
      work_.context.check();
      const Rows lanes = Rows(group.rows).subspan(start, std::min(planned.lanes, group.rows.size() - start));
      inputs.select(factors, plan, lanes);
      run.execute(inputs, lanes.size() == planned.lanes ? planned.schedule : std::span<const Loops>());
      std::array<double, most_lanes> weights;
      for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        const Total& total = run.total(lane);
        logs_[lanes[lane]] += total.mass.exponent * std::numbers::ln2 + total.log_scale;
        multiply(lanes[lane], total.mass.mantissa);
        weights[lane] = rows_.weights[lanes[lane]];
      }
      for (std::size_t i = 0; i < plan.marginals.size(); ++i) {
        std::vector<double>& out = work_.posteriors[planned.targets[i]];
        const double* p = run.output(plan.marginals[i]);
        for (std::size_t column = first_; column < out.size(); column += work_.rows.rows()) {
          for (const std::size_t row : lanes) out[column + row] = *p++;
        }
      }
      for (std::size_t i = 0; i < plan.posteriors.size(); ++i) {
        const Index factor = planned.wanted_factors[i];
        const Node node = factors[factor].node;
        const double* const posterior = run.output(plan.posteriors[i]);
        if (factors[factor].source == Factor::Source::stored) {
          inputs.add_counts(factor, posterior, weights, &gathered.counts[work_.count_starts[node]]);
        } else {
          inputs.weigh_completions(factor, posterior, weights, completion_weights_[node].data());
        }
      }
    }
  }

  void add_completed(Node node, Gathered& gathered) {
    const std::vector<Variable> members = members_of(network_.conditional(node)->family());
    const Completions completions(members, rows_, tabulations_[node].rows);
    work_.context.require_memory(static_cast<double>(completions.size() * members.size() * sizeof(double)),
                                 "filling the gaps in every possible way");
    Batch batch(members, completions.size());
    completions.fill(batch, 0);
    batch.weights = std::move(completion_weights_[node]);
    batch = weighty_rows(std::move(batch));
    if (batch.rows() > 0) gathered.completed.emplace_back(node, std::move(batch));
  }

  RowWork& work_;
  const RowJob& job_;
  const Network& network_;
  std::size_t first_, count_;
  Batch rows_;
  std::span<double> logs_;
  std::vector<bool> is_in_common_plan_;
  std::vector<Group> groups_;
  std::vector<std::shared_ptr<const GroupPlan>> plans_;  // empty unless tabulating needs them all first
  Nodes computed_;
  std::vector<Tabulation> tabulations_;                  // by node
  std::vector<std::vector<double>> completion_weights_;  // by node
  std::vector<std::uint8_t> is_planned_;
  std::vector<double> products_;
};

}  // namespace

void solve_chunk(RowWork& work, std::size_t first, std::size_t count, Run& run, Gathered& gathered) {
  if (Chunk chunk(work, first, count); count == 1 || chunk.tabulated_cells() <= most_tabulated) {
    return chunk.solve(run, gathered);
  }
  solve_chunk(work, first, count / 2, run, gathered);
  solve_chunk(work, first + count / 2, count - count / 2, run, gathered);
}

}  // namespace bn::exact
