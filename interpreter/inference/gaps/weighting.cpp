#include "inference/gaps/weighting.hpp"

#include <cmath>

#include "graph/node_sets.hpp"
#include "inference/batches.hpp"
#include "inference/continuous/blocks.hpp"
#include "inference/continuous/normal.hpp"
#include "inference/sampling/forward.hpp"
#include "inference/sampling/possibility.hpp"
#include "network/batch_rows.hpp"

namespace bn::gaps {
namespace {

constexpr std::size_t first_samples = 1024, most_samples = 65'536;

/// Cells of one row's samples: 32 MB.
constexpr std::size_t most_cells = 1 << 22;

/// How many of a row's samples go on to the M step.
constexpr std::size_t kept_samples = 32;

/// Systematic resampling: evenly spaced marks along the shares.
Batch thinned(const Batch& batch, std::span<const double> shares, double weight) {
  std::vector<std::size_t> chosen;
  std::vector<double> weights;
  double reach = 0.5;
  for (std::size_t sample = 0; sample < shares.size(); ++sample) {
    const double marks = std::floor(reach + shares[sample] * kept_samples) - std::floor(reach);
    reach += shares[sample] * kept_samples;
    if (marks == 0) continue;
    chosen.push_back(sample);
    weights.push_back(weight * marks / kept_samples);
  }
  Batch kept = batch.select(chosen);
  kept.weights = std::move(weights);
  return kept;
}

}  // namespace

Findings by_weighting(const Question& question, const Piece& piece, Rows rows) {
  const Network& network = question.network;
  Findings findings;
  for (const Node node : piece.families) {
    if (question.is_wanted[node])
      findings.completed.emplace_back(node, Batch(network.conditional(node)->family(), 0));
  }
  Batch batch(network.variables(joined(piece.hidden, piece.given)), 0);
  const Nodes leaves = sorted_set(piece.leaves), drawn = without(piece.hidden, piece.leaves);
  for (const std::size_t row : rows) {
    Evidence evidence;
    for (const Node node : piece.given) evidence.values.push_back({node, question.rows.value(node, row)});
    const sampling::Posterior posterior(network, evidence, piece.families, drawn);
    sampling::require_weighable(posterior);
    std::vector<double> shares;
    double log_total = 0;
    for (std::size_t samples = first_samples;; samples *= 4) {
      batch.resize(samples);
      shares.resize(samples);
      spread_row(question.rows, row, piece.given, batch);
      question.context.check();
      Random random(question.seed, row, piece.families[0]);
      sampling::draw_weighted(posterior, batch, random, shares);
      log_total = to_shares(shares);
      const bool is_at_limit = samples >= most_samples || 4 * samples * batch.nodes().size() > most_cells;
      if (is_at_limit || effective_size(shares) >= 4 * enough_samples) break;
    }
    findings.log_likelihood.push_back(log_total - std::log(static_cast<double>(batch.rows())));
    findings.quality.add_sampled_row(batch.rows(), shares);
    for (const Node node : piece.hidden) {
      if (question.answers[node] == nullptr) continue;
      const bool is_leaf = std::ranges::binary_search(leaves, node);
      write_average(question, node, row,
                    is_leaf ? given_parents(*network.conditional(node), batch)
                            : as_certain(network.variable(node), batch),
                    shares);
    }
    if (findings.completed.empty()) continue;
    const Batch kept = thinned(batch, shares, question.weights[row]);
    for (auto& [node, completed] : findings.completed)
      append_rows(completed, kept, members_of(network.conditional(node)->family()), 0, kept.rows());
  }
  return findings;
}

}  // namespace bn::gaps
