#include <algorithm>
#include <cmath>

#include "network/expression_term.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

using Term = Expression::Term;
using Kind = Term::Kind;

void append_numbers(std::string& out, std::span<const double> values, std::span<const std::size_t> shape,
                    const std::string& indent) {
  if (shape.empty()) {
    if (std::isinf(values[0])) {
      out += values[0] < 0 ? "log(0)" : "-log(0)";
    } else {
      append_exact(out, values[0]);
    }
    return;
  }
  const bool on_lines = !indent.empty() && shape.size() > 1 && shape[0] > 1;
  const std::string inner = on_lines ? indent + "  " : indent;
  out += '[';
  for (std::size_t i = 0; i < shape[0]; ++i) {
    if (i > 0) out += on_lines ? "," : ", ";
    if (on_lines) out += '\n' + inner;
    const std::size_t size = values.size() / shape[0];
    append_numbers(out, values.subspan(i * size, size), shape.subspan(1), inner);
  }
  out += on_lines ? '\n' + indent + ']' : "]";
}

Precedence precedence_of(const Term& term) {
  switch (term.kind) {
    case Kind::constant:
      return term.shape.empty() && (term.values[0] < 0 || std::isinf(term.values[0])) ? Precedence::sign
                                                                                      : Precedence::atom;
    case Kind::membership:
      return term.states.size() > 1 ? Precedence::either : Precedence::comparison;
    case Kind::cells:
      return term.operation->precedence;
    case Kind::product:
      return Precedence::product;
    default:
      return Precedence::atom;
  }
}

Precedence tighter(Precedence precedence) {
  return static_cast<Precedence>(static_cast<int>(precedence) + 1);
}

class Writer {
 public:
  std::string out;

  /// Writes the term, in brackets if it binds more loosely than `least`.
  void write(const Term& term, Precedence least = Precedence::either) {
    const bool bracketed = precedence_of(term) < least;
    if (bracketed) out += '(';
    write_bare(term);
    if (bracketed) out += ')';
  }

 private:
  void write_bare(const Term& term) {
    switch (term.kind) {
      case Kind::constant:
        return append_numbers(out, term.values, term.shape, "");
      case Kind::variable:
        out += name_source(term.variable.name);
        return;
      case Kind::parameter:
        out += name_source(term.parameter->name);
        return;
      case Kind::membership:
        return write_membership(term);
      case Kind::stack:
        return write_list("[", term, ']');
      case Kind::slice:
        return write_slice(term);
      case Kind::cells:
        return write_operation(term);
      case Kind::product:
        return write_infix(term, "@", Precedence::product);
      case Kind::sum:
        return write_list("sum(", term, ')');
      case Kind::least:
        return write_list("min(", term, ')');
      case Kind::greatest:
        return write_list("max(", term, ')');
      case Kind::softmax:
        return write_list("softmax(", term, ')');
    }
  }

  // Words are quoted, since a variable or a constant may share a state's name.
  void write_membership(const Term& term) {
    const Domain& domain = *term.variable.domain;
    const std::vector<double>& numbers = domain.numbers();
    for (const State& state : term.states) {
      if (&state != term.states.data()) out += " or ";
      out += name_source(term.variable.name) + " == ";
      const bool has_own_number = !numbers.empty() && std::ranges::count(numbers, numbers[state]) == 1;
      out += has_own_number ? exact_text(numbers[state]) : bn::quoted(domain.labels()[state]);
    }
  }

  void write_list(std::string_view opening, const Term& term, char closing) {
    out += opening;
    for (const Expression& operand : term.operands) {
      if (&operand != term.operands.data()) out += ", ";
      write(operand.term());
    }
    out += closing;
  }

  void write_slice(const Term& term) {
    const Term& whole = term.operands[0].term();
    write(whole, Precedence::atom);
    if (whole.kind == Kind::slice) {  // W[2][3] is written W[2, 3]
      out.back() = ',';
      out += ' ';
    } else {
      out += '[';
    }
    out += std::to_string(term.first + 1);
    if (term.shape.size() == whole.shape.size()) out += ".." + std::to_string(term.first + term.shape[0]);
    out += ']';
  }

  void write_operation(const Term& term) {
    const Operation& operation = *term.operation;
    if (operation.precedence == Precedence::atom)
      return write_list(std::string(operation.name) + '(', term, ')');
    if (operation.operands == 2) return write_infix(term, operation.name, operation.precedence);
    out += operation.precedence == Precedence::sign ? "-" : "not ";
    write(term.operands[0].term(), tighter(operation.precedence));
  }

  void write_infix(const Term& term, std::string_view name, Precedence precedence) {
    const bool groups_left = precedence != Precedence::power && precedence != Precedence::comparison;
    const bool groups_right = precedence == Precedence::power || precedence <= Precedence::both;
    write(term.operands[0].term(), groups_left ? precedence : tighter(precedence));
    out += name == "*" || name == "/" || name == "^" ? std::string(name) : fmt::format(" {} ", name);
    write(term.operands[1].term(), groups_right ? precedence : tighter(precedence));
  }
};

}  // namespace

std::string shape_text(const Shape& shape) {
  if (shape.empty()) return "a number";
  if (shape.size() == 1) return fmt::format("a vector of {}", shape[0]);
  std::vector<std::string> extents;
  for (const std::size_t extent : shape) extents.push_back(std::to_string(extent));
  return fmt::format("a {} {}", join(extents, " x "), shape.size() == 2 ? "matrix" : "array");
}

std::string numbers_source(std::span<const double> values, const Shape& shape, std::string_view indent) {
  std::string out;
  append_numbers(out, values, shape, std::string(indent));
  return out;
}

std::string Expression::source() const {
  Writer writer;
  writer.write(term());
  return std::move(writer.out);
}

}  // namespace bn
