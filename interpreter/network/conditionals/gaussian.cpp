#include <algorithm>
#include <numeric>

#include "network/conditionals/cases.hpp"
#include "network/conditionals/makers.hpp"
#include "network/conditionals/normal.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

constexpr std::array roles = {Role{"bias", Bounds::any, 0.0}, Role{"weights"}, Role{"sd", Bounds::positive}};

// Each regression is an object of a few kilobytes.
constexpr double max_regressions = 100'000;

/// Normal(bias + weights . parents, sd), where all parents are real.
class Gaussian final : public NormalChild<Weighted> {
 public:
  using NormalChild::NormalChild;

  std::string_view form() const override { return "gaussian"; }
  Estimator estimator() const override { return Estimator::least_squares; }
  bool is_linear_gaussian(NodeSpan) const override { return true; }

  ConditionalPtr with_parameters(std::vector<ParameterPtr> parameters) const override {
    return std::make_shared<Gaussian>(parts_with(std::move(parameters)));
  }

  void moments(const Batch& batch, std::span<double> mean, std::span<double> sd) const override {
    std::fill_n(mean.begin(), batch.rows(), numbers(0)[0]);
    std::fill_n(sd.begin(), batch.rows(), numbers(2)[0]);
    for (std::size_t i = 0; i < family().parents.size(); ++i) {
      const auto x = batch.reals(family().parents[i].node);
      const double weight = numbers(1)[i];
      for (std::size_t row = 0; row < x.size(); ++row) mean[row] += weight * x[row];
    }
  }

  void linear_terms(const Batch& batch, NodeSpan hidden, std::span<double> out) const override {
    NormalChild::linear_terms(batch, hidden, out);
    const std::vector<Variable>& parents = family().parents;
    for (std::size_t i = 0; i < hidden.size(); ++i) {
      const bool in_order = i < parents.size() && parents[i].node == hidden[i];
      const auto parent =
          in_order ? i : std::ranges::find(parents, hidden[i], &Variable::node) - parents.begin();
      for (std::size_t row = 0; row < batch.rows(); ++row)
        out[row * (2 + hidden.size()) + 2 + i] = numbers(1)[parent];
    }
  }

 protected:
  double add_derivatives(const Batch& batch, Gradient& by_argument) const override {
    const auto y = batch.reals(family().child.node);
    std::vector<double> by_mean(batch.rows());
    Normal normal;
    double total = 0;
    for_each_row(batch, [&](std::size_t row, Normal::Values a) {
      const double weight = row_weight(batch, row);
      const Normal::Values slopes = Normal::slopes(y[row], a);
      total += weight * normal.log_density(y[row], a);
      by_argument[0][0] += by_mean[row] = weight * slopes[0];
      by_argument[2][0] += weight * slopes[1];
    });
    for (std::size_t i = 0; i < family().parents.size(); ++i) {
      const auto x = batch.reals(family().parents[i].node);
      by_argument[1][i] += std::inner_product(x.begin(), x.end(), by_mean.begin(), 0.0);
    }
    return total;
  }
};

ConditionalPtr make_regression(const Recipe& recipe, Family family) {
  const auto given = match_arguments(recipe, roles);
  PartsBuilder builder(recipe, std::move(family), recipe.arguments.empty());
  builder.add(roles[0], given[0]);
  builder.add(roles[1], given[1], {builder.family().parents.size()}, "give one weight for each real parent");
  builder.add(roles[2], given[2]);
  return std::make_shared<Gaussian>(std::move(builder).finish());
}

/// An argument with one axis more than a single regression's has an item for each setting.
Recipe recipe_of_setting(const Recipe& recipe, std::size_t setting, std::size_t settings,
                         const Variable& child) {
  const auto given = match_arguments(recipe, roles);
  Recipe result{recipe.name, {}};
  for (std::size_t i = 0; i < roles.size(); ++i) {
    if (given[i] == nullptr) continue;
    Expression value = value_of(*given[i], roles[i].name);
    if (value.shape().size() > (i == 1 ? 1U : 0U)) {
      if (value.shape()[0] != settings) {
        fail("the argument {} of {} has {}, but its discrete parents have {}", roles[i].name,
             name_source(child.name), counted(value.shape()[0], "item"), counted(settings, "setting"));
      }
      value = value.item(setting);
    }
    result.arguments.push_back({std::string(roles[i].name), std::move(value)});
  }
  return result;
}

}  // namespace

ConditionalPtr make_gaussian(const Recipe& recipe, Family family) {
  match_arguments(recipe, roles);
  require_child(recipe, family, Domain::real());
  if (!is_typed(family)) return make_placeholder(recipe, std::move(family));
  const Family regression{family.child, real_parents(family)};
  const std::vector<Variable> discrete = discrete_parents(family);
  if (discrete.empty()) return make_regression(recipe, std::move(family));
  if (family.settings() > max_regressions) {
    throw Error(
        fmt::format("{} would need {} regressions, one for each setting of its discrete parents, and the "
                    "limit is {}",
                    name_source(family.child.name), count_text(family.settings()),
                    count_text(max_regressions)),
        "neural(hidden = []) is linear in all of its parents");
  }
  std::vector<std::uint32_t> rows(static_cast<std::size_t>(family.settings()));
  std::ranges::iota(rows, 0U);
  std::vector<Case> cases;
  std::vector<State> setting(discrete.size());
  do {
    const Recipe own = recipe_of_setting(recipe, cases.size(), rows.size(), family.child);
    cases.push_back({setting, make_regression(own, regression)});
  } while (next_setting(setting, discrete));
  return std::make_shared<Cases>(std::move(family), std::move(cases), std::move(rows), "gaussian");
}

}  // namespace bn
