// Penalised logistic regression: L-BFGS, whitened by the Hessian of a sample of the rows.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "learning/estimators/design.hpp"
#include "learning/estimators/job.hpp"
#include "learning/estimators/minimise.hpp"
#include "network/conditionals/perceptron.hpp"
#include "support/dense.hpp"

namespace bn {
namespace {

constexpr std::size_t block_rows = 1024;
constexpr std::size_t most_shares = 8;

// The Hessian of more inputs takes seconds to factorise.
constexpr std::size_t most_whitened_inputs = 2500;

// A state that no row has would send its bias to minus infinity, so it gets this much of a row.
constexpr double imagined_weight = 0.5;

/// The weighted second moments of rows whose first input is 1: a lower triangle, or only its diagonal.
struct Moments {
  Moments(std::size_t size, bool is_full) : sums(size), cells(is_full ? size * size : size) {}

  /// Most inputs are often 0, so the triangle is gathered row by row for the others.
  void add(std::span<const double> inputs, double weight) {
    for (std::size_t i = 0; i < sums.size(); ++i) {
      if (inputs[i] == 0) continue;
      sums[i] += weight * inputs[i];
      add_scaled(inputs.data(), weight * inputs[i], &cells[i * sums.size()], i + 1);
    }
  }

  /// The moments with the means taken from the later inputs, and with these amounts added to the diagonal.
  std::vector<double> centred(std::span<const double> means, double first_ridge, double later_ridge) && {
    const bool is_full = cells.size() > sums.size();
    const auto mean = [&](std::size_t i) { return i == 0 ? 0 : means[i - 1]; };
    for (std::size_t i = 0; i < sums.size(); ++i) {
      for (std::size_t j = is_full ? 0 : i; j <= i; ++j) {
        double& cell = cells[is_full ? i * sums.size() + j : i];
        cell += (sums[0] * mean(i) - sums[i]) * mean(j) - mean(i) * sums[j];
        if (i == j) cell = std::max(cell, 0.0) + (i == 0 ? first_ridge : later_ridge);
      }
    }
    return std::move(cells);
  }

  std::vector<double> sums, cells;
};

/// x has a block for each output: the logit at the mean input, then the weights of the stored inputs.
class Regression {
 public:
  Regression(const Job& job, double l2, Scales scales, const Context& context)
      : design_(job.conditional->family(), job.rows, job.all_rows, scales, context),
        context_(context),
        states_(job.conditional->family().child.domain->size()),
        outputs_(output_count(*job.conditional->family().child.domain)),
        block_(design_.inputs() + 1),
        l2_(l2),
        totals_(states_),
        means_(design_.inputs()) {
    for (std::size_t row = 0; row < design_.rows(); ++row)
      totals_[design_.targets[row]] += design_.weights[row];
    weight_ = std::reduce(totals_.begin(), totals_.end());
    design_.find_moments(design_.weights, means_.data());
    for (double& mean : means_) mean /= weight_;
  }

  std::size_t block() const { return block_; }
  double mean_weight() const { return weight_ / static_cast<double>(design_.rows()); }

  /// Costs, in about the cycles that they take.
  double pass_cost() const {
    return static_cast<double>(design_.rows() * outputs_ * (3 * design_.row_cost() + 25));
  }
  double hessian_cost() const {
    const double active =
        1 + std::reduce(means_.begin(), means_.end()) + static_cast<double>(design_.real_inputs());
    const auto size = static_cast<double>(block_);
    return block_ > most_whitened_inputs
               ? 0
               : size * (static_cast<double>(sample_rows()) * (2 + active / 4) + size * size / 8);
  }

  /// The best point without weights.
  std::vector<double> flat_start() const {
    std::vector<double> x(outputs_ * block_);
    const auto log_total = [&](std::size_t state) {
      return std::log(totals_[state] > 0 ? totals_[state] : imagined_weight);
    };
    for (std::size_t k = 0; k < outputs_; ++k)
      x[k * block_] = states_ == 2 ? log_total(1) - log_total(0) : log_total(k);
    return centred(std::move(x));
  }

  std::vector<double> from_raw(std::span<const double> biases, std::span<const double> weights) const {
    std::vector<double> x;
    for (std::size_t k = 0; k < outputs_; ++k) {
      x.push_back(biases[k]);
      for (std::size_t i = 0; i < design_.inputs(); ++i) {
        const double weight = weights[k * design_.inputs() + i];
        x[k * block_] += weight * raw_mean(i);
        x.push_back(weight * design_.spreads[i].sd);
      }
    }
    return centred(std::move(x));
  }

  void to_raw(std::span<const double> x, std::vector<double>& biases, std::vector<double>& weights) const {
    for (std::size_t k = 0; k < outputs_; ++k) {
      biases.push_back(x[k * block_]);
      for (std::size_t i = 0; i < design_.inputs(); ++i) {
        weights.push_back(x[k * block_ + 1 + i] / design_.spreads[i].sd);
        biases.back() -= weights.back() * raw_mean(i);
      }
    }
  }

