#include "inference/gaps/pieces.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <cmath>
#include <unordered_map>

#include "graph/node_sets.hpp"
#include "graph/nodes_hash.hpp"

namespace bn::gaps {
namespace {

constexpr std::size_t none = SIZE_MAX;

struct Pattern {
  Nodes gaps;
  std::vector<std::size_t> rows;
};

/// Rows by their empty cells, in the order in which they are first met.
std::vector<Pattern> find_patterns(const Question& question) {
  const Batch& data = question.rows;
  std::vector<Nodes> gaps(data.rows());
  for (const Node node : data.nodes()) {
    const auto note = [&](auto cells, auto is_empty) {
      for (std::size_t row = 0; row < cells.size(); ++row) {
        if (is_empty(cells[row])) gaps[row].push_back(node);
      }
    };
    if (question.network.domain(node).is_stored_as_real()) {
      note(data.reals(node), [](double cell) { return std::isnan(cell); });
    } else {
      note(data.states(node), [](State cell) { return cell == no_state; });
    }
  }
  std::unordered_map<Nodes, std::size_t, NodesHash> numbers;
  std::vector<Pattern> patterns;
  for (std::size_t row = 0; row < data.rows(); ++row) {
    const auto [entry, is_new] = numbers.try_emplace(gaps[row], patterns.size());
    if (is_new) patterns.push_back({std::move(gaps[row])});
    patterns[entry->second].rows.push_back(row);
  }
  return patterns;
}

class PieceFinder {
 public:
  PieceFinder(const Question& question, NodeSpan nodes)
      : question_(question),
        nodes_(nodes),
        start_(question.network.size(), {.is_hidden = true}),
        whole_(question.network.size(), none) {
    for (const Node node : question.rows.nodes()) start_[node].is_hidden = false;
  }

  void add(const Pattern& pattern) {
    marks_ = start_;
    for (const Node node : pattern.gaps) marks_[node].is_hidden = true;
    boost::disjoint_sets_with_storage<> sets(marks_.size());
    for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
      Marks& own = marks_[*node];
      own.counts = own.is_hidden ? own.is_parent || question_.answers[*node] != nullptr
                                 : question_.network.conditional(*node) != nullptr;
      if (!own.counts) continue;
      for (const Node parent : question_.network.graph().parents(*node)) {
        if (!marks_[parent].is_hidden) continue;
        marks_[parent].is_parent = own.has_hidden_parent = true;
        sets.union_set(*node, parent);
      }
    }
    std::vector<Nodes> keys;
    for (const Node node : nodes_) {
      if (!marks_[node].counts) continue;
      if (!marks_[node].is_hidden && !marks_[node].has_hidden_parent) {
        if (whole_[node] == none) whole_[node] = add_piece({2 * node});
        add_rows(whole_[node], pattern);
        continue;
      }
      std::size_t& key = marks_[sets.find_set(node)].key;
      if (key == none) key = keys.size();
      (key < keys.size() ? keys[key] : keys.emplace_back())
          .push_back(2 * node + (marks_[node].is_hidden ? 1 : 0));
    }
    for (const Nodes& key : keys) {
      const auto [entry, is_new] = numbers_.try_emplace(key, pieces.size());
      if (is_new) add_piece(key);
      add_rows(entry->second, pattern);
    }
  }

  std::vector<Piece> pieces;

 private:
  struct Marks {
    bool is_hidden = false, is_parent = false, has_hidden_parent = false, counts = false;
    std::size_t key = none;
  };

  /// A key has twice the number of each family's node, plus 1 where it is hidden.
  std::size_t add_piece(const Nodes& key) {
    Piece& piece = pieces.emplace_back();
    for (const Node entry : key) {
      const Node node = entry / 2;
      question_.network.usable_conditional(node);
      piece.families.push_back(node);
      (marks_[node].is_hidden ? piece.hidden : piece.given).push_back(node);
      if (marks_[node].is_hidden && !marks_[node].is_parent) piece.leaves.push_back(node);
      std::ranges::copy_if(question_.network.graph().parents(node), std::back_inserter(piece.given),
                           [&](Node parent) { return !marks_[parent].is_hidden; });
    }
    piece.given = sorted_set(std::move(piece.given));
    return pieces.size() - 1;
  }

  void add_rows(std::size_t piece, const Pattern& pattern) { pieces[piece].rows.append_range(pattern.rows); }

  const Question& question_;
  NodeSpan nodes_;
  std::vector<Marks> start_, marks_;
  std::vector<std::size_t> whole_;  // by node: the piece of its family without gaps
  std::unordered_map<Nodes, std::size_t, NodesHash> numbers_;
};

}  // namespace

std::vector<Piece> find_pieces(const Question& question, NodeSpan nodes) {
  PieceFinder finder(question, nodes);
  for (const Pattern& pattern : find_patterns(question)) {
    question.context.check();
    finder.add(pattern);
  }
  return std::move(finder.pieces);
}

}  // namespace bn::gaps
