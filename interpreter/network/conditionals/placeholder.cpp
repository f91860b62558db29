#include "network/conditionals/placeholder.hpp"

#include <algorithm>
#include <unordered_map>

#include "graph/node_sets.hpp"
#include "network/conditionals/arguments.hpp"
#include "network/conditionals/cases.hpp"
#include "network/network.hpp"
#include "network/table_rows.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

using Term = Expression::Term;

std::string arguments_source(std::span<const Argument> arguments) {
  std::vector<std::string> parts;
  for (const Argument& argument : arguments) {
    parts.push_back((argument.name.empty() ? "" : argument.name + " = ") +
                    (argument.value          ? argument.value->source()
                     : argument.word.empty() ? "[" + arguments_source(argument.items) + "]"
                                             : state_source(argument.word)));
  }
  return join(parts);
}

void collect_parameters(std::span<const Argument> arguments, std::vector<ParameterPtr>& found) {
  for (const Argument& argument : arguments) {
    collect_parameters(argument.items, found);
    if (!argument.value) continue;
    for_each_term(*argument.value, [&](const Term& term) {
      if (term.parameter && !std::ranges::contains(found, term.parameter)) found.push_back(term.parameter);
    });
  }
}

/// It holds a recipe, or the cases of a table.
class Placeholder final : public Conditional {
 public:
  Placeholder(Family family, std::vector<ParameterPtr> parameters, Recipe recipe, std::vector<Case> cases)
      : Conditional(std::move(family), std::move(parameters)),
        recipe(std::move(recipe)),
        cases(std::move(cases)) {}

  bool has_numbers() const override { return false; }
  std::string_view form() const override { return recipe.name; }

  std::string source() const override {
    if (!cases.empty()) return cases_source(family(), cases);
    return recipe.name == "table" ? recipe.name
                                  : recipe.name + "(" + arguments_source(recipe.arguments) + ")";
  }

  ConditionalPtr with_parameters(std::vector<ParameterPtr> parameters) const override {
    return std::make_shared<Placeholder>(family(), std::move(parameters), recipe, cases);
  }

  Recipe recipe;
  std::vector<Case> cases;
};

/// Gives variables their present types, and params their present blocks.
class Renewal {
 public:
  Renewal(const Family& family, const ParameterFinder& present) : present_(present) {
    for (const Variable& parent : family.parents) domains_[parent.node] = parent.domain;
    domains_[family.child.node] = family.child.domain;
  }

  void renew(Variable& variable) const {
    if (const auto found = domains_.find(variable.node); found != domains_.end())
      variable.domain = found->second;
  }

  void renew(std::vector<Argument>& arguments) const {
    for (Argument& argument : arguments) {
      renew(argument.items);
      if (argument.value) argument.value = renewed(*argument.value);
    }
  }

 private:
  Expression renewed(const Expression& expression) const {
    if (expression.is_constant()) return expression;
    std::unordered_map<const Term*, Expression> copies;
    for_each_term(expression, [&](const Term& term) {
      Term copy = term;
      for (Expression& operand : copy.operands) operand = copies.at(&operand.term());
      if (copy.parameter) copy.parameter = present_(copy.parameter);
      if (copy.kind == Term::Kind::variable) renew(copy.variable);
      copies.emplace(&term, copy.kind == Term::Kind::variable
                                ? Expression::variable(copy.variable)
                                : Expression(std::make_shared<const Term>(copy)));
    });
    return copies.at(&expression.term());
  }

  const ParameterFinder& present_;
  std::unordered_map<Node, DomainPtr> domains_;
};

/// A parent that has turned out to be discrete matches any state in every row.
std::vector<State> widened(std::span<const State> pattern, const Family& before, const Family& after) {
  std::vector<State> result;
  for (std::size_t i = 0, next = 0; i < after.parents.size(); ++i) {
    if (!after.parents[i].domain->is_discrete()) continue;
    result.push_back(before.parents[i].domain->is_discrete() ? pattern[next++] : no_state);
  }
  return result;
}

}  // namespace

