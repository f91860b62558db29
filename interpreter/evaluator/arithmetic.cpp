#include <algorithm>
#include <cmath>

#include "evaluator/list_size.hpp"
#include "evaluator/parts.hpp"
#include "graph/node_sets.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

constexpr std::size_t max_string_bytes = 10'000'000;  // strings are paths, labels and messages

/// Each turn repeats the operation, so the numbers of a longer list of estimates share their turns.
constexpr double most_turns = 100;

std::optional<Integer> as_integer(const Value& value) {
  if (const auto* const integer = value.as<Integer>()) return *integer;
  const auto* const number = value.as<double>();
  return number != nullptr && is_whole(*number) ? std::optional(Integer(static_cast<long long>(*number)))
                                                : std::nullopt;
}

/// The quotient of whole numbers that may each be too large for a double.
double ratio(const Integer& a, const Integer& b) {
  const Integer scale = Integer(2).power(1100);
  const Integer whole = a / b;
  if (!(whole == 0)) return whole.to_double() + ratio(a - whole * b, b);
  const Integer scaled = a * scale / b;
  return std::isfinite(scaled.to_double()) ? std::ldexp(scaled.to_double(), -1100)
                                           : std::ldexp((scaled / Integer(2).power(550)).to_double(), -550);
}

/// An operator on two whole numbers, without rounding.
std::optional<Value> exact_result(char operation, const Value& left, const Value& right) {
  if (operation == '/' && left.as<double>() != nullptr && right.as<double>() != nullptr) return {};
  const auto a = as_integer(left), b = as_integer(right);
  if (!a || !b) return {};
  switch (operation) {
    case '+':
      return make_integer(*a + *b);
    case '-':
      return make_integer(*a - *b);
    case '*':
      return make_integer(*a * *b);
    case '%':
      return make_integer(*a % *b);
    case '/':
      return *a % *b == 0 ? make_integer(*a / *b) : Value{ratio(*a, *b)};
    case '^':
      return b->compare(0) >= 0
                 ? std::optional(make_integer(a->power(static_cast<std::size_t>(to_whole(right)))))
                 : std::nullopt;
    default:
      return {};
  }
}

bool has_large_number(const Value& value) {
  if (const auto* const list = value.as<List>()) return std::ranges::any_of(*list, has_large_number);
  return value.as<Integer>() != nullptr ||
         (value.as<double>() != nullptr && std::abs(*value.as<double>()) > largest_exact);
}

std::size_t axis_count(const Value& value) {
  if (!is_sequence(value)) return 0;
  return 1 + (item_count(value) > 0 ? axis_count(item_at(value, 0)) : 0);
}

/// An operator's result on lists, with the items that doubles rounded worked out again.
Value with_exact_items(char operation, const Value& rounded, const Value& left, const Value& right) {
  const auto* const list = rounded.as<List>();
  if (list == nullptr) {
    // A list must still fit in doubles, since the next operation on it starts from those.
    return std::isfinite(to_number(rounded)) ? exact_result(operation, left, right).value_or(rounded)
                                             : rounded;
  }
  const std::size_t axes = axis_count(rounded);
  const auto broadcast = [&](const Value& operand, std::size_t i) {
    return axis_count(operand) < axes ? operand : item_at(operand, item_count(operand) == 1 ? 0 : i);
  };
  List items;
  for (std::size_t i = 0; i < list->size(); ++i)
    items.push_back(with_exact_items(operation, (*list)[i], broadcast(left, i), broadcast(right, i)));
  return make_list(std::move(items));
}

/// A function of whole numbers, where doubles might round it.
std::optional<Value> exact_function(std::string_view function, std::span<const Value> operands) {
  const bool takes_many = function == "sum" || function == "min" || function == "max";
  const bool rounds = function == "floor" || function == "ceil" || function == "round";
  if (!takes_many && !rounds && function != "abs") return {};
  const bool is_list = takes_many && operands.size() == 1 && operands[0].as<List>() != nullptr;
  if (!is_list && operands.size() != 1 && (!takes_many || function == "sum")) return {};
  const std::span<const Value> items = is_list ? *operands[0].as<List>() : operands;
  const auto is_large = [&](const Value& item) {
    const auto* const number = item.as<double>();
    return item.as<Integer>() != nullptr ||
           (number != nullptr && std::abs(*number) * static_cast<double>(items.size()) > largest_exact);
  };
  if (std::ranges::none_of(items, is_large)) return {};
  std::optional<Integer> result;
  for (const Value& item : items) {
    const std::optional<Integer> next = as_integer(item);
    if (!next) return {};
    if (result && function == "sum") {
      result = *result + *next;
    } else if (!result || (next->compare(*result) > 0) == (function == "max")) {
      result = next;
    }
  }
  if (!result) return {};
  return make_integer(function == "abs" && result->compare(0) < 0 ? Integer(0) - *result : *result);
}

