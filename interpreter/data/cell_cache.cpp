#include "data/cell_cache.hpp"

#include <utility>

namespace bn {

std::optional<std::uint32_t> CellCache::find_long(std::string_view cell) const {
  if (cell.size() <= longest || long_cells_.empty()) return {};
  const auto found = long_cells_.find(cell);
  return found == long_cells_.end() ? std::nullopt : std::optional(found->second);
}

void CellCache::remember(std::string_view cell, std::uint32_t code) {
  constexpr std::size_t most_slots = 2048;
  constexpr std::size_t tries_for_each_size = 3;
  constexpr std::size_t most_long_cells = 256, longest_kept = 256;
  if (cell.size() > longest) {
    if (long_cells_.size() < most_long_cells && cell.size() <= longest_kept) long_cells_.emplace(cell, code);
    return;
  }
  Slot key = key_of(cell.data(), cell.size());
  key.code = code;

  // A look-up tries one slot only, so a collision calls for another hash function, and then for more room.
  const auto is_used = [](const Slot& slot) { return slot.head != Slot().head; };
  if (is_used(slots_[view().index_of(key)]) && slots_.size() < most_slots) {
    const std::size_t size = slots_.size() * (++collisions_ % tries_for_each_size == 0 ? 2 : 1);
    multiplier_ *= 0xD1342543DE82EF95;
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(size))) {
      if (is_used(slot)) slots_[view().index_of(slot)] = slot;
    }
  }
  slots_[view().index_of(key)] = key;
}

}  // namespace bn
