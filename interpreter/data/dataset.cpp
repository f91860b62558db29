#include "data/dataset.hpp"

#include <algorithm>
#include <map>

#include "data/column_types.hpp"
#include "data/row_reader.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

/// Whether the variable is in a conditional that can do nothing with a real number in its place.
bool needs_states(const Network& network, Node node) {
  const auto has_form = [&](Node child, std::string_view form) {
    return network.conditional(child) && network.conditional(child)->form() == form;
  };
  const auto is_tabular = [&](Node child) {
    return !network.domain(child).is_stored_as_real() &&
           (has_form(child, "table") || has_form(child, "noisy_or"));
  };
  return is_tabular(node) || has_form(node, "logistic") ||
         std::ranges::any_of(network.graph().children(node), is_tabular);
}

void add_doubts(const TypeQuestion& question, const InferredType& type, ColumnMatch& match) {
  const std::string others = question.columns.size() > 1 ? " or the rest of its array" : "";
  for (const std::string& doubt : type.doubts)
    match.doubts.push_back(
        fmt::format("in {}{}, {}", name_source(question.columns[0].variable.name), others, doubt));
}

}  // namespace

Dataset read_dataset(CsvFile& file, const ColumnMatch& match) {
  const std::vector<Variable> variables = match.variables();
  Dataset data{Batch(variables, 0), {}};
  RowReader reader(file, match);
  for (auto batches = reader.next(); !batches.empty(); batches = reader.next()) {
    for (std::size_t i = 0; i < batches.size(); ++i) {
      data.lines.append_range(reader.lines()[i]);
    }
    // Growing a batch copies it into one of twice the size.
    file.context().require_memory(3.0 * static_cast<double>(data.lines.size() * (row_bytes(variables) + 16)),
                                  "holding the data");
    const std::size_t before = data.rows.rows();
    data.rows.resize(data.lines.size());
    data.rows.resize(before);
    for (const Batch& batch : batches) append_rows(data.rows, batch, variables, 0, batch.rows());
    file.context().progress("reading", file.share_read());
  }
  return data;
}

Nodes infer_variable_types(Network& network, CsvFile& file, ColumnMatch& match) {
  std::map<Node, TypeQuestion> by_first_node;
  for (const Column& column : match.columns) {
    if (column.variable.domain->is_known()) continue;
    const Array* const array = network.array_of(column.variable.node);
    TypeQuestion& question = by_first_node[array != nullptr ? array->first : column.variable.node];
    question.columns.push_back(column);
    question.needs_states = question.needs_states || needs_states(network, column.variable.node);
  }
  std::vector<TypeQuestion> questions;
  for (auto& [node, question] : by_first_node) questions.push_back(std::move(question));
  const std::vector<InferredType> types = infer_types(file, questions);

  Nodes typed;
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (!types[i].domain) {
      const std::string name = name_source(questions[i].columns[0].variable.name);
      throw Error(fmt::format("the type of {} is not known, and its column in {} {}", name, file.path(),
                              types[i].obstacle),
                  fmt::format("declare it, as in: var {0} : real, or: var {0} : {{yes, no}}", name));
    }
    add_doubts(questions[i], types[i], match);
    for (const Column& column : questions[i].columns) {
      network.set_domain(column.variable.node, types[i].domain);
      typed.push_back(column.variable.node);
    }
  }
  for (Column& column : match.columns) column.variable = network.variable(column.variable.node);
  return typed;
}

ColumnsAsVariables columns_as_variables(CsvFile& file, Network start) {
  const std::vector<std::string>& names = file.header().names;
  std::vector<TypeQuestion> questions;
  for (const std::size_t index : match_columns(file, start.variables()).ignored) {
    questions.push_back({{{{0, names[index], Domain::unknown()}, index}}});
  }
  const std::vector<InferredType> types = infer_types(file, questions);
  ColumnsAsVariables result{std::move(start)};
  for (std::size_t i = 0; i < types.size(); ++i) {
    const std::string& name = questions[i].columns[0].variable.name;
    if (!types[i].domain) {
      result.left_out.push_back(name_source(name) + " " + types[i].obstacle);
    } else if (!result.network.find(name)) {  // matching reports a repeated name, with its place
      result.network.add_variable(name, types[i].domain);
    }
  }
  result.match = match_columns(file, result.network.variables());
  for (std::size_t i = 0; i < types.size(); ++i) add_doubts(questions[i], types[i], result.match);
  return result;
}

}  // namespace bn
