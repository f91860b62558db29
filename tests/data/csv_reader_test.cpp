#include <catch2/catch.hpp>
#include <cmath>
#include <numeric>

#include "data/dataset.hpp"
#include "support/files.hpp"
#include "support/random.hpp"
#include "support/text.hpp"
#include "tests/support/folders.hpp"

namespace bn {
namespace {

Network people() {
  Network network;
  network.add_variable("Smoker", Domain::boolean());
  network.add_variable("Town", Domain::labelled({"Orléans", "None", "NA"}));
  network.add_array("X", {3}, {1}, Domain::range(0, 1));
  network.add_variable("Age", Domain::real());
  return network;
}

/// The rows as "a b; c d", or the error as "line:column message (hint)". An empty network takes the columns.
std::string read(std::string_view text, Network network = people(), const CsvOptions& options = {},
                 std::string_view name = "data.csv") {
  const testing::ScratchFolder folder;
  const Context context;
  write_file(folder.path(name), text);
  try {
    CsvFile file(folder.path(name), options, context);
    if (network.size() == 0) network = columns_as_variables(file).network;
    const ColumnMatch match = match_columns(file, network.variables());
    require_no_slips(file, match, match.absent);
    const Batch batch = read_dataset(file, match).rows;
    std::vector<std::string> rows;
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      std::vector<std::string> cells;
      for (const Node node : batch.nodes()) {
        const double value = batch.value(node, row);
        cells.push_back(std::isnan(value) ? "?" : network.domain(node).text(value));
      }
      rows.push_back(join(cells, " "));
    }
    return join(rows, "; ");
  } catch (const Error& error) {
    const Place place = error.place.value_or(Place());
    return fmt::format("{}:{} {} ({})", place.line, place.column, error.what(), error.hint);
  }
}

std::vector<std::string> types_in(const std::string& path) {
  const Context context;
  CsvFile file(path, {}, context);
  const ColumnsAsVariables model = columns_as_variables(file);
  std::vector<std::string> types;
  for (const Variable& variable : model.network.variables()) {
    types.push_back(variable.name + " " + variable.domain->source());
  }
  return types;
}

std::string repeated(std::string_view text, int times) {
  std::string all;
  for (; times > 0; --times) all += text;
  return all;
}

}  // namespace

TEST_CASE("files as people have them read like a clean file", "[csv]") {
  const std::string clean = "true Orléans 1 1.5; false None 0 ?; ? NA ? -20";
  const std::string text = GENERATE(
      "Smoker,Town,X[3],Age\ntrue,Orléans,1,1.5\nfalse,None,0,\n,NA,,-20\n",
      "\uFEFFsmoker;TOWN;X3;age\r\nTRUE;Orle\u0301ans;1.0;1.50\r\nFalse;None;0;NaN\r\n?;NA;N/A;-2e1",
      "Age\tnote\tX_3\tTown\tSmoker\r1.5\ta,b\t1\tOrléans\t1\rNA\t\t0\tNone\t0\r-20\t5\" disk\t\tNA\t\r",
      "\"\",\"Smoker\",\"Town\",\"X.3.\",\"Age\"\n\"a,\n\"\"b\",true,\"Orléans\",1,\"1.5\"\n2,false,None,0,"
      "\"\"\n3,,NA,,-20",
      "Survey,,,\n\n Smoker , Town,X[3],Age,\n\ntrue , \"Orléans\" ,1, 1.5\n,,,\n  "
      "\nfalse,None,0,,,\n,NA,,-20\n\n",
      "sep=;\nSmoker;Town;X[3];Age\ntrue;Orléans;1;1.5\nfalse;None;0;\n;NA;;\u221220\n");
  CHECK(read(text) == clean);
  CHECK(read(text, people(), {}, "data.csv.gz") == clean);
}

TEST_CASE("options say how to read a file", "[csv]") {
  CHECK(read("Town\nOrl\xE9"
             "ans\n",
             people(), {.encoding = "latin1"}) == "Orléans");
  CHECK(read(std::string("\xFF\xFE"
                         "A\0g\0e\0\n\0"
                         "7\0",
                         12),
             people(), {.encoding = "utf-16"}) == "7");
  CHECK(read("Age;Town\n1,5;NA\n", people(), {.decimal_comma = true}) == "NA 1.5");
  CHECK(read("Age\n1,5\n", people(), {.decimal_comma = true}) == "1.5");
  CHECK(read("Age\nx\n\n2\n3\nTotal\n", people(), {.first_row = 2, .last_row = 3}) == "2; 3");
  CHECK(read("Age,Town\n,\n", people(), {.keeps_empty_rows = true}) == "? ?");
  CHECK(read("X[1,1],X[1,2]\n0,1\n", {}) == "0 1");
}

