#pragma once

#include <string_view>

#include "answers/answer.hpp"
#include "answers/screen.hpp"
#include "learning/data_notes.hpp"

namespace bn {

void write_notes(Fields& fields, const DataNotes& notes);

/// A labelled line for each thing worth saying. `fate` is what became of the impossible rows.
void write_notes(Screen& screen, const DataNotes& notes, std::string_view fate);

/// One labelled line of a report.
void write_entry(Screen& screen, std::string_view label, std::string_view text, Style style = Style::plain);

/// A notice for each of the first `most` items. The report's `field` has them all.
void write_entries(Screen& screen, std::string_view label, std::span<const std::string> items,
                   std::string_view field, std::size_t most = 8);

/// "891 rows of titanic.csv".
std::string rows_text(const DataNotes& notes);

/// "A, B and 7 more".
std::string names_listed(std::vector<std::string> names);

}  // namespace bn
