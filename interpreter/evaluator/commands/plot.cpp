// The command `plot`: which kind of plot is meant, and curves from a script's own numbers.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "answers/probabilities.hpp"
#include "evaluator/commands/pictures.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

using Kind = Syntax::Kind;

constexpr std::size_t default_points = 101;

void require_plottable(std::size_t points) {
  if (points > max_plot_points) fail("a plot can have at most {} points", count_text(max_plot_points));
}

std::vector<double> numbers_of(Plot& plot, const Value& list) {
  if (!is_sequence(list)) fail("expected a list of numbers, but this is {}", type_name(list));
  require_plottable(item_count(list));
  std::vector<double> numbers;
  for (std::size_t i = 0; i < item_count(list); ++i) {
    const Value item = item_at(list, i);
    note_method(plot, item.method);
    numbers.push_back(to_number(item));
  }
  return numbers;
}

std::vector<std::string> labels_of(const Call& call, const Value& list) {
  std::vector<std::string> labels;
  for (const Value& item : items_of(list)) labels.push_back(plain_text(item, call.network()));
  return labels;
}

/// An expression serves as its own label, unless it is a list that is written out.
std::string label_of(const Syntax& syntax) {
  if (syntax.kind == Kind::comprehension) return std::string(syntax[0].text);
  return syntax.kind == Kind::list || syntax.kind == Kind::numbers || syntax.kind == Kind::range
             ? ""
             : std::string(syntax.text);
}

/// `plot first, second against sizes`. A list of lists is several series, and a list of texts gives bars.
Plot plot_lists(const Call& call, const std::vector<Value>& lists, const Syntax* against,
                const Value& positions) {
  Plot plot;
  for (std::size_t i = 0; i < lists.size(); ++i) {
    call.session.at(call.arguments[i], [&] {
      const bool is_nested =
          is_sequence(lists[i]) && item_count(lists[i]) > 0 && is_sequence(item_at(lists[i], 0));
      for (std::size_t row = 0; row < (is_nested ? item_count(lists[i]) : 1); ++row) {
        std::string name = label_of(call.arguments[i]);
        if (is_nested) name += name.empty() ? std::to_string(row + 1) : fmt::format("[{}]", row + 1);
        plot.series.push_back({name, {}, numbers_of(plot, is_nested ? item_at(lists[i], row) : lists[i])});
      }
    });
  }
  std::vector<double> x(plot.series[0].y.size());
  std::iota(x.begin(), x.end(), 1.0);
  if (against != nullptr) {
    plot.x.label = label_of(*against);
    if (is_sequence(positions) && item_count(positions) > 0 && item_at(positions, 0).as<Text>() != nullptr) {
      plot.mark = Plot::Mark::bars;
      plot.categories = labels_of(call, positions);
      x.resize(plot.categories.size());
    } else {
      x = call.session.at(*against, [&] { return numbers_of(plot, positions); });
    }
  }
  for (Plot::Series& series : plot.series) {
    if (series.y.size() != x.size()) {
      fail("{} has {}, but the plot has {} along its axis", series.name.empty() ? "a list" : series.name,
           counted(series.y.size(), "number"), x.size());
    }
    series.x = x;
  }
  if (plot.series.size() == 1) plot.y.label = plot.series[0].name;
  return plot;
}

/// A number gives one point, a list one for each item, and a distribution one for each state or for its mean.
void add_value(Plot& plot, const std::string& name, double x, const Value& value) {
  const auto* const discrete = dynamic_cast<const DistributionAnswer*>(value.answer.get());
  const auto* const real = dynamic_cast<const RealAnswer*>(value.answer.get());
  note_method(plot, discrete != nullptr ? discrete->joint.how.method
                    : real != nullptr   ? real->how.method
                                        : value.method);
  if (discrete != nullptr) {
    std::vector<State> setting(discrete->variables.size());
    for (const double p : discrete->joint.p) {
      add_point(plot, setting_text(setting, discrete->variables), x, p);
      next_setting(setting, discrete->variables);
    }
  } else if (real != nullptr) {
    add_point(plot, "mean of " + name, x, real->marginal.mean);
  } else if (is_sequence(value)) {
    std::size_t index = 0;
    for (const double y : numbers_of(plot, value))
      add_point(plot, fmt::format("{}[{}]", name, ++index), x, y);
  } else {
    add_point(plot, name, x, to_number(value));
  }
}

bool is_loop(const Syntax* head) {
  return head != nullptr && head->kind == Kind::comparison && head->count == 3 &&
         (*head)[0].kind == Kind::name && (*head)[1].text == "in";
}

/// `for n in [10, 100]` takes each item; `against x in -3..3` takes the whole interval.
Plot plot_function(const Call& call, const Syntax& head, bool is_interval) {
  Session& session = call.session;
  if (!is_loop(&head)) session.fail(head, "expected a name and its values, as in: for n in [10, 100]");
  Plot plot;
  plot.x.label = name_of(head[0]);
  const Syntax& source = head[2];
  const std::vector<double> positions = session.at(source, [&] {
    if (!is_interval || source.kind != Kind::range) return numbers_of(plot, evaluate(session, source));
    return plot_positions(call, evaluate_number(session, source[0]), evaluate_number(session, source[1]));
  });
  for (const double x : positions) {
    call.context().check();
    Scope scope(session);
    scope.bind(plot.x.label, {x});
    for (const Syntax& argument : call.arguments) {
      session.at(argument,
                 [&] { add_value(plot, std::string(argument.text), x, evaluate(session, argument)); });
    }
  }
  if (plot.series.size() == 1) plot.y.label = plot.series[0].name;
  if (plot.series.size() > 1 && call.arguments.size() == 1) plot.y.label = call.arguments[0].text;
  return plot;
}

