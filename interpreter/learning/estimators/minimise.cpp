#include "learning/estimators/minimise.hpp"

#include <lbfgs.h>

#include <Eigen/Cholesky>
#include <cmath>
#include <exception>

namespace bn {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

std::span<double> cells(VectorXd& vector) { return {vector.data(), static_cast<std::size_t>(vector.size())}; }

/// With the curvature U' U, a step z moves x by U^-1 z, and a gradient g becomes U'^-1 g.
class Whitening {
 public:
  Whitening(std::vector<double> curvature, std::size_t block)
      : size_(static_cast<Eigen::Index>(block)), cells_(std::move(curvature)) {
    if (cells_.size() == block) {
      scales_ = Eigen::Map<const VectorXd>(cells_.data(), size_).cwiseSqrt();
      return;
    }
    // Eigen reads by columns, so it sees the upper triangle.
    Eigen::Map<MatrixXd> matrix(cells_.data(), size_, size_);
    const VectorXd scales = matrix.diagonal().cwiseSqrt();
    matrix.diagonal() *= 1 + 1e-9;  // Duplicated columns make it singular.
    if (Eigen::LLT<Eigen::Ref<MatrixXd>, Eigen::Upper>(matrix).info() != Eigen::Success) scales_ = scales;
  }

  void to_step(VectorXd& z) const { solve(factor().triangularView<Eigen::Upper>(), z); }
  void to_gradient(VectorXd& g) const { solve(factor().transpose().triangularView<Eigen::Lower>(), g); }

 private:
  Eigen::Map<const MatrixXd> factor() const { return {cells_.data(), size_, size_}; }

  void solve(const auto& triangle, VectorXd& vector) const {
    for (Eigen::Index at = 0; at < vector.size(); at += size_) {
      auto part = vector.segment(at, size_);
      if (scales_.size() > 0) {
        part.array() /= scales_.array();
      } else {
        triangle.solveInPlace(part);
      }
    }
  }

  Eigen::Index size_;
  std::vector<double> cells_;
  VectorXd scales_;  // U's diagonal, where it has no more
};

struct Point {
  VectorXd x, gradient;
  double value;
};

/// One run of liblbfgs from the best point, in fixed coordinates.
class Round {
 public:
  Round(const Minimand& minimand, Point& best, const Context& context)
      : minimand_(minimand),
        context_(context),
        whitening_(minimand.curvature(cells(best.x)), minimand.block),
        start_(best),
        best_(best) {
    whitening_.to_gradient(start_.gradient);
    slope = unit_ = start_.gradient.norm();
    // Far from the best point the value can be so large that rounding would hide Newton's step.
    if (slope > 1) unit_ = std::max(slope, 1e-9 * std::abs(start_.value) / slope);
  }

  /// Returns the iterations that it took.
  std::size_t run(std::size_t most_iterations) {
    lbfgs_parameter_t settings;
    lbfgs_parameter_init(&settings);
    settings.m = 20;
    settings.epsilon = 0;
    settings.max_iterations = static_cast<int>(most_iterations);
    settings.linesearch = LBFGS_LINESEARCH_BACKTRACKING_WOLFE;
    settings.max_linesearch = 50;
    VectorXd z = VectorXd::Zero(start_.x.size());
    lbfgs(static_cast<int>(z.size()), z.data(), nullptr, on_evaluate, on_progress, this, &settings);
    if (failure_) std::rethrow_exception(failure_);
    return iterations_;
  }

  double slope;  ///< The gradient's length at the last iterate.

 private:
  // The library's first step has length 1. In units of the first gradient's length, that is Newton's step.
  double evaluate(const Eigen::Map<const VectorXd>& z, Eigen::Map<VectorXd> gradient) {
    if (z.isZero(0)) {
      gradient = unit_ * start_.gradient;
      return start_.value;
    }
    context_.check();
    Point point{unit_ * z, VectorXd(z.size())};
    whitening_.to_step(point.x);
    point.x += start_.x;
    point.value = minimand_.evaluate(cells(point.x), cells(point.gradient));
    if (!std::isfinite(point.value) || !point.gradient.allFinite()) return HUGE_VAL;
    // Steps that rounding hides cannot be judged, so there is no use in trying shorter ones.
    hidden_steps_ =
        std::abs(point.value - best_.value) <= 1e-15 * std::abs(best_.value) ? hidden_steps_ + 1 : 0;
    if (point.value < best_.value) best_ = point;
    whitening_.to_gradient(point.gradient);
    gradient = unit_ * point.gradient;
    return point.value;
  }

  // Exceptions must not pass through the library, which is C.
  static double on_evaluate(void* self, const double* z, double* gradient, int size, double) {
    Round& round = *static_cast<Round*>(self);
    if (round.failure_ || round.hidden_steps_ > 2) return HUGE_VAL;
    try {
      return round.evaluate({z, size}, {gradient, size});
    } catch (...) {
      round.failure_ = std::current_exception();
      return HUGE_VAL;
    }
  }

  static int on_progress(void* self, const double*, const double*, double, double, double length, double, int,
                         int, int) {
    Round& round = *static_cast<Round*>(self);
    ++round.iterations_;
    round.slope = length / round.unit_;
    return round.slope <= round.minimand_.tolerance ? 1 : 0;
  }

  const Minimand& minimand_;
  const Context& context_;
  Whitening whitening_;
  Point start_;
  Point& best_;
  double unit_;
  std::size_t iterations_ = 0, hidden_steps_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

Descent minimise(const Minimand& minimand, std::vector<double>& x, const Context& context) {
  if (x.empty()) return {0, true, minimand.evaluate({}, {})};
  const auto size = static_cast<Eigen::Index>(x.size());
  Point best{Eigen::Map<VectorXd>(x.data(), size), VectorXd(size)};
  best.value = minimand.evaluate(x, cells(best.gradient));
  Descent descent;
  std::size_t length = minimand.first_round;
  for (std::size_t number = 0; !descent.converged && descent.iterations < minimand.most_iterations;
       ++number) {
    Round round(minimand, best, context);
    const double before = best.value;
    if (round.slope > minimand.tolerance) {
      descent.iterations += std::max<std::size_t>(
          1, round.run(std::min(length, minimand.most_iterations - descent.iterations)));
    }
    // The first round's curvature is from far away, so a small slope there proves nothing yet.
    const bool is_flat = round.slope <= minimand.tolerance && (number > 0 || before - best.value < 1);
    const bool is_stuck = before - best.value <= 1e-14 * std::abs(before);
    descent.converged = is_flat || (is_stuck && round.slope < 1);
    if (is_stuck) break;
    length += length / 2;
  }
  std::copy(best.x.begin(), best.x.end(), x.begin());
  descent.value = best.value;
  return descent;
}

}  // namespace bn
