// `Y | A, B ~ DISTRIBUTION`.
#include <algorithm>

#include "evaluator/parts.hpp"
#include "evaluator/recipes.hpp"
#include "graph/node_sets.hpp"
#include "network/conditionals/placeholder.hpp"
#include "support/ascii.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

using Kind = Syntax::Kind;

/// A conditional may introduce its child, so a misspelt one would pass for a new variable. It is taken as a
/// slip where it is very like a variable that this statement could define, and differs in more than digits.
void refuse_slip(Session& session, const std::string& name) {
  constexpr std::size_t largest_searched = 1000;  // larger models are generated, not typed
  const Network& network = session.network();
  if (network.size() > largest_searched || name.ends_with(']')) return;
  const auto letters = [](std::string text) {
    std::erase_if(text, [](char c) { return is_digit(c) || c == '\''; });
    return text;
  };
  std::vector<std::string> candidates;
  for (const Variable& variable : network.variables()) {
    const bool is_open = session.position.run == 0 || !network.conditional(variable.node);
    if (is_open && variable.name.size() > 3 && letters(variable.name) != letters(name))
      candidates.push_back(variable.name);
  }
  const std::string near = name.size() > 3 ? closest(name, candidates) : "";
  if (near.empty() || std::max(near.size(), name.size()) - std::min(near.size(), name.size()) > 1) return;
  throw Error(fmt::format("there is no variable {}", name_source(name)),
              fmt::format("did you mean {}? For a new variable, first write: var {}", name_source(near),
                          name_source(name)));
}

Nodes children_of(Session& session, const Syntax& written) {
  Nodes children;
  for (const Syntax& item : written.items()) {
    if (auto name = unknown_variable(session, item)) {
      session.at(item, [&] {
        refuse_slip(session, *name);
        children.push_back(session.edit().network.add_variable(std::move(*name)));
      });
    } else {
      children.append_range(evaluate_variables(session, item));
    }
  }
  return children;
}

std::string listed_names(const Network& network, NodeSpan nodes) {
  return nodes.empty() ? "nothing" : listed(names_source(network.names(nodes)));
}

bool agrees_with_edges(const Network& network, const Conditional& conditional) {
  const Family& family = conditional.family();
  return sorted_set(family.parent_nodes()) == sorted_set(network.graph().parents(family.child.node));
}

void check_against_model(Session& session, const Conditional& conditional) {
  Model& model = session.edit();
  const Network& network = model.network;
  const Node child = conditional.family().child.node;
  if (network.conditional(child) && session.is_same_file_run(model.note(child).defined_in)) {
    fail("{} already has a conditional in this file", name_source(network.name(child)));
  }
  const Nodes& edges = network.graph().parents(child);
  if (!network.conditional(child) && !edges.empty() && !agrees_with_edges(network, conditional)) {
    fail("the edges into {} come from {}, but its conditional depends on {}",
         name_source(network.name(child)), listed_names(network, edges),
         listed_names(network, conditional.family().parent_nodes()));
  }
  for (const ParameterPtr& block : conditional.parameters()) {
    if (!block->name.empty() && network.find_parameter(block->name) != block) {
      fail("this uses a formula that was made before {} last changed", name_source(block->name));
    }
  }
}

/// Whether the text has something like 0,27, which is unlikely to be a list as 0,1 is.
bool has_decimal_comma(std::string_view text) {
  for (std::size_t at = 0; (at = text.find("0,", at + 1)) != std::string_view::npos;) {
    const std::string_view rest = text.substr(at + 2);
    const std::string_view decimals = rest.substr(0, rest.find_first_not_of("0123456789.:"));
    const bool starts_number = !is_digit(text[at - 1]) && text[at - 1] != '.';
    if (starts_number && !decimals.empty() && std::ranges::all_of(decimals, is_digit) && decimals != "0" &&
        decimals != "1")
      return true;
  }
  return false;
}

void define(Session& session, const Syntax& statement, NodeSpan children, NodeSpan parents, bool fixed) {
  const Syntax& distribution = statement[1];
  std::vector<ConditionalPtr> conditionals;
  try {
    conditionals = session.at(distribution, [&] {
      return read_distribution(session, distribution, session.network().variables(children), parents);
    });
  } catch (Error& error) {
    if (error.place && has_decimal_comma(error.place->marked))
      error.hint = "decimals take a point: write 0.27, not 0,27";
    throw;
  }
  for (ConditionalPtr& conditional : conditionals) {
    const Node child = conditional->family().child.node;
    Model& model = session.edit();
    session.at(statement[0], [&] {
      check_against_model(session, *conditional);
      bool& edges_written = model.note(child).edges_written;
      edges_written = edges_written && agrees_with_edges(model.network, *conditional);
      const bool gains_type = !model.network.domain(child).is_known();
      model.network.set_conditional(std::move(conditional));
      if (gains_type) settle_types(model.network, model.network.graph().children(child));
    });
    model.network.set_fixed(child, fixed);
    model.note(child).defined_in = session.position.run;
    model.only_edges = false;
  }
}

}  // namespace

void execute_conditional(Session& session, const Syntax& conditional, bool fixed) {
  const Syntax& head = conditional[0];
  session.holds_variables = true;
  if (head.is_call_of("P")) session.fail(head, "a conditional has no P( )", "write: Y | A, B ~ DISTRIBUTION");
  const bool has_bar = head.kind == Kind::conditioned;
  const Nodes written_parents = has_bar ? evaluate_variables(session, head[1]) : Nodes();
  const Nodes children = children_of(session, has_bar ? head[0] : head);
  if (children.empty()) return;
  if (has_bar) return define(session, conditional, children, written_parents, fixed);
  // A conditional that is replaced takes the parents that only it had brought.
  const auto parents_of = [&](Node child) {
    const bool keeps = !session.network().conditional(child) || session.edit().note(child).edges_written;
    return keeps ? session.network().graph().parents(child) : Nodes();
  };
  const Nodes first = parents_of(children[0]);
  if (std::ranges::all_of(children, [&](Node child) { return parents_of(child) == first; })) {
    return define(session, conditional, children, first, fixed);
  }
  for (const Node& child : children)
    define(session, conditional, std::span(&child, 1), parents_of(child), fixed);
}

}  // namespace bn
