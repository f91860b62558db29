#include "inference/gaps/piece_solver.hpp"

#include <algorithm>
#include <numeric>

#include "graph/node_sets.hpp"
#include "inference/batches.hpp"
#include "inference/continuous/discrete_remainder.hpp"
#include "inference/exact/row_solver.hpp"
#include "inference/gaps/weighting.hpp"
#include "network/batch_rows.hpp"
#include "network/conditionals/table.hpp"
#include "network/excerpt.hpp"
#include "support/error.hpp"

namespace bn::gaps {
namespace {

/// Each case's share of its row, from the completed rows of a block's stand-in.
std::vector<double> case_shares(const Family& stand_in, std::span<const Batch> completed,
                                std::span<const double> row_weights) {
  const auto settings = static_cast<std::size_t>(stand_in.settings());
  std::vector<double> shares(row_weights.size() * settings);
  for (const Batch& batch : completed) {
    const std::vector<std::uint32_t> numbers = setting_numbers(stand_in, batch);
    const auto positions = batch.reals(stand_in.child.node);
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      const auto position = static_cast<std::size_t>(positions[row]);
      shares[position * settings + numbers[row]] += batch.weights[row] / row_weights[position];
    }
  }
  return shares;
}

/// What a DiscreteRemainder reads of a partition, in an excerpt's numbers.
Partition discrete_side(const Partition& partition, const Excerpt& excerpt) {
  Partition inner{.rest = excerpt.inner(partition.rest)};
  for (const Block& block : partition.blocks) {
    inner.blocks.push_back(
        {.factors = excerpt.inner(block.factors), .switches = excerpt.inner(block.switches)});
  }
  return inner;
}

}  // namespace

PieceSolver::PieceSolver(const Question& question, const Piece& piece) : question_(question), piece_(piece) {
  if (piece.hidden == piece.leaves) return;
  partition_ = split_into_blocks(question.network, piece.families, piece.given);
  try {
    for (Block& block : partition_.blocks)
      block = blocks_.emplace_back(question, block, piece.leaves).block();
  } catch (const Unsuitable&) {
    is_sampled_ = true;
  }
}

std::size_t PieceSolver::rows_at_once() const {
  if (is_sampled_) return 16;
  double cost = 50 * static_cast<double>(piece_.families.size());
  for (const BlockOverRows& block : blocks_) cost += block.cost();
  return static_cast<std::size_t>(std::clamp(1e6 / cost, 1.0, 8192.0));
}

Findings PieceSolver::solve(Rows rows) const {
  if (piece_.hidden == piece_.leaves) return without_gaps(rows);
  try {
    if (!is_sampled_) return by_blocks(rows);
  } catch (const Unsuitable&) {
    // Too wide to be exact, or too rough for quadrature.
  }
  return by_weighting(question_, piece_, rows);
}

// One family, with all its parents observed.
Findings PieceSolver::without_gaps(Rows rows) const {
  const Node node = piece_.families[0];
  const Conditional& conditional = *question_.network.conditional(node);
  Batch batch(conditional.family(), rows.size());
  gather(question_.rows, rows, piece_.given, question_.network, batch);
  Findings findings{std::vector<double>(rows.size())};
  if (!piece_.leaves.empty()) {
    write_answers(question_, node, rows, given_parents(conditional, batch));
    return findings;
  }
  conditional.log_density(batch, findings.log_likelihood);
  if (question_.is_wanted[node]) {
    for (const std::size_t row : rows) batch.weights.push_back(question_.weights[row]);
    findings.completed.emplace_back(node, std::move(batch));
  }
  return findings;
}

Findings PieceSolver::by_blocks(Rows rows) const {
  Findings findings{std::vector<double>(rows.size())};
  std::vector<CaseFindings> found;
  for (const BlockOverRows& block : blocks_) {
    found.push_back(block.solve(rows));
    if (!block.is_exact()) findings.quality.method = Method::quadrature;
  }
  std::vector<std::vector<double>> shares{std::vector(rows.size(), 1.0)};
  if (partition_.rest.empty() && blocks_.size() == 1 && blocks_[0].block().switches.empty()) {
    findings.log_likelihood = found[0].log_mass;
  } else {
    shares = sum_out_discrete(rows, found, findings);
  }
  for (std::size_t index = 0; index < shares.size(); ++index) {
    collect(question_, rows, std::move(found[index]), shares[index], findings);
  }
  return findings;
}

// Returns the shares of each block's cases, unless nothing needs them.
std::vector<std::vector<double>> PieceSolver::sum_out_discrete(Rows rows,
                                                               std::span<const CaseFindings> blocks,
                                                               Findings& findings) const {
  std::vector<std::vector<double>> log_masses;
  for (const CaseFindings& block : blocks) log_masses.push_back(block.log_mass);
  // A model can have thousands of pieces, so none may cost a pass over it.
  const Excerpt excerpt(question_.network, sorted_set(joined(piece_.given, piece_.families)),
                        partition_.rest);
  const DiscreteRemainder remainder(excerpt.network(), discrete_side(partition_, excerpt),
                                    std::move(log_masses));
  const Network& network = remainder.network;
  Batch batch(network.variables(joined(excerpt.inner(piece_.given), remainder.stand_ins)), rows.size());
  for (const Node node : piece_.given)
    copy_cells(question_.rows, node, rows, batch, network.variable(excerpt.inner(node)));
  for (const Node node : remainder.stand_ins)
    std::iota(batch.reals(node).begin(), batch.reals(node).end(), 0.0);
  for (const std::size_t row : rows) batch.weights.push_back(question_.weights[row]);

  Nodes targets = piece_.hidden;
  std::erase_if(targets, [&](Node node) {
    return question_.answers[node] == nullptr || !network.conditional(excerpt.inner(node));
  });
  const bool needs_shares = std::ranges::any_of(
      blocks, [](const CaseFindings& block) { return !block.clouds.empty() || !block.posteriors.empty(); });
  Nodes wanted = partition_.rest;
  std::erase_if(wanted, [&](Node node) { return !question_.is_wanted[node]; });

  const auto solver = make_exact_row_solver(question_.context);
  if (!targets.empty()) {
    std::vector<std::vector<double>> out;
    solver->posteriors(network, batch, excerpt.inner(targets), out, findings.log_likelihood);
    for (std::size_t i = 0; i < targets.size(); ++i) write_answers(question_, targets[i], rows, out[i]);
  }
  if (!needs_shares && wanted.empty()) {
    if (targets.empty()) solver->score(network, batch, findings.log_likelihood);
    return {};
  }
  Expectations expectations{membership(network.size(), joined(excerpt.inner(wanted), remainder.stand_ins))};
  solver->expect(network, batch, expectations, findings.log_likelihood);
  for (const Node node : wanted) {
    const Node inner = excerpt.inner(node);
    findings.counts.emplace_back(node, std::move(expectations.counts[inner]));
    for (const Batch& part : expectations.completed[inner]) {
      findings.completed.emplace_back(node, renumbered(part, network.conditional(inner)->family(),
                                                       question_.network.conditional(node)->family()));
    }
  }
  std::vector<std::vector<double>> shares;
  for (const Node node : remainder.stand_ins) {
    shares.push_back(case_shares(network.family(node), expectations.completed[node], batch.weights));
  }
  return shares;
}

}  // namespace bn::gaps
