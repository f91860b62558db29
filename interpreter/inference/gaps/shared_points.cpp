#include "inference/gaps/shared_points.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/node_sets.hpp"
#include "inference/continuous/blocks.hpp"
#include "inference/continuous/normal.hpp"
#include "support/error.hpp"
#include "support/kernel.hpp"

namespace bn::gaps {
namespace {

/// In normal scores. The prior has a few parts in a billion outside.
constexpr double radius = 6.2;

/// A tile whose best point is this far below the row's best, in nats, has no share.
constexpr double least_log_share = -30;

constexpr std::size_t tile = SharedPoints::tile;
static_assert(tile == dense_lanes, "bounds are laid out in whole tiles by dense_width()");

/// Where a row's terms start within a tile's.
struct RowTerms {
  std::vector<std::size_t> logs;
  std::vector<std::pair<std::size_t, double>> normals;  // the mean's, with the row's value
};

BN_KERNEL void add_logs(const double* terms, const RowTerms& row, double* __restrict out) noexcept {
  std::array<double, tile> sums{};
  for (const std::size_t first : row.logs) {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < tile; ++i) sums[i] += terms[first + i];
  }
  for (std::size_t i = 0; i < tile; ++i) out[i] = sums[i];
}

BN_KERNEL void subtract_squares(const double* terms, const RowTerms& row, double* __restrict out) noexcept {
  for (const auto& normal : row.normals) {
    const std::size_t first = normal.first;
    const double value = normal.second;  // clang cannot use a structured binding in an OpenMP loop
    const double* const means = terms + first;
#pragma omp simd
    for (std::size_t i = 0; i < tile; ++i) {
      const double score = (value - means[i]) * means[tile + i];
      out[i] -= 0.5 * score * score;
    }
  }
}

/// By halves, so that the comparisons do not wait for each other.
double greatest_in_tile(const double* values) {
  std::array<double, tile / 2> greater;
  for (std::size_t i = 0; i < tile / 2; ++i) greater[i] = std::max(values[i], values[tile / 2 + i]);
  for (std::size_t i = 0; i < tile / 4; ++i) greater[i] = std::max(greater[i], greater[tile / 4 + i]);
  return std::max(std::max(greater[0], greater[1]), std::max(greater[2], greater[3]));
}

/// Turns log weights, of which `top` is the greatest, into shares.
void find_shares(SharedPoints::Weighed& row, double top) {
  for (double& share : row.shares) share -= top;
  exp_each(row.shares.data(), row.shares.size());
  const double total = std::reduce(row.shares.begin(), row.shares.end());
  for (double& share : row.shares) share *= 1 / total;
  row.log_likelihood = top + std::log(total);
}

}  // namespace

SharedPoints::SharedPoints(const Question& question, const Decoder& decoder, std::size_t count)
    : question_(question), decoder_(decoder), points_(question.network.variables(decoder.latent), count) {}

SharedPoints SharedPoints::grid(const Question& question, const Decoder& decoder, std::size_t steps) {
  const Network& network = question.network;
  const bool is_plane = count_random(network, decoder.latent) == 2;
  SharedPoints made(question, decoder, 0);
  std::vector<double> scores, step_levels;
  for (std::size_t step = 0; step < steps; ++step) {
    scores.push_back(radius * (static_cast<double>(2 * step + 1) / static_cast<double>(steps) - 1));
    step_levels.push_back(std::exp(log_normal_mass(-infinity, scores.back())));
  }
  std::array<std::vector<double>, 2> levels;
  const auto square_at = [&](std::size_t i, std::size_t j) {
    return scores[i] * scores[i] + (is_plane ? scores[j] * scores[j] : 0);
  };
  const std::size_t wide = is_plane ? 4 : 1, tall = tile / wide;
  for (std::size_t top = 0; top < steps; top += tall) {
    for (std::size_t left = 0; left < (is_plane ? steps : 1); left += wide) {
      const double nearest =
          square_at(2 * top < steps ? top + tall - 1 : top, 2 * left < steps ? left + wide - 1 : left);
      for (std::size_t point = 0; point < tile && nearest <= radius * radius; ++point) {
        const std::size_t i = top + point / wide, j = left + point % wide;
        levels[0].push_back(step_levels[i]);
        levels[1].push_back(step_levels[j]);
        made.log_prior_.push_back(-0.5 * square_at(i, j));
        made.coarse_weights_.push_back(i % 2 + j % 2 > 0 ? 0 : is_plane ? 4 : 2);
        made.rim_weights_.push_back(std::sqrt(square_at(i, j)) > radius - 0.4 ? 1 : 0);
      }
    }
  }
  to_shares(made.log_prior_);
  for (double& weight : made.log_prior_) weight = std::log(weight);
  made.points_.resize(made.log_prior_.size());
  std::vector<double> sd(made.points_.rows());
  auto axis = levels.begin();
  for (const Node node : decoder.latent) {
    const Conditional& conditional = *network.conditional(node);
    if (conditional.is_deterministic()) {
      conditional.moments(made.points_, made.points_.reals(node), sd);
    } else {
      conditional.quantile(made.points_, *axis++, made.points_.reals(node));
    }
  }
  made.tabulate();
  return made;
}

SharedPoints SharedPoints::sample(const Question& question, const Decoder& decoder, std::size_t count) {
  SharedPoints made(question, decoder, count);
  made.log_prior_.assign(count, -std::log(static_cast<double>(count)));
  Random random(question.seed, decoder.latent[0]);
  for (const Node node : decoder.latent) question.network.conditional(node)->sample(made.points_, random);
  made.tabulate();
  return made;
}

