#include <algorithm>
#include <cmath>

#include "answers/answer.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

/// Writes as it goes: building a document first would take longer than most answers do.
class JsonWriter final : public Fields {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  Fields& key(std::string_view name) override {
    text(name);
    out_ += ':';
    needs_comma_ = false;
    return *this;
  }

  void number(double value) override {
    if (!std::isfinite(value)) return digits("null");
    start_value();
    append_exact(out_, value);
  }

  void digits(std::string_view whole_number) override {
    start_value();
    out_ += whole_number;
  }

  void truth(bool value) override { digits(value ? "true" : "false"); }

  void text(std::string_view value) override {
    start_value();
    if (std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; })) {
      out_.append(1, '"').append(value) += '"';
    } else {
      // The language's escapes are JSON's, but for those of stray bytes.
      out_ += bn::quoted(find_invalid_utf8(value) == std::string_view::npos ? std::string(value)
                                                                            : printable(value));
    }
  }

  void begin_list() override { open('[', ']'); }
  void begin_object() override { open('{', '}'); }

  void end() override {
    out_ += closers_.back();
    closers_.pop_back();
    needs_comma_ = true;
  }

 private:
  void start_value() {
    if (needs_comma_) out_ += ',';
    needs_comma_ = true;
  }

  void open(char opener, char closer) {
    start_value();
    out_ += opener;
    closers_ += closer;
    needs_comma_ = false;
  }

  std::string& out_;
  std::string closers_;
  bool needs_comma_ = false;
};

}  // namespace

void append_json(std::string& out, const Answer& answer) {
  JsonWriter writer(out);
  answer.write_object(writer);
  out += '\n';
}

}  // namespace bn
