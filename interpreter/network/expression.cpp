#include "network/expression.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_set>

#include "graph/node_sets.hpp"
#include "network/batch.hpp"
#include "network/expression_program.hpp"
#include "network/expression_term.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

using Term = Expression::Term;
using Kind = Term::Kind;

Expression wrap(Term term) { return Expression(std::make_shared<const Term>(std::move(term))); }

std::vector<double> folded(const Term& term) {
  std::vector<double> values(cell_count(term.shape));
  if (term.kind == Kind::cells && term.shape.empty()) {
    term.operation->run({term.operands.front().values().data(), 0}, {term.operands.back().values().data(), 0},
                        values.data(), 1);
  } else {
    wrap(term).evaluate(Batch(std::span<const Variable>(), 1), values);
  }
  const bool divides =
      term.kind == Kind::cells && (term.operation->name == "/" || term.operation->name == "%");
  if (divides && std::ranges::count(term.operands[1].values(), 0.0) > 0) fail("this divides by zero");
  if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) {
    fail("{} is not a number", term.shape.empty() ? wrap(term).source() : "part of this result");
  }
  return values;
}

/// Applies the limits, and folds a term whose operands are constant.
Expression finish(Term term) {
  for (const Expression& operand : term.operands) {
    term.depth = std::max(term.depth, operand.term().depth + 1);
    term.terms += operand.term().terms;
  }
  if (term.depth > max_expression_depth) {
    throw Error(
        fmt::format("this expression is more than {} operations deep", count_text(max_expression_depth)),
        "sum(...) and @ add any number of terms in one operation");
  }
  if (term.terms > max_expression_terms) {
    fail("written out, this expression has more than {} terms", count_text(max_expression_terms));
  }
  cell_count(term.shape);
  if (!std::ranges::all_of(term.operands, &Expression::is_constant)) return wrap(std::move(term));
  return Expression::constant(folded(term), term.shape);
}

Expression cell_by_cell(const Operation& operation, std::vector<Expression> operands) {
  Shape shape = operands.front().shape();
  Shape other = operands.back().shape();
  if (other.size() > shape.size()) std::swap(shape, other);
  for (std::size_t axis = 0; axis < other.size(); ++axis) {
    std::size_t& extent = shape[shape.size() - other.size() + axis];
    if (extent == 1) extent = other[axis];
    if (other[axis] != extent && other[axis] != 1) {
      fail("{} cannot combine {} with {}", operation.name, shape_text(operands[0].shape()),
           shape_text(operands[1].shape()));
    }
  }
  return finish({.kind = Kind::cells,
                 .shape = std::move(shape),
                 .operands = std::move(operands),
                 .operation = &operation});
}

/// Joins any number of operands by an associative operation, in a tree of logarithmic depth.
Expression joined(const Operation& operation, std::span<const Expression> operands) {
  if (operands.size() == 1) return operands[0];
  const std::size_t half = (operands.size() + 1) / 2;
  return cell_by_cell(operation,
                      {joined(operation, operands.first(half)), joined(operation, operands.subspan(half))});
}

Expression matrix_product(std::vector<Expression> operands) {
  const Shape& left = operands[0].shape();
  const Shape& right = operands[1].shape();
  if (left.empty() || right.empty() || left.size() > 2 || right.size() > 2 || left.back() != right.front()) {
    throw Error(fmt::format("there is no product of {} and {}", shape_text(left), shape_text(right)),
                left.empty() || right.empty()
                    ? "* multiplies by a number"
                    : "the rows on the left must be as long as the columns on the right");
  }
  Shape shape(left.begin(), left.end() - 1);
  shape.insert(shape.end(), right.begin() + 1, right.end());
  return finish({.kind = Kind::product, .shape = std::move(shape), .operands = std::move(operands)});
}

Expression transposed(const Expression& matrix) {
  if (matrix.shape().size() != 2) fail("transpose needs a matrix, not {}", shape_text(matrix.shape()));
  std::vector<std::vector<Expression>> columns(matrix.shape()[1]);
  for (std::size_t i = 0; i < matrix.shape()[0]; ++i) {
    const Expression row = matrix.item(i);
    for (std::size_t j = 0; j < columns.size(); ++j) columns[j].push_back(row.item(j));
  }
  std::vector<Expression> rows;
  for (std::vector<Expression>& column : columns) rows.push_back(Expression::stack(std::move(column)));
  return Expression::stack(std::move(rows));
}

