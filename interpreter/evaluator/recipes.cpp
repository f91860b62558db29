#include "evaluator/recipes.hpp"

#include <algorithm>

#include "answers/settings.hpp"
#include "evaluator/builtin.hpp"
#include "evaluator/parts.hpp"
#include "evaluator/relations.hpp"
#include "graph/node_sets.hpp"
#include "network/conditionals/table.hpp"
#include "network/distributions.hpp"
#include "network/table_rows.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

using Kind = Syntax::Kind;

/// Where a word is expected, an unknown name is left for the distribution to refuse, with its choices.
Argument read_argument(Session& session, const Syntax& written, bool takes_word = false) {
  if (written.kind == Kind::string) return {.word = written.unquoted()};
  if (written.kind != Kind::list || written.count == 0) {
    if (written.kind != Kind::name) return {.value = evaluate_expression(session, written)};
    const auto bound = look_up(session, name_of(written));
    if (bound && is_plain_text(*bound)) return {.word = bound->as<Text>()->text};
    if (!bound && (takes_word || is_function(written.text))) return {.word = name_of(written)};
    return {.value = evaluate_expression(session, written)};
  }
  Argument list;
  std::vector<Expression> alike;
  for (const Syntax& item : written.children()) {
    const Argument& read = list.items.emplace_back(read_argument(session, item));
    if (read.value && (alike.empty() || alike[0].shape() == read.value->shape()))
      alike.push_back(*read.value);
  }
  return alike.size() == written.count ? Argument{.value = Expression::stack(std::move(alike))} : list;
}

void collect_mentions(const Argument& argument, Nodes& mentioned) {
  if (argument.value) mentioned.append_range(argument.value->variables());
  for (const Argument& item : argument.items) collect_mentions(item, mentioned);
}

Nodes mentions(const Recipe& recipe) {
  Nodes mentioned;
  for (const Argument& argument : recipe.arguments) collect_mentions(argument, mentioned);
  return sorted_set(std::move(mentioned));
}

/// Whether the text computes a list of probabilities, rather than naming a distribution.
bool is_computed(Session& session, const Syntax& written) {
  if (written.kind == Kind::name) return !is_distribution(written.text) && look_up(session, name_of(written));
  if (written.kind != Kind::call) return true;
  const std::string_view name = written[0].text;
  return !is_distribution(name) &&
         (session.names.definitions.contains(name) || find_builtin(name) != nullptr || is_function(name));
}

/// In Exactly(A = 1) with a parent A, the = compares. In Normal(mean = mean, 1) it names an argument.
bool compares_parent(Session& session, const Syntax& item, std::string_view distribution) {
  const auto node = session.network().find(name_of(item[0]));
  return node && (distribution == "Exactly" || distribution == "Bernoulli") && item[0].text != "p" &&
         std::ranges::contains(session.position.parents, *node);
}

/// The variable that a name, an element or a template's argument stands for.
std::optional<Node> variable_at(Session& session, const Syntax& item) {
  if (item.kind == Kind::name) {
    const Binding* const local = find_local(session, name_of(item));
    if (local == nullptr || !mentions_model(local->value)) return session.network().find(name_of(item));
  } else if (item.kind != Kind::access) {
    return {};
  }
  const Variable* const variable = single_variable(evaluate(session, item), session.network());
  return variable != nullptr ? std::optional(variable->node) : std::nullopt;
}

/// In Exactly(yes) and Exactly(A), a state of the child or the name of a parent whose states are words.
std::optional<std::string> exact_word(Session& session, const Syntax& item, const Variable& child) {
  if (const auto node = variable_at(session, item); node && contains(session.position.parents, *node)) {
    const Variable& parent = session.network().variable(*node);
    return parent.domain->is_discrete() && parent.domain->numbers().empty() ? std::optional(parent.name)
                                                                            : std::nullopt;
  }
  const bool is_state =
      item.kind == Kind::name && child.domain->numbers().empty() && child.domain->find(name_of(item));
  return is_state ? std::optional(name_of(item)) : std::nullopt;
}

