#include "data/doubtful_labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "support/numbers.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

// A label with a letter wrong is suspect only if the right one is this many times as common.
constexpr std::size_t rarity = 20;

bool is_gap_mark(const std::string& label) {
  constexpr std::array<std::string_view, 9> marks{"null", "na", "n.a.", "n/a", "#null!",
                                                  "\\n",  ".",  "--",   "??"};
  return std::ranges::contains(marks, case_folded(label));
}

/// Without the marks that seldom mean anything. A+ and A-, <5 and >5, and 1.5 and 15 stay apart.
std::string bare(const std::string& label) {
  std::string text = case_folded(label);
  text.erase(text.find_last_not_of(".,;:!?*") + 1);
  std::erase_if(text, [](char byte) { return std::string_view(" _'\"").contains(byte); });
  return text;
}

/// Whether one letter was added, lost or changed, or two were swapped, in a word long enough to tell.
bool is_misspelt(std::string_view a, std::string_view b) {
  if (std::max(a.size(), b.size()) < 4) return false;
  while (!a.empty() && !b.empty() && a.front() == b.front()) a.remove_prefix(1), b.remove_prefix(1);
  while (!a.empty() && !b.empty() && a.back() == b.back()) a.remove_suffix(1), b.remove_suffix(1);
  const auto are_letters = [](std::string_view text) {
    return text.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
  };
  const bool are_swapped = a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0];
  return are_letters(a) && are_letters(b) && (are_swapped || (a.size() <= 1 && b.size() <= 1));
}

}  // namespace

std::vector<std::string> doubtful_labels(const LabelCounts& counts) {
  struct Label {
    std::string text, bare;
    std::size_t cells;
  };
  std::vector<Label> labels;
  for (const auto& [text, cells] : counts) labels.push_back({text, bare(text), cells});
  std::ranges::stable_sort(labels, std::greater(), &Label::cells);

  std::vector<std::string> phrases;
  for (auto label = labels.begin(); label != labels.end(); ++label) {
    const auto meant = std::find_if(labels.begin(), label, [&](const Label& other) {
      if (other.bare == label->bare)
        return !other.bare.empty() && case_folded(other.text) != case_folded(label->text);
      return other.cells >= rarity * label->cells && is_misspelt(label->bare, other.bare);
    });
    const bool is_gap = is_gap_mark(label->text) || (label->text == "-" && !counts.contains("+"));
    if (!is_gap && meant == label) continue;
    phrases.push_back(fmt::format("{} ({}) may {}", quoted(label->text), counted(label->cells, "cell"),
                                  is_gap ? "mark a missing value" : "be a slip for " + quoted(meant->text)));
  }
  return phrases;
}

}  // namespace bn
