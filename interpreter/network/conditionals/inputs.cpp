#include "network/conditionals/inputs.hpp"

#include <algorithm>
#include <array>

#include "support/dense.hpp"
#include "support/kernel.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

BN_KERNEL void indicate(const State* states, State state, double* __restrict out, std::size_t rows) noexcept {
  for (std::size_t row = 0; row < rows; ++row) out[row] = static_cast<int>(states[row] == state);
}

constexpr std::size_t bundle_size = 8, bundles_together = 4, code_rows = 512;

// Wide vectors have no quick look-up, so this is no kernel.
template <std::size_t Count>
void look_up(const State* const* codes, const double* const* tables, double* __restrict out,
             std::size_t rows) {
  std::array<const State*, Count> own_codes;
  std::array<const double*, Count> own_tables;
  std::copy_n(codes, Count, own_codes.begin());
  std::copy_n(tables, Count, own_tables.begin());
  for (std::size_t row = 0; row < rows; ++row) {
    double sum = out[row];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Count; ++i) sum += own_tables[i][own_codes[i][row]];
    out[row] = sum;
  }
}

/// The sum of the weights of each subset of a bundle.
BN_KERNEL void sum_subsets(const double* weights, double* __restrict sums) noexcept {
  sums[0] = 0;
#pragma GCC unroll 8
  for (std::size_t bit = 0; bit < bundle_size; ++bit) {
    for (std::size_t i = 0; i < (1U << bit); ++i) sums[(1U << bit) + i] = sums[i] + weights[bit];
  }
}

BN_KERNEL void find_subsets(const State* const* columns, std::size_t first, State* __restrict codes,
                            std::size_t rows) noexcept {
  for (std::size_t row = 0; row < rows; ++row) {
    State code = 0;
#pragma GCC unroll 8
    for (std::size_t bit = bundle_size; bit-- > 0;)
      code = static_cast<State>(2 * code + columns[bit][first + row]);
    codes[row] = code % (1 << bundle_size);
  }
}

/// Eight two-state parents make a number that looks up the sum of their weights.
void add_bundles(const State* const* columns, const double* weights, std::size_t bundles, double* out,
                 std::size_t rows) {
  alignas(64) std::array<double, bundles_together << bundle_size> sums;
  alignas(64) std::array<State, bundles_together * code_rows> subsets;
  std::array<const double*, bundles_together> tables;
  std::array<const State*, bundles_together> codes;
  for (std::size_t i = 0; i < bundles; ++i) {
    sum_subsets(weights + i * bundle_size, &sums[i << bundle_size]);
    tables[i] = &sums[i << bundle_size];
    codes[i] = &subsets[i * code_rows];
  }
  for (std::size_t first = 0; first < rows; first += code_rows) {
    const std::size_t count = std::min(code_rows, rows - first);
    for (std::size_t i = 0; i < bundles; ++i)
      find_subsets(columns + i * bundle_size, first, &subsets[i * code_rows], count);
    add_looked_up({codes.data(), bundles}, tables.data(), out + first, count);
  }
}

BN_KERNEL void add_multiples(const State* states, double weight, double* __restrict out,
                             std::size_t rows) noexcept {
  for (std::size_t row = 0; row < rows; ++row) out[row] += weight * states[row];
}

}  // namespace

std::size_t input_count(const Variable& parent) {
  return parent.domain->size() > 2 ? parent.domain->size() : 1;
}

std::size_t input_count(std::span<const Variable> parents) {
  std::size_t count = 0;
  for (const Variable& parent : parents) count += input_count(parent);
  return count;
}

std::vector<std::string> input_names(std::span<const Variable> parents) {
  std::vector<std::string> names;
  for (const Variable& parent : parents) {
    const std::size_t states = parent.domain->size();
    if (states < 2) names.push_back(name_source(parent.name));
    for (std::size_t state = states > 2 ? 0 : 1; state < states; ++state) {
      names.push_back(parent.with_value(static_cast<double>(state)));
    }
  }
  return names;
}

void load_inputs(std::span<const Variable> parents, const Batch& batch, std::size_t first, std::size_t width,
                 double* out) {
  const std::size_t rows = std::min(width, batch.rows() - first);
  for (const Variable& parent : parents) {
    const std::size_t count = input_count(parent);
    for (std::size_t input = 0; input < count; ++input, out += width) {
      if (parent.domain->is_discrete()) {
        indicate(&batch.states(parent.node)[first], static_cast<State>(count == 1 ? 1 : input), out, rows);
      } else {
        std::copy_n(&batch.reals(parent.node)[first], rows, out);
      }
      std::fill(out + rows, out + width, 0.0);
    }
  }
}

void add_looked_up(std::span<const State* const> codes, const double* const* tables, double* out,
                   std::size_t rows) {
  std::size_t i = 0;
  for (; i + 4 <= codes.size(); i += 4) look_up<4>(&codes[i], tables + i, out, rows);
  for (; i < codes.size(); ++i) look_up<1>(&codes[i], tables + i, out, rows);
}

void add_weighted_inputs(std::span<const Variable> parents, const double* weights, const Batch& batch,
                         std::size_t first, std::size_t width, double* out) {
  const std::size_t rows = std::min(width, batch.rows() - first);
  std::array<const State*, bundles_together * bundle_size> columns{};
  std::array<double, bundles_together * bundle_size> column_weights{};
  std::size_t waiting = 0;
  for (const Variable& parent : parents) {
    const std::size_t count = input_count(parent);
    if (!parent.domain->is_discrete()) {
      add_scaled(&batch.reals(parent.node)[first], *weights, out, rows);
    } else if (const State* states = &batch.states(parent.node)[first]; count > 1) {
      look_up<1>(&states, &weights, out, rows);
    } else {
      columns[waiting] = states;
      column_weights[waiting] = *weights;
      waiting = (waiting + 1) % columns.size();
      if (waiting == 0) add_bundles(columns.data(), column_weights.data(), bundles_together, out, rows);
    }
    weights += count;
  }
  add_bundles(columns.data(), column_weights.data(), waiting / bundle_size, out, rows);
  for (std::size_t i = waiting - waiting % bundle_size; i < waiting; ++i)
    add_multiples(columns[i], column_weights[i], out, rows);
}

}  // namespace bn
