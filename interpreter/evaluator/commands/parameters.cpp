#include "answers/parameters.hpp"

#include "evaluator/builtin.hpp"

namespace bn {
namespace {

Value count(Call& call) {
  call.expect_arguments(0, 0);
  const Network& network = call.network();
  ParametersAnswer answer;
  for (const Variable& variable : network.variables()) {
    if (!variable.domain->is_known()) answer.taken_as_binary.push_back(variable.name);
  }
  if (call.builtin.name == "joint_params") {
    answer.joint = joint_parameters(network);
  } else {
    answer.total = 0;
    for (ParameterCount& part : count_parameters(network)) {
      answer.total = *answer.total + part.count;
      const Node node = part.node;
      answer.entries.push_back(
          {{network.name(node)}, network.names(network.family(node).parent_nodes()), std::move(part)});
    }
    try {
      answer.joint = joint_parameters(network);
    } catch (const Error&) {
      // A real variable or an astronomical table leaves nothing to compare with, and the count stands alone.
    }
  }
  const Value value = make_integer(answer.value());
  return with_answer(value, std::move(answer));
}

constexpr Builtin table[] = {
    {"params", Builtin::Topic::graph, "params()",
     "The model's free parameters, by variable and against the full joint table.\nA discrete variable with "
     "no conditional counts as a table, and one with no states as binary.",
     "params()", "", "", count},
    {"joint_params", Builtin::Topic::graph, "joint_params()", "The free parameters of the full joint table.",
     "joint_params()", "", "", count},
};

}  // namespace

std::span<const Builtin> parameter_commands() { return table; }

}  // namespace bn
