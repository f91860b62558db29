// When to stop training a neural conditional, and from where to start.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "learning/estimators/trainers.hpp"
#include "network/batch_rows.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

constexpr double first_rate = 0.02;
constexpr double refining_rate = 0.005;
constexpr std::size_t refining_steps = 200;

// In nats a row. A stage that gains less counts as idle.
constexpr double least_gain = 2e-4;

// Training waits this long for a gain, since a network can rest on a plateau before it finds an interaction.
constexpr std::size_t least_idle_steps = 600;

// Fewer rows of a discrete child may each be the only one of its kind, as in a truth table, so none are held
// out.
constexpr std::size_t least_class_rows_to_hold_out = 50;

// With fewer packs than this, the held-out rows would be missed, so the training is done again with them.
constexpr std::size_t most_packs_to_repeat = 256;

// A hidden layer this narrow often stops at a poor local maximum, so it gets several starts.
constexpr std::size_t narrow_layer = 4, narrow_starts = 12;

// The scales of the last layer's first weights. A cautious start nearly ignores the parents, so that stopping
// early does not leave a random function. A bold one pushes a narrow layer's few units apart.
constexpr double cautious_scale = 0.1, bold_scale = 3;

// Fewer held-out rows would pick a bold start for its luck.
constexpr std::size_t least_rows_to_judge_bold = 40;

struct Trained {
  LayerBlocks start, blocks;
  double score = 0;  // for an average row
  double penalty = 0;
  std::vector<double> rates;  // of the stages that led to `blocks`
  std::size_t epochs = 0;
  bool converged = true;
};

class Schedule {
 public:
  Schedule(const Layered& conditional, const Packs& packs, double l2, const EstimateOptions& options,
           const Context& context)
      : conditional_(conditional),
        packs_(packs),
        l2_(l2),
        options_(options),
        context_(context),
        order_(packs.size()) {
    std::ranges::iota(order_, 0);
    const std::size_t least_rows =
        conditional.family().child.domain->is_discrete() ? least_class_rows_to_hold_out : 2;
    if (!options.refine && packs.rows() >= least_rows) {
      held_ = std::clamp<std::size_t>(packs.size() / (packs.size() < most_packs_to_repeat ? 5 : 10), 1, 512);
    }
    epoch_steps_ = Trainers::epoch_steps(packs.size() - held_);
    most_steps_ = options.iterations ? std::min(*options.iterations, SIZE_MAX / epoch_steps_) * epoch_steps_
                  : options.refine   ? refining_steps
                                     : std::max<std::size_t>(200 * epoch_steps_, 20'000);
    stage_steps_ = std::min(most_steps_, std::clamp<std::size_t>(epoch_steps_, 25, 2000));
  }

  std::size_t held_out_rows() const { return held_ * packs_.rows() / packs_.size(); }
  bool repeats() const { return held_ > 0 && packs_.size() < most_packs_to_repeat; }

  /// Trains in stages, and keeps the one that scores best: on held-out rows, or without any on the objective.
  /// Idle stages lower the rate, and enough in a row end the training.
  Trained train(LayerBlocks start, Random& random) const {
    const auto training = std::span(order_).subspan(held_);
    Trainers trainers(conditional_, packs_, training, start, l2_, random, context_);
    const auto judging = held_ > 0 ? std::span(order_).first(held_) : training;
    const double weight = packs_.weight(judging);
    const auto score = [&] {
      return (trainers.log_likelihood(judging) - (held_ > 0 ? 0 : trainers.penalty())) / weight;
    };
    Trained best{start, std::move(start), score(), trainers.penalty()};
    const std::size_t patience =
        std::max<std::size_t>(4, least_idle_steps / std::max<std::size_t>(1, stage_steps_));
    const std::size_t stages_to_score = options_.refine ? 4 : 1;  // The objective takes a pass over all rows.
    std::vector<double> rates;
    double rate = options_.refine ? refining_rate : first_rate;
    std::size_t steps = 0;
    std::size_t idle = 0;
    while (idle < patience && steps < most_steps_) {
      context_.progress("training", static_cast<double>(steps) / static_cast<double>(most_steps_));
      const std::size_t count = std::min(stages_to_score * stage_steps_, most_steps_ - steps);
      trainers.train(count, rates.emplace_back(rate));
      steps += count;
      const double reached = score();
      idle = reached > best.score + least_gain ? 0 : idle + 1;
      if (2 * idle >= patience) rate *= std::pow(0.5, 4 / static_cast<double>(patience));
      if (reached > best.score || !std::isfinite(best.score))
        best = {std::move(best.start), trainers.blocks(), reached, trainers.penalty(), rates};
    }
    best.epochs = (steps + epoch_steps_ - 1) / epoch_steps_;
    best.converged = idle == patience || options_.refine;
    return best;
  }

  /// The same stages from the same start, on all the rows. They can end at a poorer maximum, which is not
  /// kept.
  void repeat(Trained& trained, Random& random) const {
    Trainers trainers(conditional_, packs_, order_, trained.start, l2_, random, context_);
    for (const double rate : trained.rates) trainers.train(stage_steps_, rate);
    Trainers before(conditional_, packs_, order_, trained.blocks, l2_, random, context_);
    if (trainers.log_likelihood(order_) - trainers.penalty() <
        before.log_likelihood(order_) - before.penalty())
      return;
    trained.blocks = trainers.blocks();
    trained.penalty = trainers.penalty();
  }

 private:
  const Layered& conditional_;
  const Packs& packs_;
  double l2_;
  const EstimateOptions& options_;
  const Context& context_;
  std::vector<std::size_t> order_;  // of the packs, with the held-out ones first
  std::size_t held_ = 0;
  std::size_t epoch_steps_, most_steps_, stage_steps_;
};

}  // namespace

