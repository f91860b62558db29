#include "network/expression_degree.hpp"

#include <algorithm>
#include <unordered_map>

#include "network/expression_term.hpp"

namespace bn {
namespace {

using Term = Expression::Term;
using Kind = Term::Kind;

constexpr int not_polynomial = 3;

/// A shared term with more parts than this is remembered, and not walked again.
constexpr std::size_t few_terms = 16;

class Degrees {
 public:
  explicit Degrees(NodeSpan real) : real_(real) {}

  int of(const Term& term) {
    if (term.terms <= few_terms) return work_out(term);
    const auto found = known_.find(&term);
    return found != known_.end() ? found->second : known_[&term] = work_out(term);
  }

 private:
  int work_out(const Term& term) {
    if (term.kind == Kind::variable) return std::ranges::binary_search(real_, term.variable.node) ? 1 : 0;
    int highest = 0, total = 0, last = 0;
    for (const Expression& operand : term.operands) {
      last = of(operand.term());
      highest = std::max(highest, last);
      total = std::min(not_polynomial, total + last);
    }
    const std::string_view operation = term.kind == Kind::cells ? term.operation->name : "";
    if (highest == 0 || term.kind == Kind::stack || term.kind == Kind::slice || term.kind == Kind::sum ||
        operation == "+" || operation == "-" || (operation == "/" && last == 0)) {
      return highest;
    }
    if (term.kind == Kind::product || operation == "*") return total;
    if (operation == "^" && term.operands[1].is_constant() && term.operands[1].shape().empty()) {
      const double power = term.operands[1].values()[0];
      if (power == 1 || power == 2) return std::min(not_polynomial, highest * static_cast<int>(power));
    }
    return not_polynomial;
  }

  NodeSpan real_;
  std::unordered_map<const Term*, int> known_;
};

}  // namespace

int polynomial_degree(const Expression& expression, NodeSpan real) {
  return Degrees(real).of(expression.term());
}

}  // namespace bn
