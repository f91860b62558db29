#include "evaluator/commands/queries.hpp"

#include <algorithm>
#include <cmath>

#include "answers/probabilities.hpp"
#include "evaluator/events.hpp"
#include "graph/node_sets.hpp"
#include "inference/information.hpp"
#include "network/expression_term.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

// Each setting of the variables given without a value is a query of its own.
constexpr double max_settings = 100'000;

std::string question_text(const Call& call, const Posed& posed, std::string subject = {}) {
  if (subject.empty() || !call.session.position.in_block) {
    subject = text_between(call.arguments.front(), call.arguments.back());
  }
  std::string text = fmt::format("{}({}{})", call.builtin.name, subject, posed.text);
  std::ranges::replace(text, '\n', ' ');
  return text;
}

void require_discrete(const Call& call, NodeSpan nodes, std::string_view role, std::string hint) {
  for (const Node node : nodes) {
    if (!call.network().domain(node).is_known()) {
      call.network().usable_conditional(node);
    } else if (!call.network().domain(node).is_discrete()) {
      call.session.fail(
          call.syntax,
          fmt::format("{} has no states, so it cannot be {}", name_source(call.network().name(node)), role),
          std::move(hint));
    }
  }
}

Value with_numbers(AnswerPtr answer, std::span<const double> numbers, std::span<const double> errors,
                   Method method) {
  List items;
  items.reserve(numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i)
    items.push_back({numbers[i], {}, method, errors.empty() ? 0 : errors[i]});
  Value value = make_list(std::move(items));
  value.answer = std::move(answer);
  value.method = method;
  return value;
}

/// Asks once for each setting of the variables that are given without a value. `ask` returns the first
/// column's estimate, and appends any further columns.
Value by_setting(Call& call, Posed& posed, std::vector<std::string> columns,
                 const std::function<Estimate(std::vector<double>&)>& ask) {
  require_discrete(call, posed.variables, "given without a value", "give it one, as in: X = 0.5");
  auto answer = std::make_shared<BySettingAnswer>();
  answer->question = question_text(call, posed);
  answer->given = call.network().variables(posed.variables);
  answer->columns = std::move(columns);
  if (const double count = Family{{}, answer->given}.settings(); count > max_settings) {
    fail("this table would have {} rows, and the limit is {}", count_text(count), count_text(max_settings));
  }
  require_without_values(posed);
  std::vector<Observation>& values = posed.query.evidence.values;
  const std::size_t known = values.size();
  std::vector<double> firsts;
  std::vector<State> setting(posed.variables.size());
  std::optional<ImpossibleEvidence> impossible;
  do {
    call.context().check();
    values.resize(known);
    for (std::size_t i = 0; i < setting.size(); ++i)
      values.push_back({posed.variables[i], static_cast<double>(setting[i])});
    std::vector<double> others;
    Estimate estimate{NAN};
    try {
      estimate = ask(others);
    } catch (const ImpossibleEvidence& error) {
      impossible = error;
    }
    others.resize(answer->columns.size() - 1, NAN);
    firsts.push_back(estimate.value);
    answer->values.push_back(estimate.value);
    answer->values.append_range(others);
    answer->errors.push_back(estimate.error);
    if (estimate.how.method > answer->how.method) answer->how = estimate.how;
  } while (next_setting(setting, answer->given));
  if (impossible && std::ranges::all_of(firsts, [](double x) { return std::isnan(x); }))
    throw std::move(*impossible);
  return with_numbers(answer, firsts, answer->errors, answer->how.method);
}

Value all_marginals(Call& call, const Posed& posed, NodeSpan targets) {
  auto answer = std::make_shared<MarginalsAnswer>();
  answer->question = question_text(call, posed);
  answer->marginals = call.session.solver().marginals(posed.query, targets);
  answer->variables = call.network().variables(targets);
  return make_report(answer);
}

Value real_distribution(Call& call, Posed& posed, Node target) {
  Solver& solver = call.session.solver();
  if (!posed.variables.empty()) {
    return by_setting(call, posed, {"mean", "sd"}, [&](std::vector<double>& others) {
      const Marginals found = solver.marginals(posed.query, std::span(&target, 1));
      others.push_back(found.variables[0].sd);
      return Estimate{found.variables[0].mean, found.variables[0].mean_error, false, found.how};
    });
  }
  Marginals found = solver.real(posed.query, target);
  auto answer = std::make_shared<RealAnswer>();
  answer->question = question_text(call, posed, name_source(call.network().name(target)));
  answer->variable = call.network().variable(target);
  answer->marginal = std::move(found.variables[0]);
  answer->how = found.how;
  return make_report(answer);
}

