#include "inference/information.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

#include "graph/node_sets.hpp"
#include "inference/batches.hpp"
#include "inference/exact/exact_solver.hpp"
#include "inference/real_information.hpp"
#include "inference/relevance.hpp"
#include "support/error.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

/// Exact inference only adds and multiplies positive numbers, so each cell is right to far better than this.
constexpr double relative_tolerance = 1e-10;
constexpr double cells_worth_splitting = 1 << 16;

/// Each term of a chain is a question of its own, so the time goes with the terms times the model's size.
constexpr std::size_t most_chain_work = std::size_t{5000} * 5000;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

bool has_real(const Query& query, NodeSpan nodes) {
  return std::ranges::any_of(nodes,
                             [&](Node node) { return query.network.domain(node).is_stored_as_real(); });
}

/// With the products that lead to it, and a score for each cell.
bool can_hold_joint(const Query& query, double cells) {
  return query.context.fits(4 * sizeof(double) * cells);
}

std::size_t cells_of(const Query& query, NodeSpan nodes) {
  for (const Node node : nodes) {
    const Domain& domain = query.network.domain(node);
    if (!domain.is_known()) query.network.usable_conditional(node);
    if (!domain.is_discrete()) {
      throw Unsuitable(
          fmt::format("this needs states for {}, which has none", name_source(query.network.name(node))));
    }
  }
  const double cells = count_settings(query.network, nodes);
  query.context.require_memory(cells * sizeof(double), "the table of these variables");
  return static_cast<std::size_t>(cells);
}

double sum_of(std::span<const double> cells) { return std::accumulate(cells.begin(), cells.end(), 0.0); }

/// The mean of a score over a joint's cells. A sampled joint gets the delta method's standard error.
Estimate mean_score(const Joint& joint, std::span<const double> scores) {
  double mean = 0, square = 0;
  for (std::size_t cell = 0; cell < scores.size(); ++cell) {
    mean += joint.p[cell] * scores[cell];
    square += joint.p[cell] * scores[cell] * scores[cell];
  }
  const double samples = joint.how.effective_samples;
  const double error = samples > 0 ? std::sqrt(std::max(0.0, square - mean * mean) / samples) : 0;
  return {.value = std::max(0.0, mean), .error = error, .how = joint.how};
}

/// For each cell of a table over (given, x, y), log2 of P(x, y | given) / P(x | given) P(y | given). Returns
/// whether every cell is that product, up to rounding.
bool pointwise_information(std::span<const double> table, std::size_t x_cells, std::size_t y_cells,
                           std::span<double> scores) {
  bool independent = true;
  std::vector<double> y_sums(y_cells);
  for (std::size_t start = 0; start < table.size(); start += x_cells * y_cells) {
    const auto block = table.subspan(start, x_cells * y_cells);
    const double total = sum_of(block);
    if (!(total > 0)) continue;
    std::ranges::fill(y_sums, 0);
    for (std::size_t cell = 0; cell < block.size(); ++cell) y_sums[cell % y_cells] += block[cell];
    for (std::size_t x = 0; x < x_cells; ++x) {
      const auto row = block.subspan(x * y_cells, y_cells);
      const double x_sum = sum_of(row);
      for (std::size_t y = 0; y < y_cells && x_sum > 0; ++y) {
        const double found = row[y] / x_sum, expected = y_sums[y] / total;
        // A cell too small for a double to hold proves nothing.
        const double slack = relative_tolerance * expected + std::numeric_limits<double>::min() / x_sum;
        if (std::abs(found - expected) <= slack) continue;
        independent = false;
        if (found > 0) scores[start + x * y_cells + y] = std::log2(found / expected);
      }
    }
  }
  return independent;
}

Nodes unobserved_among(const Query& query, NodeSpan given) {
  Nodes nodes(given.begin(), given.end());
  for (const Observation& observation : query.evidence.values) std::erase(nodes, observation.node);
  return nodes;
}

/// The given variables that have no distribution of their own, so that each setting is a question apart.
Nodes inputs_among(const Query& query, NodeSpan given) {
  Nodes inputs = unobserved_among(query, given);
  std::erase_if(inputs, [&](Node node) { return query.network.conditional(node) != nullptr; });
  return inputs;
}

