#include "network/conditionals/presence.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace bn {

State absent_state(const Domain& domain) {
  if (domain.size() != 2) return 0;
  if (!domain.numbers().empty()) return domain.numbers()[1] < domain.numbers()[0] ? 1 : 0;
  static constexpr std::array<std::string_view, 8> absent = {"no",  "false",    "absent", "off",
                                                             "neg", "negative", "none",   "inactive"};
  const std::string first = case_folded(domain.labels()[0]);
  const std::string second = case_folded(domain.labels()[1]);
  const auto is_absent = [](const std::string& label) {
    return std::ranges::contains(absent, label) || label.starts_with('-');
  };
  const bool initials = (first == "t" && second == "f") || (first == "y" && second == "n");
  return initials || (is_absent(second) && !is_absent(first)) ? 1 : 0;
}

}  // namespace bn
