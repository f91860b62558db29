#include "inference/sampling/chains.hpp"

#include <algorithm>
#include <numeric>

#include "inference/batches.hpp"
#include "inference/sampling/agreement.hpp"
#include "inference/sampling/forward.hpp"
#include "inference/sampling/possibility.hpp"
#include "inference/sampling/strands.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn::sampling {
namespace {

/// A chain's warm-up takes at most this much of Sweep::cost(), which is some seconds, and this many sweeps.
/// Asking for more samples raises both.
constexpr double warm_up_budget = 4e7, most_warm_up = 8300;

/// Chains that are cheap run as 4 groups of 64, and others as 2 of 32.
constexpr double cheap_cost = 2e4;

constexpr std::size_t settling_sweeps = 16, first_stretch = 32;

/// Fewer different starts than this in a group could hide a disagreement.
constexpr std::size_t fewest_starts = 8;

/// Half the groups start from the prior, and half with rare states as well.
void start(const Query& query, const Sweep& sweep, Batch& chains, Random& random, std::size_t group) {
  const std::size_t found =
      find_agreeing_rows(sweep, chains, random, group % 2 == 0 ? 0 : 0.5, chains.rows());
  if (found < fewest_starts) fail_to_agree(query, sweep.posterior());
  std::vector<std::size_t> repeats(chains.rows() - found);
  for (std::size_t i = 0; i < repeats.size(); ++i) repeats[i] = i % found;
  gather(chains, repeats, chains.nodes(), query.network, chains, found);
  for (std::size_t i = 0; i < settling_sweeps; ++i) sweep.apply(chains, random);
}

}  // namespace

std::size_t find_agreeing_rows(const Sweep& sweep, Batch& found, Random& random, double spread,
                               std::size_t wanted) {
  constexpr std::size_t rounds = 8;
  const Posterior& posterior = sweep.posterior();
  Batch trial = posterior.batch(found.rows());
  std::vector<double> ratios(trial.rows()), of_evidence(trial.rows()), of_priors(trial.rows());
  const double affordable =
      warm_up_budget / 8 / sweep.cost() * Batch::padding / static_cast<double>(trial.rows());
  std::size_t count = 0;
  for (std::size_t round = 0, sweeps = 0; round < rounds && count < wanted;
       ++round, sweeps = 2 * sweeps + 1) {
    // A prior that never meets the evidence gives way to a wider one.
    draw_widely(posterior, trial, random, {.states = round < rounds / 2 ? spread : 0.5}, ratios);
    for (std::size_t i = 0; i < sweeps && static_cast<double>(i) < affordable; ++i)
      sweep.apply(trial, random);
    log_product(posterior, Term::Role::evidence, trial, of_evidence);
    log_product(posterior, Term::Role::prior, trial, of_priors);
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < trial.rows() && count + rows.size() < wanted; ++row) {
      if (std::isfinite(of_evidence[row] + of_priors[row])) rows.push_back(row);
    }
    gather(trial, rows, trial.nodes(), posterior.network(), found, count);
    count += rows.size();
  }
  return count;
}

Chains warm_chains(const Query& query, const Sweep& sweep) {
  require_weighable(sweep.posterior());
  const bool is_cheap = sweep.cost() <= cheap_cost;
  const std::size_t groups = is_cheap ? 4 : 2, rows = is_cheap ? 64 : 32;
  const Trace empty(sweep.posterior(), rows);
  query.context.require_memory(static_cast<double>(2 * groups + 1) * empty.bytes(), "Gibbs sampling");

  Chains chains{.groups = {groups, sweep.posterior().batch(rows)}, .warm_up = settling_sweeps};
  std::vector<Random> randoms;
  for (std::size_t group = 0; group < groups; ++group) randoms.emplace_back(query.seed, group, warming);
  parallel_for(query.context, groups, [&](std::size_t group, std::size_t) {
    start(query, sweep, chains.groups[group], randoms[group], group);
  });

  const double most_sweeps =
      std::max(std::min(most_warm_up, warm_up_budget / sweep.cost()),
               static_cast<double>(query.samples) / static_cast<double>(chains.count()));
  for (std::size_t stretch = first_stretch;; stretch *= 2) {
    // Two stretches of each chain count as two chains, so that a drift shows as a disagreement.
    std::vector<Trace> traces(2 * groups, empty);
    parallel_for(query.context, groups, [&](std::size_t group, std::size_t) {
      Random random = randoms[group];  // apart from its neighbours, which other threads write to
      for (std::size_t i = 0; i < 2 * stretch; ++i) {
        query.context.progress("warming up", static_cast<double>(chains.warm_up + i) /
                                                 std::max(most_sweeps, 4.0 * first_stretch));
        sweep.apply(chains.groups[group], random);
        traces[2 * group + i / stretch].record(chains.groups[group]);
      }
      randoms[group] = random;
    });
    chains.warm_up += 2 * stretch;
    const Agreement agreement = Trace::compare(traces);
    if (!agreement.disputed) {
      chains.memory = agreement.memory;
      return chains;
    }
    if (static_cast<double>(chains.warm_up + 4 * stretch) > most_sweeps) {
      throw Unsuitable(
          fmt::format("{} Gibbs chains still disagree about {} after {}", chains.count(),
                      name_source(query.network.name(*agreement.disputed)), counted(chains.warm_up, "sweep")),
          "the posterior may have modes that a chain cannot cross between; more samples allow a longer "
          "warm-up");
    }
  }
}

}  // namespace bn::sampling
