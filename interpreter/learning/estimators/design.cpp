#include "learning/estimators/design.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "learning/estimators/job.hpp"
#include "learning/estimators/summary.hpp"
#include "network/conditionals/inputs.hpp"
#include "support/dense.hpp"
#include "support/kernel.hpp"

namespace bn {
namespace {

BN_KERNEL void add_digit(const State* states, State place, State* __restrict codes,
                         std::size_t rows) noexcept {
  for (std::size_t row = 0; row < rows; ++row)
    codes[row] = static_cast<State>(codes[row] + states[row] * place);
}

// Several bundles go together, and odd rows have their own counts, so that a run of equal codes does not wait
// on one cell.
template <std::size_t Count>
void tally(const std::array<const State*, Count> codes, const std::array<double*, Count> tables,
           const double* factors, std::size_t rows) {
  for (std::size_t row = 0; row < rows; row += 2) {
    const double even = factors[row];
    const double odd = factors[row + 1];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Count; ++i) {
      tables[i][2 * std::size_t{codes[i][row]}] += even;
      tables[i][2 * std::size_t{codes[i][row + 1]} + 1] += odd;
    }
  }
}

/// Each code's sum of its members' weights.
BN_KERNEL void sum_weights(std::span<const Design::Member> members, const double* by_input,
                           double* __restrict sums) noexcept {
  sums[0] = 0;
  std::size_t place = 1;
  for (const auto& [node, states, first_input] : members) {
    // Of two states or one, the first has no input.
    const std::size_t skipped = states > 2 ? 0 : 1;
    for (std::size_t state = states; state-- > skipped;) {
      const double weight = by_input[first_input + state - skipped];
      for (std::size_t low = 0; low < place; ++low) sums[state * place + low] = sums[low] + weight;
    }
    place *= states;
  }
}

/// The transpose, for `size` sums of which each code has two. It folds them away, highest digit first.
BN_KERNEL void sum_by_input(std::span<const Design::Member> members, double* sums, std::size_t size,
                            double* __restrict by_input) noexcept {
  for (auto member = members.rbegin(); member != members.rend(); ++member) {
    const std::size_t skipped = member->states > 2 ? 0 : 1;
    size /= member->states;
    by_input[member->first_input] = 0;
    for (std::size_t state = skipped; state < member->states; ++state) {
      const double* part = sums + state * size;
      double total = 0;
#pragma omp simd reduction(+ : total)
      for (std::size_t low = 0; low < size; ++low) total += part[low];
      by_input[member->first_input + state - skipped] = total;
      if (state == 0) continue;
#pragma omp simd
      for (std::size_t low = 0; low < size; ++low) sums[low] += part[low];
    }
  }
}

}  // namespace

Design::Design(const Family& family, std::span<const Batch> rows, std::span<const Batch> all_rows,
               Scales scales, const Context& context) {
  const std::size_t width = dense_width(row_count(rows));
  const std::size_t most_codes = std::clamp<std::size_t>(width / 4, 16, 256);  // Tables cost a pass too.
  for (const Variable& parent : family.parents) {
    const Member member{parent.node, parent.domain->size(), spreads.size()};
    if (!parent.domain->is_discrete()) {
      spreads.push_back(standardisation(parent, all_rows, scales));
      reals_.push_back(member);
      continue;
    }
    if (bundles_.empty() || bundles_.back().codes * member.states > most_codes) bundles_.emplace_back();
    bundles_.back().members.push_back(member);
    bundles_.back().codes *= member.states;
    spreads.insert(spreads.end(), input_count(parent), {0, 1});
  }
  table_size_ = reals_.size();
  for (Bundle& bundle : bundles_) bundle.offset = std::exchange(table_size_, table_size_ + bundle.codes);

  context.require_memory(
      static_cast<double>(width) * static_cast<double>(2 * bundles_.size() + 8 * reals_.size() + 10),
      "logistic regression");
  targets.resize(width);
  weights.resize(width);
  codes_.resize(bundles_.size() * width);
  values_.resize(reals_.size() * width);
  std::vector<std::size_t> firsts = {0};
  for (const Batch& batch : rows) firsts.push_back(firsts.back() + batch.rows());
  parallel_for(context, rows.size(), [&](std::size_t i, std::size_t) { store(family, rows[i], firsts[i]); });
}

