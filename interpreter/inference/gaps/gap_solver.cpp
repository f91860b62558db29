#include "inference/gaps/gap_solver.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "graph/node_sets.hpp"
#include "inference/batches.hpp"
#include "inference/gaps/decoder.hpp"
#include "inference/gaps/piece_solver.hpp"
#include "network/batch_rows.hpp"
#include "network/conditionals/table.hpp"

namespace bn::gaps {
namespace {

/// Small pieces' completed rows are joined into batches of about this many.
constexpr std::size_t completed_batch_rows = 8192;

constexpr std::size_t tasks_per_wave = 256;

/// Adds up findings, in an order that does not depend on the threads.
class Totals {
 public:
  Totals(const Question& question, std::span<double> log_likelihood)
      : question_(question), log_likelihood_(log_likelihood) {
    std::ranges::fill(log_likelihood, 0);
  }

  /// With no `rows`, the findings are of all.
  void add(Findings findings, Rows rows = {}) {
    for (std::size_t i = 0; i < findings.log_likelihood.size(); ++i) {
      log_likelihood_[rows.empty() ? i : rows[i]] += findings.log_likelihood[i];
    }
    quality.add(findings.quality);
    for (const auto& [node, cells] : findings.counts) add_counts(node, cells);
    for (auto& [node, batch] : findings.aligned) completed_[node].push_back(std::move(batch));
    for (auto& [node, batch] : findings.completed) {
      question_.network.conditional(node)->stored_table().empty() ? add_completed(node, std::move(batch))
                                                                  : count(node, batch);
    }
  }

  void move_into(Expectations& expectations) {
    expectations.counts.resize(question_.network.size());
    expectations.completed.resize(question_.network.size());
    for (Node node = 0; node < question_.network.size(); ++node) {
      if (!question_.is_wanted[node] || !question_.network.conditional(node)) continue;
      add_counts(node, expectations.counts[node]);
      expectations.counts[node] = std::move(counts_of(node));
      std::ranges::move(completed_[node], std::back_inserter(expectations.completed[node]));
    }
  }

  Quality quality;

 private:
  std::vector<double>& counts_of(Node node) {
    return counts_.try_emplace(node, question_.network.conditional(node)->stored_table().size())
        .first->second;
  }

  void add_counts(Node node, std::span<const double> cells) {
    std::vector<double>& counts = counts_of(node);
    std::ranges::transform(cells, counts, counts.begin(), std::plus<>());
  }

  void count(Node node, const Batch& batch) {
    std::vector<double>& counts = counts_of(node);
    const std::vector<std::uint32_t> settings =
        setting_numbers(question_.network.conditional(node)->family(), batch);
    const std::size_t width = question_.network.domain(node).size();
    const auto states = batch.states(node);
    for (std::size_t row = 0; row < batch.rows(); ++row)
      counts[settings[row] * width + states[row]] += batch.weights[row];
  }

  void add_completed(Node node, Batch batch) {
    batch = weighty_rows(std::move(batch));
    if (batch.rows() == 0) return;
    std::vector<Batch>& batches = completed_[node];
    if (batches.empty() || batches.back().rows() + batch.rows() > completed_batch_rows) {
      batches.push_back(std::move(batch));
    } else {
      append_rows(batches.back(), batch, members_of(question_.network.conditional(node)->family()), 0,
                  batch.rows());
    }
  }

