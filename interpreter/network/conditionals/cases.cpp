#include "network/conditionals/cases.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "network/batch.hpp"
#include "network/batch_rows.hpp"
#include "network/conditionals/arguments.hpp"
#include "network/conditionals/table.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

std::vector<ParameterPtr> distinct_parameters(std::span<const Case> cases) {
  std::vector<ParameterPtr> all;
  std::unordered_set<const Parameter*> seen;
  for (const Case& row : cases) {
    for (const ParameterPtr& block : row.conditional->parameters()) {
      if (seen.insert(block.get()).second) all.push_back(block);
    }
  }
  return all;
}

template <typename Cell>
void gather(std::span<const Cell> from, std::span<const std::size_t> places, std::span<Cell> to) {
  for (std::size_t i = 0; i < places.size(); ++i) to[i] = from[places[i]];
}

template <typename Cell>
void scatter(std::span<const Cell> from, std::span<const std::size_t> places, std::span<Cell> to) {
  for (std::size_t i = 0; i < places.size(); ++i) to[places[i]] = from[i];
}

struct SortedRows {
  std::vector<std::size_t> places, ends;
};

SortedRows sorted_by_case(std::span<const std::uint32_t> chosen, std::size_t cases) {
  SortedRows sorted{std::vector<std::size_t>(chosen.size() + 1), std::vector<std::size_t>(cases + 1)};
  auto& [places, ends] = sorted;
  // With few cases a counting sort waits on its counters, and a pass for each is quicker.
  if (cases <= 4) {
    for (std::size_t index = 0, end = 0; index < cases; ends[index++] = end) {
      for (std::size_t row = 0; row < chosen.size(); ++row) {
        places[end] = row;
        end += chosen[row] == index ? 1 : 0;
      }
    }
    return sorted;
  }
  for (const std::uint32_t index : chosen) ++ends[index + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  for (std::size_t row = 0; row < chosen.size(); ++row) places[ends[chosen[row]]++] = row;
  return sorted;
}

/// Only the family's columns, since the batch may hold a whole network's.
Batch part_of(const Batch& batch, const Family& family, std::span<const std::size_t> places) {
  Batch part(family, places.size());
  const auto copy = [&](const Variable& variable) {
    copy_cells(batch, variable.node, places, part, variable);
  };
  std::ranges::for_each(family.parents, copy);
  if (batch.has(family.child.node)) copy(family.child);
  if (!batch.weights.empty()) {
    part.weights.resize(places.size());
    gather<double>(batch.weights, places, part.weights);
  }
  return part;
}

/// Runs `compute`, which gives one number a row, case by case.
void by_case(const Cases& cases, const Batch& batch, std::span<double> out,
             void (Conditional::*compute)(const Batch&, std::span<double>) const) {
  std::vector<double> results;
  cases.split(batch, [&](std::size_t index, const Batch& part, std::span<const std::size_t> places) {
    results.resize(part.rows());
    (*cases.cases()[index].conditional.*compute)(part, results);
    scatter<double>(results, places, out);
  });
}

}  // namespace

Cases::Cases(Family family, std::vector<Case> cases, std::vector<std::uint32_t> rows, std::string_view form)
    : Conditional(std::move(family), distinct_parameters(cases)),
      cases_(std::move(cases)),
      rows_(std::move(rows)),
      form_(form) {
  std::unordered_map<const Parameter*, std::size_t> places;
  for (const ParameterPtr& block : parameters()) places.emplace(block.get(), places.size());
  const bool has_densities = this->family().child.domain->kind() == Domain::Kind::real && !is_deterministic();
  for (const Case& row : cases_) {
    if (has_densities && row.conditional->is_deterministic()) point_masses_.push_back(slots_.size());
    std::vector<std::size_t>& slots = slots_.emplace_back();
    for (const ParameterPtr& block : row.conditional->parameters()) slots.push_back(places[block.get()]);
  }
}

