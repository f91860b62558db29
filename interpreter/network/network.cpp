#include "network/network.hpp"

#include <algorithm>
#include <numeric>

#include "support/error.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

std::size_t element_count(const Array& array) {
  return std::reduce(array.shape.begin(), array.shape.end(), std::size_t{1}, std::multiplies<>());
}

}  // namespace

Nodes Array::nodes() const {
  Nodes all(element_count(*this));
  std::ranges::iota(all, first);
  return all;
}

std::string element_name(std::string_view array, std::span<const long long> indices) {
  std::string name(array);
  for (const long long& index : indices) {
    name += &index == indices.data() ? '[' : ',';
    name += std::to_string(index);
  }
  return name + ']';
}

std::vector<Variable> Network::variables(NodeSpan nodes) const {
  std::vector<Variable> result;
  result.reserve(nodes.size());
  for (const Node node : nodes) result.push_back(variables_[node]);
  return result;
}

std::vector<std::string> Network::names(NodeSpan nodes) const {
  std::vector<std::string> result;
  result.reserve(nodes.size());
  for (const Node node : nodes) result.push_back(name(node));
  return result;
}

std::optional<Node> Network::find(std::string_view name) const {
  const auto found = nodes_by_name_.find(name);
  return found == nodes_by_name_.end() ? std::nullopt : std::optional(found->second);
}

Node Network::node(std::string_view name) const {
  if (const auto found = find(name)) return *found;
  std::vector<std::string> known;
  for (const Array& array : arrays_) known.push_back(array.name);
  for (const Variable& variable : variables_) known.push_back(variable.name);
  const std::string near = closest(name, known);
  throw Error(fmt::format("there is no variable {}", name_source(name)),
              near.empty() ? "" : fmt::format("did you mean {}?", name_source(near)));
}

const Array* Network::find_array(std::string_view name) const {
  const auto found = arrays_by_name_.find(name);
  return found == arrays_by_name_.end() ? nullptr : &arrays_[found->second];
}

const Array* Network::array_of(Node node) const {
  const auto after = std::ranges::upper_bound(arrays_, node, {}, &Array::first);
  if (after == arrays_.begin()) return nullptr;
  const Array& array = *std::prev(after);
  return node - array.first < element_count(array) ? &array : nullptr;
}

Family Network::family(Node node) const {
  return conditional(node) ? family(node, conditional(node)->family().parent_nodes())
                           : family(node, graph_.parents(node));
}

Family Network::family(Node node, NodeSpan parents) const { return {variables_[node], variables(parents)}; }

const Conditional& Network::usable_conditional(Node node) const {
  const ConditionalPtr& found = conditional(node);
  if (found && found->has_numbers()) return *found;
  const std::string child = name_source(name(node));
  if (found) {
    throw Error(fmt::format("the {} conditional of {} has no numbers yet", found->form(), child),
                "write them, or estimate them with: fit \"data.csv\"");
  }
  const std::vector<std::string> parents = names_source(names(graph_.parents(node)));
  throw Error(fmt::format("this needs the distribution of {}, which was never given", child),
              fmt::format("write {}{}{} ~ ..., or estimate it with: fit \"data.csv\"", child,
                          parents.empty() ? "" : " | ", join(parents)));
}

ParameterPtr Network::find_parameter(std::string_view name) const {
  const auto found = parameters_by_name_.find(name);
  return found == parameters_by_name_.end() ? nullptr : parameters_[found->second];
}

void Network::require_new(std::string_view name, double count) const {
  if (find(name) || find_array(name) != nullptr || find_parameter(name)) {
    fail("{} is already declared", name_source(name));
  }
  if (const double total = static_cast<double>(size()) + count; total > max_variables) {
    fail("the model would have {} variables, and the limit is {}", count_text(total),
         count_text(max_variables));
  }
}

Node Network::add_variable(std::string name, DomainPtr domain) {
  require_new(name, 1);
  const Node node = graph_.add_node();
  nodes_by_name_.emplace(name, node);
  variables_.push_back({node, std::move(name), std::move(domain)});
  details_.emplace_back();
  return node;
}

const Array& Network::add_array(std::string name, std::vector<long long> lowest, Shape shape,
                                const DomainPtr& domain) {
  double count = 1;
  for (const std::size_t extent : shape) count *= static_cast<double>(extent);
  require_new(name, count);
  const auto first = static_cast<Node>(size());
  std::vector<long long> indices = lowest;
  for (auto left = static_cast<std::size_t>(count); left > 0; --left) {
    add_variable(element_name(name, indices), domain);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      if (++indices[axis] < lowest[axis] + static_cast<long long>(shape[axis])) break;
      indices[axis] = lowest[axis];
    }
  }
  arrays_by_name_.emplace(name, static_cast<Node>(arrays_.size()));
  return arrays_.emplace_back(Array{std::move(name), std::move(lowest), std::move(shape), first});
}

void Network::link(Node from, Node to) {
  Nodes cycle = graph_.add_edge(from, to);
  if (cycle.empty()) return;
  cycle.push_back(to);
  std::vector<std::string> steps = names_source(names(cycle));
  if (steps.size() > 21) {
    steps.erase(steps.begin() + 11, steps.end() - 10);
    steps[10] = "...";
  }
  fail("this would make a cycle: {}", join(steps, " -> "));
}

void Network::add_edge(Node from, Node to) {
  if (conditional(to) && !graph_.has_edge(from, to)) {
    throw Error(fmt::format("the conditional of {} does not have {} as a parent", name_source(name(to)),
                            name_source(name(from))),
                "the edges into a variable and its conditional must agree");
  }
  link(from, to);
}

void Network::set_conditional(ConditionalPtr conditional) {
  const Family& family = conditional->family();
  const Node child = family.child.node;
  const Nodes parents = family.parent_nodes();
  if (parents != graph_.parents(child)) {
    Nodes sorted = parents;
    std::ranges::sort(sorted);
    if (const auto repeat = std::ranges::adjacent_find(sorted); repeat != sorted.end()) {
      fail("{} is listed twice among the parents of {}", name_source(name(*repeat)),
           name_source(name(child)));
    }
    detach(child);
    for (const Node parent : parents) link(parent, child);
  }
  if (family.child.domain->is_known()) set_domain(child, family.child.domain);
  for (const ParameterPtr& parameter : conditional->parameters()) {
    if (!parameter->name.empty()) set_parameter(parameter);
  }
  details_[child].conditional = std::move(conditional);
}

void Network::detach(Node node) {
  details_[node].conditional = nullptr;
  while (!graph_.parents(node).empty()) graph_.remove_edge(graph_.parents(node).back(), node);
}

void Network::set_parameter(ParameterPtr parameter) {
  if (const auto found = parameters_by_name_.find(parameter->name); found != parameters_by_name_.end()) {
    parameters_[found->second] = std::move(parameter);
    return;
  }
  require_new(parameter->name, 0);
  parameters_by_name_.emplace(parameter->name, static_cast<Node>(parameters_.size()));
  parameters_.push_back(std::move(parameter));
}

}  // namespace bn
