#include "data/records.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "data/csv_cell.hpp"
#include "support/kernel.hpp"
#include "support/text.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace bn {
namespace {

constexpr std::size_t block = 64;

/// A bit for each byte of a block that equals `wanted`.
BN_INLINE std::uint64_t matches(const char* bytes, char wanted) {
  std::uint64_t bits = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
  for (std::size_t i = 0; i < block; i += 16) {
    const __m128i part = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + i));
    bits |= static_cast<std::uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(part, _mm_set1_epi8(wanted)))) << i;
  }
#else
  for (std::size_t i = 0; i < block; ++i) bits |= static_cast<std::uint64_t>(bytes[i] == wanted) << i;
#endif
  return bits;
}

BN_KERNEL std::size_t count_byte(const char* bytes, std::size_t size, char wanted) noexcept {
  constexpr std::size_t run = 3 * block;  // few enough to count in a byte
  std::size_t total = 0, at = 0;
  for (; at + run <= size; at += run) {
    std::uint8_t count = 0;
    for (std::size_t i = 0; i < run; ++i)
      count = static_cast<std::uint8_t>(count + (bytes[at + i] == wanted));
    total += count;
  }
  for (; at < size; ++at) total += bytes[at] == wanted;
  return total;
}

/// `quoted` ends with a number past the text. The bytes after the text are neither separators nor line ends.
BN_KERNEL std::size_t find_cells(const char* bytes, std::size_t size, Dialect dialect, std::size_t line,
                                 const std::uint32_t* quoted, std::uint32_t* starts,
                                 Records::Row* rows) noexcept {
  std::size_t row_count = 0;
  std::uint32_t cells = 0, first_cell = 0;
  std::size_t row_line = line;
  starts[0] = 0;
  for (std::uint32_t base = 0; base < size; base += block) {
    const std::uint64_t line_ends = matches(bytes + base, dialect.line_end);
    std::uint64_t ends = matches(bytes + base, dialect.separator) | line_ends;
    for (; *quoted < base + block; ++quoted) ends &= ~(std::uint64_t{1} << (*quoted - base));
    for (std::uint64_t rest = line_ends; rest != 0; rest &= rest - 1) {
      ++line;
      if ((ends & rest & -rest) == 0) continue;
      const auto next_cell = cells + static_cast<std::uint32_t>(std::popcount(ends & (rest ^ (rest - 1))));
      rows[row_count++] = {first_cell, next_cell - first_cell, row_line};
      first_cell = next_cell;
      row_line = line;
    }
    // Writing eight at a time, some in vain, spares a mispredicted branch in most blocks.
    std::uint32_t* out = starts + cells + 1;
    cells += static_cast<std::uint32_t>(std::popcount(ends));
    for (; ends != 0; out += 8) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 8; ++i) {
        out[i] = base + 1 + static_cast<std::uint32_t>(std::countr_zero(ends));
        ends &= ends - 1;
      }
    }
  }
  return row_count;
}

/// Whether cells end at all the odd offsets, and at no others.
BN_KERNEL bool alternates(const char* bytes, std::size_t size, Dialect dialect) noexcept {
  constexpr std::uint64_t odd_bits = 0xAAAAAAAAAAAAAAAA;
  for (std::size_t base = 0; base < size; base += block) {
    const std::uint64_t ends =
        matches(bytes + base, dialect.separator) | matches(bytes + base, dialect.line_end);
    if (ends != (size - base < block ? odd_bits & ((std::uint64_t{1} << (size - base)) - 1) : odd_bits))
      return false;
  }
  return true;
}

/// Each bit becomes the parity of those up to it.
std::uint64_t running_parity(std::uint64_t bits) {
#pragma GCC unroll 6
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

/// Moves the bits of one block after another on by one byte.
struct Delay {
  std::uint64_t carry = 0;
  std::uint64_t operator()(std::uint64_t bits) { return bits << 1 | std::exchange(carry, bits >> 63); }
};

bool is_padding(char byte, Dialect dialect) {
  return (byte == ' ' || byte == '\t' || byte == '\r') && byte != dialect.separator &&
         byte != dialect.line_end;
}

bool ends_cell(char byte, Dialect dialect) { return byte == dialect.separator || byte == dialect.line_end; }

/// A quote in the middle of a cell, as in 5" disk, is plain text.
bool opens_cell(std::string_view text, std::size_t quote, Dialect dialect) {
  while (quote > 0 && is_padding(text[quote - 1], dialect)) --quote;
  return quote == 0 || ends_cell(text[quote - 1], dialect);
}

}  // namespace

char* Records::extend(std::size_t bytes) {
  size_ += bytes;
  if (bytes_.size() < size_ + padding) bytes_.resize(size_ + size_ / 16 + padding);
  return bytes_.data() + size_ - bytes;
}

