#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "network/distributions.hpp"

namespace bn {

/// A table whose rows are distributions. Its parameters are those of its cases, each once.
class Cases final : public Conditional {
 public:
  /// `rows` gives the case of each setting of the discrete parents. `form` is "table", or the name of a
  /// distribution that stands for one of its own kind in each row.
  Cases(Family family, std::vector<Case> cases, std::vector<std::uint32_t> rows,
        std::string_view form = "table");

  const std::vector<Case>& cases() const { return cases_; }

  /// Where a case's parameters are among parameters().
  std::span<const std::size_t> slots(std::size_t index) const { return slots_[index]; }

  /// "Z = 1", or "the last row" for a pattern of blanks.
  std::string case_text(std::size_t index) const;

  /// Visits each case that has rows, with a batch of them and their places in `batch`.
  using Visitor = std::function<void(std::size_t index, Batch& part, std::span<const std::size_t> places)>;
  void split(const Batch& batch, const Visitor& visit) const;

  /// Flags each row whose child has a value that this deterministic case gives in one of its own settings.
  /// The batch needs no discrete columns.
  void mark_point_masses(std::size_t index, const Batch& batch, std::vector<bool>& is_at_point) const;

  std::string_view form() const override { return form_; }
  std::string source() const override;
  ConditionalPtr with_parameters(std::vector<ParameterPtr> parameters) const override;
  void log_density(const Batch& batch, std::span<double> out) const override;
  void sample(Batch& batch, Random& random) const override;
  bool is_deterministic() const override;
  void probabilities(const Batch& batch, std::span<double> out) const override;
  void moments(const Batch& batch, std::span<double> mean, std::span<double> sd) const override;
  void cumulative(const Batch& batch, std::span<double> out) const override;
  void quantile(const Batch& batch, std::span<const double> levels, std::span<double> out) const override;
  bool is_linear_gaussian(NodeSpan hidden) const override;
  void linear_terms(const Batch& batch, NodeSpan hidden, std::span<double> out) const override;
  double add_gradient(const Batch& batch, Gradient& gradient) const override;

 private:
  std::vector<Case> cases_;
  std::vector<std::uint32_t> rows_;
  std::string_view form_;
  std::vector<std::vector<std::size_t>> slots_;
  std::vector<std::size_t> point_masses_;  // the deterministic cases, where others have densities
};

/// The source of `table { ... }`, given each case's pattern and conditional.
std::string cases_source(const Family& family, std::span<const Case> cases);

}  // namespace bn