/// The joint of `nodes`, in which each setting of `inputs` is taken as given and has the same weight.
Joint joint_for_each_input(Solver& solver, const Query& query, NodeSpan nodes, NodeSpan inputs) {
  if (inputs.empty()) return solver.joint(query, nodes);
  Joint whole{.variables = Nodes(nodes.begin(), nodes.end()),
              .p = std::vector<double>(cells_of(query, nodes))};
  const Nodes others = without(nodes, inputs);
  const std::vector<Variable> fixed = query.network.variables(inputs), free = query.network.variables(others);
  const auto offset = [&](NodeSpan some, std::span<const State> states) {
    std::size_t cell = 0, next = 0;
    for (const Node node : nodes) {
      cell *= query.network.domain(node).size();
      if (next < some.size() && some[next] == node) cell += states[next++];
    }
    return cell;
  };
  std::optional<ImpossibleEvidence> refusal;
  std::vector<State> setting(inputs.size()), rest(others.size());
  do {
    query.context.check();
    Query one = query;
    for (std::size_t i = 0; i < inputs.size(); ++i)
      one.evidence.values.push_back({inputs[i], 1.0 * setting[i]});
    try {
      const Joint part = solver.joint(one, others);
      if (part.how.method != Method::exact || !part.how.remark.empty()) whole.how = part.how;
      if (!part.error.empty()) whole.error.resize(whole.p.size());
      const std::size_t base = offset(inputs, setting);
      for (std::size_t cell = 0; cell < part.p.size(); ++cell, next_setting(rest, free)) {
        whole.p[base + offset(others, rest)] = part.p[cell];
        if (!part.error.empty()) whole.error[base + offset(others, rest)] = part.error[cell];
      }
    } catch (const ImpossibleEvidence& reason) {
      refusal = reason;
    }
  } while (next_setting(setting, fixed));
  if (refusal && sum_of(whole.p) == 0) throw ImpossibleEvidence(*refusal);
  return whole;
}

/// H(own | given) from their joint. The sets do not overlap.
Estimate joint_entropy(Solver& solver, const Query& query, NodeSpan own, NodeSpan given) {
  const std::size_t width = cells_of(query, own);
  cells_of(query, given);
  const Joint joint = solver.joint(query, joined(given, own));
  std::vector<double> scores(joint.p.size());
  for (std::size_t start = 0; start < scores.size(); start += width) {
    const double total = sum_of(std::span(joint.p).subspan(start, width));
    for (std::size_t cell = start; cell < start + width; ++cell) {
      if (joint.p[cell] > 0) scores[cell] = -std::log2(joint.p[cell] / total);
    }
  }
  return mean_score(joint, scores);
}

/// I(x; y | given) likewise.
Estimate joint_information(Solver& solver, const Query& query, NodeSpan x, NodeSpan y, NodeSpan given) {
  const std::size_t x_cells = cells_of(query, x), y_cells = cells_of(query, y);
  cells_of(query, given);
  const Joint joint = solver.joint(query, joined(given, joined(x, y)));
  std::vector<double> scores(joint.p.size());
  pointwise_information(joint.p, x_cells, y_cells, scores);
  return mean_score(joint, scores);
}

/// A term of the chain rule: H(node | given).
struct Link {
  Node node;
  Nodes given;
};

/// H(own | given) is the sum of H(each | given, those before it), and each needs only the ones that bear on
/// it. Empty unless those tables are smaller than the joint, and fit in memory.
std::vector<Link> chain_of(const Query& query, NodeSpan own, NodeSpan given) {
  const Dag& graph = query.network.graph();
  if (own.size() * graph.size() > most_chain_work) return {};
  const Nodes in_conditions = evidence_nodes({{{}, query.evidence.conditions}});
  Query with_earlier = query;
  std::vector<bool> is_earlier(graph.size());
  const auto pass = [&](Node node) {
    is_earlier[node] = true;
    with_earlier.evidence.values.push_back({node, 0});
  };
  std::ranges::for_each(unobserved_among(query, given), pass);
  std::vector<Link> chain;
  double cells_left = count_settings(query.network, own) * count_settings(query.network, given);
  for (const Node node : common(graph.with_ancestors(own), own)) {
    query.context.check();
    Nodes bearing = in_conditions;
    for (const Node child : find_relevance(with_earlier, {&node, 1}).bearing) {
      bearing.push_back(child);
      bearing.append_range(graph.parents(child));
    }
    std::erase_if(bearing, [&](Node other) { return !is_earlier[other]; });
    chain.push_back({node, sorted_set(std::move(bearing))});
    const double cells =
        count_settings(query.network, chain.back().given) * count_settings(query.network, {&node, 1});
    cells_left -= cells;
    if (cells_left <= 0 || !can_hold_joint(query, cells)) return {};
    pass(node);
  }
  return chain;
}

/// Errors are added, since the terms may share their samples.
void add(Estimate& sum, const Estimate& term, double sign = 1) {
  sum.value += sign * term.value;
  sum.error += term.error;
  if (term.how.method != Method::exact) sum.how = term.how;
}

Estimate chain_entropy(Solver& solver, const Query& query, std::span<const Link> chain) {
  Estimate sum;
  for (const auto& [node, given] : chain) add(sum, joint_entropy(solver, query, {&node, 1}, given));
  return sum;
}

