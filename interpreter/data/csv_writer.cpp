#include "data/csv_writer.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <vector>

namespace bn {
namespace {

/// Beyond one block for each thread, unless the blocks are too large for that.
constexpr std::size_t blocks_ahead = 4, most_bytes_ahead = 16 << 20;

/// Blocks on their way to a file, in a ring. Whichever thread finds the next one ready writes it, so the
/// others can run ahead and none waits for its turn.
class BlockQueue {
 public:
  BlockQueue(OutputFile& file, std::size_t count, std::size_t threads)
      : file_(file), count_(count), threads_(threads), room_(threads + blocks_ahead), slots_(room_) {}

  /// Formats and writes blocks until none is left to start.
  void work(const std::function<void(std::size_t block, std::string& text)>& format) {
    std::unique_lock lock(mutex_);
    while (true) {
      has_room_.wait(lock, [&] { return started_ >= count_ || started_ < written_ + room_; });
      if (started_ >= count_) return;
      const std::size_t block = started_++;
      Slot& slot = slots_[block % slots_.size()];
      if (!spare_.empty()) {
        slot.text = std::move(spare_.back());
        spare_.pop_back();
      }
      unlocked(lock, block, [&] {
        slot.text.clear();
        format(block, slot.text);
      });
      if (slot.text.size() > most_bytes_ahead / blocks_ahead) room_ = threads_;
      slot.is_ready = true;
      write_ready(lock);
    }
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct alignas(64) Slot {
    std::string text;
    bool is_ready = false;
  };

  /// A failure ends the file at its block. The earliest is kept, so that it does not depend on the threads.
  void unlocked(std::unique_lock<std::mutex>& lock, std::size_t block, const auto& step) {
    std::exception_ptr failure;
    lock.unlock();
    try {
      step();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (!failure || block >= count_) return;
    count_ = block;
    failure_ = failure;
    has_room_.notify_all();
  }

  void write_ready(std::unique_lock<std::mutex>& lock) {
    while (written_ < count_ && slots_[written_ % slots_.size()].is_ready) {
      Slot& slot = slots_[written_ % slots_.size()];
      slot.is_ready = false;  // which keeps other threads from writing meanwhile
      unlocked(lock, written_, [&] { file_.write(slot.text); });
      spare_.push_back(std::move(slot.text));
      ++written_;
      has_room_.notify_all();
    }
  }

  OutputFile& file_;
  std::size_t count_, threads_, room_, started_ = 0, written_ = 0;
  std::vector<Slot> slots_;
  std::vector<std::string> spare_;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable has_room_;
};

}  // namespace

CsvWriter::CsvWriter(const std::string& path, std::span<const std::string> header)
    : file_(path), separator_(extension_of(path) == "tsv" ? '\t' : ',') {
  std::string line;
  for (const std::string& name : header) {
    if (&name != header.data()) line += separator_;
    append_cell(line, name);
  }
  file_.write(line + '\n');
}

void CsvWriter::write_blocks(const Context& context, std::size_t count, const Format& format) {
  BlockQueue queue(file_, count, context.threads);
  parallel_for(context, std::min(context.threads, count), [&](std::size_t, std::size_t worker) {
    queue.work([&](std::size_t block, std::string& text) {
      context.check();
      format(block, worker, text);
    });
  });
  queue.rethrow_failure();
}

}  // namespace bn
