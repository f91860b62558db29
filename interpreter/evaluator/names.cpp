// Names, subscripts and fields.
#include <algorithm>
#include <numbers>

#include "evaluator/builtin.hpp"
#include "evaluator/list_size.hpp"
#include "evaluator/parts.hpp"
#include "support/ascii.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

using Kind = Syntax::Kind;

/// m[K] is a formula with a term for each state, which is worked out in each state.
constexpr std::size_t max_index_states = 10'000;

Value bound_value(const Session& session, const Binding& binding, std::string_view name) {
  if (binding.model != session.model().identity && mentions_model(binding.value)) {
    fail("{} refers to an earlier model", name_source(name));
  }
  const auto* const parameter = binding.value.as<Parameter>();
  return parameter != nullptr ? Value{session.network().find_parameter(parameter->name)} : binding.value;
}

/// The positions, from 0, that an index or a range picks along an axis.
Range positions(const Value& index, long long lowest, std::size_t size) {
  const auto* const written = index.as<Range>();
  const Range range = written != nullptr ? *written : Range{to_whole(index), to_whole(index)};
  const long long highest = lowest + static_cast<long long>(size) - 1;
  if (range.size() == 0) return {0, -1};
  if (range.first < lowest || range.last > highest) {
    fail("the index {} is outside {}..{}", range.first < lowest ? range.first : range.last, lowest, highest);
  }
  return {range.first - lowest, range.last - lowest};
}

/// Part of an array of variables. `node_at` gives the node at a flat position.
template <typename NodeAt>
Value slice(const Shape& shape, const std::vector<long long>& lowest, std::span<const Value> indices,
            NodeAt node_at) {
  if (indices.size() > shape.size()) {
    fail("this takes {}, not {}", counted(shape.size(), "index", "indices"), indices.size());
  }
  const auto is_range = [](const Value& index) { return index.as<Range>() != nullptr; };
  if (indices.size() == shape.size() && std::ranges::none_of(indices, is_range)) {
    std::size_t offset = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const Range picked = positions(indices[axis], lowest.empty() ? 1 : lowest[axis], shape[axis]);
      offset = offset * shape[axis] + static_cast<std::size_t>(picked.first);
    }
    return make_variable(node_at(offset));
  }
  Variables part;
  std::vector<std::size_t> offsets{0};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const bool is_written = axis < indices.size();
    const long long first = lowest.empty() ? 1 : lowest[axis];
    const Range picked = is_written ? positions(indices[axis], first, shape[axis])
                                    : Range{0, static_cast<long long>(shape[axis]) - 1};
    if (!is_written || indices[axis].as<Range>() != nullptr) {
      part.shape.push_back(picked.size());
      part.lowest.push_back(is_written ? 1 : first);
    }
    std::vector<std::size_t> wider;
    for (const std::size_t offset : offsets) {
      for (long long i = picked.first; i <= picked.last; ++i)
        wider.push_back(offset * shape[axis] + static_cast<std::size_t>(i));
    }
    offsets = std::move(wider);
  }
  for (const std::size_t offset : offsets) part.nodes.push_back(node_at(offset));
  return {std::make_shared<const Variables>(std::move(part))};
}

Value slice(const Array& array, const List& indices) {
  return slice(array.shape, array.lowest, indices,
               [&](std::size_t offset) { return array.first + static_cast<Node>(offset); });
}

Value whole_array(const Session& session, const Array& array) {
  Value& whole = session.model().whole_arrays[array.first];
  if (whole.is_nothing()) whole = slice(array, {});
  return whole;
}

/// Variables that are named like an array's elements without being declared as one: from edges, data or a
/// file.
void collect_elements(const Network& network, const std::string& name, const List& indices,
                      std::vector<long long>& chosen, Nodes& out) {
  if (chosen.size() == indices.size()) return out.push_back(network.node(element_name(name, chosen)));
  const Value& index = indices[chosen.size()];
  const Range range =
      index.as<Range>() != nullptr ? *index.as<Range>() : Range{to_whole(index), to_whole(index)};
  for (chosen.push_back(range.first); chosen.back() <= range.last; ++chosen.back()) {
    collect_elements(network, name, indices, chosen, out);
  }
  chosen.pop_back();
}

Value named_elements(const Network& network, const std::string& name, const List& indices) {
  Variables part;
  std::vector<long long> chosen;
  for (const Value& index : indices) {
    if (const auto* const range = index.as<Range>()) part.shape.push_back(range->size());
  }
  if (!std::ranges::contains(part.shape, 0U)) collect_elements(network, name, indices, chosen, part.nodes);
  return {std::make_shared<const Variables>(std::move(part))};
}

