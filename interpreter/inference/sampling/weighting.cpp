#include <algorithm>
#include <numeric>

#include "inference/batches.hpp"
#include "inference/sampling/forward.hpp"
#include "inference/sampling/monte_carlo.hpp"
#include "inference/sampling/possibility.hpp"
#include "inference/sampling/solvers.hpp"
#include "inference/sampling/strands.hpp"
#include "inference/supposition.hpp"
#include "support/numbers.hpp"

namespace bn::sampling {
namespace {

/// By default a run aims at 100,000 samples, and takes up to 2,000,000 where the weights are uneven. On a
/// large model it takes fewer, down to 2,000, so as to keep within a budget of Term::cost().
constexpr double usual_samples = 1e5, most_samples = 2e6, fewest_samples = 2e3, budget = 1e9;
constexpr double wanted_effective = 2000;

/// With fewer effective samples the error is itself uncertain, so the default moves on to Gibbs sampling. A
/// method that was asked for by name still answers, until the weights have collapsed.
constexpr double trusted_effective = 200, collapsed_effective = 30;

/// Likelihood weighting and rejection, which differ in their pass alone.
class Forward final : public MonteCarlo {
 public:
  explicit Forward(Method method) : method_(method) {}

 private:
  Summary run(const Query& query, const Posterior& posterior, const Measure& measure) override {
    return run_enough(query, posterior, measure, estimating);
  }

  /// p(event | evidence) = p(event, evidence) / p(evidence), each the mean of its own weights.
  Estimate density(const Query& query, const Posterior& posterior, const Event& event) override {
    const Summary below = run(query, posterior, {});
    Nodes nodes;
    for (const Term& term : posterior.terms()) {
      if (term.conditional != nullptr) nodes.push_back(term.nodes.back());
    }
    const Evidence both = suppose(query, event).query.evidence;
    Summary above;
    try {
      above = run_enough(query, Posterior(query.network, both, nodes, {}), {}, estimating_numerator);
    } catch (const ImpossibleEvidence&) {
      return {.is_density = true, .how = below.how};
    } catch (const NoAgreeingSample&) {
      throw Unsuitable("no sample gives that value any density: it is impossible, or too rare to sample");
    }
    above.how.samples = below.how.samples;
    above.how.effective_samples = std::min(above.how.effective_samples, below.how.effective_samples);
    const double value = std::exp(above.log_mean_weight - below.log_mean_weight);
    const double relative_error = std::hypot(above.relative_weight_error, below.relative_weight_error,
                                             above.missed_share + below.missed_share);
    return {value, value * relative_error, true, above.how};
  }

  /// Keeps each row with a chance in proportion to its weight, so the rows are independent. A pilot run finds
  /// the heaviest weight; a heavier one is too rare to matter.
  Sampler sampler_of(const Query& query, std::shared_ptr<const Posterior> posterior) override {
    Query pilot_query = query;
    if (static_cast<double>(query.samples) < usual_samples) pilot_query.samples = 0;
    const Summary pilot = run(pilot_query, *posterior, {});
    const double kept =
        std::exp(pilot.log_mean_weight - pilot.log_heaviest_weight) * static_cast<double>(pilot.how.samples);
    if (method_ == Method::weighting && kept < least_effective(query, pilot)) {
      throw Unsuitable("a few samples carry nearly all the weight", "try method = gibbs");
    }
    const auto draw = [&query, posterior, method = method_, bound = pilot.log_heaviest_weight](
                          Batch& out, std::size_t block) {
      Batch batch = posterior->batch(posterior->block_rows());
      std::vector<double> weights(batch.rows()), levels(batch.rows());
      Random random(query.seed, block, accepting);
      for (std::size_t filled = 0; filled < out.rows();) {
        query.context.check();
        Strands{query, *posterior, method}.draw_block(batch, random, weights);
        for (double& weight : weights) weight = std::min(weight, bound);
        exponentiate(weights, bound);
        random.fill_uniform(levels);
        std::vector<std::size_t> rows;
        for (std::size_t row = 0; row < batch.rows() && filled + rows.size() < out.rows(); ++row) {
          if (levels[row] < weights[row]) rows.push_back(row);
        }
        gather(batch, rows, batch.nodes(), query.network, out, filled);
        filled += rows.size();
      }
    };
    return {draw, {.method = method_}};
  }

  /// A small run has few effective samples without any collapse.
  static double least_effective(const Query& query, const Summary& summary) {
    return std::min(query.method == Method::automatic ? trusted_effective : collapsed_effective,
                    static_cast<double>(summary.how.samples) / 20);
  }

