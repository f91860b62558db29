#pragma once

#include <string>
#include <string_view>
#include <vector>

// Names, states and strings as a .bn file has to write them.
namespace bn {

/// Bare where it can be, else in backticks. An array element such as X[2,3] stays bare.
std::string name_source(std::string_view name);
std::vector<std::string> names_source(std::vector<std::string> names);

/// Bare where it is a word or a number, else in double quotes.
std::string state_source(std::string_view label);

std::string quoted(std::string_view text, char quote = '"');

}  // namespace bn
