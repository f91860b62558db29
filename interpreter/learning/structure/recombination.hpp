#pragma once

#include <vector>

#include "learning/structure/parent_choices.hpp"

namespace bn {

/// A graph, as each variable's family.
using Families = std::vector<ParentChoices::Choice*>;

ParentSets graph_of(const Families& families);

/// Where two graphs differ in separate regions, gives `best` the better side of each, unless that makes a
/// cycle. It ends no worse than either.
void take_better_regions(Families& best, Families other);

}  // namespace bn
