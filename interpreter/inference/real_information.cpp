#include "inference/real_information.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "graph/node_sets.hpp"
#include "inference/batches.hpp"
#include "inference/continuous/gaussian_block.hpp"
#include "inference/continuous/reduction.hpp"
#include "inference/exact/possibility.hpp"
#include "inference/rows.hpp"
#include "support/error.hpp"

namespace bn {
namespace {

/// Samples by default: fewer where each needs an integral.
constexpr std::size_t exact_samples = 100'000, integrated_samples = 4000, samples_per_block = 250;

/// Rounding can make independent Gaussians seem to share this many bits.
constexpr double rounding_bits = 1e-14;

/// The sets without the observed variables, and x and y without the given ones.
struct Sets {
  Sets(const Query& query, NodeSpan all_x, NodeSpan all_y, NodeSpan all_given) {
    for (const Observation& observation : query.evidence.values) observed.push_back(observation.node);
    given = sorted_set(without(all_given, observed));
    x = sorted_set(without(all_x, joined(given, observed)));
    y = sorted_set(without(all_y, joined(given, observed)));
  }
  Nodes all() const { return sorted_set(joined(given, joined(x, y))); }

  Nodes observed, given, x, y;
};

/// A Gaussian's variables as vectors, whose inner products are their covariances.
class Geometry {
 public:
  Geometry(Nodes nodes, std::vector<double> root) : nodes_(std::move(nodes)), root_(std::move(root)) {}

  /// The sd of each of `nodes`, given `known` and those before it.
  std::vector<double> sds(NodeSpan nodes, NodeSpan known) const {
    std::vector<std::vector<double>> basis;
    std::vector<double> found;
    for (const Node node : joined(common(known, nodes_), nodes)) {
      const auto start =
          root_.begin() + (std::ranges::find(nodes_, node) - nodes_.begin()) * std::ssize(nodes_);
      std::vector<double> rest(start, start + std::ssize(nodes_));
      const double whole = length(rest);
      // Gram-Schmidt needs a second pass to be accurate.
      for (std::size_t step = 0; step < 2 * basis.size(); ++step) {
        const std::vector<double>& unit = basis[step % basis.size()];
        const double along = std::inner_product(rest.begin(), rest.end(), unit.begin(), 0.0);
        for (std::size_t i = 0; i < rest.size(); ++i) rest[i] -= along * unit[i];
      }
      found.push_back(length(rest) > 1e-13 * whole ? length(rest) : 0);
      if (found.back() == 0) continue;
      for (double& entry : rest) entry /= found.back();
      basis.push_back(std::move(rest));
    }
    return {found.end() - std::ssize(nodes), found.end()};
  }

 private:
  Nodes nodes_;
  std::vector<double> root_;
};

struct Average {
  double mean = 0, largest = -infinity;
};

/// Of a measure of the Gaussian in each possible setting of the given discrete variables.
Average over_gaussians(const Query& query, const Sets& sets,
                       const std::function<double(const Geometry&)>& measure) {
  const Network& network = query.network;
  const auto refusal = [&] {
    return Unsuitable(
        fmt::format("there is no closed form, since the distribution of {} is not a single Gaussian",
                    names_text(network, sorted_set(joined(sets.x, sets.y)))));
  };
  Nodes reals = sets.all();
  std::erase_if(reals, [&](Node node) { return network.domain(node).is_discrete(); });
  if (!without(joined(sets.x, sets.y), reals).empty()) throw refusal();
  std::vector<Expression> variables;
  for (const Node node : reals) variables.push_back(Expression::variable(network.variable(node)));
  // Watching their sum brings them all into one block.
  const Reduction reduction(query, bearing_families(query, sets.all(), false),
                            {{Expression::apply("sum", {Expression::stack(variables)})}});
  exact::require_weight(query, reduction.total());
  const Reduction::Parts parts = reduction.parts(0);
  if (!without(parts.block.switches, sets.given).empty()) throw refusal();
  const GaussianBlock gaussian(network, parts.block, query.context);
  GaussianPosterior posterior(gaussian.plan(), query.context);
  Average average;
  for (std::size_t setting = 0; setting < parts.weights.size(); ++setting) {
    if (parts.weights[setting] == 0) continue;
    query.context.check();
    posterior.solve(
        gaussian.equations(network, block_cases(network, reduction.observed(), parts.block, setting, 1)));
    const double value = measure({reals, gaussian.covariance_root(posterior, reals)});
    average = {average.mean + parts.weights[setting] * value, std::max(average.largest, value)};
  }
  return average;
}

Average gaussian_information(const Query& query, const Sets& sets) {
  if (sets.x.empty() || sets.y.empty()) return {0, 0};
  return over_gaussians(query, sets, [&](const Geometry& geometry) {
    const std::vector<double> before = geometry.sds(sets.x, sets.given);
    const std::vector<double> after = geometry.sds(sets.x, joined(sets.given, sets.y));
    double bits = 0;
    for (std::size_t i = 0; i < before.size(); ++i)
      bits += before[i] > 0 ? std::log2(before[i] / after[i]) : 0;
    return bits > rounding_bits * static_cast<double>(before.size()) ? bits : 0;
  });
}

void require_densities(const Query& query, const Sets& sets) {
  if (!query.evidence.conditions.empty() || !query.evidence.likelihoods.empty()) {
    throw Unsuitable(
        "the information in real variables can be estimated only given values, not conditions or "
        "likelihoods");
  }
  for (const Node node : sets.all()) {
    if (query.network.domain(node).kind() == Domain::Kind::real &&
        query.network.usable_conditional(node).is_deterministic()) {
      throw Unsuitable(fmt::format("this needs the density of {}, which its parents fix",
                                   names_text(query.network, {&node, 1})));
    }
  }
}

/// log P(some variables' values, evidence) for rows of samples. Each distinct row is worked out once.
class Scorer {
 public:
  Scorer(const Query& query, NodeSpan nodes)
      : network_(query.network),
        columns_(network_.variables(nodes), 0),
        solver_(make_row_solver(query.context)) {}

