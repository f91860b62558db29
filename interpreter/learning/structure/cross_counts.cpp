#include "learning/structure/cross_counts.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "support/kernel.hpp"

namespace bn {
namespace {

/// Past these sizes most counts are zero, and a pass over the rows for each column is quicker.
constexpr std::size_t most_levels = 128;
constexpr double most_cells = 4096;
constexpr std::size_t most_members = 12;

/// A set with more counts than this seldom gains a member, so they are kept only once it has.
constexpr std::size_t most_kept_counts = 4096;

constexpr std::size_t word_bits = 64;
constexpr std::size_t block_rows = 32 * word_bits;
constexpr std::size_t vector_bytes = 32;
using Bytes = std::uint8_t __attribute__((vector_size(vector_bytes), aligned(1), may_alias));

/// Rows are sorted into this many buckets for each cell in turn, so that none waits for the count of the
/// last.
constexpr std::uint32_t ways = 4;

struct Member {
  const State* states;
  const std::uint64_t* uncommon;
  State commonest;
  std::uint32_t others;  // the number of its other states
};

/// Where lines are added up: in half-bytes, then in bytes, then in the totals, each before it can overflow.
struct Tally {
  std::uint8_t* bytes;
  std::uint32_t* totals;
  std::uint32_t* ends;  // of each bucket's rows, once a block is sorted
  std::size_t cells, width, stride;
};

BN_INLINE void add_lines(const std::uint8_t* lines, const std::uint32_t* rows, std::size_t count,
                         std::size_t cell, const Tally& tally) {
  constexpr std::size_t per_half_byte = 15, per_byte = 255;
  for (std::size_t first = 0; first < count; first += per_byte) {
    const std::size_t last = std::min(count, first + per_byte);
    std::memset(tally.bytes, 0, 2 * tally.stride);
    for (std::size_t start = first; start < last; start += per_half_byte) {
      const std::size_t end = std::min(last, start + per_half_byte);
      auto* sums = reinterpret_cast<Bytes*>(tally.bytes);
      for (const std::uint8_t* part = lines; part < lines + tally.stride; part += 2 * vector_bytes) {
        Bytes left{}, right{};
#pragma GCC unroll 5
        for (std::size_t i = start; i < end; ++i) {
          const auto* line = reinterpret_cast<const Bytes*>(part + rows[i] * tally.stride);
          left += line[0];
          right += line[1];
        }
        *sums++ += left & 15;
        *sums++ += left >> 4;
        *sums++ += right & 15;
        *sums++ += right >> 4;
      }
    }
    const std::uint8_t* __restrict bytes = tally.bytes;
    std::uint32_t* __restrict totals = tally.totals + cell * tally.width;
    for (std::size_t i = 0, width = tally.width; i < width; ++i) totals[i] += bytes[i];
  }
}

/// Lists the rows of some words in which every member is uncommon. It may write four entries too many.
BN_INLINE std::size_t list_rows(std::span<const Member> members, std::size_t first_row, std::size_t last_row,
                                std::uint32_t* out) {
  std::size_t count = 0;
  for (std::size_t row = first_row; row < last_row; row += word_bits) {
    std::uint64_t bits = ~std::uint64_t{0} >> (word_bits - std::min(word_bits, last_row - row));
    for (const Member& member : members) bits &= member.uncommon[row / word_bits];
    std::uint32_t* next = out + count;
    count += std::popcount(bits);
    do {  // Four at a time, so that the branch is easy to predict.
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i, bits &= bits - 1) {
        *next++ = static_cast<std::uint32_t>(row + std::countr_zero(bits));
      }
    } while (bits != 0);
  }
  return count;
}

/// A counting sort. It reads for all ways before it writes for any, since a processor may not let a read pass
/// a write whose address it does not know yet. The last round is filled with rows of a spare cell.
BN_INLINE void sort_by_cell(const std::uint32_t* rows, std::uint32_t* cells, std::size_t count,
                            const Tally& tally, std::uint32_t* sorted) {
  std::uint32_t* const ends = tally.ends;
  const std::size_t buckets = (tally.cells + 1) * ways;
  std::fill_n(cells + count, ways, tally.cells);
  std::fill_n(ends, buckets, 0);
  const auto pass = [&](bool places_rows) __attribute__((always_inline)) {
    for (std::size_t i = 0; i < count; i += ways) {
      std::array<std::uint32_t, ways> bucket, place, row;
#pragma GCC unroll 4
      for (std::uint32_t way = 0; way < ways; ++way) {
        bucket[way] = cells[i + way] * ways + way;
        place[way] = ends[bucket[way]];
        row[way] = rows[i + way];
      }
#pragma GCC unroll 4
      for (std::uint32_t way = 0; way < ways; ++way) {
        ends[bucket[way]] = place[way] + 1;
        if (places_rows) sorted[place[way]] = row[way];
      }
    }
  };
  pass(false);
  for (std::uint32_t bucket = 0, start = 0; bucket < buckets; ++bucket) {
    const std::uint32_t size = std::exchange(ends[bucket], start);
    start += size;
  }
  pass(true);
}

BN_KERNEL void add_rows(std::span<const Member> members, const std::uint8_t* lines, std::size_t rows,
                        Tally tally) noexcept {
  constexpr std::size_t most_rows = 12 * block_rows;
  std::array<std::uint32_t, most_rows + 4> listed, cells, sorted;
  for (std::size_t first = 0; first < rows; first += most_rows) {
    const std::size_t count = list_rows(members, first, std::min(rows, first + most_rows), listed.data());
    if (tally.cells == 1) {
      add_lines(lines, listed.data(), count, 0, tally);
      continue;
    }
    std::fill_n(cells.begin(), count, 0);
    for (const Member member : members) {
      if (member.others == 1) continue;
      for (std::size_t i = 0; i < count; ++i) {
        const State state = member.states[listed[i]];
        cells[i] = cells[i] * member.others + state - (state > member.commonest);
      }
    }
    sort_by_cell(listed.data(), cells.data(), count, tally, sorted.data());
    for (std::size_t cell = 0, start = 0; cell < tally.cells; ++cell) {
      const std::size_t end = tally.ends[(cell + 1) * ways - 1];
      add_lines(lines, &sorted[start], end - start, cell, tally);
      start = end;
    }
  }
}

BN_KERNEL void subtract(std::uint32_t* __restrict from, const std::uint32_t* __restrict part,
                        std::size_t size) noexcept {
  for (std::size_t i = 0; i < size; ++i) from[i] -= part[i];
}

BN_KERNEL std::uint64_t differing(const State* states, std::size_t count, State from) noexcept {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < count; ++i) bits |= std::uint64_t{states[i] != from} << i;
  return bits;
}

