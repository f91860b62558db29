#include "network/expression_program.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "network/batch.hpp"
#include "support/dense.hpp"
#include "support/error.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

using Term = Expression::Term;
using Kind = Term::Kind;

constexpr std::size_t block_cells = 1 << 15;  // 256 kB, which stays in the second-level cache
constexpr std::size_t most_block_rows = 512;

/// A few rows at a time pay for a step's set-up even outside the cache, but huge steps take one.
std::size_t block_rows(std::size_t cells) {
  return std::clamp<std::size_t>(block_cells / (cells + 1), cells > block_cells ? 1 : 16, most_block_rows);
}

/// The cell of an operand that broadcasting pairs with a cell of the result.
std::size_t paired_cell(const Shape& operand, const Shape& result, std::size_t cell) {
  if (operand.size() < 2) return operand.empty() ? 0 : cell % operand[0];
  std::size_t paired = 0;
  for (std::size_t back = 1, stride = 1; back <= operand.size(); ++back) {
    const std::size_t extent = operand[operand.size() - back];
    paired += cell % extent * stride;
    stride *= extent;
    cell /= result[result.size() - back];
  }
  return paired;
}

void load_variable(const Term& term, const Batch& batch, std::size_t first, std::span<double> out) {
  const Domain& domain = *term.variable.domain;
  if (!domain.is_discrete()) {
    std::ranges::copy(batch.reals(term.variable.node).subspan(first, out.size()), out.begin());
    return;
  }
  const auto states = batch.states(term.variable.node).subspan(first, out.size());
  std::ranges::transform(states, out.begin(), [&](State state) {
    if (term.kind == Kind::variable) return domain.numbers()[state];
    return std::ranges::contains(term.states, state) ? 1.0 : 0.0;
  });
}

/// Softmax of `size` cells in each of `rows` rows.
void softmax(const double* in, double* out, std::size_t size, std::size_t rows) {
  for (std::size_t row = 0; row < rows; ++row) {
    double greatest = in[row];
    for (std::size_t i = 1; i < size; ++i) greatest = std::max(greatest, in[i * rows + row]);
    double total = 0;
    for (std::size_t i = 0; i < size; ++i)
      total += out[i * rows + row] = std::exp(in[i * rows + row] - greatest);
    for (std::size_t i = 0; i < size; ++i) out[i * rows + row] /= total;
  }
}

}  // namespace

Program::Program(std::span<const Expression> outputs, std::vector<ParameterPtr>& parameters)
    : expressions_(outputs.begin(), outputs.end()) {
  // Large models have many short programs, which need neither a hash table nor room to grow.
  std::size_t most_steps = 0;
  for (const Expression& output : outputs) most_steps += output.term().terms + (output.is_constant() ? 1 : 0);
  const bool is_short = most_steps <= 32;
  if (is_short) steps_.reserve(most_steps);
  outputs_.reserve(outputs.size());
  std::unordered_map<const Term*, std::size_t> known;
  const auto compile = [&](const auto& self, const Term& term) -> std::size_t {
    if (is_short) {
      const auto found = std::ranges::find(steps_, &term, &Step::term);
      if (found != steps_.end()) return static_cast<std::size_t>(found - steps_.begin());
    } else if (const auto found = known.find(&term); found != known.end()) {
      return found->second;
    }
    Step step{.term = &term, .cells = cell_count(term.shape), .varies = term.variable.domain != nullptr};
    step.operands.reserve(term.operands.size());
    for (const Expression& operand : term.operands) {
      step.operands.push_back(self(self, operand.term()));
      step.varies |= steps_[step.operands.back()].varies;
      step.has_parameters |= steps_[step.operands.back()].has_parameters;
    }
    if (term.kind == Kind::parameter) {
      step.has_parameters = true;
      step.place =
          static_cast<std::size_t>(std::ranges::find(parameters, term.parameter) - parameters.begin());
      if (step.place == parameters.size()) parameters.push_back(term.parameter);
    }
    add(std::move(step));
    if (!is_short) known[&term] = steps_.size() - 1;
    return steps_.size() - 1;
  };
  for (const Expression& output : outputs) {
    const std::size_t index = compile(compile, output.term());
    const Step& step = steps_[index];
    outputs_.push_back(step.varies ? index : steps_.size());
    if (!step.varies) add({nullptr, {index}, step.cells, true, step.has_parameters});
  }
}

void Program::add(Step step) {
  const Kind kind = step.term != nullptr ? step.term->kind : Kind::stack;
  if (kind != Kind::constant && kind != Kind::parameter && kind != Kind::slice) {
    std::size_t& used = step.varies ? varying_cells_ : fixed_cells_;
    step.place = used;
    used += step.cells;
  }
  steps_.push_back(std::move(step));
}

