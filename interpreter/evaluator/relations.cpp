#include "evaluator/relations.hpp"

#include <algorithm>
#include <cmath>

#include "evaluator/graph_values.hpp"
#include "evaluator/list_size.hpp"
#include "evaluator/parts.hpp"
#include "graph/node_sets.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

// 0.1 + 0.2 == 0.3, as on paper.
constexpr double rounding_tolerance = 1e-12;

bool is_set(const Value& value) { return value.as<Variables>() != nullptr && value.as<Variables>()->is_set; }

/// A condition that no state, or every state, meets is a truth value.
Value from_condition(Expression condition) {
  if (condition.is_constant() && condition.shape().empty()) return {condition.values()[0] != 0};
  return from_expression(std::move(condition));
}

/// Negative, zero or positive.
int order_of(const Value& left, const Value& right) {
  const auto* const big_left = left.as<Integer>();
  const auto* const big_right = right.as<Integer>();
  if (big_left != nullptr && big_right != nullptr) return big_left->compare(*big_right);
  const double a = big_left != nullptr ? big_left->to_double() : to_number(left);
  const double b = big_right != nullptr ? big_right->to_double() : to_number(right);
  if (std::isnan(a) || std::isnan(b)) fail("an undefined value cannot be compared");
  const bool is_rounded = !(is_whole(a) && is_whole(b)) && std::isfinite(a - b);
  if (a == b || (is_rounded && std::abs(a - b) <= rounding_tolerance * std::max(std::abs(a), std::abs(b))))
    return 0;
  return a < b ? -1 : 1;
}

bool satisfies(std::string_view comparison, int order) {
  return order == 0 ? comparison.ends_with('=') : comparison[0] == (order < 0 ? '<' : '>');
}

bool are_same(const Value& left, const Value& right, bool in_any_order, const Network& network);

/// Whether the items of two values of one length pair off. Most find their partner among those that print
/// alike.
bool have_same_items(const Value& left, const Value& right, const Network& network) {
  const auto key = [&](const Value& item) {
    return is_set(item) ? value_text(make_set(sorted_set(item.as<Variables>()->nodes)), network)
                        : plain_text(item, network);
  };
  std::multimap<std::string, Value> unpaired;
  for (const Value& item : items_of(right)) unpaired.emplace(key(item), item);
  for (const Value& item : items_of(left)) {
    const auto matches = [&](const auto& entry) { return are_same(item, entry.second, false, network); };
    const auto alike = unpaired.lower_bound(key(item));
    auto partner = std::find_if(alike, unpaired.end(), matches);
    if (partner == unpaired.end()) {
      partner = std::find_if(unpaired.begin(), alike, matches);
      if (partner == alike) return false;
    }
    unpaired.erase(partner);
  }
  return true;
}

bool are_same(const Value& left, const Value& right, bool in_any_order, const Network& network) {
  if (left.as<Network>() != nullptr || right.as<Network>() != nullptr) return have_same_edges(left, right);
  const auto* const a = left.as<Variables>();
  const auto* const b = right.as<Variables>();
  if (a != nullptr && b != nullptr) {
    return sorted_set(a->nodes) == sorted_set(b->nodes);
  }
  const auto has_items = [&](const Value& value) {
    return is_sequence(value) ||
           (value.as<Variables>() != nullptr && single_variable(value, network) == nullptr);
  };
  if (has_items(left) && has_items(right)) {
    const std::size_t count = item_count(left);
    if (count != item_count(right)) return false;
    if (left.as<Range>() != nullptr && right.as<Range>() != nullptr)
      return count == 0 || left.as<Range>()->first == right.as<Range>()->first;
    if (in_any_order) return have_same_items(left, right, network);
    for (std::size_t i = 0; i < count; ++i) {
      if (!are_same(item_at(left, i), item_at(right, i), false, network)) return false;
    }
    return true;
  }
  const auto meets_number = [](const Value& text, const Value& other) {
    return !is_plain_text(text) && (other.as<double>() != nullptr || other.as<bool>() != nullptr);
  };
  const bool has_text = left.as<Text>() != nullptr || right.as<Text>() != nullptr;
  if (!has_text || meets_number(left, right) || meets_number(right, left)) return order_of(left, right) == 0;
  const auto label = [&](const Value& value) {
    if (const Variable* const variable = single_variable(value, network)) return variable->name;
    if (has_items(value)) fail("a string cannot be compared with {}", type_name(value));
    return value.as<Text>() != nullptr ? composed(value.as<Text>()->text) : value_text(value, network);
  };
  return label(left) == label(right);
}

