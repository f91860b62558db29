#pragma once

#include <cstdint>
#include <optional>

#include "learning/structure/family_scores.hpp"

// The ways to find a graph. Each obeys the rules, and breaks ties by the columns' numbers.
namespace bn {

/// Adds, removes or reverses the edge that gains most, again and again. At a peak it goes on for up to
/// `tabu_steps` steps that may lose, without undoing recent ones, and returns the best graph that it saw.
ParentSets tabu_search(const FamilyScores& scores, const EdgeRules& rules, const ParentSets& start,
                       std::size_t tabu_steps, const Context& context);

/// Improves a graph by moving one variable at a time through an ordering, while the variables that it passes
/// choose their parents again. One such move can turn many edges. It then forces random moves, in rounds of
/// simulated annealing whose length `effort` scales, and joins the best parts of the graphs that it saw.
ParentSets order_search(const FamilyScores& scores, const EdgeRules& rules, const ParentSets& start,
                        double effort, std::uint64_t seed, const Context& context);

/// Time and memory double with each variable; 22 take 400 MB.
constexpr std::size_t max_exact_search_variables = 22;

/// The graph with the highest score, by dynamic programming over sets of variables (Silander and Myllymäki).
ParentSets exact_search(const FamilyScores& scores, const EdgeRules& rules, const Context& context);

/// The tree with the highest likelihood (Chow and Liu). With `label`, that column is a parent of all others
/// and the tree joins those: tree-augmented naive Bayes.
ParentSets tree_search(const FamilyScores& scores, const EdgeRules& rules, std::optional<Node> label,
                       const Context& context);

/// PC-stable (Colombo and Maathuis): removes an edge once a test at `level` finds its ends independent given
/// some neighbours, then directs the v-structures and what follows from them.
ParentSets pc_search(const FamilyScores& scores, const EdgeRules& rules, double level,
                     const Context& context);

}  // namespace bn
