#include "inference/sampling/monte_carlo.hpp"

#include <algorithm>

#include "graph/node_sets.hpp"
#include "inference/sampling/forward.hpp"
#include "inference/sampling/possibility.hpp"
#include "inference/sampling/shape.hpp"
#include "inference/sampling/solvers.hpp"
#include "inference/supposition.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn::sampling {
namespace {

/// The most probable setting is read off the sampled joint, whose cells must each get their share of samples.
constexpr double most_settings_to_rank = 4096;

/// Adds to the samples' own spread what they cannot show: two more samples on each side, so that 0 of n gives
/// an interval of about 3 / n, and the share that they are known to have missed.
double probability_error(double p, double spread, const Summary& summary) {
  const double unseen = std::sqrt(2 * (p * p + (1 - p) * (1 - p))) / summary.how.effective_samples;
  return std::min(0.5, std::hypot(spread, unseen, summary.missed_share));
}

Joint settled_table(Joint table, NodeSpan targets, const Posterior& posterior, const Summary& summary) {
  const std::vector<Variable> variables = posterior.network().variables(targets);
  const bool is_certain = posterior.settings(posterior.hidden_among(targets)) == 1;
  std::vector<State> setting(targets.size());
  for (std::size_t cell = 0; cell < table.p.size(); ++cell, next_setting(setting, variables)) {
    bool is_open = !is_certain;
    for (std::size_t i = 0; i < targets.size(); ++i) {
      if (!posterior.is_hidden(targets[i]) && posterior.observed_value(targets[i]) != setting[i])
        is_open = false;
    }
    table.error[cell] = is_open ? probability_error(table.p[cell], table.error[cell], summary) : 0;
    if (!is_open) table.p[cell] = std::round(table.p[cell]);
  }
  table.variables.assign(targets.begin(), targets.end());
  return table;
}

Moments settled_moments(Moments moments, bool is_certain, const std::string& source, const Summary& summary) {
  if (!std::isfinite(moments.mean) || !std::isfinite(moments.variance)) {
    fail("{} is not a finite number in every sample", source);
  }
  moments.how = summary.how;
  if (is_certain) return moments;
  // Samples that all agree show no scale, so take the one of a rare event that would change the value by 1.
  const double scale = moments.variance > 0 ? std::sqrt(moments.variance) : 1;
  const double unseen = 2 * scale * std::hypot(1 / summary.how.effective_samples, summary.missed_share);
  moments.mean_error = std::hypot(moments.mean_error, unseen);
  moments.variance_error = std::hypot(moments.variance_error, 2 * scale * unseen);
  return moments;
}

/// Completes the rows that `above` draws for the evidence's ancestors.
Sampler with_barren(const Query& query, Sampler above) {
  const auto whole =
      std::make_shared<const Posterior>(query.network, query.evidence, all_nodes(query.network.size()));
  return {[whole, draw_above = std::move(above.draw), seed = query.seed](Batch& batch, std::size_t block) {
            whole->fill_observed(batch);
            if (draw_above) draw_above(batch, block);
            Random random(seed, block);
            draw_barren(*whole, batch, random);
          },
          std::move(above.how)};
}

}  // namespace

Joint MonteCarlo::joint(const Query& query, NodeSpan targets) {
  const Posterior posterior = relevant_posterior(query, targets);
  Summary summary = run(query, posterior, {.tables = {query.network.variables(targets)}});
  Joint joint = settled_table(std::move(summary.tables[0]), targets, posterior, summary);
  joint.how = summary.how;
  return joint;
}

Marginals MonteCarlo::marginals(const Query& query, NodeSpan targets) {
  return measure_each(query, targets, false);
}

Marginals MonteCarlo::real(const Query& query, Node target) {
  return measure_each(query, {&target, 1}, true);
}

