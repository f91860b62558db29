#include "evaluator/commands/data_options.hpp"

#include "graph/node_sets.hpp"

namespace bn {

CsvOptions csv_options(Call& call) {
  CsvOptions options{.encoding = call.word_option("encoding").value_or(""),
                     .decimal_comma = call.choice_option("decimal", {".", ","}) == 1U,
                     .weight = call.word_option("weight").value_or("")};
  if (const auto rows = call.value_option("rows")) {
    const Range* const range = rows->as<Range>();
    if (range == nullptr || range->first < 1 || range->size() == 0) {
      call.session.fail(*call.option("rows"), "rows must be a range of one row or more, counted from 1",
                        "write: with rows = 1..500");
    }
    options.first_row = static_cast<std::size_t>(range->first);
    options.last_row = static_cast<std::size_t>(range->last);
  }
  return options;
}

FitOptions fit_options(Call& call) {
  FitOptions options{
      .prior = {call.number_option("smoothing").value_or(0), call.number_option("bdeu").value_or(0)},
      .l2 = call.number_option("l2"),
      .iterations = call.count_option("iterations", 1),
      .restarts = call.count_option("restarts"),
      .tolerance = call.number_option("tolerance"),
      .seed = call.seed().value_or(default_seed)};
  options.hidden = sorted_set(call.variables_option("hidden").value_or(Nodes()));
  return options;
}

}  // namespace bn
