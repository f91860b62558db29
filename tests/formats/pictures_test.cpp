#include <catch2/catch.hpp>
#include <cmath>
#include <cstdlib>
#include <set>

#include "answers/drawing.hpp"
#include "answers/plot.hpp"
#include "answers/screen.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/random_networks.hpp"
#include "tests/support/scripts.hpp"

using namespace bn;
using namespace bn::testing;
using Catch::Contains;

namespace {

using Grid = std::vector<std::vector<std::string>>;

Grid grid_of(const std::string& text) {
  Grid grid(1);
  for (const char byte : text) {
    if (byte == '\n') {
      grid.emplace_back();
    } else if ((byte & 0xC0) == 0x80) {
      grid.back().back() += byte;
    } else {
      grid.back().emplace_back(1, byte);
    }
  }
  for (auto& row : grid) row.resize(300, " ");
  return grid;
}

/// Follows a line back from below, as a reader would, to the digit of the node that it starts at.
std::string source_of(const Grid& grid, std::size_t row, std::size_t column) {
  const auto is_one_of = [](const std::string& glyph, std::string_view set) { return set.contains(glyph); };
  while (is_one_of(grid.at(--row)[column], "│╭╮┬├┤┼")) {
    if (!is_one_of(grid[row][column], "╭╮┬")) continue;
    const std::size_t corner = column;
    for (const int step :
         {-1, 1}) {  // along the track, under any lines that cross it, to where it comes down
      if (grid[row][corner] == (step < 0 ? "╭" : "╮")) continue;
      for (column = corner + step; is_one_of(grid[row].at(column), "─│┬");) column += step;
      if (is_one_of(grid[row][column], "╰╯┴├┤┼")) break;
    }
  }
  return grid[row][column];
}

}  // namespace

TEST_CASE("each arrow in a terminal drawing can be followed back to its parent", "[pictures]") {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    Random random(seed);
    const Dag graph = random_dag(random, 2 + seed % 9, 0.45);
    Drawing drawing;
    for (Node node = 0; node < graph.size(); ++node) drawing.vertices.push_back({std::to_string(node)});
    std::multiset<std::string> expected, seen;
    for (const auto [from, to] : graph.edges()) {
      drawing.links.push_back({from, to});
      expected.insert(fmt::format("{}>{}", from, to));
    }
    std::string text;
    Screen screen(text, false, 250);
    drawing.write_text(screen);
    INFO(text);
    const Grid grid = grid_of(text);
    for (std::size_t row = 1; row < grid.size(); ++row) {
      for (std::size_t column = 0; column < grid[row].size(); ++column) {
        if (std::isdigit(static_cast<unsigned char>(grid[row][column][0])) == 0) continue;
        const std::size_t parents = graph.parents(static_cast<Node>(std::stoi(grid[row][column]))).size();
        for (std::size_t head = column + 1 - parents; head < column + parents; ++head) {
          if (grid[row - 1][head] == "▼")
            seen.insert(source_of(grid, row - 1, head) + ">" + grid[row][column]);
        }
      }
    }
    CHECK(seen == expected);
  }
}

TEST_CASE("names stay text in DOT, TeX and SVG", "[pictures]") {
  Drawing drawing;
  drawing.title = "<img>";
  drawing.vertices = {{.name = "a\"]; b <&> \\N\x1B"}, {.name = "\\input{x} $_%", .bars = {{"[1]", 0.5}}}};
  drawing.links = {{0, 1}};
  CHECK_THAT(dot_source(drawing), Contains(R"(label=<a&quot;]; b &lt;&amp;&gt; \\N)") &&
                                      Contains("&lt;img&gt;") && !Contains("\x1B"));
  CHECK_THAT(tikz_source(drawing),
             Contains(R"(\textbackslash{}input\{x\} \$\_\%)") && Contains("{[}1{]}") && !Contains("\x1B"));
  Plot plot;
  plot.mark = Plot::Mark::bars;
  plot.title = plot.caption = plot.y.label = "<script>";
  plot.categories = {"<script>"};
  plot.series = {{"<script>", {}, {1}}, {"&", {}, {2}}};
  CHECK_THAT(svg_source(plot), Contains("&lt;script&gt;") && Contains(">&amp;<") && !Contains("<script"));
}

