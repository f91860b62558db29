#include <algorithm>
#include <utility>

#include "answers/probabilities.hpp"
#include "evaluator/builtin.hpp"
#include "evaluator/list_size.hpp"
#include "evaluator/parts.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

using Kind = Syntax::Kind;

// Lets a definition call itself some hundreds of times, within a quarter of the usual 8 MB stack.
constexpr std::size_t max_depth = 1000;

Value evaluate_numeral(const Syntax& syntax) {
  const auto number = parse_number(syntax.text);
  if (number && std::abs(*number) <= largest_exact) return {*number};
  if (syntax.text.find_first_not_of("0123456789") == std::string_view::npos)
    return {Integer::from_digits(syntax.text)};
  if (!number) fail("{} is outside the range of real numbers, about 1e-308 to 1e308", syntax.text);
  return {*number};
}

Value evaluate_name(Session& session, const Syntax& syntax) {
  const std::string name = name_of(syntax);
  if (auto value = look_up(session, name)) return std::move(*value);
  // P, E, H and I without brackets were meant as variables.
  if (name.size() == 1 || find_builtin(syntax.text) == nullptr) fail_unknown_name(session, name);
  return evaluate_call(session, syntax);
}

Value evaluate_list(Session& session, const Syntax& syntax) {
  List items;
  if (syntax.kind == Kind::comprehension) {
    if (syntax.count != 2) fail("a list with 'for' has one item before it");
    const Value source = evaluate(session, syntax[1][1]);
    const auto count = static_cast<double>(session.at(syntax[1][1], [&] { return item_count(source); }));
    require_list_size(count);
    double least_size = count;
    // A failed assert shows the list, and not the parts of each of its items.
    std::vector<std::pair<const Syntax*, Value>> unshown;
    const Restore restore(session);
    if (session.position.findings != nullptr) session.position.findings = &unshown;
    for_each_item(session, syntax[1], source, [&] {
      unshown.clear();
      least_size += items_within(items.emplace_back(evaluate(session, syntax[0]))) - 1;
      require_list_size(least_size);
    });
  } else {
    for (const Syntax& item : syntax.children()) items.push_back(evaluate(session, item));
  }
  return make_list(std::move(items));
}

/// {A, B} is a set of variables; braces round anything else are a list, in which edges are a graph.
Value evaluate_set(Session& session, const Syntax& braces) {
  List items;
  bool all_variables = true;
  for (const Syntax& line : braces.children()) {
    for (const Syntax& item : line.items()) {
      const Syntax alone{Kind::braces, 1, &item, item.text};
      items.push_back(item.kind == Kind::edges ? Value{evaluate_graph(session, alone)}
                                               : evaluate(session, item));
      all_variables = all_variables && items.back().as<Variables>() != nullptr && item.kind != Kind::braces;
    }
  }
  if (!all_variables) return make_list(std::move(items));
  Nodes written, nodes;
  for (const Value& item : items) collect_variables(item, written);
  std::set<Node> seen;
  std::ranges::copy_if(written, std::back_inserter(nodes),
                       [&](Node node) { return seen.insert(node).second; });
  return make_set(std::move(nodes));
}

Value negated(Value value, const Network& network) {
  const auto* const truth = value.as<bool>();
  if (truth == nullptr && !mentions_model(value))
    fail("expected true or false after not, but this is {}", type_name(value));
  return truth != nullptr ? Value{!*truth} : apply_operation("not", std::span(&value, 1), network);
}

Value evaluate_prefix(Session& session, const Syntax& syntax) {
  if (syntax[0].text == "not") return negated(evaluate_noted(session, syntax[1]), session.network());
  const std::array operands{Value{syntax[0].text == "-" ? -1.0 : 1.0}, evaluate(session, syntax[1])};
  if (!mentions_model(operands[1])) return apply_operation("*", operands, session.network());
  return syntax[0].text == "+" ? operands[1]
                               : apply_operation("-", std::span(operands).last(1), session.network());
}

/// Item by item, P(A) * P(B) would pair A's first state with B's first, which is not the textbook's product.
/// Tables whose shared variables line up may still be compared, as in P(A | C) - P(B | C).
void require_same_variables(std::string_view operation, std::span<const Value, 2> operands) {
  const auto* const left = dynamic_cast<const DistributionAnswer*>(operands[0].answer.get());
  const auto* const right = dynamic_cast<const DistributionAnswer*>(operands[1].answer.get());
  if (left == nullptr || right == nullptr ||
      std::ranges::equal(left->variables, right->variables, {}, &Variable::name, &Variable::name)) {
    return;
  }
  bool is_aligned = left->variables.size() == right->variables.size();
  for (std::size_t i = 0; is_aligned && i < left->variables.size(); ++i) {
    const auto same = std::ranges::find(right->variables, left->variables[i].name, &Variable::name);
    is_aligned = same == right->variables.end() || &*same == &right->variables[i];
  }
  if (operation != "*" && is_aligned) return;
  throw Error(
      fmt::format("{} and {} are tables over different variables, and cannot be combined item by item",
                  left->question, right->question),
      "give values, as in P(A = yes) * P(B = no), or state a claim: P(A, B) == P(A) * P(B)");
}

