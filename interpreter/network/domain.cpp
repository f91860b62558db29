#include "network/domain.hpp"

#include <algorithm>
#include <numeric>

#include "support/error.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

void check_state_count(double count) {
  if (count < 1) fail("a variable needs at least one state");
  if (count > max_states) {
    fail("{} states are more than the limit of {}", count_text(count), count_text(max_states));
  }
}

std::vector<double> numbers_of(const std::vector<std::string>& labels) {
  std::vector<double> numbers;
  for (const std::string& label : labels) {
    const auto number = parse_number(label);
    if (!number) break;
    numbers.push_back(*number);
  }
  if (numbers.size() == labels.size()) return numbers;
  const auto is_truth = [](const std::string& label) { return label.size() == 4 || label.size() == 5; };
  if (labels.size() != 2 || !std::ranges::all_of(labels, is_truth)) return {};
  const std::string both = case_folded(labels[0] + "," + labels[1]);
  if (both == "false,true") return {0, 1};
  if (both == "true,false") return {1, 0};
  return {};
}

}  // namespace

Domain::Domain(Kind kind, std::vector<std::string> labels)
    : kind_(kind), labels_(std::move(labels)), numbers_(numbers_of(labels_)), by_label_(labels_.size()) {
  const auto label_of = [this](State state) -> const std::string& { return labels_[state]; };
  std::ranges::iota(by_label_, State{0});
  std::ranges::sort(by_label_, {}, label_of);
  const auto repeat = std::ranges::adjacent_find(by_label_, {}, label_of);
  if (repeat != by_label_.end()) fail("the state {} is listed twice", state_source(labels_[*repeat]));
}

DomainPtr Domain::unknown() {
  static const auto domain = std::make_shared<const Domain>(Kind::unknown);
  return domain;
}

DomainPtr Domain::real() { return std::make_shared<const Domain>(Kind::real); }

DomainPtr Domain::count() { return std::make_shared<const Domain>(Kind::count); }

DomainPtr Domain::boolean() { return labelled({"false", "true"}); }

DomainPtr Domain::range(long long first, long long last) {
  check_state_count(static_cast<double>(last) - static_cast<double>(first) + 1);
  std::vector<std::string> labels;
  for (long long number = first; number <= last; ++number) labels.push_back(std::to_string(number));
  return labelled(std::move(labels));
}

DomainPtr Domain::labelled(std::vector<std::string> labels) {
  check_state_count(static_cast<double>(labels.size()));
  return std::make_shared<const Domain>(Kind::discrete, std::move(labels));
}

std::optional<State> Domain::find(std::string_view label) const {
  const auto found = std::ranges::lower_bound(
      by_label_, label, {}, [this](State state) { return std::string_view(labels_[state]); });
  if (found == by_label_.end() || labels_[*found] != label) return {};
  return *found;
}

std::optional<State> Domain::find_number(double number) const {
  if (const auto state = find(exact_text(number))) return state;
  const auto found = std::ranges::find(numbers_, number);
  if (found == numbers_.end()) return {};
  return static_cast<State>(found - numbers_.begin());
}

std::string Domain::text(double value) const {
  return is_discrete() ? labels_[static_cast<State>(value)] : exact_text(value);
}

std::string Domain::source() const {
  if (!is_discrete()) return kind_ == Kind::real ? "real" : kind_ == Kind::count ? "count" : "";
  if (labels_ == std::vector<std::string>{"false", "true"}) return "bool";
  bool consecutive = size() > 1 && !numbers_.empty() && is_whole(numbers_[0]);
  for (std::size_t i = 0; consecutive && i < size(); ++i) {
    consecutive = labels_[i] == exact_text(numbers_[0] + static_cast<double>(i));
  }
  if (consecutive) return labels_.front() + ".." + labels_.back();
  std::vector<std::string> spelt;
  for (const std::string& label : labels_) spelt.push_back(state_source(label));
  return "{" + join(spelt) + "}";
}

}  // namespace bn
