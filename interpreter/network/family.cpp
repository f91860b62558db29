#include "network/family.hpp"

#include "support/error.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"

namespace bn {

State Variable::state(std::string_view label) const {
  if (const auto found = domain->find(label)) return *found;
  const std::string spelt = name_source(name);
  if (!domain->is_known()) {
    throw Error(fmt::format("{} has no states yet", spelt),
                fmt::format("declare them, as in: var {} : {{yes, no}}", spelt));
  }
  if (!domain->is_discrete()) fail("{} takes numbers, so it cannot be {}", spelt, state_source(label));
  std::vector<std::string> states;
  for (const std::string& known : domain->labels()) states.push_back(state_source(known));
  const std::string near = closest(label, domain->labels());
  throw Error(
      fmt::format("{} has no state {}; its states are {}", spelt, state_source(label), listed(states)),
      near.empty() ? "" : fmt::format("did you mean {}?", state_source(near)));
}

std::string Variable::with_value(double value) const {
  return name_source(name) + " = " + state_source(domain->text(value));
}

Nodes Family::parent_nodes() const {
  Nodes result;
  result.reserve(parents.size() + 1);
  for (const Variable& parent : parents) result.push_back(parent.node);
  return result;
}

Nodes Family::nodes() const {
  Nodes result = parent_nodes();
  result.push_back(child.node);
  return result;
}

double Family::settings() const {
  double count = 1;
  for (const Variable& parent : parents) {
    if (parent.domain->is_discrete()) count *= static_cast<double>(parent.domain->size());
  }
  return count;
}

std::vector<Variable> members_of(const Family& family) {
  std::vector<Variable> members = family.parents;
  members.push_back(family.child);
  return members;
}

std::vector<Variable> discrete_parents(const Family& family) {
  std::vector<Variable> parents;
  for (const Variable& parent : family.parents) {
    if (parent.domain->is_discrete()) parents.push_back(parent);
  }
  return parents;
}

std::vector<Variable> real_parents(const Family& family) {
  std::vector<Variable> parents;
  for (const Variable& parent : family.parents) {
    if (!parent.domain->is_discrete()) parents.push_back(parent);
  }
  return parents;
}

bool next_setting(std::span<State> states, std::span<const Variable> variables) {
  for (std::size_t i = states.size(); i-- > 0;) {
    if (++states[i] < variables[i].domain->size()) return true;
    states[i] = 0;
  }
  return false;
}

std::string setting_text(std::span<const State> states, std::span<const Variable> variables) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < states.size(); ++i) parts.push_back(variables[i].with_value(states[i]));
  return join(parts);
}

}  // namespace bn
