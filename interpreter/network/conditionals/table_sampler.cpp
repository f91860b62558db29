#include "network/conditionals/table_sampler.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "network/batch.hpp"
#include "network/conditionals/table.hpp"
#include "support/kernel.hpp"
#include "support/random.hpp"

namespace bn {
namespace {

using Word = std::uint16_t;
constexpr std::size_t word_values = 1 << 16;

/// With more states than this, 16 bits tie too often, and a row is too long to go through when they do.
constexpr std::size_t most_states_in_lanes = 24;

/// Up to this many settings, testing for each in vector lanes beats looking the thresholds up row by row.
constexpr std::size_t most_settings_to_test = 33;
constexpr std::size_t tests_per_pass = 4;

constexpr std::size_t chunk_rows = 1024;
constexpr std::array<Word, chunk_rows> no_parents{};

/// Lets the compiler drop the scalar tail of a loop over a batch's padded rows.
BN_INLINE std::size_t padded(std::size_t rows) { return (rows + Batch::padding - 1) & ~(Batch::padding - 1); }

/// settings = earlier * size + states. `earlier` may be the settings themselves.
BN_KERNEL void add_parent(const Word* earlier, Word size, const State* states, Word* settings,
                          std::size_t rows) noexcept {
  for (std::size_t row = 0; row < padded(rows); ++row) {
    settings[row] = static_cast<Word>(earlier[row] * size + states[row]);
  }
}

/// Where a row's setting is one of the next few, turns `so_far(row)` from the first threshold into its own.
BN_INLINE void test_settings(const Word* thresholds, Word first, const Word* __restrict settings, Word* out,
                             std::size_t rows, auto so_far) {
  const auto change = [&](std::size_t step) {
    return static_cast<Word>(thresholds[first + step] ^ thresholds[0]);
  };
  const auto where = [](bool test, Word value) {
    return static_cast<Word>(-static_cast<Word>(test) & value);
  };
  const Word a = change(0), b = change(1), c = change(2), d = change(3);
  for (std::size_t row = 0; row < padded(rows); ++row) {
    const auto step = static_cast<Word>(settings[row] - first);
    out[row] = static_cast<Word>(so_far(row) ^ where(step == 0, a) ^ where(step == 1, b) ^
                                 where(step == 2, c) ^ where(step == 3, d));
  }
}

BN_INLINE void look_up(const Word* __restrict thresholds, std::size_t count, const Word* __restrict settings,
                       Word* __restrict out, std::size_t rows) {
  const Word zeroth = thresholds[0], next = thresholds[1];
  if (count > most_settings_to_test) {
#pragma GCC unroll 8
    for (std::size_t row = 0; row < rows; ++row) out[row] = thresholds[settings[row]];
    for (std::size_t row = rows; row < padded(rows); ++row) out[row] = 0;
  } else if (count <= 2) {
    for (std::size_t row = 0; row < padded(rows); ++row) out[row] = settings[row] == 0 ? zeroth : next;
  } else {
    test_settings(thresholds, 1, settings, out, rows, [=](std::size_t) { return zeroth; });
    for (std::size_t first = 1 + tests_per_pass; first < count; first += tests_per_pass) {
      test_settings(thresholds, static_cast<Word>(first), settings, out, rows,
                    [=](std::size_t row) { return out[row]; });
    }
  }
}

BN_INLINE Word word_at(const std::uint32_t* bits, std::size_t row) {
  Word word = 0;
  std::memcpy(&word, reinterpret_cast<const char*>(bits) + row * sizeof word, sizeof word);
  return word;
}

/// Counts the thresholds that each row's bits pass. Gives no_state where they tie, and says whether any did.
BN_KERNEL bool count_passed(const Word* thresholds, std::size_t count, std::size_t width,
                            const Word* settings, const std::uint32_t* __restrict bits,
                            State* __restrict states, std::size_t rows) noexcept {
  alignas(64) std::array<Word, chunk_rows> limits;
  for (std::size_t state = 0; state + 1 < width; ++state) {
    look_up(thresholds + state * count, count, settings, limits.data(), rows);
    const Word keep = state > 0 ? 0xFFFF : 0;
    // Thresholds rise, so a row that ties with one passes no later one, and its no_state stays.
    for (std::size_t row = 0; row < padded(rows); ++row) {
      const Word word = word_at(bits, row);
      const auto passed = static_cast<State>((states[row] & keep) + (word > limits[row] ? 1 : 0));
      states[row] = word == limits[row] ? no_state : passed;
    }
  }
  State greatest = 0;
  for (std::size_t row = 0; row < padded(rows); ++row) greatest = std::max(greatest, states[row]);
  return greatest == no_state;
}

/// As count_passed(), with the search's steps taken for all rows in turn, so that their loads overlap.
bool search_passed(const Word* thresholds, std::size_t width, const Word* settings, const std::uint32_t* bits,
                   State* states, std::size_t rows) {
  std::array<std::uint32_t, chunk_rows> places;
  for (std::size_t row = 0; row < rows; ++row)
    places[row] = static_cast<std::uint32_t>(settings[row] * width);
  for (std::size_t left = width; left > 1; left -= left / 2) {
    const auto half = static_cast<std::uint32_t>(left / 2);
    const Word* const probes = thresholds + half - 1;
#pragma GCC unroll 4
    for (std::size_t row = 0; row < rows; ++row)
      places[row] += half & -static_cast<std::uint32_t>(probes[places[row]] < word_at(bits, row));
  }
  bool tied = false;
  for (std::size_t row = 0; row < rows; ++row) {
    states[row] = static_cast<State>(places[row] - settings[row] * width);
    if (thresholds[places[row]] != word_at(bits, row) || states[row] + 1U == width) [[likely]]
      continue;
    states[row] = no_state;
    tied = true;
  }
  return tied;
}

/// In units of one vector pass over the rows.
bool is_search_cheaper(std::size_t width, std::size_t settings) {
  constexpr std::size_t per_load = 9;
  const std::size_t per_look_up = settings > most_settings_to_test ? per_load : 1 + settings / tests_per_pass;
  return per_load * (std::bit_width(width - 1) + 2) < (width - 1) * (1 + per_look_up);
}

}  // namespace

TableSampler::TableSampler(const Conditional& table)
    : family_(table.family()),
      cells_(table.stored_table()),
      width_(family_.child.domain->size()),
      settings_(cells_.size() / width_),
      is_searched_(is_search_cheaper(width_, settings_)) {
  if (width_ > 1 && width_ <= most_states_in_lanes && settings_ <= word_values) {
    thresholds_.resize(cells_.size() + tests_per_pass);
  } else {
    sums_.resize(cells_.size(), 2);  // no level passes the last state that is possible
  }
  for (std::size_t setting = 0; setting < settings_; ++setting) {
    const auto row = cells_.subspan(setting * width_, width_);
    std::size_t last_possible = width_ - 1;
    while (last_possible > 0 && row[last_possible] == 0) --last_possible;
    double sum = 0;
    for (std::size_t state = 0; state + 1 < width_; ++state) {
      sum = state < last_possible ? sum + row[state] : 2;
      if (sums_.empty()) {
        thresholds_[is_searched_ ? setting * width_ + state : state * settings_ + setting] =
            static_cast<Word>(std::min<double>(sum * word_values, word_values - 1));
      } else {
        sums_[setting * width_ + state] = sum;
      }
    }
  }
}

void TableSampler::sample(Batch& batch, Random& random) const {
  if (sums_.empty()) {
    sample_in_lanes(batch, random);
  } else {
    sample_by_search(batch, random);
  }
}

void TableSampler::sample_in_lanes(Batch& batch, Random& random) const {
  alignas(64) std::array<Word, chunk_rows> combined;
  alignas(64) std::array<std::uint32_t, chunk_rows / 2> bits;
  for (std::size_t first = 0; first < batch.rows(); first += chunk_rows) {
    const std::size_t rows = std::min(chunk_rows, batch.rows() - first);
    const Word* settings = no_parents.data();
    for (const Variable& parent : family_.parents) {
      const State* const states = batch.states(parent.node).data() + first;
      if (&parent == family_.parents.data()) {
        settings = states;
      } else {
        add_parent(settings, static_cast<Word>(parent.domain->size()), states, combined.data(), rows);
        settings = combined.data();
      }
    }
    random.fill_bits(std::span(bits).first(padded(rows) / 2));
    State* const states = batch.states(family_.child.node).data() + first;
    const bool tied =
        is_searched_
            ? search_passed(thresholds_.data(), width_, settings, bits.data(), states, rows)
            : count_passed(thresholds_.data(), settings_, width_, settings, bits.data(), states, rows);
    std::fill(states + rows, states + padded(rows), State{0});
    for (std::size_t row = 0; tied && row < rows; ++row) {
      if (states[row] != no_state) continue;
      states[row] = state_at(settings[row], (word_at(bits.data(), row) + random.uniform()) / word_values);
    }
  }
}

void TableSampler::sample_by_search(Batch& batch, Random& random) const {
  const auto settings = setting_numbers(family_, batch);
  const auto states = batch.states(family_.child.node);
  std::vector<double> levels(batch.rows());
  random.fill_uniform(levels);
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    const double* const sums = sums_.data() + settings[row] * width_;
    std::size_t state = 0;
    for (std::size_t left = width_; left > 1; left -= left / 2) {
      state += sums[state + left / 2 - 1] <= levels[row] ? left / 2 : 0;
    }
    states[row] = static_cast<State>(state);
  }
}

State TableSampler::state_at(std::size_t setting, double level) const {
  State found = 0;
  for (State state = 0; state < width_ && level >= 0; ++state) {
    const double p = cells_[setting * width_ + state];
    if (p > 0) found = state;
    level -= p;
  }
  return found;
}

}  // namespace bn
