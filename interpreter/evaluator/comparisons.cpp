#include <algorithm>
#include <cmath>

#include "answers/probabilities.hpp"
#include "evaluator/equations.hpp"
#include "evaluator/list_size.hpp"
#include "evaluator/parts.hpp"
#include "graph/node_sets.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

using Kind = Syntax::Kind;

// 0.1 + 0.2 == 0.3, as on paper.
constexpr double rounding_tolerance = 1e-12;

const Variable* single_variable(const Value& value, const Network& network) {
  const auto* const variables = value.as<Variables>();
  return variables != nullptr && variables->shape.empty() ? &network.variable(variables->nodes[0]) : nullptr;
}

bool is_set(const Value& value) { return value.as<Variables>() != nullptr && value.as<Variables>()->is_set; }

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

/// A condition that no state, or every state, meets is a truth value.
Value from_condition(Expression condition) {
  if (condition.is_constant() && condition.shape().empty()) return {condition.values()[0] != 0};
  return from_expression(std::move(condition));
}

Value joined(std::string_view connective, std::vector<Expression> parts) {
  if (parts.empty()) return {connective == "and"};
  return from_condition(parts.size() == 1 ? parts[0] : Expression::apply(connective, std::move(parts)));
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
  if (left.as<Text>() == nullptr && right.as<Text>() == nullptr) return order_of(left, right) == 0;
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
  return joined("or", std::move(ways));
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
    return joined("and", std::move(parts));
  }
  if (const Nodes *first = elements_of(left), *second = elements_of(right);
      first != nullptr && second != nullptr) {
    if (first->size() != second->size())
      fail("this compares {} with {}", counted(first->size(), "variable"), second->size());
    for (std::size_t i = 0; i < first->size(); ++i) {
      parts.push_back(to_expression(
          equality(make_variable((*first)[i]), make_variable((*second)[i]), false, network), network));
    }
    return joined("and", std::move(parts));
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
    return joined("and", std::move(ways));
  }
  if (range != nullptr && (is_random(left) || left.as<double>() != nullptr)) {
    const Expression x = to_expression(left, network);
    const auto bound = [&](std::string_view side, long long end) {
      return Expression::apply(side, {x, Expression::constant(static_cast<double>(end))});
    };
    return joined("and", {bound(">=", range->first), bound("<=", range->last)});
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
  return states.empty() ? joined("or", std::move(ways))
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

/// Whether a loop's or a definition's name holds a state, as y does in `for y in states(Y)`.
bool local_holds_state(Session& session, std::string_view name, const Domain& domain) {
  const Binding* const local = find_local(session, name);
  if (local == nullptr) return false;
  if (const auto* const text = local->value.as<Text>()) return domain.find(text->text).has_value();
  return local->value.as<double>() != nullptr && domain.find_number(*local->value.as<double>());
}

/// Whether the left side is ordered by number, so that a numeral beside it is not a label.
bool has_numbers(const Value& value, const Network& network) {
  const auto* const variables = value.as<Variables>();
  return variables != nullptr && !variables->nodes.empty() &&
         !network.domain(variables->nodes[0]).numbers().empty();
}

/// What map(...) is compared with must be states, or a misspelt one would pass for a wrong answer.
void require_states(const Value& found, const Value& expected) {
  const auto* const answer = dynamic_cast<const AssignmentAnswer*>(found.answer.get());
  if (answer == nullptr || mentions_model(expected)) return;
  List values;
  flatten(expected, values);
  const std::vector<Variable>& variables = answer->variables;
  if (variables.size() != 1 && values.size() != variables.size()) return;
  for (std::size_t i = 0; i < values.size(); ++i)
    value_for(variables[variables.size() == 1 ? 0 : i], values[i]);
}

/// On paper, X in [0, 1] is an interval; as a list it would have probability 0.
void refuse_interval(Session& session, const Value& left, const Syntax& right) {
  if ((right.kind != Kind::numbers && right.kind != Kind::list) || right.count != 2) return;
  const Variable* const variable = single_variable(left, session.network());
  if (variable == nullptr || *variable->domain != *Domain::real()) return;
  session.fail(right, fmt::format("{} is a list of two values, not an interval", right.text),
               fmt::format("write, for example: 0 <= {} <= 1", name_source(variable->name)));
}

Value compared(const Syntax& symbol, const Value& left, const Value& right, bool in_any_order,
               const Network& network) {
  const std::string_view comparison = symbol.text;
  if (comparison[0] == '<' || comparison[0] == '>') return ordering(comparison, left, right, network);
  const Value result = comparison.ends_with("in") ? membership(left, right, network)
                                                  : equality(left, right, in_any_order, network);
  if (comparison != "!=" && comparison != "not in") return result;
  return result.as<bool>() != nullptr ? Value{!*result.as<bool>()}
                                      : apply_operation("not", std::span(&result, 1), network);
}

}  // namespace

