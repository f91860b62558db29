#include "network/excerpt.hpp"

#include <algorithm>

namespace bn {
namespace {

/// What discrete inference asks of a conditional, under other numbers.
class Renumbered final : public Conditional {
 public:
  Renumbered(Family family, ConditionalPtr original)
      : Conditional(std::move(family), {}), original_(std::move(original)) {}

  std::string_view form() const override { return original_->form(); }
  std::string source() const override { return original_->source(); }
  ConditionalPtr with_parameters(std::vector<ParameterPtr>) const override {
    return std::make_shared<Renumbered>(family(), original_);
  }

  void log_density(const Batch& batch, std::span<double> out) const override {
    original_->log_density(renumbered(batch, family(), original_->family()), out);
  }
  void probabilities(const Batch& batch, std::span<double> out) const override {
    original_->probabilities(renumbered(batch, family(), original_->family()), out);
  }
  bool is_deterministic() const override { return original_->is_deterministic(); }
  std::span<const double> stored_table() const override { return original_->stored_table(); }
  std::unique_ptr<IndependentCauses> independent_causes() const override {
    return original_->independent_causes();
  }

 private:
  ConditionalPtr original_;
};

}  // namespace

Excerpt::Excerpt(const Network& whole, Nodes nodes, NodeSpan families) : nodes_(std::move(nodes)) {
  for (const Node node : nodes_) network_.add_variable(whole.name(node), whole.variable(node).domain);
  for (const Node node : families) {
    Family family = whole.usable_conditional(node).family();
    family.child.node = inner(node);
    for (Variable& parent : family.parents) parent.node = inner(parent.node);
    network_.set_conditional(std::make_shared<Renumbered>(std::move(family), whole.conditional(node)));
  }
}

Node Excerpt::inner(Node outer) const {
  return static_cast<Node>(std::ranges::lower_bound(nodes_, outer) - nodes_.begin());
}

Nodes Excerpt::inner(NodeSpan outer) const {
  Nodes nodes;
  for (const Node node : outer) nodes.push_back(inner(node));
  return nodes;
}

Batch renumbered(const Batch& batch, const Family& from, const Family& to) {
  Batch copy(to, batch.rows());
  const auto copy_column = [&](const Variable& source, const Variable& target) {
    if (!batch.has(source.node)) return;
    if (target.domain->is_stored_as_real()) {
      std::ranges::copy(batch.reals(source.node), copy.reals(target.node).begin());
    } else {
      std::ranges::copy(batch.states(source.node), copy.states(target.node).begin());
    }
  };
  copy_column(from.child, to.child);
  for (std::size_t i = 0; i < from.parents.size(); ++i) copy_column(from.parents[i], to.parents[i]);
  copy.weights = batch.weights;
  return copy;
}

}  // namespace bn