void Design::store(const Family& family, const Batch& batch, std::size_t first) {
  if (batch.rows() == 0) return;
  std::ranges::copy(batch.states(family.child.node), &targets[first]);
  for (std::size_t row = 0; row < batch.rows(); ++row) weights[first + row] = row_weight(batch, row);
  for (std::size_t i = 0; i < bundles_.size(); ++i) {
    std::size_t place = 1;
    for (const Member& member : bundles_[i].members) {
      add_digit(batch.states(member.node).data(), static_cast<State>(place), &codes_[i * rows() + first],
                batch.rows());
      place *= member.states;
    }
  }
  for (std::size_t i = 0; i < reals_.size(); ++i) {
    const MeanAndSd spread = spreads[reals_[i].first_input];
    std::ranges::transform(batch.reals(reals_[i].node), &values_[i * rows() + first],
                           [&](double value) { return (value - spread.mean) / spread.sd; });
  }
}

void Design::to_table(const double* by_input, double* table) const {
  for (std::size_t i = 0; i < reals_.size(); ++i) table[i] = by_input[reals_[i].first_input];
  for (const Bundle& bundle : bundles_) sum_weights(bundle.members, by_input, table + bundle.offset);
}

void Design::from_table(double* table, double* by_input) const {
  for (std::size_t i = 0; i < reals_.size(); ++i)
    by_input[reals_[i].first_input] = table[2 * i] + table[2 * i + 1];
  for (const Bundle& bundle : bundles_)
    sum_by_input(bundle.members, table + 2 * bundle.offset, 2 * bundle.codes, by_input);
}

void Design::add_products(const double* table, std::size_t first, std::size_t count, double* out) const {
  std::array<const State*, 16> codes;
  std::array<const double*, 16> sums;
  for (std::size_t done = 0; done < bundles_.size(); done += codes.size()) {
    const std::size_t size = std::min(codes.size(), bundles_.size() - done);
    for (std::size_t i = 0; i < size; ++i) {
      codes[i] = &codes_[(done + i) * rows() + first];
      sums[i] = table + bundles_[done + i].offset;
    }
    add_looked_up({codes.data(), size}, sums.data(), out, count);
  }
  for (std::size_t i = 0; i < reals_.size(); ++i)
    add_scaled(&values_[i * rows() + first], table[i], out, count);
}

void Design::add_rows(const double* factors, std::size_t first, std::size_t count, double* table) const {
  const auto codes = [&](std::size_t i) { return &codes_[i * rows() + first]; };
  const auto sums = [&](std::size_t i) { return table + 2 * bundles_[i].offset; };
  std::size_t i = 0;
  for (; i + 4 <= bundles_.size(); i += 4) {
    tally<4>({codes(i), codes(i + 1), codes(i + 2), codes(i + 3)},
             {sums(i), sums(i + 1), sums(i + 2), sums(i + 3)}, factors, count);
  }
  for (; i < bundles_.size(); ++i) tally<1>({codes(i)}, {sums(i)}, factors, count);
  for (i = 0; i < reals_.size(); ++i)
    add_inner_products(factors, 1, &values_[i * rows() + first], 1, table + 2 * i, count);
}

void Design::find_moments(std::span<const double> factors, double* sums, double* squares) const {
  std::vector<double> table(2 * table_size_);
  add_rows(factors.data(), 0, rows(), table.data());
  from_table(table.data(), sums);
  if (squares == nullptr) return;
  std::copy_n(sums, inputs(), squares);  // An indicator is its own square.
  for (std::size_t i = 0; i < reals_.size(); ++i) {
    squares[reals_[i].first_input] =
        std::transform_reduce(factors.begin(), factors.end(), &values_[i * rows()], 0.0, std::plus(),
                              [](double factor, double value) { return factor * value * value; });
  }
}

void Design::read_row(std::size_t row, double* out) const {
  std::fill_n(out, inputs(), 0.0);
  for (std::size_t i = 0; i < reals_.size(); ++i) out[reals_[i].first_input] = values_[i * rows() + row];
  for (std::size_t i = 0; i < bundles_.size(); ++i) {
    unsigned code = codes_[i * rows() + row];
    for (const Member& member : bundles_[i].members) {
      if (const auto states = static_cast<unsigned>(member.states); states == 2) {
        out[member.first_input] = code % 2;
        code /= 2;
      } else if (states > 2) {
        out[member.first_input + code % states] = 1;
        code /= states;
      }
    }
  }
}

}  // namespace bn
