#include "network/conditionals/parametric.hpp"

#include <algorithm>

#include "network/conditionals/cases.hpp"
#include "network/table_rows.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

Batch one_row() { return {std::span<const Variable>(), 1}; }

}  // namespace

Parametric::Parametric(Parts parts)
    : Conditional(std::move(parts.family), std::move(parts.parameters)),
      arguments_(std::move(parts.arguments)) {}

bool Parametric::is_own(std::size_t argument) const {
  const auto& slot = arguments()[argument].slot;
  return slot && parameters()[*slot]->name.empty();
}

bool Parametric::is_all_own() const {
  for (std::size_t i = 0; i < arguments().size(); ++i) {
    if (!is_own(i)) return false;
  }
  return true;
}

std::string Parametric::argument_source(std::size_t argument, std::string_view indent) const {
  if (!is_own(argument)) return arguments()[argument].expression.source();
  const Parameter& block = *parameters()[*arguments()[argument].slot];
  return numbers_source(block.values, block.shape, indent);
}

std::string Parametric::source() const {
  const auto waits = [](const ParameterPtr& block) {
    return block->name.empty() && block->values.size() != cell_count(block->shape);
  };
  const bool form_alone = std::ranges::any_of(parameters(), waits);
  const bool on_lines = !form_alone && std::ranges::any_of(parameters(), [](const ParameterPtr& block) {
    return block->name.empty() && block->shape.size() > 1;
  });
  std::vector<std::string> parts = structure_source();
  for (std::size_t i = 0; i < arguments().size(); ++i) {
    if (form_alone && is_own(i)) continue;
    const Role& role = arguments()[i].role;
    std::string text = argument_source(i, role.in_list ? "    " : "  ");
    if (role.in_list) {
      while (i + 1 < arguments().size() && arguments()[i + 1].role.name == role.name) {
        text += (on_lines ? ",\n    " : ", ") + argument_source(++i, "    ");
      }
      text = on_lines ? "[\n    " + text + "\n  ]" : "[" + text + "]";
    }
    parts.push_back(names_its_arguments() ? fmt::format("{} = {}", role.name, text) : text);
  }
  return on_lines ? fmt::format("{}(\n  {}\n)", form(), join(parts, ",\n  "))
                  : fmt::format("{}({})", form(), join(parts));
}

OwnCount Parametric::own_count() const {
  std::vector<std::pair<std::string_view, std::size_t>> named;
  OwnCount own;
  for (std::size_t i = 0; i < arguments().size(); ++i) {
    if (!is_own(i)) continue;
    const CompiledArguments::Item& item = arguments()[i];
    const std::size_t count = free_numbers(item.expression.shape(), kind_of(item.role.bounds));
    if (count == 0) continue;
    if (named.empty() || named.back().first != item.role.name) named.emplace_back(item.role.name, 0);
    named.back().second += count;
    own.count += count;
  }
  std::vector<std::string> terms;
  for (const auto& [name, count] : named) terms.push_back(fmt::format("{} ({})", count, name));
  own.arithmetic = join(terms, " + ");
  return own;
}

std::string Parametric::where(const Batch& batch, std::size_t row) const {
  std::vector<std::string> values;
  for (const Variable& parent : family().parents) {
    const double value = batch.value(parent.node, row);
    values.push_back(parent.domain->is_discrete()
                         ? parent.with_value(value)
                         : fmt::format("{} = {}", name_source(parent.name), rounded_text(value)));
  }
  return values.empty() ? "" : " where " + listed(values);
}

void Parametric::check(const Evaluation& block, const Batch& batch, std::size_t first) const {
  for (std::size_t i = 0; i < arguments().size(); ++i) {
    if (is_own(i)) continue;
    const CompiledArguments::Item& item = arguments()[i];
    const std::span values(block.values(first + i), cell_count(item.expression.shape()) * block.rows());
    if (const double* bad = find_outside(values, item.role.bounds)) {
      const std::size_t row = block.first() + static_cast<std::size_t>(bad - values.data()) % block.rows();
      fail_outside(item.role, family().child, *bad, where(batch, row));
    }
  }
}

