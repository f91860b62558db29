#include "support/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>
#include <vector>

#include "support/error.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace bn {
namespace fs = std::filesystem;
namespace {

std::string similar_file(const fs::path& path) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry :
       fs::directory_iterator(path.has_parent_path() ? path.parent_path() : ".", ignored)) {
    names.push_back(entry.path().filename());
  }
  return did_you_mean(path.filename().string(), names);
}

/// printable(), but for tabs and line ends.
std::string printable_lines(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\t\n"), text.size());
    result += printable(text.substr(0, end));
    result += text.substr(end, 1);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return result;
}

}  // namespace

std::string extension_of(std::string_view path) {
  fs::path name = case_folded(path);
  if (name.extension() == ".gz") name = name.stem();
  return name.has_extension() ? name.extension().string().substr(1) : "";
}

InputFile::InputFile(std::string path) : path_(std::move(path)), file_(gzopen(path_.c_str(), "rbe")) {
  if (file_ != nullptr) return;
  const int cause = errno;
  throw Error(fmt::format("cannot read {}: {}", path_, std::strerror(cause)),
              cause == ENOENT ? similar_file(path_) : "");
}

InputFile::~InputFile() { gzclose(file_); }

std::size_t InputFile::read(char* buffer, std::size_t size) {
  const std::size_t count = gzfread(buffer, 1, size, file_);
  int status = Z_OK;
  gzerror(file_, &status);
  if (status == Z_ERRNO && errno == EINTR) throw Interrupted();
  if (status == Z_ERRNO) fail("cannot read {}: {}", path_, std::strerror(errno));
  if (status != Z_OK) fail("cannot read {}: the gzip data is damaged or cut short", path_);
  return count;
}

std::string read_file(const std::string& path) {
  InputFile file(path);
  std::error_code unknown;
  const std::uintmax_t stored = fs::file_size(path, unknown);
  std::string text;
  std::size_t size = 0;
  for (std::uintmax_t room = unknown ? 1 << 16 : stored + 1; size == text.size(); room = 2 * size) {
    if (std::max<std::uintmax_t>(size, unknown ? 0 : stored) > max_text_bytes) {
      fail("{} holds more than the limit of {}", path, bytes_text(max_text_bytes));
    }
    text.resize(room > max_text_bytes / 2 && size > 0 ? max_text_bytes + 1 : room);
    size += file.read(text.data() + size, text.size() - size);
  }
  text.resize(size);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

void require_utf8(std::string_view text, const std::string& path) {
  const std::size_t offset = std::min(find_invalid_utf8(text), text.find('\0'));
  if (offset == std::string_view::npos) return;
  throw Error("this file is not UTF-8 text", "save it with the encoding UTF-8",
              place_of(text.substr(offset, 1), text, path));
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  struct stat old{};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (path_ == "/dev/stdout") {
    descriptor_ = dup(STDOUT_FILENO);  // shares the position, where the shell has made it a file
  } else if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else if (!exists || access(path_.c_str(), W_OK) == 0) {
    target_ = exists ? fs::canonical(path_).string() : path_;
    for (int attempt = 0; attempt == 0 || (descriptor_ < 0 && errno == EEXIST); ++attempt) {
      temporary_ = fs::path(target_).replace_filename(fmt::format(".bn-{}-{}.part", getpid(), attempt));
      descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
    }
    if (exists && descriptor_ >= 0) fchmod(descriptor_, old.st_mode & 0777);
  }
  if (descriptor_ < 0) fail_to_write();
  is_terminal_ = isatty(descriptor_) != 0;
  if (!is_terminal_ && case_folded(path_).ends_with(".gz")) compressor_ = gzdopen(dup(descriptor_), "wb1");
}

OutputFile::~OutputFile() {
  if (compressor_ != nullptr) gzclose(compressor_);
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  std::string shown;
  if (is_terminal_) bytes = shown = printable_lines(bytes);
  while (!bytes.empty()) {
    const auto count = compressor_ != nullptr
                           ? static_cast<ssize_t>(gzfwrite(bytes.data(), 1, bytes.size(), compressor_))
                           : ::write(descriptor_, bytes.data(), bytes.size());
    if (count <= 0) fail_to_write();
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void OutputFile::commit() {
  if (compressor_ != nullptr && gzclose(std::exchange(compressor_, nullptr)) != Z_OK) fail_to_write();
  if (close(std::exchange(descriptor_, -1)) != 0) fail_to_write();
  if (!temporary_.empty() && rename(temporary_.c_str(), target_.c_str()) != 0) fail_to_write();
  temporary_.clear();
}

void OutputFile::fail_to_write() const {
  if (errno == EINTR) throw Interrupted();
  fail("cannot write {}: {}", path_, std::strerror(errno));
}

void write_file(const std::string& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace bn
