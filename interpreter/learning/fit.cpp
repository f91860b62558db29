#include "learning/fit.hpp"

#include <algorithm>
#include <numeric>

#include "data/row_reader.hpp"
#include "learning/em.hpp"
#include "learning/maximise.hpp"
#include "network/conditionals/cases.hpp"
#include "network/conditionals/parametric.hpp"
#include "network/distributions.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

/// Fits the groups whose families have no gap anywhere, and returns the others.
std::vector<FitGroup> fit_observed_groups(Network& network, const FitPlan& plan, TrainingData& data,
                                          const FitOptions& options, const Context& context,
                                          FitReport& report) {
  std::vector<bool> is_observed(network.size());
  for (std::size_t i = 0; i < data.notes.columns.size(); ++i) {
    is_observed[data.notes.columns[i].node] = data.notes.gaps[i] == 0 || data.incomplete_lines.empty();
  }
  const auto has_gaps = [&](Node node) {
    return plan.is_informed[node] &&
           (!is_observed[node] || !std::ranges::all_of(network.graph().parents(node),
                                                       [&](Node parent) { return is_observed[parent]; }));
  };
  std::vector<FitGroup> observed, others;
  for (const FitGroup& group : plan.groups)
    (std::ranges::any_of(group.nodes, has_gaps) ? others : observed).push_back(group);

  // Rows with gaps elsewhere are complete as far as these groups go.
  Nodes extended;
  for (const FitGroup& group : observed) {
    std::ranges::copy_if(group.nodes, std::back_inserter(extended), [&](Node node) {
      return !data.incomplete.empty() && (plan.is_counted[node] || plan.is_summed[node]);
    });
  }
  std::vector<std::optional<FamilyRecord>> records(network.size());
  parallel_for(context, extended.size(), [&](std::size_t i, std::size_t) {
    const Family& family = network.conditional(extended[i])->family();
    FamilyRecord& record = records[extended[i]].emplace(data.complete_record(family));
    for (const Batch& batch : data.incomplete) record.add(family, batch, context);
  });
  const std::size_t complete_batches = data.complete.size();
  std::ranges::move(data.incomplete, std::back_inserter(data.complete));
  const auto family_data = [&](Node node) {
    if (!plan.is_informed[node]) return FamilyData();
    return records[node] ? records[node]->data() : data.complete_data(node);
  };
  FitOptions own = options;
  if (!others.empty()) own.iterations.reset();
  const std::vector<Estimated> estimates =
      maximise(network, observed, plan, family_data, own, std::nullopt, context);
  std::ranges::move(std::span(data.complete).subspan(complete_batches), data.incomplete.begin());
  data.complete.resize(complete_batches);

  add_to_report(estimates, report);
  report.log_likelihood = data.constant_log_likelihood;
  for (const Estimated& estimated : estimates) {
    report.log_likelihood += estimated.log_likelihood;
    report.iterations = std::max(report.iterations, estimated.iterations);
    report.converged = report.converged && estimated.converged;
  }
  return others;
}

/// Whether it is like Normal(0, 1), whose arguments are plain numbers, for every setting of the parents.
bool ignores_parents(const Conditional& conditional) {
  const auto* const cases = dynamic_cast<const Cases*>(&conditional);
  if (cases != nullptr && cases->cases().size() > 1) return false;
  const auto* const only =
      dynamic_cast<const Parametric*>(cases != nullptr ? cases->cases()[0].conditional.get() : &conditional);
  return only != nullptr && only->is_all_own() && dynamic_cast<const Weighted*>(only) == nullptr;
}

Fitted finish(Network network, const FitPlan& plan, TrainingData& data, const FitOptions& options,
              const Context& context) {
  data.notes.require_rows();
  FitReport report;
  for (const FitGroup& group : plan.groups) report.fitted += group.nodes.size();
  if (options.prior.smoothing > 0)
    report.penalties.push_back("smoothing = " + rounded_text(options.prior.smoothing));
  if (options.prior.bdeu > 0) report.penalties.push_back("bdeu = " + rounded_text(options.prior.bdeu));
  if (!plan.uninformed.empty()) {
    const std::vector<std::string> names = names_source(network.names(plan.uninformed));
    report.remarks.push_back(fmt::format("not fitted, since the data says nothing about {}: {}",
                                         names.size() == 1 ? "it" : "them", listed(names)));
  }

  for (const FitGroup& group : plan.groups) {
    const Node node = group.nodes[0];
    if (network.graph().parents(node).empty() || !ignores_parents(*network.conditional(node))) continue;
    report.remarks.push_back(
        fmt::format("as written, {} does not depend on its parents; use them in its arguments, or give each "
                    "state a table row",
                    name_source(network.name(node))));
  }

  const std::vector<FitGroup> with_gaps = fit_observed_groups(network, plan, data, options, context, report);
  if (!data.incomplete_lines.empty()) run_em(network, with_gaps, plan, data, options, context, report);
  if (data.notes.impossible.count == data.notes.rows) {
    throw Error("every row is impossible under the conditionals that fit cannot change",
                "see what `score` says of them");
  }
  report.data = data.file_notes();
  return {std::move(network), std::move(report)};
}

}  // namespace

Fitted fit(Network network, CsvFile& file, const FitOptions& options) {
  auto [match, notes] = match_data(network, file, options.hidden);
  const FitPlan plan = plan_fit(network, match.nodes());
  TrainingData data(network, plan, std::move(notes), file.context());
  {
    RowReader reader(file, std::move(match));
    for (auto batches = reader.next(); !batches.empty(); batches = reader.next()) {
      data.add(batches, reader.lines());
      file.context().progress("reading", file.share_read());
    }
  }
  return finish(std::move(network), plan, data, options, file.context());
}

Fitted fit(Network network, const Batch& rows, const FitOptions& options, const Context& context) {
  settle_types(network);
  const FitPlan plan = plan_fit(network, rows.nodes());
  TrainingData data(network, plan, DataNotes(network, rows.nodes()), context);
  Batch copy = rows;
  std::vector<std::size_t> numbers(rows.rows());
  std::ranges::iota(numbers, 1);
  data.add({&copy, 1}, {&numbers, 1});
  return finish(std::move(network), plan, data, options, context);
}

}  // namespace bn
