#include "inference/sampling/possibility.hpp"

#include <algorithm>

#include "inference/relevance.hpp"
#include "inference/sampling/belief_propagation.hpp"
#include "inference/sampling/chains.hpp"
#include "inference/sampling/forward.hpp"
#include "inference/sampling/solvers.hpp"
#include "inference/supposition.hpp"
#include "network/conditionals/cases.hpp"
#include "support/spelling.hpp"

namespace bn::sampling {
namespace {

constexpr std::size_t rounds_to_spread_zeros = 10;

bool is_refuted(const Query& query, const Posterior& posterior) {
  for (const Term& term : posterior.terms()) {
    if (!posterior.hidden_among(term.nodes).empty()) continue;
    double log_value = 0;
    term.log_value(posterior.every_setting({}, term.nodes), {&log_value, 1});
    if (log_value == log_of_zero) return true;
  }
  return BeliefPropagation(posterior, query.context).run(rounds_to_spread_zeros) ==
         BeliefPropagation::Outcome::impossible;
}

}  // namespace

void require_possible(const Query& query, const Posterior& posterior) {
  Random random(query.seed);
  Batch batch = posterior.batch(posterior.needs_weights() ? Batch::padding : 1);
  std::vector<double> log_weights(batch.rows());
  draw_weighted(posterior, batch, random, log_weights);
  if (std::ranges::max(log_weights) > log_of_zero) return;
  if (posterior.needs_weights() && !is_refuted(query, posterior)) {
    batch = posterior.batch(posterior.block_rows());
    if (find_agreeing_rows(Sweep(posterior, query.context), batch, random, 0.5, 1) > 0) return;
  }
  fail_to_agree(query, posterior);
}

void fail_to_agree(const Query& query, const Posterior& posterior) {
  const std::string evidence = evidence_text(query.network, query.evidence);
  if (is_refuted(query, posterior)) {
    throw ImpossibleEvidence(fmt::format("the evidence {} has probability zero", evidence));
  }
  for (const Term& term : posterior.terms()) {
    if (term.role == Term::Role::evidence && term.conditional != nullptr)
      require_no_density(posterior, term.nodes.back());
  }
  throw NoAgreeingSample(
      fmt::format("no sample agrees with the evidence {}: it is impossible, or too rare to sample", evidence),
      "try more samples, or another method");
}

void require_no_density(const Posterior& posterior, Node node) {
  if (!posterior.is_function_of_reals(node)) return;
  throw NoAgreeingSample(
      fmt::format("{} is an exact function of real variables, and no sample matches its value",
                  name_source(posterior.network().name(node))),
      "give it a little noise with Normal, or condition on an interval");
}

void require_weighable(const Posterior& posterior, Node node) {
  const Network& network = posterior.network();
  if (network.domain(node).kind() != Domain::Kind::real) return;
  const auto* const table = dynamic_cast<const Cases*>(network.conditional(node).get());
  const auto is_unmatched = [&](const Case& each) {
    return !posterior.hidden_among(fixing_reals(*each.conditional)).empty();
  };
  if (table == nullptr || table->is_deterministic() || std::ranges::none_of(table->cases(), is_unmatched))
    return;
  // Observed parents may rule that row out.
  Nodes keys = posterior.hidden_among(network.graph().parents(node));
  std::erase_if(keys, [&](Node parent) { return !network.domain(parent).is_discrete(); });
  const auto refuse = [&](std::size_t index, Batch&, std::span<const std::size_t>) {
    if (!is_unmatched(table->cases()[index])) return;
    throw Unsuitable(
        fmt::format(
            "one row of the table of {} fixes it by hidden real variables, so no sample matches its value",
            name_source(network.name(node))),
        "give that row a little noise with Normal");
  };
  table->split(posterior.every_setting(keys, table->family().nodes()), refuse);
}

void require_weighable(const Posterior& posterior) {
  for (const Term& term : posterior.terms()) {
    if (term.role == Term::Role::evidence && term.conditional != nullptr)
      require_weighable(posterior, term.nodes.back());
  }
}

Posterior relevant_posterior(const Query& query, NodeSpan targets) {
  const Relevance relevance = find_relevance(query, targets);
  const Evidence unconditioned{{query.evidence.values}, query.evidence.likelihoods};
  require_possible(query, Posterior(query.network, unconditioned, relevance.separated, {}));

  return {query.network, query.evidence, relevance.bearing, targets};
}

}  // namespace bn::sampling
