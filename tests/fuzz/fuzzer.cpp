// One libFuzzer program for every parser and the evaluator. BN_FUZZ names the target: grammar, evaluator,
// csv, or a model format's extension. An Error is a good outcome; anything else that goes wrong is a fault.
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "answers/errors.hpp"
#include "answers/screen.hpp"
#include "evaluator/run.hpp"
#include "formats/bn_source.hpp"
#include "formats/formats.hpp"
#include "support/files.hpp"

namespace {

using namespace bn;

/// Presses Ctrl-C for a job that takes long, which a valid program may. One that ignores it times out.
class Watch {
 public:
  std::atomic<bool> stop = false;

  ~Watch() {
    done_ = true;
    thread_.join();
  }

  void restart() {
    ticks_ = 0;
    stop = false;
  }

 private:
  std::atomic<bool> done_ = false;
  std::atomic<int> ticks_ = 0;
  std::thread thread_{[this] {
    while (!done_) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      if (++ticks_ > 5) stop = true;
    }
  }};
};

void render(const Answer& answer) {
  std::string out;
  append_json(out, answer);
  Screen screen(out);
  answer.write_text(screen);
}

void attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    render(*make_error_answer(error));
  }
}

/// Each command reads the file in its own way. The file's length picks one.
void fuzz_csv(Session& session, std::size_t length) {
  constexpr std::array jobs{
      R"(var A : {x, y}; var B : 0..2; var R : real; var U; A -> {B, R} <- U; fit "input" with iterations = 2)",
      R"(A ~ Bernoulli(0.5); R | A ~ Normal(A, 1); score "input"; predict A from "input" to "/dev/null")",
      R"(var A : {x, y}; A ~ [0.5, 0.5]; B | A ~ [0.2, 0.3, 0.5]; R | B ~ Normal(B, 1); impute "input" to "/dev/null")",
      R"(learn "input" with effort = 0.05; test graph on "input")"};
  attempt([&] { run_typed(session, jobs[length % jobs.size()]); });
}

/// Whatever is read must also be valid, and the same, as .bn source.
void fuzz_format(Session& session, const std::string& format) {
  std::string source;
  attempt(
      [&] { source = model_source(read_model("input", {.format = format, .context = session.context()})); });
  session.settings.context.stop = nullptr;
  run_text(session, source, "saved.bn");
  if (model_source(session.network()) != source) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const std::string target = std::getenv("BN_FUZZ");
  static Watch watch;
  const std::string input(data, size);
  watch.restart();
  Session session(
      {.context = {.threads = 1, .memory = 64 << 20, .stop = &watch.stop}, .seed = 1, .on_answer = render});
  if (target == "grammar") {
    attempt([&] { const Source source("input", input, Source::Origin::file); });
  } else if (target == "evaluator") {
    // Reading is not confined as writing is, so the fuzzer's programs get no way out of their folder.
    if (!input.contains("\"/") && !input.contains("../")) {
      attempt([&] { run_text(session, input, "input"); });
    }
  } else {
    std::remove("input");  // replacing a file would wait for the disk
    write_file("input", input);
    target == "csv" ? fuzz_csv(session, size) : fuzz_format(session, target);
  }
  return 0;
}
