#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "inference/exact/plan.hpp"

namespace bn::exact {

/// The loops of one step of a plan. From the outside in: an odometer over the output's slow axes, whose
/// settings are independent tasks; one over the slow axes to sum; lists of offsets for the fast axes of
/// either kind; and a run along which each table is contiguous or constant.
class Loops {
 public:
  struct Offsets {
    std::size_t out, left, right;
  };
  struct Axis {
    std::size_t size;
    Offsets stride;  ///< 0 for a table that lacks the axis.
  };

  /// Makes these the step's loops, in the memory of the earlier ones.
  void assign(const Plan& plan, const Plan::Step& step, std::size_t lanes);

  std::size_t tasks() const { return slow_kept_.settings; }
  std::span<const Offsets> kept() const { return kept_; }
  std::span<const Offsets> summed() const { return summed_; }
  const Axis& run() const { return run_; }

  /// Calls visit(offsets, adds) for each tile of the tasks. `adds` is false on an output cell's first visit.
  void for_each_tile(std::size_t first_task, std::size_t end_task, auto&& visit) const {
    for (std::size_t task = first_task; task < end_task; ++task) {
      const Offsets start = slow_kept_.at(task, {});
      for (std::size_t part = 0; part < slow_summed_.settings; ++part) {
        visit(slow_summed_.at(part, start), part > 0);
      }
    }
  }

 private:
  struct Odometer {
    std::vector<Axis> axes;
    std::size_t settings = 1;
    Offsets at(std::size_t setting, Offsets start) const;
  };

  void place(Axis axis);

  Axis run_{};
  std::vector<Offsets> kept_, summed_;
  Odometer slow_kept_, slow_summed_;
};

/// The loops of every step, for a plan that is to run many times with this many lanes.
using Schedule = std::vector<Loops>;
Schedule schedule_of(const Plan& plan, std::size_t lanes);

/// out = left * right, folded by `add` over the axes that `out` lacks, for any kind of number.
template <typename Number>
void contract(const Loops& loops, std::size_t first_task, std::size_t end_task, Number* out,
              const Number* left, const Number* right, auto&& add) {
  const auto [length, stride] = loops.run();
  loops.for_each_tile(
      first_task, end_task, [&, length = length, stride = stride](Loops::Offsets tile, bool adds) {
        for (const Loops::Offsets& kept : loops.kept()) {
          Number* const cells = out + tile.out + kept.out;
          if (!adds) std::fill_n(cells, stride.out == 0 ? 1 : length, Number{});
          for (const Loops::Offsets& summed : loops.summed()) {
            const Number* const a = left + tile.left + kept.left + summed.left;
            const Number* const b = right + tile.right + kept.right + summed.right;
            for (std::size_t i = 0; i < length; ++i) {
              cells[i * stride.out] = add(cells[i * stride.out], a[i * stride.left] * b[i * stride.right]);
            }
          }
        }
      });
}

/// The same for sums of doubles, in vector registers.
void sum_products(const Loops& loops, std::size_t first_task, std::size_t end_task, double* out,
                  const double* left, const double* right);

}  // namespace bn::exact
