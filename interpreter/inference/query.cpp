#include "inference/query.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "graph/node_sets.hpp"
#include "network/expression_term.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {

std::string_view method_name(Method method) {
  constexpr std::array names{"automatic", "exact", "quadrature", "weighting", "rejection", "gibbs", "loopy"};
  return names.at(static_cast<std::size_t>(method));
}

namespace {

std::string membership_text(const Expression::Term& term, bool is_negated) {
  std::vector<std::string> labels;
  for (const State state : term.states) labels.push_back(state_source(term.variable.domain->labels()[state]));
  const std::string name = name_source(term.variable.name);
  return labels.size() == 1 ? fmt::format("{} {} {}", name, is_negated ? "!=" : "=", labels[0])
                            : fmt::format("{} {} {{{}}}", name, is_negated ? "not in" : "in", join(labels));
}

/// As a question would have it: `G in {A, B}`, where the formula's source is `G == "A" or G == "B"`.
std::string condition_text(const Expression& condition) {
  using Kind = Expression::Term::Kind;
  const Expression::Term& term = condition.term();
  if (term.kind == Kind::membership) return membership_text(term, false);
  const std::string_view operation = term.kind == Kind::cells ? term.operation->name : "";
  if (operation == "not" && term.operands[0].term().kind == Kind::membership)
    return membership_text(term.operands[0].term(), true);
  if (operation != "and" && operation != "or" && operation != "not") return condition.source();
  std::vector<std::string> parts;
  for (const Expression& operand : term.operands) {
    const bool is_looser = operand.term().kind == Kind::cells &&
                           operand.term().operation->precedence < term.operation->precedence;
    parts.push_back(is_looser ? "(" + condition_text(operand) + ")" : condition_text(operand));
  }
  return operation == "not" ? "not " + parts[0] : join(parts, fmt::format(" {} ", operation));
}

}  // namespace

std::string event_text(const Network& network, const Event& event) {
  constexpr std::size_t most = 12;
  std::vector<std::string> parts;
  for (const auto& [node, value] : std::span(event.values).first(std::min(most, event.values.size()))) {
    parts.push_back(network.variable(node).with_value(value));
  }
  if (event.values.size() > most) {
    parts.push_back("and " + counted(event.values.size() - most, "more value"));
  }
  for (const Expression& condition : event.conditions) parts.push_back(condition_text(condition));
  return join(parts);
}

std::string evidence_text(const Network& network, const Evidence& evidence) {
  std::string text = event_text(network, evidence);
  for (const auto& [node, weights] : evidence.likelihoods) {
    std::vector<std::string> numbers;
    for (const double weight : weights) numbers.push_back(exact_text(weight));
    if (!text.empty()) text += ", ";
    text += "likelihood(" + name_source(network.name(node)) + ", [" + join(numbers) + "])";
  }
  return text;
}

Nodes evidence_nodes(const Evidence& evidence) {
  Nodes nodes;
  for (const Observation& observation : evidence.values) nodes.push_back(observation.node);
  for (const Likelihood& likelihood : evidence.likelihoods) nodes.push_back(likelihood.node);
  for (const Expression& condition : evidence.conditions) {
    nodes.append_range(condition.variables());
  }
  return sorted_set(std::move(nodes));
}

}  // namespace bn
