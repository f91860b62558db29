#include "data/cells.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "data/records.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

/// The one state that differs from the text in letter case alone.
std::optional<State> state_in_any_case(std::string_view text, const Domain& domain) {
  const std::string folded = case_folded(text);
  std::optional<State> found;
  for (std::size_t state = 0; state < domain.size(); ++state) {
    if (case_folded(domain.labels()[state]) != folded) continue;
    if (found) return {};
    found = static_cast<State>(state);
  }
  if (found || domain.size() != 2 || (folded != "true" && folded != "false")) return found;
  return domain.find_number(folded == "true" ? 1 : 0);
}

std::string number_advice(std::string_view text, const Variable& variable, bool decimal_comma) {
  if (text == variable.name) return "is the header repeated here?";
  if (means_total(text)) return "remove the row of totals, or choose rows, as in: with rows = 1..100";
  if (!decimal_comma && number_in(text, true))
    return R"(if that is a decimal comma, add: with decimal = ",")";
  if (looks_numeric(text) || !unit_of(text).empty())
    return "write numbers without units, signs of currency or separators of thousands";
  return "";
}

}  // namespace

bool means_missing(std::string_view text) {
  constexpr std::array<std::string_view, 10> marks{"",    "?",   "NA",  "N/A",  "NaN",
                                                   "n/a", "nan", "NAN", "#N/A", "<NA>"};
  return std::ranges::contains(marks, without_spaces(text));
}

std::optional<double> number_in(std::string_view text, bool decimal_comma) {
  constexpr std::string_view minus_sign = "\u2212";
  text = without_spaces(text);
  if (!decimal_comma && !text.starts_with(minus_sign)) return parse_number(text);
  const bool is_negative = text.starts_with(minus_sign);
  std::string plain(is_negative ? text.substr(minus_sign.size() - 1) : text);
  if (is_negative) plain[0] = '-';
  if (decimal_comma && text.contains('.')) return {};
  if (decimal_comma) std::ranges::replace(plain, ',', '.');
  return parse_number(plain);
}

bool looks_numeric(std::string_view text) {
  std::string digits(text);
  for (const std::string_view mark : {"€", "£", "¥", "\u00A0", "\u202F", "\u2212", "’"}) {
    for (std::size_t at = 0; (at = digits.find(mark, at)) != std::string::npos;)
      digits.erase(at, mark.size());
  }
  std::erase_if(digits, [](char byte) { return std::string_view(",.' $%()").contains(byte); });
  return parse_number(digits).has_value();
}

std::string_view unit_of(std::string_view text) {
  const std::size_t end = text.find_first_not_of("0123456789.,+-");
  if (end == std::string_view::npos || !looks_numeric(text.substr(0, end))) return {};
  return without_spaces(text.substr(end));
}

bool means_total(std::string_view text) {
  constexpr std::array<std::string_view, 7> words{"total", "totals",  "grand total", "subtotal",
                                                  "sum",   "average", "mean"};
  if (text.ends_with(':')) text.remove_suffix(1);
  return std::ranges::contains(words, case_folded(text));
}

State state_in(std::string_view text, const Variable& variable, bool decimal_comma) {
  const Domain& domain = *variable.domain;
  if (const auto state = domain.find(text)) return *state;
  text = without_spaces(text);
  if (const auto state = domain.find(text)) return *state;
  if (means_missing(text)) return no_state;
  const auto number = number_in(text, decimal_comma);
  if (const auto state = number ? domain.find_number(*number) : state_in_any_case(text, domain))
    return *state;
  try {
    return variable.state(text);
  } catch (Error& error) {
    if (error.hint.empty() && !number) error.hint = number_advice(text, variable, decimal_comma);
    throw;
  }
}

double real_in(std::string_view text, const Variable& variable, bool decimal_comma) {
  const auto number = number_in(text, decimal_comma);
  if (!number) {
    if (means_missing(text)) return std::nan("");
    const std::string advice = number_advice(text, variable, decimal_comma);
    throw Error(fmt::format("{} takes numbers, and {} is not one", name_source(variable.name), quoted(text)),
                advice.empty() ? "for a missing value, leave the cell empty or write NA" : advice);
  }
  if (variable.domain->kind() == Domain::Kind::count && (*number < 0 || !is_whole(*number))) {
    fail("{} is a count, so it cannot be {}", name_source(variable.name), text);
  }
  return *number;
}

}  // namespace bn
