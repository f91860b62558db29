#include "evaluator/events.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "evaluator/parts.hpp"
#include "evaluator/relations.hpp"
#include "graph/node_sets.hpp"
#include "network/batch.hpp"
#include "network/expression_term.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

using Kind = Syntax::Kind;

/// Whether a formula is only ever 0 or 1. Any other would pass as the event that it is not 0.
bool is_truth(const Expression& formula) {
  using Form = Expression::Term::Kind;
  const Expression::Term& term = formula.term();
  const auto are_bits = [](std::span<const double> numbers) {
    return std::ranges::all_of(numbers, [](double x) { return x == 0 || x == 1; });
  };
  if (term.kind == Form::constant) return are_bits(term.values);
  if (term.kind == Form::variable) {
    return !term.variable.domain->numbers().empty() && are_bits(term.variable.domain->numbers());
  }
  const Precedence precedence = term.kind == Form::cells ? term.operation->precedence : Precedence::atom;
  if (term.kind == Form::membership || precedence == Precedence::comparison) return true;
  const bool keeps_truth = precedence < Precedence::comparison || term.kind == Form::stack ||
                           term.kind == Form::slice || term.kind == Form::least ||
                           term.kind == Form::greatest;
  return keeps_truth && std::ranges::all_of(term.operands, is_truth);
}

/// A list of conditions is the event that all hold, which is plain only where nothing negates or joins them.
void require_event(const Expression& condition) {
  if (!is_truth(condition)) {
    throw Error("expected a variable or an event, but this is a formula that is not just true or false",
                "compare it, as in P(X + Y > 1), or define a variable: S | X, Y ~ Exactly(X + Y)");
  }
  const Operation* const operation = condition.term().operation;
  if (condition.shape().empty() || operation == nullptr) return;
  if (operation->name == "not" || operation->name == "or" || operation->name == "!=") {
    throw Error("this is one event for each element, and could mean all of them or any",
                "write min(...) round it for all, or max(...) for any");
  }
}

class SideReader {
 public:
  explicit SideReader(Session& session) : session_(session) {}

  Side side;

  void read_item(const Syntax& item) {
    if (item.is_call_of("do") || item.is_call_of("likelihood")) {
      side.has_event = true;
      return session_.at(item,
                         [&] { item.is_call_of("do") ? read_intervention(item) : read_likelihood(item); });
    }
    read_event(item, true);
  }

 private:
  void read_event(const Syntax& written, bool may_be_bare) {
    const Syntax& item = ungrouped(written);
    if (item.kind == Kind::logic && item[1].text == "and") {
      for (std::size_t i = 0; i < item.count; i += 2) read_event(item[i], false);
      return;
    }
    if (item.kind == Kind::comparison && item.count == 3 && (item[1].text == "=" || item[1].text == "==") &&
        read_values(item))
      return;
    const Value value = evaluate(session_, item);
    session_.at(item, [&] {
      const bool is_bare =
          value.as<Variables>() != nullptr || (value.as<List>() != nullptr && mentions_model(value));
      if (may_be_bare && is_bare) return collect_variables(value, side.variables);
      if (value.as<bool>() == nullptr && !mentions_model(value)) {
        throw Error(fmt::format("expected a variable or an event, but this is {}", type_name(value)),
                    item.kind == Kind::number ? "decimals take a point: write 0.27, not 0,27" : "");
      }
      if (value.as<bool>() != nullptr && item.kind == Kind::comparison) refuse_slip(item);
      Expression condition = to_expression(value, session_.network());
      require_event(condition);
      add_condition(std::move(condition));
    });
  }

  /// A comparison that is true or false whatever happens may only look like an event.
  void refuse_slip(const Syntax& item) {
    if (item[0].kind != Kind::name && item[0].kind != Kind::access && item[0].kind != Kind::string) return;
    const Value left = evaluate(session_, item[0]), right = evaluate_compared(session_, left, item[2]);
    if (item[1].text.ends_with("in") && mentions_model(right))
      throw Error("in an event, 'in' takes states, not variables", "write: X = Y or X = Z");
    if (item[1].text == "=" && !mentions_model(left) && !mentions_model(right))
      session_.fail(item[0], fmt::format("here {} is {}, not a variable", item[0].text, type_name(left)));
  }

