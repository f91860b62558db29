#pragma once

#include <string_view>

#include "graph/node.hpp"

namespace bn {

struct NodesHash {
  std::size_t operator()(const Nodes& nodes) const {
    const auto* bytes = reinterpret_cast<const char*>(nodes.data());
    return std::hash<std::string_view>()({bytes, nodes.size() * sizeof(Node)});
  }
};

}  // namespace bn
