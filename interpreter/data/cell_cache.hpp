#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "support/text.hpp"

namespace bn {

/// Remembers the code of each cell by its bytes as written, so that quotes, spaces, letter case and
/// accents are dealt with once for each spelling. It may forget. Cells must be followed by Records::padding.
class CellCache {
 public:
  static constexpr std::size_t longest = 16;

  struct Slot {
    std::uint64_t head = UINT64_MAX, tail = 0;  // no UTF-8 text has the byte 255
    std::uint32_t code = 0;
  };

  /// A copy of what a look-up needs, which a loop can keep in registers. remember() spoils it.
  struct View {
    const Slot* slots;
    std::uint64_t multiplier;
    int shift;

    /// The cell's slot, or null. A cell of more than `longest` bytes has none.
    const Slot* find(const char* cell, std::size_t size) const {
      if (size > longest) return nullptr;
      const Slot key = key_of(cell, size);
      const Slot& slot = slots[index_of(key)];
      return ((slot.head ^ key.head) | (slot.tail ^ key.tail)) == 0 ? &slot : nullptr;
    }

    std::size_t index_of(const Slot& key) const { return ((key.head + 3 * key.tail) * multiplier) >> shift; }
  };

  View view() const { return {slots_.data(), multiplier_, 64 - std::countr_zero(slots_.size())}; }

  /// The slower look-up for cells that are too long for a slot.
  std::optional<std::uint32_t> find_long(std::string_view cell) const;

  void remember(std::string_view cell, std::uint32_t code);

 private:
  static Slot key_of(const char* cell, std::size_t size) {
    // Sixteen bytes of ones, then of zeros: a window on them masks a cell of any size.
    static constexpr std::array<std::uint64_t, 4> ones{UINT64_MAX, UINT64_MAX, 0, 0};
    const char* const mask = reinterpret_cast<const char*>(ones.data()) + longest - size;
    return {word(cell) & word(mask), word(cell + 8) & word(mask + 8)};
  }

  static std::uint64_t word(const char* bytes) {
    std::uint64_t value = 0;
    std::memcpy(&value, bytes, sizeof value);
    return value;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(4);
  std::unordered_map<std::string, std::uint32_t, TextHash, std::equal_to<>> long_cells_;
  std::uint64_t multiplier_ = 0x9E3779B97F4A7C15;
  std::size_t collisions_ = 0;
};

}  // namespace bn