Marginals MonteCarlo::measure_each(const Query& query, NodeSpan targets, bool with_shape) {
  const Posterior posterior = relevant_posterior(query, targets);
  Measure measure{.keeps_values = with_shape};
  for (const Node node : targets) {
    const Variable& variable = query.network.variable(node);
    if (variable.domain->is_discrete()) {
      measure.tables.push_back({variable});
    } else {
      measure.scalars.emplace_back(std::bind_front(read_column, variable));
    }
  }
  Summary summary = run(query, posterior, measure);
  Marginals result{.how = summary.how};
  auto table = summary.tables.begin();
  auto scalar = summary.scalars.begin();
  for (const Node node : targets) {
    Marginal& marginal = result.variables.emplace_back(Marginal{.node = node});
    const Domain& domain = query.network.domain(node);
    if (domain.is_discrete()) {
      Joint joint = settled_table(std::move(*table++), {&node, 1}, posterior, summary);
      marginal.p = std::move(joint.p);
      marginal.error = std::move(joint.error);
      continue;
    }
    const Moments moments = settled_moments(*scalar++, !posterior.is_hidden(node),
                                            name_source(query.network.name(node)), summary);
    marginal.mean = moments.mean;
    marginal.mean_error = moments.mean_error;
    marginal.sd = std::sqrt(moments.variance);
    if (with_shape) {
      describe_shape(summary.values, summary.how.effective_samples, domain.kind() == Domain::Kind::count,
                     marginal);
    }
  }
  return result;
}

Estimate MonteCarlo::probability(const Query& query, const Event& event) {
  const Nodes targets = evidence_nodes({event});
  const Posterior posterior = relevant_posterior(query, targets);
  const Supposition supposed = suppose(query, event);
  const bool is_certain = supposed.is_contradiction || posterior.hidden_among(targets).empty();
  if (!is_certain && supposed.is_density) return density(query, posterior, event);
  const Summary summary =
      run(query, posterior, {.scalars = {std::bind_front(evaluate_event, std::cref(posterior), event)}});
  const double p = std::clamp(summary.scalars[0].mean, 0.0, 1.0);
  if (p == 0 && !is_certain) {
    for (const Observation& wanted : event.values) require_no_density(posterior, wanted.node);
  }
  return {.value = p,
          .error = is_certain ? 0 : probability_error(p, summary.scalars[0].mean_error, summary),
          .how = summary.how};
}

Moments MonteCarlo::moments(const Query& query, const Expression& scalar) {
  const Nodes targets = scalar.variables();
  const Posterior posterior = relevant_posterior(query, targets);
  const Summary summary =
      run(query, posterior, {.scalars = {std::bind_front(&Expression::evaluate, scalar)}});
  return settled_moments(summary.scalars[0], posterior.hidden_among(targets).empty(), scalar.source(),
                         summary);
}

Assignment MonteCarlo::most_probable(const Query& query, NodeSpan targets) {
  const Posterior posterior = relevant_posterior(query, targets);
  if (posterior.settings(targets) > most_settings_to_rank) {
    throw Unsuitable(fmt::format("samples can rank at most {} settings of discrete variables",
                                 count_text(most_settings_to_rank)));
  }
  Joint table = joint(query, targets);
  const auto best = static_cast<std::size_t>(std::ranges::max_element(table.p) - table.p.begin());
  for (std::size_t cell = 0; cell < table.p.size(); ++cell) {
    if (cell != best && table.p[best] - table.p[cell] < 2 * (table.error[best] + table.error[cell])) {
      table.how.remark = "another setting is as probable to within the error, so this may not be the best";
    }
  }
  const Batch settings = posterior.every_setting(targets, {});
  Assignment assignment{.p = {.value = table.p[best], .error = table.error[best], .how = table.how}};
  for (const Node node : targets) assignment.values.push_back({node, settings.value(node, best)});
  return assignment;
}

Sampler MonteCarlo::sampler(const Query& query) {
  auto above = std::make_shared<const Posterior>(query.network, query.evidence, NodeSpan());
  return with_barren(query, sampler_of(query, std::move(above)));
}

std::optional<Sampler> ancestral_sampler(const Query& query) {
  const Dag& graph = query.network.graph();
  const std::vector<bool> mentioned = membership(graph.size(), evidence_nodes({{query.evidence.values}}));
  const auto is_observed = [&](Node node) { return mentioned[node]; };
  for (const Node node : evidence_nodes(query.evidence)) {
    if (!is_observed(node)) return {};
    if (query.network.conditional(node) && !std::ranges::all_of(graph.parents(node), is_observed)) return {};
  }
  require_possible(query, Posterior(query.network, query.evidence, NodeSpan()));
  return with_barren(query, {});
}

}  // namespace bn::sampling
