#pragma once

#include "graph/dag.hpp"
#include "support/context.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace bn {

/// For searches in which each try is a pass over the graph, and which are therefore quadratic where few tries
/// succeed. It stops one after some seconds without a find.
class PassBudget {
 public:
  PassBudget(const Dag& graph, const Context& context)
      : context_(context), allowed_(max_steps / (1 + graph.size() + graph.edge_count() / edges_per_step)) {}

  void spend() {
    context_.check();
    if (++spent_ <= allowed_) return;
    throw Unsuitable(fmt::format("this search found nothing in {} over the graph, the limit at its size",
                                 counted(allowed_, "pass", "passes")));
  }

  void renew() { spent_ = 0; }

 private:
  static constexpr std::size_t max_steps = 200'000'000, edges_per_step = 10;

  const Context& context_;
  std::size_t allowed_, spent_ = 0;
};

}  // namespace bn