double Formulaic::add_gradient(const Batch& batch, Gradient& gradient) const {
  double total = 0;
  for (Evaluation block = evaluation(batch); block.next();) {
    total += add_slopes(block, 0, batch);
    block.add_gradient(gradient);
  }
  return total;
}

Weighted::Weighted(Parts parts) : Parametric(std::move(parts)) {
  if (is_all_own()) return;
  for (const CompiledArguments::Item& item : arguments()) {
    if (item.expression.variables().empty()) continue;
    throw Error(fmt::format("the argument {} of {} can use numbers and params, but not variables",
                            item.role.name, name_source(family().child.name)),
                "Normal, Bernoulli and Categorical take any formula");
  }
  if (!has_numbers()) return;
  const Batch row = one_row();
  Evaluation block = evaluation(row);
  block.next();
  for (const CompiledArguments::Item& item : arguments()) {
    const Shape& shape = item.expression.shape();
    const double* first = block.values(computed_.size());
    std::vector<double>& values = computed_.emplace_back(first, first + cell_count(shape));
    if (const double* bad = find_outside(values, item.role.bounds))
      fail_outside(item.role, family().child, *bad);
    for (std::size_t at = 0; item.role.bounds == Bounds::distribution && at < values.size();
         at += shape.back()) {
      normalise_row(std::span(values).subspan(at, shape.back()), family().child);
    }
  }
}

std::span<const double> Weighted::numbers(std::size_t argument) const {
  return computed_.empty() ? parameters()[argument]->values : computed_[argument];
}

double Weighted::add_gradient(const Batch& batch, Gradient& gradient) const {
  if (computed_.empty()) return add_derivatives(batch, gradient);
  Gradient by_argument;
  for (const std::vector<double>& values : computed_) by_argument.emplace_back(values.size());
  const double total = add_derivatives(batch, by_argument);
  const Batch row = one_row();
  Evaluation block = evaluation(row);
  block.next();
  for (std::size_t i = 0; i < by_argument.size(); ++i) {
    double* const derivatives = block.derivatives(i);
    for (std::size_t cell = 0; cell < by_argument[i].size(); ++cell)
      derivatives[cell] += by_argument[i][cell];
  }
  block.add_gradient(gradient);
  return total;
}

std::size_t free_numbers(const Shape& shape, Parameter::Kind kind) {
  const std::size_t cells = cell_count(shape);
  return kind == Parameter::Kind::rows && !shape.empty() && cells > 0 ? cells - cells / shape.back() : cells;
}

std::vector<CellRun> constrained_cells(const Conditional& conditional) {
  const std::vector<ParameterPtr>& blocks = conditional.parameters();
  std::vector<CellRun> runs;
  if (const auto* cases = dynamic_cast<const Cases*>(&conditional)) {
    for (std::size_t index = 0; index < cases->cases().size(); ++index) {
      for (CellRun run : constrained_cells(*cases->cases()[index].conditional)) {
        run.slot = cases->slots(index)[run.slot];
        runs.push_back(std::move(run));
      }
    }
  } else if (const auto* parametric = dynamic_cast<const Parametric*>(&conditional)) {
    for (const CompiledArguments::Item& item : parametric->arguments()) {
      CellRun run{item.slot.value_or(0), 0, item.expression.shape(), kind_of(item.role.bounds)};
      const Expression::Term* term = &item.expression.term();
      for (; term->kind == Expression::Term::Kind::slice; term = &term->operands[0].term()) {
        const Shape& whole = term->operands[0].shape();
        run.first += term->first * cell_count(whole) / whole[0];
      }
      if (!term->parameter || run.kind == Parameter::Kind::free) continue;
      while (!item.slot && blocks[run.slot]->name != term->parameter->name) ++run.slot;
      runs.push_back(std::move(run));
    }
  } else {
    for (const ParameterPtr& block : blocks) runs.push_back({runs.size(), 0, block->shape, block->kind});
  }
  return runs;
}

}  // namespace bn
