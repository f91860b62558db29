#include "evaluator/builtin.hpp"
#include "evaluator/commands/queries.hpp"
#include "evaluator/parts.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

Value length(Call& call) {
  return {static_cast<double>(item_count(evaluate(call.session, call.only_argument())))};
}

Value mean(Call& call) {
  const Value list = evaluate(call.session, call.only_argument());
  const std::size_t count = item_count(list);
  if (count == 0) fail("an empty list has no mean");
  if (mentions_model(list) && to_expression(list, call.network()).shape().size() == 1) {
    // One sum, since a formula cannot be as deep as a long array.
    const Value total = apply_operation("sum", {&list, 1}, call.network());
    return apply_operation("/", std::array{total, Value{static_cast<double>(count)}}, call.network());
  }
  std::array<Value, 2> operands{item_at(list, 0)};
  for (std::size_t i = 1; i <= count; ++i) {
    call.context().check();
    operands[1] = i < count ? item_at(list, i) : Value{static_cast<double>(count)};
    operands[0] = apply_operation(i < count ? "+" : "/", operands, call.network());
  }
  return operands[0];
}

Value append(Call& call) {
  call.expect_arguments(2, SIZE_MAX);
  Value list = evaluate(call.session, call.arguments[0]);
  List items;
  for (const Syntax& argument : call.arguments.subspan(1)) items.push_back(evaluate(call.session, argument));
  append_items(list, std::move(items));
  return list;
}

Value flat(Call& call) {
  const Nodes nodes = evaluate_variables(call.session, call.arguments);
  return {std::make_shared<const Variables>(Variables{nodes, {nodes.size()}})};
}

Value states(Call& call) {
  const Variable& variable = call.network().variable(evaluate_variable(call.session, call.only_argument()));
  if (!variable.domain->is_discrete()) fail("{} has no states", name_source(variable.name));
  List values;
  for (std::size_t state = 0; state < variable.domain->size(); ++state)
    values.push_back(state_value(*variable.domain, static_cast<State>(state)));
  return make_list(std::move(values));
}

Value in_full(Call& call) {
  return make_text(evaluate_expression(call.session, call.only_argument()).source());
}

constexpr auto topic = Builtin::Topic::lists;

constexpr std::array table{
    Builtin{"len", topic, "len(LIST)",
            "The number of items of a list, a range, a set or an array's first axis.", "len(states(Grade))",
            "", "", length},
    Builtin{"mean", topic, "mean(LIST)", "The average of a list's items, which may be lists themselves.",
            "mean([P(Grade = A | SAT = s) for s in states(SAT)])", "", "", mean},
    Builtin{"append", topic, "append(LIST, VALUE, ...)", "The list with more items at its end.",
            "let found = []\nfor i in 1..3 { found = append(found, i^2) }\nfound", "", "", append},
    Builtin{"flat", topic, "flat(X, ...)",
            "Variables as one array that is indexed from 1, last index fastest.",
            "var X[0..1, 0..1] : bool\nflat(X)[3]", "", "", flat},
    Builtin{"states", topic, "states(X)", "A variable's states, in order.", "states(Grade)", "", "", states},
    Builtin{"in_full", topic, "in_full(NUMBERS)", "A number or a list as a string, with all of its digits.",
            "print in_full([1/3, sqrt(2)])", "", "", in_full},
};

}  // namespace

std::span<const Builtin> list_commands() { return table; }

}  // namespace bn