/// Whether comparing it asks about variables' values, rather than about the variables themselves.
bool is_random(const Value& value) {
  if (const auto* const variables = value.as<Variables>()) return !variables->is_set;
  const auto* const list = value.as<List>();
  return list != nullptr ? std::ranges::any_of(*list, is_random) : value.as<Expression>() != nullptr;
}

Value have_same_state(const Variable& a, const Variable& b) {
  std::vector<Expression> ways;
  const auto count = static_cast<State>(a.domain->size());
  for (State state = 0; state < count; ++state) {
    if (const auto other = b.domain->find(a.domain->labels()[state])) {
      ways.push_back(Expression::apply("and", {has_value(a, state), has_value(b, *other)}));
    }
  }
  if (ways.empty()) fail("{} and {} have no state in common", name_source(a.name), name_source(b.name));
  return connected("or", std::move(ways));
}

/// The elements of an array or a slice; null for any other value.
const Nodes* elements_of(const Value& value) {
  const auto* const variables = value.as<Variables>();
  return variables != nullptr && !variables->is_set && !variables->shape.empty() ? &variables->nodes
                                                                                 : nullptr;
}

Value equality(const Value& left, const Value& right, bool in_any_order, const Network& network) {
  if (is_set(left) || is_set(right) || (!is_random(left) && !is_random(right)))
    return {are_same(left, right, in_any_order, network)};
  if (right.as<Variables>() != nullptr && !mentions_model(left))
    return equality(right, left, in_any_order, network);
  std::vector<Expression> parts;
  if (left.as<Variables>() != nullptr && !mentions_model(right)) {
    for (const auto& [node, value] : observations_of(network, *left.as<Variables>(), right)) {
      parts.push_back(has_value(network.variable(node), value));
    }
    return connected("and", std::move(parts));
  }
  if (const Nodes *first = elements_of(left), *second = elements_of(right);
      first != nullptr && second != nullptr) {
    if (first->size() != second->size())
      fail("this compares {} with {}", counted(first->size(), "variable"), second->size());
    for (std::size_t i = 0; i < first->size(); ++i) {
      parts.push_back(to_expression(
          equality(make_variable((*first)[i]), make_variable((*second)[i]), false, network), network));
    }
    return connected("and", std::move(parts));
  }
  const Variable* const a = single_variable(left, network);
  const Variable* const b = single_variable(right, network);
  const auto has_words = [](const Variable* variable) {
    return variable->domain->is_discrete() && variable->domain->numbers().empty();
  };
  if (a != nullptr && b != nullptr && (has_words(a) || has_words(b))) return have_same_state(*a, *b);
  return apply_operation("==", std::array{left, right}, network);
}

Value membership(const Value& left, const Value& right, const Network& network) {
  const Variable* const variable = single_variable(left, network);
  const auto* const range = right.as<Range>();
  const auto* const list = right.as<List>();
  const auto is_state = [](const Value& item) { return !is_sequence(item) && !mentions_model(item); };
  const bool lists_states = range != nullptr || (list != nullptr && std::ranges::any_of(*list, is_state));
  std::vector<Expression> ways;
  if (const Nodes* const elements = lists_states ? elements_of(left) : nullptr) {
    for (const Node node : *elements)
      ways.push_back(to_expression(membership(make_variable(node), right, network), network));
    return connected("and", std::move(ways));
  }
  if (range != nullptr && (is_random(left) || left.as<double>() != nullptr)) {
    const Expression x = to_expression(left, network);
    const auto bound = [&](std::string_view side, long long end) {
      return Expression::apply(side, {x, Expression::constant(static_cast<double>(end))});
    };
    return connected("and", {bound(">=", range->first), bound("<=", range->last)});
  }
  if (variable != nullptr && is_set(right)) return {contains(right.as<Variables>()->nodes, variable->node)};
  std::vector<State> states;
  const std::size_t count = item_count(right);
  require_list_size(static_cast<double>(count));
  for (std::size_t i = 0; i < count; ++i) {
    const Value item = item_at(right, i);
    if (variable != nullptr && lists_states && item.as<Variables>() != nullptr)
      fail("{} is not a state of {}", value_text(item, network), name_source(variable->name));
    if (!is_random(left) || (variable != nullptr && item.as<Variables>() != nullptr)) {
      if (are_same(left, item, false, network)) return {true};
    } else if (variable != nullptr && variable->domain->is_discrete()) {
      states.push_back(static_cast<State>(value_for(*variable, item)));
    } else {
      ways.push_back(to_expression(equality(left, item, false, network), network));
    }
  }
  return states.empty() ? connected("or", std::move(ways))
                        : from_condition(Expression::is_in(*variable, std::move(states)));
}

