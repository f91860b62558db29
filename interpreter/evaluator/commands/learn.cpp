#include "answers/structure.hpp"
#include "evaluator/commands/data_options.hpp"
#include "evaluator/commands/structure.hpp"
#include "evaluator/parts.hpp"
#include "learning/structure/learning_data.hpp"

namespace bn {
namespace {

using Kind = Syntax::Kind;

/// More would change no printed digit of a strength, or would not finish.
constexpr std::size_t max_resamples = 100'000;
constexpr double max_effort = 10'000;

/// Written edges are read as they stand, since a graph could not hold both directions of one.
void read_edges(Session& session, const Syntax& written, std::vector<Edge>& edges) {
  if (written.kind == Kind::braces || written.kind == Kind::list || written.kind == Kind::sequence ||
      written.kind == Kind::group) {
    for (const Syntax& item : written.children()) read_edges(session, item, edges);
  } else if (written.kind == Kind::edges) {
    for (std::size_t i = 1; i < written.count; i += 2) {
      const bool is_forward = written[i].points_right();
      const Nodes heads = evaluate_variables(session, written[is_forward ? i + 1 : i - 1]);
      for (const Node from : evaluate_variables(session, written[is_forward ? i - 1 : i + 1])) {
        for (const Node to : heads) edges.push_back({from, to});
      }
    }
  } else {
    const auto graph = evaluate_graph(session, written);
    const auto in_model = [&](Node node) {
      return session.at(written, [&] { return session.network().node(graph->name(node)); });
    };
    for (const auto [from, to] : graph->graph().edges()) edges.push_back({in_model(from), in_model(to)});
  }
}

/// The options that name variables, which exist only once the file's header has been read.
void read_variable_options(Call& call, LearnOptions& options) {
  const Syntax *label = call.option("class"), *forbid = call.option("forbid"), *tiers = call.option("tiers");
  Session& session = call.session;
  const Restore restore(session);
  session.position.options = {};
  if (label != nullptr) options.label = evaluate_variable(session, *label);
  if (forbid != nullptr) read_edges(session, *forbid, options.forbidden);
  if (tiers == nullptr) return;
  const Value list = evaluate(session, *tiers);
  if (tiers->kind == Kind::braces)
    session.fail(*tiers, "tiers have an order", "write: tiers = [{A, B}, {C}]");
  session.at(*tiers, [&] {
    for (std::size_t i = 0; i < item_count(list); ++i)
      collect_variables(item_at(list, i), options.tiers.emplace_back());
  });
}

LearnOptions plain_options(Call& call, const FitOptions& fitting) {
  const SearchMethod implied = call.option("class") != nullptr ? SearchMethod::tan : SearchMethod::tabu;
  const Criterion criterion = fitting.prior.bdeu > 0 ? Criterion::bdeu : Criterion::bic;
  const LearnOptions options{
      .method =
          SearchMethod(call.choice_option("method", search_method_names).value_or(std::size_t(implied))),
      .criterion =
          Criterion(call.choice_option("score", {"bic", "aic", "bdeu"}).value_or(std::size_t(criterion))),
      .prior_rows = fitting.prior.bdeu > 0 ? fitting.prior.bdeu : 1,
      .level = test_level(call),
      .effort = call.number_option("effort").value_or(1),
      .most_parents = call.count_option("max_parents").value_or(SIZE_MAX),
      .bootstrap = call.count_option("bootstrap", 1).value_or(0),
      .seed = fitting.seed};
  const auto require = [&](std::string_view option, bool is_met, const std::string& need) {
    if (call.option(option) == nullptr || is_met) return;
    call.session.fail(*call.option(option), fmt::format("{} {}", option, need));
  };
  require("alpha", options.method == SearchMethod::pc, "is for method = pc");
  require("effort", options.method == SearchMethod::tabu, "is for method = tabu");
  require("class", options.method == SearchMethod::tan, "is for method = tan");
  require("effort", options.effort <= max_effort, fmt::format("can be at most {}", max_effort));
  require("bootstrap", options.bootstrap <= max_resamples, fmt::format("can be at most {}", max_resamples));
  require("method", options.method != SearchMethod::tan || call.option("class") != nullptr,
          "= tan needs the variable to be predicted, as in: class = Y");
  return options;
}

std::shared_ptr<LearnAnswer> report(const Network& before, const LearnedGraph& learned,
                                    const LearnOptions& options) {
  auto answer = std::make_shared<LearnAnswer>();
  answer->method = options.method;
  answer->criterion = options.criterion;
  answer->edges = named(before, learned.edges);
  answer->undecided = named(before, learned.undecided);
  for (const auto& [edge, strength, direction] : learned.strengths) {
    const bool is_learned = std::ranges::contains(learned.edges, edge);
    answer->strengths.push_back(
        {{before.name(edge.from), before.name(edge.to)}, strength, direction, is_learned});
  }
  answer->variables = before.size();
  answer->kept = before.graph().edge_count();
  answer->resamples = options.bootstrap;
  answer->em_rounds = learned.em_rounds;
  answer->score = learned.score;
  answer->directs_by_type = learned.directs_by_type;
  return answer;
}

}  // namespace

Value run_learn(Call& call) {
  Session& session = call.session;
  const FitOptions fitting = fit_options(call);
  LearnOptions options = plain_options(call, fitting);
  const std::size_t columns =
      call.choice_option("columns", {"all", "declared"}).value_or(!session.model().only_edges);
  CsvFile file(call.input_path(call.only_argument()), csv_options(call), call.context());
  LearningData data = read_for_learning(call.network(), file, columns == 0);

  std::shared_ptr<LearnAnswer> answer;
  session.atomically([&] {
    session.update(data.network);
    read_variable_options(call, options);
    const LearnedGraph learned = learn_graph(data.network, data.searched, data.rows, options, call.context());
    answer = report(data.network, learned, options);
    adopt_edges(data.network, learned.edges);
    Fitted fitted = fit(std::move(data.network), data.rows, fitting, call.context());
    answer->left_out = std::move(data.left_out);
    answer->fit = std::move(fitted.report);
    answer->fit.data.path = file.path();
    answer->fit.data.title_lines = file.header().title_lines;
    answer->fit.data.doubts = std::move(data.doubts);
    answer->fit.data.ignored = std::move(data.ignored);
    answer->fit.data.inferred = fitted.network.variables(data.typed);
    session.update(std::move(fitted.network));
  });
  return make_report(std::move(answer));
}

}  // namespace bn
