#include "answers/graph_lists.hpp"

#include <fmt/core.h>

#include "answers/screen.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

void write_claims(Fields& fields, std::span<const NamedClaim> claims) {
  fields.begin_list();
  for (const NamedClaim& claim : claims) {
    fields.begin_object();
    claim.write_fields(fields);
    fields.end();
  }
  fields.end();
}

void write_list(Screen& screen, std::string_view heading, const NameList& items, bool is_complete) {
  screen.add(heading, Style::strong).line(items.empty() ? ": none" : "");
  for (const std::string& item : items) screen.paragraph(item, Style::plain, 2);
  if (!is_complete) write_limit_notice(screen, items.size());
}

}  // namespace

void SetAnswer::write_fields(Fields& fields) const { fields.key("members").texts(members); }

void SetAnswer::write_text(Screen& screen) const {
  screen.paragraph(question + " = " + set_text(members));
  std::vector<Row> rows;
  for (const auto& [label, names] : parts) {
    if (!names.empty()) rows.push_back({{label, Style::faint}, names_text(names)});
  }
  screen.table(rows);
}

void SetsAnswer::write_fields(Fields& fields) const {
  write_sets(fields.key("sets"), sets);
  fields.key("complete").truth(is_complete);
}

void SetsAnswer::write_text(Screen& screen) const {
  NameList items;
  for (const NameList& set : sets) items.push_back(set_text(set));
  write_list(screen, heading, items, is_complete);
  screen.paragraph(remark);
}

void IndependencesAnswer::write_fields(Fields& fields) const {
  write_claims(fields.key("claims"), claims);
  fields.key("complete").truth(is_complete);
}

void IndependencesAnswer::write_text(Screen& screen) const {
  NameList items;
  for (const NamedClaim& claim : claims) items.push_back(claim.text());
  write_list(screen, heading, items, is_complete);
}

void FactorisationAnswer::write_fields(Fields& fields) const {
  fields.key("factors").begin_list();
  for (const NamedClaim& factor : factors) {
    fields.begin_object();
    fields.key("variable").text(factor.left.front());
    fields.key("given").texts(factor.given);
    if (has_chain_rule) fields.key("dropped").texts(factor.right);
    fields.end();
  }
  fields.end();
}

void FactorisationAnswer::write_text(Screen& screen) const {
  NameList order, terms;
  std::vector<Row> rows{
      {{"chain rule", Style::faint}, {"in this graph", Style::faint}, {"assumes", Style::faint}}};
  for (const NamedClaim& factor : factors) {
    terms.push_back(probability_of(factor.left, factor.given));
    if (has_chain_rule) {
      rows.push_back(
          {probability_of(factor.left, order), terms.back(), factor.right.empty() ? "" : factor.text()});
    }
    order.push_back(factor.left.front());
  }
  write_wrapped(screen.line(probability_of(order, {}) + " =", Style::strong), terms, " * ", 2);
  if (has_chain_rule) screen.line().table(rows);
}

void VStructuresAnswer::write_fields(Fields& fields) const {
  write_sets(fields.key("triples"), triples);
  fields.key("complete").truth(is_complete);
}

void VStructuresAnswer::write_text(Screen& screen) const {
  NameList items;
  for (const NameList& triple : triples) {
    items.push_back(fmt::format("{} -> {} <- {}", name_source(triple[0]), name_source(triple[1]),
                                name_source(triple[2])));
  }
  write_list(screen, "V-structures (colliders whose two parents are not joined)", items, is_complete);
}

void GraphAnswer::write_fields(Fields& fields) const {
  for (const bool directed : {true, false}) {
    std::vector<NamedEdge> all;
    for (const Group& group : groups) {
      if (group.is_directed == directed) all.append_range(group.edges);
    }
    write_edges(fields.key(directed ? "edges" : "undirected"), all);
  }
}

void GraphAnswer::write_text(Screen& screen) const {
  screen.line(heading, Style::strong);
  for (const auto& [label, edges, is_directed] : groups) {
    screen.lines(label + (edges.empty() ? ": none" : ":"), Style::faint, 2);
    write_wrapped(screen, edge_texts(edges, is_directed ? "->" : "--"), "; ", 4);
  }
}

void EquivalenceClassAnswer::write_fields(Fields& fields) const {
  fields.key("size").digits(size);
  write_edges(fields.key("shared"), shared);
  fields.key("members").begin_list();
  for (const std::vector<NamedEdge>& member : members) write_edges(fields, member);
  fields.end();
}

void EquivalenceClassAnswer::write_text(Screen& screen) const {
  if (size == "1") {
    screen.line("The equivalence class has 1 graph: no other has the same independences.", Style::strong);
    return;
  }
  screen.line(fmt::format("The equivalence class has {} graphs.", size), Style::strong);
  if (!shared.empty()) write_wrapped(screen.line("All have these edges:"), edge_texts(shared), "; ", 2);
  screen.line(shared.empty() ? "Their edges, the model's first:" : "Their other edges, the model's first:");
  std::vector<Row> rows;
  for (const auto& member : members)
    rows.push_back({fmt::format("{}.", rows.size() + 1), edges_text(member)});
  screen.table(rows, "r");
  if (std::to_string(members.size()) != size) write_limit_notice(screen, members.size());
}

}  // namespace bn
