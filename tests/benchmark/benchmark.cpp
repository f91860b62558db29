// Times each case of cases.bn at three sizes through each interface, and prints a Markdown table.
// With --gain, it sets one thread beside all of them instead, at each case's largest size.
// Usage: bn_benchmark [--threads N] [--gain] [part of a case's name...]
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <iterator>
#include <sstream>

#include "evaluator/run.hpp"
#include "support/files.hpp"
#include "support/numbers.hpp"
#include "tests/support/folders.hpp"

namespace {

using namespace bn;
using Words = std::vector<std::string>;

struct Case {
  std::string name;
  Words sizes;
  std::string preparation, job;
};

struct Measure {
  double seconds = 0;
  double megabytes = 0;
};

/// cases.bn is shared definitions, then cases: "## name: sizes", the preparation, "# timed", and the job.
std::vector<Case> read_cases(std::string& definitions) {
  std::vector<Case> cases;
  std::string* part = &definitions;
  std::istringstream lines(read_file(testing::source_path("tests/benchmark/cases.bn")));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("## ")) {
      const std::size_t colon = line.rfind(':');
      std::istringstream sizes(line.substr(colon + 1));
      cases.push_back({line.substr(3, colon - 3), {std::istream_iterator<std::string>(sizes), {}}});
      part = &cases.back().preparation;
    } else if (line == "# timed") {
      part = &cases.back().job;
    } else {
      *part += line + "\n";
    }
  }
  return cases;
}

/// Runs `work` in a child process.
Measure measure(const std::function<void()>& work, const char* output = "/dev/null") {
  const auto start = std::chrono::steady_clock::now();
  const pid_t child = fork();
  if (child == 0) {
    dup2(open(output, O_WRONLY | O_CREAT | O_TRUNC, 0600), STDOUT_FILENO);
    work();
    _exit(0);
  }
  int status = 0;
  rusage usage{};
  wait4(child, &status, 0, &usage);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  return {status == 0 ? taken.count() : NAN, static_cast<double>(usage.ru_maxrss) / 1000};
}

std::function<void()> command(Words words, const std::string& input = "/dev/null") {
  words.insert(words.begin(), testing::build_path("bn"));
  return [=] {
    std::vector<char*> pointers;
    for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
    pointers.push_back(nullptr);
    dup2(open(input.c_str(), O_RDONLY), STDIN_FILENO);
    execv(pointers[0], pointers.data());
    _exit(127);
  };
}

/// The best of three runs, or one run where that takes over `patience` seconds.
Measure best_measure(const std::function<void()>& work, double patience) {
  Measure best = measure(work);
  for (int repeat = 1; repeat < 3 && best.seconds < patience; ++repeat)
    best.seconds = std::min(best.seconds, measure(work).seconds);
  return best;
}

std::string milliseconds(const Measure& taken) {
  return fmt::format("{:.{}f}", taken.seconds * 1000, taken.seconds < 0.1 ? 1 : 0);
}

/// Part of a table's row.
struct Cells {
  std::string text;
  bool went_well = true;
};

Cells time_threads(const std::string& threads) {
  const std::array runs{command({"--threads", "1", "--seed", "1", "--json", "job.bn"}),
                        command({"--threads", threads, "--seed", "1", "--json", "job.bn"})};
  const Measure one = best_measure(runs[0], 3), all = best_measure(runs[1], 3);
  measure(runs[0], "one.json");
  measure(runs[1], "all.json");
  const bool same = read_file("one.json") == read_file("all.json");
  const double gain = one.seconds / all.seconds;
  return {
      fmt::format("{} | {} | {:.2f} | {}", milliseconds(one), milliseconds(all), gain, same ? "yes" : "NO"),
      same && !std::isnan(gain)};
}

Cells time_interfaces(const std::string& job, const std::string& threads) {
  const std::array<std::function<void()>, 5> interfaces{
      command({"--threads", threads, "job.bn"}), command({"--threads", threads, "-e", job}),
      command({"--threads", threads, "-i"}, "job.bn"), command({"--threads", threads, "--json", "job.bn"}),
      [&] {
        Session session({.context = {std::stoul(threads)}, .shows_text = false});
        run_text(session, job, "job");
      }};
  Cells cells;
  double megabytes = 0;
  for (const auto& interface : interfaces) {
    const Measure best = best_measure(interface, 0.5);
    cells.went_well = cells.went_well && !std::isnan(best.seconds);
    megabytes = std::max(megabytes, best.megabytes);
    cells.text += milliseconds(best) + " | ";
  }
  cells.text += fmt::format("{:.0f}", megabytes);
  return cells;
}

struct Options {
  std::string threads = std::to_string(default_threads());
  bool gain = false;
  Words filters;
};

/// Prints one row.
bool run_case(const Case& test, const std::string& start, const std::string& size, const Options& options) {
  const testing::ScratchFolder folder;
  std::filesystem::current_path(folder.path());
  const std::string head = start + "let n = " + size + "\n", job = head + test.job;
  folder.write("job.bn", job);
  const bool is_prepared = !std::isnan(measure(command({"-e", head + test.preparation})).seconds);
  const Cells cells = options.gain ? time_threads(options.threads) : time_interfaces(job, options.threads);
  fmt::print("| {} | {} | {} |\n", test.name, count_text(*parse_number(size)), cells.text);
  std::fflush(stdout);
  return is_prepared && cells.went_well;
}

}  // namespace

int main(int count, char** words) {
  Options options;
  for (int i = 1; i < count; ++i) {
    const std::string word = words[i];
    if (word == "--gain") {
      options.gain = true;
    } else if (word == "--threads" && i + 1 < count) {
      options.threads = words[++i];
    } else {
      options.filters.push_back(word);
    }
  }
  std::puts(options.gain ? "| Job | n | One thread | All | Gain | Same answers |\n|---|--:|--:|--:|--:|---|"
                         : "| Job | n | File | `-e` | REPL | `--json` | Library | Peak MB "
                           "|\n|---|--:|--:|--:|--:|--:|--:|--:|");
  std::fflush(stdout);
  std::string definitions;
  bool went_well = true;
  for (const Case& test : read_cases(definitions)) {
    const auto is_named = [&](const std::string& filter) { return test.name.contains(filter); };
    if (!options.filters.empty() && std::ranges::none_of(options.filters, is_named)) continue;
    for (const std::string& size : test.sizes) {
      if (options.gain && size != test.sizes.back()) continue;
      went_well = run_case(test, definitions, size, options) && went_well;
    }
  }
  return went_well ? 0 : 1;
}