Outcome fit_neural(const Job& job, const EstimateOptions& options, const Context& context) {
  const auto& conditional = static_cast<const Layered&>(*job.conditional);
  const Architecture& architecture = conditional.architecture();
  Random random(options.seed, conditional.family().child.node);
  const Scaling scaling(conditional.family(), job.all_rows, options.scales);
  const Packs packs(conditional.family(), job.rows, scaling, options.refine, random, context);
  const double l2 = options.l2.value_or(usual_l2);
  const Schedule schedule(conditional, packs, l2 / packs.mean_weight(), options, context);

  Trained best;
  if (options.refine && conditional.has_numbers()) {
    for (const ParameterPtr& block : conditional.parameters()) best.start.push_back(block->values);
    scaling.to_standard(best.start);
    best = schedule.train(std::move(best.start), random);
  } else {
    const auto hidden = std::span(architecture.sizes).subspan(1, architecture.layers() - 1);
    const bool is_narrow = !hidden.empty() && std::ranges::min(hidden) <= narrow_layer;
    const bool tries_bold =
        schedule.held_out_rows() == 0 || schedule.held_out_rows() >= least_rows_to_judge_bold;
    std::vector<Trained> starts(is_narrow ? narrow_starts : 1);
    parallel_for(context, starts.size(), [&](std::size_t start, std::size_t) {
      Random own(options.seed, conditional.family().child.node, start + 1);
      LayerBlocks blocks = random_layers(architecture, own);
      // A real child's log sd stays cautious, since a wild one makes some rows all but impossible.
      const std::size_t bold =
          start % 3 > 0 && tries_bold ? blocks.back().size() / (scaling.target ? 2 : 1) : 0;
      for (std::size_t i = 0; i < blocks.back().size(); ++i)
        blocks.back()[i] *= i < bold ? bold_scale : cautious_scale;
      starts[start] = schedule.train(std::move(blocks), own);
    });
    best = std::move(*std::ranges::max_element(starts, {}, &Trained::score));
    if (schedule.repeats()) schedule.repeat(best, random);
  }

  Outcome outcome;
  scaling.to_raw(best.blocks);
  for (std::size_t i = 0; i < best.blocks.size(); ++i)
    outcome.blocks.set(conditional.parameters()[i], std::move(best.blocks[i]));
  outcome.report = {.penalty = best.penalty * packs.mean_weight(),
                    .penalty_text = l2_text(l2),
                    .iterations = best.epochs,
                    .converged = best.converged};
  if (!options.refine)
    outcome.report.log_likelihood =
        checked_log_likelihood(job, *outcome.blocks.apply(job.conditional), context);
  if (const std::size_t held = schedule.held_out_rows(); held > 0) {
    outcome.report.penalty_text += l2 > 0 ? " with early stopping" : "early stopping";
    if (!schedule.repeats())
      outcome.report.penalty_text += fmt::format(" on {}", counted(held, "held-out row"));
  }
  if (!options.l2 && !options.refine && total_weight(job.rows) < least_class_rows_to_hold_out) {
    outcome.report.remarks.push_back(fmt::format(
        "{} has few rows for a neural network, so the penalty weighs heavily; l2 = 0 lifts it", job.subject));
  }
  return outcome;
}

}  // namespace bn
