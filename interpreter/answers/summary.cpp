#include "answers/summary.hpp"

#include <fmt/core.h>

#include "answers/screen.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

constexpr Node most_listed = 15;

struct Summary final : Answer {
  std::size_t variables = 0, edges = 0, without_numbers = 0;
  std::vector<Row> rows;
  std::vector<std::string> suggestions;

  std::string_view kind() const override { return "model"; }

  void write_fields(Fields& fields) const override {
    fields.key("variables").count(variables);
    fields.key("edges").count(edges);
    fields.key("without_numbers").count(without_numbers);
  }

  void write_text(Screen& screen) const override {
    screen.add(fmt::format("{}, {}", counted(variables, "variable"), counted(edges, "edge")), Style::strong);
    screen.line(without_numbers > 0 ? fmt::format("; {} still without numbers", without_numbers) : "");
    screen.table(rows);
    if (variables > rows.size())
      screen.line(fmt::format("  and {} more; show lists them all", variables - rows.size()), Style::faint);
    if (!suggestions.empty()) screen.line("Try:");
    for (const std::string& suggestion : suggestions) screen.add("  ").line(suggestion, Style::accent);
  }
};

Row describe(const Network& network, Node node) {
  const Domain& domain = network.domain(node);
  const std::vector<std::string> parents = names_source(network.names(network.graph().parents(node)));
  std::string type = domain.source();
  if (display_width(type) > 40) type = counted(domain.size(), "state");
  const std::string from =
      display_width(join(parents)) > 40 ? counted(parents.size(), "parent") : join(parents);
  return {name_source(network.name(node)), {type, Style::faint}, from.empty() ? "" : "<- " + from};
}

}  // namespace

AnswerPtr make_summary(const Network& network, bool suggest) {
  auto summary = std::make_shared<Summary>();
  summary->variables = network.size();
  summary->edges = network.graph().edge_count();
  for (Node node = 0; node < network.size(); ++node) {
    if (!network.conditional(node) || !network.conditional(node)->has_numbers()) ++summary->without_numbers;
    if (node < most_listed) summary->rows.push_back(describe(network, node));
  }
  if (!suggest || network.size() == 0) return summary;
  const Nodes order = network.graph().topological_order();
  const std::string first = name_source(network.name(order.front()));
  const Variable& last = network.variable(order.back());
  if (summary->without_numbers == 0) {
    const bool can_observe = order.size() > 1 && last.domain->is_discrete();
    summary->suggestions.push_back(
        fmt::format("P({}{})", first, can_observe ? " | " + last.with_value(0) : ""));
    summary->suggestions.emplace_back("sample 5");
  } else if (last.domain->is_known()) {
    summary->suggestions.emplace_back("fit \"data.csv\"");
  }
  if (order.size() > 1) summary->suggestions.push_back(first + " _|_ " + name_source(last.name));
  summary->suggestions.emplace_back("help");
  return summary;
}

}  // namespace bn
