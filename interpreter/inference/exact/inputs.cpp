#include "inference/exact/inputs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "inference/exact/wide.hpp"
#include "support/dense.hpp"
#include "support/kernel.hpp"

namespace bn::exact {
namespace {

BN_KERNEL void add_weighted_sums(const double* cells, const double* weights, std::size_t lanes,
                                 const std::uint32_t* offsets, std::size_t count, double* out) noexcept {
  for (std::size_t cell = 0; cell < count; ++cell) {
    const double* const row = cells + cell * lanes;
    std::array<double, 8> sums{};
    std::size_t lane = 0;
    for (; lane + sums.size() <= lanes; lane += sums.size()) {
#pragma omp simd
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += weights[lane + i] * row[lane + i];
    }
    double sum = ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
    for (; lane < lanes; ++lane) sum += weights[lane] * row[lane];
    out[offsets[cell]] += sum;
  }
}

BN_KERNEL void keep_where(const std::uint32_t* __restrict bases, std::uint32_t base,
                          const double* __restrict weights, std::size_t lanes,
                          double* __restrict out) noexcept {
  for (std::size_t lane = 0; lane < lanes; ++lane)
    out[lane] = weights[lane] * static_cast<int>(bases[lane] == base);
}

BN_KERNEL void add_slice(const State* __restrict states, std::uint32_t stride, std::size_t lanes,
                         std::uint32_t* __restrict bases) noexcept {
  for (std::size_t lane = 0; lane < lanes; ++lane) bases[lane] += states[lane] * stride;
}

template <typename Number>
BN_INLINE void allow_states(const State* __restrict cells, std::size_t lanes, std::size_t size,
                            Number* __restrict out) {
  for (std::size_t state = 0; state < size; ++state, out += lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      out[lane] =
          Number(static_cast<int>(cells[lane] == no_state) | static_cast<int>(cells[lane] == State(state)));
    }
  }
}

BN_KERNEL void allow_states(const State* cells, std::size_t lanes, std::size_t size, double* out) noexcept {
  allow_states<double>(cells, lanes, size, out);
}

}  // namespace

// The node's cells in the lanes.
const State* Inputs::states_in_lanes(Node node) {
  const State* const states = data_.states(node).data();
  if (lanes_.back() - lanes_.front() + 1 == lanes()) return states + lanes_.front();
  for (std::size_t lane = 0; lane < lanes(); ++lane) states_[lane] = states[lanes_[lane]];
  return states_.data();
}

// Adds a slower axis to the list of offsets.
void Inputs::extend_offsets(std::size_t size, std::size_t stride) {
  const std::size_t count = offset_count_;
  offset_count_ *= size;
  if (offsets_.size() < offset_count_) offsets_.resize(offset_count_);
  std::uint32_t* const offsets = offsets_.data();
  for (std::size_t state = 1; state < size; ++state) {
    const auto shift = static_cast<std::uint32_t>(state * stride);
    for (std::size_t i = 0; i < count; ++i) offsets[state * count + i] = offsets[i] + shift;
  }
}

// A cell of the plan's table is, in a lane, the factor's number at offsets_[cell] + bases_[lane].
void Inputs::locate_numbers(Index factor) {
  const NodeSpan scope = factors_->scopes()[factor];
  const auto axes = plan_->axes_of(factor);
  offset_count_ = 1;
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    const auto member = std::ranges::find(scope, plan_->order[*axis]) - scope.begin();
    extend_offsets(plan_->sizes[*axis], factors_->strides(factor)[member]);
  }
  std::fill_n(bases_.begin(), lanes(), 0);
  for (const auto [node, stride] : factors_->slices((*factors_)[factor])) {
    add_slice(states_in_lanes(node), stride, lanes(), bases_.data());
  }
}

// The factor's variables, fastest first as in a Tabulation, with their strides in the plan's table.
void Inputs::locate_scope(Index factor) {
  const auto axes = plan_->axes_of(factor);
  members_.clear();
  offset_count_ = 0;
  for (const Node variable : factors_->scopes()[factor]) {
    std::size_t stride = 1;
    for (auto axis = axes.rbegin(); plan_->order[*axis] != variable; ++axis) stride *= plan_->sizes[*axis];
    const Node node = factors_->hidden()[variable];
    members_.push_back(
        {data_.has(node) ? data_.states(node).data() : nullptr, factors_->sizes()[variable], stride});
  }
}

// The row's completions are the table's cells at offsets_ plus the result.
std::size_t Inputs::locate_completions(std::size_t row) {
  std::size_t base = 0;
  bool has_other_gaps = offset_count_ == 0;
  for (Member& member : members_) {
    const bool is_gap = member.states == nullptr || member.states[row] == no_state;
    has_other_gaps |= std::exchange(member.is_gap, is_gap) != is_gap;
    if (!is_gap) base += member.states[row] * member.stride;
  }
  if (!has_other_gaps) return base;
  offset_count_ = 1;
  for (const Member& member : members_) {
    if (member.is_gap) extend_offsets(member.size, member.stride);
  }
  return base;
}

