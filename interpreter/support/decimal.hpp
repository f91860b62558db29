#pragma once

#include <cstddef>

namespace bn {

/// The most characters that write_exact() gives, and the room that it may scribble on.
constexpr std::size_t widest_exact = 24, room_for_exact = 48;

/// Writes the shortest text that reads back as the same double, and returns its end.
char* write_exact(char* out, double value);

}  // namespace bn
