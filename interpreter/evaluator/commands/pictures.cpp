#include "evaluator/commands/pictures.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "answers/drawing.hpp"
#include "evaluator/events.hpp"
#include "support/files.hpp"

namespace bn {

std::string picture_path(const Call& call, const Syntax& path,
                         std::initializer_list<std::string> extensions) {
  std::string target = call.output_path(path);
  if (!std::ranges::contains(extensions, extension_of(target))) {
    call.session.fail(path, fmt::format("{} takes the format from the extension, which must be {}",
                                        call.builtin.name, listed(extensions, "or")));
  }
  // People write these by hand too, and a slip would replace a whole document.
  const bool is_source =
      extension_of(target) == "tex" || extension_of(target) == "dot" || extension_of(target) == "gv";
  std::error_code ignored;
  if (is_source && std::filesystem::is_regular_file(target, ignored) &&
      !call.truth_option("overwrite").value_or(false)) {
    const std::string old = read_file(target);
    if (!old.empty() && old.substr(0, old.find('\n')).find(drawn_mark) == std::string::npos) {
      call.session.fail(path, fmt::format("bn did not draw {}, and it would be lost", target),
                        "choose another name, or add: with overwrite = true");
    }
  }
  return target;
}

Value write_picture(const std::string& path, std::string_view bytes) {
  write_file(path, bytes);
  return make_report(make_message("picture", fmt::format("Wrote {}.", path)));
}

std::span<const Builtin> picture_commands() {
  static constexpr std::array<Builtin, 2> table{{
      {"draw", Builtin::Topic::files,
       "draw\ndraw \"graph.svg\"\ndraw A _|_ B | C to \"claim.svg\"\ndraw P(* | evidence)\ndraw moral\ndraw "
       "cpdag\ndraw ancestors(X)",
       "Draws the graph, a claim or a query.\n"
       "A claim shows an open path, or what blocks the paths. A query shows every variable's distribution.\n"
       "With a file it writes .dot, TikZ .tex, or through Graphviz .svg, .png or .pdf.",
       "draw Difficulty _|_ Intelligence | Grade\ndraw P(* | Grade = C) to \"student.dot\"", "given to",
       BN_QUERY_OPTIONS " title overwrite", run_draw},
      {"plot", Builtin::Topic::files,
       "plot P(X | evidence) to \"p.svg\"\nplot P(Z | X)\nplot Y against X by Z given evidence\n"
       "plot list, list against list\nplot expression for n in list\nplot expression against x in -3..3",
       "Plots a distribution, samples or curves.\n"
       "P(Z | X) of a real X is the posterior against the value of X. Two variables give a scatter plot of "
       "samples.\n"
       "With a file it writes .svg.",
       "plot P(Grade | Intelligence)\nlet sizes = [10, 100, 1000]\nplot [1 / sqrt(n) for n in sizes] against "
       "sizes with log_x = true",
       "given to against by for",
       BN_QUERY_OPTIONS " title x_label y_label labels log_x log_y range points overwrite", run_plot},
  }};
  return table;
}

}  // namespace bn
