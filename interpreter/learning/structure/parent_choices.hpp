#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "learning/structure/family_scores.hpp"

namespace bn {

/// The parent sets that a search has met, each linked to the better ones that are a parent more, fewer or
/// different. Choosing parents under a new ordering then follows links, and seldom touches the data.
/// Where a climb has ended is remembered, so a set whose members help only together, once found, is found
/// again.
class ParentChoices {
 public:
  struct Choice;

  /// A change of parents. A side that is not used holds the child itself.
  struct Link {
    Node added, removed;
    double score;
    Choice* target = nullptr;
  };

  struct Addition {
    Node parent;
    double score;
  };

  struct Choice {
    Node child;
    Nodes parents;
    double score;
    bool is_peak = false;      ///< Whether a climb has ended here.
    std::vector<Link> better;  ///< Best first.
    std::vector<bool>
        would_add;  ///< By column: whether a link or a better peak has it. Empty until `better` is known.
    std::vector<Choice*> fewer;                      ///< By parent, once asked for: the set without it.
    std::optional<std::vector<Addition>> additions;  ///< Those that gain, once asked for.
  };

  ParentChoices(const FamilyScores& scores, const EdgeRules& rules)
      : scores_(scores), rules_(rules), choices_(rules.size()), peaks_(rules.size()) {}

  Choice* find(Node child, const Nodes& parents);
  Choice* without(Choice* choice, Node parent);

  /// The best peak whose parents have places below `limit`, if that is better; then the best links that keep
  /// to the limit, until there is none.
  Choice* climb(Choice* choice, std::span<const std::size_t> places, std::size_t limit);

 private:
  const std::vector<Addition>& additions(Choice& choice) const;
  void link(Choice& choice);
  void remember_peak(Choice& choice);

  const FamilyScores& scores_;
  const EdgeRules& rules_;
  std::vector<std::unordered_map<Nodes, Choice, NodesHash>> choices_;
  std::vector<std::vector<Choice*>> peaks_;  // by child, best first
};

}  // namespace bn
