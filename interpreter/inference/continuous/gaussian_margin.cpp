#include "inference/continuous/gaussian_margin.hpp"

#include "graph/node_sets.hpp"
#include "inference/continuous/conditions.hpp"
#include "inference/continuous/quadrature_block.hpp"
#include "network/distributions.hpp"

namespace bn {

std::optional<Nodes> GaussianMargin::find(const Network& whole, const Block& block,
                                          std::span<const Expression> watched) {
  if (count_random(whole, block.hidden) <= max_quadrature_dimensions || first_not_gaussian(whole, block))
    return std::nullopt;
  const Nodes hidden = sorted_set(block.hidden);
  Nodes mentioned = variables_in(watched);
  for (const Expression& condition : block.conditions) {
    if (!linear_equation(condition, hidden)) mentioned.append_range(condition.variables());
  }
  mentioned = common(hidden, mentioned);
  return mentioned.size() <= max_quadrature_dimensions ? std::optional(mentioned) : std::nullopt;
}

GaussianMargin::GaussianMargin(const Network& whole, const Block& large, NodeSpan nodes, const Batch& cases,
                               const Context& context)
    : network(variables_alone(whole)) {
  const GaussianBlock gaussian(whole, large, context);
  GaussianPosterior posterior(gaussian.plan(), context);
  posterior.solve(gaussian.equations(whole, cases));
  log_mass = posterior.log_mass();
  const std::vector<double> root = gaussian.covariance_root(posterior, nodes);

  Nodes errors;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    errors.push_back(add_internal_variable(network));
    const Recipe standard{"Normal", {{.value = Expression::constant(0)}, {.value = Expression::constant(1)}}};
    network.set_conditional(make_conditional(standard, network.family(errors[i])));
    Expression value = Expression::constant(posterior.mean()[gaussian.unknown(nodes[i])]);
    for (std::size_t j = 0; j <= i; ++j) {
      const Expression loading = Expression::constant(root[i * nodes.size() + j]);
      value = Expression::apply(
          "+", {value, Expression::apply("*", {loading, Expression::variable(network.variable(errors[j]))})});
    }
    network.set_conditional(
        make_conditional({"Exactly", {{.value = value}}}, network.family(nodes[i], errors)));
  }
  block = {joined(errors, nodes), joined(errors, nodes), large.switches, large.given,
           gaussian.inequalities()};
}

}  // namespace bn
