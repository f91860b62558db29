#include "inference/batches.hpp"

#include <algorithm>

#include "network/batch_rows.hpp"

namespace bn {

Batch observed_row(const Query& query) {
  std::vector<Variable> variables;
  variables.reserve(query.evidence.values.size());
  for (const auto& [node, value] : query.evidence.values) variables.push_back(query.network.variable(node));
  Batch row(variables, 1);
  for (const auto& [node, value] : query.evidence.values) row.set(node, 0, value);
  return row;
}

void spread_row(const Batch& from, std::size_t row, NodeSpan nodes, Batch& to) {
  for (const Node node : nodes) to.fill(node, from.value(node, row));
}

void gather(const Batch& from, std::span<const std::size_t> rows, NodeSpan nodes, const Network& network,
            Batch& to, std::size_t first) {
  for (const Node node : nodes) copy_cells(from, node, rows, to, network.variable(node), first);
}

Batch weighty_rows(Batch batch) {
  if (std::ranges::all_of(batch.weights, [](double weight) { return weight > 0; })) return batch;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    if (batch.weights[row] > 0) rows.push_back(row);
  }
  return batch.select(rows);
}

double count_settings(const Network& network, NodeSpan discrete) {
  double settings = 1;
  for (const Node node : discrete) settings *= static_cast<double>(network.domain(node).size());
  return settings;
}

void write_settings(const Network& network, NodeSpan discrete, std::size_t first, Batch& batch) {
  std::size_t stride = 1;
  for (std::size_t index = discrete.size(); index-- > 0;) {
    const std::size_t size = network.domain(discrete[index]).size();
    const auto states = batch.states(discrete[index]);
    for (std::size_t row = 0; row < states.size(); ++row) {
      states[row] = static_cast<State>((first + row) / stride % size);
    }
    stride *= size;
  }
}

}  // namespace bn
