#include "learning/em.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "graph/node_sets.hpp"
#include "learning/em_starts.hpp"
#include "learning/em_steps.hpp"

namespace bn {
namespace {

struct Effort {
  std::size_t rounds;
  double tolerance;  // for each row
  std::size_t restarts;
};

// Exact rounds are cheap, and can be trusted to many digits. Sampled or stochastic ones cannot.
constexpr Effort exact_effort{1000, 1e-9, 7};
constexpr Effort numerical_effort{300, 1e-6, 3};
constexpr Effort noisy_effort{100, 1e-4, 1};

// Each start climbs this far before the best is chosen to go on.
constexpr std::size_t trial_rounds = 30;

/// One start's progress.
struct Climb {
  Network network;
  std::vector<Estimated> estimates;  // of the last M step
  std::vector<double> objectives;    // after each round
  EmSteps::Expected expected;
  bool converged = false;

  double objective() const { return objectives.empty() ? expected.log_likelihood : objectives.back(); }
  std::size_t impossible_rows() const { return expected.impossible.size(); }

  /// The objective leaves impossible rows out, so it compares only climbs that have as many of them.
  bool beats(const Climb& other, double margin) const {
    return impossible_rows() == other.impossible_rows() ? objective() > other.objective() + margin
                                                        : impossible_rows() < other.impossible_rows();
  }
};

/// Gains shrink geometrically near a maximum, so the last two foretell all that is left (Aitken). Near a
/// saddle they are small too, but they grow.
bool has_converged(std::span<const double> objectives, double tolerance) {
  if (objectives.size() < 2) return false;
  const double gain = objectives.back() - objectives.end()[-2];
  if (gain <= 1e-14 * std::abs(objectives.back())) return true;
  if (objectives.size() < 3) return false;
  const double rate = gain / (objectives.end()[-2] - objectives.end()[-3]);
  return rate < 1 && gain / (1 - rate) < tolerance;
}

/// Quadrature may use a coarser grid for expectations than for a score. Objectives must all come from one.
bool scores_more_finely(const EmSteps& steps) { return steps.how().method == Method::quadrature; }

class Climber {
 public:
  Climber(EmSteps& steps, const Network& model, std::span<const FitGroup> groups,
          std::optional<double> tolerance, double weight, const Context& context)
      : steps_(steps), groups_(groups), tolerance_(tolerance), weight_(weight), context_(context) {
    for (const FitGroup& group : groups) {
      for (const Node node : group.nodes) {
        const Estimator estimator = model.conditional(node)->estimator();
        has_minibatches_ = has_minibatches_ || estimator == Estimator::minibatch;
        has_closed_forms_ =
            has_closed_forms_ && (estimator == Estimator::counting || estimator == Estimator::least_squares);
      }
    }
  }

  /// It depends on the solver's method, which is known after the first round.
  Effort effort() const {
    const Method method = steps_.how().method;
    if (has_minibatches_ || (method != Method::exact && method != Method::quadrature)) return noisy_effort;
    return method == Method::exact && has_closed_forms_ ? exact_effort : numerical_effort;
  }

  /// Goes on until it converges or has done `rounds` in all.
  void climb(Climb& climb, std::size_t rounds) {
    if (climb.converged || (!climb.objectives.empty() && climb.objectives.size() >= rounds)) return;
    climb.expected = steps_.expect(climb.network, true);
    if (climb.objectives.empty() && climb.impossible_rows() > 0) {
      soften_tables(climb.network, groups_);
      climb.expected = steps_.expect(climb.network, true);
    }
    while (climb.objectives.size() < rounds && !climb.converged) {
      context_.progress("EM", static_cast<double>(climb.objectives.size()) / static_cast<double>(rounds));
      auto [estimates, penalty] = steps_.maximise(climb.network, std::move(climb.expected.records));
      climb.estimates = std::move(estimates);
      const bool may_go_on = climb.objectives.size() + 1 < rounds;
      climb.expected = steps_.expect(climb.network, may_go_on || scores_more_finely(steps_));
      climb.objectives.push_back(climb.expected.log_likelihood - penalty);
      climb.converged = groups_.empty() ||
                        has_converged(climb.objectives, tolerance_.value_or(effort().tolerance) * weight_);
    }
    climb.expected.records.clear();
  }

