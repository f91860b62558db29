#include "evaluator/equations.hpp"

#include "evaluator/events.hpp"
#include "graph/equation.hpp"
#include "graph/node_sets.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

using Kind = Syntax::Kind;

/// Each factor makes a claim about all the earlier ones, so the claims grow with the square of this.
constexpr std::size_t max_factors = 2000;

/// A call of P, with 1 where it multiplies the left side or divides the right one, and else -1.
using Powers = std::vector<std::pair<const Syntax*, int>>;

bool collect_factors(const Syntax& written, int power, Powers& factors) {
  const Syntax& syntax = ungrouped(written);
  if (syntax.is_call_of("P")) {
    factors.emplace_back(&syntax, power);
    return syntax.count == 2;
  }
  if (syntax.kind != Kind::arithmetic) return false;
  for (std::size_t i = 0; i < syntax.count; i += 2) {
    const std::string_view operation = i == 0 ? "*" : syntax[i - 1].text;
    if (operation != "*" && operation != "/") return false;
    if (!collect_factors(syntax[i], operation == "*" ? power : -power, factors)) return false;
  }
  return true;
}

std::optional<Powers> factors_of(const Syntax& syntax) {
  if (syntax.kind != Kind::comparison || syntax.count != 3) return {};
  if (syntax[1].text != "==" && syntax[1].text != "=" && syntax[1].text != "!=") return {};
  Powers factors;
  if (!collect_factors(syntax[0], 1, factors) || !collect_factors(syntax[2], -1, factors)) return {};
  return factors;
}

std::optional<std::vector<Claim>> claims_of(Session& session, const Syntax& syntax) {
  const std::optional<Powers> written = factors_of(syntax);
  if (!written) return {};
  std::vector<EquationFactor> factors;
  std::map<Node, double> context;
  for (const auto& [call, power] : *written) {
    const Syntax& inside = (*call)[1];
    const bool has_bar = inside.kind == Kind::conditioned;
    const SyntaxSpan heads = (has_bar ? inside[0] : inside).items();
    if (heads[0].kind == Kind::symbol) return {};
    const Side head = read_side(session, heads),
               given = read_side(session, has_bar ? inside[1].items() : SyntaxSpan());
    std::map<Node, double> values;
    for (const auto [node, value] : given.evidence.values) values[node] = value;
    if (factors.empty()) context = values;
    if (head.has_event || values != context || !given.interventions.empty() ||
        !given.evidence.conditions.empty() || !given.evidence.likelihoods.empty()) {
      return {};
    }
    session.at(*call, [&] {
      require_disjoint(session.network(),
                       {head.variables, {}, joined(given.variables, evidence_nodes(given.evidence))});
    });
    factors.push_back({sorted_set(head.variables), sorted_set(given.variables), power});
  }
  if (factors.size() > max_factors) {
    session.fail(syntax, fmt::format("this equation has {}, and the limit is {}",
                                     counted(factors.size(), "factor"), count_text(max_factors)));
  }
  const std::optional<std::vector<Independence>> meaning = equation_claims(factors);
  if (!meaning && factors.size() == 2 && factors[0].given.empty() && factors[1].given.empty()) return {};
  if (!meaning) {
    session.fail(syntax, "this equation is neither an independence nor a factorisation",
                 "write, for example: P(A | B, C) == P(A | C), or P(A, B, C) == P(A) * P(B | A) * P(C | B)");
  }
  std::vector<Claim> claims;
  for (const Independence& sets : *meaning) {
    Claim& claim = claims.emplace_back(Claim{sets, {}});
    for (const auto& [node, value] : context) {
      claim.sets.given.push_back(node);
      claim.context.push_back({node, value});
    }
  }
  return claims;
}

}  // namespace

bool has_equation_form(const Syntax& syntax) { return factors_of(syntax).has_value(); }

std::optional<std::vector<Claim>> read_equation(Session& session, const Syntax& syntax) {
  return syntax.kind == Kind::comparison && syntax[1].text != "!=" ? claims_of(session, syntax)
                                                                   : std::nullopt;
}

std::optional<Value> evaluate_equation(Session& session, const Syntax& syntax) {
  std::optional<std::vector<Claim>> claims = claims_of(session, syntax);
  if (!claims) return {};
  if (syntax[1].text == "!=") {
    session.fail(syntax[1], "a graph can guarantee an equation, but never that it fails",
                 "write `not (... == ...)` for the graph, or `not holds(... == ...)` for the numbers");
  }
  return decide_claims(Call(session, *find_builtin("_|_"), syntax, nullptr, {}), std::move(*claims));
}

}  // namespace bn
