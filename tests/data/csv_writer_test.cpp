#include "data/csv_writer.hpp"

#include <catch2/catch.hpp>
#include <charconv>
#include <filesystem>

#include "data/row_formatter.hpp"
#include "support/decimal.hpp"
#include "support/error.hpp"
#include "support/random.hpp"
#include "tests/support/folders.hpp"

using namespace bn;

namespace {

std::string cell(std::string_view text) {
  std::string out;
  append_cell(out, text);
  return out;
}

}  // namespace

TEST_CASE("cells are quoted and guarded only where they need it", "[csv_writer]") {
  for (const char* plain : {"low", "-1", "+2.5e3", "a-b", "<5", "'tis", "'-1", "two words"}) {
    CHECK(cell(plain) == plain);
  }
  CHECK(cell("X[2,3]") == "\"X[2,3]\"");
  CHECK(cell("6\" nail") == "\"6\"\" nail\"");
  CHECK(cell(" a") == "\" a\"");
  CHECK(cell("=1+1") == "'=1+1");
  CHECK(cell("+r") == "'+r");
  CHECK(cell("-1+1") == "'-1+1");
  CHECK(cell("@a,b") == "\"'@a,b\"");
  CHECK(cell("\tx") == "\"'\tx\"");
  CHECK(cell("'=1") == "''=1");
}

TEST_CASE("the guard reverses exactly", "[csv_writer]") {
  Random random(1);
  constexpr std::string_view letters = "'''=+-@1a.";
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text(random.below(5), ' ');
    for (char& c : text) c = letters[random.below(letters.size())];
    const std::string written = cell(text);
    REQUIRE(unguarded(written) == text);
  }
}

TEST_CASE("a batch is written with labels, full precision and empty cells", "[csv_writer]") {
  const std::string long_label(40, 'x');
  const std::vector<Variable> columns{{1, "A", Domain::labelled({"a,b", long_label})},
                                      {0, "X", Domain::real()}};
  Batch batch(columns, 3);
  std::ranges::copy(std::vector<State>{0, 1, no_state}, batch.states(1).begin());
  std::ranges::copy(std::vector<double>{0.1 + 0.2, std::nan(""), -3}, batch.reals(0).begin());
  std::string text;
  RowFormatter(columns, ',').append(batch, text);
  CHECK(text == "\"a,b\",0.30000000000000004\n" + long_label + ",\n,-3\n");
}

TEST_CASE("runs of columns are written as their cells would be one by one", "[csv_writer]") {
  Random random(GENERATE(1U, 2U, 3U));
  std::vector<Variable> columns;
  for (Node node = 0; node < 600; ++node) {
    std::vector<std::string> labels(1 + random.below(node % 50 == 0 ? 300 : 4));
    const std::size_t length = random.below(node % 7 == 0 ? 40 : 4);
    for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = std::string(length, 'a') + std::to_string(i);
    columns.push_back({node, "", node % 23 == 0 ? Domain::real() : Domain::labelled(labels)});
  }
  Batch batch(columns, 300);
  std::string expected, text;
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    for (const auto& [node, name, domain] : columns) {
      const double value =
          domain->is_discrete() ? static_cast<double>(random.below(domain->size())) : random.normal();
      const bool is_empty = random.below(10) == 0;
      batch.set(node, row, is_empty ? std::nan("") : value);
      expected += (is_empty ? "" : domain->text(value)) + (node + 1 == columns.size() ? '\n' : ',');
    }
  }
  RowFormatter(columns, ',').append(batch, text);
  CHECK(text == expected);
}

TEST_CASE("a number's digits are those of the standard library", "[csv_writer]") {
  Random random(1);
  const auto check = [](double value) {
    std::array<char, room_for_exact> ours{}, theirs{};
    const char* const end = std::to_chars(theirs.data(), &theirs.back(), value, std::chars_format::fixed).ptr;
    return std::string_view(ours.data(), write_exact(ours.data(), value)) ==
           std::string_view(theirs.data(), end);
  };
  for (const double value :
       {0.0, 1e-5, -1.0000000000000003e-5, 0.1, 0.9999999999999999, 4503599627370495.5, -9007199254740991.0})
    CHECK(check(value));
  std::size_t wrong = 0;
  for (int trial = 0; trial < 100'000; ++trial) {
    const double value = std::pow(10, 20 * random.uniform() - 5);
    wrong += check(value) && check(-std::ceil(value * 1000) / 1000) ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("blocks are written in order, and a failure leaves no file", "[csv_writer]") {
  const testing::ScratchFolder folder;
  const Context context{.threads = GENERATE(1U, 3U)};
  const std::vector<std::string> header{"n", "=m"};
  const auto format = [](std::size_t block, std::size_t, std::string& text) {
    if (block >= 50) fail("block {}", block);
    text += fmt::format("{}\n", block);
  };
  std::string expected = "n\t'=m\n";
  for (std::size_t block = 0; block < 50; ++block) format(block, 0, expected);

  CsvWriter good(folder.path("good.tsv"), header);
  good.write_blocks(context, 50, format);
  good.commit();
  CHECK(read_file(folder.path("good.tsv")) == expected);

  CHECK_THROWS_WITH(CsvWriter(folder.path("bad.csv"), header).write_blocks(context, 60, format), "block 50");
  CHECK_FALSE(std::filesystem::exists(folder.path("bad.csv")));
}
