#include "data/csv_file.hpp"

#include <algorithm>
#include <exception>
#include <mutex>

#include "support/kernel.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

// A chunk and its offsets stay in a core's own cache.
constexpr std::size_t usual_chunk_bytes = std::size_t{192} << 10;

// A round is long enough that threads seldom wait for each other. It also ends at a number of cells, since
// those take memory however short they are. A row takes about as much as four cells.
constexpr std::size_t most_round_bytes = std::size_t{6} << 20;
constexpr std::size_t most_round_cells = std::size_t{3} << 20;
constexpr std::size_t cells_per_row = 4;

BN_KERNEL bool is_plain_ascii(const char* bytes, std::size_t size) noexcept {
  std::uint8_t highest = 0;  // NUL wraps round to 255
  for (std::size_t i = 0; i < size; ++i) highest = std::max(highest, static_cast<std::uint8_t>(bytes[i] - 1));
  return highest < 0x7F;
}

bool is_empty_row(std::string_view text, char separator) {
  return std::ranges::all_of(
      text, [&](char byte) { return byte == separator || byte == ' ' || byte == '\t' || byte == '\r'; });
}

}  // namespace

CsvFile::CsvFile(std::string path, CsvOptions options, const Context& context)
    : path_(std::move(path)),
      options_(std::move(options)),
      context_(context),
      source_(path_, options_.encoding, context),
      records_(context.threads) {
  read_header();
  chunk_bytes_ = std::clamp(64 * header_.names.size(), usual_chunk_bytes, max_row_bytes);
}

void CsvFile::read_header() {
  constexpr std::size_t lines_wanted = 8;
  source_.expect_rewind(true);
  Records start;
  std::optional<Header> header;
  std::size_t mark = 0;
  source_ended_ = false;
  for (std::size_t more = 16 << 10; !header; more = start.text().size()) {
    if (source_ended_ || more > max_row_bytes) {
      require_text(start);
      if (start.text().find('"') == std::string_view::npos && source_ended_) fail("{} is empty", path_);
      throw Error(fmt::format("the header of {} never ends", path_), "is a quote left open?");
    }
    const std::size_t count = source_.read(start.extend(more), more);
    start.truncate(start.text().size() - more + count);
    source_ended_ = count < more;
    mark = start.text().starts_with("\uFEFF") ? 3 : 0;
    const auto breaks =
        std::ranges::count_if(start.text(), [](char byte) { return byte == '\n' || byte == '\r'; });
    if (source_ended_ || static_cast<std::size_t>(breaks) >= lines_wanted || 2 * more > max_row_bytes) {
      header = find_header(start.text().substr(mark), source_ended_, options_.decimal_comma);
    }
  }
  source_.expect_rewind(false);
  header_ = std::move(*header);
  carried_ = start.text().substr(mark + header_.data_offset);
  start.truncate(mark + header_.data_offset);
  require_text(start);
  next_line_ = header_.data_line;
  rows_passed_ = 0;
}

void CsvFile::rewind() {
  source_.rewind();
  read_header();
}

void CsvFile::require_text(const Records& records) const {
  const std::string_view text = records.text();
  if (is_plain_ascii(text.data(), text.size())) return;
  const std::size_t offset = std::min(find_invalid_utf8(text), text.find('\0'));
  if (offset == std::string_view::npos) return;
  if (records.first_line == 1 && text.starts_with("PK\3\4")) {
    throw Error(fmt::format("{} is a workbook or a zip archive, not a CSV file", path_), "save it as CSV");
  }
  throw Error("this file is not UTF-8 text",
              R"(name its encoding, as in: with encoding = "windows-1252" (or "utf-16"))",
              records.place(text.substr(offset, 1), path_));
}

Records::Border CsvFile::read_chunk(Records& records) {
  records.first_line = next_line_;
  records.truncate(0);
  std::ranges::copy(carried_, records.extend(carried_.size()));
  Records::Border border;
  for (std::size_t more = chunk_bytes_; border.bytes == 0; more = records.text().size()) {
    if (!source_ended_) {
      const std::size_t count = source_.read(records.extend(more), more);
      records.truncate(records.text().size() - more + count);
      source_ended_ = count < more;
    }
    if (source_ended_ && !records.text().ends_with(header_.dialect.line_end)) {
      *records.extend(1) = header_.dialect.line_end;
    }
    border = records.find_border(header_.dialect);
    if (border.bytes > 0) break;
    const bool is_too_long = records.text().size() > max_row_bytes;
    if (!border.open_quote.empty() && (border.is_malformed || source_ended_ || is_too_long)) {
      throw Error(
          border.is_malformed ? "text follows the quote that closes this cell" : "this quote never closes",
          R"(a quote inside a quoted cell is written twice: "5"" disk")",
          records.place(border.open_quote, path_));
    }
    if (is_too_long) {
      throw Error(fmt::format("this row is longer than the limit of {}", bytes_text(max_row_bytes)), "",
                  records.place(records.text().substr(0, 1), path_));
    }
  }
  carried_ = records.text().substr(border.bytes);
  records.truncate(border.bytes);
  records.ends_file = source_ended_ && carried_.empty();
  next_line_ += border.lines;
  return border;
}