Recipe read_recipe(Session& session, const Syntax& written, const Variable& child) {
  Recipe recipe;
  if (is_computed(session, written)) {
    recipe = {"Categorical", {read_argument(session, written)}};
    if (const auto& p = recipe.arguments[0].value; p && p->shape().empty()) {
      session.fail(written, "expected a distribution, but this is a single number",
                   "write a probability for each state, as in [0.3, 0.7], or Bernoulli(p)");
    }
  } else {
    recipe.name = name_of(written.kind == Kind::call ? written[0] : written);
    if (written.count > 1 && (written[1].kind == Kind::rows || written[1].kind == Kind::braces)) {
      if (recipe.name == "table") session.fail(written, "a table cannot stand inside a table");
      session.fail(written[0], "only a table has rows in braces",
                   did_you_mean(recipe.name, std::vector<std::string>{"table"}));
    }
    // Under an unknown name, the fault to report is the name.
    for (const Syntax& item :
         written.count > 1 && is_distribution(recipe.name) ? written[1].items() : SyntaxSpan()) {
      const bool is_named = item.kind == Kind::comparison && item.count == 3 && item[1].text == "=" &&
                            item[0].kind == Kind::name && !compares_parent(session, item, recipe.name);
      const auto word = recipe.name == "Exactly" ? exact_word(session, item, child) : std::nullopt;
      recipe.arguments.push_back(
          word ? Argument{.word = *word}
               : read_argument(session, is_named ? item[2] : item, is_named && item[0].text == "activation"));
      if (is_named) recipe.arguments.back().name = name_of(item[0]);
    }
  }
  if (const Nodes strangers = without(mentions(recipe), session.position.parents); !strangers.empty()) {
    const Node node = strangers[0];
    const std::string name = name_source(session.network().name(node));
    session.fail(written,
                 fmt::format("this uses {}, which is not a parent of {}", name, name_source(child.name)),
                 node == child.node
                     ? ""
                     : fmt::format("list it after the bar: {} | {} ~ ...", name_source(child.name), name));
  }
  return recipe;
}

void read_pattern(Session& session, const Syntax& row, std::span<const Variable> keys,
                  std::vector<State>& pattern) {
  const SyntaxSpan states = row.children().first(row.count - 1);
  const bool is_catch_all = states.size() == 1 && states[0].text == "_";
  pattern.assign(keys.size(), no_state);
  if (is_catch_all) return;
  if (states.size() != keys.size()) {
    const std::vector<std::string> names = names_source(names_of(keys));
    session.fail(
        row, fmt::format("this row names {}, but the table has {}{}{}", counted(states.size(), "state"),
                         counted(keys.size(), "discrete parent"), keys.empty() ? "" : ": ", listed(names)));
  }
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (states[i].text == "_") continue;
    auto state = keys[i].domain->find(states[i].text);
    if (const auto number =
            !state && states[i].kind == Kind::number ? parse_number(states[i].text) : std::nullopt) {
      state = keys[i].domain->find_number(*number);
    }
    if (state && !states[i].is_quoted()) {
      pattern[i] = *state;
    } else {
      pattern[i] = session.at(states[i], [&] { return keys[i].state(name_of(states[i])); });
    }
  }
}

