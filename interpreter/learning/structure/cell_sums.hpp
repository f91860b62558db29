#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "learning/structure/cross_counts.hpp"

namespace bn {

/// For a set S of discrete columns, a sum F(S) over its cells such that a family's log-likelihood is
/// F(parents and child) - F(parents). The term for a cell of n rows is n log n. Under a BDeu prior, which
/// gives the marginal likelihood, it is log Gamma(n + a) - log Gamma(a), with a = prior_rows / settings.
///
/// Terms are added as whole numbers of small units, so a sum does not depend on how it was reached.
class CellSums {
 public:
  CellSums(const Columns& columns, std::optional<double> prior_rows, const Context& context);

  /// F(set). Sets are in rising order.
  double of(const Nodes& set) const;

  /// F(set and added), in a way that shares the counting for other values of `added` where that is quick.
  double of(const Nodes& set, Node added) const;

  /// By column, F(set and x), at least for each x among `wanted`. Those are discrete and outside the set.
  SetCache<>::Entry with_each(const Nodes& set, NodeSpan wanted) const;

  /// F of each subset of `set`, indexed by a bit for each member. NaN past `most_settings` or `most_members`.
  std::vector<double> of_subsets(const Nodes& set, double most_settings, std::size_t most_members) const;

 private:
  /// Calls use(term_for), where term_for(settings) is the function from a cell's size to its term in units.
  template <typename Use>
  void with_terms(const Use& use) const;
  double scaled(std::int64_t total) const;
  double sum(std::span<const std::uint32_t> sizes, double settings) const;
  bool pays_to_count_all(const Nodes& set, NodeSpan wanted) const;
  void count_all(const Nodes& set, std::vector<double>& result) const;

  const Columns& columns_;
  const Context& context_;
  std::optional<double> prior_rows_;
  CrossCounts counts_;
  std::vector<std::int64_t> n_log_n_;
  mutable SetCache<> with_each_;
};

}  // namespace bn