  const Question& question_;
  std::span<double> log_likelihood_;
  std::map<Node, std::vector<double>> counts_;
  std::map<Node, std::vector<Batch>> completed_;
};

void solve_pieces(const Question& question, std::span<const Piece> pieces, Totals& totals) {
  std::vector<std::optional<PieceSolver>> solvers(pieces.size());
  parallel_for(question.context, pieces.size(),
               [&](std::size_t index, std::size_t) { solvers[index].emplace(question, pieces[index]); });
  std::vector<std::pair<const PieceSolver*, Rows>> tasks;
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    const std::size_t size = solvers[index]->rows_at_once();
    for (Rows rest = pieces[index].rows; !rest.empty(); rest = rest.subspan(tasks.back().second.size())) {
      tasks.emplace_back(&*solvers[index], rest.first(std::min(size, rest.size())));
    }
  }
  for (std::size_t first = 0; first < tasks.size(); first += tasks_per_wave) {
    std::vector<Findings> found(std::min(tasks_per_wave, tasks.size() - first));
    parallel_for(question.context, found.size(), [&](std::size_t index, std::size_t) {
      found[index] = tasks[first + index].first->solve(tasks[first + index].second);
    });
    for (std::size_t index = 0; index < found.size(); ++index)
      totals.add(std::move(found[index]), tasks[first + index].second);
  }
}

Totals solve(const Question& question, NodeSpan targets, std::span<double> log_likelihood) {
  Totals totals(question, log_likelihood);
  if (question.rows.rows() == 0) return totals;
  Nodes nodes = question.network.graph().with_ancestors(joined(question.rows.nodes(), targets));
  for (const Decoder& decoder : find_decoders(question, nodes)) {
    std::optional<Findings> findings = solve_decoder(question, decoder);
    if (!findings) continue;
    totals.add(*std::move(findings));
    nodes = without(nodes, joined(decoder.latent, decoder.outputs));
  }
  solve_pieces(question, find_pieces(question, nodes), totals);
  return totals;
}

class GapSolver final : public RowSolver {
 public:
  GapSolver(const Context& context, std::uint64_t seed) : context_(context), seed_(seed) {}

  void score(const Network& network, const Batch& rows, std::span<double> log_likelihood) override {
    quality_.add(solve(question_on(network, rows), {}, log_likelihood).quality);
  }

  void posteriors(const Network& network, const Batch& rows, NodeSpan targets,
                  std::vector<std::vector<double>>& out, std::span<double> log_likelihood) override {
    Question question = question_on(network, rows);
    out.resize(targets.size());
    for (std::size_t i = 0; i < targets.size(); ++i) {
      out[i] = as_certain(network.variable(targets[i]), rows);
      question.answers[targets[i]] = &out[i];
    }
    quality_.add(solve(question, targets, log_likelihood).quality);
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      if (log_likelihood[row] > -infinity) continue;
      for (std::vector<double>& answer : out) {
        for (std::size_t cell = row; cell < answer.size(); cell += rows.rows()) answer[cell] = std::nan("");
      }
    }
  }

  void expect(const Network& network, const Batch& rows, Expectations& expectations,
              std::span<double> log_likelihood) override {
    Question question = question_on(network, rows);
    question.is_wanted = expectations.wanted;
    question.is_wanted.resize(network.size());
    std::ranges::copy(rows.weights, question.weights.begin());
    Totals totals = solve(question, {}, log_likelihood);
    // The error that is reported is that of the scores.
    totals.quality.grid_error = 0;
    totals.quality.grid_rows = 0;
    quality_.add(totals.quality);
    if (std::ranges::count(log_likelihood, -infinity) == 0) return totals.move_into(expectations);
    // An impossible row's other pieces were counted before that was known.
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      if (log_likelihood[row] == -infinity) question.weights[row] = 0;
    }
    solve(question, {}, log_likelihood).move_into(expectations);
  }

  Provenance how() const override { return quality_.provenance(); }

 private:
  Question question_on(const Network& network, const Batch& rows) const {
    return {network,
            rows,
            context_,
            seed_,
            std::vector<bool>(network.size()),
            std::vector<std::vector<double>*>(network.size()),
            std::vector(rows.rows(), 1.0)};
  }

  const Context& context_;
  std::uint64_t seed_;
  Quality quality_;
};

}  // namespace
}  // namespace bn::gaps

namespace bn {

std::unique_ptr<RowSolver> make_gap_solver(const Context& context, std::uint64_t seed) {
  return std::make_unique<gaps::GapSolver>(context, seed);
}

}  // namespace bn
