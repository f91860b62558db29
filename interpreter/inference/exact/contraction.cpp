#include "inference/exact/contraction.hpp"

#include <array>
#include <cstring>

#include "support/kernel.hpp"

#define BN_UNROLL _Pragma("GCC unroll 8")

namespace bn::exact {
namespace {

using Offsets = Loops::Offsets;

constexpr std::size_t longest_run = 512;  // short enough for a tile's operands to stay in cache
constexpr std::size_t most_offsets = 128;

BN_INLINE Offsets stepped(Offsets start, Offsets stride, std::size_t steps) {
  return {start.out + stride.out * steps, start.left + stride.left * steps,
          start.right + stride.right * steps};
}

/// Splits off the fastest part of the axis that has at most `most` settings.
BN_INLINE Loops::Axis split_off(Loops::Axis& axis, std::size_t most) {
  Loops::Axis part{std::min(most, axis.size), axis.stride};
  if (part.size == axis.size) {
    axis.size = 1;
    return part;
  }
  while (axis.size % part.size != 0) --part.size;
  axis = {axis.size / part.size, stepped({}, axis.stride, part.size)};
  return part;
}

using Pair = double __attribute__((vector_size(16)));
using Quad = double __attribute__((vector_size(32)));

template <typename Vector>
constexpr std::size_t width_of = std::is_same_v<Vector, Quad>   ? 4
                                 : std::is_same_v<Vector, Pair> ? 2
                                                                : 1;

template <typename Vector, bool moves>
BN_INLINE void load(Vector& vector, const double* cells, std::size_t offset) {
  if constexpr (moves) {
    std::memcpy(&vector, cells + offset, sizeof vector);
  } else {
    vector = *cells - Vector{};
  }
}

struct Tile {
  double* out;
  const double *left, *right;
  bool adds;
};

/// Adds to `sums` the products along the run from `start`; the last vector begins `last` cells further on.
template <bool left_moves, bool right_moves, typename Vector, std::size_t count>
BN_INLINE void accumulate(std::array<Vector, count>& sums, const double* left, const double* right,
                          std::size_t start, std::size_t last = 0) {
  BN_UNROLL for (std::size_t i = 0; i < count; ++i) {
    const std::size_t at = start + (i + 1 < count ? i * width_of<Vector> : last);
    Vector a, b;
    load<Vector, left_moves>(a, left, at);
    load<Vector, right_moves>(b, right, at);
    sums[i] += a * b;
  }
}

/// Fills a strip of the run, from `start` to `end`, with `count` vectors, of which the last may overlap the
/// one before. It works on `depth` of the kept offsets at once, so that no sum waits for its own last term.
template <bool left_moves, bool right_moves, typename Vector, std::size_t count>
BN_INLINE void fill_strip(const Loops& loops, const Tile& tile, std::size_t start, std::size_t end) {
  constexpr std::size_t each = width_of<Vector>, depth = count < 3 ? 2 : 1;
  const std::size_t last = end - start - each;
  const auto kept = loops.kept(), summed = loops.summed();
  for (std::size_t first = 0; first < kept.size(); first += depth) {
    std::array<Offsets, depth> at;
    std::array<std::array<Vector, count>, depth> sums{};
    BN_UNROLL for (std::size_t k = 0; k < depth; ++k) {
      at[k] = stepped(kept[std::min(first + k, kept.size() - 1)], {1, left_moves, right_moves}, start);
      BN_UNROLL for (std::size_t i = 0; i < count; ++i) {
        if (tile.adds) load<Vector, true>(sums[k][i], tile.out + at[k].out, i + 1 < count ? i * each : last);
      }
    }
    for (const Offsets& term : summed) {
      const double *left = tile.left + term.left, *right = tile.right + term.right;
      BN_UNROLL for (std::size_t k = 0; k < depth; ++k) {
        accumulate<left_moves, right_moves>(sums[k], left + at[k].left, right + at[k].right, 0, last);
      }
    }
    BN_UNROLL for (std::size_t k = 0; k < depth; ++k) {
      BN_UNROLL for (std::size_t i = 0; i < count; ++i) {
        const Vector sum = sums[k][i];
        std::memcpy(tile.out + at[k].out + (i + 1 < count ? i * each : last), &sum, sizeof sum);
      }
    }
  }
}

/// Fills the whole strips of 16 before `end`.
template <bool left_moves, bool right_moves>
BN_INLINE void fill_long_run(const Loops& loops, const Tile& tile, std::size_t end) {
  const auto summed = loops.summed();
  for (const Offsets kept : loops.kept()) {
    const double *left = tile.left + kept.left, *right = tile.right + kept.right;
    double* const out = tile.out + kept.out;
    for (std::size_t at = 0; at < end; at += 16) {
      std::array<Quad, 4> sums{};
      BN_UNROLL for (std::size_t i = 0; i < 4; ++i) {
        if (tile.adds) load<Quad, true>(sums[i], out, at + 4 * i);
      }
      for (const Offsets& term : summed) {
        accumulate<left_moves, right_moves>(sums, left + term.left, right + term.right, at, 12);
      }
      BN_UNROLL for (std::size_t i = 0; i < 4; ++i) {
        const Quad sum = sums[i];
        std::memcpy(out + at + 4 * i, &sum, sizeof sum);
      }
    }
  }
}

template <bool left_moves, bool right_moves>
BN_INLINE void fill_run(const Loops& loops, const Tile& tile) {
  const std::size_t end = loops.run().size;
  if (end == 1) return fill_strip<left_moves, right_moves, double, 1>(loops, tile, 0, end);
  if (end == 2) return fill_strip<left_moves, right_moves, Pair, 1>(loops, tile, 0, end);
  if (end == 3) return fill_strip<left_moves, right_moves, Pair, 2>(loops, tile, 0, end);
  const std::size_t start = end % 16 == 0 ? end : (end - 4) / 16 * 16;
  if (start > 0) fill_long_run<left_moves, right_moves>(loops, tile, start);
  switch ((end - start + 3) / 4) {
    case 1:
      return fill_strip<left_moves, right_moves, Quad, 1>(loops, tile, start, end);
    case 2:
      return fill_strip<left_moves, right_moves, Quad, 2>(loops, tile, start, end);
    case 3:
      return fill_strip<left_moves, right_moves, Quad, 3>(loops, tile, start, end);
    case 4:
      return fill_strip<left_moves, right_moves, Quad, 4>(loops, tile, start, end);
    case 5:
      return fill_strip<left_moves, right_moves, Quad, 5>(loops, tile, start, end);
  }
}

/// Where the run is itself summed out.
template <bool left_moves, bool right_moves>
BN_INLINE void sum_run(const Loops& loops, const Tile& tile) {
  const std::size_t length = loops.run().size;
  for (const Offsets kept : loops.kept()) {
    std::array<Quad, 4> strips{};
    std::array<Quad, 1> quads{};
    std::array<Pair, 1> pairs{};
    std::array<double, 1> rest{tile.adds ? tile.out[kept.out] : 0};
    for (const Offsets& term : loops.summed()) {
      const double *left = tile.left + kept.left + term.left, *right = tile.right + kept.right + term.right;
      std::size_t at = 0;
      for (; at + 16 <= length; at += 16) accumulate<left_moves, right_moves>(strips, left, right, at, 12);
      for (; at + 4 <= length; at += 4) accumulate<left_moves, right_moves>(quads, left, right, at);
      if ((length & 2) != 0) accumulate<left_moves, right_moves>(pairs, left, right, at);
      if ((length & 1) != 0) accumulate<left_moves, right_moves>(rest, left, right, length - 1);
    }
    const Quad all = (strips[0] + strips[1]) + (strips[2] + strips[3]) + quads[0];
    tile.out[kept.out] = (all[0] + all[1]) + (all[2] + all[3]) + (pairs[0][0] + pairs[0][1] + rest[0]);
  }
}

BN_KERNEL void sum_tile(const Loops& loops, Tile tile) noexcept {
  const Offsets stride = loops.run().stride;
  if (stride.out == 0) {
    if (stride.left == 0) return sum_run<false, true>(loops, tile);
    return stride.right == 0 ? sum_run<true, false>(loops, tile) : sum_run<true, true>(loops, tile);
  }
  if (stride.left == 0) {
    return stride.right == 0 ? fill_run<false, false>(loops, tile) : fill_run<false, true>(loops, tile);
  }
  return stride.right == 0 ? fill_run<true, false>(loops, tile) : fill_run<true, true>(loops, tile);
}

}  // namespace

BN_INLINE void Loops::place(Axis axis) {
  if (run_.size == 1) {
    const bool has_no_short_part = axis.size > longest_run && axis.size % 2 != 0;
    run_ = split_off(axis, has_no_short_part ? axis.size : longest_run);
    if (axis.size == 1) return;
  }
  std::vector<Offsets>& list = axis.stride.out != 0 ? kept_ : summed_;
  Odometer& slow = axis.stride.out != 0 ? slow_kept_ : slow_summed_;
  if (slow.axes.empty()) {
    const std::size_t count = list.size();
    const Axis fast = split_off(axis, count * axis.size <= most_offsets ? axis.size : most_offsets / count);
    list.resize(count * fast.size);
    for (std::size_t i = count; i < list.size(); ++i) list[i] = stepped(list[i - count], fast.stride, 1);
    if (axis.size == 1) return;
  }
  slow.axes.push_back(axis);
  slow.settings *= axis.size;
}

void Loops::assign(const Plan& plan, const Plan::Step& step, std::size_t lanes) {
  run_ = {1, {1, 1, 1}};
  kept_.resize(1);  // the first offsets are always 0
  summed_.resize(1);
  for (Odometer* slow : {&slow_kept_, &slow_summed_}) {
    slow->axes.clear();
    slow->settings = 1;
  }
  auto out = plan.axes_of(step.out), left = plan.axes_of(step.left), right = plan.axes_of(step.right);
  // Neighbouring axes that the same tables have merge into one. `holders` has a bit for each table.
  const auto bits = [](bool in_out, bool in_left, bool in_right) {
    return in_out + 2U * in_left + 4U * in_right;
  };
  unsigned holders =
      bits(plan.tables[step.out].varies, plan.tables[step.left].varies, plan.tables[step.right].varies);
  std::size_t size = holders != 0 ? lanes : 1;
  Offsets extent{1, 1, 1};
  for (bool is_done = false; !is_done;) {
    const Index axis = std::max(left.empty() ? 0 : left.back(), right.empty() ? 0 : right.back());
    const auto take = [axis](std::span<const Index>& axes) {
      const bool has = !axes.empty() && axes.back() == axis;
      axes = axes.first(axes.size() - has);
      return has;
    };
    const unsigned next = bits(take(out), take(left), take(right));
    is_done = next == 0;
    if (next != holders && size > 1) {
      const Offsets stride{extent.out * (holders & 1), extent.left * (holders >> 1 & 1),
                           extent.right * (holders >> 2)};
      place({size, stride});
      extent = stepped(extent, stride, size - 1);
      size = 1;
    }
    holders = next;
    if (!is_done) size *= plan.sizes[axis];
  }
}

Offsets Loops::Odometer::at(std::size_t setting, Offsets start) const {
  for (const Axis* axis = axes.data(); setting != 0; setting /= axis->size, ++axis) {
    start = stepped(start, axis->stride, setting % axis->size);
  }
  return start;
}

Schedule schedule_of(const Plan& plan, std::size_t lanes) {
  Schedule schedule(plan.steps.size());
  for (std::size_t i = 0; i < schedule.size(); ++i) {
    if (plan.steps[i].kind != Plan::Step::Kind::load) schedule[i].assign(plan, plan.steps[i], lanes);
  }
  return schedule;
}

void sum_products(const Loops& loops, std::size_t first_task, std::size_t end_task, double* out,
                  const double* left, const double* right) {
  loops.for_each_tile(first_task, end_task, [&](Offsets tile, bool adds) {
    sum_tile(loops, {out + tile.out, left + tile.left, right + tile.right, adds});
  });
}

}  // namespace bn::exact
