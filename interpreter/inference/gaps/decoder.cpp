#include "inference/gaps/decoder.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/node_sets.hpp"
#include "inference/continuous/gaussian_block.hpp"
#include "inference/continuous/quadrature_block.hpp"
#include "inference/gaps/point_sums.hpp"
#include "network/batch_rows.hpp"
#include "support/error.hpp"

namespace bn::gaps {
namespace {

/// With this many outputs, points of each row's own cost too much in two dimensions or more.
constexpr std::size_t many_outputs = 8;

constexpr std::size_t shared_samples = 16'384;
constexpr std::size_t rows_per_wave = 256, rows_together = 32;

bool is_decoder(const Question& question, const Decoder& decoder, const std::vector<bool>& is_parent) {
  const Network& network = question.network;
  const Nodes latent = sorted_set(decoder.latent);
  const Nodes families = joined(decoder.latent, decoder.outputs);
  const auto is_latent = [&](Node node) { return std::ranges::binary_search(latent, node); };
  for (const Node node : families) {
    if (!network.conditional(node) || !std::ranges::all_of(network.graph().parents(node), is_latent))
      return false;
  }
  for (const Node node : decoder.outputs) {
    const Domain& domain = network.domain(node);
    const bool is_normal =
        domain.kind() == Domain::Kind::real && network.usable_conditional(node).is_linear_gaussian({});
    if (!domain.is_discrete() && !is_normal) return false;
    if (is_parent[node] && count_gaps(question.rows, network.variable(node)) > 0) return false;
  }
  return std::ranges::any_of(
      split_into_blocks(network, families, sorted_set(decoder.outputs)).blocks,
      [&](const Block& part) { return first_not_gaussian(network, part).has_value(); });
}

void complete(const Question& question, std::span<const PointSums> sums, const std::vector<bool>& is_used,
              Findings& findings) {
  std::vector<std::size_t> tiles;
  for (std::size_t tile = 0; tile < is_used.size(); ++tile) {
    if (is_used[tile]) tiles.push_back(tile * SharedPoints::tile);
  }
  std::vector<Findings> parts(sums.size());
  parallel_for(question.context, sums.size(),
               [&](std::size_t i, std::size_t) { sums[i].complete(tiles, parts[i]); });
  for (Findings& part : parts) {
    std::ranges::move(part.completed, std::back_inserter(findings.completed));
    std::ranges::move(part.aligned, std::back_inserter(findings.aligned));
  }
}

/// Fills the findings, and returns the largest error of a row.
double solve_at(const Question& question, const Decoder& decoder, const SharedPoints& shared, bool is_grid,
                Findings& findings) {
  const std::size_t rows = question.rows.rows(), count = shared.points().rows();
  std::vector<PointSums> sums;
  std::vector<std::pair<Node, std::vector<double>>> targets;
  const Nodes nodes = joined(decoder.outputs, decoder.latent);
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const Node node = nodes[index];
    const bool is_output = index < decoder.outputs.size();
    const std::span<const double> posterior = is_output ? shared.posterior(index) : std::span<const double>();
    if (question.is_wanted[node]) sums.emplace_back(question, shared.points(), node, posterior);
    if (question.answers[node] == nullptr) continue;
    targets.emplace_back(node, is_output ? std::vector(posterior.begin(), posterior.end())
                                         : as_certain(question.network.variable(node), shared.points()));
  }
  findings = {std::vector<double>(rows)};
  double worst = 0;
  std::vector<bool> is_used(count / SharedPoints::tile);
  for (std::size_t first = 0; first < rows; first += rows_per_wave) {
    std::vector<Quality> qualities(std::min(rows_per_wave, rows - first));
    std::vector<RowWeights> weights(qualities.size());
    const auto record = [&](std::size_t row, const SharedPoints::Weighed& weighed) {
      const std::vector<double> shares = targets.empty() ? std::vector<double>() : shared.all_shares(weighed);
      findings.log_likelihood[row] = weighed.log_likelihood;
      if (is_grid) qualities[row - first] = {Method::quadrature, shared.error(weighed), 1};
      if (!is_grid) qualities[row - first].add_sampled_row(count, weighed.shares);
      for (const auto& [node, by_point] : targets) {
        const bool is_gap = !question.rows.has(node) || std::isnan(question.rows.value(node, row));
        if (is_gap) write_average(question, node, row, by_point, shares);
      }
      if (!sums.empty()) weights[row - first] = {weighed, question.weights[row]};
    };
    parallel_for(
        question.context, (weights.size() + rows_together - 1) / rows_together,
        [&](std::size_t group, std::size_t) {
          std::vector<std::size_t> chosen(std::min(rows_together, weights.size() - group * rows_together));
          std::ranges::iota(chosen, first + group * rows_together);
          const auto weighed = shared.weigh(chosen);
          for (std::size_t i = 0; i < chosen.size(); ++i) record(chosen[i], weighed[i]);
        });
    parallel_for(question.context, sums.size(), [&](std::size_t variable, std::size_t) {
      for (std::size_t index = 0; index < weights.size(); ++index)
        sums[variable].add(first + index, weights[index]);
    });
    for (const RowWeights& row : weights) {
      for (const std::size_t point : row.tiles) is_used[point / SharedPoints::tile] = true;
    }
    for (const Quality& quality : qualities) {
      findings.quality.add(quality);
      worst = std::max(worst, quality.grid_error);
    }
  }
  complete(question, sums, is_used, findings);
  return worst;
}

/// The mean error of a few rows, spread through the batch.
double trial_error(const Question& question, const SharedPoints& shared) {
  const std::size_t rows = question.rows.rows(), trials = std::min<std::size_t>(rows, 64);
  std::vector<std::size_t> chosen;
  for (std::size_t trial = 0; trial < trials; ++trial) chosen.push_back(trial * rows / trials);
  double sum = 0;
  for (const auto& row : shared.weigh(chosen)) sum += shared.error(row);
  return sum / static_cast<double>(trials);
}

std::optional<Findings> on_grid(const Question& question, const Decoder& decoder, bool is_plane) {
  // The error is that of a grid twice as coarse; for a smooth decoder, this one's is about its fourth power.
  const bool must_serve = is_plane && decoder.outputs.size() >= many_outputs;
  const double tolerance = must_serve ? 0.05 : 1e-3;
  // Expectations need fewer digits than a score does, and the M step pays for each point many times over.
  const bool is_e_step = std::ranges::contains(question.is_wanted, true);
  const std::size_t most_steps = !is_plane ? 4096 : must_serve && is_e_step ? 128 : 256;
  for (std::size_t steps = 32; steps <= most_steps; steps *= 2) {
    const SharedPoints shared = SharedPoints::grid(question, decoder, steps);
    const bool is_last = must_serve && steps == most_steps;
    if (!is_last && trial_error(question, shared) > (must_serve ? 1 : 0.1) * tolerance) continue;
    Findings findings;
    if (solve_at(question, decoder, shared, true, findings) <= 10 * tolerance || must_serve) return findings;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Decoder> find_decoders(const Question& question, NodeSpan nodes) {
  const Dag& graph = question.network.graph();
  const std::vector<bool> is_listed = membership(graph.size(), nodes);
  std::vector<bool> is_parent(graph.size()), is_seen(graph.size());
  for (const Node node : nodes) {
    for (const Node parent : graph.parents(node)) is_parent[parent] = true;
  }
  const auto is_latent = [&](Node node) { return is_parent[node] && !question.rows.has(node); };
  std::vector<Decoder> decoders;
  for (const Node start : nodes) {
    if (is_seen[start] || !is_latent(start)) continue;
    Nodes members{start};
    is_seen[start] = true;
    for (std::size_t next = 0; next < members.size(); ++next) {
      const Node node = members[next];
      Nodes neighbours = is_latent(node) ? graph.children(node) : Nodes();
      std::ranges::copy_if(graph.parents(node), std::back_inserter(neighbours), is_latent);
      for (const Node neighbour : neighbours) {
        if (is_listed[neighbour] && !is_seen[neighbour]) members.push_back(neighbour);
        is_seen[neighbour] = true;
      }
    }
    std::ranges::sort(members, {}, [&](Node node) { return graph.rank(node); });
    Decoder decoder;
    for (const Node node : members) (is_latent(node) ? decoder.latent : decoder.outputs).push_back(node);
    if (is_decoder(question, decoder, is_parent)) decoders.push_back(std::move(decoder));
  }
  return decoders;
}

std::optional<Findings> solve_decoder(const Question& question, const Decoder& decoder) {
  const Network& network = question.network;
  const std::size_t dimensions = count_random(network, decoder.latent);
  const auto is_real = [&](Node node) { return network.domain(node).kind() == Domain::Kind::real; };
  Nodes reals = decoder.latent;
  std::erase_if(reals, [&](Node node) { return network.domain(node).is_discrete(); });
  try {
    if (dimensions >= 1 && dimensions <= max_quadrature_dimensions &&
        std::ranges::all_of(decoder.latent, is_real)) {
      return on_grid(question, decoder, dimensions == 2);
    }
    // A long chain of latent variables is better summed or sampled row by row.
    const bool is_wide = decoder.outputs.size() >= std::max(many_outputs, 2 * decoder.latent.size());
    if (!is_wide || count_random(network, reals) < 2) return std::nullopt;
    Findings findings;
    solve_at(question, decoder, SharedPoints::sample(question, decoder, shared_samples), false, findings);
    return findings;
  } catch (const Unsuitable&) {
    return std::nullopt;
  }
}

}  // namespace bn::gaps