/// Judged from a thousand rows, since only speed depends on it.
State commonest_state(std::span<const State> states, std::size_t levels) {
  std::vector<std::size_t> counts(levels);
  for (std::size_t row = 0; row < states.size(); row += states.size() / 1000 + 1) ++counts[states[row]];
  return static_cast<State>(std::ranges::max_element(counts) - counts.begin());
}

}  // namespace

CrossCounts::CrossCounts(const Columns& columns, const Context& context)
    : columns_(columns), layout_(columns.size()), words_((columns.rows() + word_bits - 1) / word_bits) {
  for (Node column = 0; column < columns.size(); ++column) {
    if (columns.levels(column) < 2 || columns.levels(column) > most_levels) continue;
    layout_[column] = {width_, commonest_state(columns.states(column), columns.levels(column))};
    width_ += columns.levels(column) - 1;
  }
  stride_ = (width_ + 2 * sizeof(Block) - 1) / (2 * sizeof(Block)) * sizeof(Block);
  const std::size_t rows = columns.rows();
  context.require_memory(static_cast<double>(rows) * static_cast<double>(stride_), "counting these rows");
  indicators_ = std::make_unique_for_overwrite<Block[]>(rows * stride_ / sizeof(Block));
  uncommon_.resize(words_ * columns.size());
  parallel_for(context, (rows + block_rows - 1) / block_rows, [&](std::size_t block, std::size_t) {
    encode(block * block_rows, std::min(rows, (block + 1) * block_rows));
  });
}

