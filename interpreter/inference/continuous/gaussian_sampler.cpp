#include "inference/continuous/gaussian_sampler.hpp"

#include <map>

#include "inference/batches.hpp"
#include "inference/continuous/gaussian_block.hpp"
#include "inference/continuous/reduction.hpp"
#include "inference/exact/possibility.hpp"
#include "inference/exact/problem.hpp"
#include "inference/relevance.hpp"
#include "network/conditionals/table.hpp"
#include "support/error.hpp"

namespace bn {
namespace {

class GaussianSampler {
 public:
  GaussianSampler(const Query& query, NodeSpan families, Nodes barren)
      : query_(query),
        barren_(std::move(barren)),
        reduction_(query, families, {}),
        discrete_(reduction_.discrete_query(), reduction_.discrete_families()) {
    discrete_.prepare({.is_traced = true});
    exact::require_weight(query, discrete_.solve());
    for (const Block& block : reduction_.blocks()) {
      const auto& bounds = gaussians_.emplace_back(query.network, block, query.context).inequalities();
      if (!bounds.empty())
        throw Unsuitable(fmt::format("given {}, the posterior is not Gaussian", bounds[0].source()));
    }
  }

  void draw(Batch& batch, std::size_t block) const {
    Random random(query_.seed, block);
    discrete_.draw(batch, random);
    spread_row(reduction_.observed(), 0, reduction_.observed().nodes(), batch);
    for (std::size_t index = 0; index < gaussians_.size(); ++index) draw_block(index, batch, random);
    for (const Node node : barren_) query_.network.conditional(node)->sample(batch, random);
  }

 private:
  void draw_block(std::size_t index, Batch& batch, Random& random) const {
    const Network& network = query_.network;
    const Block& block = reduction_.blocks()[index];
    const GaussianBlock& gaussian = gaussians_[index];
    const std::vector<std::uint32_t> settings =
        setting_numbers({{}, network.variables(block.switches)}, batch);
    std::map<std::uint32_t, std::vector<std::size_t>> rows_by_setting;
    for (std::size_t row = 0; row < batch.rows(); ++row) rows_by_setting[settings[row]].push_back(row);
    std::vector<double*> columns;
    for (const Node node : gaussian.unknowns()) columns.push_back(batch.reals(node).data());
    std::vector<double> errors(columns.size()), values(columns.size());
    GaussianPosterior posterior(gaussian.plan(), query_.context);
    for (const auto& [setting, rows] : rows_by_setting) {
      posterior.solve(
          gaussian.equations(network, block_cases(network, reduction_.observed(), block, setting, 1)));
      for (const std::size_t row : rows) {
        for (double& error : errors) error = random.normal();
        posterior.draw(errors, values);
        for (std::size_t i = 0; i < values.size(); ++i) columns[i][row] = values[i];
      }
    }
  }

  const Query& query_;
  Nodes barren_;
  Reduction reduction_;
  exact::Problem discrete_;
  std::vector<GaussianBlock> gaussians_;
};

}  // namespace

Sampler make_gaussian_sampler(const Query& query) {
  Nodes barren = barren_to_draw(query);
  const Nodes families = query.network.graph().with_ancestors(evidence_nodes(query.evidence));
  const auto sampler =
      std::make_shared<GaussianSampler>(query, without_inputs(query, families), std::move(barren));
  return {[sampler](Batch& batch, std::size_t block) { sampler->draw(batch, block); }};
}

}  // namespace bn
