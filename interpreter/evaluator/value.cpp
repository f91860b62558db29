#include "evaluator/value.hpp"

#include <algorithm>
#include <cmath>

#include "evaluator/list_size.hpp"
#include "grammar/syntax.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

struct ListMeasures {
  double items_within = 0;
  std::size_t depth = 1;
  bool mentions_model = false;
};

/// Every list in a Value is one of these, since make_list alone makes them.
struct MeasuredList : List, ListMeasures {};

const MeasuredList* measured(const Value& value) {
  return static_cast<const MeasuredList*>(value.as<List>());
}

/// The measures of a list once it has these items too. Throws past the limits.
ListMeasures with_items(ListMeasures measures, const List& items) {
  for (const Value& item : items) {
    measures.items_within += items_within(item);
    measures.mentions_model = measures.mentions_model || mentions_model(item);
    if (const MeasuredList* const inner = measured(item))
      measures.depth = std::max(measures.depth, inner->depth + 1);
  }
  require_list_size(measures.items_within);
  if (measures.depth > max_nesting) fail("this list nests deeper than the limit of {} levels", max_nesting);
  return measures;
}

Value nested_lists(std::span<const double> values, std::span<const std::size_t> shape) {
  require_list_size(static_cast<double>(values.size()));
  if (shape.empty()) return {values[0]};
  List items;
  for (std::size_t i = 0, size = shape[0] == 0 ? 0 : values.size() / shape[0]; i < shape[0]; ++i) {
    items.push_back(nested_lists(values.subspan(i * size, size), shape.subspan(1)));
  }
  return make_list(std::move(items));
}

}  // namespace

Value make_integer(const Integer& integer) {
  const double number = integer.to_double();
  return is_whole(number) ? Value{number} : Value{integer};
}

Value make_text(std::string text) { return {Text{std::move(text)}}; }

double items_within(const Value& value) {
  if (const MeasuredList* const list = measured(value)) return std::max(1.0, list->items_within);
  const auto* const range = value.as<Range>();
  const auto* const variables = value.as<Variables>();
  const std::size_t count = range != nullptr       ? range->size()
                            : variables != nullptr ? variables->nodes.size()
                                                   : 1;
  return std::max(1.0, static_cast<double>(count));
}

void require_list_size(double count) {
  if (count > max_items) fail("this list is longer than the limit of {}", counted(max_items, "item"));
}

Value make_list(List items) {
  const ListMeasures measures = with_items({}, items);
  return {Value::Shared<List>(std::make_shared<MeasuredList>(MeasuredList{std::move(items), measures}))};
}

void append_items(Value& list, List items) {
  const auto* const shared = std::get_if<Value::Shared<List>>(&list.data);
  const bool is_sole_owner = shared != nullptr && shared->use_count() == 1;
  Value grown = is_sole_owner ? Value{*shared} : make_list(items_of(list));
  auto& all = const_cast<MeasuredList&>(*measured(grown));
  const ListMeasures measures = with_items(all, items);
  all.insert(all.end(), std::move_iterator(items.begin()), std::move_iterator(items.end()));
  static_cast<ListMeasures&>(all) = measures;
  list = std::move(grown);
}

Value make_list(std::span<const double> numbers) {
  List items;
  items.reserve(numbers.size());
  for (const double number : numbers) items.push_back({number});
  return make_list(std::move(items));
}

Value make_variable(Node node) { return {std::make_shared<const Variables>(Variables{{node}})}; }

Value make_set(Nodes nodes) {
  const std::size_t size = nodes.size();
  return {std::make_shared<const Variables>(Variables{std::move(nodes), {size}, {}, true})};
}

Value make_report(AnswerPtr answer) { return {{}, std::move(answer)}; }

std::string_view type_name(const Value& value) {
  constexpr std::array names{"nothing",   "a truth value", "a number", "a number",
                             "a string",  "a range",       "a list",   "a record",
                             "variables", "a graph",       "a param",  "a formula of variables"};
  if (value.is_nothing() && value.answer) return "a report";
  if (const auto* variables = value.as<Variables>()) {
    return variables->is_set          ? "a set of variables"
           : variables->shape.empty() ? "a variable"
                                      : "an array of variables";
  }
  return names.at(value.data.index());
}

bool mentions_model(const Value& value) {
  if (const MeasuredList* const list = measured(value)) return list->mentions_model;
  return value.as<Variables>() != nullptr || value.as<Parameter>() != nullptr ||
         value.as<Expression>() != nullptr;
}

