#include <array>

#include "answers/working.hpp"
#include "evaluator/commands/explain_sampling.hpp"
#include "evaluator/events.hpp"
#include "graph/node_sets.hpp"

namespace bn {
namespace {

using Form = WorkingAnswer::Form;

void work_out(const Call& question, const Posed& posed, WorkingAnswer& answer) {
  if (question.builtin.name == "map") {
    answer.form = Form::most_probable;
    answer.working = most_probable_working(posed.query, read_targets(question, posed, question.arguments));
    return;
  }
  if (question.arguments[0].text == "*") {
    throw Error("explain takes one distribution at a time", "name a variable in place of the *");
  }
  const Side asked = read_side(question.session, question.arguments);
  if (!asked.has_event) {
    answer.form = posed.variables.empty() ? Form::distribution : Form::conditional_table;
    answer.working = joint_working(posed.query, joined(posed.variables, asked.variables));
    return;
  }
  if (!asked.variables.empty() || !posed.variables.empty()) {
    throw Error("explain cannot mix an event with variables that have no value",
                "give each variable a value");
  }
  answer.form = Form::probability;
  answer.working = probability_working(posed.query, asked.evidence);
}

Value explain(Call& call) {
  const Syntax& written = ungrouped(call.only_argument());
  if (!written.is_call_of("P") && !written.is_call_of("map"))
    call.fail_usage("explain needs a question with P or map");
  const Call question = call.inner(written);
  const Posed posed = pose_query(question);
  if (posed.query.method == Method::quadrature || posed.query.method == Method::loopy) {
    fail("explain has no working for the method {}", method_name(posed.query.method));
  }
  Value value = evaluate(call.session, written);
  if (AnswerPtr sampled = sampling_working(question, posed, value)) {
    value.answer = std::move(sampled);
    return value;
  }
  const auto answer = std::make_shared<WorkingAnswer>();
  answer->question = written.text;
  answer->result = value.answer;
  work_out(question, posed, *answer);
  value.answer = answer;
  return value;
}

constexpr std::array rows{Builtin{
    "explain", Builtin::Topic::questions,
    "explain P(X | EVIDENCE)\nexplain P(X | EVIDENCE) with order = [A, B]\nexplain P(EVENT | EVIDENCE)\n"
    "explain map(X | EVIDENCE)",
    "Shows the working of a question.\n"
    "It gives what is pruned, each factor and each step of variable elimination, and the normalisation. For "
    "a full assignment it gives the product of the entries. `order` names the variables to sum out first. "
    "With method = weighting or rejection it shows the first samples, and with gibbs how a variable is "
    "redrawn.",
    "explain P(Intelligence | Grade = C)", "", BN_QUERY_OPTIONS, explain}};

}  // namespace

std::span<const Builtin> explain_commands() { return rows; }

}  // namespace bn