Value ordering(std::string_view comparison, const Value& left, const Value& right, const Network& network) {
  if (is_set(left) && is_set(right)) {
    const Nodes a = sorted_set(left.as<Variables>()->nodes), b = sorted_set(right.as<Variables>()->nodes);
    if (a == b) return {satisfies(comparison, 0)};
    return {comparison[0] == '<' ? std::ranges::includes(b, a) : std::ranges::includes(a, b)};
  }
  if (!is_random(left) && !is_random(right) && !is_sequence(left) && !is_sequence(right)) {
    return {satisfies(comparison, order_of(left, right))};
  }
  const bool is_reversed = left.as<Text>() != nullptr;
  const Variable* const variable = single_variable(is_reversed ? right : left, network);
  const Value& other = is_reversed ? left : right;
  if (variable == nullptr || other.as<Text>() == nullptr)
    return apply_operation(comparison, std::array{left, right}, network);
  // States that are words go by the order of their declaration.
  const std::vector<double>& numbers = variable->domain->numbers();
  const auto rank = [&](State state) { return Value{numbers.empty() ? state : numbers[state]}; };
  const State pivot = variable->state(composed(other.as<Text>()->text));
  std::vector<State> states;
  const auto count = static_cast<State>(variable->domain->size());
  for (State state = 0; state < count; ++state) {
    if (satisfies(comparison, order_of(rank(state), rank(pivot)) * (is_reversed ? -1 : 1)))
      states.push_back(state);
  }
  return from_condition(Expression::is_in(*variable, std::move(states)));
}

}  // namespace

const Variable* single_variable(const Value& value, const Network& network) {
  const auto* const variables = value.as<Variables>();
  return variables != nullptr && variables->shape.empty() ? &network.variable(variables->nodes[0]) : nullptr;
}

double value_for(const Variable& variable, const Value& value) {
  const Domain& domain = *variable.domain;
  if (const auto* const text = value.as<Text>()) {
    const auto number = parse_number(text->text);
    return domain.is_stored_as_real() && number ? *number : variable.state(composed(text->text));
  }
  const double number = to_number(value);
  if (domain.is_stored_as_real() && !std::isfinite(number))
    fail("{} cannot be {}", name_source(variable.name), number);
  if (domain.is_stored_as_real()) return number;
  if (const auto state = domain.find(exact_text(number))) return *state;  // 7, even beside 007
  if (const auto state = domain.find_number(number)) return *state;
  return variable.state(value.as<bool>() != nullptr ? (number != 0 ? "true" : "false") : exact_text(number));
}

Value connected(std::string_view connective, std::vector<Expression> parts) {
  if (parts.empty()) return {connective == "and"};
  return from_condition(parts.size() == 1 ? parts[0] : Expression::apply(connective, std::move(parts)));
}

Value compared(std::string_view comparison, const Value& left, const Value& right, bool in_any_order,
               const Network& network) {
  if (comparison[0] == '<' || comparison[0] == '>') return ordering(comparison, left, right, network);
  const Value result = comparison.ends_with("in") ? membership(left, right, network)
                                                  : equality(left, right, in_any_order, network);
  if (comparison != "!=" && comparison != "not in") return result;
  return result.as<bool>() != nullptr ? Value{!*result.as<bool>()}
                                      : apply_operation("not", std::span(&result, 1), network);
}

Expression has_value(const Variable& variable, double value) {
  if (variable.domain->is_discrete()) return Expression::is_in(variable, {static_cast<State>(value)});
  return Expression::apply("==", {Expression::variable(variable), Expression::constant(value)});
}

std::vector<Observation> observations_of(const Network& network, const Variables& variables,
                                         const Value& value) {
  List values;
  flatten(value, values);
  if (is_sequence(value) && values.size() != variables.nodes.size()) {
    throw Error(fmt::format("this gives {} to {}", counted(values.size(), "value"),
                            counted(variables.nodes.size(), "variable")),
                variables.nodes.size() == 1 ? "for one of several values, write: X in {a, b}" : "");
  }
  std::vector<Observation> observations;
  for (const Node node : variables.nodes) {
    observations.push_back(
        {node, value_for(network.variable(node), values[is_sequence(value) ? observations.size() : 0])});
  }
  return observations;
}

}  // namespace bn