// R quotes every label. While quotes only stand at the very ends of cells or in pairs, their parity tells
// what is inside them, a block at a time. Returns the start of a cell near where that stops.
std::size_t Records::pass_regular_quotes(Dialect dialect) {
  Delay before_opening{1}, after_closing, after_return;
  std::uint64_t starts_inside = 0;
  std::size_t passed = 0;
  for (std::size_t base = 0; base + block <= size_; base += block) {
    const char* const bytes = bytes_.data() + base;
    const std::uint64_t quotes = matches(bytes, '"'), returns = matches(bytes, '\r');
    const std::uint64_t ends = matches(bytes, dialect.separator) | matches(bytes, dialect.line_end);
    const std::uint64_t inside = running_parity(quotes) ^ starts_inside;
    const std::uint64_t opening = quotes & inside, closing = quotes & ~inside, next = after_closing(closing);
    const std::uint64_t irregular = (opening & ~before_opening(ends | closing)) |
                                    (next & ~(ends | quotes | returns)) |
                                    (after_return(next & returns & ~ends) & ~ends);
    if (irregular != 0) break;
    for (std::uint64_t rest = ends & inside; rest != 0; rest &= rest - 1) {
      quoted_.push_back(static_cast<std::uint32_t>(base + std::countr_zero(rest)));
    }
    if ((ends & ~inside) != 0) passed = base + std::bit_width(ends & ~inside);
    starts_inside = 0 - (inside >> 63);
  }
  quoted_.erase(std::ranges::lower_bound(quoted_, passed), quoted_.end());
  return passed;
}

Records::Border Records::find_border(Dialect dialect) {
  const std::string_view all = text();
  Border border;
  quoted_.clear();
  std::size_t end = size_;
  std::size_t open = all.find('"');
  if (open < size_) open = all.find('"', pass_regular_quotes(dialect));
  while (open < size_) {
    std::size_t at = open + 1;
    if (opens_cell(all, open, dialect)) {
      for (; at < size_; ++at) {
        if (ends_cell(all[at], dialect)) quoted_.push_back(static_cast<std::uint32_t>(at));
        if (all[at] == '"' && (++at == size_ || all[at] != '"')) break;
      }
      while (at < size_ && is_padding(all[at], dialect)) ++at;
      if (at == size_ || !ends_cell(all[at], dialect)) {
        border.open_quote = all.substr(open, at - open);
        border.is_malformed = at < size_;
        end = open;
        break;
      }
      ++at;
    }
    open = at < size_ && all[at] == '"' ? at : all.find('"', at);
  }
  do {
    end = all.substr(0, end).rfind(dialect.line_end);
  } while (end != std::string_view::npos && std::ranges::binary_search(quoted_, end));
  border.bytes = end + 1;
  border.lines = count_byte(all.data(), border.bytes, dialect.line_end);
  return border;
}

bool Records::split_as_grid(Dialect dialect) {
  const std::size_t length = text().find(dialect.line_end) + 1;
  if (!quoted_.empty() || size_ != length * rows.size() || !alternates(bytes_.data(), size_, dialect))
    return false;
  const auto cells = static_cast<std::uint32_t>(length / 2);
  for (std::uint32_t row = 0; row < rows.size(); ++row) {
    if (bytes_[(row + 1) * length - 1] != dialect.line_end) return false;
    rows[row] = {row * cells, cells, first_line + row};
  }
  for (; grid_starts_ <= size_ / 2; ++grid_starts_)
    starts_[grid_starts_] = static_cast<std::uint32_t>(2 * grid_starts_);
  return true;
}

void Records::split(Dialect dialect, const Border& border) {
  std::fill_n(bytes_.data() + size_, padding, '\0');
  if (starts_size_ < bytes_.size()) {
    starts_size_ = bytes_.size();
    starts_ = std::make_unique_for_overwrite<std::uint32_t[]>(starts_size_);
    grid_starts_ = 0;
  }
  rows.resize(border.lines);
  is_grid_ = split_as_grid(dialect);
  if (is_grid_) return;
  grid_starts_ = 0;
  quoted_.push_back(UINT32_MAX);
  rows.resize(
      find_cells(bytes_.data(), size_, dialect, first_line, quoted_.data(), starts_.get(), rows.data()));
}

Place Records::place(std::string_view part, const std::string& path) const {
  return place_of(part, text(), path, first_line);
}

std::string_view without_spaces(std::string_view cell) {
  const auto is_visible = [](char byte) { return byte > ' ' && byte < '\x7F'; };
  if (cell.empty() || (is_visible(cell.front()) && is_visible(cell.back()))) return cell;
  for (std::size_t before = 0; before != cell.size();) {
    before = cell.size();
    cell = trimmed(cell);
    for (const std::string_view space : {"\u00A0", "\u202F", "\u200B", "\uFEFF"}) {
      if (cell.starts_with(space)) cell.remove_prefix(space.size());
      if (cell.ends_with(space)) cell.remove_suffix(space.size());
    }
  }
  return cell;
}

std::string cell_text(std::string_view cell) {
  cell = without_spaces(cell);
  if (cell.size() < 2 || cell.front() != '"' || cell.back() != '"') return composed(unguarded(cell));
  std::string text;
  for (std::size_t at = 1; at + 1 < cell.size(); at += cell[at] == '"' ? 2 : 1) text += cell[at];
  return composed(unguarded(text));
}

}  // namespace bn