Value evaluate_arithmetic(Session& session, const Syntax& syntax) {
  std::array<Value, 2> operands{evaluate(session, syntax[0])};
  for (std::size_t i = 1; i < syntax.count; i += 2) {
    operands[1] = evaluate(session, syntax[i + 1]);
    require_same_variables(syntax[i].text, operands);
    operands[0] = apply_operation(syntax[i].text, operands, session.network());
  }
  return std::move(operands[0]);
}

Value evaluate_logic(Session& session, const Syntax& syntax) {
  const bool decisive = syntax[1].text == "or";
  List open;
  for (std::size_t i = 0; i < syntax.count; i += 2) {
    Value operand = evaluate_noted(session, syntax[i]);
    if (const auto* const truth = operand.as<bool>()) {
      if (*truth == decisive) return {decisive};
    } else if (mentions_model(operand)) {
      open.push_back(std::move(operand));
    } else {
      session.fail(syntax[i], fmt::format("expected true or false, but this is {}", type_name(operand)));
    }
  }
  if (open.size() == 1) return {to_expression(open[0], session.network())};
  return open.empty() ? Value{!decisive} : apply_operation(syntax[1].text, open, session.network());
}

/// In `not A _|_ B | C` the grammar gives the `not` to A. This is the claim without it.
Value evaluate_claim(Session& session, const Syntax& claim) {
  const Syntax& independence = claim.kind == Kind::independence ? claim : claim[0];
  if (independence.kind != Kind::independence) {
    session.fail(claim, "'|' belongs in a question, a claim or a conditional",
                 "write P(A | B), A _|_ B | C, or A | B ~ DISTRIBUTION");
  }
  const Syntax& first = independence[0].items()[0];
  if (first.kind != Kind::prefix || first[0].text != "not") return evaluate_call(session, claim);
  const auto with_children = [&](Syntax node, const auto& children) {
    node.contents = children.data();
    node.text = text_between(first[1], node);
    return node;
  };
  std::vector<Syntax> left(independence[0].items().begin(), independence[0].items().end());
  left[0] = first[1];
  const std::array sides{left.size() == 1 ? left[0] : with_children(independence[0], left), independence[1]};
  const std::array parts{with_children(independence, sides), claim[1]};
  const Value inner = evaluate(session, &claim == &independence ? parts[0] : with_children(claim, parts));
  if (session.position.findings != nullptr) session.position.findings->emplace_back(&claim, inner);
  return negated(inner, session.network());
}

Value dispatch(Session& session, const Syntax& syntax) {
  switch (syntax.kind) {
    case Kind::name:
      return evaluate_name(session, syntax);
    case Kind::number:
      return evaluate_numeral(syntax);
    case Kind::string:
      return {Text{syntax.unquoted(), session.position.user_source->folder()}};
    case Kind::numbers:
      return make_list(syntax.numbers());
    case Kind::list:
    case Kind::comprehension:
      return evaluate_list(session, syntax);
    case Kind::group:
      return evaluate(session, syntax[0]);
    case Kind::braces:
      return evaluate_set(session, syntax);
    case Kind::call:
      return evaluate_call(session, syntax);
    case Kind::access:
      return evaluate_access(session, syntax);
    case Kind::prefix:
      return evaluate_prefix(session, syntax);
    case Kind::arithmetic:
      return evaluate_arithmetic(session, syntax);
    case Kind::range:
      return {Range{to_whole(evaluate(session, syntax[0])), to_whole(evaluate(session, syntax[1]))}};
    case Kind::comparison:
      return evaluate_comparison(session, syntax);
    case Kind::logic:
      return evaluate_logic(session, syntax);
    case Kind::independence:
    case Kind::conditioned:
      return evaluate_claim(session, syntax);
    case Kind::phrase:
      return evaluate_phrase(session, syntax);
    case Kind::edges:
      throw Error("edges cannot stand here", "to compare with a negative value, put a space between < and -");
    case Kind::sequence:
      if (std::ranges::contains(syntax.children(), Kind::edges, &Syntax::kind)) {
        throw Error("several variables at an end of an arrow go in braces", "write {A, B} -> C");
      }
      throw Error("expected one value here, but found several with commas between them",
                  "decimals take a point, as in 0.27; a list goes in [ ] and a set in { }");
    case Kind::pair:
      throw Error("';' parts only the two sides of I(X; Y)", "write a comma for 'and', or | for 'given'");
    default:
      fail("expected a value here");
  }
}

}  // namespace