std::string Cases::case_text(std::size_t index) const {
  std::vector<std::string> parts;
  auto state = cases_[index].pattern.begin();
  for (const Variable& parent : discrete_parents(family())) {
    if (*state != no_state) parts.push_back(parent.with_value(*state));
    ++state;
  }
  return parts.empty() ? "the last row" : join(parts);
}

void Cases::split(const Batch& batch, const Visitor& visit) const {
  std::vector<std::uint32_t> chosen = setting_numbers(family(), batch);
  for (std::uint32_t& index : chosen) index = rows_[index];
  const auto [places, ends] = sorted_by_case(chosen, cases_.size());
  for (std::size_t index = 0, start = 0; index < cases_.size(); start = ends[index++]) {
    if (ends[index] == start) continue;
    const auto own = std::span(places).subspan(start, ends[index] - start);
    Batch part = part_of(batch, cases_[index].conditional->family(), own);
    try {
      visit(index, part, own);
    } catch (const BadArgument& error) {
      throw BadArgument(fmt::format("for {}, {}", case_text(index), error.what()), error.hint);
    }
  }
}

std::string Cases::source() const {
  const std::string form_alone = fmt::format("{}()", form_);
  const auto waits = [&](const Case& row) { return row.conditional->source() == form_alone; };
  return form_ != "table" && std::ranges::all_of(cases_, waits) ? form_alone : cases_source(family(), cases_);
}

ConditionalPtr Cases::with_parameters(std::vector<ParameterPtr> parameters) const {
  std::vector<Case> cases = cases_;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    std::vector<ParameterPtr> blocks;
    for (const std::size_t slot : slots_[index]) blocks.push_back(parameters[slot]);
    cases[index].conditional = cases[index].conditional->with_parameters(std::move(blocks));
  }
  return std::make_shared<Cases>(family(), std::move(cases), rows_, form_);
}

void Cases::log_density(const Batch& batch, std::span<double> out) const {
  by_case(*this, batch, out, &Conditional::log_density);
  if (point_masses_.empty()) return;
  // A density gives a single point no mass, so at a case's point mass it must not compete with that case.
  std::vector<bool> is_at_point(batch.rows());
  for (const std::size_t index : point_masses_) mark_point_masses(index, batch, is_at_point);
  const std::vector<std::uint32_t> settings = setting_numbers(family(), batch);
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    if (is_at_point[row] && !cases_[rows_[settings[row]]].conditional->is_deterministic())
      out[row] = -std::numeric_limits<double>::infinity();
  }
}

void Cases::mark_point_masses(std::size_t index, const Batch& batch, std::vector<bool>& is_at_point) const {
  const Conditional& conditional = *cases_[index].conditional;
  std::vector<Variable> reals = members_of(conditional.family());
  std::erase_if(reals, [](const Variable& member) { return member.domain->is_discrete(); });
  Batch rows(conditional.family(), 0);
  append_rows(rows, batch, reals, 0, batch.rows());
  std::vector<double> logs(batch.rows());
  const auto mark = [&] {
    conditional.log_density(rows, logs);
    for (std::size_t row = 0; row < logs.size(); ++row) is_at_point[row] = is_at_point[row] || logs[row] == 0;
  };
  if (reals.size() == rows.nodes().size()) return mark();

  const std::vector<Variable> keys = discrete_parents(family());
  std::vector<State> setting(keys.size());
  std::set<std::vector<State>> tried;
  for (std::size_t number = 0; number < rows_.size(); ++number, next_setting(setting, keys)) {
    if (rows_[number] != index) continue;
    std::vector<State> used = setting;
    for (std::size_t i = 0; i < keys.size(); ++i) used[i] = rows.has(keys[i].node) ? used[i] : 0;
    if (!tried.insert(used).second) continue;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (rows.has(keys[i].node)) rows.fill(keys[i].node, used[i]);
    }
    mark();
  }
}

