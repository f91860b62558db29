#include "formats/regression.hpp"

#include <algorithm>
#include <cmath>

#include "network/batch.hpp"
#include "network/conditionals/tabulation.hpp"
#include "network/distributions.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

ConditionalPtr make_regression(const Family& family, const Regression& regression) {
  const auto& [bias, weights, variance] = regression;
  if (variance < 0) fail("the variance of {} is negative", name_source(family.child.name));
  const Expression sd = Expression::constant(std::sqrt(variance));
  if (variance > 0 && !weights.empty()) {
    return make_conditional({"gaussian",
                             {{"bias", Expression::constant(bias)},
                              {"weights", Expression::constant(weights, {weights.size()})},
                              {"sd", sd}}},
                            family);
  }
  Expression mean = Expression::constant(bias);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const Expression term =
        Expression::apply("*", {Expression::constant(weights[i]), Expression::variable(family.parents[i])});
    mean = Expression::apply("+", {mean, term});
  }
  if (variance > 0) return make_conditional({"Normal", {{"", mean}, {"", sd}}}, family);
  return make_conditional({"Exactly", {{"", mean}}}, family);
}

/// The square, as the short number that it was before its root was taken, where there is one.
double variance_of(double sd) {
  const double rounded = parse_number(rounded_text(sd * sd, 15)).value_or(0);
  return std::sqrt(rounded) == sd ? rounded : sd * sd;
}

}  // namespace

ConditionalPtr make_regressions(const Family& family, const std::vector<Regression>& regressions) {
  const std::vector<Variable> discrete = discrete_parents(family);
  if (discrete.empty()) return make_regression(family, regressions[0]);
  const Family within_row{family.child, real_parents(family)};
  std::vector<Case> cases;
  std::vector<std::uint32_t> rows;
  std::vector<State> setting(discrete.size());
  for (const Regression& regression : regressions) {
    rows.push_back(static_cast<std::uint32_t>(cases.size()));
    cases.push_back({setting, make_regression(within_row, regression)});
    next_setting(setting, discrete);
  }
  return make_cases(family, std::move(cases), std::move(rows));
}

std::vector<Regression> regressions_of(const Conditional& conditional) {
  const Nodes reals = Family{{}, real_parents(conditional.family())}.parent_nodes();
  if (!conditional.is_linear_gaussian(reals)) return {};
  const Batch batch = all_settings(conditional.family());
  const std::size_t width = 2 + reals.size();
  std::vector<double> terms(batch.rows() * width);
  conditional.linear_terms(batch, reals, terms);
  std::vector<Regression> regressions;
  for (std::span<const double> rest = terms; !rest.empty(); rest = rest.subspan(width)) {
    regressions.push_back(
        {rest[1], {rest.begin() + 2, rest.begin() + std::ssize(reals) + 2}, variance_of(rest[0])});
  }
  return regressions;
}

}  // namespace bn