/// The functions that take a whole vector or matrix.
std::optional<Expression> of_whole(std::string_view name, const Expression& operand) {
  const Shape& shape = operand.shape();
  if (name == "transpose") return transposed(operand);
  if (name == "len" || name == "softmax") {
    if (shape.empty()) fail("{} needs a vector, not a number", name);
    if (name == "len") return Expression::constant(static_cast<double>(shape[0]));
    return finish({.kind = Kind::softmax, .shape = shape, .operands = {operand}});
  }
  if (name != "sum" && name != "min" && name != "max") return {};
  if (shape.empty()) return operand;
  if (cell_count(shape) == 0 && name != "sum") fail("an empty vector has no {}", name);
  const Kind kind = name == "min" ? Kind::least : name == "max" ? Kind::greatest : Kind::sum;
  return finish({.kind = kind, .operands = {operand}});
}

/// Items from `first` on, with the given shape. The choice moves toward the leaves where it can, so that the
/// other items are never computed.
Expression slice(const Expression& whole, std::size_t first, const Shape& shape) {
  const Term& term = whole.term();
  const bool single = shape.size() < term.shape.size();
  const std::size_t count = single ? 1 : shape[0];
  if (first + count > term.shape[0]) fail("{} has no item {}", shape_text(term.shape), first + count);
  if (!single && count == term.shape[0]) return whole;
  if (count == 0) return Expression::constant({}, shape);
  const auto part = [&](const Expression& operand, std::size_t from) {
    return single ? operand.item(from) : operand.items(from, count);
  };
  if (term.kind == Kind::constant) {
    const auto values = whole.values().subspan(first * cell_count(shape) / count, cell_count(shape));
    return Expression::constant({values.begin(), values.end()}, shape);
  }
  if (term.kind == Kind::stack) {
    const auto items = std::span(term.operands).subspan(first, count);
    return single ? items[0] : Expression::stack({items.begin(), items.end()});
  }
  if (term.kind == Kind::slice && term.operands[0].shape().size() == term.shape.size()) {
    return part(term.operands[0], term.first + first);
  }
  if (term.kind == Kind::product && term.operands[0].shape().size() == 2) {
    return matrix_product({part(term.operands[0], first), term.operands[1]});
  }
  if (term.kind == Kind::cells) {
    std::vector<Expression> operands = term.operands;
    for (Expression& operand : operands) {
      if (operand.shape().size() < term.shape.size()) continue;
      const bool repeated = operand.shape()[0] == 1;
      if (single || !repeated) operand = part(operand, repeated ? 0 : first);
    }
    return cell_by_cell(*term.operation, std::move(operands));
  }
  return finish({.kind = Kind::slice, .shape = shape, .operands = {whole}, .first = first});
}

}  // namespace

std::size_t cell_count(const Shape& shape) {
  double count = 1;
  for (const std::size_t extent : shape) count *= static_cast<double>(extent);
  if (count > max_expression_cells) {
    fail("{} has {} numbers, and the limit is {}", shape_text(shape), count_text(count),
         count_text(max_expression_cells));
  }
  return static_cast<std::size_t>(count);
}

void for_each_term(const Expression& expression, const std::function<void(const Term&)>& visit) {
  // Most formulas are so short that a search is quicker than a hash table.
  std::array<const Term*, 32> few;
  std::size_t count = 0;
  std::unordered_set<const Term*> many;
  const auto is_new = [&](const Term* term) {
    if (expression.term().terms > few.size()) return many.insert(term).second;
    if (std::find(few.data(), few.data() + count, term) != few.data() + count) return false;
    few[count++] = term;
    return true;
  };
  const auto walk = [&](const auto& self, const Term& term) -> void {
    if (!is_new(&term)) return;
    for (const Expression& operand : term.operands) self(self, operand.term());
    visit(term);
  };
  walk(walk, expression.term());
}

Expression Expression::constant(double value) { return wrap({.values = {value}}); }

Expression Expression::constant(std::vector<double> values, Shape shape) {
  if (values.size() != cell_count(shape)) {
    fail("{} cannot hold {}", shape_text(shape), counted(values.size(), "number"));
  }
  return wrap({.shape = std::move(shape), .values = std::move(values)});
}

