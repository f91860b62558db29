#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "learning/structure/columns.hpp"
#include "learning/structure/set_cache.hpp"
#include "support/context.hpp"

namespace bn {

/// Counts a set of discrete columns against every other column at once.
///
/// Each row is stored as half-bytes: a 1, then an indicator for each state of each column but its commonest.
/// Adding up the rows of a cell then counts all columns in a few vector instructions. Only rows in which no
/// member of the set has its commonest state are read; the other cells follow by subtraction from the
/// subsets' counts, which are kept (the idea of Moore and Lee's AD-tree).
class CrossCounts {
 public:
  CrossCounts(const Columns& columns, const Context& context);

  /// False for a column that is real or has too many states to be given indicators.
  bool covers(Node column) const { return layout_[column].first != 0; }

  /// Whether table() takes this set.
  bool covers(NodeSpan set) const;

  /// The length of a line of table(), and where a column's levels - 1 indicators start in it.
  std::size_t width() const { return width_; }
  std::size_t first_indicator(Node column) const { return layout_[column].first; }

  /// A line for each setting of `set`, in no particular order: its number of rows, then each indicator's.
  std::vector<std::uint32_t> table(const Nodes& set) const;

 private:
  struct Layout {
    std::size_t first = 0;
    State commonest = 0;
  };

  /// The lines for the settings of a set in which no member has its commonest state.
  struct Uncommon {
    std::vector<std::uint32_t> counts;
    std::vector<std::shared_ptr<const Uncommon>> without;  // by member: the same for the rest of the set

    friend std::size_t bytes_in(const Uncommon& lines) {
      return bytes_in(lines.counts) + bytes_in(lines.without);
    }
  };

  struct alignas(64) Block {
    std::uint8_t bytes[64];
  };

  void encode(std::size_t first_row, std::size_t last_row);
  Uncommon count_uncommon(const Nodes& set) const;

  const Columns& columns_;
  std::vector<Layout> layout_;
  std::size_t width_ = 1;
  std::size_t stride_ = 0;  // bytes for each row
  std::size_t words_;
  std::unique_ptr<Block[]> indicators_;
  std::vector<std::uint64_t> uncommon_;  // for each column, a bit for each row without the commonest state
  mutable SetCache<Uncommon> uncommon_counts_;
};

}  // namespace bn
