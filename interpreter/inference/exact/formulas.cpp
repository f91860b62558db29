#include "inference/exact/formulas.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "inference/exact/completions.hpp"
#include "network/expression_term.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace bn::exact {
namespace {

using Kind = Expression::Term::Kind;

constexpr double small_table = 64;             // settings that are tabulated rather than taken apart
constexpr double max_formula_cells = 1 << 25;  // 270 MB; a sum of 350 coins needs this many

const Operation& operation_named(std::string_view name) {
  return *std::ranges::find(cell_operations(), name, &Operation::name);
}

void append_cells(const Expression& array, std::vector<Expression>& cells) {
  if (array.shape().empty()) return cells.push_back(array);
  for (std::size_t i = 0; i < array.shape()[0]; ++i) append_cells(array.item(i), cells);
}

void append_operands(const Expression& scalar, const Operation* operation, std::vector<Expression>& parts) {
  if (scalar.term().operation != operation) return parts.push_back(scalar);
  for (const Expression& operand : scalar.term().operands) append_operands(operand, operation, parts);
}

/// A scalar as one operation folded over scalar parts from the left. No parts where it has no such form.
struct Fold {
  const Operation* operation = nullptr;
  std::vector<Expression> parts;
};

Fold as_fold(const Expression& scalar) {
  const Expression::Term& term = scalar.term();
  Fold fold;
  if (term.kind == Kind::cells) {
    fold.operation = term.operation;
    constexpr std::array<std::string_view, 4> associative{"and", "or", "min", "max"};
    if (!std::ranges::contains(associative, term.operation->name)) return {term.operation, term.operands};
    append_operands(scalar, term.operation, fold.parts);
  } else if (term.kind == Kind::product) {
    fold.operation = &operation_named("+");
    append_cells(Expression::apply("*", term.operands), fold.parts);
  } else if (term.kind == Kind::sum || term.kind == Kind::least || term.kind == Kind::greatest) {
    fold.operation = &operation_named(term.kind == Kind::sum     ? "+"
                                      : term.kind == Kind::least ? "min"
                                                                 : "max");
    append_cells(term.operands[0], fold.parts);
  }
  return fold;
}

void require_numbers(std::span<const double> cells, const Expression& source) {
  if (std::ranges::any_of(cells, [](double value) { return std::isnan(value); })) {
    fail("{} is not a number for some states of its variables", source.source());
  }
}

void require_size(double cells) {
  if (cells <= max_formula_cells) return;
  throw Unsuitable(fmt::format("exact inference would need over {} cells for this formula, the limit",
                               count_text(max_formula_cells)));
}

}  // namespace

double Formulas::settings(const Expression& scalar) const {
  double count = 1;
  for (const Node node : scalar.variables()) {
    if (!observed_.has(node)) count *= static_cast<double>(network_.domain(node).size());
  }
  return count;
}

Formulas::Values Formulas::tabulate(const Expression& scalar) const {
  require_size(settings(scalar));
  Values values{scalar.variables()};
  const std::vector<Variable> variables = network_.variables(values.members);
  std::erase_if(values.members, [&](Node node) { return observed_.has(node); });
  const std::size_t row = 0;
  const Completions completions(variables, observed_, {&row, 1});
  values.cells.resize(completions.size());
  completions.in_slices(variables, context_, [&](const Batch& batch, std::size_t first) {
    scalar.evaluate(batch, std::span(values.cells).subspan(first, batch.rows()));
  });
  return values;
}

// A new helper has a state for each distinct value, and a factor that ties it to the old members.
Formulas::Values Formulas::with_one_member(Values values, const Expression& source) {
  if (values.members.size() < 2) return values;
  require_numbers(values.cells, source);
  std::vector<double> distinct = values.cells;
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  require_size(helper_cells_ += static_cast<double>(values.cells.size() * distinct.size()));
  std::vector<double> tie(values.cells.size() * distinct.size());
  for (std::size_t cell = 0; cell < values.cells.size(); ++cell) {
    tie[cell * distinct.size() +
        (std::ranges::lower_bound(distinct, values.cells[cell]) - distinct.begin())] = 1;
  }
  const Node helper = factors_.add_helper(distinct.size());
  values.members.push_back(helper);
  factors_.add_numbers(values.members, std::move(tie));
  return {{helper}, std::move(distinct)};
}

