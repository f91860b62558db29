#pragma once

namespace bn {

/// Unlike std::isdigit, this inlines and takes any byte.
constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

}  // namespace bn