Value field_of(Session& session, const Value& value, const std::string& name) {
  const bool is_report = value.as<Record>() == nullptr && value.answer;
  if (is_report && session.last_fields.first != value.answer)
    session.last_fields = {value.answer, fields_of(*value.answer)};
  const Value& fields = is_report ? session.last_fields.second : value;
  const auto* const record = fields.as<Record>();
  if (record == nullptr) {
    throw Error(fmt::format("{} has no fields", type_name(value)),
                "a name with a point in it goes in backticks");
  }
  const auto found = std::ranges::find(*record, name, &Record::value_type::first);
  if (found != record->end()) return found->second;
  std::vector<std::string> known;
  for (const auto& field : *record) known.push_back(field.first);
  throw Error(fmt::format("there is no field {}; the fields are {}", name, listed(known, "and", 30)),
              did_you_mean(name, known));
}

Value subscripted(Session& session, const Value& value, std::span<const Value> indices);

/// m[K] is the item that K's value picks: the product of its states' indicators and their items.
Value chosen_by(Session& session, const Variable& chooser, const Value& value, List indices) {
  if (chooser.domain->numbers().empty()) {
    throw Error(
        fmt::format("{} cannot be an index, since its states are not numbers", name_source(chooser.name)),
        "table { state: DISTRIBUTION ... } has a row for each state");
  }
  if (chooser.domain->size() > max_index_states) {
    fail("{} has {}, and the limit for an index is {}", name_source(chooser.name),
         counted(chooser.domain->size(), "state"), count_text(max_index_states));
  }
  std::vector<Expression> indicators, items;
  for (std::size_t state = 0; state < chooser.domain->size(); ++state) {
    indices[0] = {chooser.domain->numbers()[state]};
    indicators.push_back(Expression::is_in(chooser, {static_cast<State>(state)}));
    items.push_back(to_expression(subscripted(session, value, indices), session.network()));
  }
  return {Expression::apply("@",
                            {Expression::stack(std::move(indicators)), Expression::stack(std::move(items))})};
}

Value subscripted(Session& session, const Value& value, std::span<const Value> indices) {
  if (indices.empty()) return value;
  if (const auto* const chooser = indices[0].as<Variables>(); chooser != nullptr && chooser->shape.empty()) {
    return chosen_by(session, session.network().variable(chooser->nodes[0]), value,
                     {indices.begin(), indices.end()});
  }
  if (const auto* const key = indices[0].as<Text>();
      key != nullptr && !(key->is_number() && is_sequence(value)))
    return subscripted(session, field_of(session, value, key->text), indices.subspan(1));
  if (const auto* const variables = value.as<Variables>()) {
    return slice(variables->shape, variables->lowest, indices,
                 [&](std::size_t offset) { return variables->nodes[offset]; });
  }
  const Range picked = positions(indices[0], 1, item_count(value));
  const auto item = [&](long long i) {
    return subscripted(session, item_at(value, static_cast<std::size_t>(i)), indices.subspan(1));
  };
  if (indices[0].as<Range>() == nullptr) return item(picked.first);
  require_list_size(static_cast<double>(picked.size()));
  List items;
  for (long long i = picked.first; i <= picked.last; ++i) items.push_back(item(i));
  return make_list(std::move(items));
}

/// A variable's own name wins where variables are expected, even over a loop's counter.
std::optional<Node> plain_variable(Session& session, const Syntax& syntax) {
  if (syntax.kind != Kind::name) return {};
  const std::string name = name_of(syntax);
  const Binding* const local = find_local(session, name);
  return local != nullptr && mentions_model(local->value) ? std::nullopt : session.network().find(name);
}

}  // namespace

List indices_of(Session& session, const Syntax& subscript) {
  if (subscript.count > max_nesting)
    session.fail(subscript,
                 fmt::format("this has {} indices, and the limit is {}", subscript.count, max_nesting));
  List indices;
  indices.reserve(subscript.count);
  for (const Syntax& index : subscript.children()) indices.push_back(evaluate(session, index));
  return indices;
}

Binding* find_local(Session& session, std::string_view name) {
  for (std::size_t i = session.locals.size(); i-- > session.position.first_local;) {
    if (session.locals[i].first == name) return &session.locals[i].second;
  }
  return nullptr;
}

std::optional<Value> look_up(Session& session, std::string_view name) {
  const Network& network = session.network();
  if (const Binding* const local = find_local(session, name)) return bound_value(session, *local, name);
  if (const auto node = network.find(name)) return make_variable(*node);
  if (const Array* const array = network.find_array(name)) return whole_array(session, *array);
  if (ParameterPtr parameter = network.find_parameter(name)) return Value{std::move(parameter)};
  if (const auto found = session.names.constants.find(name); found != session.names.constants.end()) {
    return bound_value(session, found->second, name);
  }
  if (name == "true" || name == "false") return Value{name == "true"};
  if (name == "pi") return Value{std::numbers::pi};
  return {};
}