void Cases::sample(Batch& batch, Random& random) const {
  const Node child = family().child.node;
  split(batch, [&](std::size_t index, Batch& part, std::span<const std::size_t> places) {
    cases_[index].conditional->sample(part, random);
    if (family().child.domain->is_discrete()) {
      scatter<State>(part.states(child), places, batch.states(child));
    } else {
      scatter<double>(part.reals(child), places, batch.reals(child));
    }
  });
}

bool Cases::is_deterministic() const {
  return std::ranges::all_of(cases_, [](const Case& row) { return row.conditional->is_deterministic(); });
}

void Cases::probabilities(const Batch& batch, std::span<double> out) const {
  const std::size_t states = family().child.domain->size();
  std::vector<double> p;
  split(batch, [&](std::size_t index, const Batch& part, std::span<const std::size_t> places) {
    p.resize(states * part.rows());
    cases_[index].conditional->probabilities(part, p);
    for (std::size_t state = 0; state < states; ++state) {
      scatter<double>(std::span(p).subspan(state * part.rows()), places, out.subspan(state * batch.rows()));
    }
  });
}

void Cases::moments(const Batch& batch, std::span<double> mean, std::span<double> sd) const {
  split(batch, [&](std::size_t index, const Batch& part, std::span<const std::size_t> places) {
    std::vector<double> means(part.rows()), sds(part.rows());
    cases_[index].conditional->moments(part, means, sds);
    scatter<double>(means, places, mean);
    scatter<double>(sds, places, sd);
  });
}

void Cases::cumulative(const Batch& batch, std::span<double> out) const {
  by_case(*this, batch, out, &Conditional::cumulative);
}

void Cases::quantile(const Batch& batch, std::span<const double> levels, std::span<double> out) const {
  split(batch, [&](std::size_t index, const Batch& part, std::span<const std::size_t> places) {
    std::vector<double> own_levels(part.rows()), values(part.rows());
    gather<double>(levels, places, own_levels);
    cases_[index].conditional->quantile(part, own_levels, values);
    scatter<double>(values, places, out);
  });
}

bool Cases::is_linear_gaussian(NodeSpan hidden) const {
  return std::ranges::all_of(cases_,
                             [&](const Case& row) { return row.conditional->is_linear_gaussian(hidden); });
}

void Cases::linear_terms(const Batch& batch, NodeSpan hidden, std::span<double> out) const {
  const std::size_t stride = 2 + hidden.size();
  split(batch, [&](std::size_t index, const Batch& part, std::span<const std::size_t> places) {
    std::vector<double> terms(stride * part.rows());
    cases_[index].conditional->linear_terms(part, hidden, terms);
    for (std::size_t i = 0; i < places.size(); ++i)
      std::copy_n(&terms[i * stride], stride, &out[places[i] * stride]);
  });
}

double Cases::add_gradient(const Batch& batch, Gradient& gradient) const {
  double total = 0;
  split(batch, [&](std::size_t index, const Batch& part, std::span<const std::size_t>) {
    Gradient own;
    for (const std::size_t slot : slots_[index]) own.emplace_back(gradient[slot].size());
    total += cases_[index].conditional->add_gradient(part, own);
    for (std::size_t i = 0; i < own.size(); ++i) {
      std::vector<double>& sums = gradient[slots_[index][i]];
      std::ranges::transform(sums, own[i], sums.begin(), std::plus());
    }
  });
  return total;
}

std::string cases_source(const Family& family, std::span<const Case> cases) {
  const std::vector<Variable> keys = discrete_parents(family);
  std::string out = "table {\n";
  for (const Case& row : cases) {
    if (row.pattern.empty()) return row.conditional->source();
    std::vector<std::string> labels;
    for (const Variable& parent : keys) {
      const State state = row.pattern[labels.size()];
      labels.push_back(state == no_state ? "_" : state_source(parent.domain->labels()[state]));
    }
    out += "  " + join(labels) + ": ";
    for (const char letter : row.conditional->source())
      out.append(1, letter).append(letter == '\n' ? 2 : 0, ' ');
    out += '\n';
  }
  return out + "}";
}

}  // namespace bn