ConditionalPtr read_table(Session& session, const Syntax& table, Family family) {
  const SyntaxSpan rows = table[1].children();
  if (table[1].kind == Kind::braces && !rows.empty()) {
    session.fail(rows[0], "expected a row: the parents' states, a colon and a distribution",
                 "write, for example:  low, easy: [0.3, 0.7]");
  }
  std::vector<Variable> keys;
  keys.reserve(family.parents.size());
  for (const Variable& parent : family.parents) {
    if (!parent.domain->is_known()) parent.state("");
    if (parent.domain->is_discrete()) keys.push_back(parent);
  }
  std::vector<State> pattern;
  const auto distribution = [](const Syntax& row) -> const Syntax& { return row.children().back(); };
  const bool is_discrete = keys.size() == family.parents.size();
  if (is_discrete && family.child.domain->is_discrete() &&
      std::ranges::all_of(rows, [&](const Syntax& row) { return distribution(row).kind == Kind::numbers; })) {
    TableBuilder builder(std::move(family));
    for (const Syntax& row : rows) {
      read_pattern(session, row, keys, pattern);
      session.at(row, [&] { builder.add_row(pattern, distribution(row).numbers()); });
    }
    return std::move(builder).finish();
  }
  RowCoverage coverage(family);
  std::vector<Case> cases;
  for (const Syntax& row : rows) {
    read_pattern(session, row, keys, pattern);
    const Recipe recipe = read_recipe(session, distribution(row), family.child);
    const Nodes mentioned = mentions(recipe);
    Family own{family.child};
    std::ranges::copy_if(family.parents, std::back_inserter(own.parents), [&](const Variable& parent) {
      return !parent.domain->is_discrete() || std::ranges::binary_search(mentioned, parent.node);
    });
    session.at(row, [&] {
      coverage.add(pattern);
      cases.push_back({pattern, make_conditional(recipe, std::move(own))});
    });
    family.child = cases.back().conditional->family().child;
  }
  const auto is_plain_row = [](const Case& row) {
    return row.conditional->family().parents.empty() && !row.conditional->stored_table().empty() &&
           row.conditional->parameters()[0]->name.empty();
  };
  std::vector<std::uint32_t> covering = coverage.rows();
  if (!is_discrete || !std::ranges::all_of(cases, is_plain_row))
    return make_cases(std::move(family), std::move(cases), std::move(covering));
  TableBuilder builder(std::move(family));
  for (const Case& row : cases) builder.add_row(row.pattern, row.conditional->stored_table());
  return std::move(builder).finish();
}

/// `Y | X ~ step`. The first use gives a table without numbers its shape.
ConditionalPtr share_table(Session& session, const std::string& name, Family family) {
  ParameterPtr table = session.network().find_parameter(name);
  const Shape shape = table_shape(family);
  table_cells(family);
  if (table->shape.empty()) {
    table = std::make_shared<const Parameter>(Parameter{name, Parameter::Kind::rows, shape});
    session.edit().network.set_parameter(table);
  }
  if (table->shape != shape) {
    const auto sizes = [](const Shape& sides) {
      std::vector<std::string> numbers;
      for (const std::size_t side : sides) numbers.push_back(std::to_string(side));
      return join(numbers, " × ");
    };
    fail("the table {} is {}, but {} needs one of {}", name_source(name), sizes(table->shape),
         name_source(family.child.name), sizes(shape));
  }
  return std::make_shared<Table>(std::move(family), std::move(table));
}

}  // namespace

std::vector<ConditionalPtr> read_distribution(Session& session, const Syntax& distribution,
                                              std::span<const Variable> children, NodeSpan parents) {
  const Restore restore(session);
  session.position.parents = parents;
  const std::vector<Variable> given = session.network().variables(parents);
  const auto named = distribution.kind == Kind::name ? look_up(session, name_of(distribution)) : std::nullopt;
  const Parameter* const shared = named ? named->as<Parameter>() : nullptr;
  const bool is_shared = shared != nullptr && shared->kind == Parameter::Kind::rows;
  const bool has_rows = distribution.is_call_of("table") && distribution.count > 1 &&
                        (distribution[1].kind == Kind::rows || distribution[1].kind == Kind::braces);
  if (!is_shared && !has_rows) {
    const Recipe recipe = read_recipe(session, distribution, children[0]);
    if (children.size() > 1 || recipe.name == "MvNormal") return make_conditionals(recipe, children, given);
    return {make_conditional(recipe, {children[0], given})};
  }
  std::vector<ConditionalPtr> conditionals;
  for (const Variable& child : children) {
    conditionals.push_back(is_shared ? share_table(session, shared->name, {child, given})
                                     : read_table(session, distribution, {child, given}));
  }
  return conditionals;
}

}  // namespace bn
