#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <filesystem>

#include "support/files.hpp"
#include "tests/support/folders.hpp"

using namespace bn;
using namespace bn::testing;
using Catch::Contains;

namespace {

struct Shell : ScratchFolder {
  int status = 0;
  std::string out, errors;

  Shell() { write("m.bn", read_file(source_path("models/student.bn"))); }

  /// Runs a shell command in the folder, with the built bn first on the path.
  Shell& run(const std::string& command) {
    write("command.sh", command);
    const std::string line =
        "cd '" + path() + "' && PATH='" + build_path("") + "':$PATH bash command.sh >out 2>errors </dev/null";
    const int result = std::system(line.c_str());
    status = WEXITSTATUS(result);
    out = read_file(path("out"));
    errors = read_file(path("errors"));
    return *this;
  }

  std::size_t partial_files() const {
    const std::filesystem::directory_iterator files(path());
    return static_cast<std::size_t>(std::count_if(
        begin(files), end(files), [](const auto& file) { return file.path().extension() == ".part"; }));
  }
};

}  // namespace

TEST_CASE("the exit status tells success, a failed assert and an error apart", "[cli]") {
  Shell shell;
  CHECK(shell.run("bn m.bn -e 'assert 1 < 2'").status == 0);
  CHECK(shell.run("bn -e 'assert 1 > 2' -e 'assert 2 > 1'").status == 1);
  CHECK_THAT(shell.out, Catch::EndsWith("2 asserts: 1 passed, 1 failed\n"));
  CHECK(shell.run("echo '1; nothing; 2' | bn").status == 2);
  CHECK(shell.out == "1\n");
  CHECK_THAT(shell.errors, Contains("<stdin>:1:4: error:"));
  CHECK(shell.run("bn --threads 0").status == 2);
  CHECK(shell.run("bn missing.bn").status == 2);
  CHECK(shell.run("bn --version").status == 0);
}

TEST_CASE("files run before statements, wherever they stand", "[cli]") {
  CHECK(Shell().run("bn -e 'P(SAT = high)' m.bn -e '[1, 2]'").out == "P(SAT = high) = 0.275\n[1, 2]\n");
}

TEST_CASE("quit in one file does not skip the checks after it", "[cli]") {
  Shell shell;
  shell.write("sheet.bn", "print 1\nquit\nprint 2\n");
  CHECK(shell.run("bn sheet.bn -e 'assert false'").status == 1);
  CHECK_THAT(shell.out, Catch::StartsWith("1\n-e:1: assert failed"));
}

TEST_CASE("a model with no question gets a summary", "[cli]") {
  CHECK_THAT(Shell().run("bn m.bn").out, Contains("5 variables, 4 edges") && Contains("bn -i m.bn"));
}

TEST_CASE("with --json, errors are JSON too and nothing else is printed", "[cli]") {
  Shell shell;
  shell.run("bn --json -e 'assert true' -e 'x'");
  CHECK_THAT(shell.out, Catch::Matches(R"(\{"kind":"assert".*\}\n\{"kind":"error".*\}\n)"));
  CHECK(shell.errors.empty());
}

TEST_CASE("the REPL goes on after an error, and joins the lines of a statement", "[cli]") {
  Shell shell;
  shell.write(
      "typed",
      "P(Oops)\nSAT | Intelligence ~ table {\n low: [1, 0]\n high: [0,\n 1]\n}\nP(SAT = high)\nquit\n1\n");
  CHECK(shell.run("bn -i m.bn <typed").out == "P(SAT = high) = 0.3\n");
  CHECK_THAT(shell.errors, Contains("Oops"));
}

TEST_CASE("a file is written whole or not at all", "[cli]") {
  Shell shell;
  shell.write("rows.csv", "old");
  const auto command = GENERATE("ulimit -f 8; bn m.bn -e 'sample 100000 to \"rows.csv\"'",
                                "bn m.bn -e 'sample 10^12 to \"rows.csv\"' &\n"
                                "until ls .bn-*.part; do sleep 0.01; done; kill $!; wait $!");
  CHECK(shell.run(command).status != 0);
  CHECK(read_file(shell.path("rows.csv")) == "old");
  CHECK(shell.partial_files() == 0);
}

TEST_CASE("pipes and devices work as outputs", "[cli]") {
  Shell shell;
  CHECK(shell.run("bn m.bn -e 'sample 10^12 to \"/dev/stdout\"' | head -1").out ==
        "Difficulty,Intelligence,Grade,SAT,Letter\n");
  CHECK(shell.errors.empty());
  CHECK(shell.run("bn m.bn >/dev/full").status == 2);
  CHECK_THAT(shell.errors, Contains("No space left"));
}

TEST_CASE("a file that is a terminal gets control characters as escapes", "[cli]") {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  REQUIRE((terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0));
  Shell shell;
  shell.write("bell.bn", "var A : {\"\\u001b]0;x\\u0007\", b}\nA ~ [1, 0]\nsample 1 to \"/dev/stdout\"\n");
  REQUIRE(shell.run(std::string("bn bell.bn >") + ptsname(terminal)).status == 0);
  std::string shown;
  std::array<char, 256> buffer;
  for (ssize_t count = 0; (count = read(terminal, buffer.data(), buffer.size())) > 0;) {
    shown.append(buffer.data(), static_cast<std::size_t>(count));
  }
  close(terminal);
  CHECK_THAT(shown, Contains("\\u001b]0;x\\u0007") && !Contains("\x1b]"));
  CHECK_THAT(shell.run("bn bell.bn").out, Contains("\x1b]0;x\x07"));
}

TEST_CASE("--memory takes units", "[cli]") {
  Shell shell;
  CHECK(shell.run("bn --memory 2kB m.bn -e 'sample 100000 to \"a.csv\"' -e 'learn \"a.csv\"'").status == 2);
  CHECK_THAT(shell.errors, Contains("the budget is 2 kB"));
  CHECK(shell.run("bn --memory 2furlongs").status == 2);
  CHECK_THAT(shell.errors, Contains("furlongs"));
}

TEST_CASE("a file writes outside its bounds only if the command line allows it", "[cli]") {
  Shell shell;
  shell.write("work/job.bn", "A ~ Bernoulli(0.5)\nsample 1 to \"out/rows.csv\"\n");
  shell.write("elsewhere/keep", "");
  shell.run("ln -s ../elsewhere work/out; cd work; bn job.bn");
  CHECK_THAT(shell.errors, Contains("--allow-write"));
  CHECK(!std::filesystem::exists(shell.path("elsewhere/rows.csv")));
  CHECK(shell.run("cd work; bn --allow-write ../elsewhere job.bn").status == 0);
  CHECK(std::filesystem::exists(shell.path("elsewhere/rows.csv")));
}