Expression has_value(const Variable& variable, double value) {
  if (variable.domain->is_discrete()) return Expression::is_in(variable, {static_cast<State>(value)});
  return Expression::apply("==", {Expression::variable(variable), Expression::constant(value)});
}

Value evaluate_noted(Session& session, const Syntax& syntax) {
  Value value = evaluate(session, syntax);
  if (session.position.findings != nullptr) session.position.findings->emplace_back(&syntax, value);
  return value;
}

Value evaluate_compared(Session& session, const Value& left, const Syntax& right) {
  const auto* const variables = left.as<Variables>();
  const bool has_states = variables != nullptr && !variables->is_set && !variables->nodes.empty() &&
                          !session.network().domain(variables->nodes[0]).is_stored_as_real();
  const auto* const list = left.as<List>();
  const auto is_text = [](const Value& item) { return item.as<Text>() != nullptr; };
  const bool has_labels =
      left.as<Text>() != nullptr || (list != nullptr && std::ranges::any_of(*list, is_text));
  if (!has_states && !has_labels) return evaluate_noted(session, right);
  if (right.kind == Kind::list || right.kind == Kind::braces) {
    List items;
    for (const Syntax& line : right.children()) {
      for (const Syntax& item : line.items()) items.push_back(evaluate_compared(session, left, item));
    }
    return make_list(std::move(items));
  }
  const Syntax& word = right.kind == Kind::prefix ? right[1] : right;
  if (word.kind != Kind::name && word.kind != Kind::number) return evaluate_noted(session, right);
  std::string label = name_of(right);
  const auto node = word.kind == Kind::name ? session.network().find(label) : std::nullopt;
  const bool is_parent = node && std::ranges::count(session.position.parents, *node) > 0;
  const Domain* const domain = has_states ? &session.network().domain(variables->nodes[0]) : nullptr;
  if (domain != nullptr && domain->find(label)) {
    if (local_holds_state(session, label, *domain)) return evaluate_noted(session, right);
    // A parent that shares its name with a state is meant only where it has the same states.
    if (!is_parent || session.network().domain(*node) != *domain) return make_text(std::move(label));
  } else if (word.kind == Kind::name && ((has_labels && node) || !look_up(session, name_of(word)))) {
    // Beside a string, a bare word is a label only if the model has it; otherwise it is likelier a slip.
    const auto has_it = [&](const Variable& variable) { return variable.domain->find(label).has_value(); };
    if (has_states || node || left.answer || std::ranges::any_of(session.network().variables(), has_it)) {
      return make_text(std::move(label));
    }
  }
  return evaluate_noted(session, right);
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

Value evaluate_comparison(Session& session, const Syntax& comparison) {
  if (std::optional<Value> close = evaluate_closeness(session, comparison)) return std::move(*close);
  if (std::optional<Value> claim = evaluate_equation(session, comparison)) return std::move(*claim);
  const bool starts_with_label =
      comparison[0].kind == Kind::name && !look_up(session, name_of(comparison[0])) &&
      comparison[2].kind == Kind::name && session.network().find(name_of(comparison[2])) &&
      session.network().domain(session.network().node(name_of(comparison[2]))).find(name_of(comparison[0]));
  Value left = starts_with_label ? make_text(name_of(comparison[0])) : evaluate_noted(session, comparison[0]);
  std::vector<Expression> open;
  for (std::size_t i = 1; i < comparison.count; i += 2) {
    const Syntax& written = comparison[i + 1];
    const bool label_first = i == 1 ? starts_with_label || comparison[0].kind == Kind::string
                                    : !open.empty() && left.as<Text>() != nullptr;
    const std::string_view symbol = comparison[i].text;
    const bool is_bound = (symbol[0] == '<' || symbol[0] == '>') && has_numbers(left, session.network());
    if (symbol.ends_with("in")) refuse_interval(session, left, written);
    Value right =
        label_first || is_bound ? evaluate(session, written) : evaluate_compared(session, left, written);
    const bool in_any_order = written.kind == Kind::braces || comparison[i - 1].kind == Kind::braces;
    if (!in_any_order) session.at(written, [&] { require_states(left, right); });
    const Value result = session.at(left.as<Variables>() != nullptr ? written : comparison, [&] {
      // In a conditional, a param is not its present value: fit may change it.
      const auto as_formula = [&](const Value& value) {
        const bool waits = value.as<Parameter>() != nullptr && !session.position.parents.empty();
        return waits ? Value{to_expression(value, session.network())} : value;
      };
      return compared(comparison[i], as_formula(left), as_formula(right), in_any_order, session.network());
    });
    if (comparison.count == 3 || (result.as<bool>() != nullptr && !*result.as<bool>())) return result;
    if (result.as<bool>() == nullptr) open.push_back(to_expression(result, session.network()));
    left = std::move(right);
  }
  return joined("and", std::move(open));
}

}  // namespace bn
