#pragma once

#include "evaluator/builtin.hpp"

// Lists that the option `limit` may cut short.
namespace bn {

/// How many entries a list shows, unless `with limit = N` says otherwise.
constexpr std::size_t default_list_limit = 50;

/// The option `limit`.
std::size_t list_limit(const Call& call);

/// Cuts a list that was made with room for one more entry. Returns whether it was complete.
template <typename Item>
bool cut_to_limit(std::vector<Item>& items, std::size_t limit) {
  const bool is_complete = items.size() <= limit;
  if (!is_complete) items.pop_back();
  return is_complete;
}

/// A list that was cut short prints, but has no value: its length or a comparison with it would mislead.
template <typename Shown>
Value with_list_answer(Value list, Shown answer) {
  if (!answer.is_complete) list = {};
  return with_answer(std::move(list), std::move(answer));
}

/// A list of sets, which prints under the heading. `sets` was made with room for one more than the limit.
Value list_sets(const Call& call, std::vector<Nodes> sets, std::string heading, std::string remark);

}  // namespace bn
