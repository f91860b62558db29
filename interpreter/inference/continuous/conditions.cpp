#include "inference/continuous/conditions.hpp"

#include <algorithm>
#include <cmath>

#include "inference/continuous/normal.hpp"
#include "network/expression_program.hpp"

namespace bn {
namespace {

using Term = Expression::Term;
using Kind = Term::Kind;

std::string_view operation_of(const Term& term) {
  return term.kind == Kind::cells ? term.operation->name : "";
}

bool is_comparison(const Term& term) {
  return term.kind == Kind::cells && term.operation->precedence == Precedence::comparison;
}

Expression difference(const Term& comparison) { return Expression::apply("-", comparison.operands); }

bool gather_boundaries(const Expression& condition, NodeSpan real, std::vector<Expression>& found) {
  const Term& term = condition.term();
  if (is_logical(condition)) {
    return std::ranges::all_of(term.operands,
                               [&](const Expression& part) { return gather_boundaries(part, real, found); });
  }
  if (polynomial_degree(condition, real) == 0) return true;
  if (!is_comparison(term)) return false;
  const Term& left = term.operands[0].term();
  if (operation_of(left) == "abs" && polynomial_degree(term.operands[1], real) == 0) {
    found.push_back(Expression::apply("+", {left.operands[0], term.operands[1]}));
    found.push_back(Expression::apply("-", {left.operands[0], term.operands[1]}));
  } else {
    found.push_back(difference(term));
  }
  return polynomial_degree(found.back(), real) <= 1;
}

/// A point inside low < x <= high.
double inside(double low, double high, bool is_count) {
  if (std::isinf(low) && std::isinf(high)) return 0;
  if (std::isinf(high)) return low + 1 + std::abs(low);
  if (is_count) return high;
  return std::isinf(low) ? high - 1 - std::abs(high) : (low + high) / 2;
}

}  // namespace

bool is_logical(const Expression& condition) {
  const std::string_view operation = operation_of(condition.term());
  return operation == "and" || operation == "or" || operation == "not";
}

Expression conjunction(const std::vector<Expression>& conditions) {
  return conditions.size() == 1 ? conditions[0] : Expression::apply("and", conditions);
}

std::optional<Expression> linear_equation(const Expression& condition, NodeSpan real) {
  if (operation_of(condition.term()) != "==") return std::nullopt;
  const Expression gap = difference(condition.term());
  return polynomial_degree(gap, real) == 1 ? std::optional(gap) : std::nullopt;
}

std::optional<std::vector<Expression>> linear_boundaries(const Expression& condition, NodeSpan real) {
  std::vector<Expression> found;
  return gather_boundaries(condition, real, found) ? std::optional(found) : std::nullopt;
}

Expression margin_of(const Expression& condition, NodeSpan real) {
  const Term& term = condition.term();
  const std::string_view operation = operation_of(term);
  if (operation == "not") return Expression::apply("-", {margin_of(term.operands[0], real)});
  if (is_logical(condition)) {
    return Expression::apply(operation == "and" ? "max" : "min",
                             {margin_of(term.operands[0], real), margin_of(term.operands[1], real)});
  }
  if (is_comparison(term) && polynomial_degree(difference(term), real) > 0) {
    const bool is_order = operation[0] == '<' || operation[0] == '>';
    const Expression gap = is_order ? difference(term) : Expression::apply("abs", {difference(term)});
    return operation[0] == '<' || operation == "==" ? gap : Expression::apply("-", {gap});
  }
  // Whatever does not vary smoothly is far inside or far outside.
  const Expression sign =
      Expression::apply("-", {Expression::apply("not", {condition}), Expression::constant(0.5)});
  return Expression::apply("*", {sign, Expression::constant(1e200)});
}

Nodes variables_in(std::span<const Expression> expressions) {
  Nodes nodes;
  for (const Expression& expression : expressions) nodes.append_range(expression.variables());
  return nodes;
}

std::vector<double> values_of(const Expression& scalar, const Batch& batch) {
  std::vector<double> values(batch.rows());
  scalar.evaluate(batch, values);
  return values;
}

std::vector<double> slopes_of(const Expression& scalar, const Batch& batch, NodeSpan variables) {
  std::vector<double> slopes(batch.rows() * variables.size());
  std::vector<ParameterPtr> parameters;
  const Program program({&scalar, 1}, parameters);
  for (Evaluation block(program, parameters, batch); block.next();) {
    std::fill_n(block.derivatives(0), block.rows(), 1.0);
    block.add_slopes(variables, slopes.data() + block.first() * variables.size(), variables.size());
  }
  return slopes;
}

std::vector<Stretch> allowed_stretches(const Expression& condition, std::span<const Expression> boundaries,
                                       const Variable& along, Batch& batch) {
  const bool is_count = along.domain->kind() == Domain::Kind::count;
  const std::size_t rows = batch.rows(), width = boundaries.size() * (is_count ? 2 : 1);
  std::vector<double> cuts(rows * width);
  batch.fill(along.node, 0);
  for (std::size_t k = 0; k < boundaries.size(); ++k) {
    const std::vector<double> values = values_of(boundaries[k], batch);
    const std::vector<double> slopes = slopes_of(boundaries[k], batch, {&along.node, 1});
    for (std::size_t row = 0; row < rows; ++row) {
      const double root = slopes[row] != 0 ? -values[row] / slopes[row] : infinity;
      // A whole number at a root may differ from both its neighbours.
      cuts[row * width + k] = is_count ? std::round(root) : root;
      if (is_count) cuts[row * width + boundaries.size() + k] = std::round(root) - 1;
    }
  }
  for (std::size_t row = 0; row < rows; ++row) std::ranges::sort(std::span(cuts).subspan(row * width, width));

  std::vector<Stretch> stretches;
  for (std::size_t piece = 0; piece <= width; ++piece) {
    Stretch stretch{std::vector(rows, -infinity), std::vector(rows, infinity)};
    const auto column = batch.reals(along.node);
    for (std::size_t row = 0; row < rows; ++row) {
      if (piece > 0) stretch.low[row] = cuts[row * width + piece - 1];
      if (piece < width) stretch.high[row] = cuts[row * width + piece];
      column[row] = inside(stretch.low[row], stretch.high[row], is_count);
    }
    const std::vector<double> truth = values_of(condition, batch);
    for (std::size_t row = 0; row < rows; ++row) {
      if (truth[row] == 0) stretch.high[row] = stretch.low[row];
    }
    if (stretch.low != stretch.high) stretches.push_back(std::move(stretch));
  }
  return stretches;
}

}  // namespace bn
