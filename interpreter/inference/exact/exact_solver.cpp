#include "inference/exact/exact_solver.hpp"

#include <algorithm>
#include <cmath>

#include "inference/batches.hpp"
#include "inference/exact/marginals.hpp"
#include "inference/exact/possibility.hpp"
#include "inference/exact/problem.hpp"
#include "inference/relevance.hpp"
#include "inference/supposition.hpp"
#include "support/error.hpp"
#include "support/spelling.hpp"

namespace bn::exact {
namespace {

constexpr double largest_joint_for_moments = 4096;

void solve(Problem& problem, Goal goal) {
  problem.prepare(std::move(goal));
  require_weight(problem.query, problem.solve());
}

Total evidence_total(const Query& query, NodeSpan families) {
  Problem problem(query, families_of_evidence(query, families));
  solve(problem, {});
  return problem.run.total();
}

class ExactSolver final : public Solver {
 public:
  Joint joint(const Query& query, NodeSpan targets) override {
    Problem problem(query, bearing_families(query, targets));
    for (const Node target : targets) {
      if (!query.network.domain(target).is_discrete()) {
        throw Unsuitable(fmt::format("{} has no states to list", name_source(query.network.name(target))));
      }
    }
    query.context.require_memory(count_settings(query.network, targets) * sizeof(double),
                                 "the joint table of these variables");
    solve(problem, {.kept = problem.variables_of(targets)});
    const double* const result = problem.run.output(problem.plan.result);
    Joint joint{.variables = Nodes(targets.begin(), targets.end())};
    joint.p.assign(result, result + static_cast<std::size_t>(problem.plan.tables[problem.plan.result].cells));
    if (problem.run.has_tiny_cells()) joint.how.remark = tiny_cells_remark;
    // Each observed target adds an axis along which all mass is at its state.
    std::size_t block = 1;
    for (auto target = targets.rbegin(); target != targets.rend(); ++target) {
      const std::size_t size = query.network.domain(*target).size();
      if (problem.observed.has(*target)) {
        std::vector<double> spread(joint.p.size() * size);
        for (std::size_t start = 0; start < joint.p.size(); start += block) {
          std::copy_n(&joint.p[start], block,
                      &spread[start * size + problem.observed.states(*target)[0] * block]);
        }
        joint.p = std::move(spread);
      }
      block *= size;
    }
    return joint;
  }

  Marginals marginals(const Query& query, NodeSpan targets) override {
    return find_marginals(query, targets);
  }

  Estimate probability(const Query& query, const Event& event) override {
    const Nodes families = bearing_families(query, evidence_nodes({event}));
    const Supposition supposed = suppose(query, event);
    Problem both(supposed.query, families);
    both.prepare({});
    const Total total = evidence_total(query, families);
    Estimate estimate{.is_density = supposed.is_density};
    if (!supposed.is_contradiction && !both.solve().mass.is_zero()) estimate.value = both.run.total() / total;
    if (!estimate.is_density) estimate.value = std::min(1.0, estimate.value);
    return estimate;
  }

  Moments moments(const Query& query, const Expression& scalar) override {
    Problem problem(query, bearing_families(query, scalar.variables()));
    Moments moments;
    if (problem.formulas.settings(scalar) <= largest_joint_for_moments) {
      const auto [members, values] = problem.formulas.tabulate(scalar);
      solve(problem, {.kept = problem.variables_of(members)});
      const double* const p = problem.run.output(problem.plan.result);
      for (std::size_t i = 0; i < values.size(); ++i) moments.mean += p[i] > 0 ? p[i] * values[i] : 0;
      for (std::size_t i = 0; i < values.size(); ++i) {
        moments.variance += p[i] > 0 ? p[i] * (values[i] - moments.mean) * (values[i] - moments.mean) : 0;
      }
    } else {
      const Index first_term = problem.formulas.add_terms(scalar);
      problem.prepare({});
      const Run::Spread spread = problem.run.spread_of_sum(problem.inputs, first_term);
      require_weight(query, problem.run.total());
      moments = {spread.mean, spread.variance};
    }
    if (!std::isfinite(moments.mean))
      fail("{} is not a finite number for some possible states", scalar.source());
    return moments;
  }

  Assignment most_probable(const Query& query, NodeSpan targets) override {
    const Nodes families = bearing_families(query, targets);
    Problem problem(query, families);
    solve(problem, {.maximised = problem.variables_of(targets), .is_traced = true});
    std::vector<State> states(problem.factors.sizes().size());
    problem.run.trace(states, 1, nullptr);
    Assignment best{.p = {std::min(1.0, problem.run.total() / evidence_total(query, families))}};
    for (const Node target : targets) {
      const Node variable = problem.factors.variable_of(target);
      best.values.push_back(
          {target, variable == none ? problem.observed.value(target, 0) : states[variable]});
    }
    return best;
  }

  Sampler sampler(const Query& query) override {
    const Nodes barren = barren_to_draw(query);
    const Nodes ancestors = query.network.graph().with_ancestors(evidence_nodes(query.evidence));
    const auto problem = std::make_shared<Problem>(query, bearing_families(query, ancestors));
    solve(*problem, {.is_traced = true});
    return {[problem, barren](Batch& batch, std::size_t block) {
      const Query& query = problem->query;
      Random random(query.seed, block);
      problem->draw(batch, random);
      for (const auto& [node, value] : query.evidence.values) batch.fill(node, value);
      for (const Node node : barren) query.network.conditional(node)->sample(batch, random);
    }};
  }
};

}  // namespace
}  // namespace bn::exact

namespace bn {

std::unique_ptr<Solver> make_exact_solver() { return std::make_unique<exact::ExactSolver>(); }

}  // namespace bn
