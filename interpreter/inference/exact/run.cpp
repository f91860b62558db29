#include "inference/exact/run.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cfenv>
#include <cstring>

#include "support/kernel.hpp"

namespace bn::exact {
namespace {

using Kind = Plan::Step::Kind;
using Spread = Run::Spread;

constexpr double least_shared_step = 1
                                     << 18;  // cells; with fewer, waking threads may cost more than it saves
constexpr double cells_per_piece = 1 << 16;
constexpr double reported_work = 1e8;
constexpr double small_cell = 0x1p-40, large_cell = 0x1p100;  // a table's largest is kept between them
constexpr int range_faults = FE_UNDERFLOW | FE_OVERFLOW;

/// Whether a double has left its range on this thread since the last call.
bool take_range_fault() {
  if (std::fetestexcept(range_faults) == 0) return false;
  std::feclearexcept(range_faults);
  return true;
}

template <typename Number>
BN_INLINE void add_by_lane(const Number* __restrict values, std::size_t count, std::size_t lanes,
                           Number* __restrict sums) {
  for (std::size_t lane = 0; lane < lanes; ++lane) sums[lane] = values[lane];
  for (std::size_t start = lanes; start < count; start += lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane) sums[lane] = sums[lane] + values[start + lane];
  }
}

BN_KERNEL void add_by_lane(const double* values, std::size_t count, std::size_t lanes,
                           double* sums) noexcept {
  add_by_lane<double>(values, count, lanes, sums);
}

BN_KERNEL void multiply_by_lane(double* __restrict values, std::size_t count, std::size_t lanes,
                                const double* __restrict factors) noexcept {
  if (lanes == 1) {
    for (std::size_t cell = 0; cell < count; ++cell) values[cell] *= factors[0];
    return;
  }
  for (std::size_t start = 0; start < count; start += lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane) values[start + lane] *= factors[lane];
  }
}

BN_KERNEL void divide_by_lane(double* __restrict values, std::size_t count, std::size_t lanes,
                              const double* __restrict sums) noexcept {
  for (std::size_t start = 0; start < count; start += lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane) values[start + lane] /= sums[lane];
  }
}

/// Each lane's largest cell so far, once none is small, which most tables show within a few cells. Returns
/// whether any lane needs rescaling.
BN_KERNEL bool find_tops(const double* __restrict values, std::size_t count, std::size_t lanes,
                         double* __restrict tops) noexcept {
  std::size_t small = lanes, large = 0;
  for (std::size_t lane = 0; lane < lanes; ++lane) tops[lane] = 0;
  for (std::size_t start = 0; start < count && small > 0; start += lanes) {
    small = 0;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      tops[lane] = std::max(tops[lane], values[start + lane]);
      small += tops[lane] < small_cell;
    }
  }
  for (std::size_t lane = 0; lane < lanes; ++lane) large += tops[lane] >= large_cell;
  return small + large > 0;
}

