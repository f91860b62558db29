#include "learning/estimators/starts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "learning/estimators/summary.hpp"
#include "network/conditionals/cases.hpp"

namespace bn {
namespace {

/// A cell of the column at random, or nothing where a few tries find none.
std::optional<double> random_cell(const Variable& variable, std::span<const Batch> rows, Random& random) {
  for (int attempt = 0; attempt < 100 && !rows.empty(); ++attempt) {
    const Batch& batch = rows[random.below(rows.size())];
    if (batch.rows() == 0 || !batch.has(variable.node)) continue;
    const double cell = batch.value(variable.node, random.below(batch.rows()));
    if (std::isnan(cell)) continue;
    return variable.domain->is_discrete() ? variable.domain->numbers()[static_cast<State>(cell)] : cell;
  }
  return {};
}

/// Whether the block is in a formula, such as the sd `a + b*X`, that random numbers could take out of its
/// range.
bool is_delicate(const Conditional& conditional, const Parameter& block) {
  const auto* parametric = dynamic_cast<const Parametric*>(&conditional);
  if (parametric == nullptr) return false;
  bool found = false;
  for (const CompiledArguments::Item& item : parametric->arguments()) {
    const Expression::Term& top = item.expression.term();
    const std::string_view name = top.operation != nullptr ? top.operation->name : "";
    const bool is_safe = top.operands.empty() || top.kind == Expression::Term::Kind::slice ||
                         top.kind == Expression::Term::Kind::softmax || name == "exp" || name == "sigmoid" ||
                         name == "softplus";
    if (is_safe || kind_of(item.role.bounds) <= Parameter::Kind::weights) continue;
    for_each_term(item.expression, [&](const Expression::Term& term) {
      found = found || (term.parameter && term.parameter->name == block.name);
    });
  }
  return found;
}

/// Rescales the first layer for inputs x' = (x - mean) / sd, or back.
void move_inputs(LayerBlocks& blocks, std::span<const MeanAndSd> inputs, bool to_raw) {
  double* weight = blocks[blocks.size() / 2].data();
  for (double& bias : blocks[0]) {
    for (const MeanAndSd& input : inputs) {
      if (to_raw) *weight /= input.sd;
      bias += (to_raw ? -input.mean : input.mean) * *weight;
      if (!to_raw) *weight *= input.sd;
      ++weight;
    }
  }
}

/// Makes the outputs those for shift + scale * target.
void move_target(LayerBlocks& blocks, double shift, double scale) {
  std::vector<double>& biases = blocks[blocks.size() / 2 - 1];
  biases = {shift + scale * biases[0], biases[1] + std::log(scale)};
  for (double& weight : std::span(blocks.back()).first(blocks.back().size() / 2)) weight *= scale;
}

}  // namespace

LayerBlocks random_layers(const Architecture& architecture, Random& random) {
  const std::size_t layers = architecture.layers();
  LayerBlocks blocks(2 * layers);
  for (std::size_t layer = 0; layer < layers; ++layer) {
    const std::size_t from = architecture.sizes[layer];
    const bool is_last = layer + 1 == layers;
    blocks[layer].resize(architecture.sizes[layer + 1]);
    blocks[layers + layer].resize(blocks[layer].size() * from);
    // Biases spread the units' bends across the data; without them tanh units could only make odd functions.
    for (double& bias : blocks[layer]) bias = is_last ? 0 : 0.5 * random.normal();
    const double scale = (is_last ? 0.5 : 1.5) / std::sqrt(static_cast<double>(from));
    for (double& weight : blocks[layers + layer]) weight = scale * random.normal();
  }
  return blocks;
}

Scaling::Scaling(const Family& family, std::span<const Batch> rows, Scales scales)
    : inputs(input_spreads(family.parents, rows, scales)) {
  if (!family.child.domain->is_discrete()) target = standardisation(family.child, rows, scales);
}

void Scaling::to_raw(LayerBlocks& blocks) const {
  move_inputs(blocks, inputs, true);
  if (target) move_target(blocks, target->mean, target->sd);
}

void Scaling::to_standard(LayerBlocks& blocks) const {
  if (target) move_target(blocks, -target->mean / target->sd, 1 / target->sd);
  move_inputs(blocks, inputs, false);
}

bool Starter::wants(const ParameterPtr& block) const {
  if (frozen_.contains(block.get()) || blocks_.has(block)) return false;
  return block->values.empty() || scope_ == Scope::all_blocks ||
         (scope_ == Scope::own_blocks && block->name.empty());
}

void Starter::offer(const Parametric& conditional, std::size_t argument, std::vector<double> values) {
  const auto& slot = conditional.arguments()[argument].slot;
  if (slot && wants(conditional.parameters()[*slot]))
    blocks_.set(conditional.parameters()[*slot], std::move(values));
}

ColumnSummary Starter::summary_of(const Variable& variable, std::span<const Batch> rows) {
  auto found = summaries_.find(variable.node);
  if (found == summaries_.end())
    found = summaries_.emplace(variable.node, summarise(variable, rows, rows)).first;
  ColumnSummary summary = found->second;
  if (!scatter_) return summary;
  // Most of the way to one of the rows, which keeps a rate or a share off the edge of its range.
  const std::optional<double> cell = random_cell(variable, rows, random_);
  summary.values.mean = cell ? std::lerp(summary.values.mean, *cell, 0.9) : 0.25 + 0.5 * random_.uniform();
  if (summary.values.mean > 0) summary.logarithms.mean = std::log(summary.values.mean);
  return summary;
}

void Starter::start_regression(const Parametric& regression, std::span<const Batch> rows) {
  const Family& family = regression.family();
  const MeanAndSd child = summary_of(family.child, rows).values;
  double bias = child.mean;
  std::vector<double> weights(family.parents.size());
  for (std::size_t i = 0; scatter_ && i < weights.size(); ++i) {
    const MeanAndSd parent = spread_of(family.parents[i], rows);
    weights[i] = 0.5 * random_.normal() * child.sd / usable_scale(parent) /
                 std::sqrt(static_cast<double>(weights.size()));
    bias -= weights[i] * parent.mean;
  }
  offer(regression, 0, {bias});
  offer(regression, 1, std::move(weights));
  offer(regression, 2, {child.sd});
}

void Starter::start_layers(const Layered& layered, std::span<const Batch> rows) {
  LayerBlocks blocks = random_layers(layered.architecture(), random_);
  if (!scatter_) std::ranges::fill(blocks.back(), 0.0);
  for (double& bias : blocks[blocks.size() / 2 - 1]) bias = scatter_ ? 0.3 * random_.normal() : 0;
  Scaling(layered.family(), rows).to_raw(blocks);
  for (std::size_t i = 0; i < blocks.size(); ++i) offer(layered, i, std::move(blocks[i]));
}

void Starter::start_by_kind(const Conditional& conditional) {
  const std::vector<CellRun> runs = constrained_cells(conditional);
  for (std::size_t slot = 0; slot < conditional.parameters().size(); ++slot) {
    const ParameterPtr& block = conditional.parameters()[slot];
    if (!wants(block)) continue;
    std::vector<double> values(cell_count(block->shape));
    const double scale = block->shape.empty() ? 0.1 : 1 / std::sqrt(static_cast<double>(block->shape.back()));
    for (double& value : values) value = scale * random_.normal();
    if (is_delicate(conditional, *block)) {
      for (double& value : values) value = 0.25 + 0.5 * random_.uniform();
      if (!block->values.empty()) values = block->values;
    }
    for (const CellRun& run : runs) {
      if (run.slot != slot || run.kind == Parameter::Kind::weights) continue;
      // Other conditionals may use the block's other cells in the same way, and free cells can be anything.
      for (double& value : values) value = scatter_ ? 0.1 + 0.8 * random_.uniform() : 0.5;
      const std::size_t width = run.kind == Parameter::Kind::rows ? run.shape.back() : 0;
      for (std::size_t at = width > 0 ? run.first % width : 0; width > 0 && at + width <= values.size();
           at += width) {
        const auto row = std::span(values).subspan(at, width);
        const double sum = std::reduce(row.begin(), row.end());
        for (double& p : row) p /= sum;
      }
      if (width > 0) break;
    }
    blocks_.set(block, std::move(values));
  }
}

void Starter::start(const Conditional& conditional, std::span<const Batch> rows) {
  if (std::ranges::none_of(conditional.parameters(), [&](const ParameterPtr& block) { return wants(block); }))
    return;
  if (const auto* cases = dynamic_cast<const Cases*>(&conditional)) {
    for (const Case& row : cases->cases()) start(*row.conditional, rows);
  } else if (const auto* scalar = dynamic_cast<const ScalarFamily*>(&conditional)) {
    const Guess guess = scalar->guess(summary_of(conditional.family().child, rows));
    for (std::size_t i = 0; i < guess.arguments.size(); ++i) offer(*scalar, i, {guess.arguments[i]});
  } else if (const auto* layered = dynamic_cast<const Layered*>(&conditional)) {
    start_layers(*layered, rows);
  } else if (conditional.estimator() == Estimator::least_squares) {
    start_regression(static_cast<const Parametric&>(conditional), rows);
  }
  start_by_kind(conditional);
}

std::vector<ConditionalPtr> initialise(std::span<const ConditionalPtr> group, const Frozen& frozen,
                                       const Batch& data, bool restart, Random& random) {
  Starter starter(frozen, restart ? Starter::Scope::all_blocks : Starter::Scope::empty_blocks, true, random);
  for (const ConditionalPtr& conditional : group) starter.start(*conditional, {&data, 1});
  std::vector<ConditionalPtr> started;
  for (const ConditionalPtr& conditional : group) started.push_back(starter.blocks().apply(conditional));
  return started;
}

}  // namespace bn
