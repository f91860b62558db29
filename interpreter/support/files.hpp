#pragma once

#include <cstddef>
#include <string>
#include <string_view>

struct gzFile_s;

namespace bn {

/// A model file is read whole. The largest public networks take under 10 MB.
constexpr std::size_t max_text_bytes = std::size_t{1} << 30;

/// The lower-case extension without its dot, looking through ".gz": "a.BIF.gz" gives "bif".
std::string extension_of(std::string_view path);

/// A file's bytes, in order. Gzip is undone.
class InputFile {
 public:
  explicit InputFile(std::string path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  /// Fills the buffer unless the file ends first, and returns the number of bytes read.
  std::size_t read(char* buffer, std::size_t size);

 private:
  std::string path_;
  gzFile_s* file_;
};

/// All of a file's bytes, less a UTF-8 byte-order mark.
std::string read_file(const std::string& path);

/// Throws, with the place, unless the text is UTF-8.
void require_utf8(std::string_view text, const std::string& path);

/// A file that appears whole, on commit(), or not at all. Pipes and devices are written directly,
/// and a terminal gets control characters as escapes. A path that ends in ".gz" is compressed.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail_to_write() const;

  std::string path_;
  std::string target_;     // path_ with links followed
  std::string temporary_;  // empty where the output is direct, and after commit()
  int descriptor_ = -1;
  bool is_terminal_ = false;
  gzFile_s* compressor_ = nullptr;
};

void write_file(const std::string& path, std::string_view bytes);

}  // namespace bn
