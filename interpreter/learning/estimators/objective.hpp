#pragma once

#include <map>
#include <span>
#include <vector>

#include "learning/estimators/packing.hpp"
#include "network/expression_program.hpp"

namespace bn {

// The full curvature costs the cube of the number of parameters. Models with more are like neural networks,
// whose weights are all on one scale.
constexpr std::size_t most_whitened_parameters = 100;

/// The objective of any conditionals, as a function of their packed numbers.
class Objective {
 public:
  Objective(std::span<const Job> jobs, const Packing& packing, const Context& context);

  /// Returns the penalty less the log-likelihood, and sets its derivatives by the values.
  double cost(std::span<const double> values, std::span<double> derivatives) const;
  double cost(std::span<const double> values) const;

  /// The Fisher information, as the outer products of the gradients of some single rows.
  std::vector<double> information(std::span<const double> values) const;

 private:
  struct Piece {
    std::size_t job;
    const Batch* rows;
  };

  /// The arguments of several jobs as one program, so that a term which they share, such as a hidden layer,
  /// is worked out once.
  struct Joint {
    Program program;
    std::vector<ParameterPtr> blocks;        // the jobs' own, by the program's slots
    std::vector<std::size_t> first_outputs;  // of each of the jobs
  };

  /// One piece, or several whose parents have the same values.
  struct Task {
    std::vector<Piece> pieces;
    std::vector<std::size_t> jobs;  // rising
    const Joint* joint = nullptr;
  };

  void plan_tasks();
  Joint joint_of(std::span<const std::size_t> jobs) const;
  std::vector<ConditionalPtr> with_blocks(const Replacements& blocks) const;

  // These add the log-likelihood's derivatives to `sums`, and return it.
  double add_piece(std::size_t job, const Conditional& conditional, const Batch& rows,
                   std::span<double> sums) const;
  double add_joint(const Task& task, const Replacements& blocks, std::span<double> sums) const;

  void add_packed(std::span<const ParameterPtr> blocks, const Gradient& gradient,
                  std::span<double> sums) const;

  std::span<const Job> jobs_;
  const Packing& packing_;
  const Context& context_;
  std::vector<Task> tasks_;
  std::map<std::vector<std::size_t>, Joint> joints_;
  std::size_t rows_ = 0;
  std::size_t shares_;  // fixed by the data alone, so that the sums do not depend on the threads
};

}  // namespace bn