TEST_CASE("a faulty file gets the line, the column and the cause", "[csv]") {
  using Catch::Contains;
  using Catch::StartsWith;
  CHECK_THAT(read("Age,Town\n1,NA\n2,Orleans\n"), StartsWith("3:3 Town has no state Orleans"));
  CHECK_THAT(read("Town,Age\nNA,old\n"), StartsWith("2:4 Age takes numbers"));
  CHECK_THAT(read("Town;Age\nNA;1,5\n"), StartsWith("2:4") && Contains("decimal comma"));
  CHECK_THAT(read("Town;Age\nNA;1,5\nNA;2\n", {}), StartsWith("2:4") && Contains("decimal comma"));
  for (const std::string number : {"1,250.75", "1.250,75", "$1,250,000"}) {
    CHECK_THAT(read("A;B\nx;" + number + "\ny;980\n", {}), StartsWith("2:3") && Contains("thousands"));
  }
  std::string lengths = "A;B\n";
  for (int i = 0; i < 60; ++i) lengths += fmt::format("x;5.{} cm\n", i % 20);
  CHECK_THAT(read(lengths, {}), StartsWith("2:3 B takes numbers") && Contains("unit"));
  CHECK(read("A;B\nx;5 mg\ny;10 mg\n", {}) == "x 5 mg; y 10 mg");
  CHECK(read("A;B\n(0,100);1.2.3\n(0.5,1.5);10.100.100.200\n", {}) ==
        "(0,100) 1.2.3; (0.5,1.5) 10.100.100.200");
  CHECK_THAT(read("Town,Age\nNA\nNA,1\n"), StartsWith("2:1 this row has 1 cell"));
  CHECK_THAT(read("Town,Age\nNA,1,5\n"), StartsWith("2:6 this row has 3 cells"));
  CHECK_THAT(read("Town,Age\nNA,1\n\"NA,1\nNA,2\n"), StartsWith("3:1 this quote never closes"));
  CHECK_THAT(read("Town,Age\n\"NA,1\n\"NA\",2\n"), StartsWith("2:1 text follows"));
  CHECK_THAT(read("Town\nOrl\xE9"
                  "ans\n"),
             StartsWith("2:4") && Contains("with encoding"));
  CHECK_THAT(read("id,Age\na,1\nb,2\nTotal,3\n"), StartsWith("4:1") && Contains("totals"));
  CHECK_THAT(read("Smokre,Age\ntrue,1\n"), StartsWith("1:1 Smoker has no column"));
  CHECK_THAT(read("Age,Age\n1,1\n"), StartsWith("1:5 columns 1 and 2"));
  CHECK_THAT(read("1,2\n3,4\n"), Contains("names none of the variables"));
  CHECK_THAT(read("A,B\nx,y\nA,B\n", {}), StartsWith("3:1 the header is repeated"));
  CHECK_THAT(read("\n\n"), Contains("is empty"));
  CHECK_THAT(read("Age\n1\n", people(), {.last_row = 2}), Contains("has only 1 row"));
  CHECK_THAT(read("Age,n\n1,-1\n", people(), {.weight = "n"}), StartsWith("2:3 a row's weight"));
  CHECK_THAT(read("A\n" + repeated("1.5\n2.5\n", 9) + "tall\n", {}), StartsWith("20:1 A takes numbers"));
  CHECK_THAT(read("A\n" + repeated("0\n1\n", 9) + "O\n", {}), StartsWith("20:1 A has no state O"));
}

