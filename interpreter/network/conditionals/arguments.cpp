#include "network/conditionals/arguments.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "network/table_rows.hpp"
#include "support/kernel.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

BN_KERNEL bool are_within(const double* values, std::size_t count, double least, double most) noexcept {
  std::size_t bounds_kept = 0;
  for (std::size_t i = 0; i < count; ++i)
    bounds_kept += (values[i] >= least ? 1U : 0U) + (values[i] <= most ? 1U : 0U);
  return bounds_kept == 2 * count;
}

std::string usage_hint(std::string_view form) {
  const auto found = std::ranges::find(distributions(), form, &Distribution::name);
  return fmt::format("write {}", found->usage);
}

std::string_view kind_text(const Domain& domain) {
  return domain.is_discrete() ? "states" : domain.kind() == Domain::Kind::real ? "real values" : "counts";
}

/// A single item stands for a list of one, and the reverse.
Expression conformed(const Expression& value, const Shape& shape) {
  const auto wraps = [](const Shape& outer, const Shape& inner) {
    return !outer.empty() && outer[0] == 1 && std::ranges::equal(std::span(outer).subspan(1), inner);
  };
  if (wraps(shape, value.shape())) return Expression::stack({value});
  return wraps(value.shape(), shape) ? value.item(0) : value;
}

void require_parents(const Expression& value, const Family& family) {
  if (value.is_constant()) return;
  Nodes parents = family.parent_nodes();
  std::ranges::sort(parents);
  for_each_term(value, [&](const Expression::Term& term) {
    if (term.parameter && term.parameter->kind == Parameter::Kind::rows && term.shape.empty()) {
      fail("the param {} is a table, so it cannot be an argument", name_source(term.parameter->name));
    }
    if (!term.variable.domain || std::ranges::binary_search(parents, term.variable.node)) return;
    const std::string child = name_source(family.child.name);
    const std::string other = name_source(term.variable.name);
    if (child == other) fail("the distribution of {} cannot use {} itself", child, child);
    throw Error(fmt::format("the distribution of {} uses {}, which is not one of its parents", child, other),
                fmt::format("list it after the bar: {} | {} ~ ...", child, other));
  });
}

}  // namespace

Parameter::Kind kind_of(Bounds bounds) {
  switch (bounds) {
    case Bounds::weights:
      return Parameter::Kind::weights;
    case Bounds::positive:
    case Bounds::not_negative:
      return Parameter::Kind::positive;
    case Bounds::probability:
      return Parameter::Kind::probability;
    case Bounds::distribution:
      return Parameter::Kind::rows;
    default:
      return Parameter::Kind::free;
  }
}

const double* find_outside(std::span<const double> values, Bounds bounds) {
  using Limits = std::numeric_limits<double>;
  const bool is_share = bounds == Bounds::probability || bounds == Bounds::distribution;
  const bool from_zero = is_share || bounds == Bounds::not_negative || bounds == Bounds::trials;
  const double least = bounds == Bounds::positive ? Limits::min() : from_zero ? 0 : Limits::lowest();
  const double most = bounds == Bounds::probability ? 1 : Limits::max();
  if (bounds != Bounds::trials && are_within(values.data(), values.size(), least, most)) return nullptr;
  for (const double& value : values) {
    if (!(value >= least && value <= most) || (bounds == Bounds::trials && !is_whole(value))) return &value;
  }
  return nullptr;
}

void fail_outside(const Role& role, const Variable& child, double value, std::string_view where) {
  const std::string subject = fmt::format("the argument {} of {}", role.name, name_source(child.name));
  if (std::isnan(value)) throw BadArgument(fmt::format("{} is not a number{}", subject, where));
  const std::string_view needed = std::isinf(value)                     ? "finite"
                                  : role.bounds == Bounds::positive     ? "above 0"
                                  : role.bounds == Bounds::not_negative ? "0 or more"
                                  : role.bounds == Bounds::trials       ? "a whole number, 0 or more"
                                                                        : "between 0 and 1";
  // Rounding must not make the value look as if it were in range.
  const std::string text =
      is_whole(parse_number(rounded_text(value)).value_or(0.5)) ? exact_text(value) : rounded_text(value);
  throw BadArgument(fmt::format("{} is {}{}, and it must be {}", subject, text, where, needed));
}

