#include "evaluator/commands/listing.hpp"

#include "answers/graph_lists.hpp"

namespace bn {

std::size_t list_limit(const Call& call) {
  return call.count_option("limit", 1).value_or(default_list_limit);
}

Value list_sets(const Call& call, std::vector<Nodes> sets, std::string heading, std::string remark) {
  SetsAnswer answer;
  answer.heading = std::move(heading);
  answer.remark = std::move(remark);
  answer.is_complete = cut_to_limit(sets, list_limit(call));
  List values;
  for (Nodes& set : sets) {
    answer.sets.push_back(call.network().names(set));
    values.push_back(make_set(std::move(set)));
  }
  return with_list_answer(make_list(std::move(values)), std::move(answer));
}

}  // namespace bn