TEST_CASE("a row of totals is found in a file of any length", "[csv]") {
  const int count = GENERATE(40, 60'000);
  const auto is_refused = [&](const std::string& text, const Network& network) {
    return read(text, network).starts_with(fmt::format("{}:", count + 2));
  };
  Random random(5);
  std::string rising, around_zero, rounded, bits;
  double rising_sum = 0, signed_sum = 0, exact_sum = 0, bit_sum = 0;
  for (int row = 0; row < count; ++row) {
    const double step = std::floor(std::exp(10.0 * row / count)), share = random.uniform();
    const double change = std::round(200 * share - 80) / 4, bit = std::round(share);
    rising += fmt::format("a{},{}\n", row, step), rising_sum += step;
    around_zero += fmt::format("true,{}\n", change), signed_sum += change;
    rounded += fmt::format("true,{:.2f}\n", share), exact_sum += share;
    bits += fmt::format("{},{}\n", bit, 1 - bit), bit_sum += bit;
  }
  CHECK(is_refused(fmt::format("id,Age\n{},{}\n", rising, rising_sum), people()));
  CHECK(is_refused(fmt::format("id,Age\n{}All,{}", rising, rising_sum), people()));
  CHECK(is_refused(fmt::format("Smoker,Age\n{},{}\n", around_zero, signed_sum), people()));
  CHECK(is_refused(fmt::format("Smoker,Age\n{},{:.2f}\n", rounded, exact_sum), people()));
  CHECK(is_refused(fmt::format("A,B\n{}{},{}\n", bits, bit_sum, count - bit_sum), {}));
  const std::string blank_rows = repeated(",\n", 200'000);
  CHECK(is_refused(fmt::format("id,Age\n{},{}\n", rising, rising_sum) + blank_rows, people()));
  CHECK(is_refused("id,Age\n" + rising + "Total,\n" + blank_rows, people()));

  CHECK(read("id,Age\n" + rising + "last,987654321\n").ends_with("; 987654321"));
  CHECK(read("Age\n1\n-1\n2\n-2\n1\n1\n-1\n1\n2\n") == "1; -1; 2; -2; 1; 1; -1; 1; 2");
}

TEST_CASE("quoted line breaks survive every chunk border", "[csv]") {
  Random random(1);
  std::string text = "note,Age\n";
  std::vector<std::size_t> lines;
  for (std::size_t row = 0, line = 2; row < 40'000; ++row, ++line) {
    lines.push_back(line);
    text += '"';
    for (std::size_t pieces = row == 100 ? 100'000 : random.below(8); pieces > 0; --pieces) {
      const std::string_view piece = std::array{"\n", "\"\"", ",", "x,7\n", "\"\",\"\""}[random.below(5)];
      text += piece;
      line += piece.ends_with('\n');
    }
    text += fmt::format("\",{}\n", row);
  }
  const testing::ScratchFolder folder;
  const Context context{.threads = GENERATE(1U, 3U)};
  CsvFile file(folder.write("data.csv", text), {}, context);
  const Dataset data = read_dataset(file, match_columns(file, people().variables()));
  std::vector<double> expected(lines.size());
  std::iota(expected.begin(), expected.end(), 0.0);
  CHECK(std::ranges::equal(data.rows.reals(3), expected));
  CHECK((data.lines == lines));
}

TEST_CASE("a stray quote or space means the same at every offset among quoted cells", "[csv]") {
  const std::string line_end = GENERATE("\n", "\r\n", "\r");
  const std::string regular = repeated(R"("a,""b""","1")" + line_end, 10), ones = repeated("1; ", 10);
  for (std::size_t shift = 0; shift < 70; ++shift) {
    const auto around = [&](const std::string& row) {
      return read("id,Age" + line_end + std::string(shift, 'x') + ",1" + line_end + regular + row + line_end +
                  regular + ",2");
    };
    const std::string expected = "1; " + ones + "7; " + ones + "2";
    REQUIRE(around(R"(5" disk,7)") == expected);
    REQUIRE(around(R"( "a,b" ,"7" )") == expected);
    REQUIRE_THAT(around(R"("a"b,7)"), Catch::Contains("text follows"));
  }
}

TEST_CASE("cells of one byte are read like any others", "[csv]") {
  CHECK(read("Smoker,X3\n1,0\n?,1\n0, \n") == "true 0; ? 1; false ?");
  CHECK_THAT(read("Smoker,X3\n1,0\n1\n0,0,1\n"), Catch::StartsWith("3:1 this row has 1 cell"));
  CHECK_THAT(read("Smoker,X3\n1,0\n1,2\n"), Catch::StartsWith("3:3 X[3] has no state 2"));
  const std::string grid = repeated("1,0\n0,1\n", 25'000), expected = repeated("true 0; false 1; ", 25'000);
  CHECK((read("Smoker,X3\n" + grid + "true,\n" + grid + grid + "1,1") ==
         expected + "true ?; " + expected + expected + "true 1"));
}

TEST_CASE("long labels that start alike stay apart", "[csv]") {
  const std::string agree = "Neither agree nor", disagree = "Neither agree not";
  const std::string text = "Q\n" + repeated(agree + "\n\"" + disagree + "\"\n", 3) + agree;
  CHECK(read(text, {}) == repeated(agree + "; " + disagree + "; ", 3) + agree);
}

TEST_CASE("types are inferred from the cells", "[csv]") {
  const testing::ScratchFolder folder;
  const std::string rows = "0,3,TRUE,b,2,0.5\n0,1,false,a,more,1\n0,2,true,?,10,1.5\n";
  CHECK(types_in(folder.write("a.csv", "A,B,C,D,E,F\n" + repeated(rows, 5))) ==
        std::vector<std::string>{"A 0..1", "B 1..3", "C bool", "D {a, b}", "E {2, 10, more}", "F real"});
  CHECK(types_in(folder.write("b.csv", "Age\n22\n38\n26\n")) == std::vector<std::string>{"Age real"});
  CHECK(types_in(folder.write("c.csv", "A,B\nPOOR,AA\ngood,Aa\npoor,aa\n")) ==
        std::vector<std::string>{"A {good, poor}", "B {AA, Aa, aa}"});

  const std::string titanic = testing::shared_path("data/titanic.csv");
  if (titanic.empty()) return;
  CHECK(join(types_in(titanic), "; ") ==
        "PassengerId real; Survived 0..1; Pclass 1..3; Sex {female, male}; Age real; "
        "SibSp {0, 1, 2, 3, 4, 5, 8}; Parch 0..6; Fare real; Embarked {C, Q, S}");
}

}  // namespace bn
