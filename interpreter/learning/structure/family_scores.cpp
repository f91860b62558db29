#include "learning/structure/family_scores.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "graph/node_sets.hpp"
#include "network/conditionals/table.hpp"
#include "support/error.hpp"

namespace bn {

FamilyScores::FamilyScores(const Columns& columns, const Context& context, Criterion criterion,
                           double prior_rows)
    : columns_(columns),
      context_(context),
      sums_(columns, criterion == Criterion::bdeu ? std::optional(prior_rows) : std::nullopt, context),
      regressions_(columns, context) {
  if (criterion == Criterion::aic) cost_per_parameter_ = 1;
  if (criterion == Criterion::bic) {
    cost_per_parameter_ = std::log(static_cast<double>(columns.rows()) * columns.row_weight()) / 2;
  }
  for (const Variable& variable : columns.variables()) {
    if (criterion == Criterion::bdeu && !variable.domain->is_discrete()) {
      throw Error(fmt::format("BDeu scores discrete variables only, and {} is not discrete", variable.name),
                  "use score = bic or score = aic");
    }
  }
  for (Node column = 0; column < columns.size(); ++column) {
    entropies_.push_back(columns.is_discrete(column) ? -fit(column, {}).log_likelihood : 0);
  }
}

double FamilyScores::table_parameters(Node child, NodeSpan parents) const {
  return columns_.settings(parents) * static_cast<double>(columns_.levels(child) - 1);
}

FamilyFit FamilyScores::fit(Node child, const Nodes& parents) const {
  if (!columns_.is_discrete(child)) return regressions_.gaussian(child, parents);
  if (!columns_.are_discrete(parents)) return regressions_.logistic(child, parents);
  return {sums_.of(with_member(parents, child)) - sums_.of(parents), table_parameters(child, parents)};
}

FamilyFit FamilyScores::fit_with(Node child, const Nodes& parents, Node added) const {
  const Nodes family = with_member(parents, child), more = with_member(parents, added);
  if (!columns_.is_discrete(child) || !columns_.are_discrete(more)) return fit(child, more);
  return {sums_.of(family, added) - sums_.of(parents, added), table_parameters(child, more)};
}

double FamilyScores::score(Node child, const Nodes& parents) const {
  const FamilyFit family = fit(child, parents);
  return family.is_fluke ? -INFINITY : family.log_likelihood - penalty(family.parameters);
}

double FamilyScores::score(const ParentSets& graph) const {
  double total = 0;
  for (Node child = 0; child < graph.size(); ++child) total += score(child, graph[child]);
  return total;
}

std::vector<double> FamilyScores::additions(Node child, const Nodes& parents, const EdgeRules& rules) const {
  std::vector<double> result(columns_.size(), -INFINITY);
  if (parents.size() >= rules.most_parents) return result;
  const bool is_table = columns_.is_discrete(child) && columns_.are_discrete(parents);
  const FamilyFit now = is_table ? fit(child, parents) : FamilyFit{};
  const auto wider = [&](Node added) { return now.parameters * static_cast<double>(columns_.levels(added)); };
  Nodes counted;
  counted.reserve(columns_.size());
  for (Node added = 0; added < columns_.size(); ++added) {
    if (!rules.allows(added, child) || contains(parents, added)) continue;
    if (!is_table || !columns_.is_discrete(added)) {
      result[added] = score(child, with_member(parents, added));
      continue;
    }
    // The gain is rows * I(child; added | parents), which neither H(child | parents) nor H(added) can pass.
    const double most_gain = std::min(-now.log_likelihood, entropies_[added]) + score_tolerance;
    if (penalty(wider(added) - now.parameters) <= most_gain && 2 * wider(added) <= max_table_cells) {
      counted.push_back(added);
    }
  }
  if (counted.empty()) return result;
  const auto joint = sums_.with_each(with_member(parents, child), counted);
  const auto margin = sums_.with_each(parents, counted);
  for (const Node added : counted) result[added] = (*joint)[added] - (*margin)[added] - penalty(wider(added));
  return result;
}

std::vector<std::vector<double>> FamilyScores::every_family(const EdgeRules& rules) const {
  const Nodes all = all_nodes(columns_.size());
  Nodes discrete;
  std::vector<std::size_t> bit(all.size());
  // A table whose penalty alone is worse than the score with the kept parents cannot be the best.
  double most_cells = 0;
  for (const Node column : all) {
    if (!columns_.is_discrete(column)) continue;
    bit[column] = std::size_t{1} << discrete.size();
    discrete.push_back(column);
    const auto levels = static_cast<double>(columns_.levels(column));
    const double parameters = -score(column, rules.kept[column]) / cost_per_parameter_ + 1;
    most_cells = std::max(most_cells, levels > 1 ? parameters * levels / (levels - 1) : 1);
  }
  const std::vector<double> sums = sums_.of_subsets(discrete, std::min(most_cells, max_table_cells),
                                                    std::min(rules.most_parents, all.size()) + 1);

  std::vector<std::vector<double>> result(all.size());
  parallel_for(context_, all.size(), [&](std::size_t index, std::size_t) {
    context_.progress("scoring every family", static_cast<double>(index) / static_cast<double>(all.size()));
    const Node child = all[index];
    const Nodes others = without_member(all, child);
    std::size_t kept = 0, forbidden = 0;
    for (std::size_t i = 0; i < others.size(); ++i) {
      kept |= std::size_t{rules.keeps(others[i], child)} << i;
      forbidden |= std::size_t{!rules.allows(others[i], child)} << i;
    }
    result[child].assign(std::size_t{1} << others.size(), -INFINITY);
    for (std::size_t chosen = 0; chosen < result[child].size(); ++chosen) {
      const auto size = static_cast<std::size_t>(std::popcount(chosen));
      if ((chosen & (kept | forbidden)) != kept || size > rules.most_parents) continue;
      context_.check();
      const Nodes parents = chosen_members(chosen, others);
      if (chosen == kept || !columns_.is_discrete(child) || !columns_.are_discrete(parents)) {
        result[child][chosen] = score(child, parents);
        continue;
      }
      std::size_t set = 0;
      for (const Node parent : parents) set |= bit[parent];
      const double likelihood = sums[set | bit[child]] - sums[set];
      if (std::isnan(likelihood)) continue;
      result[child][chosen] = likelihood - penalty(table_parameters(child, parents));
    }
  });
  return result;
}

}  // namespace bn
