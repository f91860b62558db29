#include "learning/structure/recombination.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

namespace bn {

ParentSets graph_of(const Families& families) {
  ParentSets graph;
  for (const auto* family : families) graph.push_back(family->parents);
  return graph;
}

void take_better_regions(Families& best, Families other) {
  const auto differs = [&](Node node) {
    return best[node] != other[node] && best[node]->parents != other[node]->parents;
  };
  Nodes changed;
  double lead = 0;
  for (Node child = 0; child < best.size(); ++child) {
    if (!differs(child)) continue;
    changed.push_back(child);
    lead += other[child]->score - best[child]->score;
  }
  if (lead > score_tolerance) best.swap(other);

  // An edge that one graph lacks joins its ends, if both have changed.
  boost::disjoint_sets_with_storage<> regions(best.size());
  Nodes disputed;
  for (const Node child : changed) {
    disputed.clear();
    std::ranges::set_symmetric_difference(best[child]->parents, other[child]->parents,
                                          std::back_inserter(disputed));
    for (const Node parent : disputed) {
      if (differs(parent)) regions.union_set(child, parent);
    }
  }
  std::vector<double> gains(best.size());
  for (const Node child : changed) gains[regions.find_set(child)] += other[child]->score - best[child]->score;
  for (const Node region : changed) {
    if (gains[region] <= score_tolerance) continue;
    Families mixed = best;
    for (const Node child : changed) {
      if (regions.find_set(child) == region) mixed[child] = other[child];
    }
    if (dag_of(graph_of(mixed))) best = std::move(mixed);
  }
}

}  // namespace bn
