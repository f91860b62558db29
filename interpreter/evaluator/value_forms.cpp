// Values as text and as answers, and answers as values.
#include <fmt/core.h>

#include "answers/probabilities.hpp"
#include "answers/screen.hpp"
#include "evaluator/value.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

class RecordBuilder final : public Fields {
 public:
  Value result;

  Fields& key(std::string_view name) override {
    open_.back().key = name;
    return *this;
  }
  void number(double value) override { add({value}); }
  void digits(std::string_view number) override { add(make_integer(Integer::from_digits(number))); }
  void truth(bool value) override { add({value}); }
  void text(std::string_view value) override { add(make_text(std::string(value))); }
  void begin_list() override { open_.push_back({true}); }
  void begin_object() override { open_.push_back({false}); }

  void end() override {
    Container done = std::move(open_.back());
    open_.pop_back();
    add(done.is_list ? make_list(std::move(done.list))
                     : Value{std::make_shared<const Record>(std::move(done.record))});
  }

 private:
  struct Container {
    bool is_list;
    List list;
    Record record;
    std::string key;
  };

  void add(Value value) {
    if (open_.empty()) {
      result = std::move(value);
    } else if (open_.back().is_list) {
      open_.back().list.push_back(std::move(value));
    } else {
      open_.back().record.emplace_back(open_.back().key, std::move(value));
    }
  }

  std::vector<Container> open_;
};

/// The value with names and source text in place of whatever belongs to the model.
Value detached(const Value& value, const Network& network) {
  if (const auto* variables = value.as<Variables>()) {
    if (variables->shape.empty()) return make_text(network.name(variables->nodes[0]));
    List names;
    for (const Node node : variables->nodes) names.push_back(make_text(network.name(node)));
    return make_list(std::move(names));
  }
  if (const auto* list = value.as<List>()) {
    List items;
    for (const Value& item : *list) items.push_back(detached(item, network));
    return make_list(std::move(items));
  }
  if (const auto* parameter = value.as<Parameter>(); parameter != nullptr && !parameter->values.empty()) {
    return from_expression(Expression::constant(parameter->values, parameter->shape));
  }
  if (value.is_nothing() && value.answer) return fields_of(*value.answer);
  const bool plain = value.as<bool>() != nullptr || value.as<double>() != nullptr ||
                     value.as<Integer>() != nullptr || value.as<Text>() != nullptr ||
                     value.as<Record>() != nullptr;
  return plain ? value : make_text(value_text(value, network));
}

void write_detached(Fields& fields, const Value& value) {
  if (const auto* truth = value.as<bool>()) return fields.truth(*truth);
  if (const auto* number = value.as<double>()) return fields.number(*number);
  if (const auto* integer = value.as<Integer>()) return fields.digits(integer->text());
  if (const auto* text = value.as<Text>()) return fields.text(text->text);
  if (const auto* list = value.as<List>()) {
    fields.begin_list();
    for (const Value& item : *list) write_detached(fields, item);
  } else {
    fields.begin_object();
    for (const auto& [key, item] : *value.as<Record>()) write_detached(fields.key(key), item);
  }
  fields.end();
}

struct ValueAnswer final : Answer {
  std::string_view type;
  Value value;
  std::string text;

  std::string_view kind() const override { return type; }

  void write_fields(Fields& fields) const override {
    write_detached(fields.key("value"), value);
    if (value.method == Method::exact) return;
    fields.key("method").text(method_name(value.method));
    if (value.as<double>() != nullptr) fields.key(error_field({value.method})).number(value.error);
  }

  void write_text(Screen& screen) const override {
    screen.lines(text);
    if (value.method == Method::exact) return;
    screen.line(fmt::format("  computed from estimates by {}", method_name(value.method)), Style::notice);
  }
};

std::string joined_names(NodeSpan nodes, const Network& network) {
  return join(names_source(network.names(nodes)));
}

}  // namespace

Value fields_of(const Answer& answer) {
  RecordBuilder builder;
  builder.begin_object();
  answer.write_fields(builder);
  builder.end();
  return builder.result;
}

std::string value_text(const Value& value, const Network& network) {
  if (const auto* truth = value.as<bool>()) return *truth ? "true" : "false";
  if (const auto* number = value.as<double>()) {
    return rounded_text(*number) + (value.error > 0 ? fmt::format(" ± {:.2g}", value.error) : "");
  }
  if (const auto* integer = value.as<Integer>()) return integer->text();
  if (const auto* text = value.as<Text>()) return quoted(text->text);
  if (const auto* range = value.as<Range>()) return fmt::format("{}..{}", range->first, range->last);
  if (const auto* expression = value.as<Expression>()) return expression->source();
  if (const auto* parameter = value.as<Parameter>()) {
    return parameter->values.empty() ? name_source(parameter->name)
                                     : value_text(detached(value, network), network);
  }
  if (const auto* variables = value.as<Variables>()) {
    const std::string names = joined_names(variables->nodes, network);
    return variables->is_set ? "{" + names + "}" : variables->shape.empty() ? names : "[" + names + "]";
  }
  std::vector<std::string> parts;
  if (const auto* graph = value.as<Network>()) {
    for (Node node = 0; node < graph->size(); ++node) {
      const Nodes& parents = graph->graph().parents(node);
      const std::string from = joined_names(parents, *graph), to = name_source(graph->name(node));
      if (!parents.empty()) parts.push_back((parents.size() > 1 ? "{" + from + "}" : from) + " -> " + to);
      if (parents.empty() && graph->graph().children(node).empty()) parts.push_back(to);
    }
    return "graph { " + join(parts, "; ") + " }";
  }
  if (const auto* list = value.as<List>()) {
    for (const Value& item : *list) parts.push_back(value_text(item, network));
    return "[" + join(parts) + "]";
  }
  if (const auto* record = value.as<Record>()) {
    for (const auto& [key, item] : *record)
      parts.push_back(name_source(key) + " = " + value_text(item, network));
    return "{" + join(parts) + "}";
  }
  return std::string(type_name(value));
}

std::string plain_text(const Value& value, const Network& network) {
  return value.as<Text>() != nullptr ? value.as<Text>()->text : value_text(value, network);
}

AnswerPtr answer_for(const Value& value, const Network& network) {
  auto answer = std::make_shared<ValueAnswer>();
  answer->value = detached(value, network);
  answer->value.method = least_exact(value);
  answer->text = plain_text(value, network);
  const bool is_number = answer->value.as<double>() != nullptr || value.as<Integer>() != nullptr;
  answer->type = is_number                          ? "number"
                 : value.as<bool>() != nullptr      ? "truth"
                 : value.as<Variables>() != nullptr ? "set"
                                                    : "value";
  return answer;
}

}  // namespace bn
