#include "cli/interrupts.hpp"

#include <unistd.h>

#include <csignal>
#include <ctime>
#include <initializer_list>

namespace bn {
namespace {

constexpr unsigned grace_seconds = 2;

std::atomic<bool> stop = false;
std::atomic<int> caught = 0;
std::atomic<std::time_t> caught_at = 0;

extern "C" void on_signal(int number) {
  if (number == SIGALRM) return end_by_signal(caught != 0 ? caught.load() : SIGALRM);
  caught = number;
  if (number != SIGINT) alarm(grace_seconds);
  if (!stop.exchange(true)) {
    caught_at = std::time(nullptr);
  } else if (std::time(nullptr) - caught_at > grace_seconds) {
    end_by_signal(number);
  }
}

}  // namespace

std::atomic<bool>& catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = on_signal;  // without SA_RESTART, so that a blocked read returns
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGALRM}) {
    struct sigaction before{};
    sigaction(number, &action, &before);
    if (before.sa_handler == SIG_IGN) sigaction(number, &before, nullptr);  // as under nohup
  }
  std::signal(SIGXFSZ, SIG_IGN);  // a file-size limit becomes an error of write()
  return stop;
}

void end_by_signal(int number) {
  std::signal(number, SIG_DFL);
  std::raise(number);
}

int last_signal() { return caught; }

}  // namespace bn