/// I(x; y | given) = H(x | given) - H(x | y, given), where both have chains. The sets do not overlap.
std::optional<Estimate> chain_information(Solver& solver, const Query& query, NodeSpan x, NodeSpan y,
                                          NodeSpan given) {
  const std::vector<Link> before = chain_of(query, x, given), after = chain_of(query, x, joined(given, y));
  if (before.empty() || after.empty()) return {};
  Estimate information;
  for (std::size_t i = 0; i < before.size(); ++i) {
    // Equal terms cancel, but one is worked out so that impossible evidence is refused.
    if (i > 0 && before[i].given == after[i].given) continue;
    add(information, chain_entropy(solver, query, {&before[i], 1}));
    add(information, chain_entropy(solver, query, {&after[i], 1}), -1);
  }
  information.value = std::max(0.0, information.value);
  return information;
}

}  // namespace

Joint conditional_table(Solver& solver, const Query& query, NodeSpan targets, NodeSpan given) {
  const std::size_t width = cells_of(query, targets);
  cells_of(query, given);
  Joint table = joint_for_each_input(solver, query, joined(given, targets), inputs_among(query, given));
  if (table.how.remark == tiny_cells_remark) {
    // A setting too rare for a double still has its row.
    table = joint_for_each_input(solver, query, table.variables, unobserved_among(query, given));
  }
  for (std::size_t start = 0; start < table.p.size(); start += width) {
    const auto row = std::span(table.p).subspan(start, width);
    const double total = sum_of(row);
    for (double& p : row) p = total > 0 ? p / total : not_a_number;
    if (table.error.empty()) continue;
    // The delta method for a cell over its row's sum.
    const auto errors = std::span(table.error).subspan(start, width);
    const double squares = std::inner_product(errors.begin(), errors.end(), errors.begin(), 0.0);
    for (std::size_t i = 0; i < width; ++i) {
      const double own = errors[i] * errors[i], p = row[i];
      errors[i] = std::sqrt((1 - p) * (1 - p) * own + p * p * std::max(0.0, squares - own)) / total;
    }
  }
  return table;
}

Estimate entropy(Solver& solver, const Query& query, NodeSpan x, NodeSpan given) {
  if (has_real(query, joined(x, given))) return real_entropy(solver, query, x, given);
  const Nodes context = sorted_set({given.begin(), given.end()}), own = sorted_set(without(x, given));
  const double cells = count_settings(query.network, joined(context, own));
  if (cells > cells_worth_splitting || !can_hold_joint(query, cells)) {
    if (const auto chain = chain_of(query, own, context); !chain.empty())
      return chain_entropy(solver, query, chain);
  }
  return joint_entropy(solver, query, own, context);
}

Estimate mutual_information(Solver& solver, const Query& query, NodeSpan x, NodeSpan y, NodeSpan given) {
  if (has_real(query, joined(joined(x, y), given)))
    return real_mutual_information(solver, query, x, y, given);
  const Nodes own_x = sorted_set(without(x, given)), only_x = without(own_x, y),
              shared = without(own_x, only_x);
  const Nodes only_y = sorted_set(without(y, joined(given, x))),
              context = joined(sorted_set({given.begin(), given.end()}), shared);
  const bool fits =
      can_hold_joint(query, count_settings(query.network, joined(context, joined(only_x, only_y))));
  std::optional<Estimate> information;
  if (!fits) information = chain_information(solver, query, only_x, only_y, context);
  if (!fits && !information) information = chain_information(solver, query, only_y, only_x, context);
  if (!information) information = joint_information(solver, query, only_x, only_y, context);
  // I(S, X; S, Y | Z) = H(S | Z) + I(X; Y | S, Z).
  if (!shared.empty()) add(*information, entropy(solver, query, shared, given));
  return *information;
}

Dependence dependence(Solver& solver, const Query& query, NodeSpan x, NodeSpan y, NodeSpan given) {
  if (has_real(query, joined(joined(x, y), given))) return real_dependence(query, x, y, given);
  Query exact = query;
  exact.method = Method::exact;
  const Nodes own_x = sorted_set(without(x, given)), own_y = sorted_set(without(y, given)),
              context = sorted_set({given.begin(), given.end()});
  if (without(own_x, own_y).size() != own_x.size()) {
    const double bits = mutual_information(solver, exact, x, y, given).value;
    return {bits == 0, bits};
  }
  const std::size_t x_cells = cells_of(query, own_x), y_cells = cells_of(query, own_y);
  cells_of(query, context);
  const Joint joint = joint_for_each_input(solver, exact, joined(context, joined(own_x, own_y)),
                                           inputs_among(query, context));
  std::vector<double> scores(joint.p.size());
  bool independent = pointwise_information(joint.p, x_cells, y_cells, scores);
  const double bits = mean_score(joint, scores).value / sum_of(joint.p);
  if (independent && joint.how.remark == tiny_cells_remark) {
    const Joint apart =
        joint_for_each_input(solver, exact, joint.variables, unobserved_among(query, context));
    independent = pointwise_information(apart.p, x_cells, y_cells, scores);
  }
  return {independent, bits};
}

}  // namespace bn