Formulas::Values Formulas::take_apart(const Expression& scalar) {
  const Fold fold = settings(scalar) > small_table ? as_fold(scalar) : Fold();
  if (fold.parts.empty()) return tabulate(scalar);
  Values left = take_apart(fold.parts[0]);
  if (fold.operation->operands == 1) {
    const std::vector<double> operand = left.cells;
    fold.operation->run({operand.data(), 1}, {operand.data(), 1}, left.cells.data(), operand.size());
  }
  for (const Expression& part : std::span(fold.parts).subspan(1)) {
    context_.check();
    Values right = with_one_member(take_apart(part), part);
    if (!right.members.empty()) left = with_one_member(std::move(left), scalar);
    Values both{left.members};
    if (!right.members.empty() && left.members == right.members) {
      both.cells.resize(left.cells.size());
      fold.operation->run({left.cells.data(), 1}, {right.cells.data(), 1}, both.cells.data(),
                          both.cells.size());
    } else {
      require_size(static_cast<double>(left.cells.size() * right.cells.size()));
      both.members.append_range(right.members);
      both.cells.resize(left.cells.size() * right.cells.size());
      for (std::size_t i = 0; i < left.cells.size(); ++i) {
        fold.operation->run({&left.cells[i], 0}, {right.cells.data(), 1}, &both.cells[i * right.cells.size()],
                            right.cells.size());
      }
    }
    left = std::move(both);
  }
  return left;
}

Formulas::Values Formulas::reduce(const Expression& scalar) {
  const double count = settings(scalar);
  if (count <= small_table || count > max_formula_cells) return take_apart(scalar);
  // Parts with many distinct values, as in a weighted sum, can cost more than the whole.
  const Factors before = factors_;
  const double cells_before = std::exchange(helper_cells_, max_formula_cells - count);
  try {
    Values values = take_apart(scalar);
    helper_cells_ += cells_before - (max_formula_cells - count);
    return values;
  } catch (const Unsuitable&) {
    factors_ = before;
    helper_cells_ = cells_before;
    return tabulate(scalar);
  }
}

void Formulas::require(const Expression& condition) {
  std::vector<Expression> parts;
  append_operands(condition, &operation_named("and"), parts);
  for (const Expression& part : parts) {
    Values values = reduce(part);
    require_numbers(values.cells, part);
    for (double& cell : values.cells) cell = cell != 0 ? 1 : 0;
    factors_.add_numbers(values.members, std::move(values.cells));
  }
}

void Formulas::collect_terms(const Expression& scalar, double weight, std::vector<Values>& terms) {
  const Fold fold = settings(scalar) > small_table ? as_fold(scalar) : Fold();
  const std::string_view name = fold.parts.empty() ? "" : fold.operation->name;
  if (name == "+" || name == "-") {
    for (const Expression& part : fold.parts) {
      collect_terms(part, name == "-" && &part == &fold.parts.back() ? -weight : weight, terms);
    }
  } else if (name == "*" && fold.parts[0].is_constant()) {
    collect_terms(fold.parts[1], weight * fold.parts[0].values()[0], terms);
  } else if ((name == "*" || name == "/") && fold.parts[1].is_constant()) {
    const double number = fold.parts[1].values()[0];
    collect_terms(fold.parts[0], name == "*" ? weight * number : weight / number, terms);
  } else {
    for (double& cell : terms.emplace_back(reduce(scalar)).cells) cell *= weight;
  }
}

Index Formulas::add_terms(const Expression& scalar) {
  std::vector<Values> terms;
  collect_terms(scalar, 1, terms);
  const auto first = static_cast<Index>(factors_.size());
  for (Values& term : terms) factors_.add_numbers(term.members, std::move(term.cells));
  return first;
}

}  // namespace bn::exact
