#include "learning/structure/parent_choices.hpp"

#include <algorithm>

namespace bn {

ParentChoices::Choice* ParentChoices::find(Node child, const Nodes& parents) {
  const auto [entry, is_new] = choices_[child].try_emplace(parents);
  if (is_new) entry->second = {child, parents, scores_.score(child, parents)};
  return &entry->second;
}

ParentChoices::Choice* ParentChoices::without(Choice* choice, Node parent) {
  choice->fewer.resize(choice->parents.size());
  Choice*& fewer = choice->fewer[std::ranges::find(choice->parents, parent) - choice->parents.begin()];
  if (fewer == nullptr) fewer = find(choice->child, without_member(choice->parents, parent));
  return fewer;
}

const std::vector<ParentChoices::Addition>& ParentChoices::additions(Choice& choice) const {
  if (choice.additions) return *choice.additions;
  const std::vector<double> scores = scores_.additions(choice.child, choice.parents, rules_);
  choice.additions.emplace();
  for (Node added = 0; added < scores.size(); ++added) {
    if (scores[added] > choice.score + score_tolerance) choice.additions->push_back({added, scores[added]});
  }
  return *choice.additions;
}

void ParentChoices::link(Choice& choice) {
  const Node child = choice.child;
  choice.would_add.resize(rules_.size());
  const auto consider = [&](Node added, Node removed, double score) {
    if (score <= choice.score + score_tolerance) return;
    choice.better.push_back({added, removed, score});
    choice.would_add[added] = true;
  };
  for (const auto [added, score] : additions(choice)) consider(added, child, score);
  for (const Node removed : choice.parents) {
    if (rules_.keeps(removed, child)) continue;
    Choice& fewer = *without(&choice, removed);
    consider(child, removed, fewer.score);
    for (const auto [added, score] : additions(fewer)) consider(added, removed, score);
  }
  std::ranges::stable_sort(choice.better, std::greater(), &Link::score);
}

void ParentChoices::remember_peak(Choice& choice) {
  choice.is_peak = true;
  std::vector<Choice*>& peaks = peaks_[choice.child];
  const auto note_better = [](Choice& worse, const Choice& better) {
    if (better.score <= worse.score + score_tolerance) return;
    for (const Node parent : better.parents) worse.would_add[parent] = true;
  };
  for (Choice* const other : peaks) {
    note_better(choice, *other);
    note_better(*other, choice);
  }
  peaks.insert(std::ranges::upper_bound(peaks, choice.score, std::greater(), &Choice::score), &choice);
}

ParentChoices::Choice* ParentChoices::climb(Choice* choice, std::span<const std::size_t> places,
                                            std::size_t limit) {
  const Node child = choice->child;
  for (Choice* const peak : peaks_[child]) {
    if (peak->score <= choice->score + score_tolerance) break;
    if (std::ranges::all_of(peak->parents, [&](Node parent) { return places[parent] < limit; }))
      choice = peak;
  }
  while (true) {
    if (choice->would_add.empty()) link(*choice);
    const auto next = std::ranges::find_if(
        choice->better, [&](const Link& link) { return link.added == child || places[link.added] < limit; });
    if (next == choice->better.end()) {
      if (!choice->is_peak) remember_peak(*choice);
      return choice;
    }
    if (next->target == nullptr) {
      const Nodes rest = without_member(choice->parents, next->removed);
      next->target = find(child, next->added == child ? rest : with_member(rest, next->added));
    }
    choice = next->target;
  }
}

}  // namespace bn