Expression Expression::variable(const Variable& variable) {
  if (variable.domain->is_discrete() && variable.domain->numbers().empty()) {
    const std::string name = name_source(variable.name);
    throw Error(fmt::format("{} has no value as a number: its states are {}", name,
                            listed(variable.domain->labels())),
                fmt::format("compare it with a state, as in: {} == {}", name,
                            state_source(variable.domain->labels()[0])));
  }
  return wrap({.kind = Kind::variable, .variable = variable});
}

Expression Expression::is_in(const Variable& variable, std::vector<State> states) {
  if (states.empty()) return constant(0);
  return wrap({.kind = Kind::membership, .variable = variable, .states = std::move(states)});
}

Expression Expression::parameter(ParameterPtr parameter) {
  cell_count(parameter->shape);
  return wrap({.kind = Kind::parameter, .shape = parameter->shape, .parameter = std::move(parameter)});
}

Expression Expression::stack(std::vector<Expression> items) {
  Shape shape = items.empty() ? Shape() : items[0].shape();
  for (const Expression& item : items) {
    if (item.shape() != shape)
      fail("this list mixes {} with {}", shape_text(shape), shape_text(item.shape()));
  }
  shape.insert(shape.begin(), items.size());
  if (!std::ranges::all_of(items, &Expression::is_constant)) {
    return finish({.kind = Kind::stack, .shape = std::move(shape), .operands = std::move(items)});
  }
  std::vector<double> values;
  values.reserve(cell_count(shape));
  for (const Expression& item : items) values.append_range(item.values());
  return constant(std::move(values), std::move(shape));
}

Expression Expression::apply(std::string_view operation, std::vector<Expression> operands) {
  const bool is_logical = operation == "and" || operation == "or";
  if (is_logical && operands.size() < 2) {
    operands.resize(2, constant(operation == "and" ? 1 : 0));
  }
  const bool joins = operands.size() > 2 && (is_logical || operation == "min" || operation == "max");
  for (const Operation& known : cell_operations()) {
    if (known.name != operation) continue;
    if (joins) return joined(known, operands);
    if (known.operands == operands.size()) return cell_by_cell(known, std::move(operands));
  }
  if (operands.size() == 2 && (operation == "@" || operation == "dot"))
    return matrix_product(std::move(operands));
  if (operands.size() == 1) {
    if (auto result = of_whole(operation, operands[0])) return *std::move(result);
  }
  std::vector<std::string> names;
  for (const FunctionHelp& function : functions()) {
    if (function.name == operation) {
      throw Error(fmt::format("{} does not take {}", operation, counted(operands.size(), "argument")),
                  fmt::format("write {}", function.usage));
    }
    names.emplace_back(function.name);
  }
  throw Error(fmt::format("there is no function {}", operation), did_you_mean(operation, names));
}

Expression Expression::item(std::size_t index) const {
  if (shape().empty()) fail("a number has no items");
  return slice(*this, index, Shape(shape().begin() + 1, shape().end()));
}

Expression Expression::items(std::size_t first, std::size_t count) const {
  if (shape().empty()) fail("a number has no items");
  Shape part = shape();
  part[0] = count;
  return slice(*this, count == 0 ? 0 : first, part);
}

const Shape& Expression::shape() const { return term_->shape; }

bool Expression::is_constant() const { return term_->kind == Kind::constant; }

std::span<const double> Expression::values() const { return term_->values; }

Nodes Expression::variables() const {
  Nodes nodes;
  if (is_constant()) return nodes;
  for_each_term(*this, [&](const Term& term) {
    if (term.variable.domain) nodes.push_back(term.variable.node);
  });
  return sorted_set(std::move(nodes));
}

void Expression::evaluate(const Batch& batch, std::span<double> out) const {
  std::vector<ParameterPtr> parameters;
  const Program program({this, 1}, parameters);
  for (Evaluation block(program, parameters, batch); block.next();) {
    for (std::size_t cell = 0, cells = cell_count(shape()); cell < cells; ++cell) {
      std::copy_n(block.values(0, cell), block.rows(), &out[cell * batch.rows() + block.first()]);
    }
  }
}

}  // namespace bn
