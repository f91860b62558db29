#pragma once

#include <span>
#include <vector>

#include "inference/continuous/block_values.hpp"
#include "inference/continuous/discrete_remainder.hpp"
#include "inference/exact/run.hpp"
#include "inference/results.hpp"

namespace bn {

/// Leaves out the observed variables that have no conditional, which are taken as given.
Nodes without_inputs(const Query& query, Nodes families);

/// The families that bear on the targets. The rest of the evidence is checked to be possible.
Nodes bearing_families(const Query& query, NodeSpan targets, bool may_use_quadrature);

/// One question with its hidden real variables integrated out, block by block, and the discrete question that
/// remains.
class Reduction {
 public:
  /// `families` are parents first, and each watched quantity has a hidden real variable. Throws Unsuitable
  /// where a block cannot be integrated, or only with doubt. The query must outlive the reduction.
  Reduction(const Query& query, NodeSpan families, const BlockWishes& wishes);
  Reduction(const Reduction&) = delete;
  Reduction& operator=(const Reduction&) = delete;

  const Batch& observed() const { return observed_; }
  const std::vector<Block>& blocks() const { return partition_.blocks; }
  const Query& discrete_query() const { return discrete_query_; }
  const Nodes& discrete_families() const { return remainder_.families; }

  /// The mass of the evidence. If it is zero, nothing below may be used.
  const exact::Total& total() const { return total_; }
  std::size_t count(std::size_t BlockValues::* kind) const;  ///< Over all blocks.

  /// The observed variables that are weighed in blocks: those that have a point mass at their value, or the
  /// others.
  Nodes weighed(bool at_point_mass) const;
  Provenance how() const;
  double error() const { return error_; }  ///< Of the total, as a share of it.

  /// A watched quantity's block, and for each setting of its switches a probability and a Spread.
  struct Parts {
    const Block& block;
    std::span<const double> weights, log_masses;
    bool is_gaussian;
    std::vector<Spread> spreads;
  };
  Parts parts(std::size_t quantity) const;

  /// The whole mixture's. Throws if the mean is in doubt; a doubtful variance is NaN.
  Spread spread(std::size_t quantity) const;

 private:
  struct Place {
    std::size_t block, position;
  };

  std::vector<BlockValues> integrate_blocks(const BlockWishes& wishes);
  void find_weights();

  const Query& query_;
  Batch observed_;
  Partition partition_;
  std::vector<Place> places_;  // by watched quantity
  std::vector<BlockValues> values_;
  DiscreteRemainder remainder_;
  Query discrete_query_;
  exact::Total total_;
  std::vector<std::vector<double>> weights_;  // by block; empty where nothing needs them
  double error_ = 0;
};

}  // namespace bn
