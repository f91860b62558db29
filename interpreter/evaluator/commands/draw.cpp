// The command `draw`.
#include <utility>

#include "answers/drawing.hpp"
#include "answers/graphviz.hpp"
#include "evaluator/claims.hpp"
#include "evaluator/commands/pictures.hpp"
#include "evaluator/events.hpp"
#include "graph/node_sets.hpp"
#include "support/files.hpp"

namespace bn {
namespace {

using Kind = Syntax::Kind;

/// The chosen variables, and the edges between them.
Network part_of(const Network& network, const Nodes& nodes) {
  Network part;
  for (const Node node : nodes)
    part.set_unobserved(part.add_variable(network.name(node)), network.is_unobserved(node));
  for (const Node node : nodes) {
    for (const Node parent : network.graph().parents(node)) {
      if (const auto from = part.find(network.name(parent)))
        part.add_edge(*from, part.node(network.name(node)));
    }
  }
  return part;
}

/// `question` is a `P(...)`, or `draw` itself with what is given.
Drawing draw_query(const Call& question, SyntaxSpan asked) {
  const Posed posed = pose_query_with_values(question);
  const Query& query = posed.query;
  const Nodes targets =
      asked.empty() || asked[0].text == "*" ? Nodes() : read_targets(question, posed, asked);
  draw_graph(query.network);  // refuses a graph that is too large, before the inference
  Nodes observed;
  for (const Observation& observation : query.evidence.values) observed.push_back(observation.node);
  const Marginals marginals =
      question.session.solver().marginals(query, without(all_nodes(query.network.size()), observed));
  Drawing drawing = draw_marginals(query, marginals, targets);
  drawing.title =
      fmt::format("P({}{})", asked.empty() ? "*" : text_between(asked.front(), asked.back()), posed.text);
  return drawing;
}

/// Nothing where the subject is a path, as in draw "graph.svg".
std::optional<Drawing> drawing_of(Call& call) {
  Session& session = call.session;
  if (call.arguments.empty()) return {};
  const Syntax& subject = call.arguments[0];
  if (subject.kind == Kind::independence) {
    const Claim claim = read_claim(call);
    Drawing drawing = draw_claim(call.network(), claim.sets);
    drawing.title = named(call.network(), claim).text();
    return drawing;
  }
  const bool is_single = call.arguments.size() == 1;
  const bool is_view = subject.text == "moral" || subject.text == "moral_graph" || subject.text == "cpdag" ||
                       subject.is_call_of("moral") || subject.is_call_of("moral_graph") ||
                       subject.is_call_of("cpdag");
  const Value value =
      is_single && !is_view && !subject.is_call_of("P") ? evaluate(session, subject) : Value();
  if (value.as<Text>() != nullptr && call.clause("to") == nullptr) return {};
  if (!call.given.empty())
    call.fail_usage("what is given goes inside a question or a claim: draw P(* | A = 1)");
  if (is_single && subject.is_call_of("P")) {
    const Call question = call.inner(subject);
    return draw_query(question, question.arguments);
  }
  if (is_single && is_view) {
    const auto draw = subject.text.starts_with("moral") ? draw_moral_graph : draw_cpdag;
    return subject.count > 1 ? draw(*evaluate_graph(session, subject[1])) : draw(call.network());
  }
  if (value.as<Network>() != nullptr) return draw_graph(*value.as<Network>());
  const Nodes nodes = value.as<Variables>() != nullptr ? value.as<Variables>()->nodes
                                                       : evaluate_variables(session, call.arguments);
  return draw_graph(part_of(call.network(), sorted_set(nodes)));
}

}  // namespace

Value run_draw(Call& call) {
  std::optional<Drawing> chosen = drawing_of(call);
  const Syntax* const target = !chosen && !call.arguments.empty() ? call.arguments.data() : call.clause("to");
  const std::string path =
      target != nullptr ? picture_path(call, *target, {"svg", "png", "pdf", "dot", "gv", "tex"}) : "";
  Drawing drawing = chosen               ? std::move(*chosen)
                    : call.given.empty() ? draw_graph(call.network())
                                         : draw_query(call, {});
  drawing.title = call.word_option("title").value_or(drawing.title);
  if (target == nullptr) return make_report(std::make_shared<Drawing>(std::move(drawing)));
  const std::string format = extension_of(path);
  return write_picture(path, format == "tex" ? tikz_source(drawing)
                             : format == "dot" || format == "gv"
                                 ? dot_source(drawing)
                                 : run_graphviz(dot_source(drawing), format, call.context()));
}

}  // namespace bn
