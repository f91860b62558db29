#include <algorithm>

#include "network/conditionals/makers.hpp"
#include "network/conditionals/scalar.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

struct Binomial {
  static constexpr std::string_view name = "Binomial";
  static constexpr std::array roles = {Role{"n", Bounds::trials}, Role{"p", Bounds::probability}};
  using Values = std::array<double, 2>;

  double log_density(double k, Values a) {
    if (k < 0 || k > a[0] || !is_whole(k)) return -infinite;
    return log_orders(a[0] + 1) - log_gamma(k + 1) - log_gamma(a[0] - k + 1) + times_log(k, a[1]) +
           (k == a[0] ? 0 : (a[0] - k) * std::log1p(-a[1]));
  }
  static Values slopes(double k, Values a) {
    return {0, (k == 0 ? 0 : k / a[1]) - (k == a[0] ? 0 : (a[0] - k) / (1 - a[1]))};
  }
  static double sample(Values a, Random& random) { return draw_binomial(a[0], a[1], random); }
  static MeanAndSd spread(Values a) { return {a[0] * a[1], std::sqrt(a[0] * a[1] * (1 - a[1]))}; }
  static double cumulative(double k, Values a) {
    return k < 0 ? 0 : k >= a[0] ? 1 : beta_cumulative(a[0] - std::floor(k), std::floor(k) + 1, 1 - a[1]);
  }
  static double quantile(double level, Values a) {
    return count_quantile(level, a[0], [&](double k) { return cumulative(k, a); });
  }
  static Guess guess(const ColumnSummary&) { return {{0, 0.5}}; }

  Remembered<log_gamma> log_orders;
};

/// The child is a count, or has numbers for states.
class BinomialConditional final : public Scalar<Binomial> {
 public:
  using Scalar::Scalar;

  ConditionalPtr with_parameters(std::vector<ParameterPtr> parameters) const override {
    return std::make_shared<BinomialConditional>(parts_with(std::move(parameters)));
  }

  Guess guess(const ColumnSummary& data) const override {
    const auto trials = arguments()[0].expression.values();
    if (trials.empty() || trials[0] == 0) return Scalar::guess(data);
    return {{trials[0], std::clamp(data.values.mean / trials[0], 0.0, 1.0)}, Guess::Quality::together};
  }

  void probabilities(const Batch& batch, std::span<double> out) const override {
    const std::vector<double>& counts = domain().numbers();
    Binomial maths;
    for_each_row(batch, [&](std::size_t row, const Values& a) {
      double total = 0;
      for (std::size_t state = 0; state < counts.size(); ++state) {
        total += out[state * batch.rows() + row] = std::exp(maths.log_density(counts[state], a));
      }
      if (total > 1 - 1e-8) return;
      throw BadArgument(fmt::format("{} needs the states 0..{}{}, but has {}",
                                    name_source(family().child.name), exact_text(a[0]), where(batch, row),
                                    domain().source()));
    });
  }

  void log_density(const Batch& batch, std::span<double> out) const override {
    if (!domain().is_discrete()) return Scalar::log_density(batch, out);
    const auto states = batch.states(family().child.node);
    Binomial maths;
    for_each_row(batch, [&](std::size_t row, const Values& a) {
      out[row] = maths.log_density(domain().numbers()[states[row]], a);
    });
  }

  void sample(Batch& batch, Random& random) const override {
    domain().is_discrete() ? Conditional::sample(batch, random) : Scalar::sample(batch, random);
  }

  double add_slopes(Evaluation& block, std::size_t first, const Batch& batch) const override {
    if (!domain().is_discrete()) return Scalar::add_slopes(block, first, batch);
    const auto states = batch.states(family().child.node);
    return add_slopes_at(block, first, batch,
                         [&](std::size_t row) { return domain().numbers()[states[row]]; });
  }

 private:
  const Domain& domain() const { return *family().child.domain; }
};

// Up to this many trials an untyped child gets states, which exact inference can sum over.
constexpr double most_trials_as_states = 1000;

}  // namespace

ConditionalPtr make_binomial(const Recipe& recipe, Family family) {
  Parts parts = scalar_parts(recipe, std::move(family), Binomial::roles);
  const auto trials = parts.arguments->items[0].expression.values();
  const Variable& child = parts.family.child;
  if (!child.domain->is_discrete()) {
    const bool gets_states =
        !child.domain->is_known() && !trials.empty() && trials[0] <= most_trials_as_states;
    require_child(recipe, parts.family,
                  gets_states ? Domain::range(0, static_cast<long long>(trials[0])) : Domain::count());
  } else {
    for (double k = 0; k <= (trials.empty() ? 0 : trials[0]); ++k) {
      if (!child.domain->numbers().empty() && child.domain->find_number(k)) continue;
      fail("Binomial can give {}, which is not a state of {}: {}", k, name_source(child.name),
           child.domain->source());
    }
  }
  if (!is_typed(parts.family)) return make_placeholder(recipe, std::move(parts.family));
  return std::make_shared<BinomialConditional>(std::move(parts));
}

}  // namespace bn