Evaluation::Evaluation(const Program& program, std::span<const ParameterPtr> parameters, const Batch& batch)
    : program_(program),
      parameters_(parameters),
      batch_(batch),
      most_rows_(std::min(batch.rows(), block_rows(program.varying_cells_))),
      arena_(std::make_unique_for_overwrite<double[]>(program.fixed_cells_ +
                                                      program.varying_cells_ * most_rows_)),
      values_(program.steps_.size()) {}

std::size_t Evaluation::offset(const Step& step) const {
  return step.varies ? program_.fixed_cells_ + step.place * rows_ : step.place;
}

std::size_t Evaluation::slice_offset(const Step& step) const {
  const Step& whole = program_.steps_[step.operands[0]];
  return step.term->first * (whole.cells / whole.term->shape[0]) * width(step);
}

Strided Evaluation::cell(std::size_t step, std::size_t index) const {
  return program_.steps_[step].varies ? Strided{values_[step] + index * rows_, 1}
                                      : Strided{values_[step] + index, 0};
}

bool Evaluation::next() {
  first_ += rows_;
  if (first_ >= batch_.rows()) return false;
  rows_ = std::min(most_rows_, batch_.rows() - first_);
  derivative_arena_.clear();
  for (std::size_t index = 0; index < values_.size(); ++index) {
    const Step& step = program_.steps_[index];
    if (!step.varies && first_ > 0) continue;
    const Kind kind = step.term != nullptr ? step.term->kind : Kind::stack;
    if (kind == Kind::constant) {
      values_[index] = step.term->values.data();
    } else if (kind == Kind::parameter) {
      const Parameter& block = *parameters_[step.place];
      if (block.values.size() != step.cells) {
        throw Error(fmt::format("the param {} has no numbers yet", name_source(block.name)),
                    "write them, or estimate them with: fit \"data.csv\"");
      }
      values_[index] = block.values.data();
    } else if (kind == Kind::slice) {
      values_[index] = values_[step.operands[0]] + slice_offset(step);
    } else {
      values_[index] = arena_.get() + offset(step);
      if (step.cells > 0) forward(step, arena_.get() + offset(step));
    }
  }
  return true;
}

void Evaluation::forward(const Step& step, double* out) const {
  const std::size_t rows = width(step);
  if (step.term == nullptr || step.term->kind == Kind::stack) {
    for (const std::size_t operand : step.operands) {
      for (std::size_t i = 0; i < program_.steps_[operand].cells; ++i, out += rows) {
        const Strided in = cell(operand, i);
        in.stride == 0 ? std::fill_n(out, rows, in[0]) : std::copy_n(in.data, rows, out);
      }
    }
    return;
  }
  const Term& term = *step.term;
  if (step.operands.empty()) return load_variable(term, batch_, first_, {out, rows});
  const std::size_t x = step.operands.front();
  if (term.kind == Kind::cells) {
    for (std::size_t i = 0; i < step.cells; ++i) {
      term.operation->run(
          cell(x, paired_cell(term.operands.front().shape(), term.shape, i)),
          cell(step.operands.back(), paired_cell(term.operands.back().shape(), term.shape, i)),
          out + i * rows, rows);
    }
  } else if (term.kind == Kind::product) {
    multiply(step, out);
  } else if (term.kind == Kind::softmax) {
    for (std::size_t i = 0; i < step.cells; i += term.shape.back()) {
      softmax(values_[x] + i * rows, out + i * rows, term.shape.back(), rows);
    }
  } else {
    const std::string_view name = term.kind == Kind::sum ? "+" : term.kind == Kind::least ? "min" : "max";
    const auto join = std::ranges::find(cell_operations(), name, &Operation::name)->run;
    const std::size_t cells = program_.steps_[x].cells;
    cells == 0 ? std::fill_n(out, rows, 0.0) : std::copy_n(values_[x], rows, out);
    for (std::size_t i = 1; i < cells; ++i) join({out, 1}, cell(x, i), out, rows);
  }
}

void Evaluation::clear_derivatives() {
  if (derivative_arena_.empty())
    derivative_arena_.resize(program_.fixed_cells_ + program_.varying_cells_ * rows_);
}

