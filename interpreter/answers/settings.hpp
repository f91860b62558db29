#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "answers/screen.hpp"
#include "network/family.hpp"

// Tables with a row for each setting of some discrete variables.
namespace bn {

std::vector<std::string> names_of(std::span<const Variable> variables);

/// A heading that ends in `columns`, and the first `most` settings' labels, each completed by `extend`.
std::vector<Row> rows_by_setting(std::span<const Variable> variables, const Row& columns,
                                 const std::function<void(Row& row, std::size_t setting)>& extend,
                                 std::size_t most = SIZE_MAX);

/// A heading for each of the variable's states: "Grade = A".
Row state_columns(const Variable& variable);

/// Ends a list that shows only some of its `count` items, each a `noun`.
void write_rest(Screen& screen, std::size_t count, std::size_t shown, std::string_view noun);

}  // namespace bn
