#include "answers/errors.hpp"

#include <algorithm>

#include "answers/screen.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

std::string without_tabs(std::string text) {
  std::ranges::replace(text, '\t', ' ');
  return printable(text);
}

class ErrorAnswer final : public Answer {
 public:
  // NOLINTNEXTLINE(bugprone-throw-keyword-missing): the error is kept to be shown.
  explicit ErrorAnswer(Error error) : error_(std::move(error)) {}

  std::string_view kind() const override { return "error"; }

  void write_fields(Fields& fields) const override {
    const Place place = error_.place.value_or(Place{});
    fields.key("message").text(error_.what());
    if (!error_.hint.empty()) fields.key("hint").text(error_.hint);
    fields.key("file").text(place.file);
    fields.key("line").count(place.line);
    fields.key("column").count(place.column);
  }

  void write_text(Screen& screen) const override {
    const auto& place = error_.place;
    if (place && !place->file.empty()) {
      screen.add(fmt::format("{}:{}:{}: ", place->file, place->line, place->column), Style::strong);
    }
    screen.add("error: ", Style::bad).line(error_.what(), Style::strong);
    if (place && !(place->before + place->marked + place->after).empty()) {
      const std::string before = "  " + without_tabs(place->before), marked = without_tabs(place->marked);
      screen.line(before + marked + without_tabs(place->after));
      screen.add(std::string(display_width(before), ' '));
      screen.line("^" + std::string(std::max<std::size_t>(display_width(marked), 1) - 1, '~'), Style::bad);
    }
    screen.lines(error_.hint, Style::notice, 2);
  }

 private:
  Error error_;
};

}  // namespace

AnswerPtr make_error_answer(const Error& error) { return std::make_shared<ErrorAnswer>(error); }

AnswerPtr make_tally(std::size_t passed, std::size_t failed) {
  return make_message(
      "text", fmt::format("{}: {} passed, {} failed", counted(passed + failed, "assert"), passed, failed));
}

void AssertAnswer::write_fields(Fields& fields) const {
  fields.key("passed").truth(passed);
  fields.key("line").count(line);
  fields.key("file").text(file);
  fields.key("claim").text(claim);
  if (passed) return;
  fields.key("findings").texts(findings);
  fields.key("reasons").begin_list();
  for (const AnswerPtr& reason : reasons) reason->write_object(fields);
  fields.end();
}

void AssertAnswer::write_text(Screen& screen) const {
  if (passed) return;
  if (!file.empty()) screen.add(fmt::format("{}:{}: ", file, line), Style::strong);
  screen.add("assert failed: ", Style::bad).lines(claim);
  for (const std::string& finding : findings) screen.add("  ").line(finding);
  for (const AnswerPtr& reason : reasons) {
    std::string text;
    Screen inner(text, false, screen.width() - 2);
    reason->write_text(inner);
    screen.lines(text, Style::plain, 2);
  }
}

}  // namespace bn