/// Union and difference.
std::optional<Value> set_result(char operation, const Value& left, const Value& right) {
  const auto* const a = left.as<Variables>();
  const auto* const b = right.as<Variables>();
  if (a == nullptr || b == nullptr || !a->is_set || !b->is_set) return {};
  if (operation != '+' && operation != '-') fail("sets take + and -, but not {}", operation);
  return make_set(operation == '+' ? sorted_set(joined(a->nodes, b->nodes)) : without(a->nodes, b->nodes));
}

/// The operators that loops spend their time in, without an Integer or an Expression. NaN for the rest.
double quick_result(char operation, double a, double b) {
  switch (operation) {
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a * b;
    case '/':
      return a / b;
    case '%': {
      if (!is_whole(a) || !is_whole(b) || b < 1) return NAN;
      const auto rest = static_cast<double>(static_cast<long long>(a) % static_cast<long long>(b));
      return rest < 0 ? rest + b : rest;
    }
    default:
      return NAN;
  }
}

Value joined_text(std::span<const Value> operands, const Network& network) {
  Text sum;
  for (const Value& value : operands) {
    if (value.as<Text>() != nullptr && sum.text.empty()) sum.folder = value.as<Text>()->folder;
    sum.text += plain_text(value, network);
  }
  if (sum.text.size() > max_string_bytes)
    fail("this string would be longer than the limit of {}", bytes_text(max_string_bytes));
  return {std::move(sum)};
}

Value plain_result(std::string_view operation, std::span<const Value> operands, const Network& network) {
  const bool is_operator = operands.size() == 2 && operation.size() == 1;
  if (is_operator) {
    const auto* const a = operands[0].as<double>();
    const auto* const b = operands[1].as<double>();
    const double quick = a != nullptr && b != nullptr ? quick_result(operation[0], *a, *b) : NAN;
    if (std::abs(quick) <= largest_exact) return {quick};
    if ((operation == "/" || operation == "%") && b != nullptr && *b == 0) fail("division by zero");
    if (auto result = exact_result(operation[0], operands[0], operands[1])) return std::move(*result);
    if (auto result = set_result(operation[0], operands[0], operands[1])) return std::move(*result);
    if (operation == "+" && std::ranges::any_of(operands, is_plain_text))
      return joined_text(operands, network);
  }
  if (auto result = exact_function(operation, operands)) return std::move(*result);
  std::vector<Expression> expressions;
  for (const Value& operand : operands) expressions.push_back(to_expression(operand, network));
  Value result = from_expression(Expression::apply(operation, std::move(expressions)));
  const bool may_be_rounded = is_operator && operation != "@" && result.as<List>() != nullptr &&
                              (has_large_number(result) || std::ranges::any_of(operands, has_large_number));
  return may_be_rounded ? with_exact_items(operation[0], result, operands[0], operands[1]) : result;
}

/// Raises every `step`th number by its error. `skip` counts down to the next one.
Value raised_by_error(const Value& value, std::size_t step, std::size_t& skip) {
  if (const auto* const number = value.as<double>()) {
    const bool is_due = skip == 0;
    skip = is_due ? step - 1 : skip - 1;
    return {is_due ? *number + value.error : *number};
  }
  if (value.as<List>() == nullptr) return value;
  List items;
  for (const Value& item : *value.as<List>()) items.push_back(raised_by_error(item, step, skip));
  return make_list(std::move(items));
}

/// In how many turns an operand's numbers are raised. All at once will do, unless their effects can cancel.
std::size_t turns_for(std::string_view operation, const Value& operand) {
  const bool can_cancel = operation == "dot" || operation == "@" || operation == "softmax";
  return can_cancel ? static_cast<std::size_t>(std::min(items_within(operand), most_turns)) : 1;
}

Value with_difference_as_error(Value result, const Value& moved, Method method) {
  if (const auto* const list = result.as<List>()) {
    List items;
    for (std::size_t i = 0; i < list->size(); ++i)
      items.push_back(with_difference_as_error((*list)[i], item_at(moved, i), method));
    result.data = make_list(std::move(items)).data;
  } else if (result.as<double>() != nullptr) {
    result.error += std::abs(to_number(moved) - to_number(result));
  }
  result.method = std::max(result.method, method);
  return result;
}

}  // namespace

Value apply_operation(std::string_view operation, std::span<const Value> operands, const Network& network) {
  Value result = plain_result(operation, operands, network);
  // Estimates may share their samples, so their first-order effects add up, not their squares.
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Method method = least_exact(operands[i]);
    if (method == Method::exact) continue;
    List moved(operands.begin(), operands.end());
    const std::size_t turns = turns_for(operation, operands[i]);
    for (std::size_t turn = 0; turn < turns; ++turn) {
      std::size_t skip = turn;
      moved[i] = raised_by_error(operands[i], turns, skip);
      result = with_difference_as_error(result, plain_result(operation, moved, network), method);
    }
  }
  return result;
}

}  // namespace bn
