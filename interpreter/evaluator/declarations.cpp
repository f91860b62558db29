// `var`, `param` and edges.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "evaluator/parts.hpp"
#include "graph/node_sets.hpp"
#include "network/conditionals/placeholder.hpp"
#include "network/table_rows.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

using Kind = Syntax::Kind;

// Written in one statement, {A, B} -> {C, D} multiplies. This many edges take 400 MB.
constexpr double max_edges = 50'000'000;

DomainPtr domain_of(Session& session, const Syntax& type) {
  std::vector<std::string> labels;
  if (type.kind == Kind::states) {
    for (const Syntax& state : type.children()) labels.push_back(name_of(state));
    if (std::ranges::contains(type.children(), "_", &Syntax::text))
      fail("_ stands for any state; as a label it needs quotes");
    return Domain::labelled(std::move(labels));
  }
  if (type.text == "bool") return Domain::boolean();
  if (type.text == "real") return Domain::real();
  if (type.text == "count") return Domain::count();
  if (type.kind == Kind::name && !look_up(session, name_of(type))) {
    throw Error(fmt::format("there is no type {}; write {{yes, no}}, bool, 0..9, real or count", type.text),
                did_you_mean(type.text, std::vector<std::string>{"bool", "real", "count"}));
  }
  const Value value = evaluate(session, type);
  if (const auto* const range = value.as<Range>()) return Domain::range(range->first, range->last);
  for (std::size_t i = 0; i < item_count(value); ++i) {
    const Value item = item_at(value, i);
    labels.push_back(item.as<Text>() != nullptr ? composed(item.as<Text>()->text)
                                                : exact_text(to_number(item)));
  }
  return Domain::labelled(std::move(labels));
}

/// The axes of `X[1..8, 3]`, where a count n stands for 1..n.
std::vector<Range> axes_of(Session& session, const Syntax& declared) {
  std::vector<Range> axes;
  for (const Value& value : declared.kind == Kind::access ? indices_of(session, declared[1]) : List()) {
    axes.push_back(value.as<Range>() != nullptr ? *value.as<Range>() : Range{1, to_whole(value)});
    if (axes.back().size() == 0) session.fail(declared[1][axes.size() - 1], "this range is empty");
  }
  return axes;
}

void declare_variable(Session& session, std::string name, const DomainPtr& domain) {
  Model& model = session.edit();
  Network& network = model.network;
  const auto existing = network.find(name);
  if (!existing) {
    model.note(network.add_variable(std::move(name), domain)).declared = true;
    return;
  }
  const bool was_declared = std::exchange(model.note(*existing).declared, true);
  // The elements of an array without a type may each be given one.
  const bool types_an_element =
      name.ends_with(']') && !network.domain(*existing).is_known() && domain->is_known();
  if (was_declared && !types_an_element && session.position.run != 0)
    fail("{} is already declared", name_source(name));
  if (network.domain(*existing) == *domain || !domain->is_known()) return;
  const auto has_conditional = [&](Node node) { return network.conditional(node) != nullptr; };
  if (network.domain(*existing).is_known() &&
      (has_conditional(*existing) ||
       std::ranges::any_of(network.graph().children(*existing), has_conditional))) {
    throw Error(fmt::format("{} is {}, and conditionals depend on that", name_source(name),
                            network.domain(*existing).source()),
                "declare it before its conditional; reset starts a new model");
  }
  network.set_domain(*existing, domain);
  settle_types(network, joined(network.graph().children(*existing), {&*existing, 1}));
}

void declare(Session& session, const Syntax& declared, const DomainPtr& domain) {
  if (declared.kind != Kind::access) return declare_variable(session, name_of(declared), domain);
  std::vector<long long> lowest;
  Shape shape;
  for (const Range& axis : axes_of(session, declared)) {
    lowest.push_back(axis.first);
    shape.push_back(axis.size());
  }
  Model& model = session.edit();
  for (const Node node : model.network.add_array(name_of(declared[0]), lowest, shape, domain).nodes())
    model.note(node).declared = true;
}

/// A table's numbers must be rows of probabilities.
void normalise_rows(Parameter& table) {
  if (table.shape.empty() || table.shape.back() == 0) fail("a table needs rows of probabilities");
  const std::size_t width = table.shape.back();
  const Variable stand_in{0, table.name, Domain::range(1, static_cast<long long>(width))};
  for (std::size_t start = 0; start < table.values.size(); start += width) {
    normalise_row(std::span(table.values).subspan(start, width), stand_in);
  }
}

void read_numbers(Session& session, const Syntax& written, Parameter& parameter) {
  const Expression numbers = evaluate_expression(session, written);
  if (!numbers.is_constant()) session.fail(written, "a param starts from plain numbers");
  if (!std::ranges::all_of(numbers.values(), [](double x) { return std::isfinite(x); }))
    session.fail(written, "a param must be finite");
  parameter.values.assign(numbers.values().begin(), numbers.values().end());
  if (parameter.shape.empty()) parameter.shape = numbers.shape();
  if (numbers.shape().empty()) {
    parameter.values.resize(
        std::reduce(parameter.shape.begin(), parameter.shape.end(), std::size_t{1}, std::multiplies<>()),
        numbers.values()[0]);
  } else if (numbers.shape() != parameter.shape) {
    session.fail(written, "these numbers do not have the declared shape");
  }
}

