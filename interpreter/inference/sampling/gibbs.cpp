#include <algorithm>
#include <numeric>

#include "graph/node_sets.hpp"
#include "inference/batches.hpp"
#include "inference/sampling/chains.hpp"
#include "inference/sampling/forward.hpp"
#include "inference/sampling/monte_carlo.hpp"
#include "inference/sampling/possibility.hpp"
#include "inference/sampling/solvers.hpp"
#include "inference/sampling/strands.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn::sampling {
namespace {

/// By default chains run for 400 sweeps, or for what a budget of Sweep::cost() allows, and at least for half
/// their warm-up.
constexpr double usual_sweeps = 400, sweep_budget = 4e6;

/// Rows for `sample` lie this many times the chains' memory apart, which leaves a correlation of e^-6 or
/// less.
constexpr double spacing = 3;

/// A density that rests on a few samples has a mean of only a few standard errors.
constexpr double least_density_in_errors = 5;

constexpr std::size_t sweeps_per_report = 8;

Provenance by_gibbs(const Chains& chains) {
  return {.method = Method::gibbs,
          .remark = fmt::format("{} chains agreed after a warm-up of {}", chains.count(),
                                counted(chains.warm_up, "sweep"))};
}

class Gibbs final : public MonteCarlo {
  Summary run(const Query& query, const Posterior& posterior, const Measure& measure) override {
    const Sweep sweep(posterior, query.context);
    Chains chains = warm_chains(query, sweep);
    const double cost = sweep.cost() + static_cast<double>(posterior.terms().size());
    const std::size_t sweeps =
        query.samples > 0 ? (query.samples - 1) / chains.count() + 1
                          : std::max(chains.warm_up / 2,
                                     static_cast<std::size_t>(std::min(usual_sweeps, sweep_budget / cost)));
    std::vector<Tally> tallies = Tally::make(measure, chains.groups.size(), query.context);
    parallel_for(query.context, chains.groups.size(), [&](std::size_t group, std::size_t) {
      Batch& batch = chains.groups[group];
      Random random(query.seed, group, estimating);
      std::vector<double> log_weights(batch.rows());
      for (std::size_t done = 0; done < sweeps; ++done) {
        if (done % sweeps_per_report == 0)
          query.context.progress("sampling", static_cast<double>(done) / static_cast<double>(sweeps));
        sweep.apply(batch, random);
        draw_barren(posterior, batch, random);
        std::ranges::fill(log_weights, 0);
        tallies[group].add(batch, log_weights);
      }
    });
    Summary summary = Tally::summarise(tallies);
    summary.how = by_gibbs(chains);
    summary.how.samples = sweeps * chains.count();
    summary.how.effective_samples =
        static_cast<double>(chains.count()) * std::max(1.0, static_cast<double>(sweeps) / chains.memory);
    return summary;
  }

  /// The mean, over the samples, of each real value's density given its parents. That needs variables that
  /// nothing else in the question depends on.
  Estimate density(const Query& query, const Posterior& posterior, const Event& event) override {
    Event rest{.conditions = event.conditions};
    std::vector<Observation> reals;
    for (const Observation& value : event.values) {
      (posterior.has_density(value.node) ? reals : rest.values).push_back(value);
    }
    Nodes read = evidence_nodes({rest});
    for (const Term& term : posterior.terms()) {
      read.insert(read.end(), term.nodes.begin(), term.nodes.end() - (term.conditional != nullptr ? 1 : 0));
    }
    for (const Observation& value : reals) {
      require_weighable(posterior, value.node);
      if (!contains(read, value.node)) continue;
      throw Unsuitable(
          fmt::format(
              "Gibbs sampling cannot give a density for {}, on which the rest of the question depends",
              name_source(query.network.name(value.node))),
          "ask for the probability of an interval");
    }
    const Summary summary =
        run(query, posterior, {.scalars = {std::bind_front(evaluate_event, std::cref(posterior), event)}});
    const Moments& density = summary.scalars[0];
    if (!(density.mean > least_density_in_errors * density.mean_error)) {
      throw Unsuitable(
          "too few samples give that value any density: it is impossible, or too rare to sample");
    }
    return {density.mean, density.mean_error, true, summary.how};
  }

  Sampler sampler_of(const Query& query, std::shared_ptr<const Posterior> posterior) override {
    const auto sweep = std::make_shared<const Sweep>(*posterior, query.context);
    const auto chains = std::make_shared<const Chains>(warm_chains(query, *sweep));
    const auto gap = static_cast<std::size_t>(std::ceil(spacing * chains->memory));
    const auto draw = [&query, posterior, sweep, chains, gap](Batch& out, std::size_t block) {
      std::vector<Batch> groups = chains->groups;
      Random random(query.seed, block, drawing);
      for (std::size_t filled = 0, turn = block; filled < out.rows(); ++turn) {
        Batch& group = groups[turn % groups.size()];
        for (std::size_t i = 0; i < gap; ++i) sweep->apply(group, random);
        std::vector<std::size_t> rows(std::min(group.rows(), out.rows() - filled));
        std::ranges::iota(rows, 0);
        gather(group, rows, group.nodes(), query.network, out, filled);
        filled += rows.size();
      }
    };
    return {draw, by_gibbs(*chains)};
  }
};

}  // namespace

std::unique_ptr<Solver> make_gibbs_solver() { return std::make_unique<Gibbs>(); }

}  // namespace bn::sampling
