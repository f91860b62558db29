#include "inference/sampling/moves.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>

#include "graph/node_sets.hpp"
#include "inference/sampling/forward.hpp"
#include "network/conditionals/table.hpp"
#include "network/conditionals/tabulation.hpp"
#include "support/kernel.hpp"

namespace bn::sampling {
namespace {

/// Stands for log 0 in a sum, so that a row that breaks fewer terms scores higher.
constexpr double penalty = -1e12;

BN_KERNEL void add_scores(const double* __restrict logs, double* __restrict out, std::size_t rows) noexcept {
  for (std::size_t row = 0; row < rows; ++row) out[row] += logs[row] > penalty ? logs[row] : penalty;
}

/// Turns each row's scores, which lie `rows` apart, into distances from the best of them.
BN_KERNEL void subtract_best(double* __restrict scores, std::size_t cells, double* __restrict best,
                             std::size_t rows) noexcept {
  std::copy_n(scores, rows, best);
  for (std::size_t first = rows; first < cells; first += rows) {
    for (std::size_t row = 0; row < rows; ++row)
      best[row] = scores[first + row] > best[row] ? scores[first + row] : best[row];
  }
  for (std::size_t first = 0; first < cells; first += rows) {
    for (std::size_t row = 0; row < rows; ++row) scores[first + row] -= best[row];
  }
}

BN_KERNEL void normalise(double* __restrict p, std::size_t cells, double* __restrict totals,
                         std::size_t rows) noexcept {
  std::fill_n(totals, rows, 0.0);
  for (std::size_t first = 0; first < cells; first += rows) {
    for (std::size_t row = 0; row < rows; ++row) totals[row] += p[first + row];
  }
  for (std::size_t first = 0; first < cells; first += rows) {
    for (std::size_t row = 0; row < rows; ++row) p[first + row] /= totals[row];
  }
}

/// The last possible setting that each row's level reaches. It uses the levels up.
BN_KERNEL void pick(const double* __restrict p, std::size_t settings, double* __restrict levels,
                    std::uint64_t* __restrict chosen, std::size_t rows) noexcept {
  for (std::size_t setting = 0; setting < settings; ++setting, p += rows) {
    for (std::size_t row = 0; row < rows; ++row) {
      const bool is_reached = levels[row] >= 0, is_possible = p[row] > 0;
      chosen[row] = is_reached && is_possible ? setting : chosen[row];
      levels[row] -= p[row];
    }
  }
}

std::size_t settings_of(const Move& move) {
  std::size_t count = 1;
  for (const Variable& variable : move.variables) count *= variable.domain->size();
  return count;
}

void settle_followers(const Move& move, Batch& chains, Random& random) {
  for (const Conditional* follower : move.followers) follower->sample(chains, random);
}

/// The logs of a move's terms, as its variables go through their settings. Most terms of a block read only
/// some of the variables, and are worked out once for each setting of those.
class TermLogs {
 public:
  TermLogs(const Move& move, std::size_t rows) : move_(move), rows_(rows) {
    const std::size_t settings = settings_of(move);
    std::size_t used = 1;  // the first place is for the terms that are never reused
    for (const Term* term : move.terms) {
      const bool reads_follower = std::ranges::any_of(move.followers, [&](const Conditional* follower) {
        return contains(term->nodes, follower->family().child.node);
      });
      std::size_t count = 1;
      for (const Variable& variable : move.variables) {
        const bool is_read = reads_follower || contains(term->nodes, variable.node);
        strides_.push_back(is_read ? count : 0);
        if (is_read) count *= variable.domain->size();
      }
      places_.push_back(count < settings ? std::exchange(used, used + count) : 0);
    }
    is_known_.resize(used);
    logs_ = std::make_unique_for_overwrite<double[]>(used * rows);
  }

  const double* of(std::size_t term, std::span<const State> setting, const Batch& chains) {
    const std::size_t* const strides = &strides_[term * setting.size()];
    const std::size_t place =
        places_[term] == 0 ? 0 : std::inner_product(setting.begin(), setting.end(), strides, places_[term]);
    double* const logs = &logs_[place * rows_];
    if (!is_known_[place]) move_.terms[term]->log_value(chains, {logs, rows_});
    is_known_[place] = place > 0;
    return logs;
  }

 private:
  const Move& move_;
  std::size_t rows_;
  std::vector<std::size_t> places_, strides_;  // by term; by term and variable
  std::vector<bool> is_known_;
  std::unique_ptr<double[]> logs_;
};

void choose_setting(const Move& move, Batch& chains, Random& random) {
  const std::size_t rows = chains.rows();
  const std::vector<double> p = move.probabilities(chains, random);
  std::vector<double> levels(rows);
  random.fill_uniform(levels);
  std::vector<std::uint64_t> chosen(rows);
  pick(p.data(), p.size() / rows, levels.data(), chosen.data(), rows);
  for (std::size_t i = move.variables.size(); i-- > 0;) {
    const auto size = static_cast<std::uint32_t>(move.variables[i].domain->size());
    const auto states = chains.states(move.variables[i].node);
    for (std::size_t row = 0; row < rows; ++row) {
      const auto setting = static_cast<std::uint32_t>(chosen[row]);
      states[row] = static_cast<State>(setting % size);
      chosen[row] = setting / size;
    }
  }
}

/// Slice sampling with stepping out and shrinkage (Neal, 2003), for all chains in step. A count n moves as a
/// real in [n, n + 1).
class Slice {
 public:
  Slice(const Move& move, Batch& chains, Random& random)
      : move_(move),
        chains_(chains),
        random_(random),
        column_(chains.reals(move.variables[0].node)),
        is_count_(move.variables[0].domain->kind() == Domain::Kind::count),
        start_(column_.begin(), column_.end()),
        level_(chains.rows()),
        scores_(chains.rows()),
        logs_(chains.rows()) {}

