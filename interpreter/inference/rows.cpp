#include "inference/rows.hpp"

#include "inference/exact/row_solver.hpp"
#include "inference/gaps/gap_solver.hpp"
#include "support/error.hpp"

namespace bn {
namespace {

/// Exact discrete inference until it first refuses, and from then on the solver for any gaps.
class RowMethodChoice final : public RowSolver {
 public:
  RowMethodChoice(const Context& context, std::uint64_t seed)
      : discrete_(make_exact_row_solver(context)), general_(make_gap_solver(context, seed)) {}

  void score(const Network& network, const Batch& rows, std::span<double> log_likelihood) override {
    ask([&](RowSolver& solver) { solver.score(network, rows, log_likelihood); });
  }

  void posteriors(const Network& network, const Batch& rows, NodeSpan targets,
                  std::vector<std::vector<double>>& out, std::span<double> log_likelihood) override {
    ask([&](RowSolver& solver) { solver.posteriors(network, rows, targets, out, log_likelihood); });
  }

  void expect(const Network& network, const Batch& rows, Expectations& expectations,
              std::span<double> log_likelihood) override {
    ask([&](RowSolver& solver) { solver.expect(network, rows, expectations, log_likelihood); });
  }

  Provenance how() const override { return general_->how(); }

 private:
  void ask(const std::function<void(RowSolver&)>& call) {
    try {
      if (discrete_) return call(*discrete_);
    } catch (const Unsuitable&) {
      discrete_ = nullptr;
    }
    call(*general_);
  }

  std::unique_ptr<RowSolver> discrete_, general_;
};

}  // namespace

std::unique_ptr<RowSolver> make_row_solver(const Context& context, std::uint64_t seed) {
  return std::make_unique<RowMethodChoice>(context, seed);
}

}  // namespace bn
