#pragma once

#include "evaluator/builtin.hpp"

namespace bn {

/// What stands on one side of the bar of a question.
struct Side {
  Evidence evidence;                       ///< `A = 1`, `X > 0`, `likelihood(S, [...])`.
  std::vector<Observation> interventions;  ///< `do(G = A)`.
  Nodes variables;                         ///< Those that stand bare, as in P(G | I).
  bool has_event = false;                  ///< Whether any item is more than bare variables.
};

Side read_side(Session& session, SyntaxSpan items);

/// A question's setting: its `given` items and the options of BN_QUERY_OPTIONS.
struct Posed {
  std::shared_ptr<const Network> intervened;  ///< What query.network refers to, where there is a do(...).
  Query query;
  Nodes variables;   ///< Given without a value.
  std::string text;  ///< " | G = C, do(D = hard)", or empty.
};

/// What the option `method` may be, in the order of Method from `exact` on.
std::vector<std::string_view> query_method_names();

Posed pose_query(const Call& call);
Posed pose_query(const Call& call, SyntaxSpan given);

/// pose_query() for a command that needs a value for everything that is given.
Posed pose_query_with_values(const Call& call);

/// Throws if a variable is among them twice.
void require_distinct(const Call& call, Nodes nodes);

/// For a question that is asked again with each value of `posed.variables`: throws if one has a value
/// already.
void require_without_values(const Posed& posed);

/// The variables of a question, each once; `*` stands for all that the evidence has not fixed.
Nodes read_targets(const Call& call, const Posed& posed, SyntaxSpan items);

}  // namespace bn
