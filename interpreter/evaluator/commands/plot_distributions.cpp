// Plots of the answers to P and E.
#include <algorithm>
#include <cmath>

#include "evaluator/commands/pictures.hpp"
#include "evaluator/events.hpp"
#include "graph/node_sets.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

constexpr std::size_t most_count_bars = 40;

/// Where nothing else says so, a real variable is followed this many sds either side of its mean.
constexpr double reach = 3;

bool is_discrete(const Variable& variable) { return variable.domain->is_discrete(); }

/// Calls `visit` with the query and its name for each possible setting of the discrete variables.
void for_each_setting(const Query& query, const std::vector<Variable>& given,
                      const std::function<void(const Query&, const std::string&)>& visit) {
  if (const double count = Family{{}, given}.settings(); count > max_series) {
    fail("this plot would have {} series, and the limit is {}", count_text(count), max_series);
  }
  std::vector<State> setting(given.size());
  do {
    Query narrowed = query;
    for (std::size_t i = 0; i < given.size(); ++i)
      narrowed.evidence.values.push_back({given[i].node, 1.0 * setting[i]});
    try {
      visit(narrowed, setting_text(setting, given));
    } catch (const ImpossibleEvidence&) {
      if (given.empty()) throw;
    }
  } while (next_setting(setting, given));
}

/// Each entry of a joint distribution, as "A = 1, B = 0".
std::vector<std::string> setting_names(const std::vector<Variable>& variables) {
  if (const double count = Family{{}, variables}.settings(); count > max_plot_bars) {
    fail("this plot would have {} bars, and the limit is {}", count_text(count), count_text(max_plot_bars));
  }
  std::vector<std::string> names;
  std::vector<State> setting(variables.size());
  do {
    names.push_back(setting_text(setting, variables));
  } while (next_setting(setting, variables));
  return names;
}

void add_marginals(Plot& plot, Solver& solver, const Query& query, NodeSpan targets,
                   const std::string& name) {
  const Marginals marginals = solver.marginals(query, targets);
  note_method(plot, marginals.how.method);
  plot.categories.clear();
  plot.series.push_back({name});
  for (const Marginal& marginal : marginals.variables) {
    plot.categories.append_range(setting_names({query.network.variable(marginal.node)}));
    plot.series.back().y.append_range(marginal.p);
  }
}

/// The values at which a real variable is tried.
std::vector<double> positions_of(const Call& call, const Query& query, Node node) {
  if (const Syntax* const written = call.option("range")) {
    if (written->kind == Syntax::Kind::range) {
      return plot_positions(call, evaluate_number(call.session, (*written)[0]),
                            evaluate_number(call.session, (*written)[1]));
    }
    const Value ends = evaluate(call.session, *written);
    if (ends.as<List>() == nullptr || item_count(ends) != 2)
      call.session.fail(*written, "a range is written -3..3 or [-3, 3]");
    return plot_positions(call, to_number(item_at(ends, 0)), to_number(item_at(ends, 1)));
  }
  const Marginal marginal = call.session.solver().real(query, node).variables[0];
  if (marginal.x.size() < 2 || marginal.sd == 0) return {marginal.mean};
  // Heavy tails leave the mean or the sd undefined, and then the curve's ends decide.
  return plot_positions(call, std::fmax(marginal.mean - reach * marginal.sd, marginal.x.front()),
                        std::fmin(marginal.mean + reach * marginal.sd, marginal.x.back()));
}

/// What a question asks for: the distribution of its targets, or else one number.
struct Asked {
  Nodes targets;
  std::function<Estimate(const Query&)> number;
};

Asked read_asked(const Call& question, const Posed& posed) {
  Solver& solver = question.session.solver();
  if (question.builtin.name == "E") {
    const Expression scalar = evaluate_expression(question.session, question.only_argument());
    if (!scalar.shape().empty()) fail("only the mean of one number can be plotted");
    return {{}, [&solver, scalar](const Query& query) {
              const Moments moments = solver.moments(query, scalar);
              return Estimate{.value = moments.mean, .how = moments.how};
            }};
  }
  if (question.arguments[0].text != "*") {
    const Side side = read_side(question.session, question.arguments);
    const bool is_event = side.has_event && side.variables.empty() && side.interventions.empty() &&
                          side.evidence.likelihoods.empty();
    if (is_event)
      return {{}, [&solver, event = Event(side.evidence)](const Query& query) {
                return solver.probability(query, event);
              }};
  }
  Asked asked{read_targets(question, posed, question.arguments)};
  if (asked.targets.empty()) fail("every variable is observed, so there is nothing to plot");
  return asked;
}

