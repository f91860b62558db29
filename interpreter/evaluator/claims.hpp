#pragma once

#include "answers/independence.hpp"
#include "evaluator/builtin.hpp"

// Independence claims, and the arguments of other questions about the graph.
namespace bn {

struct Claim {
  Independence sets;
  std::vector<Observation> context;  ///< The states of those given variables that have one.
};

/// Reads `left _|_ right | given` from its three lists of items. Throws where the sets overlap.
Claim read_claim(Session& session, const Syntax& whole, SyntaxSpan left, SyntaxSpan right, SyntaxSpan given);

/// The claim that a call's subject makes, as `A _|_ B | C` or as an equation that says the same.
Claim read_claim(const Call& call);

/// The two sets of `X, Y`, `X; Y`, `X -> Y` or `X _|_ Y`, and the variables that the call gives.
Independence read_pair(const Call& call);

/// Throws, naming a variable, unless the three sets are disjoint.
void require_disjoint(const Network& network, const Independence& claim);

NamedClaim named(const Network& network, const Claim& claim);

/// The question that the claim's numbers are put in.
Query query_for(const Session& session, const Claim& claim);

/// The value of claims that are made together: whether the graph guarantees them all.
Value decide_claims(const Call& call, std::vector<Claim> claims);

/// The variables that are not marked unobserved.
Nodes observable_nodes(const Network& network);

}  // namespace bn
