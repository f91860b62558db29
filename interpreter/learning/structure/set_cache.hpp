#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "graph/nodes_hash.hpp"

namespace bn {

template <typename Item>
std::size_t bytes_in(const std::vector<Item>& items) {
  return items.size() * sizeof(Item);
}

/// Values that are costly to compute, by a list of columns. Threads may share it. When it is full it starts
/// afresh, which costs time and changes no result.
template <typename Value = std::vector<double>>
class SetCache {
 public:
  using Entry = std::shared_ptr<const Value>;

  /// Null where there is none.
  Entry find(const Nodes& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(key);
    return found == entries_.end() ? nullptr : found->second;
  }

  Entry put(const Nodes& key, Value value) {
    Entry entry = std::make_shared<const Value>(std::move(value));
    const std::scoped_lock lock(mutex_);
    if (bytes_ > most_bytes) {
      entries_.clear();
      bytes_ = 0;
    }
    if (entries_.insert_or_assign(key, entry).second) bytes_ += bytes_in(*entry) + bytes_per_entry;
    return entry;
  }

  template <typename Compute>
  Entry get(const Nodes& key, const Compute& compute) {
    const Entry known = find(key);
    return known ? known : put(key, compute());
  }

 private:
  static constexpr std::size_t most_bytes = 128 << 20;
  static constexpr std::size_t bytes_per_entry = 160;

  std::mutex mutex_;
  std::unordered_map<Nodes, Entry, NodesHash> entries_;
  std::size_t bytes_ = 0;
};

}  // namespace bn
