#include "network/conditionals/table.hpp"

#include <algorithm>
#include <cmath>

#include "network/batch.hpp"
#include "network/conditionals/table_sampler.hpp"
#include "support/error.hpp"
#include "support/kernel.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

void append_row(std::string& out, std::span<const double> row) {
  for (const double& p : row) {
    out += &p == row.data() ? "[" : ", ";
    append_exact(out, p);
  }
  out += ']';
}

/// Each state's label and the punctuation after it, padded so that the rows line up.
std::vector<std::string> padded_labels(const Domain& domain, char punctuation) {
  std::vector<std::string> labels;
  std::size_t widest = 0;
  for (const std::string& label : domain.labels()) {
    labels.push_back(state_source(label) + punctuation);
    widest = std::max(widest, display_width(labels.back()));
  }
  for (std::string& label : labels) label.append(widest + 1 - display_width(label), ' ');
  return labels;
}

BN_KERNEL void add_digit(std::uint32_t* numbers, const State* digits, std::size_t base,
                         std::size_t rows) noexcept {
  for (std::size_t row = 0; row < rows; ++row) {
    numbers[row] = numbers[row] * static_cast<std::uint32_t>(base) + digits[row];
  }
}

}  // namespace

Table::Table(Family family, ParameterPtr cells) : Conditional(std::move(family), {std::move(cells)}) {}

std::string Table::source() const {
  if (!parameters()[0]->name.empty()) return name_source(parameters()[0]->name);
  if (!has_numbers()) return "table";
  const std::vector<Variable>& parents = family().parents;
  std::string out;
  if (parents.empty()) {
    append_row(out, stored_table());
    return out;
  }
  std::vector<std::vector<std::string>> labels;
  for (const Variable& parent : parents) {
    labels.push_back(padded_labels(*parent.domain, &parent == &parents.back() ? ':' : ','));
  }
  out = "table {\n";
  const std::size_t width = family().child.domain->size();
  std::vector<State> setting(parents.size());
  for (auto rest = stored_table(); !rest.empty();
       rest = rest.subspan(width), next_setting(setting, parents)) {
    out += "  ";
    for (std::size_t i = 0; i < parents.size(); ++i) out += labels[i][setting[i]];
    append_row(out, rest.first(width));
    out += '\n';
  }
  return out + "}";
}

ConditionalPtr Table::with_parameters(std::vector<ParameterPtr> parameters) const {
  return std::make_shared<Table>(family(), std::move(parameters[0]));
}

void Table::log_density(const Batch& batch, std::span<double> out) const {
  std::call_once(has_logs_, [this] {
    logs_.resize(stored_table().size());
    std::ranges::transform(stored_table(), logs_.begin(), [](double p) { return std::log(p); });
  });
  std::vector<std::uint32_t> cells = setting_numbers(family(), batch);
  add_digit(cells.data(), batch.states(family().child.node).data(), family().child.domain->size(),
            cells.size());
  const std::size_t rows = cells.size();
#pragma GCC unroll 4
  for (std::size_t row = 0; row < rows; ++row) out[row] = logs_[cells[row]];
}

void Table::sample(Batch& batch, Random& random) const {
  std::call_once(has_sampler_, [this] { sampler_ = std::make_shared<const TableSampler>(*this); });
  sampler_->sample(batch, random);
}

void Table::probabilities(const Batch& batch, std::span<double> out) const {
  const auto settings = setting_numbers(family(), batch);
  const auto cells = stored_table();
  const std::size_t width = family().child.domain->size();
  for (std::size_t state = 0; state < width; ++state) {
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      out[state * batch.rows() + row] = cells[settings[row] * width + state];
    }
  }
}

double Table::add_gradient(const Batch& batch, Gradient& gradient) const {
  const auto settings = setting_numbers(family(), batch);
  const auto states = batch.states(family().child.node);
  const auto cells = stored_table();
  double total = 0;
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    const double weight = row_weight(batch, row);
    if (weight == 0) continue;
    const std::size_t cell = settings[row] * family().child.domain->size() + states[row];
    total += weight * std::log(cells[cell]);
    gradient[0][cell] += weight / cells[cell];
  }
  return total;
}

Shape table_shape(const Family& family) {
  Shape shape;
  const auto add = [&](const Variable& variable) {
    if (!variable.domain->is_discrete()) {
      fail("a table of probabilities for {} needs states for {}, which {}", name_source(family.child.name),
           name_source(variable.name), variable.domain->is_known() ? "is not discrete" : "has none yet");
    }
    shape.push_back(variable.domain->size());
  };
  std::ranges::for_each(family.parents, add);
  add(family.child);
  return shape;
}

std::size_t table_cells(const Family& family) {
  const double cells =
      family.settings() * static_cast<double>(std::max<std::size_t>(1, family.child.domain->size()));
  if (cells > max_table_cells) {
    throw Unsuitable(
        fmt::format("a table for {} would have {} cells, and the limit is {}", name_source(family.child.name),
                    count_text(cells), count_text(max_table_cells)),
        "logistic, neural and noisy_or suit a variable with many parents");
  }
  return static_cast<std::size_t>(cells);
}

ConditionalPtr make_table(Family family, std::vector<double> cells) {
  auto block = std::make_shared<const Parameter>(
      Parameter{.kind = Parameter::Kind::rows, .shape = table_shape(family), .values = std::move(cells)});
  return std::make_shared<Table>(std::move(family), std::move(block));
}

std::vector<std::uint32_t> setting_numbers(const Family& family, const Batch& batch) {
  std::vector<std::uint32_t> numbers(batch.rows());
  for (const Variable& parent : family.parents) {
    if (!parent.domain->is_discrete()) continue;
    add_digit(numbers.data(), batch.states(parent.node).data(), parent.domain->size(), numbers.size());
  }
  return numbers;
}

}  // namespace bn
