#include "answers/answer.hpp"

#include "answers/screen.hpp"

namespace bn {
namespace {

class Message final : public Answer {
 public:
  Message(std::string kind, std::string text) : kind_(std::move(kind)), text_(std::move(text)) {}

  std::string_view kind() const override { return kind_; }
  void write_fields(Fields& fields) const override { fields.key("text").text(text_); }
  void write_text(Screen& screen) const override { screen.lines(text_); }

 private:
  std::string kind_, text_;
};

}  // namespace

void Fields::numbers(std::span<const double> values) {
  begin_list();
  for (const double value : values) number(value);
  end();
}

void Fields::texts(std::span<const std::string> values) {
  begin_list();
  for (const std::string& value : values) text(value);
  end();
}

void Answer::write_object(Fields& fields) const {
  fields.begin_object();
  fields.key("kind").text(kind());
  write_fields(fields);
  fields.end();
}

AnswerPtr make_message(std::string kind, std::string text) {
  return std::make_shared<Message>(std::move(kind), std::move(text));
}

}  // namespace bn
