#include "learning/data_notes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/dataset.hpp"
#include "graph/node_sets.hpp"
#include "learning/computed_columns.hpp"
#include "network/batch_rows.hpp"
#include "network/distributions.hpp"

namespace bn {

void ImpossibleRows::add(std::size_t line, double row_weight) {
  ++count;
  weight += row_weight;
  lines.insert(std::ranges::upper_bound(lines, line), line);
  if (lines.size() > most_listed) lines.pop_back();
}

DataNotes::DataNotes(const Network& network, NodeSpan column_nodes)
    : columns(network.variables(column_nodes)), gaps(column_nodes.size()) {
  const Nodes fixed = computed_nodes(network, column_nodes);
  computed = network.names(fixed);
  const auto is_known = membership(network.size(), joined(column_nodes, fixed));
  for (const Variable& variable : network.variables()) {
    if (!is_known[variable.node]) hidden.push_back(variable.name);
  }
}

bool DataNotes::add(const Batch& batch) {
  std::vector<std::size_t> batch_gaps;
  for (const Variable& column : columns) batch_gaps.push_back(count_gaps(batch, column));
  return add(batch, batch_gaps);
}

bool DataNotes::add(const Batch& batch, std::span<const std::size_t> batch_gaps) {
  rows += batch.rows();
  weight += total_weight(batch);
  const std::size_t before = total_gaps();
  for (std::size_t i = 0; i < columns.size(); ++i) gaps[i] += batch_gaps[i];
  return total_gaps() > before;
}

std::size_t DataNotes::total_gaps() const { return std::reduce(gaps.begin(), gaps.end()); }

void DataNotes::require_rows() const {
  const std::string source = path.empty() ? "the data" : path;
  if (rows == 0) fail("{} has no rows below its header", source);
  if (weight == 0) fail("every row of {} has weight 0", source);
  if (!std::isfinite(weight)) fail("the weights in {} are too large to add up", source);
}

MatchedData match_data(Network& network, CsvFile& file, NodeSpan hidden, NodeSpan optional) {
  if (network.size() == 0) {
    throw Error("the model has no variables yet", "declare some, or let `learn` find a model in the file");
  }
  ColumnMatch match = match_columns(file, network.variables(without(all_nodes(network.size()), hidden)));
  std::vector<Variable> expected = match.absent;
  const auto is_optional = membership(network.size(), optional);
  std::erase_if(expected, [&](const Variable& variable) {
    return is_optional[variable.node] || network.is_unobserved(variable.node);
  });
  require_no_slips(file, match, expected);
  const Nodes typed = infer_variable_types(network, file, match);
  if (!typed.empty()) settle_types(network);

  DataNotes notes(network, match.nodes());
  notes.path = file.path();
  notes.title_lines = file.header().title_lines;
  notes.doubts = match.doubts;
  notes.inferred = network.variables(typed);
  for (const std::size_t column : match.ignored) notes.ignored.push_back(file.header().names[column]);
  return {std::move(match), std::move(notes)};
}

}  // namespace bn
