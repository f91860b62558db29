#include "inference/exact/working.hpp"

#include <algorithm>
#include <utility>

#include "graph/node_sets.hpp"
#include "inference/exact/possibility.hpp"
#include "inference/exact/problem.hpp"
#include "inference/relevance.hpp"
#include "inference/supposition.hpp"
#include "support/error.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace exact {
namespace {

class Recorder {
 public:
  Recorder(const Query& query, NodeSpan families, NodeSpan kept, NodeSpan maximised)
      : problem_(query, families), plan_(problem_.plan), network_(query.network) {
    problem_.prepare({.kept = problem_.variables_of(kept),
                      .maximised = problem_.variables_of(maximised),
                      .is_traced = !maximised.empty(),
                      .shown_cells = most_cells_shown});
    problem_.run.execute_unscaled(problem_.inputs);
  }

  const Total& total() const { return problem_.run.total(); }

  Elimination record() && {
    positions_.assign(plan_.tables.size(), none);
    for (Index factor = 0; factor < problem_.factors.size(); ++factor) add_table(factor, origin_of(factor));
    // The plan multiplies two tables at a time; a step of the record is all that it does for one variable.
    std::vector<Plan::Step> pairs;
    for (const Plan::Step& step : plan_.steps) {
      if (step.kind == Plan::Step::Kind::load) continue;
      if (!pairs.empty() && pairs.back().bucket != step.bucket) add_step(std::exchange(pairs, {}));
      pairs.push_back(step);
    }
    add_step(pairs);
    record_.log_total = total().log();
    record_.total = static_cast<double>(total().mass);
    return std::move(record_);
  }

 private:
  Variable variable_at(Index axis) const {
    const Nodes& hidden = problem_.factors.hidden();
    const Node variable = plan_.order[axis];
    if (variable < hidden.size()) return network_.variable(hidden[variable]);
    return {none, fmt::format("part {}", variable - hidden.size() + 1),
            Domain::range(0, plan_.sizes[axis] - 1)};
  }

  std::vector<std::string> names_at(NodeSpan axes) const {
    std::vector<std::string> names;
    for (const Index axis : axes) names.push_back(variable_at(axis).name);
    return names;
  }

  std::string mention(Node node) const {
    if (!problem_.observed.has(node)) return name_source(network_.name(node));
    return network_.variable(node).with_value(problem_.observed.value(node, 0));
  }

  std::string origin_of(Index index) const {
    const Factor& factor = problem_.factors[index];
    if (factor.node == none) return "a condition";
    if (factor.source == Factor::Source::own) {
      const auto is_helper = [&](Node variable) { return variable >= problem_.factors.hidden().size(); };
      const bool is_cause = std::ranges::any_of(problem_.factors.scopes()[index], is_helper);
      return fmt::format("{}{}", is_cause ? "one cause of " : "the likelihood of ", mention(factor.node));
    }
    std::vector<std::string> parents;
    for (const Node parent : network_.graph().parents(factor.node)) parents.push_back(mention(parent));
    return fmt::format("P({}{}{})", mention(factor.node), parents.empty() ? "" : " | ", join(parents));
  }

  void add_table(Index table, std::string origin) {
    positions_[table] = static_cast<Index>(record_.tables.size());
    Elimination::Table& shown = record_.tables.emplace_back(Elimination::Table{std::move(origin)});
    for (const Index axis : plan_.axes_of(table)) shown.variables.push_back(variable_at(axis));
    shown.cells = plan_.tables[table].cells;
    const Run& run = problem_.run;
    for (std::size_t cell = 0;
         shown.cells <= most_cells_shown && cell < static_cast<std::size_t>(shown.cells); ++cell) {
      const Wide number = table == plan_.result ? Wide(run.output(table)[cell]) * run.total().mass
                                                : run.unscaled(table)[cell];
      shown.numbers.push_back(static_cast<double>(number));
      if (number.is_zero() || std::isnormal(shown.numbers.back())) continue;
      shown.numbers.clear();
      break;
    }
  }

  void add_step(const std::vector<Plan::Step>& pairs) {
    Elimination::Step& step = record_.steps.emplace_back();
    Nodes axes;
    for (const Plan::Step& pair : pairs) {
      for (const Index table : {pair.left, pair.right}) {
        if (positions_[table] == none) continue;
        step.inputs.push_back(positions_[table]);
        axes.append_range(plan_.axes_of(table));
      }
    }
    std::ranges::sort(step.inputs);
    const Plan::Step& largest = *std::ranges::max_element(pairs, {}, &Plan::Step::cells);
    step.eliminated = names_at(without(sorted_set(std::move(axes)), plan_.axes_of(pairs.back().out)));
    step.maximises = largest.kind == Plan::Step::Kind::max;
    step.product = names_at(sorted_set(joined(plan_.axes_of(largest.left), plan_.axes_of(largest.right))));
    step.product_cells = largest.cells;
    add_table(pairs.back().out, "");
  }

  Problem problem_;
  const Plan& plan_;
  const Network& network_;
  Elimination record_;
  std::vector<Index> positions_;  // by table of the plan
};

/// Fills in what is pruned, and returns the families that are left.
Nodes prune(const Query& query, NodeSpan targets, Working& working) {
  const Nodes families = bearing_families(query, targets);
  const Nodes separated = sorted_set(find_relevance(query, targets).separated);
  working.barren = query.network.names(without(all_nodes(query.network.size()), joined(families, separated)));
  working.separated = query.network.names(separated);
  return families;
}

void add_divisor(const Query& query, NodeSpan families, Working& working) {
  Recorder recorder(query, families_of_evidence(query, families), {}, {});
  require_weight(query, recorder.total());
  Elimination evidence = std::move(recorder).record();
  if (evidence.factor_count() > 0) working.divisor = std::move(evidence);
}

}  // namespace
}  // namespace exact

Working joint_working(const Query& query, NodeSpan targets) {
  Working working;
  exact::Recorder recorder(query, exact::prune(query, targets, working), targets, {});
  exact::require_weight(query, recorder.total());
  working.main = std::move(recorder).record();
  return working;
}

Working probability_working(const Query& query, const Event& event) {
  Working working;
  const Nodes families = exact::prune(query, evidence_nodes({event}), working);
  const Supposition supposed = suppose(query, event);
  if (supposed.is_contradiction)
    fail("the event contradicts the evidence, so it has probability 0 with no working");
  working.main = exact::Recorder(supposed.query, families, {}, {}).record();
  exact::add_divisor(query, families, working);
  return working;
}

Working most_probable_working(const Query& query, NodeSpan targets) {
  Working working;
  const Nodes families = exact::prune(query, targets, working);
  working.main = exact::Recorder(query, families, {}, targets).record();
  exact::add_divisor(query, families, working);
  return working;
}

}  // namespace bn
