#include "network/conditional.hpp"

#include <algorithm>
#include <cmath>

#include "network/batch_rows.hpp"
#include "support/error.hpp"
#include "support/random.hpp"

namespace bn {
namespace {

[[noreturn]] void lacks(const Conditional& conditional, std::string_view what) {
  throw std::logic_error(fmt::format("{} has no {}", conditional.form(), what));
}

/// A child with very many states takes its rows a few at a time, so as to hold no more probabilities than
/// this.
constexpr std::size_t most_probabilities = 1 << 20;

/// Calls visit(row, p, stride) for each row in turn, where p[state * stride] is a state's probability.
void for_each_distribution(const Conditional& conditional, const Batch& batch, const auto& visit) {
  const std::size_t states = conditional.family().child.domain->size();
  const std::size_t step = std::min(batch.rows(), most_probabilities / states);
  std::vector<double> p(states * step);
  for (std::size_t first = 0; first < batch.rows(); first += step) {
    const std::size_t count = std::min(step, batch.rows() - first);
    const std::span cells = std::span(p).first(states * count);
    if (count == batch.rows()) {
      conditional.probabilities(batch, cells);
    } else if (first == 0 || count < step || !conditional.family().parents.empty()) {
      Batch part(conditional.family(), 0);
      append_rows(part, batch, conditional.family().parents, first, count);
      conditional.probabilities(part, cells);
    }
    for (std::size_t row = 0; row < count; ++row) visit(first + row, &p[row], count);
  }
}

}  // namespace

Conditional::Conditional(Family family, std::vector<ParameterPtr> parameters)
    : family_(std::move(family)), parameters_(std::move(parameters)) {}

bool Conditional::has_numbers() const {
  return std::ranges::none_of(parameters_, [](const ParameterPtr& block) {
    return block->values.empty() && !std::ranges::contains(block->shape, 0U);
  });
}

void Conditional::log_density(const Batch& batch, std::span<double> out) const {
  const auto states = batch.states(family_.child.node);
  for_each_distribution(*this, batch, [&](std::size_t row, const double* p, std::size_t stride) {
    out[row] = std::log(p[states[row] * stride]);
  });
}

void Conditional::sample(Batch& batch, Random& random) const {
  const auto states = batch.states(family_.child.node);
  const std::size_t size = family_.child.domain->size();
  for_each_distribution(*this, batch, [&](std::size_t row, const double* p, std::size_t stride) {
    double rest = random.uniform();
    for (State state = 0; state < size && rest >= 0; ++state) {
      if (p[state * stride] > 0) states[row] = state;
      rest -= p[state * stride];
    }
  });
}

void Conditional::probabilities(const Batch&, std::span<double>) const { lacks(*this, "states"); }

void Conditional::moments(const Batch&, std::span<double>, std::span<double>) const {
  lacks(*this, "moments");
}

void Conditional::cumulative(const Batch&, std::span<double>) const { lacks(*this, "distribution function"); }

void Conditional::quantile(const Batch&, std::span<const double>, std::span<double>) const {
  lacks(*this, "quantiles");
}

bool Conditional::is_linear_gaussian(NodeSpan) const { return false; }

void Conditional::linear_terms(const Batch&, NodeSpan, std::span<double>) const {
  lacks(*this, "linear terms");
}

double Conditional::add_gradient(const Batch&, Gradient&) const { lacks(*this, "gradient"); }

}  // namespace bn