ConditionalPtr make_placeholder(const Recipe& recipe, Family family) {
  std::vector<ParameterPtr> parameters;
  collect_parameters(recipe.arguments, parameters);
  return std::make_shared<Placeholder>(std::move(family), std::move(parameters), recipe, std::vector<Case>());
}

bool is_placeholder(const Conditional& conditional) {
  return dynamic_cast<const Placeholder*>(&conditional) != nullptr;
}

ConditionalPtr rebuilt(const Conditional& conditional, const Family& family, const ParameterFinder& present) {
  const auto* placeholder = dynamic_cast<const Placeholder*>(&conditional);
  if (placeholder == nullptr) return nullptr;
  const Renewal renewal(family, present);
  if (placeholder->cases.empty()) {
    Recipe recipe = placeholder->recipe;
    renewal.renew(recipe.arguments);
    return make_conditional(recipe, family);
  }
  std::vector<Case> cases = placeholder->cases;
  RowCoverage coverage(family);
  for (Case& row : cases) {
    row.pattern = widened(row.pattern, conditional.family(), family);
    coverage.add(row.pattern);
    Family own = row.conditional->family();
    renewal.renew(own.child);
    for (Variable& parent : own.parents) renewal.renew(parent);
    if (ConditionalPtr settled = rebuilt(*row.conditional, own, present))
      row.conditional = std::move(settled);
  }
  return make_cases(family, std::move(cases), coverage.rows());
}

ConditionalPtr make_cases(Family family, std::vector<Case> cases, std::vector<std::uint32_t> rows) {
  DomainPtr& domain = family.child.domain;
  bool waits = false;
  for (const Case& row : cases) {
    waits = waits || is_placeholder(*row.conditional);
    const DomainPtr& implied = row.conditional->family().child.domain;
    if (!domain->is_known()) domain = implied;
    if (!implied->is_known() || implied == domain || *implied == *domain) continue;
    const std::string child = name_source(family.child.name);
    throw Error(
        fmt::format("one row makes {} {}, and another {}", child, domain->source(), implied->source()),
        fmt::format("declare its type first: var {} : ...", child));
  }
  if (!waits && is_typed(family))
    return std::make_shared<Cases>(std::move(family), std::move(cases), std::move(rows));
  std::vector<ParameterPtr> named;
  for (const Case& row : cases) {
    for (const ParameterPtr& block : row.conditional->parameters()) {
      if (!block->name.empty() && !std::ranges::contains(named, block)) named.push_back(block);
    }
  }
  return std::make_shared<Placeholder>(std::move(family), std::move(named), Recipe{"table", {}},
                                       std::move(cases));
}

void settle_types(Network& network) { settle_types(network, all_nodes(network.size())); }

void settle_types(Network& network, NodeSpan nodes) {
  const auto waits = [&](Node node) {
    return network.conditional(node) && is_placeholder(*network.conditional(node));
  };
  const auto present = [&](const ParameterPtr& block) {
    const ParameterPtr found = network.find_parameter(block->name);
    return found ? found : block;
  };
  Nodes waiting;
  std::ranges::copy_if(nodes, std::back_inserter(waiting), waits);
  while (!waiting.empty()) {
    const Node node = waiting.back();
    waiting.pop_back();
    const Family family = network.family(node);
    const auto is_known = [](const Variable& parent) { return parent.domain->is_known(); };
    if (!waits(node) || !std::ranges::all_of(family.parents, is_known)) continue;
    network.set_conditional(rebuilt(*network.conditional(node), family, present));
    if (family.child.domain->is_known() || !network.domain(node).is_known()) continue;
    std::ranges::copy_if(network.graph().children(node), std::back_inserter(waiting), waits);
  }
}

}  // namespace bn
