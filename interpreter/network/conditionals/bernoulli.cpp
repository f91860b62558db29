#include "network/conditionals/makers.hpp"
#include "network/conditionals/scalar.hpp"
#include "network/conditionals/table.hpp"
#include "support/dense.hpp"
#include "support/kernel.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

constexpr std::array roles = {Role{"p", Bounds::probability}};

constexpr std::size_t piece = 256;
constexpr auto ones = [] {
  std::array<double, piece> all;
  all.fill(1);
  return all;
}();

/// Returns the weighted log-likelihood, and adds its derivatives by p.
BN_KERNEL double add_piece(const double* p, const State* states, const double* weights,
                           double* __restrict derivatives, std::size_t rows) noexcept {
  std::array<double, piece> logs;
  for (std::size_t row = 0; row < rows; ++row) {
    // A row of weight 0 is moved to where its terms are finite.
    const double signed_mass = p[row] + (states[row] - 1) + (weights[row] == 0 ? 2 : 0);
    logs[row] = std::abs(signed_mass);
    derivatives[row] += weights[row] / signed_mass;
  }
  log_each(logs.data(), rows);
  double total = 0;
#pragma omp simd reduction(+ : total)
  for (std::size_t row = 0; row < rows; ++row) total += weights[row] * logs[row];
  return total;
}

class Bernoulli final : public Formulaic {
 public:
  using Formulaic::Formulaic;

  std::string_view form() const override { return "Bernoulli"; }

  ConditionalPtr with_parameters(std::vector<ParameterPtr> parameters) const override {
    return std::make_shared<Bernoulli>(parts_with(std::move(parameters)));
  }

  void probabilities(const Batch& batch, std::span<double> out) const override {
    for (Evaluation block = evaluation(batch); block.next();) {
      check(block, batch);
      const double* p = block.values(0);
      for (std::size_t row = 0; row < block.rows(); ++row) {
        out[block.first() + row] = 1 - p[row];
        out[batch.rows() + block.first() + row] = p[row];
      }
    }
  }

  double add_slopes(Evaluation& block, std::size_t first, const Batch& batch) const override {
    check(block, batch, first);
    const State* const states = &batch.states(family().child.node)[block.first()];
    double total = 0;
    for (std::size_t at = 0; at < block.rows(); at += piece) {
      total += add_piece(block.values(first) + at, states + at,
                         batch.weights.empty() ? ones.data() : &batch.weights[block.first() + at],
                         block.derivatives(first) + at, std::min(piece, block.rows() - at));
    }
    return total;
  }
};

}  // namespace

ConditionalPtr make_bernoulli(const Recipe& recipe, Family family) {
  if (!family.child.domain->is_discrete()) require_child(recipe, family, Domain::range(0, 1));
  if (const std::size_t states = family.child.domain->size(); states != 2) {
    throw Error(
        fmt::format("Bernoulli needs two states, and {} has {}", name_source(family.child.name), states),
        "give a probability for each state, as in [0.2, 0.5, 0.3]");
  }
  Parts parts = scalar_parts(recipe, std::move(family), roles);
  if (!is_typed(parts.family)) return make_placeholder(recipe, std::move(parts.family));
  auto bernoulli = std::make_shared<Bernoulli>(std::move(parts));
  if (!bernoulli->is_all_own() || !bernoulli->family().parents.empty()) return bernoulli;
  std::vector<double> cells = bernoulli->parameters()[0]->values;
  if (!cells.empty()) cells.insert(cells.begin(), 1 - cells[0]);
  return make_table(bernoulli->family(), std::move(cells));
}

}  // namespace bn