  /// Adds its gradient too.
  double penalty(std::span<const double> x, std::span<double> gradient) const {
    double total = 0;
    for (std::size_t k = 0; k < outputs_; ++k) {
      const auto weights = x.subspan(k * block_ + 1, block_ - 1);
      total += l2_ * std::transform_reduce(weights.begin(), weights.end(), weights.begin(), 0.0) / 2;
      add_scaled(weights.data(), l2_, gradient.data() + k * block_ + 1, weights.size());
    }
    for (std::size_t state = 0; l2_ > 0 && state < states_; ++state) {
      if (totals_[state] > 0) continue;
      std::vector<double> logits(outputs_ * dense_lanes);
      for (std::size_t k = 0; k < outputs_; ++k) logits[k * dense_lanes] = x[k * block_];
      const std::array<State, dense_lanes> targets = {static_cast<State>(state)};
      const std::array<double, dense_lanes> weights = {imagined_weight};
      total -= class_derivatives(logits.data(), states_, targets.data(), weights.data(), dense_lanes);
      for (std::size_t k = 0; k < outputs_; ++k) gradient[k * block_] -= logits[k * dense_lanes];
    }
    return total;
  }

  /// The penalty less the log-likelihood.
  double cost(std::span<const double> x, std::span<double> gradient) const {
    const std::vector<double> tables = tables_of(x);
    const std::size_t blocks = (design_.rows() + block_rows - 1) / block_rows;
    const std::size_t shares = std::clamp<std::size_t>(blocks / 8, 1, most_shares);
    std::vector<std::vector<double>> sums(shares);
    parallel_for(context_, shares, [&](std::size_t share, std::size_t) {
      sums[share] = pass(tables, blocks * share / shares * block_rows,
                         std::min(design_.rows(), blocks * (share + 1) / shares * block_rows));
    });
    for (std::size_t share = 1; share < shares; ++share)
      std::ranges::transform(sums[0], sums[share], sums[0].begin(), std::plus());
    for (std::size_t k = 0; k < outputs_; ++k) {
      double* const table = &sums[0][2 * k * table_step()];
      double* const own = &gradient[k * block_];
      design_.from_table(table + 1, own + 1);
      own[0] = -table[0];
      for (std::size_t i = 0; i < design_.inputs(); ++i) own[1 + i] = table[0] * means_[i] - own[1 + i];
    }
    return penalty(x, gradient) - sums[0].back();
  }

  /// The Hessian, averaged over the outputs: its diagonal, or all of it from rows that are sampled in
  /// proportion to their curvature.
  std::vector<double> curvature(std::span<const double> x, bool only_diagonal) const {
    const std::vector<double> curvatures = row_curvatures(x);
    const double total = std::reduce(curvatures.begin(), curvatures.end());
    const double least = 1e-12 * weight_;
    Moments moments(block_, !only_diagonal && block_ <= most_whitened_inputs);
    if (moments.cells.size() == block_) {
      moments.sums[0] = moments.cells[0] = total;
      design_.find_moments(curvatures, moments.sums.data() + 1, moments.cells.data() + 1);
      return std::move(moments).centred(means_, least, least + l2_);
    }
    const double quantum = design_.rows() > sample_rows() ? total / static_cast<double>(sample_rows()) : 0;
    std::vector<double> inputs(block_, 1);
    double owed = 0;
    for (std::size_t row = 0; row < curvatures.size(); ++row) {
      const bool is_light = curvatures[row] < quantum;
      if (curvatures[row] == 0 || (is_light && (owed += curvatures[row]) < quantum)) continue;
      if (is_light) owed -= quantum;
      context_.check();
      design_.read_row(row, inputs.data() + 1);
      moments.add(inputs, is_light ? quantum : curvatures[row]);
    }
    // An input that the sample missed may be in the other rows, so each gets a little of a sampled row more.
    return std::move(moments).centred(means_, least, least + quantum / 4 + l2_);
  }

 private:
  double raw_mean(std::size_t i) const { return design_.spreads[i].mean + means_[i] * design_.spreads[i].sd; }
  std::size_t table_step() const { return design_.table_size() + 1; }

  /// Enough rows to estimate the Hessian, and more while it costs only a few passes.
  std::size_t sample_rows() const {
    return std::min(design_.rows(),
                    std::max({2 * block_, std::size_t{512}, 2 * design_.rows() / (block_ + 20)}));
  }

  /// Softmax ignores what its outputs have in common, and the penalty is least without it.
  std::vector<double> centred(std::vector<double> x) const {
    for (std::size_t i = 0; outputs_ > 1 && i < block_; ++i) {
      double sum = 0;
      for (std::size_t k = 0; k < outputs_; ++k) sum += x[k * block_ + i];
      for (std::size_t k = 0; k < outputs_; ++k) x[k * block_ + i] -= sum / static_cast<double>(outputs_);
    }
    return x;
  }

  /// For each output, its logit at inputs of 0 and then its table.
  std::vector<double> tables_of(std::span<const double> x) const {
    std::vector<double> tables(outputs_ * table_step());
    for (std::size_t k = 0; k < outputs_; ++k) {
      const double* own = &x[k * block_];
      tables[k * table_step()] = own[0] - std::transform_reduce(means_.begin(), means_.end(), own + 1, 0.0);
      design_.to_table(own + 1, tables.data() + k * table_step() + 1);
    }
    return tables;
  }

