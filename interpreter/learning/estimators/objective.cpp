#include "learning/estimators/objective.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "network/batch_rows.hpp"
#include "network/conditionals/scalar.hpp"
#include "support/dense.hpp"

namespace bn {
namespace {

constexpr std::size_t most_shares = 8;
constexpr std::size_t least_share_rows = 2048;

// A longer program would run on too few rows at a time.
constexpr std::size_t most_joint_jobs = 64;

/// Batches whose parents have the same values have the same key.
using Key = std::tuple<Nodes, std::size_t, std::vector<double>>;

Key key_of(const Family& family, const Batch& rows) {
  std::vector<double> ends;
  for (const Variable& parent : family.parents) {
    for (const std::size_t row : {std::size_t{0}, rows.rows() - 1})
      ends.push_back(rows.value(parent.node, row));
  }
  return {family.parent_nodes(), rows.rows(), std::move(ends)};
}

bool have_same_parents(const Family& family, const Batch& a, const Batch& b) {
  return &a == &b || std::ranges::all_of(family.parents, [&](const Variable& parent) {
    return parent.domain->is_discrete() ? std::ranges::equal(a.states(parent.node), b.states(parent.node))
                                        : std::ranges::equal(a.reals(parent.node), b.reals(parent.node));
  });
}

Gradient zeros_like(std::span<const ParameterPtr> blocks) {
  Gradient gradient;
  for (const ParameterPtr& block : blocks) gradient.emplace_back(block->values.size());
  return gradient;
}

}  // namespace

Objective::Objective(std::span<const Job> jobs, const Packing& packing, const Context& context)
    : jobs_(jobs), packing_(packing), context_(context) {
  for (const Job& job : jobs) rows_ += row_count(job.rows);
  plan_tasks();
  shares_ = std::clamp<std::size_t>(std::min(rows_ / least_share_rows, tasks_.size()), 1, most_shares);
}

void Objective::plan_tasks() {
  std::map<Key, std::size_t> open_tasks;
  for (std::size_t job = 0; job < jobs_.size(); ++job) {
    const Family& family = jobs_[job].conditional->family();
    const bool can_join = dynamic_cast<const Formulaic*>(jobs_[job].conditional.get()) != nullptr;
    for (const Batch& rows : jobs_[job].rows) {
      if (rows.rows() == 0) continue;
      std::size_t index = tasks_.size();
      if (can_join) {
        std::size_t& open = open_tasks.try_emplace(key_of(family, rows), index).first->second;
        const bool joins = open < index &&
                           (tasks_[open].jobs.size() < most_joint_jobs || tasks_[open].jobs.back() == job) &&
                           have_same_parents(family, *tasks_[open].pieces[0].rows, rows);
        index = open = joins ? open : index;
      }
      Task& task = index < tasks_.size() ? tasks_[index] : tasks_.emplace_back();
      task.pieces.push_back({job, &rows});
      if (task.jobs.empty() || task.jobs.back() != job) task.jobs.push_back(job);
    }
  }
  for (Task& task : tasks_) {
    if (task.pieces.size() == 1) continue;
    auto found = joints_.find(task.jobs);
    if (found == joints_.end()) found = joints_.emplace(task.jobs, joint_of(task.jobs)).first;
    task.joint = &found->second;
  }
}

Objective::Joint Objective::joint_of(std::span<const std::size_t> jobs) const {
  std::vector<Expression> outputs;
  std::vector<std::size_t> first_outputs;
  std::unordered_map<const Parameter*, ParameterPtr> present;
  for (const std::size_t job : jobs) {
    const auto& conditional = static_cast<const Formulaic&>(*jobs_[job].conditional);
    first_outputs.push_back(outputs.size());
    for (const CompiledArguments::Item& item : conditional.arguments()) outputs.push_back(item.expression);
    for (std::size_t slot = 0; slot < conditional.parameters().size(); ++slot)
      present.emplace(conditional.written_parameters()[slot].get(), conditional.parameters()[slot]);
  }
  std::vector<ParameterPtr> blocks;
  Program program(outputs, blocks);
  for (ParameterPtr& block : blocks) block = present.at(block.get());
  return {std::move(program), std::move(blocks), std::move(first_outputs)};
}

std::vector<ConditionalPtr> Objective::with_blocks(const Replacements& blocks) const {
  std::vector<ConditionalPtr> conditionals;
  for (const Job& job : jobs_) conditionals.push_back(blocks.apply(job.conditional));
  return conditionals;
}

void Objective::add_packed(std::span<const ParameterPtr> blocks, const Gradient& gradient,
                           std::span<double> sums) const {
  for (std::size_t slot = 0; slot < gradient.size(); ++slot) {
    if (const auto offset = packing_.offset(blocks[slot]))
      add_scaled(gradient[slot].data(), 1, sums.data() + *offset, gradient[slot].size());
  }
}

double Objective::add_piece(std::size_t job, const Conditional& conditional, const Batch& rows,
                            std::span<double> sums) const {
  Gradient gradient = zeros_like(conditional.parameters());
  const double total = conditional.add_gradient(rows, gradient);
  add_packed(jobs_[job].conditional->parameters(), gradient, sums);
  return total;
}

double Objective::add_joint(const Task& task, const Replacements& blocks, std::span<double> sums) const {
  std::vector<ParameterPtr> parameters;
  for (const ParameterPtr& block : task.joint->blocks) parameters.push_back(blocks[block]);
  Gradient gradient = zeros_like(parameters);
  double total = 0;
  for (Evaluation block(task.joint->program, parameters, *task.pieces[0].rows); block.next();) {
    std::size_t member = 0;
    for (const auto& [job, rows] : task.pieces) {
      if (task.jobs[member] != job) ++member;
      total += static_cast<const Formulaic&>(*jobs_[job].conditional)
                   .add_slopes(block, task.joint->first_outputs[member], *rows);
    }
    block.add_gradient(gradient);
  }
  add_packed(task.joint->blocks, gradient, sums);
  return total;
}

double Objective::cost(std::span<const double> values, std::span<double> derivatives) const {
  std::vector<std::vector<double>> sums(shares_, std::vector<double>(values.size() + 1));
  try {
    const Replacements blocks = packing_.scatter(values);
    const std::vector<ConditionalPtr> conditionals = with_blocks(blocks);
    parallel_for(context_, shares_, [&](std::size_t share, std::size_t) {
      for (std::size_t i = share; i < tasks_.size(); i += shares_) {
        const auto [job, rows] = tasks_[i].pieces[0];
        sums[share].back() += tasks_[i].joint != nullptr
                                  ? add_joint(tasks_[i], blocks, sums[share])
                                  : add_piece(job, *conditionals[job], *rows, sums[share]);
      }
    });
  } catch (const BadArgument&) {
    return infinite;
  }
  std::ranges::fill(derivatives, 0.0);
  double total = packing_.penalty(values, derivatives);
  for (const std::vector<double>& sum : sums) {
    for (std::size_t cell = 0; cell < values.size(); ++cell) derivatives[cell] -= sum[cell];
    total -= sum.back();
  }
  // An infinite slope is at the edge of the possible too, as for a 0 under Gamma(1, 1).
  return std::isfinite(total) && find_outside(derivatives, Bounds::any) == nullptr ? total : infinite;
}

double Objective::cost(std::span<const double> values) const {
  std::vector<double> derivatives(values.size());
  return cost(values, derivatives);
}

std::vector<double> Objective::information(std::span<const double> values) const {
  const std::size_t size = values.size();
  if (size > most_whitened_parameters) {
    double weight = 0;
    for (const Job& job : jobs_) weight += total_weight(job.rows);
    return std::vector<double>(size, weight);
  }
  const std::vector<ConditionalPtr> conditionals = with_blocks(packing_.scatter(values));
  const std::size_t stride = rows_ / (200 + 20 * size) | 1;
  std::vector<double> matrix(size * size), slopes(size);
  std::size_t row = 0;
  for (std::size_t job = 0; job < jobs_.size(); ++job) {
    Batch single(conditionals[job]->family(), 1);
    for (const Batch& batch : jobs_[job].rows) {
      for (; row < batch.rows(); row += stride) {
        const double weight = row_weight(batch, row) * static_cast<double>(stride);
        if (weight == 0) continue;
        for (const Node node : single.nodes()) single.set(node, 0, batch.value(node, row));
        std::ranges::fill(slopes, 0.0);
        add_piece(job, *conditionals[job], single, slopes);
        packing_.to_free_derivatives(values, slopes);
        for (std::size_t i = 0; i < size; ++i)
          add_scaled(slopes.data(), weight * slopes[i], &matrix[i * size], i + 1);
      }
      row -= batch.rows();
    }
  }
  for (std::size_t cell = 0; cell < size; ++cell) {
    double& diagonal = matrix[cell * size + cell];
    diagonal += 1e-6 * diagonal + (packing_.is_bounded(cell) || diagonal < 1e-100 ? 1 : packing_.l2_at(cell));
  }
  return matrix;
}

}  // namespace bn
