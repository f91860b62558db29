#include <algorithm>
#include <numeric>

#include "network/conditionals/makers.hpp"
#include "network/conditionals/presence.hpp"
#include "network/conditionals/scalar.hpp"
#include "network/conditionals/tabulation.hpp"
#include "network/expression_degree.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

using Kind = Expression::Term::Kind;

/// Equal but for rounding, so that 0.1 + 0.2 is 0.3.
bool is_same(double x, double y) { return std::abs(x - y) <= 1e-12 * std::min(std::abs(x), std::abs(y)); }

/// Up to this, a value may be what rounding leaves of a sum that is 0, such as 0.1 + 0.2 - 0.3.
double residue_among(std::span<const double> values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return 1e-14 * largest;
}

/// A point mass on the number line.
struct Exactly {
  static constexpr std::string_view name = "Exactly";
  static constexpr std::array roles = {Role{"value", Bounds::exact}};
  static constexpr bool is_gaussian = true;
  using Values = std::array<double, 1>;

  static double log_density(double x, Values a) { return is_same(x, a[0]) ? 0 : -infinite; }
  static Values slopes(double, Values) { return {0}; }
  static double sample(Values a, Random&) { return a[0]; }
  static MeanAndSd spread(Values a) { return {a[0], 0}; }
  static double cumulative(double x, Values a) { return x >= a[0] || is_same(x, a[0]) ? 1 : 0; }
  static double quantile(double, Values a) { return a[0]; }
  static Guess guess(const ColumnSummary&) { return {{0}}; }
};

class ExactNumber final : public Scalar<Exactly> {
 public:
  using Scalar::Scalar;
  bool is_deterministic() const override { return true; }
  ConditionalPtr with_parameters(std::vector<ParameterPtr> parameters) const override {
    return std::make_shared<ExactNumber>(parts_with(std::move(parameters)));
  }
};

class ExactState final : public Parametric {
 public:
  /// `values` has the argument's value for each state. `spelling` replaces the argument in source().
  ExactState(Parts parts, std::vector<double> values, std::string spelling)
      : Parametric(std::move(parts)), values_(std::move(values)), spelling_(std::move(spelling)) {}

  std::string_view form() const override { return Exactly::name; }
  bool is_deterministic() const override { return true; }
  std::string source() const override {
    return spelling_.empty() ? Parametric::source() : "Exactly(" + spelling_ + ")";
  }

  ConditionalPtr with_parameters(std::vector<ParameterPtr> parameters) const override {
    return std::make_shared<ExactState>(parts_with(std::move(parameters)), values_, spelling_);
  }

  void probabilities(const Batch& batch, std::span<double> out) const override {
    std::fill_n(out.begin(), values_.size() * batch.rows(), 0.0);
    for_each_row(batch, [&](std::size_t row, State state) { out[state * batch.rows() + row] = 1; });
  }

  void log_density(const Batch& batch, std::span<double> out) const override {
    const auto states = batch.states(family().child.node);
    for_each_row(batch,
                 [&](std::size_t row, State state) { out[row] = state == states[row] ? 0 : -infinite; });
  }

  void sample(Batch& batch, Random&) const override {
    const auto states = batch.states(family().child.node);
    for_each_row(batch, [&](std::size_t row, State state) { states[row] = state; });
  }

  double add_gradient(const Batch& batch, Gradient&) const override {
    const auto states = batch.states(family().child.node);
    bool agrees = true;
    for_each_row(batch, [&](std::size_t row, State state) {
      agrees = agrees && (state == states[row] || row_weight(batch, row) == 0);
    });
    return agrees ? 0 : -infinite;
  }

 private:
  std::size_t find_state(double value) const {
    const double position = value - values_[0];  // right at once where the states are a range
    if (position >= 0 && position < static_cast<double>(values_.size())) {
      if (const auto state = static_cast<std::size_t>(position); values_[state] == value) return state;
    }
    auto found = std::ranges::find_if(values_, [&](double known) { return is_same(known, value); });
    if (found == values_.end() && std::abs(value) <= residue_among(values_))
      found = std::ranges::find(values_, 0.0);
    return static_cast<std::size_t>(found - values_.begin());
  }

  void for_each_row(const Batch& batch, const std::function<void(std::size_t, State)>& visit) const {
    for (Evaluation block = evaluation(batch); block.next();) {
      check(block, batch);
      for (std::size_t row = 0; row < block.rows(); ++row) {
        const double value = block.values(0)[row];
        const std::size_t state = find_state(value);
        if (state == values_.size()) {
          throw BadArgument(fmt::format("{} would be {}{}, but its states are {}",
                                        name_source(family().child.name), rounded_text(value),
                                        where(batch, block.first() + row), family().child.domain->source()));
        }
        visit(block.first() + row, static_cast<State>(state));
      }
    }
  }

  std::vector<double> values_;
  std::string spelling_;
};

