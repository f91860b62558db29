#include "inference/exact/completions.hpp"

#include <algorithm>

#include "network/batch_rows.hpp"
#include "support/kernel.hpp"

namespace bn::exact {
namespace {

/// Fills each empty cell with the last digit, in base `size`, of its number, and drops that digit.
BN_KERNEL void take_digits(std::int32_t* __restrict numbers, std::int32_t size, State* __restrict cells,
                           std::size_t count) noexcept {
  const double reciprocal = 1.0 / size;  // whole numbers have no vector division
  for (std::size_t i = 0; i < count; ++i) {
    const std::int32_t is_gap = cells[i] == no_state, number = numbers[i];
    const auto rest = static_cast<std::int32_t>((number + 0.5) * reciprocal);
    cells[i] = static_cast<State>(cells[i] + is_gap * (number - rest * size - no_state));
    numbers[i] = number + is_gap * (rest - number);
  }
}

}  // namespace

GapTest::GapTest(const Batch& data, const Variable& variable) {
  if (!data.has(variable.node)) return;
  if (variable.domain->is_stored_as_real()) {
    reals_ = data.reals(variable.node).data();
  } else {
    states_ = data.states(variable.node).data();
  }
}

Completions::Completions(std::span<const Variable> variables, const Batch& data, Rows chosen)
    : variables_(variables), data_(data), chosen_(chosen), starts_(chosen.size() + 1, 1) {
  starts_[0] = 0;
  for (const Variable& variable : variables) {
    if (!variable.domain->is_discrete()) continue;
    const GapTest is_gap(data, variable);
    const std::size_t size = variable.domain->size();
    for (std::size_t i = 0; i < chosen.size(); ++i) starts_[i + 1] *= is_gap(chosen[i]) ? size : 1;
  }
  for (std::size_t i = 0; i < chosen.size(); ++i) starts_[i + 1] += starts_[i];
}

void Completions::fill(Batch& out, std::size_t first) const {
  const std::size_t count = out.rows();
  std::vector<std::size_t> source(count);
  std::vector<std::int32_t> numbers(count);  // of each completion within its row
  auto position = static_cast<std::size_t>(std::ranges::upper_bound(starts_, first) - starts_.begin()) - 1;
  for (std::size_t i = 0; i < count; ++position) {
    const std::size_t row = chosen_[position], start = starts_[position];
    for (const std::size_t end = std::min(count, starts_[position + 1] - first); i < end; ++i) {
      source[i] = row;
      numbers[i] = static_cast<std::int32_t>(first + i - start);
    }
  }
  for (auto variable = variables_.rbegin(); variable != variables_.rend(); ++variable) {
    if (data_.has(variable->node)) {
      copy_cells(data_, variable->node, source, out, *variable);
    } else {
      std::ranges::fill(out.states(variable->node), no_state);
    }
    if (!variable->domain->is_discrete()) continue;
    take_digits(numbers.data(), static_cast<std::int32_t>(variable->domain->size()),
                out.states(variable->node).data(), count);
  }
}

void Completions::in_slices(std::span<const Variable> columns, const Context& context,
                            const std::function<void(const Batch&, std::size_t)>& visit) const {
  constexpr std::size_t slice = 2048;
  if (size() == 0) return;
  Batch batch(columns, std::min(slice, size()));
  for (std::size_t first = 0; first < size(); first += slice) {
    context.check();
    batch.resize(std::min(slice, size() - first));
    fill(batch, first);
    visit(batch, first);
  }
}

Tabulation tabulate(const Conditional& conditional, const Batch& data, Rows chosen, const Context& context) {
  const Family& family = conditional.family();
  const std::vector<Variable> members = members_of(family);
  const std::size_t width = family.child.domain->size();
  std::vector<std::size_t> with_child, without_child;
  with_child.reserve(chosen.size());
  const GapTest lacks_child(data, family.child);
  for (const std::size_t row : chosen) {
    if (!lacks_child(row)) {
      with_child.push_back(row);
    } else if (width > 0) {
      without_child.push_back(row);
    }
  }
  const Completions observed(members, data, with_child), hidden(family.parents, data, without_child);
  Tabulation table{with_child, std::vector(data.rows(), Tabulation::absent),
                   std::vector<double>(observed.size() + hidden.size() * width)};
  table.rows.append_range(without_child);
  for (std::size_t i = 0; i < with_child.size(); ++i) table.starts[with_child[i]] = observed.start(i);
  for (std::size_t i = 0; i < without_child.size(); ++i) {
    table.starts[without_child[i]] = observed.size() + hidden.start(i) * width;
  }
  observed.in_slices(members, context, [&](const Batch& batch, std::size_t first) {
    conditional.log_density(batch, std::span(table.values).subspan(first, batch.rows()));
  });
  std::vector<double> by_state;
  hidden.in_slices(members, context, [&](const Batch& batch, std::size_t first) {
    by_state.resize(width * batch.rows());
    conditional.probabilities(batch, by_state);
    double* const out = table.values.data() + observed.size() + first * width;
    for (std::size_t state = 0; state < width; ++state) {
      for (std::size_t row = 0; row < batch.rows(); ++row) {
        out[row * width + state] = by_state[state * batch.rows() + row];
      }
    }
  });
  return table;
}

}  // namespace bn::exact