  std::vector<double> score(const Batch& samples) {
    std::vector<double*> places;
    std::vector<std::size_t> new_rows;
    if (known_.size() > most_remembered) known_.clear();
    for (std::size_t row = 0; row < samples.rows(); ++row) {
      std::vector<double> values;
      for (const Node node : columns_.nodes()) values.push_back(samples.value(node, row));
      const auto [entry, is_new] = known_.try_emplace(std::move(values));
      places.push_back(&entry->second);
      if (is_new) new_rows.push_back(row);
    }
    columns_.resize(new_rows.size());
    gather(samples, new_rows, columns_.nodes(), network_, columns_);
    std::vector<double> logs(new_rows.size());
    if (!logs.empty() && !columns_.nodes().empty()) solver_->score(network_, columns_, logs);
    if (solver_->how().method > Method::quadrature) {
      throw Unsuitable(fmt::format("the density of {} has neither a closed form nor a short integral",
                                   names_text(network_, columns_.nodes())));
    }
    for (std::size_t i = 0; i < logs.size(); ++i) *places[new_rows[i]] = logs[i];
    logs.clear();
    for (const double* place : places) logs.push_back(*place);
    return logs;
  }

  bool is_exact() const { return solver_->how().method == Method::exact; }

 private:
  static constexpr std::size_t most_remembered = 1000;

  const Network& network_;
  Batch columns_;
  std::unique_ptr<RowSolver> solver_;
  std::map<std::vector<double>, double> known_;
};

/// The mean over posterior samples of a signed sum of log2 P(set, evidence).
Estimate sampled_mean(Solver& solver, const Query& query, const Sets& sets,
                      const std::vector<std::pair<double, Nodes>>& terms) {
  require_densities(query, sets);
  const Network& network = query.network;
  Query drawing = query;
  if (query.method == Method::quadrature) drawing.method = Method::automatic;
  const Sampler sampler = solver.sampler(drawing);
  std::vector<Scorer> scorers;
  for (const auto& term : terms) scorers.emplace_back(query, joined(term.second, sets.observed));
  Batch all(network.variables(), samples_per_block);
  Mixture scores;
  std::size_t drawn = 0;
  for (std::size_t wanted = query.samples > 0 ? query.samples : exact_samples; drawn < wanted;
       drawn += all.rows()) {
    sampler.draw(all, drawn / samples_per_block);
    std::vector<double> bits(all.rows());
    for (std::size_t term = 0; term < terms.size(); ++term) {
      const std::vector<double> logs = scorers[term].score(all);
      for (std::size_t row = 0; row < bits.size(); ++row)
        bits[row] += terms[term].first * logs[row] * std::numbers::log2e;
      if (!scorers[term].is_exact() && query.samples == 0) wanted = integrated_samples;
    }
    query.context.progress("sampling", static_cast<double>(drawn) / static_cast<double>(wanted));
    for (const double score : bits) scores.add(1, {score});
  }
  Provenance how{std::max(Method::weighting, sampler.how.method), drawn, static_cast<double>(drawn),
                 "with no closed form, this is the mean log density of samples"};
  if (sampler.how.effective_samples > 0)
    how.effective_samples = std::min(how.effective_samples, sampler.how.effective_samples);
  return {scores.spread().mean, std::sqrt(scores.spread().variance / how.effective_samples), false, how};
}

}  // namespace

Estimate real_entropy(Solver& solver, const Query& query, NodeSpan x, NodeSpan given) {
  const Sets sets(query, x, {}, given);
  if (sets.x.empty()) return {};
  try {
    return {over_gaussians(query, sets, [&](const Geometry& geometry) {
              double bits = 0;
              for (const double sd : geometry.sds(sets.x, sets.given))
                bits += (std::log(sd) + log_root_two_pi + 0.5) * std::numbers::log2e;
              return bits;
            }).mean};
  } catch (const Unsuitable&) {
    if (query.method == Method::exact) throw;
  }
  return sampled_mean(solver, query, sets, {{-1, sets.all()}, {1, sets.given}});
}

Estimate real_mutual_information(Solver& solver, const Query& query, NodeSpan x, NodeSpan y, NodeSpan given) {
  const Sets sets(query, x, y, given);
  try {
    return {gaussian_information(query, sets).mean};
  } catch (const Unsuitable&) {
    if (query.method == Method::exact) throw;
  }
  for (const Node node : common(sets.x, sets.y)) {
    if (query.network.domain(node).kind() == Domain::Kind::real) {
      throw Unsuitable(fmt::format("{} is on both sides, and holds infinite information about itself",
                                   names_text(query.network, {&node, 1})));
    }
  }
  Estimate estimate = sampled_mean(
      solver, query, sets,
      {{1, sets.all()}, {1, sets.given}, {-1, joined(sets.x, sets.given)}, {-1, joined(sets.y, sets.given)}});
  estimate.value = std::max(0.0, estimate.value);
  return estimate;
}

Dependence real_dependence(const Query& query, NodeSpan x, NodeSpan y, NodeSpan given) {
  const Average bits = gaussian_information(query, Sets(query, x, y, given));
  return {bits.largest == 0, bits.mean};
}

}  // namespace bn
