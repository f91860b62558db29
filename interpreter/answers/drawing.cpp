#include "answers/drawing.hpp"

#include <algorithm>
#include <set>

#include "answers/named_graph.hpp"
#include "answers/probabilities.hpp"
#include "graph/equivalence.hpp"
#include "graph/node_sets.hpp"
#include "graph/paths.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

/// A taller box would hide the graph. The least likely states share one bar.
constexpr std::size_t most_bars = 10;

/// The blockers of this many of the shortest paths are marked.
constexpr std::size_t most_blocked_paths = 200;

void require_drawable(std::size_t count, std::size_t limit, std::string_view noun) {
  if (count <= limit) return;
  fail("this graph has {}, and a drawing can have at most {}", counted(count, noun),
       count_text(static_cast<double>(limit)));
}

std::vector<Drawing::Bar> bars_of(const Domain& domain, const std::vector<double>& p) {
  Nodes states = all_nodes(p.size());
  std::ranges::stable_sort(states, std::greater(), [&](Node state) { return p[state]; });
  const std::size_t shown = p.size() <= most_bars ? p.size() : most_bars - 1;
  std::sort(states.begin(), states.begin() + static_cast<std::ptrdiff_t>(shown));
  std::vector<Drawing::Bar> bars;
  for (const Node state : NodeSpan(states).first(shown)) bars.push_back({domain.labels()[state], p[state]});
  if (shown < p.size()) bars.push_back({counted(p.size() - shown, "other"), 0});
  for (const Node state : NodeSpan(states).subspan(shown)) bars.back().share += p[state];
  return bars;
}

void mark_open_path(Drawing& drawing, const Network& network, const Path& path) {
  std::set<std::pair<Node, Node>> steps;
  for (std::size_t i = 1; i < path.nodes.size(); ++i) {
    steps.insert(std::minmax(path.nodes[i - 1], path.nodes[i]));
  }
  for (Drawing::Link& link : drawing.links) {
    if (steps.contains(std::minmax(link.from, link.to))) link.stroke = Drawing::Stroke::on_path;
  }
  for (const Passage& passage : path.passages) drawing.vertices[passage.node].role = Drawing::Role::on_path;
  drawing.caption =
      fmt::format("Not guaranteed: the path {} is open.", named_paths(network, {path.nodes}, {})[0].text());
}

void mark_blockers(Drawing& drawing, const Network& network, const Independence& claim) {
  const Dag& graph = network.graph();
  Nodes blockers;
  const std::vector<Path> paths =
      trace_paths(graph, simple_paths(graph, claim.left, claim.right, most_blocked_paths), claim.given);
  for (const Path& path : paths) {
    for (const Passage& passage : path.passages) {
      if (!passage.is_open) blockers.push_back(passage.node);
    }
  }
  blockers = sorted_set(std::move(blockers));
  for (const Node node : blockers) drawing.vertices[node].role = Drawing::Role::blocker;
  const std::string names = names_text(network.names(blockers));
  drawing.caption = paths.empty() ? "Guaranteed: no path joins them."
                    : paths.size() < most_blocked_paths
                        ? fmt::format("Guaranteed: every path is blocked, at {}.", names)
                        : fmt::format("Guaranteed: every path is blocked; the shortest at {}.", names);
}

}  // namespace

Drawing draw_graph(const Network& network) {
  if (network.size() == 0) fail("the model has no variables to draw");
  require_drawable(network.size(), max_drawn_nodes, "variable");
  require_drawable(network.graph().edge_count(), max_drawn_edges, "edge");
  Drawing drawing;
  for (const Variable& variable : network.variables()) {
    drawing.vertices.push_back({.name = variable.name, .unobserved = network.is_unobserved(variable.node)});
  }
  for (const auto [from, to] : network.graph().edges()) drawing.links.push_back({from, to});
  return drawing;
}

Drawing draw_claim(const Network& network, const Independence& claim) {
  Drawing drawing = draw_graph(network);
  for (const Node node : claim.given) drawing.vertices[node].observed = true;
  if (Nodes path = open_path(network.graph(), claim); !path.empty()) {
    mark_open_path(drawing, network, trace_paths(network.graph(), {std::move(path)}, claim.given)[0]);
  } else {
    mark_blockers(drawing, network, claim);
  }
  for (const Node node : joined(claim.left, claim.right)) drawing.vertices[node].role = Drawing::Role::asked;
  return drawing;
}

Drawing draw_moral_graph(const Network& network) {
  Drawing drawing = draw_graph(network);
  const Dag& graph = network.graph();
  for (Drawing::Link& link : drawing.links) link.directed = false;
  for (auto [from, to] : moral_graph(graph).lines()) {
    if (graph.rank(from) > graph.rank(to)) std::swap(from, to);
    if (!graph.has_edge(from, to)) drawing.links.push_back({from, to, false, Drawing::Stroke::added});
  }
  require_drawable(drawing.links.size(), max_drawn_edges, "edge");
  drawing.title = "Moral graph";
  if (drawing.links.size() > graph.edge_count())
    drawing.caption = "Dashed lines join parents of a common child.";
  return drawing;
}

Drawing draw_cpdag(const Network& network) {
  Drawing drawing = draw_graph(network);
  const Pdag pattern = cpdag(network.graph());
  for (Drawing::Link& link : drawing.links) link.directed = pattern.has_arrow(link.from, link.to);
  drawing.title = "CPDAG";
  drawing.caption = "Arrows point the same way in every equivalent graph.";
  return drawing;
}

Drawing draw_marginals(const Query& query, const Marginals& marginals, NodeSpan asked) {
  const Network& network = query.network;
  Drawing drawing = draw_graph(network);
  for (const Marginal& marginal : marginals.variables) {
    Drawing::Vertex& vertex = drawing.vertices[marginal.node];
    vertex.bars = bars_of(network.domain(marginal.node), marginal.p);
    if (marginal.p.empty()) vertex.remark = fmt::format("mean {:.3g}, sd {:.3g}", marginal.mean, marginal.sd);
  }
  for (const Node node : evidence_nodes(query.evidence)) drawing.vertices[node].observed = true;
  for (const auto [node, value] : query.evidence.values) {
    drawing.vertices[node].remark = "= " + network.domain(node).text(value);
    drawing.vertices[node].bars.clear();
  }
  for (const Node node : asked) drawing.vertices[node].role = Drawing::Role::asked;
  drawing.caption = method_caption(marginals.how.method);
  return drawing;
}

void Drawing::write_fields(Fields& fields) const {
  const auto names = [&](std::string_view key, auto is_wanted) {
    fields.key(key).begin_list();
    for (const Vertex& vertex : vertices) {
      if (is_wanted(vertex)) fields.text(vertex.name);
    }
    fields.end();
  };
  const auto pairs = [&](std::string_view key, auto is_wanted) {
    fields.key(key).begin_list();
    for (const Link& link : links) {
      if (is_wanted(link)) fields.texts(std::vector{vertices[link.from].name, vertices[link.to].name});
    }
    fields.end();
  };
  names("variables", [](const Vertex&) { return true; });
  names("observed", [](const Vertex& vertex) { return vertex.observed; });
  names("blockers", [](const Vertex& vertex) { return vertex.role == Role::blocker; });
  pairs("arrows", [](const Link& link) { return link.directed; });
  pairs("lines", [](const Link& link) { return !link.directed; });
  pairs("highlighted", [](const Link& link) { return link.stroke != Stroke::plain; });
  fields.key("caption").text(caption);
}

}  // namespace bn
