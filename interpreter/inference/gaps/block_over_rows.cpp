#include "inference/gaps/block_over_rows.hpp"

#include <algorithm>
#include <cmath>

#include "graph/node_sets.hpp"
#include "inference/batches.hpp"
#include "network/batch_rows.hpp"
#include "support/error.hpp"

namespace bn::gaps {
namespace {

/// Past this many numbers for each row, sampling is quicker by far.
constexpr double max_cost_per_row = 5e7;

/// The estimate of the error is generous: a smooth integral comes out several digits better.
constexpr double row_tolerance = 1e-5, max_row_error = 1e-3;

/// A cloud for one family of a Gaussian block: in each case, the mean plus and minus each column of a square
/// root of the covariance. These points have the posterior's first two moments.
class SigmaPoints {
 public:
  SigmaPoints(const GaussianBlock& gaussian, std::size_t equation, const Network& network, Node node,
              const Batch& cases)
      : equation_(equation),
        unknowns_(gaussian.plan().equations[equation].unknowns),
        row_(unknowns_.size() + 1) {
    const std::size_t each = 2 * unknowns_.size();
    cloud = {node, Batch(network.conditional(node)->family(), each * cases.rows())};
    for (std::size_t point = 0; point < cloud.points.rows(); ++point) cloud.cases.push_back(point / each);
    gather(cases, cloud.cases, cloud.points.nodes(), network, cloud.points);
    cloud.points.weights.assign(cloud.points.rows(), 1 / static_cast<double>(each));
    for (const std::uint32_t unknown : unknowns_)
      columns_.push_back(cloud.points.reals(gaussian.unknowns()[unknown]).data());
  }

  void write(const GaussianPosterior& posterior, std::size_t index) {
    const std::size_t size = unknowns_.size();
    root_.reset(size);
    for (std::size_t error = 0; error < posterior.loadings(equation_, 0).size(); ++error) {
      for (std::size_t i = 0; i < size; ++i) row_[i] = posterior.loadings(equation_, i)[error];
      root_.add(row_, Triangle::Kind::noisy);
    }
    const double reach = std::sqrt(static_cast<double>(size));
    for (std::size_t i = 0; i < size; ++i) {
      double* out = columns_[i] + 2 * size * index;
      for (std::size_t j = 0; j < size; ++j) {
        *out++ = posterior.mean()[unknowns_[i]] + reach * root_.row(j)[i];
        *out++ = posterior.mean()[unknowns_[i]] - reach * root_.row(j)[i];
      }
    }
  }

  CaseFindings::Cloud cloud;