void CrossCounts::encode(std::size_t first_row, std::size_t last_row) {
  const std::size_t stride = stride_;
  auto* const lines = reinterpret_cast<std::uint8_t*>(indicators_.get());
  std::fill(lines + first_row * stride, lines + last_row * stride, 0);
  for (std::size_t row = first_row; row < last_row; ++row) lines[row * stride] = 1;
  for (Node column = 0; column < columns_.size(); ++column) {
    if (!covers(column)) continue;
    const State* states = columns_.states(column).data();
    const auto [first, commonest] = layout_[column];
    for (std::size_t start = first_row; start < last_row; start += word_bits) {
      std::uint64_t bits = differing(states + start, std::min(word_bits, last_row - start), commonest);
      uncommon_[column * words_ + start / word_bits] = bits;
      for (; bits != 0; bits &= bits - 1) {
        const std::size_t row = start + std::countr_zero(bits);
        // A vector holds 32 indicators in its low half-bytes, and the next 32 in its high ones.
        const std::size_t indicator = first + states[row] - (states[row] > commonest);
        lines[row * stride + indicator / (2 * vector_bytes) * vector_bytes + indicator % vector_bytes] |=
            static_cast<std::uint8_t>(1 << (indicator / vector_bytes % 2 * 4));
      }
    }
  }
}

bool CrossCounts::covers(NodeSpan set) const {
  return set.size() <= most_members && columns_.settings(set) <= most_cells &&
         std::ranges::all_of(set, [&](Node column) { return covers(column); });
}

CrossCounts::Uncommon CrossCounts::count_uncommon(const Nodes& set) const {
  std::vector<Member> members;
  std::size_t cells = 1;
  Uncommon result;
  for (const Node column : set) {
    const Nodes rest = without_member(set, column);
    result.without.push_back(uncommon_counts_.get(rest, [&] { return count_uncommon(rest); }));
    members.push_back({columns_.states(column).data(), &uncommon_[column * words_], layout_[column].commonest,
                       static_cast<std::uint32_t>(columns_.levels(column) - 1)});
    cells *= members.back().others;
  }
  std::vector<std::uint8_t> bytes(2 * stride_);
  std::vector<std::uint32_t> ends((cells + 1) * ways);
  result.counts.resize(cells * width_);
  add_rows(members, reinterpret_cast<const std::uint8_t*>(indicators_.get()), columns_.rows(),
           {bytes.data(), result.counts.data(), ends.data(), cells, width_, stride_});
  return result;
}

std::vector<std::uint32_t> CrossCounts::table(const Nodes& set) const {
  // Along each axis, place 0 first stands for any state, and the later places for the uncommon states.
  std::vector<std::size_t> steps(set.size() + 1, width_);
  for (std::size_t axis = set.size(); axis-- > 0;) steps[axis] = steps[axis + 1] * columns_.levels(set[axis]);
  SetCache<Uncommon>::Entry all = uncommon_counts_.find(set);
  if (!all) {
    Uncommon counted = count_uncommon(set);
    all = counted.counts.size() <= most_kept_counts ? uncommon_counts_.put(set, std::move(counted))
                                                    : std::make_shared<const Uncommon>(std::move(counted));
  }
  // Of the members before `axis`, `fixed` are in `lines`, where their states give the number `line`.
  std::vector<std::uint32_t> table(steps[0]);
  const auto fill = [&](const auto& self, const Uncommon& lines, std::size_t axis, std::size_t fixed,
                        std::size_t line, std::uint32_t* out) -> void {
    if (axis == set.size()) return void(std::copy_n(&lines.counts[line * width_], width_, out));
    self(self, *lines.without[fixed], axis + 1, fixed, line, out);
    const std::size_t others = columns_.levels(set[axis]) - 1;
    for (std::size_t state = 0; state < others; ++state) {
      self(self, lines, axis + 1, fixed + 1, line * others + state, out + (state + 1) * steps[axis + 1]);
    }
  };
  fill(fill, *all, 0, 0, 0, table.data());
  // Any state, less the uncommon ones, is the commonest.
  for (std::size_t axis = 0; axis < set.size(); ++axis) {
    for (std::size_t start = 0; start < table.size(); start += steps[axis]) {
      for (std::size_t step = steps[axis + 1]; step < steps[axis]; step += steps[axis + 1]) {
        subtract(&table[start], &table[start + step], steps[axis + 1]);
      }
    }
  }
  return table;
}

}  // namespace bn
