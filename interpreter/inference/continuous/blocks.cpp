#include "inference/continuous/blocks.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <unordered_map>

#include "graph/node_sets.hpp"
#include "support/spelling.hpp"

namespace bn {

Partition split_into_blocks(const Network& network, NodeSpan nodes, NodeSpan observed,
                            std::span<const Expression> conditions, NodeSpan tied) {
  const auto is_observed = [&](Node node) { return std::ranges::binary_search(observed, node); };
  std::unordered_map<Node, std::size_t> numbers;  // of the hidden real variables
  for (const Node node : nodes) {
    if (network.domain(node).is_stored_as_real() && !is_observed(node)) numbers.emplace(node, numbers.size());
  }
  std::vector<Nodes> scopes;
  for (const Node node : nodes) scopes.push_back(joined(network.graph().parents(node), {&node, 1}));
  for (const Expression& condition : conditions) scopes.push_back(condition.variables());
  scopes.emplace_back(tied.begin(), tied.end());

  constexpr std::size_t none = SIZE_MAX;
  boost::disjoint_sets_with_storage<> sets(numbers.size());
  std::vector<std::size_t> anchors(scopes.size(), none);
  for (std::size_t index = 0; index < scopes.size(); ++index) {
    for (const Node node : scopes[index]) {
      const auto found = numbers.find(node);
      if (found == numbers.end()) continue;
      if (anchors[index] != none) sets.union_set(anchors[index], found->second);
      anchors[index] = found->second;
    }
  }

  Partition partition;
  std::vector<std::size_t> block_of(numbers.size(), none);
  for (std::size_t index = 0; index < scopes.size(); ++index) {
    Block* block = nullptr;
    if (anchors[index] != none) {
      std::size_t& number = block_of[sets.find_set(anchors[index])];
      if (number == none) number = partition.blocks.size();
      block = number < partition.blocks.size() ? &partition.blocks[number] : &partition.blocks.emplace_back();
      for (const Node node : scopes[index]) {
        if (!numbers.contains(node)) (is_observed(node) ? block->given : block->switches).push_back(node);
      }
    }
    if (index < nodes.size()) {
      (block != nullptr ? block->factors : partition.rest).push_back(nodes[index]);
      if (numbers.contains(nodes[index])) block->hidden.push_back(nodes[index]);
    } else if (index - nodes.size() < conditions.size()) {
      (block != nullptr ? block->conditions : partition.other_conditions)
          .push_back(conditions[index - nodes.size()]);
    }
  }
  for (Block& block : partition.blocks) {
    block.switches = sorted_set(std::move(block.switches));
    block.given = sorted_set(std::move(block.given));
  }
  return partition;
}

Batch block_batch(const Network& network, const Block& block, std::size_t rows) {
  return {network.variables(joined(block.hidden, joined(block.switches, block.given))), rows};
}

std::size_t count_random(const Network& network, NodeSpan nodes) {
  return static_cast<std::size_t>(std::ranges::count_if(
      nodes, [&](Node node) { return !network.usable_conditional(node).is_deterministic(); }));
}

Network variables_alone(const Network& network) {
  Network bare;
  for (const Variable& variable : network.variables()) bare.add_variable(variable.name, variable.domain);
  return bare;
}

Node add_internal_variable(Network& network) {
  return network.add_variable("\n" + std::to_string(network.size()), Domain::real());
}

std::string names_text(const Network& network, NodeSpan nodes) {
  std::vector<std::string> names = network.names(nodes);
  std::erase_if(names, [](const std::string& name) { return name.starts_with('\n'); });
  return listed(names_source(std::move(names)), "and", 4);
}

}  // namespace bn
