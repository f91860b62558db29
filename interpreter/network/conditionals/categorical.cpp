#include <array>
#include <cmath>

#include "network/conditionals/makers.hpp"
#include "network/conditionals/parametric.hpp"
#include "network/conditionals/placeholder.hpp"
#include "network/conditionals/table.hpp"
#include "network/table_rows.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

constexpr std::array roles = {Role{"p", Bounds::distribution}};

class Categorical final : public Formulaic {
 public:
  using Formulaic::Formulaic;

  std::string_view form() const override { return "Categorical"; }

  ConditionalPtr with_parameters(std::vector<ParameterPtr> parameters) const override {
    return std::make_shared<Categorical>(parts_with(std::move(parameters)));
  }

  void probabilities(const Batch& batch, std::span<double> out) const override {
    for (Evaluation block = evaluation(batch); block.next();) {
      const std::vector<double> sums = checked_sums(block, batch);
      for (std::size_t state = 0; state < family().child.domain->size(); ++state) {
        const double* p = block.values(0, state);
        double* const column = &out[state * batch.rows() + block.first()];
        for (std::size_t row = 0; row < block.rows(); ++row) column[row] = p[row] / sums[row];
      }
    }
  }

  double add_slopes(Evaluation& block, std::size_t first, const Batch& batch) const override {
    const std::vector<double> sums = checked_sums(block, batch, first);
    const auto states = batch.states(family().child.node).subspan(block.first());
    double* const derivatives = block.derivatives(first);
    double total = 0;
    for (std::size_t row = 0; row < block.rows(); ++row) {
      const double weight = row_weight(batch, block.first() + row);
      if (weight == 0) continue;
      const double p = block.values(first, states[row])[row];
      total += weight * std::log(p / sums[row]);
      for (std::size_t state = 0; state < family().child.domain->size(); ++state) {
        derivatives[state * block.rows() + row] +=
            (state == states[row] ? weight / p : 0) - weight / sums[row];
      }
    }
    return total;
  }

 private:
  std::vector<double> checked_sums(const Evaluation& block, const Batch& batch, std::size_t first = 0) const {
    check(block, batch, first);
    std::vector<double> sums(block.rows());
    for (std::size_t state = 0; state < family().child.domain->size(); ++state) {
      const double* p = block.values(first, state);
      for (std::size_t row = 0; row < sums.size(); ++row) sums[row] += p[row];
    }
    for (std::size_t row = 0; row < sums.size(); ++row) {
      if (std::abs(sums[row] - 1) <= row_sum_tolerance + 1e-12) continue;
      throw BadArgument(fmt::format("the probabilities of {} sum to {}{}, not to 1",
                                    name_source(family().child.name), rounded_text(sums[row]),
                                    where(batch, block.first() + row)));
    }
    return sums;
  }
};

}  // namespace

ConditionalPtr make_categorical(const Recipe& recipe, Family family) {
  const Argument* given = match_arguments(recipe, roles)[0];
  if (given == nullptr && !family.child.domain->is_known())
    return make_placeholder(recipe, std::move(family));
  if (!family.child.domain->is_discrete()) {
    const std::size_t states = given != nullptr ? cell_count(value_of(*given, "p").shape()) : 2;
    require_child(recipe, family, Domain::range(0, static_cast<long long>(states) - 1));
  }
  if (given != nullptr && given->value && given->value->is_constant() && given->value->shape().size() == 1) {
    std::vector<double> row(given->value->values().begin(), given->value->values().end());
    normalise_row(row, family.child);
    if (family.parents.empty()) return make_table(std::move(family), std::move(row));
  }
  if (given == nullptr && family.parents.empty()) return make_table(std::move(family));
  PartsBuilder builder(recipe, std::move(family), given == nullptr);
  builder.add(roles[0], given, {builder.family().child.domain->size()}, "give a probability for each state");
  Parts parts = std::move(builder).finish();
  if (!is_typed(parts.family)) return make_placeholder(recipe, std::move(parts.family));
  return std::make_shared<Categorical>(std::move(parts));
}

}  // namespace bn
