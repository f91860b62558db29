#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "graph/dag.hpp"
#include "network/conditional.hpp"
#include "support/text.hpp"

namespace bn {

/// Five million variables take about 2 GB.
constexpr std::size_t max_variables = 5'000'000;

/// Variables declared together as `X[1..8, 1..8]`. Their nodes are consecutive, last index fastest.
struct Array {
  std::string name;
  std::vector<long long> lowest;  ///< The first index along each axis.
  Shape shape;
  Node first = 0;

  Nodes nodes() const;
};

/// "X[2,3]".
std::string element_name(std::string_view array, std::span<const long long> indices);

/// A Bayesian network. Copies share their conditionals, so the way to change one safely is to copy it, edit
/// the copy and move it back.
class Network {
 public:
  std::size_t size() const { return variables_.size(); }
  const Dag& graph() const { return graph_; }

  const std::vector<Variable>& variables() const { return variables_; }
  std::vector<Variable> variables(NodeSpan nodes) const;
  const Variable& variable(Node node) const { return variables_[node]; }
  const std::string& name(Node node) const { return variables_[node].name; }
  std::vector<std::string> names(NodeSpan nodes) const;
  const Domain& domain(Node node) const { return *variables_[node].domain; }

  std::optional<Node> find(std::string_view name) const;
  Node node(std::string_view name) const;  ///< Throws, with a near miss, if there is none.

  const std::vector<Array>& arrays() const { return arrays_; }
  const Array* find_array(std::string_view name) const;
  const Array* array_of(Node node) const;  ///< Null unless the node is an element, whatever its name.

  /// With the parents in the conditional's order, or in the order of the edges where there is none.
  Family family(Node node) const;
  Family family(Node node, NodeSpan parents) const;

  /// Null where none was given.
  const ConditionalPtr& conditional(Node node) const { return details_[node].conditional; }

  /// The conditional, ready to use. Throws if it was never given or waits for `fit`.
  const Conditional& usable_conditional(Node node) const;

  bool is_fixed(Node node) const { return details_[node].fixed; }            ///< `fit` leaves it alone.
  bool is_unobserved(Node node) const { return details_[node].unobserved; }  ///< It cannot be adjusted for.

  /// The `param`s, in the order of declaration.
  const std::vector<ParameterPtr>& named_parameters() const { return parameters_; }
  ParameterPtr find_parameter(std::string_view name) const;

  Node add_variable(std::string name, DomainPtr domain = Domain::unknown());
  const Array& add_array(std::string name, std::vector<long long> lowest, Shape shape,
                         const DomainPtr& domain);

  /// For a variable whose type was not known. Conditionals that were built on the old type keep it.
  void set_domain(Node node, DomainPtr domain) { variables_[node].domain = std::move(domain); }

  /// Throws, showing it, on a cycle, and where `to` has a conditional without this parent.
  void add_edge(Node from, Node to);

  /// Replaces the child's conditional and its parents, and records the `param`s that it uses.
  void set_conditional(ConditionalPtr conditional);

  /// Removes the node's conditional and the edges into it. With the node observed, this is do(node).
  void detach(Node node);

  void set_fixed(Node node, bool fixed) { details_[node].fixed = fixed; }
  void set_unobserved(Node node, bool unobserved) { details_[node].unobserved = unobserved; }

  /// Declares a `param`, or records its new block. Conditionals keep the block that they hold.
  void set_parameter(ParameterPtr parameter);

 private:
  struct Details {
    ConditionalPtr conditional;
    bool fixed = false;
    bool unobserved = false;
  };
  using Index = std::unordered_map<std::string, Node, TextHash, std::equal_to<>>;

  void require_new(std::string_view name, double count) const;
  void link(Node from, Node to);

  Dag graph_;
  std::vector<Variable> variables_;
  std::vector<Details> details_;
  std::vector<Array> arrays_;
  std::vector<ParameterPtr> parameters_;
  Index nodes_by_name_, arrays_by_name_, parameters_by_name_;
};

}  // namespace bn
