#include "inference/sampling/working.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "graph/node_sets.hpp"
#include "inference/batches.hpp"
#include "inference/sampling/possibility.hpp"
#include "inference/sampling/strands.hpp"
#include "inference/sampling/sweep.hpp"
#include "support/spelling.hpp"

namespace bn::sampling {
namespace {

constexpr double most_cells_shown = 256;
constexpr std::size_t most_parents_shown = 12;

std::string term_text(const Posterior& posterior, const Term& term) {
  const Network& network = posterior.network();
  if (term.condition != nullptr) return "[" + term.condition->source() + "]";
  if (term.likelihood != nullptr) return evidence_text(network, {.likelihoods = {*term.likelihood}});
  std::vector<std::string> parts;
  for (const Node node : term.nodes) {
    parts.push_back(posterior.is_hidden(node)
                        ? name_source(network.name(node))
                        : network.variable(node).with_value(posterior.observed_value(node)));
  }
  const auto parents = std::span(parts).first(parts.size() - 1);
  return fmt::format("P({}{}{})", parts.back(), parents.empty() ? "" : " | ",
                     parents.size() > most_parents_shown ? listed(parents) : join(parents));
}

}  // namespace

FirstSamples first_samples(const Query& query, Method method, NodeSpan targets, std::size_t samples,
                           std::size_t wanted) {
  const Posterior posterior = relevant_posterior(query, targets);
  FirstSamples first{.rows = posterior.batch(std::min(wanted, samples))};
  const Strands strands{query, posterior, method, samples, estimating};
  Batch batch;
  for (std::size_t strand = 0; first.log_weights.size() < first.rows.rows(); ++strand) {
    strands.draw(strand, batch, [&](std::span<double> log_weights) {
      std::vector<std::size_t> rows(std::min(batch.rows(), first.rows.rows() - first.log_weights.size()));
      std::ranges::iota(rows, 0);
      gather(batch, rows, batch.nodes(), query.network, first.rows, first.log_weights.size());
      first.log_weights.append_range(log_weights.first(rows.size()));
    });
  }
  const Nodes& columns = first.rows.nodes();
  first.variables = query.network.variables(common(query.network.graph().with_ancestors(columns), columns));
  for (const Term& term : posterior.terms()) {
    if (term.role != Term::Role::evidence) continue;
    first.factors.push_back(term_text(posterior, term));
    if (method == Method::weighting)
      term.log_value(first.rows, first.log_factors.emplace_back(first.rows.rows()));
  }
  return first;
}

std::vector<GibbsStep> gibbs_steps(const Query& query, NodeSpan targets, std::size_t wanted) {
  const Network& network = query.network;
  const Posterior posterior = relevant_posterior(query, targets);
  const Sweep sweep(posterior, query.context);
  std::vector<GibbsStep> steps;
  for (const Node node : posterior.hidden_among(targets)) {
    if (steps.size() == wanted) break;
    GibbsStep& step = steps.emplace_back(GibbsStep{network.variable(node)});
    const auto move =
        std::ranges::find(sweep.moves(), node, [](const Move& own) { return own.variables[0].node; });
    if (move == sweep.moves().end()) {
      const Term& own =
          *std::ranges::find(posterior.terms(), node, [](const Term& term) { return term.nodes.back(); });
      step.kind =
          own.role == Term::Role::barren ? GibbsStep::Kind::drawn_last : GibbsStep::Kind::follows_parents;
      step.factors = {term_text(posterior, own)};
      continue;
    }
    for (const Term* term : move->terms) step.factors.push_back(term_text(posterior, *term));
    for (const Conditional* follower : move->followers)
      step.followers.push_back(follower->family().child.name);
    const Nodes blanket = move->blanket(posterior);
    step.blanket = network.variables(blanket);
    if (!network.domain(node).is_discrete()) {
      step.kind = GibbsStep::Kind::slice;
    } else if (posterior.settings(joined(blanket, {&node, 1})) <= most_cells_shown) {
      const ConditionalPtr table = move->tabulate(posterior);
      step.p.assign(table->stored_table().begin(), table->stored_table().end());
    }
  }
  return steps;
}

}  // namespace bn::sampling