/// Gives the conditionals that share a param its new numbers.
void replace_parameter(Network& network, const ParameterPtr& old, const ParameterPtr& fresh) {
  for (Node node = 0; node < network.size(); ++node) {
    const ConditionalPtr& conditional = network.conditional(node);
    if (!conditional || !std::ranges::contains(conditional->parameters(), old)) continue;
    if (old->shape != fresh->shape || old->kind != fresh->kind) {
      fail("{} uses {}, so its shape cannot change", name_source(network.name(node)), name_source(old->name));
    }
    std::vector<ParameterPtr> blocks = conditional->parameters();
    std::ranges::replace(blocks, old, fresh);
    network.set_conditional(conditional->with_parameters(std::move(blocks)));
  }
}

/// The variables at one end of an arrow.
Nodes end_of_edge(Session& session, const Syntax& end) {
  if (end.kind == Kind::braces) {
    Nodes nodes;
    for (const Syntax& line : end.children()) {
      for (const Syntax& item : line.items()) nodes.append_range(end_of_edge(session, item));
    }
    return nodes;
  }
  if (auto name = session.model().only_edges ? unknown_variable(session, end) : std::nullopt) {
    return {session.at(end, [&] { return session.edit().network.add_variable(std::move(*name)); })};
  }
  if (end.kind == Kind::arithmetic) {
    session.fail(end, "expected a variable, but this is arithmetic",
                 fmt::format("a name with signs in it goes in backticks: `{}`", end.text));
  }
  return evaluate_variables(session, end);
}

}  // namespace

void execute_declaration(Session& session, const Syntax& declaration) {
  const DomainPtr domain =
      declaration.count > 1 ? session.at(declaration[1], [&] { return domain_of(session, declaration[1]); })
                            : Domain::unknown();
  for (const Syntax& declared : declaration[0].items())
    session.at(declared, [&] { declare(session, declared, domain); });
  session.edit().only_edges = false;
}

void execute_parameter(Session& session, const Syntax& declaration) {
  const Syntax& declared = declaration[0];
  const std::string name = name_of(declared.kind == Kind::access ? declared[0] : declared);
  Parameter parameter{.name = name};
  double cells = 1;
  for (const Range& axis : axes_of(session, declared)) {
    if (axis.first != 1) session.fail(declared, "a param's indices start at 1");
    parameter.shape.push_back(axis.size());
    cells *= static_cast<double>(axis.size());
  }
  session.context().require_memory(cells * sizeof(double), "this param");
  if (declaration.count > 1) {
    const Syntax& written = declaration[1];
    if (written.text == "table" || written.is_call_of("table")) parameter.kind = Parameter::Kind::rows;
    if (parameter.kind != Parameter::Kind::rows) {
      read_numbers(session, written, parameter);
    } else if (written.count > 1) {
      if (written[1].kind == Kind::rows) {
        session.fail(written, "a shared table has no states of its own to name rows by",
                     "list its rows in order: table([[0.9, 0.1], [0.2, 0.8]])");
      }
      read_numbers(session, written[1], parameter);
      normalise_rows(parameter);
    }
  }
  Network& network = session.edit().network;
  // Each use of a template gets params of its own.
  while (session.position.in_definition && session.model().has_name(parameter.name)) {
    int& copies = session.edit().param_copies.try_emplace(name, 1).first->second;
    parameter.name = fmt::format("{}_{}", name, ++copies);
  }
  const ParameterPtr old = network.find_parameter(parameter.name);
  if (old && session.position.run != 0)
    session.fail(declared, fmt::format("{} is already declared", name_source(name)));
  const auto fresh = std::make_shared<const Parameter>(std::move(parameter));
  if (old) replace_parameter(network, old, fresh);
  network.set_parameter(fresh);
  if (session.position.in_definition)
    session.locals.emplace_back(name, Binding{{fresh}, session.model().identity});
}

void execute_edges(Session& session, const Syntax& edges) {
  session.holds_variables = true;
  Nodes left = end_of_edge(session, edges[0]);
  for (std::size_t i = 1; i < edges.count; i += 2) {
    Nodes right = end_of_edge(session, edges[i + 1]);
    const bool is_forward = edges[i].points_right();
    Model& model = session.edit();
    session.at(edges[i], [&] {
      if (static_cast<double>(left.size()) * static_cast<double>(right.size()) > max_edges) {
        fail("this arrow stands for more edges than the limit of {}", count_text(max_edges));
      }
      for (const Node to : is_forward ? right : left) {
        session.context().check();
        for (const Node from : is_forward ? left : right) model.network.add_edge(from, to);
        model.note(to).edges_written = model.note(to).edges_written || !(is_forward ? left : right).empty();
      }
    });
    left = std::move(right);
  }
}

}  // namespace bn
