#pragma once

#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

#include "inference/exact/contraction.hpp"
#include "inference/exact/inputs.hpp"
#include "inference/exact/wide.hpp"
#include "support/random.hpp"

namespace bn::exact {

/// The sum of a product of factors: mass * exp(log_scale). Densities' scales stay apart, so that a huge one
/// cancels from a ratio without taking the mass's digits along.
struct Total {
  Wide mass;
  double log_scale = 0;

  double log() const { return mass.log() + log_scale; }
  friend double operator/(const Total& a, const Total& b) {
    return static_cast<double>(a.mass / b.mass * Wide::from_log(a.log_scale - b.log_scale));
  }
};

/// Runs plans, in an arena that it keeps from one to the next.
///
/// A plan runs in doubles, with some tables rescaled by a power of two. That fails where the cells of one
/// table lie too far apart; the processor's underflow flag tells, and the plan is run again in Wide numbers.
class Run {
 public:
  explicit Run(const Context& context) : context_(context) {}

  /// Throws Unsuitable, before allocating, if it would not fit in memory. A schedule saves time.
  void execute(Inputs& inputs, std::span<const Loops> schedule = {});

  /// The same with nothing rescaled, for showing the tables.
  void execute_unscaled(Inputs& inputs);

  const Total& total(std::size_t lane = 0) const { return totals_[lane]; }

  /// The plan's result, or one of its marginals or posteriors: [cell * lanes + lane], normalised in each
  /// lane, and 0 in one whose total is zero.
  const double* output(Index table) const;

  /// Whether the normalised result has a cell that is above zero but too small for a double.
  bool has_tiny_cells() const { return has_tiny_cells_; }

  /// A kept table's cells after execute_unscaled().
  const Wide* unscaled(Index table) const { return cells<Wide>(table); }

  /// Goes backward through a traced plan of one lane, and sets states[variable * rows + row]. With `random`
  /// it draws all variables from their posterior; without, it gives the maximised ones their best states.
  void trace(std::span<State> states, std::size_t rows, Random* random) const;

  struct Spread {
    Wide mass;
    double mean = 0, variance = 0;
  };

  /// Of a plan of one lane whose factors from `first_term` on are no factors but the terms of a sum: the mass
  /// of the others' product, and the sum's mean and variance under it.
  Spread spread_of_sum(Inputs& inputs, Index first_term);

 private:
  template <typename Number>
  Number* cells(Index table) const {
    return static_cast<Number*>(arena_.get()) +
           static_cast<std::size_t>(plan_->tables[table].offset) * lanes_;
  }
  template <typename Number>
  void prepare(const Inputs& inputs);
  template <typename Number>
  bool attempt(Inputs& inputs, bool scales, std::span<const Loops> schedule);
  template <typename Number>
  bool multiply(const Plan::Step& step, const Loops& loops);
  template <typename Number>
  void normalise(Index table);
  template <typename Number>
  void trace_as(std::span<State> states, std::size_t rows, Random* random) const;
  void rescale(Index table, bool is_forward);

  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  const Context& context_;
  const Plan* plan_ = nullptr;
  std::size_t lanes_ = 1;
  bool is_wide_ = false, has_tiny_cells_ = false;
  std::unique_ptr<void, Free> arena_;
  double arena_bytes_ = 0;
  Loops loops_;  // of the current step, where there is no schedule
  std::vector<Total> totals_;
  std::vector<double> log_scales_, exponents_;
};

}  // namespace bn::exact
