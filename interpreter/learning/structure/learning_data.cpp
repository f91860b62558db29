#include "learning/structure/learning_data.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/node_sets.hpp"
#include "learning/structure/learn.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

/// With fewer rows, distinct values in a run are no surprise.
constexpr std::size_t least_identifier_rows = 10;

bool is_constant(const Batch& rows, Node node) {
  double seen = std::nan("");
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    const double value = rows.value(node, row);
    if (std::isnan(seen)) seen = value;
    if (!std::isnan(value) && value != seen) return false;
  }
  return true;
}

/// Labels that never repeat; or whole numbers that never do, and nearly form a run or are named as an ID.
bool is_like_identifier(const Batch& rows, const Variable& variable) {
  if (rows.rows() < least_identifier_rows) return false;
  if (variable.domain->is_discrete()) return variable.domain->size() == rows.rows();
  if (!std::ranges::all_of(rows.reals(variable.node), is_whole)) return false;
  std::vector<double> values(std::from_range, rows.reals(variable.node));
  std::ranges::sort(values);
  if (std::ranges::adjacent_find(values) != values.end()) return false;
  const std::string& name = variable.name;
  const auto [least, most] = std::ranges::minmax(rows.reals(variable.node));
  return most - least < 2 * static_cast<double>(values.size()) || name == "id" || name.ends_with("_id") ||
         name.ends_with("Id") || name.ends_with("ID");
}

}  // namespace

LearningData read_for_learning(const Network& network, CsvFile& file, bool all_columns) {
  LearningData data{network};
  ColumnMatch match = match_columns(file, network.variables());
  if (!match.absent.empty()) {
    require_no_slips(file, match, match.absent);
    throw Error(fmt::format("{} has no column in {}", name_source(match.absent[0].name), file.path()),
                "a graph is learned over observed variables; add hidden ones afterwards, and use fit");
  }
  require_searchable(network.size() + (all_columns ? match.ignored.size() : 0));
  data.typed = infer_variable_types(data.network, file, match);
  data.doubts = match.doubts;
  Network result = data.network;
  if (all_columns) {
    ColumnsAsVariables wider = columns_as_variables(file, result);
    data.network = std::move(wider.network);
    data.left_out = std::move(wider.left_out);
    match = std::move(wider.match);
    data.doubts.append_range(match.doubts);
  } else {
    for (const std::size_t index : match.ignored) data.ignored.push_back(file.header().names[index]);
  }
  data.rows = read_dataset(file, match).rows;
  if (data.rows.rows() < 2)
    fail("{} has {}, too few to learn from", file.path(), counted(data.rows.rows(), "row"));

  std::vector<Variable> staying;
  for (const Variable& variable : data.network.variables()) {
    const Node node = variable.node;
    const bool is_new = node >= network.size();
    const bool has_edge =
        !is_new && network.graph().parents(node).size() + network.graph().children(node).size() > 0;
    const bool constant = !has_edge && is_constant(data.rows, node);
    const bool is_searched = !constant && !(is_new && is_like_identifier(data.rows, variable));
    if (!is_searched) {
      data.left_out.push_back(name_source(variable.name) +
                              (constant ? " is constant" : " is like an identifier"));
      if (is_new) continue;
    }
    if (is_new) data.typed.push_back(result.add_variable(variable.name, variable.domain));
    if (is_searched) data.searched.push_back(static_cast<Node>(staying.size()));
    staying.push_back(variable);
  }
  if (data.searched.empty()) {
    throw Error(fmt::format("{} has no column to learn from", file.path()), listed(data.left_out));
  }
  if (staying.size() < data.network.size()) {
    std::vector<std::size_t> all(data.rows.rows());
    std::ranges::iota(all, 0);
    data.rows = copy_rows(data.rows, staying, result.variables(), all);
  }
  data.network = std::move(result);
  return data;
}

}  // namespace bn
