#include "data/column_types.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "data/cell_cache.hpp"
#include "data/cells.hpp"
#include "data/doubtful_labels.hpp"
#include "data/totals_row.hpp"
#include "support/ascii.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

/// The distinct labels among some cells. Past max_inferred_states, only the cells are counted.
struct Labels {
  std::set<std::string, std::less<>> texts;
  std::size_t cells = 0;

  bool are_too_many() const { return texts.size() > max_inferred_states; }
  void add(std::string_view text) {
    if (!are_too_many() && !texts.contains(text)) texts.emplace(text);
  }
};

enum Kind : std::uint32_t { missing, number, odd_number, word, kinds };

struct Tally {
  std::array<Labels, kinds> labels;
  CellCache cache;

  // A cell's code is its kind; but each word has a code of its own, from `kinds` up, so that it is counted.
  std::map<std::string, std::uint32_t, std::less<>> word_codes;
  std::vector<std::size_t> cells_by_code = std::vector<std::size_t>(kinds);

  std::uint32_t take(std::string_view cell, bool decimal_comma) {
    if (const auto code = cache.find_long(cell)) return *code;
    if (labels[number].are_too_many() && number_in(cell, decimal_comma)) return number;
    const std::string spaced = cell_text(cell);
    const std::string_view text = without_spaces(spaced);
    const Kind kind = means_missing(text)              ? missing
                      : number_in(text, decimal_comma) ? number
                      : looks_numeric(text)            ? odd_number
                                                       : word;
    labels[kind].add(text);
    std::uint32_t code = kind;
    if (kind == word && !labels[word].are_too_many()) {
      code = word_codes.emplace(text, kinds + word_codes.size()).first->second;
      cells_by_code.resize(kinds + word_codes.size());
    }
    if (kind == word || cell.size() <= CellCache::longest)
      cache.remember(cell, code);  // long numbers seldom recur
    return code;
  }

  void add(const Records& records, std::size_t column, bool decimal_comma) {
    CellCache::View view = cache.view();
    for (const Records::Row& row : records.rows) {
      const std::string_view cell = records.cell(row, column);
      if (const CellCache::Slot* slot = view.find(cell.data(), cell.size())) {
        ++cells_by_code[slot->code];
      } else {
        const std::uint32_t code = take(cell, decimal_comma);
        ++cells_by_code[code];
        view = cache.view();
      }
    }
  }
};

/// What all threads found.
struct Total {
  std::array<Labels, kinds> labels;
  LabelCounts words;

  void add(const Tally& tally) {
    for (std::size_t kind = 0; kind < kinds; ++kind) {
      for (const std::string& text : tally.labels[kind].texts) labels[kind].add(text);
      labels[kind].cells += tally.cells_by_code[kind];
    }
    for (const auto& [text, code] : tally.word_codes) {
      words[text] += tally.cells_by_code[code];
      labels[word].cells += tally.cells_by_code[code];
    }
  }
};

DomainPtr numeric_type(const Labels& numbers, bool needs_states, bool decimal_comma) {
  if (numbers.are_too_many() || numbers.texts.empty()) return Domain::real();
  std::set<double> values;
  for (const std::string& text : numbers.texts) values.insert(*number_in(text, decimal_comma));
  if (std::ranges::all_of(values, [](double value) { return value == 0 || value == 1; }))
    return Domain::range(0, 1);

  // In a short file, ages are few and whole too. Codes repeat, or run without a gap.
  const bool is_run = *values.rbegin() - *values.begin() < static_cast<double>(values.size());
  const bool are_codes = values.size() <= max_inferred_codes && std::ranges::all_of(values, is_whole) &&
                         (is_run || numbers.cells >= 3 * values.size());
  if (!are_codes && !needs_states) return Domain::real();
  std::vector<std::string> labels;
  for (const double value : values) labels.push_back(exact_text(value));
  return Domain::labelled(std::move(labels));
}

bool are_truth_values(const Labels& words) {
  return std::ranges::all_of(words.texts, [](const std::string& text) {
    return text.size() <= 5 && (case_folded(text) == "true" || case_folded(text) == "false");
  });
}

/// Male and male are one label, and reading matches any case. Genotypes and grades (AA, Aa; A, a) stay apart.
void merge_letter_cases(std::vector<std::string>& labels) {
  std::map<std::string, std::size_t> positions;
  std::vector<std::string> merged;
  for (std::string& label : labels) {
    const std::string folded = case_folded(label);
    const bool keeps_case = folded.size() < 2 || folded[0] == folded[1];
    const auto [entry, is_new] = positions.emplace(keeps_case ? label : folded, merged.size());
    if (is_new) merged.emplace_back();
    merged[entry->second] = std::move(label);  // lower case sorts last, and wins
  }
  std::ranges::sort(merged);
  labels = std::move(merged);
}

