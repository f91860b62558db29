#include "inference/continuous/gaussian_plan.hpp"

#include <algorithm>
#include <numeric>

namespace bn {
namespace {

using Indices = GaussianPlan::Indices;
using Clique = GaussianPlan::Clique;

std::span<const std::uint32_t> handed_on(const Clique& clique) {
  return std::span(clique.unknowns).subspan(clique.own);
}

/// Symbolic elimination, with unknowns named by their steps. A step joins a child's clique where it would
/// have just the unknowns that the child hands on.
std::vector<Clique> find_cliques(const std::vector<Indices>& scopes, std::size_t steps) {
  std::vector<Indices> equations_at(steps), children_at(steps);
  for (std::uint32_t index = 0; index < scopes.size(); ++index) {
    equations_at[std::ranges::min(scopes[index])].push_back(index);
  }
  std::vector<Clique> cliques;
  Indices members, seen_at(steps, UINT32_MAX);
  for (std::uint32_t step = 0; step < steps; ++step) {
    members.clear();
    const auto include = [&](std::span<const std::uint32_t> scope) {
      for (const std::uint32_t member : scope) {
        if (seen_at[member] != step) members.push_back(member);
        seen_at[member] = step;
      }
    };
    for (const std::uint32_t equation : equations_at[step]) include(scopes[equation]);
    for (const std::uint32_t child : children_at[step]) include(handed_on(cliques[child]));
    const auto same = std::ranges::find(children_at[step], members.size(), [&](std::uint32_t child) {
      return handed_on(cliques[child]).size();
    });
    const auto home = same != children_at[step].end() ? *same : static_cast<std::uint32_t>(cliques.size());
    if (home == cliques.size()) {
      std::ranges::sort(members);
      cliques.push_back({members});
    }
    Clique& clique = cliques[home];
    ++clique.own;
    clique.equations.append_range(equations_at[step]);
    if (!handed_on(clique).empty()) children_at[handed_on(clique)[0]].push_back(home);
  }
  std::ranges::sort(cliques, {}, [](const Clique& clique) { return clique.unknowns[clique.own - 1]; });
  return cliques;
}

Indices columns_in(const Clique& clique, std::span<const std::uint32_t> steps) {
  Indices columns;
  for (const std::uint32_t step : steps) {
    columns.push_back(static_cast<std::uint32_t>(std::ranges::lower_bound(clique.unknowns, step) -
                                                 clique.unknowns.begin()));
  }
  return columns;
}

}  // namespace

GaussianPlan::GaussianPlan(std::vector<Indices> scopes, std::span<const std::uint32_t> order)
    : unknowns(order.size()) {
  Indices step_of(unknowns), clique_of(unknowns);
  for (std::uint32_t step = 0; step < unknowns; ++step) step_of[order[step]] = step;
  for (Indices& scope : scopes) {
    equations.push_back({scope, numbers});
    numbers += 2 + scope.size();
    for (std::uint32_t& unknown : scope) unknown = step_of[unknown];
  }
  cliques = find_cliques(scopes, unknowns);
  for (std::uint32_t index = 0; index < cliques.size(); ++index) {
    for (std::size_t i = 0; i < cliques[index].own; ++i) clique_of[cliques[index].unknowns[i]] = index;
  }
  for (std::uint32_t index = 0; index < cliques.size(); ++index) {
    Clique& clique = cliques[index];
    for (const std::uint32_t equation : clique.equations) {
      equations[equation].clique = index;
      equations[equation].columns = columns_in(clique, scopes[equation]);
    }
    if (!handed_on(clique).empty()) {
      clique.parent = clique_of[handed_on(clique)[0]];
      clique.parent_columns = columns_in(cliques[clique.parent], handed_on(clique));
    }
    const auto size = static_cast<double>(clique.unknowns.size());
    bytes += 16 * size * (size + 1) + 128;
    operations += size * size * (size + static_cast<double>(clique.equations.size())) + 50;
    for (std::uint32_t& step : clique.unknowns) step = order[step];
  }
}

}  // namespace bn