TEST_CASE("a scale's round ticks cover its numbers", "[pictures]") {
  Random random(3);
  for (int trial = 0; trial < 300; ++trial) {
    const double size = std::pow(10, 40 * random.uniform() - 20), start = size * random.uniform();
    Plot plot;
    plot.y.logarithmic = trial % 2 == 0;
    plot.series = {
        {"",
         {0, 1},
         {start, trial % 10 < 2 ? start : start + size * std::pow(10, 12 * random.uniform() - 6)}}};
    const Scale scale(plot, Scale::Direction::up, 5);
    for (const double y : plot.series[0].y) CHECK(std::abs(scale(y) - 0.5) <= 0.5001);
    CHECK((scale.ticks().size() >= 2 && scale.ticks().size() <= 12));
    for (const auto& [position, label] : scale.ticks())
      CHECK(scale(std::stod(label)) == Approx(position).margin(0.01));
  }
}

TEST_CASE("without Graphviz, a drawing says what to install", "[pictures]") {
  const ScratchFolder folder;
  const std::string path = std::getenv("PATH");
  setenv("PATH", folder.path().c_str(), 1);
  Interpreter bn;
  const std::string output =
      bn.text(fmt::format("A -> B; draw \"{0}g.dot\"; draw \"{0}g.svg\"", folder.path("x")));
  setenv("PATH", path.c_str(), 1);
  CHECK_THAT(output, Contains("apt-get install graphviz"));
  CHECK_THAT(read_file(folder.path("xg.dot")), Contains("n0 -> n1;"));
}

TEST_CASE("a posterior is drawn with its numbers", "[pictures]") {
  const ScratchFolder folder;
  Interpreter bn;
  bn.text(fmt::format("A ~ Bernoulli(0.5); B | A ~ Bernoulli(0.1 + 0.2 * A); draw P(A | B = 1) to \"{}\"",
                      folder.path("g.dot")));
  CHECK_THAT(read_file(folder.path("g.dot")),
             Contains(">0.250<") && Contains(">0.750<") && Contains(">= 1<"));
}

TEST_CASE("samples of a pixel array are images, row by row", "[pictures]") {
  Interpreter bn;
  bn.text("var X[1..6] : 0..4; for i in 1..6 { X[i] ~ Exactly((i + 3) % 5) }; Label ~ Bernoulli(1)");
  CHECK(bn.text("sample 2 with shape = [2, 3], seed = 1") ==
        "2 samples, with seed = 1\n"
        "  ┌──────┐   ┌──────┐\n"
        "  │██  ░░│   │██  ░░│\n"
        "  │▒▒▓▓██│   │▒▒▓▓██│\n"
        "  └──────┘   └──────┘\n"
        "   Label = 1  Label = 1\n");
  CHECK_THAT(bn.text("sample 2 with shape = [4, 4]"), Contains("as many elements as this shape"));
}

TEST_CASE("a drawing replaces only a document that bn drew", "[pictures]") {
  const ScratchFolder folder;
  const std::string statement =
      fmt::format("draw \"{}\"", folder.write("homework.tex", "\\documentclass{article}"));
  Interpreter bn;
  CHECK_THAT(bn.text("A -> B; " + statement), Contains("would be lost"));
  CHECK(read_file(folder.path("homework.tex")) == "\\documentclass{article}");
  CHECK_THAT(bn.text(statement + " with overwrite = true"), Contains("Wrote"));
  CHECK_THAT(bn.text(statement), Contains("Wrote"));
}
