#include "learning/estimators/minibatches.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "network/batch_rows.hpp"
#include "network/conditionals/inputs.hpp"

namespace bn {
namespace {

// EM's quadrature gives many rows next to no weight. Those below this share of the mean are left out.
constexpr double negligible_share = 1e-6;

// Few rows are spread thinly, so that a fifth of them can still be held out.
constexpr std::size_t least_packs = 5;

template <typename Cell>
void gather_cells(const std::vector<Cell>& all, std::span<const std::size_t> packs, std::vector<Cell>& out) {
  if (all.empty()) return;
  out.resize(packs.size() * dense_lanes);
  for (std::size_t i = 0; i < packs.size(); ++i)
    std::copy_n(&all[packs[i] * dense_lanes], dense_lanes, &out[i * dense_lanes]);
}

}  // namespace

Packs::Packs(const Family& family, std::span<const Batch> rows, const Scaling& scaling, bool evens_out,
             Random& random, const Context& context)
    : inputs_(scaling.inputs.size()) {
  const double weight = total_weight(rows);
  const double usual_weight = weight / static_cast<double>(row_count(rows));
  std::vector<std::vector<std::uint32_t>> copies(rows.size());
  std::vector<std::size_t> firsts;
  std::size_t count = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    firsts.push_back(count);
    copies[i].resize(rows[i].rows());
    for (std::size_t row = 0; row < copies[i].size(); ++row) {
      const double share = row_weight(rows[i], row) / usual_weight;
      copies[i][row] = evens_out && share > 2     ? static_cast<std::uint32_t>(share)
                       : share > negligible_share ? 1
                                                  : 0;
      count += copies[i][row];
    }
  }
  packs_ = std::max(dense_width(count) / dense_lanes, std::min(count, least_packs));
  const std::size_t width = packs_ * dense_lanes;
  rows_ = count;
  mean_weight_ = weight / static_cast<double>(width);
  context.require_memory(4.0 * static_cast<double>(width) * static_cast<double>(inputs_ + 4),
                         "training a neural network");
  cells_.resize(width * inputs_);
  targets_.weights.resize(width);
  scaling.target ? targets_.values.resize(width) : targets_.states.resize(width);

  std::vector<std::size_t> places(count);
  for (std::size_t i = 0; i < count; ++i) places[i] = i % packs_ * dense_lanes + i / packs_;
  std::ranges::shuffle(places, random);
  parallel_for(context, rows.size(), [&](std::size_t i, std::size_t) {
    store(family, rows[i], scaling, copies[i], places.data() + firsts[i]);
  });
}

void Packs::store(const Family& family, const Batch& batch, const Scaling& scaling,
                  std::span<const std::uint32_t> copies, const std::size_t* places) {
  constexpr std::size_t block = 64;
  std::vector<double> inputs(inputs_ * block);
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    if (row % block == 0) {
      load_inputs(family.parents, batch, row, block, inputs.data());
      for (std::size_t i = 0; i < inputs_; ++i) {
        const auto [mean, sd] = scaling.inputs[i];
        for (double& input : std::span(inputs).subspan(i * block, block)) input = (input - mean) / sd;
      }
    }
    const double target = batch.value(family.child.node, row);
    for (std::size_t copy = 0; copy < copies[row]; ++copy) {
      const std::size_t place = *places++;
      float* const lane = cells_.data() + place / dense_lanes * inputs_ * dense_lanes + place % dense_lanes;
      for (std::size_t i = 0; i < inputs_; ++i)
        lane[i * dense_lanes] = static_cast<float>(inputs[i * block + row % block]);
      targets_.weights[place] = static_cast<float>(row_weight(batch, row) / copies[row] / mean_weight_);
      if (scaling.target) {
        targets_.values[place] = static_cast<float>((target - scaling.target->mean) / scaling.target->sd);
      } else {
        targets_.states[place] = static_cast<State>(target);
      }
    }
  }
}

double Packs::weight(std::span<const std::size_t> packs) const {
  double total = 0;
  for (const std::size_t pack : packs) {
    const float* weights = &targets_.weights[pack * dense_lanes];
    total += std::reduce(weights, weights + dense_lanes, 0.0);
  }
  return total;
}

void Packs::gather(std::span<const std::size_t> packs, float* inputs, Targets& targets) const {
  for (std::size_t i = 0; i < packs.size(); ++i) {
    const float* pack = cells_.data() + packs[i] * inputs_ * dense_lanes;
    for (std::size_t input = 0; input < inputs_; ++input) {
      std::memcpy(inputs + (input * packs.size() + i) * dense_lanes, pack + input * dense_lanes,
                  dense_lanes * sizeof(float));
    }
  }
  gather_cells(targets_.states, packs, targets.states);
  gather_cells(targets_.values, packs, targets.values);
  gather_cells(targets_.weights, packs, targets.weights);
}

}  // namespace bn