  void step() {
    const std::size_t rows = chains_.rows();
    std::vector<double> left(rows), right(rows), width(rows), steps_left(rows), steps_right(rows);
    // The parents fix the width, so it keeps the balance.
    move_.terms[0]->conditional->moments(chains_, left, width);
    evaluate(start_);
    for (std::size_t row = 0; row < rows; ++row) {
      level_[row] = scores_[row] + std::log(random_.uniform());
      if (is_count_) start_[row] += random_.uniform();
      width[row] =
          width_in_sds * (std::isfinite(width[row]) && width[row] > 0 ? width[row] : 1) + (is_count_ ? 2 : 0);
      left[row] = start_[row] - width[row] * random_.uniform();
      right[row] = left[row] + width[row];
      steps_left[row] = static_cast<double>(random_.below(most_steps + 1));
      steps_right[row] = most_steps - steps_left[row];
    }
    step_out(left, steps_left, width, -1);
    step_out(right, steps_right, width, 1);
    shrink(left, right);
  }

 private:
  static constexpr double width_in_sds = 5;
  static constexpr std::size_t most_steps = 7;

  /// Each try about halves the interval. A chain that runs out of tries stays where it is.
  static constexpr std::size_t most_tries = 100;

  double cell(double x) const { return is_count_ ? std::floor(x) : x; }

  /// The children see only values that the variable can take, since others may be bad arguments to them.
  void evaluate(std::span<const double> points) {
    std::ranges::transform(points, column_.begin(), [&](double x) { return cell(x); });
    move_.terms[0]->log_value(chains_, scores_);
    for (std::size_t row = 0; row < points.size(); ++row) {
      if (scores_[row] == log_of_zero) column_[row] = cell(start_[row]);
    }
    settle_followers(move_, chains_, random_);
    for (const Term* term : std::span(move_.terms).subspan(1)) {
      term->log_value(chains_, logs_);
      add_scores(logs_.data(), scores_.data(), logs_.size());
    }
  }

  void step_out(std::span<double> end, std::span<double> steps, std::span<const double> width,
                double direction) {
    while (std::ranges::max(steps) > 0) {
      evaluate(end);
      for (std::size_t row = 0; row < end.size(); ++row) {
        const bool is_inside = steps[row] > 0 && scores_[row] > level_[row];
        steps[row] = is_inside ? steps[row] - 1 : 0;
        if (is_inside) end[row] += direction * width[row];
      }
    }
  }

  void shrink(std::span<double> left, std::span<double> right) {
    std::vector<double> points = start_;
    std::vector<std::size_t> open(points.size());
    std::ranges::iota(open, 0);
    for (std::size_t tries = 0; tries < most_tries && !open.empty(); ++tries) {
      for (const std::size_t row : open)
        points[row] = left[row] + random_.uniform() * (right[row] - left[row]);
      evaluate(points);
      std::erase_if(open, [&](std::size_t row) { return scores_[row] > level_[row]; });
      for (const std::size_t row : open) (points[row] < start_[row] ? left : right)[row] = points[row];
    }
    for (const std::size_t row : open) points[row] = start_[row];
    std::ranges::transform(points, column_.begin(), [&](double x) { return cell(x); });
  }

  const Move& move_;
  Batch& chains_;
  Random& random_;
  std::span<double> column_;
  bool is_count_;
  std::vector<double> start_, level_, scores_, logs_;
};

Nodes nodes_read(const Move& move) {
  Nodes nodes;
  for (const Term* term : move.terms) nodes.append_range(term->nodes);
  for (const Conditional* follower : move.followers) nodes.append_range(follower->family().nodes());
  return sorted_set(std::move(nodes));
}

}  // namespace

void Move::apply(Batch& chains, Random& random) const {
  if (table) {
    table->sample(chains, random);
  } else if (variables[0].domain->is_discrete()) {
    choose_setting(*this, chains, random);
  } else {
    Slice(*this, chains, random).step();
  }
  settle_followers(*this, chains, random);
}

std::vector<double> Move::probabilities(Batch& chains, Random& random) const {
  const std::size_t rows = chains.rows();
  std::vector<double> p(settings_of(*this) * rows), scratch(rows);
  std::vector<State> setting(variables.size());
  TermLogs logs(*this, rows);
  for (std::size_t first = 0; first < p.size(); first += rows, next_setting(setting, variables)) {
    // A variable has changed only if all after it have started again.
    for (std::size_t i = setting.size(); i-- > 0;) {
      std::ranges::fill(chains.states(variables[i].node), setting[i]);
      if (setting[i] > 0) break;
    }
    settle_followers(*this, chains, random);
    for (std::size_t term = 0; term < terms.size(); ++term)
      add_scores(logs.of(term, setting, chains), &p[first], rows);
  }
  subtract_best(p.data(), p.size(), scratch.data(), rows);
  exponentiate(p, 0);
  normalise(p.data(), p.size(), scratch.data(), rows);
  return p;
}

Nodes Move::blanket(const Posterior& posterior) const {
  Nodes changed;
  for (const Variable& variable : variables) changed.push_back(variable.node);
  for (const Conditional* follower : followers) changed.push_back(follower->family().child.node);
  return without(posterior.hidden_among(nodes_read(*this)), changed);
}

ConditionalPtr Move::tabulate(const Posterior& posterior) const {
  const Nodes parents = blanket(posterior);
  Batch settings = posterior.every_setting(parents, nodes_read(*this));
  Random unused(default_seed);  // the followers are deterministic
  return make_table(posterior.network().family(variables[0].node, parents),
                    cells_by_setting(probabilities(settings, unused), variables[0].domain->size()));
}

}  // namespace bn::sampling
