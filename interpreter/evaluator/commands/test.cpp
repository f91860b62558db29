#include <cmath>

#include "answers/data_tests.hpp"
#include "data/dataset.hpp"
#include "evaluator/claims.hpp"
#include "evaluator/commands/data_options.hpp"
#include "evaluator/commands/listing.hpp"
#include "evaluator/commands/structure.hpp"
#include "graph/node_sets.hpp"
#include "learning/data_notes.hpp"
#include "learning/structure/claims_on_data.hpp"

namespace bn {
namespace {

/// The model and the file's other columns, for as long as a claim that may name those is being read.
class WithColumns {
 public:
  WithColumns(Session& session, CsvFile& file) : session_(session), before_(session.model()) {
    Network network = session.network();
    ColumnMatch match = match_columns(file, network.variables());
    infer_variable_types(network, file, match);
    ColumnsAsVariables wider = columns_as_variables(file, std::move(network));
    left_out = std::move(wider.left_out);
    session.update(std::move(wider.network));
  }
  WithColumns(const WithColumns&) = delete;
  WithColumns& operator=(const WithColumns&) = delete;
  ~WithColumns() { session_.edit() = std::move(before_); }

  std::vector<std::string> left_out;

 private:
  Session& session_;
  Model before_;
};

Value test_one_claim(Call& call, CsvFile& file) {
  const WithColumns with_columns(call.session, file);
  const Network& network = call.network();
  Claim claim;
  try {
    claim = read_claim(call);
  } catch (Error& error) {
    if (error.hint.empty()) error.hint = listed(with_columns.left_out, "and", 3);
    throw;
  }
  auto& [left, right, given] = claim.sets;
  if (left.empty() || right.empty()) call.fail_usage("neither side of the claim may be empty");
  auto answer = std::make_shared<ClaimTestAnswer>();
  answer->claim = named(network, claim);
  answer->level = test_level(call);
  for (Nodes* set : {&left, &right, &given}) *set = sorted_set(*set);

  const ColumnMatch match =
      match_columns(file, network.variables(sorted_set(joined(joined(left, right), given))));
  if (!match.absent.empty()) fail("{} has no column in {}", match.absent[0].name, file.path());
  Batch rows = read_dataset(file, match).rows;
  for (const auto [node, value] : claim.context) {
    std::vector<std::size_t> matching;
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      if (rows.value(node, row) == value) matching.push_back(row);
    }
    rows = rows.select(matching);
    std::erase(given, node);
  }
  answer->test = test_claim(network, rows, claim.sets, call.context());
  if (std::isnan(answer->test.p)) fail("{} has too few rows to test {}", file.path(), answer->claim.text());
  answer->unused_rows = rows.rows() - answer->test.rows;
  return {!answer->is_rejected(), answer};
}

Value test_whole_graph(Call& call, CsvFile& file) {
  Network network = call.network();
  if (network.size() == 0) call.fail_usage("the model is empty, so it makes no claims");
  const Batch rows = read_dataset(file, match_data(network, file, {}).match).rows;
  if (rows.rows() == 0) fail("{} has no rows", file.path());
  auto answer = std::make_shared<GraphTestAnswer>();
  answer->level = test_level(call);
  answer->most_shown = call.count_option("limit", 1).value_or(default_list_limit);
  const GraphTest result = test_graph(network, rows, answer->level, call.context());
  for (const auto& [claim, test, corrected_p] : result.rejected) {
    answer->rejected.push_back({named(network, claim), test, corrected_p});
  }
  answer->rows = rows.rows();
  answer->tested = result.tested;
  answer->sparse = result.sparse;
  answer->untestable = result.untestable;
  return {result.rejected.empty(), answer};
}

}  // namespace

double test_level(const Call& call) {
  const double level = call.number_option("alpha").value_or(0.05);
  if (level <= 0 || level >= 1) call.session.fail(*call.option("alpha"), "alpha must lie between 0 and 1");
  return level;
}

Value run_test(Call& call) {
  const Syntax* const on = call.clause("on");
  const bool has_claim = on != nullptr && !call.arguments.empty() && call.arguments[0].text != "graph";
  if (on == nullptr && (call.arguments.size() != 1 || call.arguments[0].kind == Syntax::Kind::independence)) {
    call.fail_usage("test needs a file of data");
  }
  CsvFile file(call.input_path(on != nullptr ? *on : call.only_argument()), csv_options(call),
               call.context());
  return has_claim ? test_one_claim(call, file) : test_whole_graph(call, file);
}

}  // namespace bn
