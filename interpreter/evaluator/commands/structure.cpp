// compare, and the table of learn, test and compare.
#include "evaluator/commands/structure.hpp"

#include "answers/structure.hpp"
#include "evaluator/graph_values.hpp"
#include "evaluator/run.hpp"
#include "formats/formats.hpp"
#include "graph/comparison.hpp"

namespace bn {
namespace {

struct Compared {
  Network network;
  std::string name;
};

/// A graph, or the model in a file. A .bn file runs apart from this model, and its answers are not shown.
Compared read_compared(Call& call, const Syntax& written, std::string name) {
  if (written.kind == Syntax::Kind::braces) return {*evaluate_graph(call.session, written), std::move(name)};
  const Value value = evaluate(call.session, written);
  if (const auto* const graph = value.as<Network>()) return {*graph, std::move(name)};
  if (value.as<Text>() == nullptr) {
    call.session.fail(written,
                      fmt::format("expected a graph or a file's name, but this is {}", type_name(value)),
                      "write: graph { A -> B <- C }");
  }
  const std::string path = call.input_path(written, *value.as<Text>());
  Settings quiet = call.session.settings;
  quiet.on_answer = [](const Answer&) {};
  Session apart(std::move(quiet));
  apart.running_files = call.session.running_files;
  apart.position.depth = call.session.position.depth;
  load_file(apart, path, {.context = call.context()});
  return {apart.network(), path};
}

Value run_compare(Call& call) {
  call.expect_arguments(1, 2);
  const bool has_two = call.arguments.size() == 2;
  const Compared ours = has_two ? read_compared(call, call.arguments[0], "the first graph")
                                : Compared{call.network(), "the model"};
  const Compared theirs =
      read_compared(call, call.arguments.back(), has_two ? "the second graph" : "that graph");

  auto answer = std::make_shared<CompareAnswer>();
  const auto [all, reference] = on_same_nodes(ours.network, theirs.network);
  for (const auto& [one, other] : {std::tie(ours, theirs), std::tie(theirs, ours)}) {
    for (const Variable& variable : one.network.variables()) {
      if (!other.network.find(variable.name)) answer->unshared.push_back(variable.name);
    }
  }
  if (answer->unshared.size() == all.size())
    fail("{} and {} have no variable in common", ours.name, theirs.name);
  const GraphComparison comparison = compare_graphs(all.graph(), reference.graph());
  answer->graph = ours.name;
  answer->reference = theirs.name;
  answer->missing = named(all, comparison.missing);
  answer->extra = named(all, comparison.extra);
  answer->reversed = named(all, comparison.reversed);
  answer->shared = comparison.shared;
  answer->distance = comparison.distance;
  return make_report(std::move(answer));
}

constexpr std::array table{
    Builtin{
        "learn", Builtin::Topic::data,
        "learn \"train.csv\"\nlearn \"train.csv\" with tiers = [{A, B}, {C, D}], forbid = {A -> C}",
        "Searches for a graph, and fits it.\n"
        "An empty model takes its variables from the columns. Edges that the model has are kept.\n"
        "method is tabu, pc (with alpha), chow_liu, tan (with class) or exact; score is bic, aic or bdeu.\n"
        "bootstrap = 100 gives each edge's strength. effort = 10 searches ten times as long.",
        "sample 2000 to \"train.csv\" with seed = 1\nreset\nlearn \"train.csv\" with max_parents = 2", "",
        "method score forbid tiers max_parents bootstrap class alpha effort columns seed smoothing bdeu l2 "
        "rows encoding decimal",
        run_learn},
    Builtin{"test", Builtin::Topic::data, "test A _|_ B | C on \"data.csv\"\ntest graph on \"data.csv\"",
            "Tests an independence claim, or all of the graph's, on a CSV file.\n"
            "It uses G squared, partial correlation or a likelihood ratio, by the variables' types.\n"
            "Its value is true where nothing is rejected at the level alpha (0.05).",
            "sample 2000 to \"data.csv\" with seed = 1\ntest Letter _|_ SAT | Grade on \"data.csv\"\n"
            "test graph on \"data.csv\"",
            "given on", "alpha limit rows encoding decimal", run_test},
    Builtin{"compare", Builtin::Topic::graph,
            "compare \"other.bif\"\ncompare graph { A -> B <- C }\ncompare(GRAPH, GRAPH)",
            "The edges that are missing, extra or reversed beside another graph's.\n"
            "The distance is the structural Hamming distance between the two CPDAGs.",
            "compare graph { Difficulty -> Grade -> Letter; SAT -> Intelligence }", "", "", run_compare}};

}  // namespace

std::span<const Builtin> structure_commands() { return table; }

}  // namespace bn