/// Adds the points at one value of a real variable: the number, each state's probability, or a mean and its
/// spread.
void add_readings(Plot& plot, Solver& solver, const Query& query, const Asked& asked, double x,
                  const std::string& setting) {
  const std::string condition = setting.empty() ? "" : " | " + setting;
  if (asked.number) {
    const Estimate estimate = asked.number(query);
    note_method(plot, estimate.how.method);
    add_point(plot, setting, x, estimate.value);
  } else if (query.network.domain(asked.targets[0]).is_discrete()) {
    const std::vector<std::string> names = setting_names(query.network.variables(asked.targets));
    const Joint joint = solver.joint(query, asked.targets);
    note_method(plot, joint.how.method);
    for (std::size_t i = 0; i < names.size(); ++i) add_point(plot, names[i] + condition, x, joint.p[i]);
  } else {
    const Marginals marginals = solver.marginals(query, asked.targets);
    note_method(plot, marginals.how.method);
    const Marginal& marginal = marginals.variables[0];
    add_point(plot, "mean" + condition, x, marginal.mean);
    add_point(plot, "mean + sd" + condition, x, marginal.mean + marginal.sd);
    add_point(plot, "mean - sd" + condition, x, marginal.mean - marginal.sd);
  }
}

void add_sweep(Plot& plot, const Call& call, const Query& query, const Asked& asked, Node swept,
               const std::string& setting) {
  std::vector<double> values = positions_of(call, query, swept);
  if (query.network.domain(swept).kind() == Domain::Kind::count) {
    for (double& value : values) value = std::round(value);
    values.erase(std::unique(values.begin(), values.end()), values.end());
  }
  const std::size_t earlier = plot.series.size();
  for (const double value : values) {
    Query observed = query;
    observed.evidence.values.push_back({swept, value});
    try {
      add_readings(plot, call.session.solver(), observed, asked, value, setting);
    } catch (const ImpossibleEvidence&) {
      for (Plot::Series& series : std::span(plot.series).subspan(earlier))
        add_point(plot, series.name, value, NAN);
    }
  }
}

/// Adds the bars or the density for one setting of the given variables.
void add_answer(Plot& plot, const Call& question, const Query& query, const Asked& asked,
                const std::string& setting) {
  Solver& solver = question.session.solver();
  const std::vector<Variable> variables = query.network.variables(asked.targets);
  if (asked.number) {
    const Estimate estimate = asked.number(query);
    note_method(plot, estimate.how.method);
    plot.series.resize(1);
    plot.series[0].y.push_back(estimate.value);
    plot.categories.push_back(setting);
  } else if (plot.mark == Plot::Mark::area) {
    const Marginals real = solver.real(query, asked.targets[0]);
    note_method(plot, real.how.method);
    if (real.variables[0].x.size() < 2)
      fail("{} has only one value here, so it has no density", name_source(variables[0].name));
    plot.series.push_back({setting, real.variables[0].x, real.variables[0].density});
  } else if (question.arguments[0].text == "*") {
    add_marginals(plot, solver, query, asked.targets, setting);
  } else {
    plot.categories = variables.size() == 1 ? variables[0].domain->labels() : setting_names(variables);
    const Joint joint = solver.joint(query, asked.targets);
    note_method(plot, joint.how.method);
    plot.series.push_back({setting, {}, joint.p});
  }
}

/// A count has a probability at each value, not a density between them.
void show_as_masses(Plot& plot, bool as_bars) {
  plot.y.label = "probability";
  plot.mark = Plot::Mark::line;
  if (!as_bars || plot.series.size() > 1 || plot.series[0].x.size() > most_count_bars) return;
  plot.mark = Plot::Mark::bars;
  for (const double value : plot.series[0].x) plot.categories.push_back(exact_text(value));
}

}  // namespace

Plot plot_distribution(const Call& question, bool is_alone) {
  const Posed posed = pose_query(question);
  require_without_values(posed);
  const Network& network = posed.query.network;
  const Asked asked = read_asked(question, posed);
  for (const Variable& variable : network.variables(joined(asked.targets, posed.variables))) {
    if (!variable.domain->is_known()) network.usable_conditional(variable.node);
  }
  const std::vector<Variable> variables = network.variables(asked.targets);
  const bool is_real = !std::ranges::all_of(variables, is_discrete);
  if (is_real && variables.size() > 1) {
    throw Error("a density can be plotted for one real variable at a time",
                "for samples of two, write: plot Y against X");
  }
  std::vector<Variable> given = network.variables(posed.variables), swept = given;
  std::erase_if(given, std::not_fn(is_discrete));
  std::erase_if(swept, is_discrete);
  if (swept.size() > 1) fail("only one real variable after the bar can go without a value");
  Plot plot;
  plot.mark = !swept.empty() ? Plot::Mark::line : is_real ? Plot::Mark::area : Plot::Mark::bars;
  plot.x.label = !swept.empty() ? swept[0].name : is_real ? variables[0].name : "";
  plot.y.label = asked.number     ? ""
                 : !is_real       ? "probability"
                 : !swept.empty() ? variables[0].name
                                  : "density";
  for_each_setting(posed.query, given, [&](const Query& query, const std::string& setting) {
    swept.empty() ? add_answer(plot, question, query, asked, setting)
                  : add_sweep(plot, question, query, asked, swept[0].node, setting);
  });
  if (plot.series.empty())
    throw ImpossibleEvidence(fmt::format("the evidence has probability zero:{}", posed.text.substr(2)));
  if (plot.mark == Plot::Mark::area && variables[0].domain->kind() == Domain::Kind::count)
    show_as_masses(plot, is_alone);
  return plot;
}

}  // namespace bn
