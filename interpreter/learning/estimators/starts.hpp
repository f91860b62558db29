#pragma once

#include <unordered_map>

#include "learning/estimators/job.hpp"
#include "network/conditionals/layered.hpp"
#include "network/conditionals/scalar.hpp"

namespace bn {

/// Chooses numbers to start from, scaled to the data.
class Starter {
 public:
  enum class Scope { empty_blocks, own_blocks, all_blocks };

  /// With `scatter`, conditionals of one form get different numbers, which breaks the symmetry of a mixture.
  Starter(const Frozen& frozen, Scope scope, bool scatter, Random& random)
      : frozen_(frozen), scope_(scope), scatter_(scatter), random_(random) {}

  /// The rows may have gaps and lack columns.
  void start(const Conditional& conditional, std::span<const Batch> rows);

  const Replacements& blocks() const { return blocks_; }

 private:
  bool wants(const ParameterPtr& block) const;
  void offer(const Parametric& conditional, std::size_t argument, std::vector<double> values);
  ColumnSummary summary_of(const Variable& variable, std::span<const Batch> rows);
  void start_regression(const Parametric& regression, std::span<const Batch> rows);
  void start_layers(const Layered& layered, std::span<const Batch> rows);
  void start_by_kind(const Conditional& conditional);

  const Frozen& frozen_;
  Scope scope_;
  bool scatter_;
  Random& random_;
  Replacements blocks_;
  std::unordered_map<Node, ColumnSummary> summaries_;
};

/// A perceptron's blocks: each layer's biases, then each layer's weights.
using LayerBlocks = std::vector<std::vector<double>>;

/// Random blocks for standardised inputs and targets.
LayerBlocks random_layers(const Architecture& architecture, Random& random);

/// How a perceptron's inputs and its real target are standardised.
struct Scaling {
  Scaling(const Family& family, std::span<const Batch> rows, Scales scales = {});

  /// Between blocks for standardised values, and blocks for the values as they are.
  void to_raw(LayerBlocks& blocks) const;
  void to_standard(LayerBlocks& blocks) const;

  std::vector<MeanAndSd> inputs;
  std::optional<MeanAndSd> target;
};

}  // namespace bn
