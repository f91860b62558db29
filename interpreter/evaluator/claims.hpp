#pragma once

#include "answers/independence.hpp"
#include "evaluator/builtin.hpp"

// Independence claims, and the arguments of other questions about the graph.
namespace bn {

/// How many entries a list shows, unless `with limit = N` says otherwise.
constexpr std::size_t default_list_limit = 50;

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

/// The option `limit`.
std::size_t list_limit(const Call& call);

/// Cuts a list that was made with room for one more entry. Returns whether it was complete.
template <typename Item>
bool cut_to_limit(std::vector<Item>& items, std::size_t limit) {
  const bool is_complete = items.size() <= limit;
  if (!is_complete) items.pop_back();
  return is_complete;
}

/// A value that prints as the answer.
template <typename Shown>
Value with_answer(Value value, Shown answer) {
  value.answer = std::make_shared<const Shown>(std::move(answer));
  return value;
}

/// A list that was cut short prints, but has no value: its length or a comparison with it would mislead.
template <typename Shown>
Value with_list_answer(Value list, Shown answer) {
  if (!answer.is_complete) list = {};
  return with_answer(std::move(list), std::move(answer));
}

/// A list of sets, which prints under the heading. `sets` was made with room for one more than the limit.
Value list_sets(const Call& call, std::vector<Nodes> sets, std::string heading, std::string remark);

}  // namespace bn
