#include "learning/family_data.hpp"

#include <algorithm>
#include <cmath>

#include "learning/complete_rows.hpp"
#include "learning/counting.hpp"
#include "network/batch_rows.hpp"

namespace bn {

void FamilyRecord::add(const Family& family, const Batch& batch, const Context& context) {
  if (sums) {
    sums->add(batch, context);
  } else if (counts.empty()) {
    rows.push_back(batch);
  } else {
    add_counts(family, batch, counts);
  }
}

void FamilyRecord::add(const Family& family, Batch&& batch, const Context& context) {
  sums || !counts.empty() ? add(family, batch, context) : rows.push_back(std::move(batch));
}

double log_likelihood(const Conditional& conditional, const FamilyData& data) {
  if (data.sums != nullptr) return data.sums->log_likelihood(conditional);
  const auto under_conditional = [&](const Batch& rows) {
    std::vector<double> terms(rows.rows());
    if (!terms.empty()) conditional.log_density(rows, terms);
    return weighted_sum(terms, rows.weights);
  };
  const auto table = conditional.stored_table();
  double sum = 0;
  for (const Batch& rows : data.rows) sum += under_conditional(rows);
  if (table.empty() && !data.counts.empty())
    return sum + under_conditional(rows_of_counts(conditional.family(), data.counts));
  for (std::size_t cell = 0; cell < data.counts.size(); ++cell) {
    if (data.counts[cell] > 0) sum += data.counts[cell] * std::log(table[cell]);
  }
  return sum;
}

Batch rows_of_counts(const Family& family, std::span<const double> counts) {
  const std::vector<Variable> members = members_of(family);
  Batch rows(family, std::ranges::count_if(counts, [](double count) { return count > 0; }));
  std::vector<State> setting(members.size());
  for (const double count : counts) {
    if (count > 0) {
      for (std::size_t i = 0; i < members.size(); ++i)
        rows.states(members[i].node)[rows.weights.size()] = setting[i];
      rows.weights.push_back(count);
    }
    next_setting(setting, members);
  }
  return rows;
}

}  // namespace bn
