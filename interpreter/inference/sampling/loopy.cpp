#include <algorithm>
#include <numeric>

#include "inference/sampling/belief_propagation.hpp"
#include "inference/sampling/possibility.hpp"
#include "inference/sampling/solvers.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn::sampling {
namespace {

constexpr std::size_t most_rounds = 300;

/// A joint takes a run for each setting of all its variables but the last.
constexpr double most_joint_runs = 1024;

const Provenance& by_loopy() {
  static const Provenance how{.method = Method::loopy};
  return how;
}

/// False where the beliefs are impossible.
bool settle(BeliefPropagation& beliefs) {
  const auto outcome = beliefs.run(most_rounds);
  if (outcome == BeliefPropagation::Outcome::unsettled) {
    throw Unsuitable(fmt::format("loopy belief propagation did not settle in {} rounds", most_rounds),
                     "try method = gibbs");
  }
  return outcome == BeliefPropagation::Outcome::settled;
}

/// The settled beliefs for a question's targets.
class Beliefs {
 public:
  Beliefs(const Query& query, NodeSpan targets)
      : posterior(relevant_posterior(query, targets)), beliefs_(posterior, query.context) {
    const Network& network = query.network;
    if (const Term* term = beliefs_.left_out()) {
      const Nodes hidden = posterior.hidden_among(term->nodes);
      const auto real =
          std::ranges::find_if(hidden, [&](Node node) { return !network.domain(node).is_discrete(); });
      if (real != hidden.end()) {
        throw Unsuitable(
            fmt::format("loopy belief propagation needs states for {}, which is hidden and not discrete",
                        name_source(network.name(*real))),
            "try method = gibbs");
      }
      throw Unsuitable(
          fmt::format("loopy belief propagation would need a table of {} cells at {}, and the limit is {}",
                      count_text(posterior.settings(hidden)), name_source(network.name(hidden.back())),
                      count_text(BeliefPropagation::most_cells)),
          "try method = gibbs");
    }
    require_possible(query, posterior);
    settle(beliefs_);
  }

  /// By the chain rule, with each variable clamped in turn. Observed variables may be among them.
  std::vector<double> joint(NodeSpan nodes) const {
    if (nodes.empty()) return {1};
    if (posterior.settings(nodes.first(nodes.size() - 1)) > most_joint_runs) {
      throw Unsuitable("that is too many variables at once for loopy belief propagation",
                       "try method = gibbs");
    }
    std::vector<double> p(static_cast<std::size_t>(posterior.settings(nodes)));
    fill(beliefs_, nodes, 1, p);
    const double total = std::reduce(p.begin(), p.end());
    if (total == 0)
      throw Unsuitable("loopy belief propagation found no possible setting", "try method = gibbs");
    for (double& cell : p) cell /= total;
    return p;
  }

  /// The mean and variance of a function of the nodes.
  Moments moments(NodeSpan nodes,
                  const std::function<void(const Batch&, std::span<double>)>& function) const {
    const Nodes hidden = posterior.hidden_among(nodes);
    const std::vector<double> p = joint(hidden);
    std::vector<double> values(p.size());
    function(posterior.every_setting(hidden, nodes), values);
    Moments moments{.how = by_loopy()};
    for (std::size_t i = 0; i < p.size(); ++i) moments.mean += p[i] > 0 ? p[i] * values[i] : 0;
    for (std::size_t i = 0; i < p.size(); ++i) {
      moments.variance += p[i] > 0 ? p[i] * std::pow(values[i] - moments.mean, 2) : 0;
    }
    return moments;
  }

  const Posterior posterior;

 private:
  void fill(const BeliefPropagation& beliefs, NodeSpan nodes, double chance, std::span<double> out) const {
    const Node node = nodes.front();
    std::vector<double> p(posterior.network().domain(node).size());
    if (posterior.is_hidden(node)) {
      p = beliefs.belief(node);
    } else {
      p[static_cast<State>(posterior.observed_value(node))] = 1;
    }
    const std::size_t run = out.size() / p.size();
    for (std::size_t state = 0; state < p.size(); ++state) {
      if (nodes.size() == 1 || p[state] == 0) {
        out[state * run] = chance * p[state];
        continue;
      }
      BeliefPropagation clamped = beliefs;
      clamped.clamp(node, static_cast<State>(state));
      if (settle(clamped)) fill(clamped, nodes.subspan(1), chance * p[state], out.subspan(state * run, run));
    }
  }

  BeliefPropagation beliefs_;
};

class Loopy final : public Solver {
 public:
  Joint joint(const Query& query, NodeSpan targets) override {
    return {.variables = {targets.begin(), targets.end()},
            .p = Beliefs(query, targets).joint(targets),
            .how = by_loopy()};
  }

  Marginals marginals(const Query& query, NodeSpan targets) override {
    const Beliefs beliefs(query, targets);
    Marginals result{.how = by_loopy()};
    for (const Node& node : targets) {
      result.variables.push_back(
          query.network.domain(node).is_discrete()
              ? Marginal{.node = node, .p = beliefs.joint({&node, 1})}
              : Marginal{.node = node, .mean = beliefs.posterior.observed_value(node)});
    }
    return result;
  }

  Estimate probability(const Query& query, const Event& event) override {
    const Nodes nodes = evidence_nodes({event});
    const Beliefs beliefs(query, nodes);
    const auto holds = std::bind_front(evaluate_event, std::cref(beliefs.posterior), event);
    return {.value = beliefs.moments(nodes, holds).mean, .how = by_loopy()};
  }

  Moments moments(const Query& query, const Expression& scalar) override {
    const Nodes nodes = scalar.variables();
    const Moments moments =
        Beliefs(query, nodes).moments(nodes, std::bind_front(&Expression::evaluate, scalar));
    if (!std::isfinite(moments.variance)) fail("{} is not a finite number in every setting", scalar.source());
    return moments;
  }
};

}  // namespace

std::unique_ptr<Solver> make_loopy_solver() { return std::make_unique<Loopy>(); }

}  // namespace bn::sampling