  /// `X = 1`, without an Expression for each of what may be thousands of variables.
  bool read_values(const Syntax& item) {
    if (item[0].kind != Kind::name && item[0].kind != Kind::access && item[0].kind != Kind::braces)
      return false;
    if (item[0].kind == Kind::name && !look_up(session_, name_of(item[0]))) return false;
    const Value left = evaluate(session_, item[0]);
    if (left.as<Variables>() == nullptr) return false;
    const Value right = evaluate_compared(session_, left, item[2]);
    const auto* const other = right.as<Variables>();
    const Nodes& nodes = left.as<Variables>()->nodes;
    if (other != nullptr && other->shape.empty() && !nodes.empty() && item[1].text == "=") {
      // Unless it has the same states, the other variable's name is likelier a misspelt state.
      const Variable first = session_.network().variable(nodes[0]);
      const Domain& domain = *first.domain;
      if (domain.is_discrete() && domain.numbers().empty() &&
          domain != session_.network().domain(other->nodes[0]))
        session_.at(item[2], [&] { first.state(name_of(item[2])); });
    }
    if (mentions_model(right)) return false;
    session_.at(item[2], [&] {
      for (const Observation& observation : observations_of(session_.network(), *left.as<Variables>(), right))
        add_value(observation);
    });
    side.has_event = true;
    return true;
  }

  void add_value(const Observation& observation) {
    const auto [earlier, is_new] = values_.emplace(observation.node, observation.value);
    if (is_new) return side.evidence.values.push_back(observation);
    if (earlier->second == observation.value) return;
    side.evidence.conditions.push_back(
        has_value(session_.network().variable(observation.node), observation.value));
  }

  void add_condition(Expression condition) {
    side.has_event = true;
    if (!condition.shape().empty()) {
      for (std::size_t i = 0; i < condition.shape()[0]; ++i) add_condition(condition.item(i));
      return;
    }
    if (condition.is_constant() && condition.values()[0] != 0) return;
    // A condition that leaves one state of one variable is an observation, which is far cheaper.
    const Nodes nodes = condition.variables();
    if (nodes.size() == 1 && session_.network().domain(nodes[0]).is_discrete()) {
      const Variable& variable = session_.network().variable(nodes[0]);
      Batch states(std::span(&variable, 1), variable.domain->size());
      std::ranges::iota(states.states(nodes[0]), State{0});
      std::vector<double> holds(states.rows());
      condition.evaluate(states, holds);
      const auto is_true = [](double truth) { return truth != 0; };
      if (std::ranges::count_if(holds, is_true) == 1) {
        return add_value(
            {nodes[0], static_cast<double>(std::ranges::find_if(holds, is_true) - holds.begin())});
      }
    }
    side.evidence.conditions.push_back(std::move(condition));
  }

  void read_intervention(const Syntax& call) {
    const Side set = read_side(session_, call.count > 1 ? call[1].items() : SyntaxSpan());
    if (set.evidence.values.empty() || !set.variables.empty() || !set.evidence.conditions.empty() ||
        !set.evidence.likelihoods.empty() || !set.interventions.empty()) {
      throw Error("do gives each of its variables one value", "write: do(X = 1, Y = high)");
    }
    for (const Observation& observation : set.evidence.values) {
      side.interventions.push_back(observation);
      add_value(observation);
    }
  }

  void read_likelihood(const Syntax& call) {
    if (call.count < 2 || call[1].items().size() != 2)
      throw Error("likelihood takes a variable and a list", "write: likelihood(S, [0.2, 0.9])");
    const Variable variable = session_.network().variable(evaluate_variable(session_, call[1][0]));
    const Expression weights = evaluate_expression(session_, call[1][1]);
    if (!variable.domain->is_discrete())
      fail("a likelihood needs a variable with states, and {} has none", name_source(variable.name));
    if (!weights.is_constant() || weights.shape() != Shape{variable.domain->size()}) {
      fail("a likelihood of {} needs {}, one for each state", name_source(variable.name),
           counted(variable.domain->size(), "number"));
    }
    if (!std::ranges::all_of(weights.values(),
                             [](double weight) { return weight >= 0 && std::isfinite(weight); })) {
      fail("a likelihood's weights must be finite, and 0 or more");
    }
    side.evidence.likelihoods.push_back({variable.node, {weights.values().begin(), weights.values().end()}});
  }

