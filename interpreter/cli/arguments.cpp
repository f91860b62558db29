#include "cli/arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace bn {

Arguments read_arguments(int count, char** words) {
  Arguments arguments;
  CLI::App app("bn: a small language for Bayesian networks.", "bn");
  app.footer(
      "With no arguments, bn starts the REPL on a terminal and otherwise runs standard input.\n"
      "Exit status: 0; 1 if an assert failed; 2 on an error. For the language, run: bn -e help");
  app.set_version_flag("--version", "bn " BN_VERSION);
  app.add_option("files", arguments.files, "Files to run; another tool's format is loaded")
      ->type_name("FILE");
  const auto append_to = [](std::vector<std::string>& list) {
    return [&list](const CLI::results_t& values) {
      list = values;
      return true;
    };
  };
  app.add_option("-e,--eval", append_to(arguments.statements),
                 "A statement to run after the files; may be repeated")
      ->type_name("STATEMENT")
      ->take_all();
  app.add_flag("-i,--interactive", arguments.interactive, "Start the REPL afterwards");
  app.add_flag("--json", arguments.json, "Print each answer as one line of JSON");
  long long seed = -1;
  app.add_option("--seed", seed, "Seed for all random work")
      ->type_name("N")
      ->check(CLI::Range(0LL, (1LL << 53) - 1).description(""));
  app.add_option("--threads", arguments.threads, "Threads to use (default: one for each core)")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
  app.add_option("--memory", arguments.memory,
                 "Memory budget, such as 500MB or 4GB (default: half of what there is)")
      ->type_name("SIZE")
      // Made only when needed, since its table of units is a tenth of a short run's instructions.
      ->transform(CLI::Validator([](std::string& size) { return CLI::AsSizeValue(true)(size); }, ""));
  app.add_option("--allow-write", append_to(arguments.writable_folders),
                 "Another folder that files may write in")
      ->type_name("FOLDER")
      ->take_all();
  try {
    app.parse(count, words);
    if (app.count("--memory") > 0 && arguments.memory == 0)
      throw CLI::ValidationError("--memory", "must be more than 0");
  } catch (const CLI::ParseError& error) {
    arguments.exit_status = app.exit(error) == 0 ? 0 : 2;
  }
  if (seed >= 0) arguments.seed = static_cast<std::uint64_t>(seed);
  return arguments;
}

}  // namespace bn
