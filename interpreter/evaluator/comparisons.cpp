// Comparisons as they are written, where a bare word may be a state.
#include <algorithm>

#include "answers/probabilities.hpp"
#include "evaluator/equations.hpp"
#include "evaluator/parts.hpp"
#include "evaluator/relations.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

using Kind = Syntax::Kind;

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

}  // namespace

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
  const bool is_parent = node && std::ranges::contains(session.position.parents, *node);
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
      return compared(symbol, as_formula(left), as_formula(right), in_any_order, session.network());
    });
    if (comparison.count == 3 || (result.as<bool>() != nullptr && !*result.as<bool>())) return result;
    if (result.as<bool>() == nullptr) open.push_back(to_expression(result, session.network()));
    left = std::move(right);
  }
  return connected("and", std::move(open));
}

}  // namespace bn
