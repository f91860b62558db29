#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace bn {

class Screen;

/// Takes an answer's data as nested objects and lists. JSON and the language's `report.field` both come from
/// it.
class Fields {
 public:
  virtual ~Fields() = default;

  /// Names the next value, inside an object.
  virtual Fields& key(std::string_view name) = 0;

  virtual void number(double value) = 0;
  virtual void digits(std::string_view whole_number) = 0;  ///< A whole number of any size.
  virtual void truth(bool value) = 0;
  virtual void text(std::string_view value) = 0;
  virtual void begin_list() = 0;
  virtual void begin_object() = 0;
  virtual void end() = 0;  ///< Of the innermost list or object.

  void count(std::size_t value) { number(static_cast<double>(value)); }
  void numbers(std::span<const double> values);
  void texts(std::span<const std::string> values);
};

/// What a statement returns. It owns its data, so that it outlives the model that it came from.
class Answer {
 public:
  virtual ~Answer() = default;

  /// The `kind` of its JSON object.
  virtual std::string_view kind() const = 0;
  virtual void write_fields(Fields& fields) const = 0;

  /// For people. Ends with a line break.
  virtual void write_text(Screen& screen) const = 0;

  /// One object: the kind, then the fields.
  void write_object(Fields& fields) const;
};

using AnswerPtr = std::shared_ptr<const Answer>;

/// Appends one line of JSON. Numbers that are not finite become null.
void append_json(std::string& out, const Answer& answer);

/// A few lines of plain text; in JSON, the field `text`.
AnswerPtr make_message(std::string kind, std::string text);

}  // namespace bn