void fail_unknown_name(Session& session, const std::string& name) {
  const Network& network = session.network();
  std::vector<std::string> known;
  for (const Array& array : network.arrays()) known.push_back(array.name);
  for (const Variable& variable : network.variables()) known.push_back(variable.name);
  for (const auto& local : session.locals) known.push_back(local.first);
  for (const auto& constant : session.names.constants) known.push_back(constant.first);
  for (const ParameterPtr& parameter : network.named_parameters()) known.push_back(parameter->name);
  known.insert(known.end(), {"true", "false"});
  std::string near = closest(name, known);
  if (near.empty() && name.size() > 2) {
    known.clear();
    for (const Builtin* builtin : builtins()) known.emplace_back(builtin->name);
    near = closest(name, known);
  }
  std::string hint = near.empty() ? ""
                                  : fmt::format("did you mean {}?",
                                                near == "true" || near == "false" ? near : name_source(near));
  const auto owner = std::ranges::find_if(
      network.variables(), [&](const Variable& variable) { return variable.domain->find(name).has_value(); });
  if (owner != network.variables().end())
    hint = fmt::format("did you mean {}?", owner->with_value(owner->state(name)));
  if (session.names.definitions.contains(name)) hint = fmt::format("did you mean {}(...)?", name);
  if (hint.empty() && name.size() > 1 && is_digit(name[0])) hint = "a product needs its sign, as in 2*X";
  throw Error(fmt::format("there is no variable or constant {}", name_source(name)), hint);
}

Value evaluate_access(Session& session, const Syntax& access) {
  SyntaxSpan steps = access.children().subspan(1);
  std::optional<Value> value;
  if (access[0].kind == Kind::name && steps[0].kind == Kind::subscript) {
    const std::string name = name_of(access[0]);
    const Array* const array =
        find_local(session, name) != nullptr ? nullptr : session.network().find_array(name);
    if (array != nullptr || !look_up(session, name)) {
      const List indices = indices_of(session, steps[0]);
      if (array == nullptr && find_builtin(name) != nullptr && mentions_model(indices[0]))
        throw Error(fmt::format("{} takes round brackets", name), fmt::format("write: {}(...)", name));
      if (array == nullptr) {
        value = named_elements(session.network(), name, indices);
      } else if (mentions_model(indices[0])) {
        value = subscripted(session, whole_array(session, *array), indices);
      } else {
        value = slice(*array, indices);
      }
      steps = steps.subspan(1);
    }
  }
  if (!value) value = evaluate(session, access[0]);
  for (const Syntax& step : steps) {
    value = session.at(step, [&] {
      return step.kind == Kind::subscript ? subscripted(session, *value, indices_of(session, step))
                                          : field_of(session, *value, name_of(step));
    });
  }
  return std::move(*value);
}

std::optional<std::string> unknown_variable(Session& session, const Syntax& syntax) {
  const bool is_element =
      syntax.kind == Kind::access && syntax.count == 2 && syntax[1].kind == Kind::subscript;
  const Syntax& head = is_element ? syntax[0] : syntax;
  if (head.kind != Kind::name && head.kind != Kind::number) return {};
  std::string name = name_of(head);
  const Network& network = session.network();
  if (network.find(name) || network.find_array(name) != nullptr) return {};
  const Binding* bound = find_local(session, name);
  if (const auto constant = session.names.constants.find(name);
      bound == nullptr && constant != session.names.constants.end()) {
    bound = constant->second.model == session.model().identity ? &constant->second : nullptr;
  }
  if (bound != nullptr && mentions_model(bound->value)) return {};
  if (!is_element) return name;
  std::vector<long long> indices;
  for (const Value& index : indices_of(session, syntax[1])) {
    if (index.as<Range>() != nullptr) return {};
    indices.push_back(to_whole(index));
  }
  name = element_name(name, indices);
  return session.network().find(name) ? std::nullopt : std::optional(name);
}

void collect_variables(const Value& value, Nodes& out) {
  if (const auto* const variables = value.as<Variables>()) {
    out.append_range(variables->nodes);
  } else if (const auto* const list = value.as<List>()) {
    for (const Value& item : *list) collect_variables(item, out);
  } else {
    fail("expected a variable, but this is {}", type_name(value));
  }
}

Nodes evaluate_variables(Session& session, SyntaxSpan items) {
  Nodes nodes;
  nodes.reserve(items.size());
  for (const Syntax& item : items) {
    if (const auto node = plain_variable(session, item)) {
      nodes.push_back(*node);
    } else if (const auto numbered =
                   item.kind == Kind::number ? session.network().find(item.text) : std::nullopt) {
      nodes.push_back(*numbered);
    } else {
      session.at(item, [&] {
        if (item.kind == Kind::name && !look_up(session, name_of(item)))
          fail_unknown_name(session, name_of(item));
        collect_variables(evaluate(session, item), nodes);
      });
    }
    session.holds_variables = true;
  }
  return nodes;
}

Nodes evaluate_variables(Session& session, const Syntax& syntax) {
  return evaluate_variables(session, syntax.items());
}

Node evaluate_variable(Session& session, const Syntax& syntax) {
  const Nodes nodes = evaluate_variables(session, syntax);
  if (nodes.size() != 1)
    session.fail(syntax, fmt::format("expected one variable, but this is {}", nodes.size()));
  return nodes[0];
}

}  // namespace bn
