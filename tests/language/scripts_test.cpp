// Runs everything that is written in the language: test scripts, models, help and the manual's examples.
#include "tests/support/scripts.hpp"

#include <algorithm>
#include <catch2/catch.hpp>
#include <filesystem>
#include <sstream>

#include "evaluator/help.hpp"
#include "support/files.hpp"
#include "tests/support/folders.hpp"

namespace fs = std::filesystem;
using namespace bn;
using namespace bn::testing;

namespace {

std::vector<std::string> files_below(const std::string& folder, std::string_view extension) {
  std::vector<std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

/// Makes a fresh folder the working one, with the checkout's models in it.
struct InScratchFolder {
  InScratchFolder() {
    fs::copy(source_path("models"), folder.path("models"), fs::copy_options::recursive);
    fs::current_path(folder.path());
  }
  ~InScratchFolder() { fs::current_path(before); }

  ScratchFolder folder;
  fs::path before = fs::current_path();
};

void check_runs(const std::string& path) {
  Interpreter bn;
  INFO(path << "\n" << bn.text_of_file(path));
  CHECK(bn.is_well());
}

struct Example {
  std::string input, output;
};

/// Splits a transcript at its prompts.
std::vector<Example> exchanges(const std::string& block) {
  std::vector<Example> found;
  std::istringstream lines(block);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("bn> ")) found.emplace_back();
    REQUIRE(!found.empty());
    const bool is_input =
        line.starts_with("bn> ") || (line.starts_with("... ") && found.back().output.empty());
    (is_input ? found.back().input : found.back().output) += (is_input ? line.substr(4) : line) + "\n";
  }
  return found;
}

/// Whether the output is as expected, where … stands for any text.
bool matches(std::string_view output, std::string_view expected) {
  constexpr std::string_view any = "…";
  const std::size_t gap = expected.find(any);
  if (gap == std::string_view::npos) return output == expected;
  if (!output.starts_with(expected.substr(0, gap))) return false;
  for (std::size_t skip = gap; skip <= output.size(); ++skip) {
    if (matches(output.substr(skip), expected.substr(gap + any.size()))) return true;
  }
  return false;
}

void check_page(const std::string& path) {
  const InScratchFolder here;
  Interpreter bn;
  const std::string page = read_file(path);
  for (std::size_t start = 0; (start = page.find("\n```bn", start)) != std::string::npos;) {
    start = page.find('\n', start + 1) + 1;
    const std::string block = page.substr(start, page.find("\n```", start) + 1 - start);
    const bool is_transcript = block.starts_with("bn> ");
    for (const auto& [input, expected] : is_transcript ? exchanges(block) : std::vector<Example>{{block}}) {
      const std::string output = bn.text(input);
      INFO(path << "\n" << input << "gave\n" << output);
      const bool failed =
          output.starts_with("error: ") || output.contains("\nerror: ") || output.contains("assert failed: ");
      CHECK((is_transcript ? matches(output, expected) : !failed));
    }
  }
}

}  // namespace

TEST_CASE("the test scripts pass", "[scripts]") {
  const InScratchFolder here;
  for (const std::string& path : files_below(source_path("tests/scripts"), ".bn")) check_runs(path);
}

TEST_CASE("the models run", "[models]") {
  const InScratchFolder here;
  fs::remove_all("models/experiments");
  for (const std::string& path : files_below("models", ".bn")) check_runs(path);
}

TEST_CASE("the experiments find what they say", "[experiments]") {
  const InScratchFolder here;
  for (const std::string& path : files_below("models/experiments", ".bn")) check_runs(path);
}

TEST_CASE("the outside checks pass", "[checks]") {
  if (shared_path("checks").empty()) return;
  for (const std::string& path : files_below(shared_path("checks"), ".bn")) check_runs(path);
}

// Each paragraph of tests/errors/*.bn is a script whose `# error:` lines must be part of what it prints.
TEST_CASE("bad programs get their messages", "[errors]") {
  const InScratchFolder here;
  for (const std::string& path : files_below(source_path("tests/errors"), ".bn")) {
    const std::string text = read_file(path) + "\n";
    for (std::size_t start = 0, end = 0; (end = text.find("\n\n", start)) != std::string::npos;
         start = end + 2) {
      std::istringstream lines(text.substr(start, end - start));
      std::string script;
      std::vector<std::string> expected;
      for (std::string line; std::getline(lines, line);) {
        line.starts_with("# error: ") ? expected.push_back(line.substr(9)) : script.push_back('\n');
        if (!line.starts_with("# error: ")) script.insert(script.size() - 1, line);
      }
      Interpreter bn;
      const std::string output = bn.text_of_script(script);
      INFO(path << "\n" << script);
      CHECK((!expected.empty() && !bn.is_well()));
      for (const std::string& part : expected) CHECK_THAT(output, Catch::Contains(part));
    }
  }
}

TEST_CASE("the examples in help run", "[help]") {
  for (const HelpEntry& entry : help_entries()) {
    if (entry.example.empty()) continue;
    const InScratchFolder here;
    Interpreter bn;
    if (entry.heading != "Distributions") bn.text_of_file("models/student.bn");
    INFO("help " << entry.name << "\n" << bn.text(entry.example));
    CHECK(bn.is_well());
  }
}

// The ```bn blocks of a page run in order in one interpreter. A block that starts with a prompt is a
// transcript.
TEST_CASE("the manual's examples run", "[docs]") {
  check_page(source_path("README.md"));
  for (const std::string& path : files_below(source_path("docs"), ".md")) check_page(path);
}