void CsvFile::split(Records& records, const Records::Border& border) const {
  records.split(header_.dialect, border);
  std::erase_if(records.rows, [&](const Records::Row& row) {
    const bool may_be_row = options_.keeps_empty_rows && row.cells > 1 && row.cells >= header_.names.size();
    return !may_be_row && is_empty_row(records.text(row), header_.dialect.separator);
  });
}

void CsvFile::keep_chosen_rows(Records& records) {
  const std::size_t count = records.rows.size();
  const auto before = [&](std::size_t row) { return std::min(count, row - std::min(row, rows_passed_)); };
  records.ends_file = records.ends_file && before(options_.last_row) == count;
  records.rows.resize(before(options_.last_row));
  records.rows.erase(records.rows.begin(), records.rows.begin() + before(options_.first_row - 1));
  rows_passed_ += count;
}

void CsvFile::fail_on_width(const Records& records, const Records::Row& row) const {
  const std::size_t width = header_.names.size();
  const bool is_long = row.cells > width;
  std::string hint = is_long ? "a cell that holds the separator needs quotes round it" : "";
  if (row.line <= header_.data_line + 2 && is_long) {
    hint = fmt::format("is line {} a title, or do numbers have decimal commas? Otherwise, {}", header_.line,
                       hint);
  }
  if (!is_long && records.ends_file && &row == &records.rows.back()) {
    hint =
        "if it is a footer, or the file was cut short, remove it or choose rows, as in: with rows = 1..100";
  }
  throw Error(
      fmt::format("this row has {}, but the header on line {} names {}", counted(row.cells, "cell"),
                  header_.line, counted(width, "column")),
      hint, records.place(is_long ? records.cells(row, width, row.cells - width) : records.text(row), path_));
}

std::size_t CsvFile::round_size() const { return std::max<std::size_t>(2, most_round_bytes / chunk_bytes_); }

std::size_t CsvFile::next_round(const std::function<void(Records&, std::size_t, std::size_t)>& work) {
  const bool chooses_rows = options_.first_row > 1 || options_.last_row != SIZE_MAX;
  const std::size_t width = header_.names.size();
  std::mutex reading;
  std::vector<std::exception_ptr> failures(round_size());
  std::size_t chunks = 0, cells = 0;
  bool has_failed = false;
  const auto is_done = [&] {
    return has_failed || (source_ended_ && carried_.empty()) || rows_passed_ >= options_.last_row;
  };

  // Only one thread reads at a time, and it knows where quotes are, so no border falls inside a cell.
  const auto take_chunk = [&](std::size_t, std::size_t worker) {
    std::unique_lock lock(reading);
    if (is_done() || (chunks >= 2 && cells >= most_round_cells)) return;
    const std::size_t chunk = chunks++;
    try {
      Records& records = records_[worker];
      const Records::Border border = read_chunk(records);
      cells += border.lines * (width + cells_per_row);
      if (!chooses_rows) lock.unlock();
      split(records, border);
      if (chooses_rows) {
        keep_chosen_rows(records);
        lock.unlock();
      }
      require_text(records);
      for (const Records::Row& row : records.rows) {
        if (row.cells < width ||
            (row.cells > width &&
             !is_empty_row(records.cells(row, width, row.cells - width), header_.dialect.separator))) {
          fail_on_width(records, row);
        }
      }
      work(records, chunk, worker);
    } catch (...) {
      if (!lock) lock.lock();
      has_failed = true;
      failures[chunk] = std::current_exception();
    }
  };
  if (!is_done()) parallel_for(context_, source_ended_ ? 1 : failures.size(), take_chunk);

  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
  if (chunks == 0 && options_.last_row != SIZE_MAX && rows_passed_ < options_.last_row) {
    fail("{} has only {}, so there is no row {}", path_, counted(rows_passed_, "row"), options_.last_row);
  }
  return chunks;
}

}  // namespace bn
