#include <filesystem>

#include "answers/summary.hpp"
#include "evaluator/builtin.hpp"
#include "evaluator/run.hpp"
#include "formats/bn_source.hpp"

namespace bn {
namespace {

Value show(Call& call) {
  if (call.network().size() == 0 && call.arguments.empty())
    return make_report(make_message("source", "# The model is empty.\n"));
  std::string text = call.arguments.empty() ? model_source(call.network()) : "";
  for (const Node node : evaluate_variables(call.session, call.arguments)) {
    text += (text.empty() ? "" : "\n") + bn_source(call.network(), node);
  }
  return make_report(make_message("source", std::move(text)));
}

Value import_names(Call& call) {
  call.expect_arguments(1, SIZE_MAX);
  for (const Syntax& argument : call.arguments) {
    call.session.at(argument, [&] {
      const auto bound =
          argument.kind == Syntax::Kind::name ? look_up(call.session, name_of(argument)) : std::nullopt;
      if (argument.kind == Syntax::Kind::name && !(bound && bound->as<Text>() != nullptr)) {
        import_module(call.session, name_of(argument));
      } else {
        import_file(call.session, call.input_path(argument));
      }
    });
  }
  return {};
}

Value reset(Call& call) {
  call.expect_arguments(0, 0);
  call.session.replace();
  return {};
}

Value reload_files(Call& call) {
  call.expect_arguments(0, 0);
  reload(call.session);
  return make_report(make_summary(call.network(), false));
}

Value quit(Call& call) {
  call.expect_arguments(0, 0);
  call.session.wants_to_quit = true;
  return {};
}

Value print(Call& call) {
  std::vector<std::string> parts;
  for (const Syntax& argument : call.arguments) {
    parts.push_back(plain_text(evaluate(call.session, argument), call.network()));
  }
  call.session.say(*make_message("text", join(parts, " ") + "\n"));
  return {};
}

Value scratch(Call& call) {
  const std::filesystem::path name = evaluate_text(call.session, call.only_argument()).text;
  if (name.empty() || name.has_parent_path())
    call.session.fail(call.arguments[0], "expected a file's name, without a folder");
  return make_text(call.session.scratch_folder() / name);
}

Value graph(Call& call) {
  if (call.only_argument().kind != Syntax::Kind::braces) call.fail_usage("graph needs edges in braces");
  return {evaluate_graph(call.session, call.arguments[0])};
}

constexpr auto topic = Builtin::Topic::session;

constexpr std::array table{
    Builtin{"show", topic, "show\nshow X, Y", "The model, or some of its variables, as source text.",
            "show Grade", "", "", show},
    Builtin{"import", topic, "import MODULE\nimport \"file.bn\"",
            "Runs a module of the standard library, or a file of yours.", "", "", "", import_names},
    Builtin{"reset", topic, "reset", "Starts an empty model.\nImports, constants and definitions stay.",
            "reset\nA -> B <- C", "", "", reset},
    Builtin{"reload", topic, "reload",
            "Reads the model's files again, after you have edited them.\nIf they have an error, the model "
            "stays as it was.",
            "", "", "", reload_files},
    Builtin{"print", topic, "print VALUE, ...", "Prints values on one line.",
            "print \"A strong letter:\", P(Letter = strong)", "", "", print},
    Builtin{"scratch", Builtin::Topic::files, "scratch(\"name.csv\")",
            "A path in a temporary folder that lasts until bn ends.", "let rows = scratch(\"rows.csv\")", "",
            "", scratch},
    Builtin{"graph", Builtin::Topic::graph, "graph { EDGES }",
            "A graph apart from the model, to compare it with.", "let chain = graph { A -> B -> C }", "", "",
            graph},
    Builtin{"quit", topic, "quit", "Leaves bn. So do exit and Ctrl-D.", "", "", "", quit},
    Builtin{"exit", topic, "exit", "Leaves bn.", "", "", "", quit},
};

}  // namespace

std::span<const Builtin> session_commands() { return table; }

}  // namespace bn
