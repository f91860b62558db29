#pragma once

#include "inference/query.hpp"

namespace bn {

/// The variables whose conditionals can matter to a question, each list parents first. All others are
/// barren: no target or evidence descends from them, so they sum to 1.
struct Relevance {
  Nodes bearing;    ///< Their conditionals are joined to a target or a condition through hidden variables.
  Nodes separated;  ///< Theirs only scale the answer, but decide whether the evidence is possible.
};

/// Takes time in proportion to the ancestors' edges. A hidden variable's parents are observed or in its list.
Relevance find_relevance(const Query& query, NodeSpan targets);

/// Whether some ancestor of the targets or the evidence is a hidden real or count variable.
bool has_hidden_real(const Query& query, NodeSpan targets);

/// Those of the families that are not barren under the evidence alone.
Nodes families_of_evidence(const Query& query, NodeSpan families);

/// All variables that are barren under the evidence, parents first. Throws unless each can be drawn.
Nodes barren_to_draw(const Query& query);

}  // namespace bn
