#include "learning/structure/structural_em.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/node_sets.hpp"
#include "inference/rows.hpp"
#include "learning/estimate.hpp"
#include "network/distributions.hpp"
#include "network/network.hpp"
#include "support/error.hpp"

namespace bn {
namespace {

constexpr std::size_t most_rounds = 30;

/// Draws are noisy, so one round without a gain is not yet the end.
constexpr std::size_t most_idle_rounds = 3;

/// A short file is completed several times over, so that the draws average out.
constexpr std::size_t wanted_rows = 10'000, most_copies = 10;

/// Several copies of the rows, whose empty cells are filled again and again.
class Completion {
 public:
  Completion(const std::vector<Variable>& variables, const Batch& rows, std::uint64_t seed)
      : copies_(std::clamp<std::size_t>(wanted_rows / rows.rows(), 1, most_copies)),
        gaps_(variables.size()),
        random_(seed, 0, 2) {
    for (const Variable& variable : variables) edgeless_.add_variable(variable.name, variable.domain);
    std::vector<std::size_t> chosen(rows.rows() * copies_);
    for (std::size_t row = 0; row < chosen.size(); ++row) chosen[row] = row % rows.rows();
    given_ = copy_rows(rows, variables, edgeless_.variables(), std::span(chosen).first(rows.rows()));
    filled_ = given_.select(chosen);
    for (Node node = 0; node < variables.size(); ++node) fill_from_own_column(node);
  }

  const Batch& given() const { return given_; }
  Columns columns() const { return {edgeless_.variables(), filled_, 1 / static_cast<double>(copies_)}; }

  Network fit(const ParentSets& graph, const Context& context) const {
    std::vector<ConditionalPtr> conditionals(graph.size());
    parallel_for(context, graph.size(), [&](std::size_t node, std::size_t) {
      const Training training{default_conditional(edgeless_.family(Node(node), graph[node])), {&filled_, 1}};
      // A little smoothing keeps one round's draws from ruling a state out for good.
      const EstimateOptions options{.smoothing = 0.1 * static_cast<double>(copies_)};
      conditionals[node] = estimate({&training, 1}, {}, options, context).conditionals[0];
    });
    Network network = edgeless_;
    for (ConditionalPtr& conditional : conditionals) network.set_conditional(std::move(conditional));
    return network;
  }

  /// By the chain rule: each cell is drawn given the row's cells so far. The discrete ones go first, after
  /// which a real cell's posterior is Gaussian, unless it has a discrete child.
  void redraw(const Network& network, RowSolver& solver) {
    Nodes order = all_nodes(network.size());
    std::ranges::stable_partition(order, [&](Node node) { return network.domain(node).is_discrete(); });
    for (const Node node : order) {
      for (const std::size_t row : gaps_[node]) filled_.set(node, row, std::nan(""));
    }
    for (const Node node : order) {
      const std::vector<std::size_t>& rows = gaps_[node];
      if (rows.empty()) continue;
      std::vector<std::vector<double>> posteriors(1);
      std::vector<double> likelihoods(rows.size());
      solver.posteriors(network, filled_.select(rows), {&node, 1}, posteriors, likelihoods);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        filled_.set(node, rows[i], draw(network.domain(node), &posteriors[0][i], rows.size()));
      }
    }
  }

 private:
  void fill_from_own_column(Node node) {
    std::vector<double> seen;
    for (std::size_t row = 0; row < filled_.rows(); ++row) {
      const double value = filled_.value(node, row);
      std::isnan(value) ? gaps_[node].push_back(row) : seen.push_back(value);
    }
    if (seen.empty()) fail("the column {} has too few values to learn from", edgeless_.name(node));
    for (const std::size_t row : gaps_[node]) filled_.set(node, row, seen[random_.below(seen.size())]);
  }

  double draw(const Domain& domain, const double* posterior, std::size_t stride) {
    if (std::isnan(posterior[0])) fail("a row is too improbable for its empty cells to be estimated");
    if (!domain.is_discrete()) return posterior[0] + posterior[stride] * random_.normal();
    std::size_t state = 0;
    for (double left = random_.uniform(); state + 1 < domain.size(); ++state) {
      left -= posterior[state * stride];
      if (left < 0) break;
    }
    return static_cast<double>(state);
  }

  std::size_t copies_;
  Network edgeless_;
  Batch given_, filled_;
  std::vector<std::vector<std::size_t>> gaps_;  // by node, its empty rows
  Random random_;
};

}  // namespace

ScoredGraph structural_em(const std::vector<Variable>& variables, const Batch& rows,
                          const std::function<ScoredGraph(const Columns&)>& search, Criterion criterion,
                          std::uint64_t seed, const Context& context) {
  Completion completion(variables, rows, seed);
  const double cost = criterion == Criterion::aic ? 1 : std::log(rows.rows()) / 2;
  ScoredGraph best;
  double best_objective = 0;
  for (std::size_t round = 1, idle = 0;; ++round) {
    ScoredGraph found = search(completion.columns());
    const Network network = completion.fit(found.graph, context);
    const auto solver = make_row_solver(context, seed);
    std::vector<double> likelihoods(rows.rows());
    solver->score(network, completion.given(), likelihoods);
    const double objective = std::reduce(likelihoods.begin(), likelihoods.end()) - cost * found.parameters;
    idle = round == 1 || objective > best_objective + 1 ? 0 : idle + 1;
    if (round == 1 || objective > best_objective) {
      best_objective = objective;
      best = std::move(found);
      if (criterion != Criterion::bdeu) best.score = objective;
    }
    best.em_rounds = round;
    if (idle == most_idle_rounds || round == most_rounds) return best;
    completion.redraw(network, *solver);
  }
}

}  // namespace bn
