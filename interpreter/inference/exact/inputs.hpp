#pragma once

#include <array>
#include <span>
#include <vector>

#include "inference/exact/completions.hpp"
#include "inference/exact/factors.hpp"

namespace bn::exact {

constexpr std::size_t most_lanes = 64;

/// Matches the cells of a plan's factors with the network's numbers, for the rows that are in the lanes.
class Inputs {
 public:
  /// `tabulations`, by node, has the computed conditionals; if it is empty they are tabulated when needed.
  Inputs(const Network& network, const Batch& data, const Context& context,
         std::span<const Tabulation> tabulations = {})
      : network_(network), data_(data), context_(context), tabulations_(tabulations) {}

  /// The rows in the lanes must rise.
  void select(const Factors& factors, const Plan& plan, Rows lanes) {
    factors_ = &factors;
    plan_ = &plan;
    lanes_ = lanes;
  }

  const Plan& plan() const { return *plan_; }
  const Factors& factors() const { return *factors_; }
  std::size_t lanes() const { return lanes_.size(); }

  /// Writes the factor's table, as doubles or as Wide numbers. Unless `log_scales` is empty, a likelihood is
  /// divided by its largest cell, whose logarithm is added there. Returns false if a cell underflowed.
  template <typename Number>
  bool load(Index factor, Number* out, std::span<double> log_scales);

  /// Adds a stored factor's posterior, by the lanes' weights, to counts that are laid out like its table.
  void add_counts(Index factor, const double* posterior, std::span<const double> weights, double* counts);

  /// Writes a computed factor's posterior, by the lanes' weights, to `out`, which is laid out like its
  /// Tabulation.
  void weigh_completions(Index factor, const double* posterior, std::span<const double> weights, double* out);

 private:
  const State* states_in_lanes(Node node);
  void extend_offsets(std::size_t size, std::size_t stride);
  void locate_numbers(Index factor);
  void locate_scope(Index factor);
  std::size_t locate_completions(std::size_t row);

  template <typename Number>
  bool load_computed(Index factor, Number* out, std::span<double> log_scales);

  struct Member {
    const State* states;  // null where there is no column
    std::size_t size, stride;
    bool is_gap = false;  // in the row that offsets_ is for
  };

  const Network& network_;
  const Batch& data_;
  const Context& context_;
  std::span<const Tabulation> tabulations_;
  const Factors* factors_ = nullptr;
  const Plan* plan_ = nullptr;
  Rows lanes_;
  std::vector<std::uint32_t> offsets_ = std::vector<std::uint32_t>(64);
  std::array<std::uint32_t, most_lanes> bases_;
  std::array<State, most_lanes> states_;
  std::size_t offset_count_ = 0;
  std::vector<Member> members_;
  std::vector<double> likelihoods_;
};

}  // namespace bn::exact