 private:
  EmSteps& steps_;
  std::span<const FitGroup> groups_;
  std::optional<double> tolerance_;
  double weight_;
  const Context& context_;
  bool has_minibatches_ = false, has_closed_forms_ = true;
};

/// Informed variables of which no row has a value.
Nodes hidden_nodes(const FitPlan& plan, const DataNotes& notes) {
  std::vector<bool> is_hidden = plan.is_informed;
  for (std::size_t i = 0; i < notes.columns.size(); ++i)
    is_hidden[notes.columns[i].node] = notes.gaps[i] == notes.rows;
  Nodes hidden = all_nodes(is_hidden.size());
  std::erase_if(hidden, [&](Node node) { return !is_hidden[node]; });
  return hidden;
}

}  // namespace

void run_em(Network& network, std::span<const FitGroup> groups, const FitPlan& plan, TrainingData& data,
            const FitOptions& options, const Context& context, FitReport& report) {
  const bool had_numbers =
      std::ranges::any_of(groups, [&](const FitGroup& group) { return has_numbers(network, group); });
  start_from_known_cells(network, groups, plan, data, options, context);
  const std::vector<UnobservedSettings> unobserved = unobserved_settings(network, plan, data);
  for (const UnobservedSettings& settings : unobserved) report.remarks.push_back(settings.remark);
  EmSteps steps(network, groups, plan, data, unobserved, options, context);
  const bool is_given =
      std::ranges::all_of(groups, [&](const FitGroup& group) { return has_numbers(network, group); });
  const auto start = [&](std::size_t number, bool replaces) {
    Climb climb{network};
    Random random(options.seed, number);
    start_at_random(climb.network, groups, plan, steps.rows(), replaces, random);
    return climb;
  };

  Climb best = start(0, false);
  const Nodes hidden = hidden_nodes(plan, data.notes);
  const bool has_twins = !hidden.empty() && has_twin_states(best.network, hidden, plan, steps.rows());
  Climber em(steps, network, groups, options.tolerance, data.notes.weight, context);
  const std::size_t first_rounds = std::min(trial_rounds, options.iterations.value_or(trial_rounds));
  em.climb(best, first_rounds);
  const std::size_t rounds = options.iterations.value_or(em.effort().rounds);

  // The model's own numbers say which maximum is wanted, and may hold zeros that are meant to stay.
  const bool is_stuck = has_twins || best.impossible_rows() > 0;
  const bool needs_restarts = is_stuck || (!hidden.empty() && !is_given);
  report.starts = 1 + options.restarts.value_or(needs_restarts ? em.effort().restarts : 0);
  if (had_numbers && has_twins && report.starts > 1) {
    report.remarks.emplace_back(
        "the model's numbers treat two values of a hidden variable alike, so EM also started at random");
  }
  for (std::size_t number = 1; number < report.starts; ++number) {
    Climb climb = start(number, is_given || is_stuck);
    em.climb(climb, first_rounds);
    if (climb.beats(best, 1e-6 * data.notes.weight)) best = std::move(climb);
  }
  em.climb(best, rounds);

  if (scores_more_finely(steps)) best.expected = steps.expect(best.network, false);
  steps.note_impossible(best.expected, data.notes);
  add_to_report(best.estimates, report);
  report.log_likelihood = best.expected.log_likelihood;
  report.iterations = best.objectives.size();
  report.converged = report.converged && best.converged;
  report.objectives = std::move(best.objectives);
  report.how = steps.how();
  network = std::move(best.network);
}

}  // namespace bn