  void find_logits(std::span<const double> tables, std::size_t first, std::size_t count,
                   double* logits) const {
    for (std::size_t k = 0; k < outputs_; ++k) {
      std::fill_n(logits + k * count, count, tables[k * table_step()]);
      design_.add_products(tables.data() + k * table_step() + 1, first, count, logits + k * count);
    }
  }

  /// Each row's weight times p (1 - p), averaged over the states.
  std::vector<double> row_curvatures(std::span<const double> x) const {
    const std::vector<double> tables = tables_of(x);
    std::vector<double> curvatures(design_.rows()), p(states_ * std::min(block_rows, design_.rows()));
    for (std::size_t first = 0; first < design_.rows(); first += block_rows) {
      const std::size_t count = std::min(block_rows, design_.rows() - first);
      find_logits(tables, first, count, p.data());
      logits_to_probabilities(p.data(), states_, count);
      for (const double* state = p.data(); state < p.data() + states_ * count; state += count) {
        for (std::size_t row = 0; row < count; ++row)
          curvatures[first + row] += state[row] * (1 - state[row]);
      }
    }
    for (std::size_t row = 0; row < curvatures.size(); ++row)
      curvatures[row] *= design_.weights[row] / static_cast<double>(states_);
    return curvatures;
  }

  /// The log-likelihood's derivatives by the tables, and last the log-likelihood itself.
  std::vector<double> pass(std::span<const double> tables, std::size_t first, std::size_t end) const {
    std::vector<double> sums(2 * tables.size() + 1), logits(outputs_ * std::min(block_rows, end - first));
    for (; first < end; first += block_rows) {
      const std::size_t count = std::min(block_rows, end - first);
      find_logits(tables, first, count, logits.data());
      sums.back() +=
          class_derivatives(logits.data(), states_, &design_.targets[first], &design_.weights[first], count);
      for (std::size_t k = 0; k < outputs_; ++k) {
        const double* slopes = &logits[k * count];
        sums[2 * k * table_step()] += std::reduce(slopes, slopes + count);
        design_.add_rows(slopes, first, count, &sums[2 * k * table_step() + 1]);
      }
    }
    return sums;
  }

  Design design_;
  const Context& context_;
  std::size_t states_, outputs_, block_;
  double l2_;
  std::vector<double> totals_;  // the weight of each state's rows
  std::vector<double> means_;   // of the stored inputs
  double weight_;
};

}  // namespace

Outcome fit_logistic(const Job& job, const EstimateOptions& options, const Context& context) {
  const double l2 = options.l2.value_or(usual_l2);
  const Regression regression(job, l2, options.scales, context);
  const std::vector<ParameterPtr>& blocks = job.conditional->parameters();
  std::vector<double> x = options.refine && job.conditional->has_numbers()
                              ? regression.from_raw(blocks[0]->values, blocks[1]->values)
                              : regression.flat_start();

  const double hessian_passes = regression.hessian_cost() / regression.pass_cost();
  std::vector<double> gradient(x.size());
  double passes = 0;
  // A penalty bounds the condition, so a dear Hessian is put off until as much has gone into doing without.
  const auto defers_hessian = [&] {
    return l2 >= usual_l2 && hessian_passes > 15 && passes < 3 * hessian_passes;
  };
  const Minimand minimand{
      .evaluate =
          [&](std::span<const double> at, std::span<double> slopes) {
            ++passes;
            return regression.cost(at, slopes);
          },
      .curvature = [&](std::span<const double> at) { return regression.curvature(at, defers_hessian()); },
      .block = regression.block(),
      .first_round = static_cast<std::size_t>(std::clamp(hessian_passes, 5.0, 100.0)),
      .most_iterations = options.iterations.value_or(1000),
      // Small jobs go on to nearly full precision; large ones stop with a thousandth of a nat left to gain.
      .tolerance = std::clamp(std::pow(regression.pass_cost() * 1e-7, 2), 1e-8, 0.04) *
                   std::sqrt(std::min(1.0, regression.mean_weight()))};
  const Descent descent = minimise(minimand, x, context);

  Outcome outcome;
  std::vector<double> biases, weights;
  regression.to_raw(x, biases, weights);
  outcome.blocks.set(blocks[0], std::move(biases));
  outcome.blocks.set(blocks[1], std::move(weights));
  const double penalty = regression.penalty(x, gradient);
  outcome.report = {.log_likelihood = penalty - descent.value,
                    .penalty = penalty,
                    .penalty_text = regression.block() > 1 ? l2_text(l2) : "",
                    .iterations = descent.iterations,
                    .converged = descent.converged};
  if (l2 == 0 && std::ranges::any_of(x, [](double value) { return std::abs(value) > 15; })) {
    outcome.report.remarks.push_back(fmt::format(
        "the rows of {} look separable, so with l2 = 0 its weights have no finite best value", job.subject));
  }
  return outcome;
}

}  // namespace bn
