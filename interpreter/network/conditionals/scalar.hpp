#pragma once

#include <array>
#include <cmath>
#include <limits>

#include "network/conditionals/parametric.hpp"
#include "network/conditionals/placeholder.hpp"
#include "network/conditionals/special_functions.hpp"
#include "support/random.hpp"

// Distributions of one number, whose arguments may differ from row to row. Such a family is a struct with its
// maths alone; exponential.cpp is the shortest example.
namespace bn {

constexpr double infinite = std::numeric_limits<double>::infinity();

struct MeanAndSd {
  double mean, sd;
};

/// Weighted statistics of a column. The sds are held above a floor. The logarithms need positive values.
struct ColumnSummary {
  MeanAndSd values, logarithms;
  double least, greatest;
  double floor;
  bool is_at_floor;
};

/// Arguments that suit a ColumnSummary.
struct Guess {
  enum class Quality {
    start,     ///< A place to start the search.
    together,  ///< The maximum likelihood, if all are estimated.
    each       ///< The maximum likelihood of each, whatever the others are.
  };
  std::vector<double> arguments;
  Quality quality = Quality::start;
};

/// Keeps a slow function's last result, since most arguments are the same in every row.
template <double (*function)(double)>
class Remembered {
 public:
  double operator()(double x) {
    if (x != x_) result_ = function(x_ = x);
    return result_;
  }

 private:
  double x_ = std::numeric_limits<double>::quiet_NaN();
  double result_ = 0;
};

/// x log(y), with 0 log(0) = 0.
inline double times_log(double x, double y) { return x == 0 ? 0 : x * std::log(y); }

/// The least whole number whose cumulative probability reaches `level`, by doubling and halving.
double count_quantile(double level, double most, const auto& cumulative) {
  if (level >= 1) return most;
  double below = -1;
  double above = 0;
  while (above < most && cumulative(above) < level) {
    below = above;
    above = std::min(most, 2 * above + 1);
  }
  for (double middle; (middle = std::floor((below + above) / 2)) > below && middle < above;) {
    (cumulative(middle) < level ? below : above) = middle;
  }
  return above;
}

class ScalarFamily : public Formulaic {
 public:
  using Formulaic::Formulaic;
  virtual Guess guess(const ColumnSummary& summary) const = 0;

 protected:
  /// Whether the first argument is bias + weights . hidden, and the others do not use the hidden variables.
  bool is_affine_in(NodeSpan hidden) const;

  /// linear_terms() for such a family. Its sd is the second argument, or 0 if there is none.
  void affine_terms(const Batch& batch, NodeSpan hidden, std::span<double> out) const;
};

template <typename Maths>
class Scalar : public ScalarFamily {
 public:
  using Values = std::array<double, Maths::roles.size()>;
  using ScalarFamily::ScalarFamily;

  std::string_view form() const override { return Maths::name; }
  Guess guess(const ColumnSummary& summary) const override { return Maths::guess(summary); }

  ConditionalPtr with_parameters(std::vector<ParameterPtr> parameters) const override {
    return std::make_shared<Scalar>(parts_with(std::move(parameters)));
  }

  void log_density(const Batch& batch, std::span<double> out) const override {
    const auto x = batch.reals(family().child.node);
    Maths maths;
    for_each_row(batch, [&](std::size_t row, const Values& a) { out[row] = maths.log_density(x[row], a); });
  }

  void sample(Batch& batch, Random& random) const override {
    const auto x = batch.reals(family().child.node);
    for_each_row(batch, [&](std::size_t row, const Values& a) { x[row] = Maths::sample(a, random); });
  }

  void moments(const Batch& batch, std::span<double> mean, std::span<double> sd) const override {
    for_each_row(batch, [&](std::size_t row, const Values& a) {
      const MeanAndSd spread = Maths::spread(a);
      mean[row] = spread.mean;
      sd[row] = spread.sd;
    });
  }

  void cumulative(const Batch& batch, std::span<double> out) const override {
    const auto x = batch.reals(family().child.node);
    for_each_row(batch, [&](std::size_t row, const Values& a) { out[row] = Maths::cumulative(x[row], a); });
  }

  void quantile(const Batch& batch, std::span<const double> levels, std::span<double> out) const override {
    for_each_row(batch,
                 [&](std::size_t row, const Values& a) { out[row] = Maths::quantile(levels[row], a); });
  }

  bool is_linear_gaussian(NodeSpan hidden) const override {
    return requires { Maths::is_gaussian; } && family().child.domain->kind() == Domain::Kind::real &&
           is_affine_in(hidden);
  }

  void linear_terms(const Batch& batch, NodeSpan hidden, std::span<double> out) const override {
    affine_terms(batch, hidden, out);
  }

  double add_slopes(Evaluation& block, std::size_t first, const Batch& batch) const override {
    const auto x = batch.reals(family().child.node);
    return add_slopes_at(block, first, batch, [&](std::size_t row) { return x[row]; });
  }

 protected:
  void for_each_row(const Batch& batch, const auto& visit) const {
    for (Evaluation block = evaluation(batch); block.next();) visit_block(block, 0, batch, visit);
  }

  double add_slopes_at(Evaluation& block, std::size_t first, const Batch& batch, const auto& value_in) const {
    Maths maths;
    double total = 0;
    std::array<double*, Maths::roles.size()> derivatives;
    for (std::size_t i = 0; i < derivatives.size(); ++i) derivatives[i] = block.derivatives(first + i);
    visit_block(block, first, batch, [&](std::size_t row, const Values& a) {
      const double weight = row_weight(batch, row);
      if (weight == 0) return;
      total += weight * maths.log_density(value_in(row), a);
      const Values slopes = maths.slopes(value_in(row), a);
      for (std::size_t i = 0; i < slopes.size(); ++i)
        derivatives[i][row - block.first()] += weight * slopes[i];
    });
    return total;
  }

 private:
  void visit_block(const Evaluation& block, std::size_t first_output, const Batch& batch,
                   const auto& visit) const {
    check(block, batch, first_output);
    std::array<const double*, Maths::roles.size()> columns;
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i] = block.values(first_output + i);
    for (std::size_t row = 0, first = block.first(), rows = block.rows(); row < rows; ++row) {
      Values a;
      for (std::size_t i = 0; i < a.size(); ++i) a[i] = columns[i][row];
      if constexpr (requires { Maths::agree(a); }) {
        if (!Maths::agree(a)) Maths::fail_to_agree(a, family().child, where(batch, first + row));
      }
      visit(first + row, a);
    }
  }
};

/// The arguments of a family whose arguments are all scalars.
Parts scalar_parts(const Recipe& recipe, Family family, std::span<const Role> roles);

template <typename Maths>
ConditionalPtr make_scalar(const Recipe& recipe, Family family, const DomainPtr& domain = Domain::real()) {
  require_child(recipe, family, domain);
  Parts parts = scalar_parts(recipe, std::move(family), Maths::roles);
  if (!is_typed(parts.family)) return make_placeholder(recipe, std::move(parts.family));
  return std::make_shared<Scalar<Maths>>(std::move(parts));
}

}  // namespace bn
