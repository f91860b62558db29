#pragma once

#include <string>
#include <string_view>

#include "network/network.hpp"

// Models as text in the language, which gives back the same numbers and the same order of variables.
namespace bn {

/// A saved file starts with this header and the number of its format.
constexpr std::string_view format_header = "# Saved by bn, format ";
constexpr int newest_format = 1;

/// A whole .bn file: model_source() under a comment that says who saved it.
std::string bn_source(const Network& network);

/// The declarations, params, edges and conditionals. Every line ends in a line break.
std::string model_source(const Network& network);

/// One variable's declaration, the params that it uses, and its conditional or else its edges.
std::string bn_source(const Network& network, Node node);

}  // namespace bn
