#pragma once

#include "inference/continuous/reduction.hpp"

namespace bn {

/// The distribution of one hidden real or count variable.
class RealPosterior {
 public:
  /// The reduction must watch the target alone, and outlive this.
  RealPosterior(const Query& query, const Reduction& reduction, Node target);

  /// With its quantiles and curve.
  Marginal marginal() const;

  /// A Cumulative.
  double cumulative(double x, double tolerance) const;

  bool is_count() const { return target_.domain->kind() == Domain::Kind::count; }

 private:
  Block up_to(double x) const;
  double integrate_up_to(double x, double tolerance) const;

  const Query& query_;
  const Reduction& reduction_;
  const Variable& target_;
  Reduction::Parts parts_;
  Windowed windowed_{};
  std::vector<Bulks> bulks_;  // by setting
};

/// The mean and sd of a watched variable.
Marginal summary_of(const Reduction& reduction, std::size_t quantity, Node node);

}  // namespace bn
