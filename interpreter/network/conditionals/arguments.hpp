#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "network/distributions.hpp"
#include "network/expression_program.hpp"
#include "support/error.hpp"

// From a recipe's arguments to a conditional's: matched by name, checked, and compiled.
namespace bn {

/// An argument's value is outside its range. A search for numbers that meets this steps back.
class BadArgument : public Error {
  using Error::Error;
};

enum class Bounds {
  any,
  weights,  ///< Any, and subject to the penalty.
  positive,
  not_negative,
  probability,
  distribution,  ///< Rows that sum to 1.
  trials,        ///< A whole number. It is structure, so `fit` leaves it alone.
  exact          ///< Any, and `fit` leaves it alone.
};

/// What a distribution says about one of its arguments.
struct Role {
  std::string_view name;
  Bounds bounds = Bounds::any;
  std::optional<double> usual;  ///< Its value where it is left out and others are given.
  bool in_list = false;         ///< One of several that are written together, as `name = [a, b]`.
};

Parameter::Kind kind_of(Bounds bounds);

/// Null if the values are in range; otherwise the first that is not.
const double* find_outside(std::span<const double> values, Bounds bounds);

/// "the sd of X is -1 where Z = 3, and it must be above 0". `where` is empty or starts with a space.
[[noreturn]] void fail_outside(const Role& role, const Variable& child, double value,
                               std::string_view where = {});

/// The recipe's arguments in the order of `roles`, with null for those left out.
std::vector<const Argument*> match_arguments(const Recipe& recipe, std::span<const Role> roles);

/// The argument's items along its first axis, whether or not they have one shape.
std::vector<Argument> items_of(const Argument& list, std::string_view name);

/// Throws unless the argument is a number, a vector or a matrix.
const Expression& value_of(const Argument& argument, std::string_view name);

/// Gives an untyped child the domain; throws if it has another kind.
void require_child(const Recipe& recipe, Family& family, const DomainPtr& implied);

bool is_typed(const Family& family);

/// A conditional's arguments, shared by all its copies with other numbers.
struct CompiledArguments {
  struct Item {
    Role role;
    Expression expression;
    std::optional<std::size_t>
        slot;  ///< Where the argument is a whole block, its place among the parameters.
  };
  std::vector<Item> items;
  Program program;                    ///< Its outputs are the items.
  std::vector<ParameterPtr> written;  ///< The blocks that the expressions hold, by slot.
};

/// What a Parametric conditional is made from.
struct Parts {
  Family family;
  std::shared_ptr<const CompiledArguments> arguments;
  std::vector<ParameterPtr> parameters;
};

/// Collects the arguments. Plain numbers become the conditional's own blocks, which `fit` estimates.
class PartsBuilder {
 public:
  /// `form_alone` says that no numbers were given, so that the blocks wait for `fit`.
  PartsBuilder(const Recipe& recipe, Family family, bool form_alone);

  const Family& family() const { return family_; }

  /// `layout` explains the shape, should it be wrong.
  void add(const Role& role, const Argument* given, const Shape& shape = {}, std::string_view layout = {});

  Parts finish() &&;

 private:
  Expression own_block(const Role& role, const Shape& shape, std::vector<double> values) const;

  std::string_view form_;
  Family family_;
  bool form_alone_;
  std::vector<CompiledArguments::Item> items_;
};

}  // namespace bn
