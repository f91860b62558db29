#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "answers/answer.hpp"

namespace bn {

/// Standard output and standard error: answers as text or JSON, errors, and the progress bar.
class Console {
 public:
  explicit Console(bool json);

  void show(const Answer& answer);
  void show_progress(std::string_view job, double share_done);

  /// Runs `work`, and shows the error if it throws. Returns whether it went well.
  bool attempt(const std::function<void()>& work);

  /// Throws if the output cannot be written.
  void flush();

 private:
  using Clock = std::chrono::steady_clock;

  void clear_progress();

  bool json_;
  bool on_terminal_, errors_on_terminal_, colour_;
  bool progress_shown_ = false;
  std::string pending_;
  Clock::time_point quiet_since_ = Clock::now();
};

/// The columns of the terminal; 100 where output goes elsewhere.
std::size_t terminal_width();

}  // namespace bn
