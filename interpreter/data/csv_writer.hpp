#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "data/csv_cell.hpp"
#include "support/context.hpp"
#include "support/files.hpp"

namespace bn {

/// A CSV file that is written block by block, and appears whole on commit() or not at all. Lines end in '\n'.
/// Write text cells with append_cell(), numbers with append_exact(), and batches with a RowFormatter.
class CsvWriter {
 public:
  /// Appends a block's whole lines to `text`, which starts empty.
  using Format = std::function<void(std::size_t block, std::size_t worker, std::string& text)>;

  CsvWriter(const std::string& path, std::span<const std::string> header);

  /// A tab in a .tsv file, and otherwise a comma.
  char separator() const { return separator_; }

  void write(std::string_view lines) { file_.write(lines); }

  /// Formats `count` blocks on the context's threads, and writes each in order while later ones are being
  /// formatted. It holds a few more blocks than threads. Of the blocks that throw, the first one's exception
  /// is rethrown.
  void write_blocks(const Context& context, std::size_t count, const Format& format);

  void commit() { file_.commit(); }

 private:
  OutputFile file_;
  char separator_;
};

}  // namespace bn
