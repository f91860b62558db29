#include "inference/refutation.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "graph/claim_bits.hpp"

namespace bn {
namespace {

using Weights = std::vector<std::int64_t>;

/// A longer table is no longer a small distribution.
constexpr unsigned most_variables = 8;
constexpr unsigned most_terms = 8;

/// The cells that one round of the search may visit; a larger round is left out. About 50 ms.
constexpr double round_budget = 4e6;

double choose(double from, unsigned count) {
  return count == 0 ? 1 : choose(from - 1, count - 1) * std::max(0.0, from) / count;
}

/// Whether `test` accepts some choice of `count` rising numbers from first..last - 1.
bool any_choice(unsigned first, unsigned last, unsigned count, const std::function<bool(NodeSpan)>& test) {
  if (last - first < count) return false;
  Nodes chosen(count);
  std::ranges::iota(chosen, first);
  while (!test(chosen)) {
    unsigned moved = count;
    while (moved > 0 && chosen[moved - 1] == last - 1 - (count - moved)) --moved;
    if (moved == 0) return false;
    std::iota(chosen.begin() + moved - 1, chosen.end(), chosen[moved - 1] + 1);
  }
  return true;
}

/// Families of distributions, each member named by a few terms. A term is a cell, or a set of variables.
enum class Family {
  equal,          ///< All the variables agree.
  even,           ///< Each term's variables have an even sum, and that is all.
  mostly_even,    ///< Each term makes its even cells three times as likely.
  sum_of_biases,  ///< Each term adds weight to its even cells.
  cells,          ///< The terms are the possible cells.
  heavy_cells     ///< The terms are twice as likely as the other cells.
};

std::int64_t weight_of(Family family, NodeSpan terms, NodeBits cell, NodeBits all) {
  const auto is_even = [&](NodeBits term) { return std::popcount(term & cell) % 2 == 0; };
  const std::int64_t even = std::ranges::count_if(terms, is_even);
  switch (family) {
    case Family::equal:
      return cell == 0 || cell == all;
    case Family::even:
      return even == std::ssize(terms);
    case Family::mostly_even:
      return std::llround(std::pow(3, even));
    case Family::sum_of_biases:
      return 1 + even;
    case Family::cells:
      return std::ranges::count(terms, cell ^ all) + (cell == all);
    case Family::heavy_cells:
      return 1 + std::ranges::count(terms, cell ^ all) + (cell == all);
  }
  return 0;
}

/// The claims as they bear on a few of the variables, with their bits renumbered as those of a cell.
class SmallProblem {
 public:
  SmallProblem(const Independence& goal, std::span<const Independence> premises, NodeSpan variables)
      : variables_(variables), goal_(projected(goal)), weights_(std::size_t{1} << variables.size()) {
    for (const Independence& premise : premises) {
      if (const ClaimBits bits = projected(premise); !is_trivial(bits)) premises_.push_back(bits);
    }
  }

  bool is_worth_trying() const { return !is_trivial(goal_); }
  const Weights& weights() const { return weights_; }

  bool is_refuted_by(Family family, NodeSpan terms) {
    const auto all = static_cast<NodeBits>(weights_.size() - 1);
    for (NodeBits cell = 0; cell <= all; ++cell) weights_[cell] = weight_of(family, terms, cell, all);
    return std::ranges::all_of(premises_, [&](const ClaimBits& premise) { return holds(premise); }) &&
           !holds(goal_);
  }

 private:
  static bool is_trivial(const ClaimBits& claim) { return claim.left == 0 || claim.right == 0; }

  ClaimBits projected(const Independence& claim) const {
    const auto project = [&](NodeBits set) {
      NodeBits bits = 0;
      for (const Node variable : variables_) bits = bits << 1 | (set >> variable & 1);
      return bits;
    };
    const auto [left, right, given] = bits_of(claim);
    return {project(left), project(right), project(given)};
  }

  /// P(x, y, z) P(z) = P(x, z) P(y, z) in every cell.
  bool holds(const ClaimBits& claim) {
    const auto [x, y, z] = claim;
    sums_.assign(weights_.size(), {});
    for (NodeBits cell = 0; cell < weights_.size(); ++cell) {
      sums_[cell & (x | y | z)].xyz += weights_[cell];
      sums_[cell & z].z += weights_[cell];
      sums_[cell & (x | z)].xz += weights_[cell];
      sums_[cell & (y | z)].yz += weights_[cell];
    }
    for (NodeBits cell = 0; cell < weights_.size(); ++cell) {
      const std::int64_t joint = sums_[cell & (x | y | z)].xyz * sums_[cell & z].z;
      if (joint != sums_[cell & (x | z)].xz * sums_[cell & (y | z)].yz) return false;
    }
    return true;
  }

  struct Sums {
    std::int64_t xyz, z, xz, yz;
  };

  NodeSpan variables_;
  ClaimBits goal_;
  std::vector<ClaimBits> premises_;
  Weights weights_;
  std::vector<Sums> sums_;
};

}  // namespace

std::optional<Refutation> refute(const Independence& goal, std::span<const Independence> premises,
                                 bool positive, const Context& context) {
  const auto scope = [](const ClaimBits& claim) { return claim.left | claim.right | claim.given; };
  NodeBits mentioned = scope(bits_of(goal));
  for (const Independence& premise : premises) mentioned |= scope(bits_of(premise));
  const auto count = static_cast<unsigned>(std::bit_width(mentioned));

  std::optional<Refutation> found;
  const auto try_round = [&](Family family, unsigned size, unsigned terms) {
    const unsigned cells = 1U << size;
    if (choose(count, size) * choose(cells - 1, terms) * cells > round_budget) return false;
    return any_choice(0, count, size, [&](NodeSpan variables) {
      context.check();
      SmallProblem problem(goal, premises, variables);
      const auto refutes = [&](NodeSpan chosen) { return problem.is_refuted_by(family, chosen); };
      if (!problem.is_worth_trying() || !any_choice(1, cells, terms, refutes)) return false;
      found = {{variables.begin(), variables.end()}, problem.weights()};
      return true;
    });
  };
  for (unsigned size = 2; size <= std::min(count, most_variables); ++size) {
    if (!positive && try_round(Family::equal, size, 0)) return found;
    for (const Family family :
         {Family::even, Family::cells, Family::mostly_even, Family::sum_of_biases, Family::heavy_cells}) {
      if (positive && (family == Family::even || family == Family::cells)) continue;
      const bool is_by_cell = family == Family::cells || family == Family::heavy_cells;
      for (unsigned terms = 1; terms <= (is_by_cell ? most_terms : size); ++terms) {
        if (try_round(family, size, terms)) return found;
      }
    }
  }
  return found;
}

}  // namespace bn
