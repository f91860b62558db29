#include "formats/assembly.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "network/conditionals/table.hpp"
#include "network/conditionals/tabulation.hpp"
#include "network/table_rows.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {

std::string Assembly::meaning(std::string_view written) const {
  const auto alias = aliases_.find(written);
  return composed(alias == aliases_.end() ? written : alias->second);
}

Node Assembly::declare(const Word& name, DomainPtr domain) {
  file_.options.context.check();
  if (name.text.empty()) file_.refuse(name.source, "this variable has no name");
  progress_.push_back({name.source});
  return file_.at(name.source, [&] { return network_.add_variable(meaning(name.text), std::move(domain)); });
}

Node Assembly::declare(const Word& name, std::span<const Word> states) {
  std::vector<std::string> labels;
  labels.reserve(states.size());
  for (const Word& state : states) {
    if (state.text.empty()) {
      file_.refuse(state.source, fmt::format("this state of {} has no name", name_source(name.text)));
    }
    labels.push_back(meaning(state.text));
  }
  return declare(name, file_.at(name.source, [&] { return Domain::labelled(std::move(labels)); }));
}

Node Assembly::node(const Word& name) const {
  return file_.at(name.source, [&] { return network_.node(meaning(name.text)); });
}

Family Assembly::define(const Word& child, std::span<const Word> parents) {
  file_.options.context.check();
  const Node to = node(child);
  if (std::exchange(progress_[to].defined, true)) {
    file_.refuse(child.source, fmt::format("{} already has a distribution", name_source(child.text)));
  }
  for (const Word& parent : parents) {
    const Node from = node(parent);
    if (network_.graph().has_edge(from, to)) {
      file_.refuse(parent.source, fmt::format("{} is listed twice among the parents of {}",
                                              name_source(parent.text), name_source(child.text)));
    }
    file_.at(parent.source, [&] { network_.add_edge(from, to); });
  }
  return network_.family(to);
}

void Assembly::refuse_node(const Word& name, std::string_view kind) const {
  file_.refuse(
      name.source,
      fmt::format("{} is a node of the kind \"{}\", which bn cannot represent", name_source(name.text), kind),
      "bn reads networks of chance nodes; remove this node or make it one");
}

void Assembly::normalise(std::span<double> row, const Variable& child) const {
  const double sum = std::accumulate(row.begin(), row.end(), 0.0);
  const bool are_weights = std::abs(sum - 1) > row_sum_tolerance && sum > 0 &&
                           row.size() == child.domain->size() && std::ranges::min(row) >= 0;
  if (are_weights && file_.options.normalize) {
    for (double& weight : row) weight /= sum;
  }
  try {
    normalise_row(row, child);
  } catch (Error& error) {
    if (are_weights) error.hint = "if they are weights, load the file with normalize = true";
    throw;
  }
}

std::vector<double> Assembly::checked_cells(const Family& family, std::vector<double> cells, ChildIndex order,
                                            std::string_view where) const {
  const std::size_t needed = file_.at(where, [&] {
    table_shape(family);
    return table_cells(family);
  });
  const std::size_t width = family.child.domain->size();
  const std::size_t rows = needed / width;
  if (cells.size() != needed) {
    file_.refuse(where, fmt::format("the table of {} has {}, but needs {}: {} of {}",
                                    name_source(family.child.name), counted(cells.size(), "number"), needed,
                                    counted(rows, "row"), counted(width, "state")));
  }
  if (order == ChildIndex::slowest) cells = cells_by_setting(cells, width);
  std::vector<State> setting(family.parents.size());
  for (std::size_t row = 0; row < rows; ++row, next_setting(setting, family.parents)) {
    try {
      normalise(std::span(cells).subspan(row * width, width), family.child);
    } catch (const Error& error) {
      const std::string given = setting.empty() ? "" : ", where " + setting_text(setting, family.parents);
      file_.refuse(where, error.what() + given, error.hint);
    }
  }
  return cells;
}

void Assembly::set_table(const Family& family, std::vector<double> cells, ChildIndex order,
                         std::string_view where) {
  set(make_table(family, checked_cells(family, std::move(cells), order, where)));
}

void Assembly::set_table_by_writer(const Family& family, std::vector<double> cells, bool by_pyagrum,
                                   std::string_view where) {
  const std::optional<bool>& reversed = file_.options.reversed_parents;
  if (by_pyagrum && !reversed && family.parents.size() > 1) {
    file_.refuse(
        where,
        fmt::format("this file seems to come from pyAgrum, which writes the parents of {} in the wrong order",
                    name_source(family.child.name)),
        "load it with reversed_parents = true (right for pyAgrum 2.3) or false, or export it as BIF or NET");
  }
  Family as_written = family;
  if (reversed.value_or(false)) std::ranges::reverse(as_written.parents);
  set_table(as_written, std::move(cells), ChildIndex::fastest, where);
}

Network Assembly::finish(std::string_view definition) && {
  if (progress_.empty()) file_.refuse(file_.text.substr(0, 0), "this file declares no variable");
  for (Node node = 0; node < progress_.size(); ++node) {
    if (progress_[node].defined) continue;
    file_.refuse(progress_[node].declaration,
                 fmt::format("{} has no {}", name_source(network_.name(node)), definition),
                 "the file may have been cut short");
  }
  return std::move(network_);
}

}  // namespace bn