/// `plot P(X), P(X | Y = 1)` lays the answers over each other.
Plot plot_questions(const Call& call) {
  Plot all;
  const bool is_alone = call.arguments.size() == 1;
  for (const Syntax& question : call.arguments) {
    Plot plot = call.session.at(question, [&] { return plot_distribution(call.inner(question), is_alone); });
    if (is_alone) return plot;
    for (Plot::Series& series : plot.series)
      series.name = fmt::format("{}{}{}", question.text, series.name.empty() ? "" : ": ", series.name);
    if (all.series.empty()) {
      all = std::move(plot);
      continue;
    }
    if (plot.mark != all.mark || plot.categories != all.categories)
      call.session.fail(question, "this answer does not fit the axes of the first");
    std::ranges::move(plot.series, std::back_inserter(all.series));
    if (!plot.caption.empty()) all.caption = plot.caption;
    if (plot.x.label != all.x.label) all.x.label.clear();
    if (plot.y.label != all.y.label) all.y.label.clear();
  }
  return all;
}

Plot plot_of(const Call& call) {
  call.expect_arguments(1, max_series);
  const Syntax* against = call.clause("against");
  SyntaxSpan given = call.given;
  if (against != nullptr && against->kind == Kind::conditioned && given.empty()) {
    given = (*against)[1].items();
    against = &(*against)[0];
  }
  const Syntax* const loop = is_loop(against) ? against : call.clause("for");
  const Syntax& first = call.arguments[0];
  const auto is_question = [](const Syntax& argument) {
    return argument.is_call_of("P") || argument.is_call_of("E");
  };
  const bool has_questions = loop == nullptr && std::ranges::all_of(call.arguments, is_question);
  std::vector<Value> values;
  for (const Syntax& argument : loop != nullptr || has_questions ? SyntaxSpan() : call.arguments) {
    values.push_back(evaluate(call.session, argument));
  }
  const bool has_variables = !values.empty() && values[0].as<Variables>() != nullptr;
  if (has_variables && values.size() == (against != nullptr ? 1 : 2)) {
    return against != nullptr ? plot_samples(call, *against, first, given)
                              : plot_samples(call, first, call.arguments[1], given);
  }
  if (call.clause("by") != nullptr) call.fail_usage("'by' colours a scatter plot: plot Y against X by Z");
  if (has_variables && against != nullptr) call.fail_usage("a scatter plot has one variable on each axis");
  if (!has_variables && !given.empty()) call.fail_usage("what is given goes inside P(...) here");
  if (loop != nullptr && against != nullptr && call.clause("for") != nullptr)
    call.fail_usage("plot takes 'for' or 'against', not both");
  if (loop != nullptr) return plot_function(call, *loop, loop == against);
  if (has_questions && against != nullptr) {
    call.session.fail(*against, "a question needs no 'against'",
                      "leave a real variable without a value, as in: plot P(Z | X)");
  }
  if (!has_variables && !has_questions) {
    return plot_lists(call, values, against, against != nullptr ? evaluate(call.session, *against) : Value());
  }
  Plot plot = has_questions ? plot_questions(call) : plot_distribution(call, true);
  plot.title = call.subject->text;
  return plot;
}

void apply_options(const Call& call, Plot& plot) {
  plot.title = call.word_option("title").value_or(plot.title);
  plot.x = {call.word_option("x_label").value_or(plot.x.label), call.truth_option("log_x").value_or(false)};
  plot.y = {call.word_option("y_label").value_or(plot.y.label), call.truth_option("log_y").value_or(false)};
  const Syntax* const written = call.option("labels");
  if (written == nullptr) return;
  call.session.at(*written, [&] {
    const std::vector<std::string> labels = labels_of(call, *call.value_option("labels"));
    if (labels.size() != plot.series.size()) {
      fail("this is {}, but the plot has {} series", counted(labels.size(), "label"), plot.series.size());
    }
    for (std::size_t i = 0; i < labels.size(); ++i) plot.series[i].name = labels[i];
  });
}

}  // namespace

std::vector<double> plot_positions(const Call& call, double first, double last) {
  const std::size_t count = call.count_option("points", 2).value_or(default_points);
  require_plottable(count);
  if (!(first < last) || !std::isfinite(last - first))
    fail("there is nothing between {} and {}", rounded_text(first), rounded_text(last));
  const bool is_geometric = first > 0 && call.truth_option("log_x").value_or(false);
  std::vector<double> positions;
  for (std::size_t i = 0; i < count; ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(count - 1);
    positions.push_back(is_geometric ? first * std::pow(last / first, share) : std::lerp(first, last, share));
  }
  return positions;
}

void add_point(Plot& plot, const std::string& series, double x, double y) {
  auto found = std::ranges::find(plot.series, series, &Plot::Series::name);
  if (found == plot.series.end()) {
    if (plot.series.size() == max_series)
      fail("this plot would have more series than the limit of {}", max_series);
    found = plot.series.insert(found, {series});
  }
  found->x.push_back(x);
  found->y.push_back(y);
}

void note_method(Plot& plot, Method method) {
  if (method != Method::exact) plot.caption = method_caption(method);
}

Value run_plot(Call& call) {
  const Syntax* const target = call.clause("to");
  const std::string path = target != nullptr ? picture_path(call, *target, {"svg"}) : "";
  auto plot = std::make_shared<Plot>(plot_of(call));
  apply_options(call, *plot);
  plot->check();
  return target != nullptr ? write_picture(path, svg_source(*plot)) : make_report(std::move(plot));
}

}  // namespace bn