  Session& session_;
  std::unordered_map<Node, double> values_;
};

}  // namespace

void require_distinct(const Call& call, Nodes nodes) {
  std::ranges::sort(nodes);
  if (const auto repeat = std::ranges::adjacent_find(nodes); repeat != nodes.end()) {
    call.session.fail(call.syntax, fmt::format("{} stands twice in this question",
                                               name_source(call.network().name(*repeat))));
  }
}

void require_without_values(const Posed& posed) {
  for (const Observation& observation : posed.query.evidence.values) {
    if (contains(posed.variables, observation.node)) {
      fail("{} is given both with a value and without one",
           name_source(posed.query.network.name(observation.node)));
    }
  }
}

Side read_side(Session& session, SyntaxSpan items) {
  const Restore restore(session);
  session.position.options = {};
  SideReader reader(session);
  for (const Syntax& item : items) reader.read_item(item);
  return std::move(reader.side);
}

std::vector<std::string_view> query_method_names() {
  std::vector<std::string_view> names;
  for (int method = 1; method <= static_cast<int>(Method::loopy); ++method)
    names.push_back(method_name(static_cast<Method>(method)));
  return names;
}

Posed pose_query(const Call& call) { return pose_query(call, call.given); }

Posed pose_query(const Call& call, SyntaxSpan given) {
  Side side = read_side(call.session, given);
  require_distinct(call, side.variables);
  std::shared_ptr<Network> intervened;
  if (!side.interventions.empty()) intervened = std::make_shared<Network>(call.network());
  // Later variables first, as Dag::remove_edge prefers.
  std::ranges::sort(side.interventions, std::greater<>(), &Observation::node);
  for (const Observation& intervention : side.interventions) intervened->detach(intervention.node);
  Posed posed{intervened,
              {intervened ? *intervened : call.network(), call.context(), std::move(side.evidence)},
              std::move(side.variables)};
  Query& query = posed.query;
  if (const auto choice = call.choice_option("method", query_method_names()))
    query.method = static_cast<Method>(*choice + 1);
  query.samples = call.count_option("samples", 1).value_or(0);
  query.seed = call.seed().value_or(default_seed);
  query.order = call.variables_option("order").value_or(Nodes());
  require_distinct(call, query.order);
  if (!given.empty()) {
    posed.text = " | " + std::string(text_between(given.front(), given.back()));
    // Inside a loop or a definition, the values say more than the text does.
    if (call.session.position.in_block && posed.variables.empty() && !intervened) {
      posed.text = " | " + evidence_text(query.network, query.evidence);
    }
  }
  return posed;
}

Posed pose_query_with_values(const Call& call) {
  Posed posed = pose_query(call);
  if (!posed.variables.empty()) {
    const Variable& variable = call.network().variable(posed.variables[0]);
    call.session.fail(call.syntax,
                      fmt::format("{} needs a value for {}", call.builtin.name, name_source(variable.name)),
                      variable.domain->is_known() ? "write, for example: " + variable.with_value(0) : "");
  }
  return posed;
}

Nodes read_targets(const Call& call, const Posed& posed, SyntaxSpan items) {
  Nodes targets;
  if (items.size() == 1 && items[0].text == "*") {
    std::vector<bool> observed(call.network().size());
    for (const Observation& observation : posed.query.evidence.values) observed[observation.node] = true;
    for (Node node = 0; node < observed.size(); ++node) {
      if (!observed[node]) targets.push_back(node);
    }
    if (observed.empty()) call.session.fail(call.syntax, "the model is empty");
    return targets;
  }
  targets = evaluate_variables(call.session, items);
  require_distinct(call, targets);
  return targets;
}

}  // namespace bn