bool is_truth(const Expression& value) {
  const Expression::Term& term = value.term();
  if (term.kind == Kind::variable) return *term.variable.domain == *Domain::boolean();
  return term.kind == Kind::membership ||
         (term.kind == Kind::cells && term.operation->precedence <= Precedence::comparison);
}

// Listing the values of a formula over this many settings takes a few milliseconds.
constexpr double most_listed_settings = 1 << 16;

/// An affine formula has no tiny values of its own, unless a parent's states are tiny.
void clear_residues(std::span<double> values, std::span<const Variable> parents) {
  double residue = residue_among(values);
  for (const Variable& parent : parents) {
    for (const double number : parent.domain->numbers()) {
      if (number != 0) residue = std::min(residue, 1e-9 * std::abs(number));
    }
  }
  std::ranges::replace_if(values, [&](double value) { return std::abs(value) <= residue; }, 0.0);
}

/// bool for a condition, the possible values for a formula of a few discrete variables, and otherwise real.
DomainPtr implied_domain(const Parts& parts) {
  const Expression& value = parts.arguments->items[0].expression;
  if (is_truth(value)) return Domain::boolean();
  const Nodes nodes = value.variables();
  Family used{parts.family.child, {}};
  for (const Variable& parent : parts.family.parents) {
    if (!std::ranges::binary_search(nodes, parent.node)) continue;
    if (!parent.domain->is_discrete()) return parent.domain->is_known() ? Domain::real() : Domain::unknown();
    used.parents.push_back(parent);
  }
  if (nodes.empty() || !parts.parameters.empty() || used.settings() > most_listed_settings)
    return Domain::real();
  Batch settings(used.parents, static_cast<std::size_t>(used.settings()));
  list_settings(used.parents, settings);
  std::vector<double> values(settings.rows());
  value.evaluate(settings, values);
  if (find_outside(values, Bounds::any) != nullptr) return Domain::real();
  if (polynomial_degree(value, nodes) == 1) clear_residues(values, used.parents);
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end(), is_same), values.end());
  if (values.size() > max_states) return Domain::real();
  std::vector<std::string> labels;
  for (const double number : values) labels.push_back(rounded_text(number, 14));
  return Domain::labelled(std::move(labels));
}

/// Exactly(yes) for a state of the child, or Exactly(A) for a parent whose states are words.
ConditionalPtr make_named(const Recipe& recipe, Family family, const std::string& word) {
  const auto parent = std::ranges::find(family.parents, word, &Variable::name);
  const bool copies = parent != family.parents.end() && !family.child.domain->find(word);
  if (copies && !family.child.domain->is_known()) family.child.domain = parent->domain;
  if (!is_typed(family)) return make_placeholder(recipe, std::move(family));
  std::vector<Expression> terms;
  if (!copies) terms.push_back(Expression::constant(family.child.state(word)));
  for (State state = 0; copies && state < parent->domain->size(); ++state) {
    const auto position = Expression::constant(family.child.state(parent->domain->labels()[state]));
    terms.push_back(Expression::apply("*", {position, Expression::is_in(*parent, {state})}));
  }
  std::vector<double> positions(family.child.domain->size());
  std::iota(positions.begin(), positions.end(), 0.0);
  const Recipe by_position{recipe.name, {{.value = Expression::apply("sum", {Expression::stack(terms)})}}};
  return std::make_shared<ExactState>(scalar_parts(by_position, std::move(family), Exactly::roles),
                                      std::move(positions), copies ? name_source(word) : bn::quoted(word));
}

}  // namespace

ConditionalPtr make_exactly(const Recipe& recipe, Family family) {
  const Argument* given = match_arguments(recipe, Exactly::roles)[0];
  if (given != nullptr && !given->word.empty()) return make_named(recipe, std::move(family), given->word);
  Parts parts = scalar_parts(recipe, std::move(family), Exactly::roles);
  Variable& child = parts.family.child;
  if (!child.domain->is_known()) child.domain = implied_domain(parts);
  if (!is_typed(parts.family)) return make_placeholder(recipe, std::move(parts.family));
  if (!child.domain->is_discrete()) return std::make_shared<ExactNumber>(std::move(parts));
  std::vector<double> values = child.domain->numbers();
  const Expression& value = parts.arguments->items[0].expression;
  if (values.empty() && child.domain->size() == 2 && is_truth(value)) {
    values = {1, 1};
    values[absent_state(*child.domain)] = 0;
  }
  const auto is_value = [&](double known) {
    return !value.is_constant() || is_same(known, value.values()[0]);
  };
  if (std::ranges::none_of(values, is_value)) {
    fail("{} cannot be {}: its states are {}", name_source(child.name), value.source(),
         child.domain->source());
  }
  return std::make_shared<ExactState>(std::move(parts), std::move(values), "");
}

}  // namespace bn
