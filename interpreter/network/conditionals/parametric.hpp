#pragma once

#include <span>
#include <string>
#include <vector>

#include "network/batch.hpp"
#include "network/conditionals/arguments.hpp"

namespace bn {

/// A number of free parameters, and how it comes about: "1 bias + 3 weights".
struct OwnCount {
  std::size_t count = 0;
  std::string arithmetic;
};

/// A conditional that is written `name(arguments)`.
class Parametric : public Conditional {
 public:
  explicit Parametric(Parts parts);

  std::string source() const override;

  std::span<const CompiledArguments::Item> arguments() const { return arguments_->items; }

  /// For each of parameters(), the block that stands for it in the arguments' expressions.
  std::span<const ParameterPtr> written_parameters() const { return arguments_->written; }

  /// Whether the argument is a block of the conditional's own, and not a formula or a param.
  bool is_own(std::size_t argument) const;

  /// Whether all are. Then parameters() are the arguments, in order.
  bool is_all_own() const;

  /// The free parameters in its own blocks.
  virtual OwnCount own_count() const;

 protected:
  Parts parts_with(std::vector<ParameterPtr> parameters) const {
    return {family(), arguments_, std::move(parameters)};
  }

  /// Its outputs are the arguments.
  Evaluation evaluation(const Batch& batch) const { return {arguments_->program, parameters(), batch}; }

  /// " where Z = 3 and C = a", or nothing without parents.
  std::string where(const Batch& batch, std::size_t row) const;

  /// Throws unless each argument is in its range throughout the block. They are its outputs from `first` on.
  void check(const Evaluation& block, const Batch& batch, std::size_t first = 0) const;

  /// What source() writes before the arguments.
  virtual std::vector<std::string> structure_source() const { return {}; }
  virtual bool names_its_arguments() const { return false; }

 private:
  std::string argument_source(std::size_t argument, std::string_view indent) const;

  std::shared_ptr<const CompiledArguments> arguments_;
};

/// A conditional such as `Normal`, whose arguments may be any formulas of its parents.
class Formulaic : public Parametric {
 public:
  using Parametric::Parametric;

  double add_gradient(const Batch& batch, Gradient& gradient) const final;

  /// Returns the weighted log-likelihood of the block's rows, and adds its derivatives by the arguments,
  /// which are the block's outputs from `first` on.
  virtual double add_slopes(Evaluation& block, std::size_t first, const Batch& batch) const = 0;
};

/// A conditional such as `logistic`, whose arguments may use params but not variables.
class Weighted : public Parametric {
 public:
  explicit Weighted(Parts parts);

  /// The argument's numbers.
  std::span<const double> numbers(std::size_t argument) const;

  double add_gradient(const Batch& batch, Gradient& gradient) const final;

 protected:
  /// Like add_gradient, with an array for each argument.
  virtual double add_derivatives(const Batch& batch, Gradient& by_argument) const = 0;

  bool names_its_arguments() const override { return true; }

 private:
  std::vector<std::vector<double>> computed_;  // by argument; empty where all are whole blocks
};

/// The free numbers in a block: all of them, less one for each row that sums to 1.
std::size_t free_numbers(const Shape& shape, Parameter::Kind kind);

/// Consecutive cells of one of a conditional's parameters.
struct CellRun {
  std::size_t slot, first;
  Shape shape;
  Parameter::Kind kind;
};

/// The cells that are not simply free, by their block's kind or by their use: a `param` that is an sd must
/// stay positive.
std::vector<CellRun> constrained_cells(const Conditional& conditional);

}  // namespace bn
