#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graph/node.hpp"
#include "network/domain.hpp"

namespace bn {

struct Variable {
  Node node;
  std::string name;
  DomainPtr domain;

  /// The state with this label; throws, with the states or a near miss, if there is none.
  State state(std::string_view label) const;

  /// "Grade = C", as source text. `value` is a State or a real, as the domain has it.
  std::string with_value(double value) const;
};

/// A variable with its parents, in the order of its conditional.
struct Family {
  Variable child;
  std::vector<Variable> parents;

  Nodes parent_nodes() const;
  Nodes nodes() const;  ///< The parents, then the child.

  /// The number of settings of the discrete parents. A double, since it can be astronomical.
  double settings() const;
};

/// The parents, then the child.
std::vector<Variable> members_of(const Family& family);

std::vector<Variable> discrete_parents(const Family& family);
std::vector<Variable> real_parents(const Family& family);  ///< All the others, counts included.

/// Steps to the next setting of discrete variables, last fastest. After the last one it returns false.
bool next_setting(std::span<State> states, std::span<const Variable> variables);

/// "Intelligence = low, Difficulty = easy".
std::string setting_text(std::span<const State> states, std::span<const Variable> variables);

}  // namespace bn
