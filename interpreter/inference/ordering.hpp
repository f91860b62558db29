#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/node.hpp"
#include "support/context.hpp"

namespace bn {

/// The variables of each of a list of factors, in one array.
class Scopes {
 public:
  std::size_t size() const { return ends_.size(); }
  std::size_t start(std::size_t factor) const { return factor == 0 ? 0 : ends_[factor - 1]; }
  NodeSpan operator[](std::size_t factor) const {
    return {members_.data() + start(factor), members_.data() + ends_[factor]};
  }

  void add(NodeSpan scope) {
    members_.append_range(scope);
    ends_.push_back(members_.size());
  }

 private:
  Nodes members_;
  std::vector<std::size_t> ends_;
};

/// Variables are numbered from 0, and `sizes` has an entry for each. One in no scope is still ordered.
struct OrderingJob {
  const Scopes& scopes;
  std::span<const std::uint32_t> sizes;  ///< Numbers of states; 1 for each variable of a Gaussian job.
  NodeSpan first;                        ///< These go first, in this order.
  NodeSpan last;                         ///< These go after all others, in whichever order is best.
  bool is_gaussian = false;              ///< A step costs its number of variables squared, not its cells.
  double runs = 1;                       ///< How often the order will be used; more earns a longer search.
};

struct Ordering {
  Nodes order;
  double cost = 0;          ///< Summed over the steps.
  double largest = 0;       ///< The cost of the dearest step.
  bool is_complete = true;  ///< False where a hopeless search was cut short; the costs are then those so far.
};

/// An order of elimination by weighted min-fill, with seeded restarts in proportion to the predicted cost.
Ordering order_elimination(const OrderingJob& job, const Context& context);

}  // namespace bn