  Summary run_enough(const Query& query, const Posterior& posterior, const Measure& measure,
                     Substream substream) const {
    require_weighable(posterior);
    double cost = 1;
    for (const Term& term : posterior.terms()) cost += term.cost();
    const double affordable = std::max(fewest_samples, budget / cost);
    const std::size_t first_samples =
        query.samples > 0 ? query.samples : static_cast<std::size_t>(std::min(usual_samples, affordable));
    Summary summary = draw(query, posterior, measure, first_samples, substream);
    const auto more = static_cast<std::size_t>(std::min(most_samples, affordable));
    const double growth = static_cast<double>(more) / static_cast<double>(first_samples);
    const bool could_suffice = std::max(1.0, summary.how.effective_samples) * growth >= trusted_effective;
    if (query.samples == 0 && summary.how.effective_samples < wanted_effective && growth > 2 &&
        (could_suffice || query.method == method_)) {
      summary = draw(query, posterior, measure, more, substream);
    }
    if (summary.log_heaviest_weight == log_of_zero) fail_to_agree(query, posterior);

    double& effective = summary.how.effective_samples;
    if (method_ == Method::weighting) {
      const char* const advice = "try more samples, or method = gibbs";
      if (effective < least_effective(query, summary)) {
        throw Unsuitable(fmt::format("the weights collapsed: {} count as {}",
                                     counted(summary.how.samples, "sample"), rounded_text(effective, 2)),
                         advice);
      }
      summary.missed_share = missed_share(query, posterior, summary);
      effective =
          std::clamp(0.25 / (summary.missed_share * summary.missed_share), 1.0, std::max(effective, 1.0));
      if (effective < least_effective(query, summary)) {
        throw Unsuitable("the evidence points to states too rare for the weighted samples to reach", advice);
      }
    }
    if (effective < trusted_effective / 2)
      summary.how.remark = "with so few effective samples the error is itself rough";
    return summary;
  }

  Summary draw(const Query& query, const Posterior& posterior, const Measure& measure, std::size_t samples,
               Substream substream) const {
    std::vector<Tally> tallies = Tally::make(measure, Strands::count, query.context);
    std::vector<Batch> batches(query.context.threads);
    const Strands strands{query, posterior, method_, samples, substream};
    parallel_for(query.context, Strands::count, [&](std::size_t strand, std::size_t worker) {
      Batch& batch = batches[worker];
      strands.draw(strand, batch,
                   [&](std::span<double> log_weights) { tallies[strand].add(batch, log_weights); });
    });
    Summary summary = Tally::summarise(tallies);
    summary.how.method = method_;
    return summary;
  }

  /// Even weights do not show that all is well: a state too rare to be drawn may explain the evidence far
  /// better than any that was. This draws rare states on purpose, about two in a row, and estimates the share
  /// of the posterior in those that are heavier than every sample.
  static double missed_share(const Query& query, const Posterior& posterior, const Summary& summary) {
    constexpr std::size_t blocks = 4;
    const auto choices = std::ranges::count(posterior.terms(), Term::Role::prior, &Term::role);
    if (choices == 0) return 0;
    const std::size_t rows =
        std::min(posterior.block_rows(), std::max<std::size_t>(64, summary.how.samples / 64));
    const auto probes = static_cast<double>(blocks * rows);
    std::array<double, blocks> sums{};
    parallel_for(query.context, blocks, [&](std::size_t block, std::size_t) {
      Batch batch = posterior.batch(rows);
      std::vector<double> ratios(rows), log_weights(rows);
      Random random(query.seed, block, probing);
      const double spread = std::min(0.5, 2 / static_cast<double>(choices));
      try {
        draw_widely(posterior, batch, random, {spread, spread}, ratios);
        log_product(posterior, Term::Role::evidence, batch, log_weights);
      } catch (const Error&) {  // a value from so far out can overflow a child's argument
        draw_widely(posterior, batch, random, {.states = spread}, ratios);
        log_product(posterior, Term::Role::evidence, batch, log_weights);
      }
      for (std::size_t row = 0; row < rows; ++row) {
        // Where the samples had the better chance to find a state, they speak for it.
        if (ratios[row] * static_cast<double>(summary.how.samples) > probes) continue;
        if (log_weights[row] <= summary.log_heaviest_weight) continue;
        sums.at(block) +=
            std::exp(std::log(ratios[row] / probes) + log_weights[row] - summary.log_mean_weight);
      }
    });
    return 1 - 1 / (1 + std::accumulate(sums.begin(), sums.end(), 0.0));
  }

  Method method_;
};

}  // namespace

std::unique_ptr<Solver> make_weighting_solver() { return std::make_unique<Forward>(Method::weighting); }

std::unique_ptr<Solver> make_rejection_solver() { return std::make_unique<Forward>(Method::rejection); }

}  // namespace bn::sampling
