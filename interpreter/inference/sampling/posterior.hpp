#pragma once

#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "inference/query.hpp"
#include "network/batch.hpp"

namespace bn::sampling {

constexpr double log_of_zero = -std::numeric_limits<double>::infinity();

/// One factor of a posterior: a conditional, soft evidence or a condition.
struct Term {
  enum class Role {
    prior,    ///< The conditional of a hidden variable from which evidence descends.
    barren,   ///< That of any other hidden variable. It can be drawn last.
    evidence  ///< That of an observed variable; soft evidence; a condition.
  };

  Role role = Role::evidence;
  Nodes nodes;  ///< All that it reads. A conditional's child is last.
  const Conditional* conditional = nullptr;
  const Likelihood* likelihood = nullptr;
  const Expression* condition = nullptr;

  void log_value(const Batch& batch, std::span<double> out) const;

  /// The work of evaluating it, in units of about one look-up in a small table.
  double cost() const;
};

/// A posterior up to its constant, as a product of terms. The network and the evidence must outlive it.
class Posterior {
 public:
  /// Takes the conditionals of `nodes`, which come parents first, as far as the targets and the evidence need
  /// them; the soft evidence on those nodes; and every condition. A parent that is not among the nodes must
  /// be observed.
  Posterior(const Network& network, const Evidence& evidence, NodeSpan nodes, NodeSpan targets);

  /// With all the evidence, and the ancestors of the evidence and the targets.
  Posterior(const Network& network, const Evidence& evidence, NodeSpan targets);

  const Network& network() const { return *network_; }

  /// The conditionals, parents first; then the rest.
  const std::vector<Term>& terms() const { return terms_; }

  bool is_hidden(Node node) const { return std::isnan(values_[node]); }
  double observed_value(Node node) const { return values_[node]; }
  Nodes hidden_among(NodeSpan nodes) const;

  /// Whether the variable is hidden, real and random, so that a value of it has a density and no mass.
  bool has_density(Node node) const;

  /// Whether the variable is real and an exact function of hidden reals, so that samples meet only its point
  /// masses.
  bool is_function_of_reals(Node node) const;

  /// Whether any evidence depends on a hidden variable. If none does, ancestral samples are exact.
  bool needs_weights() const;

  /// Rows with a column for each target and each variable of the terms, and the observed ones filled.
  Batch batch(std::size_t rows) const;

  /// A row for each setting of the discrete `varied`, last fastest, with columns for `others` too.
  Batch every_setting(NodeSpan varied, NodeSpan others) const;

  /// The number of those rows.
  double settings(NodeSpan varied) const;

  void fill_observed(Batch& batch) const;

  /// Rows enough to make the cost of a call small, and few enough to stay in the cache.
  std::size_t block_rows() const;

 private:
  const Conditional& quickest_form(const Conditional& conditional, double most_cells);

  const Network* network_;
  std::vector<double> values_;  // by node; NaN where hidden
  Nodes columns_;
  std::vector<Term> terms_;
  std::vector<ConditionalPtr> tables_;  // in place of small formulas
};

/// As Term::cost().
double cost_of(const Conditional& conditional);

/// A column of either kind, as numbers.
void read_column(const Variable& variable, const Batch& batch, std::span<double> out);

/// The log of the mass or density that each row's parents give to one value of the child.
void log_density_at(const Conditional& conditional, double value, const Batch& batch, std::span<double> out);

/// 1 in the rows where the event holds, and otherwise 0. A value of a hidden real variable counts for its
/// mass or density given the row's parents, since Exactly allows for rounding.
void evaluate_event(const Posterior& posterior, const Event& event, const Batch& batch,
                    std::span<double> out);

}  // namespace bn::sampling
