#include "inference/exact/problem.hpp"

#include <algorithm>
#include "inference/batches.hpp"

namespace bn::exact {
namespace {

constexpr std::size_t only_row = 0;

Nodes hidden_among(const Network& network, NodeSpan families, const Batch& observed) {
  Nodes hidden;
  hidden.reserve(families.size());
  for (const Node node : families) {
    if (observed.has(node)) continue;
    if (!network.domain(node).is_discrete()) require_summable(network, node);
    hidden.push_back(node);
  }
  return hidden;
}

}  // namespace

Problem::Problem(const Query& query, NodeSpan families, Missing missing)
    : query(query),
      observed(observed_row(query)),
      factors(query.network, hidden_among(query.network, families, observed)),
      formulas(query.network, observed, factors, query.context),
      inputs(query.network, observed, query.context),
      run(query.context) {
  for (const Node node : families) {
    const ConditionalPtr& conditional = query.network.conditional(node);
    if (missing == Missing::allows_every_state && !(conditional && conditional->has_numbers())) continue;
    factors.add_conditional(query.network.usable_conditional(node));
  }
  for (const auto& [node, weights] : query.evidence.likelihoods) {
    if (observed.has(node) || factors.variable_of(node) != none)
      factors.add_numbers({&node, 1}, weights, node);
  }
  for (const Expression& condition : query.evidence.conditions) formulas.require(condition);
}

Nodes Problem::variables_of(NodeSpan nodes) const {
  Nodes variables;
  variables.reserve(nodes.size());
  for (const Node node : nodes) {
    if (const Node variable = factors.variable_of(node); variable != none) variables.push_back(variable);
  }
  return variables;
}

void Problem::prepare(Goal goal) {
  if (!query.order.empty()) {
    std::vector<bool> is_placed(factors.sizes().size());
    for (const Node variable : goal.kept.empty() ? goal.maximised : goal.kept) is_placed[variable] = true;
    for (const Node variable : variables_of(query.order)) {
      if (!is_placed[variable]) goal.first.push_back(variable);
      is_placed[variable] = true;
    }
  }
  plan = make_plan(factors, goal, query.context);
  inputs.select(factors, plan, {&only_row, 1});
}

const Total& Problem::solve() {
  run.execute(inputs);
  return run.total();
}

void Problem::draw(Batch& batch, Random& random) const {
  std::vector<State> states(factors.sizes().size() * batch.rows());
  run.trace(states, batch.rows(), &random);
  const State* column = states.data();
  for (const Node node : factors.hidden()) {
    std::copy_n(column, batch.rows(), batch.states(node).begin());
    column += batch.rows();
  }
}

}  // namespace bn::exact
