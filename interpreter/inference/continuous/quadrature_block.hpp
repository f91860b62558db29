#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "inference/continuous/blocks.hpp"
#include "inference/continuous/leaves.hpp"
#include "inference/continuous/line_integral.hpp"
#include "support/context.hpp"

namespace bn {

/// Each further dimension multiplies the work by some hundreds.
constexpr std::size_t max_quadrature_dimensions = 2;

/// For each dimension, where all but a trace of the mass lies.
using Bulks = std::array<Axis::Range, max_quadrature_dimensions>;
constexpr Bulks no_bulks{{{infinity, -infinity}, {infinity, -infinity}}};

struct QuadratureOptions {
  double tolerance = 1e-9;
  bool needs_small_tails = true;  ///< False where probabilities matter only to within 1e-16.
  bool keeps_points = false;      ///< Every hidden variable is then given values; none is a leaf.
  /// Discrete children from outside the block. Their states' chances are watched too, in turn.
  Nodes children;
  Bulks bulks = no_bulks;  ///< From the Result for the same block with wider conditions, to spare the search.
};

/// Integrates out a block's hidden variables, one inside the other. Deterministic ones are substituted, and
/// those without children are taken in closed form where the question allows. Not for two threads at once.
class QuadratureBlock {
 public:
  /// Throws Unsuitable where too many dimensions remain. The arguments must outlive it.
  QuadratureBlock(const Network& network, const Block& block, std::span<const Expression> watched,
                  QuadratureOptions options, const Context& context);

  struct Point {
    std::array<double, max_quadrature_dimensions> x;
    double share;
  };
  struct Result {
    Height total;
    std::vector<Spread> watched;
    std::vector<Point> points;  ///< A short rule for the posterior mean of any smooth function.
    Bulks bulks = no_bulks;
  };

  std::size_t dimensions() const { return levels_.size() - 1; }

  /// For one row of a block_batch. Throws Unsuitable where it takes too long.
  Result integrate(const Batch& cases, std::size_t row);

  /// Writes all hidden variables' values at the points to a block_batch whose other cells are filled.
  void write_points(std::span<const Point> points, Batch& batch) const;

 private:
  /// What becomes known once one more variable has a value. Level 0 has no variable.
  struct Level {
    Node variable = 0;
    Nodes substituted, weighed;
    std::vector<Expression> conditions, margins;
    std::vector<std::optional<Expression>>
        formula_margins;  ///< By weighed variable, where a formula fixes it.
    Batch batch;
    double log_highest = -infinity;  ///< Of the present integrand, so far.
    double log_floor = -infinity;    ///< An integral over this level that is smaller does not matter.
  };

  void place_variables(const Block& block);
  void substitute(const Level& level, Batch& batch) const;
  std::vector<Height> weigh(Level& level);
  void add_support_margin(const Conditional& conditional, const Batch& batch,
                          std::span<Height> heights) const;
  std::optional<Axis> find_axis(Level& level, const Batch& outer, std::size_t row);
  void watch(Batch& batch, std::span<Spread> out) const;
  void visit(std::size_t depth, Heights& out, std::vector<std::vector<Point>>* inner_points = nullptr);
  Result integrate_level(std::size_t depth, const Batch& outer, std::size_t row, bool keeps_points);

  const Network& network_;
  const Block& block_;
  std::span<const Expression> watched_;
  QuadratureOptions options_;
  const Context& context_;
  Leaves leaves_;
  std::vector<Level> levels_;
  std::size_t quantities_;  // watched, the children's states included
  std::size_t visits_ = 0;
  Bulks bulks_ = no_bulks;
};

}  // namespace bn