void Evaluation::propagate(Gradient* gradient) {
  clear_derivatives();
  derivatives_.assign(values_.size(), nullptr);
  for (std::size_t index = 0; index < values_.size(); ++index) {
    const Step& step = program_.steps_[index];
    if (gradient != nullptr ? !step.has_parameters : !step.varies) continue;
    if (step.term != nullptr && step.term->kind == Kind::parameter) {
      derivatives_[index] = (*gradient)[step.place].data();
    } else if (step.term != nullptr && step.term->kind == Kind::slice) {
      derivatives_[index] = derivatives_[step.operands[0]] + slice_offset(step);
    } else {
      derivatives_[index] = derivative_arena_.data() + offset(step);
    }
  }
  for (std::size_t index = values_.size(); index-- > 0;) {
    const Step& step = program_.steps_[index];
    if (derivatives_[index] == nullptr || step.cells == 0) continue;
    for (std::size_t operand = 0; operand < step.operands.size(); ++operand) {
      if (derivatives_[step.operands[operand]] != nullptr) backward(index, operand);
    }
  }
}

double* Evaluation::derivatives(std::size_t output, std::size_t cell) {
  clear_derivatives();
  const Step* step = &program_.steps_[program_.outputs_[output]];
  std::size_t within = cell * rows_;
  for (; step->term != nullptr && step->term->kind == Kind::slice;
       step = &program_.steps_[step->operands[0]]) {
    within += slice_offset(*step);
  }
  return derivative_arena_.data() + offset(*step) + within;
}

void Evaluation::add_gradient(Gradient& gradient) { propagate(&gradient); }

void Evaluation::add_slopes(NodeSpan variables, double* out, std::size_t stride) {
  propagate(nullptr);
  for (std::size_t index = 0; index < values_.size(); ++index) {
    const Term* term = program_.steps_[index].term;
    if (term == nullptr || term->kind != Kind::variable) continue;
    const auto found = std::ranges::find(variables, term->variable.node);
    if (found == variables.end()) continue;
    double* const column = out + (found - variables.begin());
    for (std::size_t row = 0; row < rows_; ++row) column[row * stride] += derivatives_[index][row];
  }
}

void Evaluation::add_to(std::size_t step, std::size_t index, std::size_t row, double derivative) {
  derivatives_[step][program_.steps_[step].varies ? index * rows_ + row : index] += derivative;
}

void Evaluation::backward_cells(std::size_t index, std::size_t operand) {
  const Step& step = program_.steps_[index];
  const Term& term = *step.term;
  const Operation::Slope slope = operand == 0 ? term.operation->by_x : term.operation->by_y;
  if (slope == nullptr) return;
  std::array<double, most_block_rows> passed;
  const std::size_t rows = width(step);
  for (std::size_t i = 0; i < step.cells; ++i) {
    const std::size_t x_cell = paired_cell(term.operands.front().shape(), term.shape, i);
    const std::size_t y_cell = paired_cell(term.operands.back().shape(), term.shape, i);
    std::copy_n(derivatives_[index] + i * rows, rows, passed.begin());
    slope(cell(step.operands.front(), x_cell), cell(step.operands.back(), y_cell), values_[index] + i * rows,
          passed.data(), rows);
    const std::size_t own_cell = operand == 0 ? x_cell : y_cell;
    if (program_.steps_[step.operands[operand]].varies) {
      add_scaled(passed.data(), 1, derivatives_[step.operands[operand]] + own_cell * rows, rows);
    } else {
      derivatives_[step.operands[operand]][own_cell] += std::reduce(passed.data(), passed.data() + rows);
    }
  }
}

void Evaluation::backward(std::size_t index, std::size_t operand) {
  const Step& step = program_.steps_[index];
  const Kind kind = step.term != nullptr ? step.term->kind : Kind::stack;
  if (kind == Kind::slice) return;  // It shares its operand's derivatives.
  if (kind == Kind::cells) return backward_cells(index, operand);
  if (kind == Kind::product) return backward_product(index, operand);
  const std::size_t x = step.operands[operand];
  const std::size_t cells = program_.steps_[x].cells;
  const std::size_t rows = width(step);
  for (std::size_t row = 0; row < rows; ++row) {
    const Strided incoming{derivatives_[index] + row, rows};
    const Strided result{values_[index] + row, rows};
    if (kind == Kind::stack) {
      for (std::size_t i = 0; i < cells; ++i) add_to(x, i, row, incoming[operand * cells + i]);
    } else if (kind == Kind::sum) {
      for (std::size_t i = 0; i < cells; ++i) add_to(x, i, row, incoming[0]);
    } else if (kind == Kind::softmax) {
      for (std::size_t start = 0, size = step.term->shape.back(); start < cells; start += size) {
        double average = 0;
        for (std::size_t i = start; i < start + size; ++i) average += incoming[i] * result[i];
        for (std::size_t i = start; i < start + size; ++i)
          add_to(x, i, row, result[i] * (incoming[i] - average));
      }
    } else {
      std::size_t chosen = 0;
      while (chosen + 1 < cells && cell(x, chosen)[row] != result[0]) ++chosen;
      add_to(x, chosen, row, incoming[0]);
    }
  }
}

}  // namespace bn
