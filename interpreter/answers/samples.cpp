#include "answers/samples.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "answers/settings.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

constexpr std::size_t most_rows_shown = 100;

}  // namespace

void write_values(Fields& fields, std::span<const Variable> variables, const Batch& batch) {
  fields.key("variables").texts(names_of(variables));
  fields.key("values").begin_list();
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    fields.begin_list();
    for (const auto& [node, name, domain] : variables) {
      domain->is_discrete() ? fields.text(domain->labels()[batch.states(node)[row]])
                            : fields.number(batch.reals(node)[row]);
    }
    fields.end();
  }
  fields.end();
}

std::vector<Row> sample_table(std::span<const Variable> variables, const Batch& batch, std::size_t rows,
                              std::size_t room, const Screen& screen) {
  std::vector<Row> table(rows + 1);
  std::size_t used = room;
  for (const auto& [node, name, domain] : variables) {
    Row column{{name, Style::faint}};
    std::size_t widest = display_width(name);
    for (std::size_t row = 0; row < rows; ++row) {
      const double value = batch.value(node, row);
      column.emplace_back(domain->is_discrete() ? domain->text(value) : rounded_text(value));
      widest = std::max(widest, display_width(column.back().text));
    }
    used += widest + 2;
    if (used > screen.width() && !table[0].empty()) {
      table[0].emplace_back(
          fmt::format("and {} more", count_text(static_cast<double>(variables.size() - table[0].size()))),
          Style::faint);
      for (Row& row : table) row.resize(table[0].size());
      break;
    }
    for (std::size_t row = 0; row <= rows; ++row) table[row].push_back(std::move(column[row]));
  }
  return table;
}

void SampleAnswer::write_fields(Fields& fields) const {
  fields.key("rows").count(rows);
  fields.key("seed").count(seed);
  fields.key("method").text(method_name(how.method));
  if (!how.remark.empty()) fields.key("remark").text(how.remark);
  if (path.empty()) return write_values(fields, variables, values);
  fields.key("variables").texts(names_of(variables));
  fields.key("file").text(path);
}

void SampleAnswer::write_text(Screen& screen) const {
  screen.line(
      fmt::format("{}{}{}, with seed = {}", counted(rows, "sample"), given.empty() ? "" : " given " + given,
                  path.empty() ? "" : " written to " + path, seed),
      Style::strong);
  if (path.empty() && rows > 0) {
    constexpr std::size_t room_for_note = 16;
    const std::size_t shown = std::min(rows, most_rows_shown);

    bool shows_all = false;
    if (images.empty()) {
      const std::vector<Row> table = sample_table(variables, values, shown, room_for_note, screen);
      screen.table(table);
      shows_all = !table[1].back().text.empty();
    } else {
      shows_all = write_images(screen, images, variables, values, shown);
    }
    if (shown < rows || !shows_all) {
      screen.line(fmt::format("  {}add  to \"file.csv\"  to get them all",
                              shown < rows ? "and " + counted(rows - shown, "more row") + "; " : ""),
                  Style::faint);
    }
  }
  if (how.method != Method::exact) {
    screen.paragraph(fmt::format("drawn by {}", method_name(how.method)), Style::notice, 2)
        .paragraph(how.remark, Style::notice, 2);
  }
}

}  // namespace bn
