#include "network/conditionals/scalar.hpp"

#include <algorithm>

#include "network/expression_degree.hpp"

namespace bn {

bool ScalarFamily::is_affine_in(NodeSpan hidden) const {
  if (hidden.empty()) return true;
  Nodes sorted(hidden.begin(), hidden.end());
  std::ranges::sort(sorted);
  for (std::size_t i = 0; i < arguments().size(); ++i) {
    if (polynomial_degree(arguments()[i].expression, sorted) > (i == 0 ? 1 : 0)) return false;
  }
  return true;
}

void ScalarFamily::affine_terms(const Batch& batch, NodeSpan hidden, std::span<double> out) const {
  const std::size_t stride = 2 + hidden.size();
  std::fill_n(out.begin(), stride * batch.rows(), 0.0);
  for (Evaluation block = evaluation(batch); block.next();) {
    check(block, batch);
    double* const terms = out.data() + block.first() * stride;
    for (std::size_t row = 0; row < block.rows(); ++row) {
      if (arguments().size() > 1) terms[row * stride] = block.values(1)[row];
      terms[row * stride + 1] = block.values(0)[row];
    }
    if (hidden.empty()) continue;
    std::fill_n(block.derivatives(0), block.rows(), 1.0);
    block.add_slopes(hidden, terms + 2, stride);
  }
}

Parts scalar_parts(const Recipe& recipe, Family family, std::span<const Role> roles) {
  const auto given = match_arguments(recipe, roles);
  bool form_alone = true;
  for (std::size_t i = 0; i < roles.size(); ++i) {
    if (given[i] != nullptr && roles[i].bounds != Bounds::trials) form_alone = false;
  }
  PartsBuilder builder(recipe, std::move(family), form_alone);
  for (std::size_t i = 0; i < roles.size(); ++i) builder.add(roles[i], given[i]);
  return std::move(builder).finish();
}

}  // namespace bn
