#include "answers/structure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "answers/data_notes.hpp"
#include "answers/screen.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

constexpr std::size_t most_lines = 60;

std::string_view name_of(SearchMethod method) {
  return search_method_names[static_cast<std::size_t>(method)];
}

std::string_view name_of(Criterion criterion) {
  return std::array{"BIC", "AIC", "BDeu"}[static_cast<std::size_t>(criterion)];
}

/// A line of the language for each child.
void write_families(Screen& screen, const std::vector<NamedEdge>& edges) {
  std::size_t next = 0;
  for (std::size_t line = 0; line < most_lines && next < edges.size(); ++line) {
    const std::string& child = edges[next].to;
    std::vector<std::string> parents;
    for (; next < edges.size() && edges[next].to == child; ++next) parents.push_back(edges[next].from);
    screen.line(fmt::format("  {} <- {}", name_source(child),
                            parents.size() == 1 ? name_source(parents[0]) : set_text(parents)));
  }
  if (next < edges.size())
    screen.line("  ... and " + counted(edges.size() - next, "more edge"), Style::faint);
}

/// The learned edges, and others that most resamples have.
void write_strengths(Screen& screen, const std::vector<LearnAnswer::Strength>& strengths,
                     std::size_t resamples) {
  std::vector<Row> table{{{"in " + counted(resamples, "resample"), Style::faint},
                          {"strength", Style::faint},
                          {"direction", Style::faint}}};
  for (const auto& [edge, strength, direction, is_learned] : strengths) {
    if (!is_learned && strength < 0.5) continue;
    table.push_back({edges_text({&edge, 1}),
                     {fmt::format("{:.2f}", strength), strength < 0.5 ? Style::notice : Style::plain},
                     fmt::format("{:.2f}", direction)});
    if (!is_learned) table.back().emplace_back("not in the graph", Style::faint);
  }
  if (table.size() > most_lines + 2) {  // the weakest are the news
    table.erase(table.begin() + 2, table.end() - most_lines);
    table[1] = {{"... stronger edges", Style::faint}};
  }
  screen.line().table(table, "lrrl");
}

}  // namespace

void LearnAnswer::write_fields(Fields& fields) const {
  write_edges(fields.key("edges"), edges);
  fields.key("score").number(score);
  fields.key("criterion").text(name_of(criterion));
  fields.key("method").text(name_of(method));
  fields.key("log_likelihood").number(fit.log_likelihood);
  write_edges(fields.key("undecided"), undecided);
  fields.key("kept").count(kept);
  fields.key("left_out").texts(left_out);
  fields.key("em_rounds").count(em_rounds);
  write_notes(fields, fit.data);
  fields.key("converged").truth(fit.converged);
  fields.key("remarks").texts(fit.remarks);
  if (resamples == 0) return;
  fields.key("strengths").begin_list();
  for (const auto& [edge, strength, direction, is_learned] : strengths) {
    fields.begin_object();
    fields.key("edge").texts(std::array{edge.from, edge.to});
    fields.key("strength").number(strength);
    fields.key("direction").number(direction);
    fields.key("learned").truth(is_learned);
    fields.end();
  }
  fields.end();
}

void LearnAnswer::write_text(Screen& screen) const {
  screen.line(fmt::format("Learned {} among {} from {}", counted(edges.size(), "edge"),
                          counted(variables, "variable"), rows_text(fit.data)),
              Style::strong);
  write_families(screen, edges);
  if (!edges.empty()) screen.line();
  write_entry(screen, name_of(criterion),
              fmt::format("{:.2f} (higher is better), by method = {}", score, name_of(method)));
  if (kept > 0) write_entry(screen, "kept", counted(kept, "edge") + " that the model had");
  if (!undecided.empty()) {
    write_entry(screen, "undecided", edges_text(undecided, "--"));
    write_entry(screen, "", "the data cannot decide these directions: an equivalent graph has the reverse",
                Style::faint);
  }
  if (directs_by_type) write_entry(screen, "convention", "edges run from discrete variables to real ones");
  write_entries(screen, "left out", left_out, "left_out");
  write_notes(screen, fit.data, "left out of the fit");
  if (em_rounds > 0) write_entry(screen, "structural EM", counted(em_rounds, "round"));
  if (!fit.converged)
    write_entry(screen, "note", "the fit of the numbers stopped before converging", Style::notice);
  write_entries(screen, "note", fit.remarks, "remarks", 1);
  if (resamples > 0) write_strengths(screen, strengths, resamples);
}

void CompareAnswer::write_fields(Fields& fields) const {
  write_edges(fields.key("missing"), missing);
  write_edges(fields.key("extra"), extra);
  write_edges(fields.key("reversed"), reversed);
  fields.key("shared").count(shared);
  fields.key("distance").count(distance);
  fields.key("unshared_variables").texts(unshared);
}

void CompareAnswer::write_text(Screen& screen) const {
  screen.line(fmt::format("Compared {} with {}", graph, reference), Style::strong);
  write_entry(screen, "the same", counted(shared, "edge"));
  const auto write = [&](std::string_view label, const std::vector<NamedEdge>& edges) {
    if (!edges.empty()) write_entry(screen, fmt::format("{} {}", edges.size(), label), edges_text(edges));
  };
  write("missing", missing);
  write("extra", extra);
  write("reversed", reversed);
  if (!unshared.empty()) write_entry(screen, "in one only", names_text(unshared), Style::notice);
  write_entry(screen, "distance",
              distance == 0 ? "0: the graphs are equivalent"
                            : fmt::format("{} (structural Hamming, between the CPDAGs)", distance));
}

}  // namespace bn