std::vector<const Argument*> match_arguments(const Recipe& recipe, std::span<const Role> roles) {
  std::vector<const Argument*> matched(roles.size());
  std::size_t position = 0;
  for (const Argument& argument : recipe.arguments) {
    const auto named = std::ranges::find(roles, argument.name, &Role::name);
    const std::size_t index =
        argument.name.empty() ? position++ : static_cast<std::size_t>(named - roles.begin());
    if (index >= roles.size()) {
      throw Error(argument.name.empty()
                      ? fmt::format("{} takes {}, not {}", recipe.name, counted(roles.size(), "argument"),
                                    recipe.arguments.size())
                      : fmt::format("{} has no argument {}", recipe.name, name_source(argument.name)),
                  usage_hint(recipe.name));
    }
    if (matched[index] != nullptr)
      fail("the argument {} of {} is given twice", roles[index].name, recipe.name);
    matched[index] = &argument;
  }
  return matched;
}

const Expression& value_of(const Argument& argument, std::string_view name) {
  if (argument.value) return *argument.value;
  if (argument.word.empty()) fail("the rows of the argument {} differ in length", name);
  fail("the argument {} needs a number, and {} is not a variable, a param or a constant", name,
       name_source(argument.word));
}

std::vector<Argument> items_of(const Argument& list, std::string_view name) {
  if (!list.items.empty()) return list.items;
  const Expression& value = value_of(list, name);
  if (value.shape().empty()) return {list};
  std::vector<Argument> items;
  for (std::size_t i = 0; i < value.shape()[0]; ++i) items.push_back({.value = value.item(i)});
  return items;
}

void require_child(const Recipe& recipe, Family& family, const DomainPtr& implied) {
  DomainPtr& domain = family.child.domain;
  if (!domain->is_known()) domain = implied;
  if (domain->kind() == implied->kind()) return;
  const std::string child = name_source(family.child.name);
  throw Error(
      fmt::format("{} gives {}, but {} has {}", recipe.name, kind_text(*implied), child, kind_text(*domain)),
      fmt::format("declare it as in: var {} : {}", child, implied->source()));
}

bool is_typed(const Family& family) {
  const auto is_known = [](const Variable& variable) { return variable.domain->is_known(); };
  return is_known(family.child) && std::ranges::all_of(family.parents, is_known);
}

PartsBuilder::PartsBuilder(const Recipe& recipe, Family family, bool form_alone)
    : form_(recipe.name), family_(std::move(family)), form_alone_(form_alone) {}

Expression PartsBuilder::own_block(const Role& role, const Shape& shape, std::vector<double> values) const {
  if (role.bounds == Bounds::distribution) {
    for (std::size_t at = 0; at < values.size(); at += shape.back()) {
      normalise_row(std::span(values).subspan(at, shape.back()), family_.child);
    }
  }
  return Expression::parameter(std::make_shared<const Parameter>(
      Parameter{.kind = kind_of(role.bounds), .shape = shape, .values = std::move(values)}));
}

void PartsBuilder::add(const Role& role, const Argument* given, const Shape& shape, std::string_view layout) {
  const bool is_structure = role.bounds == Bounds::trials || role.bounds == Bounds::exact;
  if (given == nullptr) {
    const bool waits = (form_alone_ && !is_structure) || cell_count(shape) == 0;
    if (!waits && !role.usual) {
      throw Error(fmt::format("{} needs the argument {}", form_, role.name), usage_hint(form_));
    }
    items_.push_back(
        {role,
         own_block(role, shape, std::vector<double>(waits ? 0 : cell_count(shape), role.usual.value_or(0)))});
    return;
  }
  Expression value = conformed(value_of(*given, role.name), shape);
  require_parents(value, family_);
  if (value.shape() != shape) {
    throw Error(fmt::format("the argument {} of {} is {}, and it must be {}", role.name,
                            name_source(family_.child.name), shape_text(value.shape()), shape_text(shape)),
                std::string(layout));
  }
  if (value.is_constant()) {
    const auto values = value.values();
    if (const double* bad = find_outside(values, role.bounds)) fail_outside(role, family_.child, *bad);
    if (!is_structure) value = own_block(role, shape, {values.begin(), values.end()});
  }
  items_.push_back({role, std::move(value)});
}

Parts PartsBuilder::finish() && {
  std::vector<Expression> outputs;
  for (const CompiledArguments::Item& item : items_) outputs.push_back(item.expression);
  std::vector<ParameterPtr> parameters;
  Program program(outputs, parameters);
  for (CompiledArguments::Item& item : items_) {
    if (const ParameterPtr& block = item.expression.term().parameter) {
      item.slot = static_cast<std::size_t>(std::ranges::find(parameters, block) - parameters.begin());
    }
  }
  auto compiled = std::make_shared<const CompiledArguments>(
      CompiledArguments{std::move(items_), std::move(program), parameters});
  return {std::move(family_), std::move(compiled), std::move(parameters)};
}

}  // namespace bn