Value distribution(Call& call, Posed& posed, NodeSpan targets) {
  const auto is_real = [&](Node node) { return call.network().domain(node).is_stored_as_real(); };
  if (targets.size() == 1 && is_real(targets[0])) return real_distribution(call, posed, targets[0]);
  require_discrete(call, targets, "part of a joint table",
                   "ask for it alone, for P(* | ...), or for a moment such as E(X * Y)");
  require_discrete(call, posed.variables, "given without a value", "give it one, as in: X = 0.5");
  const Nodes all = joined(posed.variables, targets);
  require_distinct(call, all);
  auto answer = std::make_shared<DistributionAnswer>();
  answer->question =
      question_text(call, posed, targets.size() == 1 ? name_source(call.network().name(targets[0])) : "");
  answer->variables = call.network().variables(all);
  answer->given = posed.variables.size();
  Solver& solver = call.session.solver();
  answer->joint = answer->given == 0 ? solver.joint(posed.query, targets)
                                     : conditional_table(solver, posed.query, targets, posed.variables);
  constexpr std::size_t most_listed = 1 << 20;  // a larger table is only printed, or read by its fields
  if (answer->joint.p.size() > most_listed) return make_report(answer);
  return with_numbers(answer, answer->joint.p, answer->joint.error, answer->joint.how.method);
}

/// P(A, B = 1): for each setting of A, the probability of that setting and the event together.
Value with_event(Call& call, Posed& posed, Side& side) {
  if (!posed.variables.empty())
    call.session.fail(call.syntax,
                      "with a value before the bar, variables without one may stand on one side only");
  require_distinct(call, side.variables);
  Posed settings{{}, {posed.query.network, call.context(), side.evidence}, side.variables, posed.text};
  return by_setting(call, settings, {"p"}, [&](std::vector<double>&) {
    return call.session.solver().probability(posed.query, settings.query.evidence);
  });
}

Value probability(Call& call) {
  call.expect_arguments(1, SIZE_MAX);
  if (call.arguments[0].text == "*") {
    const Posed posed = pose_query_with_values(call);
    return all_marginals(call, posed, read_targets(call, posed, call.arguments));
  }
  Side side = read_side(call.session, call.arguments);
  Posed posed = pose_query(call);
  if (!side.interventions.empty() || !side.evidence.likelihoods.empty()) {
    call.session.fail(call.syntax, "do(...) and likelihood(...) go after the bar");
  }
  if (!side.has_event && side.variables.empty())
    call.session.fail(call.arguments[0], "there is no variable here to ask about");
  if (!side.has_event) return distribution(call, posed, side.variables);
  if (!side.variables.empty()) return with_event(call, posed, side);
  const auto ask = [&] { return call.session.solver().probability(posed.query, side.evidence); };
  if (!posed.variables.empty())
    return by_setting(call, posed, {"p"}, [&](std::vector<double>&) { return ask(); });
  const bool is_named = call.session.position.in_block;
  return make_estimate(question_text(call, posed, is_named ? event_text(call.network(), side.evidence) : ""),
                       ask());
}

Moments moments_of(const Marginal& marginal, const Domain& domain) {
  if (!domain.is_discrete()) return {marginal.mean, marginal.sd * marginal.sd};
  Moments moments;
  for (std::size_t i = 0; i < marginal.p.size(); ++i) moments.mean += marginal.p[i] * domain.numbers()[i];
  for (std::size_t i = 0; i < marginal.p.size(); ++i)
    moments.variance += marginal.p[i] * std::pow(domain.numbers()[i] - moments.mean, 2);
  return moments;
}

/// The moments of each item of a vector. Where they are variables, exact inference gives all in one pass.
std::vector<Moments> moments_of_items(Solver& solver, const Query& query, const Expression& vector) {
  const std::size_t count = vector.shape()[0];
  Nodes nodes;
  for (std::size_t i = 0; i < count; ++i) {
    const Expression item = vector.item(i);
    if (item.term().kind == Expression::Term::Kind::variable) nodes.push_back(item.term().variable.node);
  }
  std::vector<Moments> moments;
  if (count > 1 && sorted_set(nodes).size() == count && query.method <= Method::exact) {
    Query exact = query;
    exact.method = Method::exact;
    try {
      for (const Marginal& marginal : solver.marginals(exact, nodes).variables)
        moments.push_back(moments_of(marginal, query.network.domain(marginal.node)));
    } catch (const Unsuitable&) {
      // Each item alone may still be exact.
    }
  }
  for (std::size_t i = moments.size(); i < count; ++i)
    moments.push_back(solver.moments(query, vector.item(i)));
  return moments;
}

Value moment(Call& call) {
  const Expression formula = evaluate_expression(call.session, call.only_argument());
  Posed posed = pose_query(call);
  const bool is_mean = call.builtin.name == "E";
  Solver& solver = call.session.solver();
  const auto chosen = [&](const Moments& found) {
    return Estimate{is_mean ? found.mean : found.variance, is_mean ? found.mean_error : found.variance_error,
                    false, found.how};
  };
  const auto ask = [&] { return chosen(solver.moments(posed.query, formula)); };
  if (formula.shape().size() == 1 && posed.variables.empty()) {
    List items;
    for (const Moments& found : moments_of_items(solver, posed.query, formula))
      items.push_back(make_estimate("", chosen(found)));
    Value list = make_list(items);
    for (const Value& item : items) list.method = std::max(list.method, item.method);
    return list;
  }
  if (!formula.shape().empty())
    call.session.fail(call.arguments[0], "expected one number here, not an array of them");
  if (posed.variables.empty()) return make_estimate(question_text(call, posed), ask());
  return by_setting(call, posed, {is_mean ? "mean" : "variance"},
                    [&](std::vector<double>&) { return ask(); });
}