Method least_exact(const Value& value) {
  Method method = value.method;
  if (const auto* const list = value.as<List>()) {
    for (const Value& item : *list) method = std::max(method, least_exact(item));
  }
  return method;
}

bool is_plain_text(const Value& value) {
  return value.as<Text>() != nullptr && !value.as<Text>()->is_number();
}

bool is_sequence(const Value& value) { return value.as<List>() != nullptr || value.as<Range>() != nullptr; }

void flatten(const Value& value, List& out) {
  if (!is_sequence(value)) return out.push_back(value);
  for (const Value& item : items_of(value)) flatten(item, out);
}

std::size_t item_count(const Value& value) {
  if (const auto* list = value.as<List>()) return list->size();
  if (const auto* range = value.as<Range>()) return range->size();
  const Shape* shape = nullptr;
  if (const auto* variables = value.as<Variables>()) shape = &variables->shape;
  if (const auto* parameter = value.as<Parameter>()) shape = &parameter->shape;
  if (const auto* expression = value.as<Expression>()) shape = &expression->shape();
  if (shape == nullptr || shape->empty())
    fail("expected a list, a range or an array, but this is {}", type_name(value));
  return shape->front();
}

Value item_at(const Value& value, std::size_t index) {
  if (const auto* list = value.as<List>()) return (*list)[index];
  if (const auto* range = value.as<Range>())
    return {static_cast<double>(range->first) + static_cast<double>(index)};
  if (const auto* parameter = std::get_if<ParameterPtr>(&value.data))
    return {Expression::parameter(*parameter).item(index)};
  if (const auto* expression = value.as<Expression>()) return from_expression(expression->item(index));
  const std::size_t count = item_count(value);
  const Variables& all = *value.as<Variables>();
  const auto nodes = NodeSpan(all.nodes).subspan(all.nodes.size() / count * index, all.nodes.size() / count);
  Variables item{{nodes.begin(), nodes.end()}, {all.shape.begin() + 1, all.shape.end()}};
  if (!all.lowest.empty()) item.lowest.assign(all.lowest.begin() + 1, all.lowest.end());
  return {std::make_shared<const Variables>(std::move(item))};
}

List items_of(const Value& value) {
  const std::size_t count = item_count(value);
  require_list_size(static_cast<double>(count));
  List items;
  items.reserve(count);
  for (std::size_t i = 0; i < count; ++i) items.push_back(item_at(value, i));
  return items;
}

double to_number(const Value& value) {
  if (const auto* number = value.as<double>()) return *number;
  if (const auto* truth = value.as<bool>()) return *truth ? 1 : 0;
  if (const auto* text = value.as<Text>(); text != nullptr && text->is_number()) return text->number;
  if (const auto* parameter = value.as<Parameter>(); parameter != nullptr && parameter->shape.empty()) {
    if (!parameter->values.empty()) return parameter->values[0];
  }
  const auto* integer = value.as<Integer>();
  if (integer == nullptr) fail("expected a number, but this is {}", type_name(value));
  if (!std::isfinite(integer->to_double()))
    fail("this whole number is too large for anything but + - * / % and ^");
  return integer->to_double();
}

long long to_whole(const Value& value) {
  const double number = to_number(value);
  if (std::abs(number) > largest_exact) fail("{} is too large here", rounded_text(number));
  if (!is_whole(number)) fail("expected a whole number, but this is {}", exact_text(number));
  return static_cast<long long>(number);
}

Expression to_expression(const Value& value, const Network& network) {
  if (const auto* expression = value.as<Expression>()) return *expression;
  if (const auto* parameter = std::get_if<ParameterPtr>(&value.data))
    return Expression::parameter(*parameter);
  const auto* variables = value.as<Variables>();
  if (variables != nullptr && variables->shape.empty())
    return Expression::variable(network.variable(variables->nodes[0]));
  if (variables == nullptr && !is_sequence(value)) {
    return Expression::constant(to_number(value));
  }
  std::vector<Expression> items;
  for (const Value& item : items_of(value)) items.push_back(to_expression(item, network));
  if (items.empty()) return Expression::constant({}, {0});
  return Expression::stack(std::move(items));
}

Value from_expression(Expression expression) {
  if (!expression.is_constant()) return {std::move(expression)};
  return nested_lists(expression.values(), expression.shape());
}

}  // namespace bn