Deeper::Deeper(Session& session, const Syntax& syntax)
    : session_(session), held_variables_(session.holds_variables) {
  if (session.position.depth >= max_depth) {
    session.fail(syntax, fmt::format("calls and blocks nest deeper than the limit of {}", max_depth),
                 "does a definition call itself without end?");
  }
  ++session.position.depth;
}

Value evaluate(Session& session, const Syntax& syntax) {
  const std::size_t model = session.model().identity;
  Value value = session.at(syntax, [&] {
    const Deeper deeper(session, syntax);
    return dispatch(session, syntax);
  });
  if (session.holds_variables && session.model().identity != model)
    session.fail(syntax, "this starts another model, while a statement is using the present one's variables");
  session.holds_variables = session.holds_variables || mentions_model(value);
  return value;
}

double evaluate_number(Session& session, const Syntax& syntax) {
  return session.at(syntax, [&] { return to_number(evaluate(session, syntax)); });
}

std::size_t evaluate_count(Session& session, const Syntax& syntax) {
  const long long count = session.at(syntax, [&] { return to_whole(evaluate(session, syntax)); });
  if (count < 0) session.fail(syntax, fmt::format("expected 0 or more, but this is {}", count));
  return static_cast<std::size_t>(count);
}

bool evaluate_truth(Session& session, const Syntax& syntax) {
  const Value value = evaluate(session, syntax);
  if (value.as<bool>() == nullptr) {
    session.fail(syntax, fmt::format("expected true or false, but this is {}", type_name(value)),
                 value.as<Expression>() != nullptr ? "to ask how likely an event is, write P(...)" : "");
  }
  return *value.as<bool>();
}

Text evaluate_text(Session& session, const Syntax& syntax) {
  const Syntax& start = syntax.kind == Kind::access ? syntax[0] : syntax;
  if (start.kind == Kind::name && !look_up(session, name_of(start))) {
    session.fail(syntax, "expected a string",
                 fmt::format("did you mean \"{}\", in double quotes?", syntax.text));
  }
  const Value value = evaluate(session, syntax);
  if (value.as<Text>() == nullptr)
    session.fail(syntax, fmt::format("expected a string, but this is {}", type_name(value)));
  return *value.as<Text>();
}

Expression evaluate_expression(Session& session, const Syntax& syntax) {
  if (syntax.kind == Kind::numbers)
    return Expression::constant({syntax.numbers().begin(), syntax.numbers().end()}, {syntax.count});
  return session.at(syntax, [&] { return to_expression(evaluate(session, syntax), session.network()); });
}

std::shared_ptr<const Network> evaluate_graph(Session& session, const Syntax& syntax) {
  if (syntax.kind != Kind::braces) {
    const Value value = evaluate(session, syntax);
    if (value.as<Network>() == nullptr) {
      session.fail(syntax, fmt::format("expected a graph, but this is {}", type_name(value)),
                   "write: graph { A -> B <- C }");
    }
    return std::get<std::shared_ptr<const Network>>(value.data);
  }
  struct Aside {
    Model& place;
    Model kept;
    ~Aside() { place = std::move(kept); }
  } aside{session.edit(), std::exchange(session.edit(), Model{.identity = session.next_number()})};
  const Scope scope(session);
  session.position.options = {};
  for (const Syntax& statement : syntax.children()) {
    const bool names_only = std::ranges::all_of(statement.items(), [](const Syntax& item) {
      return item.kind == Kind::name || item.kind == Kind::access;
    });
    if (!names_only) execute(session, statement);
    for (const Syntax& item : names_only ? statement.items() : SyntaxSpan()) {
      if (auto name = unknown_variable(session, item)) aside.place.network.add_variable(std::move(*name));
    }
  }
  return std::make_shared<const Network>(std::move(aside.place.network));
}

std::string name_of(const Syntax& syntax) {
  const std::string_view text = syntax.text;
  const bool is_plain = std::ranges::none_of(text, [](char c) { return (c & 0x80) != 0 || c == '\\'; });
  if (!is_plain) return composed(syntax.unquoted());
  return std::string(syntax.is_quoted() ? text.substr(1, text.size() - 2) : text);
}

const Syntax& ungrouped(const Syntax& syntax) {
  return syntax.kind == Kind::group ? ungrouped(syntax[0]) : syntax;
}

}  // namespace bn