Value entropy_of(Call& call) {
  call.expect_arguments(1, SIZE_MAX);
  const Posed posed = pose_query(call);
  const Nodes targets = read_targets(call, posed, call.arguments);
  return make_estimate(question_text(call, posed),
                       entropy(call.session.solver(), posed.query, targets, posed.variables), "bits");
}

Value information(Call& call) {
  if (call.arguments.size() != 1 || call.arguments[0].kind != Syntax::Kind::pair)
    call.fail_usage("I needs two sets of variables with ';' between them");
  const Posed posed = pose_query(call);
  const Nodes x = read_targets(call, posed, call.arguments[0][0].items());
  const Nodes y = read_targets(call, posed, call.arguments[0][1].items());
  return make_estimate(question_text(call, posed),
                       mutual_information(call.session.solver(), posed.query, x, y, posed.variables), "bits");
}

Value most_probable(Call& call) {
  call.expect_arguments(1, SIZE_MAX);
  const Posed posed = pose_query_with_values(call);
  auto answer = std::make_shared<AssignmentAnswer>();
  answer->question = question_text(call, posed);
  answer->assignment =
      call.session.solver().most_probable(posed.query, read_targets(call, posed, call.arguments));
  List states;
  for (const auto& [node, value] : answer->assignment.values) {
    const Domain& domain = *answer->variables.emplace_back(call.network().variable(node)).domain;
    states.push_back(domain.is_discrete() ? state_value(domain, static_cast<State>(value)) : Value{value});
  }
  Value result = states.size() == 1 ? states[0] : make_list(std::move(states));
  result.answer = answer;
  return result;
}

constexpr auto topic = Builtin::Topic::questions;

constexpr std::array table{
    Builtin{"P", topic, "P(X, Y | EVIDENCE)\nP(EVENT | EVIDENCE)\nP(X | Y)\nP(* | EVIDENCE)",
            "A distribution, a conditional table, or the probability of an event.\n"
            "Events and evidence may use = != < <= > >= in and or not. Evidence may also hold do(X = x), an "
            "intervention, and likelihood(X, [...]), soft evidence. * asks for every unobserved variable.",
            "P(Intelligence | Grade = C)\nP(Grade in {A, B} | Intelligence = low)\nP(Grade | Intelligence)\n"
            "P(* | Letter = weak)\nP(Letter | do(Grade = A))\nP(Intelligence | likelihood(SAT, [0.2, 0.9]))",
            "given", BN_QUERY_OPTIONS, probability},
    Builtin{"map", topic, "map(X, Y | EVIDENCE)\nmap(* | EVIDENCE)",
            "The jointly most probable states.\nAll other variables are summed out.",
            "map(Difficulty, Intelligence | Letter = weak)\nassert map(Grade | Letter = weak) == C", "given",
            BN_QUERY_OPTIONS, most_probable},
    Builtin{
        "E", topic, "E(FORMULA | EVIDENCE)",
        "The expected value of a formula.\nA state that is a number counts as that number, and true as 1.",
        "E(4*(Grade == A) + 3*(Grade == B) + 2*(Grade == C) | Difficulty)", "given", BN_QUERY_OPTIONS,
        moment},
    Builtin{"Var", topic, "Var(FORMULA | EVIDENCE)", "The variance of a formula.",
            "Var(Grade == A | SAT = high)", "given", BN_QUERY_OPTIONS, moment},
    Builtin{"H", topic, "H(X, Y | Z)",
            "Entropy, in bits.\nVariables after the bar are averaged over unless they have a value.",
            "H(Grade)\nH(Grade | Intelligence, Difficulty = hard)", "given", BN_QUERY_OPTIONS, entropy_of},
    Builtin{"I", topic, "I(X; Y | Z)", "Mutual information, in bits.", "I(Difficulty; Intelligence | Grade)",
            "given", BN_QUERY_OPTIONS, information},
};

}  // namespace

Value make_estimate(std::string question, const Estimate& estimate, std::string unit) {
  auto answer = std::make_shared<NumberAnswer>();
  answer->question = std::move(question);
  answer->estimate = estimate;
  answer->unit = std::move(unit);
  return {estimate.value, answer, estimate.how.method, estimate.error};
}

Value state_value(const Domain& domain, State state) {
  const std::string& label = domain.labels()[state];
  if (domain.numbers().empty()) return make_text(label);
  const double number = domain.numbers()[state];
  if (rounded_text(number) == label) return {number};
  const bool is_meant_by_number =
      domain.find(exact_text(number)).value_or(state) == state;  // not 007 beside 7
  return {Text{.text = label, .number = is_meant_by_number ? number : NAN}};
}

std::span<const Builtin> query_commands() { return table; }

}  // namespace bn
