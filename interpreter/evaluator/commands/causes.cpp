// Whether and how an effect can be found from observations.
#include "answers/causal.hpp"
#include "evaluator/claims.hpp"
#include "evaluator/commands/listing.hpp"
#include "evaluator/graph_values.hpp"
#include "graph/causal.hpp"
#include "graph/node_sets.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

constexpr const char* no_effect =
    "No directed path leads from the cause to the outcome, so there is no effect.";

struct Question {
  explicit Question(const Call& call) : network(call.network()), observed(observable_nodes(network)) {
    Independence pair = read_pair(call);
    effect = {std::move(pair.left), std::move(pair.right)};
    given = std::move(pair.given);
    names = {network.names(effect.cause), network.names(effect.outcome)};
  }

  /// No formula in observed variables gives an effect whose own ends are not observed.
  void require_observed_ends() const {
    const Nodes hidden = without(joined(effect.cause, effect.outcome), observed);
    if (!hidden.empty())
      fail("{} is unobserved, so no data can show {}", name_source(network.name(hidden[0])), names.text());
  }

  bool has_causal_path() const {
    return !common(effect.outcome, network.graph().with_descendants(effect.cause)).empty();
  }

  const Network& network;
  Nodes observed, given;
  Effect effect;
  NamedEffect names;
};

Value mark(Call& call) {
  const bool is_hidden = call.builtin.name == "unobserved";
  const Nodes nodes = evaluate_variables(call.session, call.arguments);
  for (const Node node : nodes) call.session.edit().network.set_unobserved(node, is_hidden);
  if (!call.arguments.empty()) return {};
  const Nodes observed = observable_nodes(call.network());
  return make_set(is_hidden ? without(all_nodes(call.network().size()), observed) : observed);
}

Value list_backdoor_paths(Call& call) {
  const Question question(call);
  const Dag& graph = question.network.graph();
  std::vector<Nodes> paths = backdoor_paths(graph, question.effect, list_limit(call) + 1);
  BackdoorPathsAnswer answer;
  answer.is_complete = cut_to_limit(paths, list_limit(call));
  List graphs;
  for (const Nodes& path : paths) graphs.push_back(make_graph(question.network, edges_along(graph, path)));
  answer.effect = question.names;
  answer.given = question.network.names(question.given);
  answer.paths = named_paths(question.network, std::move(paths), question.given);
  return with_list_answer(make_list(std::move(graphs)), std::move(answer));
}

Value valid_adjustment(Call& call) {
  const Question question(call);
  question.require_observed_ends();
  const auto& [network, observed, adjusted, effect, names] = question;
  AdjustmentAnswer answer;
  answer.effect = names;
  answer.adjusted = network.names(adjusted);
  answer.unobserved = network.names(without(adjusted, observed));
  if (answer.unobserved.empty()) {
    const AdjustmentFault fault = check_adjustment(network.graph(), effect, adjusted);
    answer.forbidden = network.names(fault.forbidden);
    answer.mediators = network.names(common(fault.forbidden, network.graph().with_ancestors(effect.outcome)));
    if (!fault.open_path.empty())
      answer.open_path = named_paths(network, {fault.open_path}, adjusted).front();
  }
  const bool is_valid = answer.is_valid();
  if (is_valid) {
    std::vector<Nodes> paths = backdoor_paths(network.graph(), effect, default_paths_shown + 1);
    if (paths.size() <= default_paths_shown)
      answer.blocked = named_paths(network, std::move(paths), adjusted);
  }
  return with_answer({is_valid}, std::move(answer));
}

Value adjustment_sets(Call& call) {
  const Question question(call);
  question.require_observed_ends();
  auto sets = minimal_adjustment_sets(question.network.graph(), question.effect, question.observed,
                                      list_limit(call) + 1, call.context());
  std::string remark;
  if (sets.empty())
    remark =
        "No set of observed variables blocks every path that is not causal. Try frontdoor_sets and "
        "instruments.";
  if (!sets.empty() && sets[0].empty()) remark = "Nothing confounds the effect, so no adjustment is needed.";
  if (!question.has_causal_path()) remark = no_effect;
  return list_sets(call, std::move(sets), "Minimal adjustment sets for " + question.names.text(),
                   std::move(remark));
}

Value frontdoor_sets(Call& call) {
  const Question question(call);
  question.require_observed_ends();
  auto sets = minimal_frontdoor_sets(question.network.graph(), question.effect, question.observed,
                                     list_limit(call) + 1, call.context());
  return list_sets(call, std::move(sets), "Minimal front-door sets for " + question.names.text(),
                   question.has_causal_path() ? "" : no_effect);
}

Value list_instruments(Call& call) {
  const Question question(call);
  question.require_observed_ends();
  if (question.effect.cause.size() > 1) call.fail_usage("instruments takes one cause");
  std::vector<Instrument> found = instruments(question.network.graph(), question.effect, question.observed,
                                              list_limit(call) + 1, call.context());
  InstrumentsAnswer answer;
  answer.effect = question.names;
  answer.is_complete = cut_to_limit(found, list_limit(call));
  Nodes nodes;
  for (const auto& [node, given] : found) {
    nodes.push_back(node);
    answer.conditions.push_back(question.network.names(given));
  }
  answer.instruments = question.network.names(nodes);
  return with_list_answer(make_set(std::move(nodes)), std::move(answer));
}

using enum Builtin::Topic;

constexpr Builtin table[] = {
    {"unobserved", causes, "unobserved U, V",
     "Marks variables that cannot be measured, and so cannot be adjusted for.\nAlone, it gives those that "
     "are marked.",
     "unobserved Intelligence", "", "", mark},
    {"observed", causes, "observed U, V",
     "Undoes `unobserved`.\nAlone, it gives the variables that are not marked.", "observed Intelligence", "",
     "", mark},
    {"backdoor_paths", causes, "backdoor_paths(X -> Y)\nbackdoor_paths(X -> Y | Z)",
     "The paths from X to Y that start with an arrow into X, and whether each is open.",
     "backdoor_paths(Grade -> SAT)", "given", "limit", list_backdoor_paths},
    {"adjustment_sets", causes, "adjustment_sets(X -> Y)",
     "The minimal sets to adjust for, to find the effect of X on Y.", "adjustment_sets(Grade -> Letter)", "",
     "limit", adjustment_sets},
    {"valid_adjustment", causes, "valid_adjustment(X -> Y | Z)",
     "Whether adjusting for Z gives the effect of X on Y, and why.",
     "valid_adjustment(Intelligence -> Letter | Grade)", "given", "", valid_adjustment},
    {"frontdoor_sets", causes, "frontdoor_sets(X -> Y)",
     "The minimal sets of mediators that meet the front-door criterion.",
     "frontdoor_sets(Difficulty -> Letter)", "", "limit", frontdoor_sets},
    {"instruments", causes, "instruments(X -> Y)",
     "The variables that are connected to X, and to Y only by way of X.", "instruments(Grade -> Letter)", "",
     "limit", list_instruments},
};

}  // namespace

std::span<const Builtin> cause_commands() { return table; }

}  // namespace bn