void SharedPoints::tabulate() {
  const Network& network = question_.network;
  const std::size_t count = points_.rows();
  first_terms_ = {1};
  for (const Node node : decoder_.outputs)
    first_terms_.push_back(first_terms_.back() +
                           (network.domain(node).is_discrete() ? network.domain(node).size() : 3));
  const std::size_t terms = first_terms_.back();
  question_.context.require_memory(32 * static_cast<double>(terms) * static_cast<double>(count),
                                   "the decoder's outputs on a grid");
  terms_.resize(terms * count);
  bounds_.resize(terms * dense_width(count / tile));
  store(0, log_prior_);
  posteriors_.resize(decoder_.outputs.size());
  parallel_for(question_.context, decoder_.outputs.size(), [&](std::size_t index, std::size_t) {
    const Node node = decoder_.outputs[index];
    std::vector<double> values = posteriors_[index] = given_parents(*network.conditional(node), points_);
    if (network.domain(node).is_discrete()) {
      log_each(values.data(), values.size());
      return store(first_terms_[index], values);
    }
    std::vector<double> peaks;
    for (double& sd : std::span(values).last(count)) {
      if (sd == 0) throw Unsuitable("an output has no noise");
      peaks.push_back(sd = 1 / sd);
    }
    log_each(peaks.data(), count);
    for (double& peak : peaks) peak -= log_root_two_pi;
    store(first_terms_[index], peaks);
    store(first_terms_[index] + 1, values);
  });
}

// The values are those of one or more terms, each at all points.
void SharedPoints::store(std::size_t term, std::span<const double> values) {
  const std::size_t terms = first_terms_.back(), tiles = points_.rows() / tile;
  for (const double* next = values.data(); next < values.data() + values.size(); ++term) {
    for (std::size_t at = 0; at < tiles; ++at, next += tile) {
      std::copy_n(next, tile, &terms_[(at * terms + term) * tile]);
      bounds_[(at / tile * terms + term) * tile + at % tile] = greatest_in_tile(next);
    }
  }
}

// The sum of a tile's bounds is at least the log weight of each of its points, so it can rule them all out.
std::vector<SharedPoints::Weighed> SharedPoints::weigh(Rows rows) const {
  std::vector<RowTerms> row_terms(rows.size(), {{0}});
  for (std::size_t index = 0; index < decoder_.outputs.size(); ++index) {
    const Node node = decoder_.outputs[index];
    const bool is_discrete = question_.network.domain(node).is_discrete();
    for (std::size_t i = 0; i < rows.size() && question_.rows.has(node); ++i) {
      const double value = question_.rows.value(node, rows[i]);
      if (std::isnan(value)) continue;
      row_terms[i].logs.push_back(
          (first_terms_[index] + (is_discrete ? static_cast<std::size_t>(value) : 0)) * tile);
      if (!is_discrete) row_terms[i].normals.emplace_back((first_terms_[index] + 1) * tile, value);
    }
  }
  const std::size_t tiles = points_.rows() / tile, width = dense_width(tiles),
                    step = first_terms_.back() * tile;
  std::vector<double> bounds(rows.size() * width);
  for (std::size_t first = 0; first < tiles; first += tile) {
    for (std::size_t i = 0; i < rows.size(); ++i)
      add_logs(&bounds_[first / tile * step], row_terms[i], &bounds[i * width + first]);
  }
  std::array<double, tile> logs;
  const auto find_logs = [&](std::size_t i, std::size_t at) {
    add_logs(&terms_[at * step], row_terms[i], logs.data());
    if (!row_terms[i].normals.empty()) subtract_squares(&terms_[at * step], row_terms[i], logs.data());
    return greatest_in_tile(logs.data());
  };
  std::vector<double> tops;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto own = std::span(bounds).subspan(i * width, tiles);
    tops.push_back(find_logs(i, static_cast<std::size_t>(std::ranges::max_element(own) - own.begin())));
  }

  // A tile's terms stay in the cache while all the rows use them.
  std::vector<Weighed> weighed(rows.size());
  for (std::size_t at = 0; at < tiles; ++at) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (bounds[i * width + at] < tops[i] + least_log_share) continue;
      const double greatest = find_logs(i, at);
      if (greatest < tops[i] + least_log_share || greatest == -infinity) continue;
      tops[i] = std::max(tops[i], greatest);
      weighed[i].tiles.push_back(at * tile);
      weighed[i].shares.append_range(logs);
    }
  }
  for (std::size_t i = 0; i < rows.size(); ++i) find_shares(weighed[i], tops[i]);
  return weighed;
}

std::vector<double> SharedPoints::all_shares(const Weighed& row) const {
  std::vector<double> shares(points_.rows());
  for (std::size_t i = 0; i < row.tiles.size(); ++i)
    std::copy_n(&row.shares[i * tile], tile, &shares[row.tiles[i]]);
  return shares;
}

double SharedPoints::error(const Weighed& row) const {
  double coarse = 0, at_rim = 0;
  for (std::size_t i = 0; i < row.tiles.size(); ++i) {
    const double* const shares = &row.shares[i * tile];
    coarse += std::transform_reduce(shares, shares + tile, &coarse_weights_[row.tiles[i]], 0.0);
    at_rim += std::transform_reduce(shares, shares + tile, &rim_weights_[row.tiles[i]], 0.0);
  }
  return std::abs(coarse - 1) + at_rim;
}

}  // namespace bn::gaps