template <typename Number>
bool Inputs::load_computed(Index factor, Number* out, std::span<double> log_scales) {
  const Node node = (*factors_)[factor].node;
  Tabulation fresh;
  if (tabulations_.empty()) fresh = tabulate(*network_.conditional(node), data_, lanes_, context_);
  const Tabulation& table = tabulations_.empty() ? fresh : tabulations_[node];
  const auto cells = static_cast<std::size_t>(plan_->tables[factor].cells);
  const std::size_t width = lanes();
  const GapTest lacks_child(data_, network_.variable(node));
  locate_scope(factor);

  // Likelihoods come first, as logarithms, so that one call can take all their exponentials.
  likelihoods_.assign(dense_width(cells * width), -INFINITY);
  bool is_in_range = true;
  for (std::size_t lane = 0; lane < width; ++lane) {
    const std::size_t row = lanes_[lane];
    if (lacks_child(row)) continue;
    double* const first = likelihoods_.data() + locate_completions(row) * width + lane;
    const std::span<const double> logs(table.values.data() + table.starts[row], offset_count_);
    const double top = log_scales.empty() ? 0 : std::ranges::max(logs);
    if (top == -INFINITY) continue;
    if (!log_scales.empty()) log_scales[lane] += top;
    for (std::size_t i = 0; i < logs.size(); ++i) {
      const double log = first[offsets_[i] * width] = logs[i] == top ? 0 : logs[i] - top;
      is_in_range &= (log > -700) | (log == -INFINITY);
    }
  }
  if constexpr (std::is_same_v<Number, Wide>) {
    std::transform(likelihoods_.data(), likelihoods_.data() + cells * width, out, Wide::from_log);
  } else {
    if (!is_in_range) return false;
    exp_each(likelihoods_.data(), likelihoods_.size());
    std::copy_n(likelihoods_.data(), cells * width, out);
  }

  for (std::size_t lane = 0; lane < width; ++lane) {
    const std::size_t row = lanes_[lane];
    if (!lacks_child(row)) continue;
    if (table.starts[row] == Tabulation::absent) {
      for (std::size_t cell = 0; cell < cells; ++cell) out[cell * width + lane] = Number(1.0);
      continue;
    }
    Number* const first = out + locate_completions(row) * width + lane;
    const double* const probabilities = table.values.data() + table.starts[row];
    for (std::size_t i = 0; i < offset_count_; ++i) first[offsets_[i] * width] = Number(probabilities[i]);
  }
  return true;
}

template <typename Number>
bool Inputs::load(Index index, Number* out, std::span<double> log_scales) {
  const Factor& factor = (*factors_)[index];
  if (factor.source == Factor::Source::computed) return load_computed(index, out, log_scales);
  const std::size_t width = factor.varies ? lanes() : 1;
  if (factor.source == Factor::Source::cell) {
    allow_states(states_in_lanes(factor.node), width, static_cast<std::size_t>(plan_->tables[index].cells),
                 out);
    return true;
  }
  const double* const numbers = factor.source == Factor::Source::stored
                                    ? network_.conditional(factor.node)->stored_table().data()
                                    : factors_->own_numbers(factor).data();
  locate_numbers(index);
  const std::span<const std::uint32_t> offsets(offsets_.data(), offset_count_), bases(bases_.data(), width);
  if (width == 1) {
    for (const std::uint32_t offset : offsets) *out++ = Number(numbers[bases[0] + offset]);
    return true;
  }
  for (const std::uint32_t offset : offsets) {
#pragma GCC unroll 4
    for (const std::uint32_t base : bases) *out++ = Number((numbers + offset)[base]);
  }
  return true;
}

template bool Inputs::load(Index, double*, std::span<double>);
template bool Inputs::load(Index, Wide*, std::span<double>);

void Inputs::add_counts(Index factor, const double* posterior, std::span<const double> weights,
                        double* counts) {
  locate_numbers(factor);
  const std::size_t width = lanes();
  const std::span<const std::uint32_t> offsets(offsets_.data(), offset_count_);
  const auto slices = factors_->slices((*factors_)[factor]);
  if (slices.empty())
    return add_weighted_sums(posterior, weights.data(), width, offsets.data(), offsets.size(), counts);

  // Lanes that add to one cell wait for each other, so where there are few slices each takes its lanes at
  // once.
  constexpr std::size_t lanes_per_slice = 12;
  if (const std::size_t size = network_.domain(slices[0].node).size();
      slices.size() == 1 && size * lanes_per_slice <= width) {
    std::array<double, most_lanes> own;
    for (std::uint32_t state = 0; state < size; ++state) {
      const std::uint32_t base = state * slices[0].stride;
      keep_where(bases_.data(), base, weights.data(), width, own.data());
      add_weighted_sums(posterior, own.data(), width, offsets.data(), offsets.size(), counts + base);
    }
    return;
  }
  for (std::size_t lane = 0; lane < width; ++lane) {
    double* const slice = counts + bases_[lane];
    const double weight = weights[lane];
    for (std::size_t cell = 0; cell < offsets.size(); ++cell)
      slice[offsets[cell]] += weight * posterior[cell * width + lane];
  }
}

void Inputs::weigh_completions(Index factor, const double* posterior, std::span<const double> weights,
                               double* out) {
  const Tabulation& table = tabulations_[(*factors_)[factor].node];
  locate_scope(factor);
  for (std::size_t lane = 0; lane < lanes(); ++lane) {
    const std::size_t start = table.starts[lanes_[lane]];
    if (start == Tabulation::absent) continue;
    const double* const first = posterior + locate_completions(lanes_[lane]) * lanes() + lane;
    for (std::size_t i = 0; i < offset_count_; ++i)
      out[start + i] = weights[lane] * first[offsets_[i] * lanes()];
  }
}

}  // namespace bn::exact
