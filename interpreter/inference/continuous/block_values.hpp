#pragma once

#include <optional>
#include <span>
#include <vector>

#include "inference/continuous/blocks.hpp"
#include "inference/continuous/quadrature_block.hpp"
#include "inference/query.hpp"

namespace bn {

/// What a question wants of one block.
struct BlockWishes {
  std::vector<Expression> watched;
  bool may_use_quadrature = false;
  QuadratureOptions quadrature;

  /// The watched quantities are variables, to be maximised and not integrated out.
  bool maximises = false;
};

/// A block integrated out, for each setting of its switches.
struct BlockValues {
  std::vector<double> log_mass;
  std::vector<double> error;    ///< As shares of the masses. Empty where the block is Gaussian.
  std::vector<Spread> watched;  ///< [setting * quantities + quantity]. If maximised, the means are the peak.
  bool is_numerical = false;
  /// Where an observed function has a point mass at its value: the block with a condition in its place.
  std::optional<Block> at_point_mass;
  std::size_t certainties = 0;  ///< As in GaussianPosterior.
  std::size_t densities = 0;    ///< Observed real values and equalities, which are weighed by their density.
};

/// In closed form where there is one, and otherwise by quadrature. `observed` is the evidence as one row.
BlockValues integrate_block(const Query& query, const Batch& observed, const Block& block,
                            const BlockWishes& wishes);

/// One setting, by quadrature.
QuadratureBlock::Result integrate_setting(const Query& query, const Batch& observed, const Block& block,
                                          const BlockWishes& wishes, std::size_t setting);

/// A block that takes a single integral for each setting.
struct Windowed {
  Block block;
  double log_width;  ///< What the window adds to the log of a mass.
};

/// Puts a narrow window in place of the value of an observed function, if the block needs one.
Windowed windowed(const Network& network, const Batch& observed, const Block& block,
                  std::span<const Expression> watched);

/// A block_batch of consecutive settings.
Batch block_cases(const Network& network, const Batch& observed, const Block& block, std::size_t first,
                  std::size_t count);

}  // namespace bn