 private:
  std::size_t equation_;
  std::span<const std::uint32_t> unknowns_;
  std::vector<double*> columns_;
  std::vector<double> row_;
  Triangle root_;
};

}  // namespace

BlockOverRows::BlockOverRows(const Question& question, Block block, NodeSpan leaves)
    : question_(question),
      block_(std::move(block)),
      children_(common(common(block_.factors, leaves), block_.switches)) {
  const Network& network = question.network;
  block_.factors = without(block_.factors, children_);
  block_.switches = without(block_.switches, children_);
  for (const Node node : block_.hidden) {
    if (question.answers[node] != nullptr) targets_.push_back(node);
  }
  for (const Node node : block_.factors) {
    if (question.is_wanted[node]) wanted_.push_back(node);
  }
  if (children_.empty() && !first_not_gaussian(network, block_)) {
    gaussian_.emplace(network, block_, question.context);
  } else {
    for (const Node node : targets_) watched_.push_back(Expression::variable(network.variable(node)));
    dimensions_ = QuadratureBlock(network, block_, watched_, options(), question.context).dimensions();
  }
  const double settings = count_settings(network, block_.switches);
  if (settings > 1 && settings * cost() > max_cost_per_row)
    throw Unsuitable("the mixture has too many parts");
  settings_ = static_cast<std::size_t>(settings);
}

QuadratureOptions BlockOverRows::options() const {
  return {row_tolerance, true, !wanted_.empty(), children_};
}

double BlockOverRows::cost() const {
  const auto families = static_cast<double>(block_.factors.size() + children_.size());
  return static_cast<double>(settings_) *
         (gaussian_ ? gaussian_->plan().operations : 30 * families * std::pow(100.0, dimensions_));
}

CaseFindings BlockOverRows::solve(Rows rows) const {
  Batch cases = block_batch(question_.network, block_, rows.size() * settings_);
  gather(question_.rows, repeated(rows, settings_), block_.given, question_.network, cases);
  write_settings(question_.network, block_.switches, 0, cases);
  return gaussian_ ? in_closed_form(cases) : by_quadrature(cases);
}

CaseFindings BlockOverRows::start_findings(std::size_t cases) const {
  CaseFindings found{std::vector<double>(cases)};
  for (const Node node : targets_) found.posteriors.push_back({node, std::vector<double>(2 * cases)});
  for (const Node node : children_) {
    found.posteriors.push_back({node, std::vector<double>(question_.network.domain(node).size() * cases)});
  }
  return found;
}

CaseFindings BlockOverRows::in_closed_form(const Batch& cases) const {
  CaseFindings found = start_findings(cases.rows());
  std::vector<SigmaPoints> families;
  for (std::size_t equation = 0; equation < block_.factors.size(); ++equation) {
    const Node node = block_.factors[equation];
    if (question_.is_wanted[node])
      families.emplace_back(*gaussian_, equation, question_.network, node, cases);
  }
  const std::vector<double> numbers = gaussian_->equations(question_.network, cases);
  GaussianPosterior posterior(gaussian_->plan(), question_.context);
  for (std::size_t index = 0; index < cases.rows(); ++index) {
    posterior.solve(std::span(numbers).subspan(index * gaussian_->plan().numbers));
    found.log_mass[index] = posterior.log_mass();
    if (families.empty() && targets_.empty()) continue;
    posterior.find_spread();
    for (SigmaPoints& family : families) family.write(posterior, index);
    for (auto& [node, values] : found.posteriors) {
      const std::uint32_t unknown = gaussian_->unknown(node);
      values[2 * index] = posterior.mean()[unknown];
      values[2 * index + 1] = posterior.sd()[unknown] * posterior.sd()[unknown];
    }
  }
  for (SigmaPoints& family : families) found.clouds.push_back(std::move(family.cloud));
  return found;
}

CaseFindings BlockOverRows::by_quadrature(const Batch& cases) const {
  const Network& network = question_.network;
  CaseFindings found = start_findings(cases.rows());
  QuadratureBlock quadrature(network, block_, watched_, options(), question_.context);
  std::vector<QuadratureBlock::Point> points;
  std::vector<std::size_t> case_of;
  for (std::size_t index = 0; index < cases.rows(); ++index) {
    const QuadratureBlock::Result result = quadrature.integrate(cases, index);
    const double rounding = 1e-12 * std::abs(result.total.log_value);
    if (!(result.total.error <= max_row_error + rounding)) throw Unsuitable("quadrature does not converge");
    found.log_mass[index] = result.total.log_value;
    points.append_range(result.points);
    case_of.resize(points.size(), index);
    auto spread = result.watched.begin();
    for (auto& [node, values] : found.posteriors) {
      const std::size_t states = network.domain(node).size();
      for (std::size_t state = 0; state < states; ++state) values[index * states + state] = spread++->mean;
      if (states > 0) continue;
      values[2 * index] = spread->mean;
      values[2 * index + 1] = spread++->variance;
    }
  }
  if (wanted_.empty()) return found;
  Batch all = cases.select(case_of);
  quadrature.write_points(points, all);
  for (const auto& point : points) all.weights.push_back(point.share);
  for (const Node node : wanted_) {
    found.clouds.push_back(
        {node, concatenated({&all, 1}, members_of(network.conditional(node)->family())), case_of});
  }
  return found;
}

}  // namespace bn::gaps
