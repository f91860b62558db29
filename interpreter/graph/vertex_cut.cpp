#include "graph/vertex_cut.hpp"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/boykov_kolmogorov_max_flow.hpp>

namespace bn {
namespace {

using Traits = boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::bidirectionalS>;

struct Vertex {
  boost::default_color_type side = boost::white_color;
};

struct Pipe {
  long long capacity = 0, spare = 0;
  Traits::edge_descriptor reverse{0, 0, nullptr};
};

using Pipes = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS, Vertex, Pipe>;

}  // namespace

// Menger's theorem: each node is a pipe of capacity 1 from its entrance to its exit, and each clique a hub.
Nodes smallest_vertex_cut(const std::vector<Nodes>& cliques, const std::vector<bool>& can_cut, NodeSpan from,
                          NodeSpan to) {
  const std::size_t size = can_cut.size(), source = 2 * size + cliques.size(), sink = source + 1;
  const auto unlimited = static_cast<long long>(size);
  Pipes pipes(sink + 1);
  const auto connect = [&](std::size_t start, std::size_t end, long long capacity) {
    const auto there = add_edge(start, end, pipes).first, back = add_edge(end, start, pipes).first;
    pipes[there] = {capacity, 0, back};
    pipes[back].reverse = there;
  };
  for (Node node = 0; node < size; ++node) connect(node, size + node, can_cut[node] ? 1 : unlimited);
  for (std::size_t clique = 0; clique < cliques.size(); ++clique) {
    for (const Node node : cliques[clique]) {
      connect(size + node, 2 * size + clique, unlimited);
      connect(2 * size + clique, node, unlimited);
    }
  }
  for (const Node node : from) connect(source, node, unlimited);
  for (const Node node : to) connect(size + node, sink, unlimited);
  boost::boykov_kolmogorov_max_flow(pipes, get(&Pipe::capacity, pipes), get(&Pipe::spare, pipes),
                                    get(&Pipe::reverse, pipes), get(&Vertex::side, pipes),
                                    get(boost::vertex_index, pipes), source, sink);
  const auto is_fed = [&](std::size_t vertex) { return pipes[vertex].side == boost::black_color; };
  Nodes cut;
  for (Node node = 0; node < size; ++node) {
    if (is_fed(node) && !is_fed(size + node)) cut.push_back(node);
  }
  return cut;
}

}  // namespace bn