InferredType labelled_type(const Total& tally, bool needs_states, bool decimal_comma) {
  std::vector<std::string> labels;
  std::size_t cells = 0;
  for (const Kind kind : {number, odd_number, word}) {
    labels.append_range(tally.labels[kind].texts);
    cells += tally.labels[kind].cells;
  }
  if (labels.size() > max_inferred_states) {
    return {nullptr,
            fmt::format("has over {} different labels, like names or free text", max_inferred_states)};
  }
  merge_letter_cases(labels);
  constexpr std::size_t few_labels = 30;
  if (!needs_states && labels.size() > few_labels && 2 * labels.size() > cells) {
    return {nullptr, fmt::format("has {} different labels in {} cells, like names or free text",
                                 labels.size(), cells)};
  }
  std::ranges::stable_sort(
      labels, {}, [&](const std::string& text) { return number_in(text, decimal_comma).value_or(HUGE_VAL); });
  return {.domain = Domain::labelled(std::move(labels)), .doubts = doubtful_labels(tally.words)};
}

/// Whether the text is like 1,234,567, 1,234.5 or 1.234,5. With points alone, it may be an address.
bool has_thousands(std::string_view text) {
  const auto are_digits = [](std::string_view part) { return std::ranges::all_of(part, is_digit); };
  const std::size_t first = text.find_first_of(",.");
  if (first == std::string_view::npos) return false;
  const char mark = text[first];
  for (text.remove_prefix(first); text.starts_with(mark); text.remove_prefix(4)) {
    if (text.size() < 4 || !are_digits(text.substr(1, 3))) return false;
  }
  if (text.empty()) return mark == ',';
  return text.starts_with(mark == ',' ? '.' : ',') && are_digits(text.substr(1));
}

/// Whether the words are more than codes would be, and are all numbers with one unit, like 5.1 cm.
bool are_quantities(const Labels& words) {
  if (words.texts.size() <= max_inferred_codes) return false;
  const std::string_view unit = unit_of(*words.texts.begin());
  return !unit.empty() &&
         std::ranges::all_of(words.texts, [&](const std::string& text) { return unit_of(text) == unit; });
}

InferredType type_of(const Total& tally, bool needs_states, bool decimal_comma) {
  const auto& [gaps, numbers, odd_numbers, words] = tally.labels;
  const std::size_t numeric = numbers.cells + odd_numbers.cells;
  if (numeric + words.cells == 0) return {nullptr, "has no values"};
  if (numeric == 0 && are_truth_values(words)) return {Domain::boolean()};
  if (!needs_states && are_quantities(words)) return {Domain::real()};  // reading then points at the unit

  // 10% and 20% can be labels. A decimal comma, thousands, or many such values, make a numeric column written
  // wrongly.
  const auto is_misspelt_number = [&](const std::string& text) {
    return number_in(text, !decimal_comma).has_value() || has_thousands(text);
  };
  const bool is_written_wrongly = odd_numbers.texts.size() > max_inferred_codes ||
                                  std::ranges::any_of(odd_numbers.texts, is_misspelt_number);
  const DomainPtr numeric_domain =
      is_written_wrongly ? Domain::real() : numeric_type(numbers, needs_states, decimal_comma);

  // Among codes, a word can be a label too (1, 2, 3, more), unless it is very rare.
  const std::size_t others = words.cells + (is_written_wrongly ? 0 : odd_numbers.cells);
  const std::size_t cells = numeric + words.cells;
  const bool are_measurements = !numeric_domain->is_discrete() || numeric_domain->size() > max_inferred_codes;
  const bool are_strays = are_measurements ? 2 * others < cells && words.texts.size() <= max_inferred_codes
                                           : 5 * others <= cells && others <= 2 + cells / 10000;
  const bool are_few_among_many = numbers.are_too_many() && 10 * others < cells;
  if (others > 0 && !are_strays && !are_few_among_many)
    return labelled_type(tally, needs_states, decimal_comma);
  return {numeric_domain};
}

void require_one_header(const CsvFile& file, const Records& records) {
  if (file.header().names.size() < 2) return;
  for (const Records::Row& row : records.rows) {
    if (records.text(row) != file.header().text) continue;
    throw Error("the header is repeated here",
                "remove this row; or, if it is a case, declare the variables' states",
                records.place(records.text(row), file.path()));
  }
}

}  // namespace

std::vector<InferredType> infer_types(CsvFile& file, std::span<const TypeQuestion> questions) {
  if (questions.empty()) return {};
  const bool decimal_comma = file.options().decimal_comma;
  std::vector<Column> columns;
  for (const TypeQuestion& question : questions) {
    columns.append_range(question.columns);
  }
  std::vector<std::vector<Tally>> tallies(file.context().threads);
  TotalsCheck totals(file, std::move(columns));
  const auto tally_chunk = [&](const Records& records, std::size_t chunk, std::size_t worker) {
    require_one_header(file, records);
    totals.take_text(records, chunk);
    tallies[worker].resize(questions.size());
    for (std::size_t i = 0; i < questions.size(); ++i) {
      for (const Column& column : questions[i].columns)
        tallies[worker][i].add(records, column.index, decimal_comma);
    }
  };
  file.expect_rewind();
  while (const std::size_t chunks = file.next_round(tally_chunk)) {
    totals.end_round(chunks);
    file.context().progress("finding types", file.share_read());
  }
  file.rewind();

  std::vector<InferredType> types;
  for (std::size_t i = 0; i < questions.size(); ++i) {
    Total all;
    for (const std::vector<Tally>& tally : tallies) {
      if (!tally.empty()) all.add(tally[i]);
    }
    types.push_back(type_of(all, questions[i].needs_states, decimal_comma));
  }
  return types;
}

}  // namespace bn
