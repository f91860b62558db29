#pragma once

#include <cmath>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "answers/answer.hpp"
#include "inference/query.hpp"
#include "support/integer.hpp"

namespace bn {

/// A list of this many values takes 1 GB.
constexpr std::size_t max_items = 10'000'000;

struct Value;
using List = std::vector<Value>;
using Record = std::vector<std::pair<std::string, Value>>;

struct Text {
  std::string text;
  const std::string* folder = nullptr;  ///< Of the file that wrote it: as a path, it starts there.
  double number = NAN;  ///< Of a state such as 1.0 or true, whose label is not how its number prints.

  bool is_number() const { return !std::isnan(number); }
};

/// first..last, both included.
struct Range {
  long long first, last;
  std::size_t size() const { return last < first ? 0 : static_cast<std::size_t>(last - first) + 1; }
};

/// One variable (no shape), an array or a slice of them, or a set.
struct Variables {
  Nodes nodes;
  Shape shape;
  std::vector<long long> lowest;  ///< The first index along each axis; 1 where this is empty.
  bool is_set = false;
};

/// What an expression gives. A whole number is a double while that is exact, and an Integer beyond.
/// An Expression is never constant.
struct Value {
  template <typename Held>
  using Shared = std::shared_ptr<const Held>;
  using Data = std::variant<std::monostate, bool, double, Integer, Text, Range, Shared<List>, Shared<Record>,
                            Shared<Variables>, Shared<Network>, ParameterPtr, Expression>;

  Data data;

  /// What a statement prints for it, and what a failed assert gives as the reason. Its fields are the
  /// value's.
  AnswerPtr answer;

  Method method = Method::exact;  ///< Of the estimates that it was computed from.
  double error = 0;

  /// Null unless it holds that: as<double>(), as<Text>(), as<List>(), as<Variables>(), as<Network>().
  template <typename Held>
  const Held* as() const {
    if constexpr (std::is_same_v<Held, List> || std::is_same_v<Held, Record> ||
                  std::is_same_v<Held, Variables> || std::is_same_v<Held, Network> ||
                  std::is_same_v<Held, Parameter>) {
      const auto* const shared = std::get_if<Shared<Held>>(&data);
      return shared != nullptr ? shared->get() : nullptr;
    } else {
      return std::get_if<Held>(&data);
    }
  }

  bool is_nothing() const { return data.index() == 0; }
};

Value make_integer(const Integer& integer);
Value make_text(std::string text);
Value make_list(List items);
Value make_list(std::span<const double> numbers);

/// Adds items to a list, in place if no other value shares it. If it throws, the list is as it was.
void append_items(Value& list, List items);

Value make_variable(Node node);
Value make_set(Nodes nodes);

/// A command's report: it prints as the answer and has the answer's fields.
Value make_report(AnswerPtr answer);

/// A value that prints as the answer.
template <typename Shown>
Value with_answer(Value value, Shown answer) {
  value.answer = std::make_shared<const Shown>(std::move(answer));
  return value;
}

/// The answer's fields as a Record.
Value fields_of(const Answer& answer);

/// "a number", "a set of variables": for messages.
std::string_view type_name(const Value& value);

/// As the language would write it; numbers are rounded for reading.
std::string value_text(const Value& value, const Network& network);

/// The same, but a string goes without its quotes.
std::string plain_text(const Value& value, const Network& network);

/// The answer that shows a value which has none of its own.
AnswerPtr answer_for(const Value& value, const Network& network);

/// Whether it holds variables or params, and so belongs to one model.
bool mentions_model(const Value& value);

/// Among the methods of the value and of its items.
Method least_exact(const Value& value);

bool is_plain_text(const Value& value);  ///< A string that does not count as a number.
bool is_sequence(const Value& value);    ///< A list or a range.

/// Appends the items of a sequence at any depth, or else the value itself.
void flatten(const Value& value, List& out);

/// The items of a list, a range, a set or an array's first axis. Each throws on any other value.
std::size_t item_count(const Value& value);
Value item_at(const Value& value, std::size_t index);
List items_of(const Value& value);

/// Throw where the value is of another type.
double to_number(const Value& value);
long long to_whole(const Value& value);
Expression to_expression(const Value& value, const Network& network);

/// A constant becomes a number or nested lists.
Value from_expression(Expression expression);

}  // namespace bn