void* allocate(std::size_t bytes) {
  // Faulting in small pages would take longer than the arithmetic.
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t alignment = bytes >= huge_page / 2 ? huge_page : 64;
  bytes = (bytes + alignment - 1) / alignment * alignment;
  void* const memory = std::aligned_alloc(alignment, bytes);
  if (memory == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (alignment == huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

}  // namespace

// Independent parts of a sum add their means and variances; exclusive cases mix them.
static Spread operator*(const Spread& a, const Spread& b) {
  return {a.mass * b.mass, a.mean + b.mean, a.variance + b.variance};
}

static Spread operator+(const Spread& a, const Spread& b) {
  if (a.mass.is_zero() || b.mass.is_zero()) return a.mass.is_zero() ? b : a;
  const Wide mass = a.mass + b.mass;
  const auto p = static_cast<double>(a.mass / mass), q = static_cast<double>(b.mass / mass);
  const double gap = b.mean - a.mean;
  return {mass, p < q ? b.mean - p * gap : a.mean + q * gap,
          p * a.variance + q * b.variance + p * q * gap * gap};
}

template <typename Number>
void Run::prepare(const Inputs& inputs) {
  plan_ = &inputs.plan();
  lanes_ = inputs.lanes();
  const double bytes = plan_->arena_cells * static_cast<double>(lanes_ * sizeof(Number));
  if (bytes > arena_bytes_) {
    // Loading a factor takes its values, twice, and their offsets besides.
    context_.require_memory(bytes + inputs.factors().largest() * 20, "exact inference");
    arena_.reset();
    arena_bytes_ = 0;
    arena_.reset(allocate(static_cast<std::size_t>(bytes)));
    arena_bytes_ = bytes;
  }
  log_scales_.assign(lanes_, 0);
  exponents_.assign(lanes_, 0);
  totals_.resize(lanes_);
}

template <typename Number>
bool Run::multiply(const Plan::Step& step, const Loops& loops) {
  const auto run_tasks = [&](std::size_t first, std::size_t end) {
    Number *out = cells<Number>(step.out), *left = cells<Number>(step.left),
           *right = cells<Number>(step.right);
    if constexpr (!std::is_same_v<Number, Spread>) {
      if (step.kind == Kind::max) {
        return contract(loops, first, end, out, left, right,
                        [](Number a, Number b) { return a < b ? b : a; });
      }
    }
    if constexpr (std::is_same_v<Number, double>) {
      sum_products(loops, first, end, out, left, right);
    } else {
      contract(loops, first, end, out, left, right, [](const Number& a, const Number& b) { return a + b; });
    }
  };
  if (step.cells < least_shared_step) {
    run_tasks(0, loops.tasks());
    return true;
  }
  const auto pieces = std::min(loops.tasks(), static_cast<std::size_t>(step.cells / cells_per_piece));
  std::atomic<bool> is_in_range = !take_range_fault();
  parallel_for(context_, pieces, [&](std::size_t piece, std::size_t) {
    take_range_fault();
    run_tasks(loops.tasks() * piece / pieces, loops.tasks() * (piece + 1) / pieces);
    if (take_range_fault()) is_in_range = false;
  });
  return is_in_range;
}

void Run::rescale(Index table, bool is_forward) {
  const std::size_t width = plan_->tables[table].varies ? lanes_ : 1;
  const std::size_t count = static_cast<std::size_t>(plan_->tables[table].cells) * width;
  double* const values = cells<double>(table);
  std::array<double, most_lanes> tops, scales;
  if (!find_tops(values, count, width, tops.data())) return;
  // All lanes are brought near 1, since that takes no longer and puts off the next time.
  for (std::size_t lane = 0; lane < width; ++lane) {
    const bool can_scale = tops[lane] > 0 && tops[lane] < 0x1p1000;
    const std::int64_t exponent = can_scale ? (std::bit_cast<std::int64_t>(tops[lane]) >> 52) - 1022 : 0;
    scales[lane] = std::bit_cast<double>((1023 - exponent) << 52);
    for (std::size_t i = lane; is_forward && i < lanes_; i += width) {
      exponents_[i] += static_cast<double>(exponent);
    }
  }
  multiply_by_lane(values, count, width, scales.data());
}

// Leaves doubles at the start of the table's space. A lane with a total of zero is cleared, since the
// backward pass never sees an impossible part that shares no variable with the table.
template <typename Number>
void Run::normalise(Index table) {
  const std::size_t count = static_cast<std::size_t>(plan_->tables[table].cells) * lanes_;
  Number* const values = cells<Number>(table);
  std::array<Number, most_lanes> sums;
  add_by_lane(values, count, lanes_, sums.data());
  for (std::size_t lane = 0; lane < lanes_ && table == plan_->result; ++lane) {
    totals_[lane] = {Wide(sums[lane]), log_scales_[lane]};
    totals_[lane].mass.exponent += exponents_[lane];
  }
  if constexpr (std::is_same_v<Number, Wide>) {
    for (std::size_t i = 0; i < count; ++i) {
      const double p =
          totals_[i % lanes_].mass.is_zero() ? 0 : static_cast<double>(values[i] / sums[i % lanes_]);
      std::memcpy(reinterpret_cast<char*>(values) + i * sizeof p, &p, sizeof p);
    }
  } else {
    for (std::size_t lane = 0; lane < lanes_; ++lane) {
      if (totals_[lane].mass.is_zero()) sums[lane] = INFINITY;
    }
    divide_by_lane(values, count, lanes_, sums.data());
  }
}

template <typename Number>
bool Run::attempt(Inputs& inputs, bool scales, std::span<const Loops> schedule) {
  prepare<Number>(inputs);
  is_wide_ = std::is_same_v<Number, Wide>;
  const auto has_failed = [&] { return !is_wide_ && take_range_fault(); };
  *cells<Number>(plan_->unit) = Number(1.0);
  take_range_fault();
  double work_done = 0;
  for (std::size_t index = 0; index < plan_->steps.size(); ++index) {
    const Plan::Step& step = plan_->steps[index];
    if (step.kind == Kind::load) {
      // What underflows inside a conditional is its own affair.
      const bool is_computed = inputs.factors()[step.out].source == Factor::Source::computed;
      if (is_computed && has_failed()) return false;
      if (!inputs.load(step.out, cells<Number>(step.out), scales ? log_scales_ : std::span<double>()))
        return false;
      if (is_computed) take_range_fault();
      continue;
    }
    if (schedule.empty()) loops_.assign(*plan_, step, lanes_);
    if (!multiply<Number>(step, schedule.empty() ? loops_ : schedule[index]) && !is_wide_) return false;
    work_done += step.cells;
    if (!step.rescales) continue;
    if (!is_wide_) rescale(step.out, index < plan_->forward_steps);
    if (has_failed()) return false;
    if (plan_->work > reported_work) context_.progress("exact inference", work_done / plan_->work);
    context_.check();
  }
  if (has_failed()) return false;
  take_range_fault();
  normalise<Number>(plan_->result);
  has_tiny_cells_ = take_range_fault();
  for (const auto* outputs : {&plan_->marginals, &plan_->posteriors}) {
    for (const Index table : *outputs) {
      if (table != plan_->result) normalise<Number>(table);
    }
  }
  return true;
}

void Run::execute(Inputs& inputs, std::span<const Loops> schedule) {
  if (!attempt<double>(inputs, true, schedule)) attempt<Wide>(inputs, true, schedule);
}

void Run::execute_unscaled(Inputs& inputs) { attempt<Wide>(inputs, false, {}); }

const double* Run::output(Index table) const {
  return is_wide_ ? reinterpret_cast<const double*>(cells<Wide>(table)) : cells<double>(table);
}

Spread Run::spread_of_sum(Inputs& inputs, Index first_term) {
  prepare<Spread>(inputs);
  *cells<Spread>(plan_->unit) = {Wide(1.0)};
  std::vector<Wide> masses;
  std::vector<double> terms;
  for (const Plan::Step& step : plan_->steps) {
    context_.check();
    const auto count = static_cast<std::size_t>(plan_->tables[step.out].cells);
    if (step.kind != Kind::load) {
      loops_.assign(*plan_, step, lanes_);
      multiply<Spread>(step, loops_);
      continue;
    }
    masses.assign(count, Wide(1.0));
    terms.assign(count, 0);
    if (step.out < first_term) {
      inputs.load(step.out, masses.data(), log_scales_);
    } else {
      inputs.load(step.out, terms.data(), log_scales_);
    }
    for (std::size_t cell = 0; cell < count; ++cell)
      cells<Spread>(step.out)[cell] = {masses[cell], terms[cell]};
  }
  totals_[0] = {cells<Spread>(plan_->result)->mass, log_scales_[0]};
  return *cells<Spread>(plan_->result);
}

template <typename Number>
void Run::trace_as(std::span<State> states, std::size_t rows, Random* random) const {
  std::vector<std::size_t> left_starts(rows), right_starts(rows);
  std::vector<double> uniforms(rows);
  std::vector<Number> weights;
  // Gives each row's offset from the states of the later variables, and returns the bucket's stride.
  const auto locate = [&](Index table, std::vector<std::size_t>& starts) {
    std::ranges::fill(starts, 0);
    const auto axes = plan_->axes_of(table);
    std::size_t stride = axes.empty() ? 0 : 1;
    for (std::size_t i = axes.size(); i-- > 1; stride *= plan_->sizes[axes[i]]) {
      const State* const column = states.data() + plan_->order[axes[i]] * rows;
      for (std::size_t row = 0; row < rows; ++row) starts[row] += column[row] * stride;
    }
    return stride;
  };
  for (auto step = plan_->steps.rbegin(); step != plan_->steps.rend(); ++step) {
    if (step->kind != (random != nullptr ? Kind::sum : Kind::max) || step->bucket >= plan_->order.size())
      continue;
    if (const auto axes = plan_->axes_of(step->out); !axes.empty() && axes[0] == step->bucket) continue;
    const std::size_t left_stride = locate(step->left, left_starts),
                      right_stride = locate(step->right, right_starts);
    const Number *left = cells<Number>(step->left), *right = cells<Number>(step->right);
    weights.resize(plan_->sizes[step->bucket]);
    if (random != nullptr) random->fill_uniform(uniforms);
    for (std::size_t row = 0; row < rows; ++row) {
      Number sum{};
      for (std::size_t state = 0; state < weights.size(); ++state) {
        const Number weight =
            left[left_starts[row] + state * left_stride] * right[right_starts[row] + state * right_stride];
        weights[state] = random != nullptr ? sum = sum + weight : weight;
      }
      const Number level = sum * Number(uniforms[row]);
      const auto chosen = random != nullptr
                              ? std::ranges::count_if(weights, [&](Number below) { return below < level; })
                              : std::max_element(weights.begin(), weights.end()) - weights.begin();
      states[plan_->order[step->bucket] * rows + row] = static_cast<State>(chosen);
    }
  }
}

void Run::trace(std::span<State> states, std::size_t rows, Random* random) const {
  is_wide_ ? trace_as<Wide>(states, rows, random) : trace_as<double>(states, rows, random);
}

}  // namespace bn::exact
