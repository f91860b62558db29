#include "evaluator/run.hpp"

#include <algorithm>
#include <filesystem>

#include "answers/model_file.hpp"
#include "evaluator/evaluate.hpp"
#include "evaluator/library.hpp"
#include "formats/bn_source.hpp"
#include "formats/formats.hpp"
#include "support/files.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t max_open_files = 64;

Position start_of(Session& session, const Source& source) {
  const Source* const caller = session.position.user_source;
  return {.source = &source,
          .user_source = source.origin() == Source::Origin::library && caller != nullptr ? caller : &source,
          .run = source.origin() == Source::Origin::typed ? 0 : session.next_number(),
          .first_local = session.locals.size(),
          .depth = session.position.depth};
}

void run_source(Session& session, const std::shared_ptr<const Source>& source) {
  const Restore restore(session);
  session.position = start_of(session, *source);
  for (const Syntax& statement : source->statements()) {
    if (source->origin() == Source::Origin::typed) {
      session.atomically([&] { execute(session, statement); });
    } else {
      execute(session, statement);
    }
  }
  // In a file, quit ends that file alone: a sheet cannot skip the checks that are run after it.
  if (source->origin() != Source::Origin::typed) session.wants_to_quit = false;
}

void require_known_format(std::string_view text, const std::string& path) {
  if (!text.starts_with(format_header)) return;
  const std::string_view rest = text.substr(format_header.size());
  const std::string_view version = rest.substr(0, rest.find_first_of(" \r\n"));
  if (parse_number(version).value_or(0) > newest_format) {
    throw Error(fmt::format("this file has format {}, from a later version of bn", version), {},
                place_of(version, text, path));
  }
}

std::string identity_of(const std::string& path) {
  std::error_code failed;
  const fs::path canonical = fs::canonical(path, failed);
  return failed ? path : canonical.string();
}

/// Null for the working folder, and for a stream such as /dev/stdin: it must not gain the right to write
/// there.
const std::string* folder_of(Session& session, const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  std::error_code ignored;
  if (folder.empty() || !fs::is_regular_file(path, ignored)) return nullptr;
  const std::string real = identity_of(folder);
  return real == "/dev" || real.starts_with("/proc/") ? nullptr : session.keep_folder(folder);
}

}  // namespace

void run_typed(Session& session, std::string text, std::string name) {
  run_source(session, std::make_shared<const Source>(std::move(name), std::move(text), Source::Origin::typed,
                                                     nullptr, session.context()));
}

Value value_of(Session& session, std::string question) {
  const auto source = std::make_shared<const Source>("", std::move(question), Source::Origin::typed);
  if (source->statements().size() != 1) fail("expected one question");
  const Restore restore(session);
  session.position = start_of(session, *source);
  Value value;
  session.atomically([&] { value = evaluate(session, source->statements()[0]); });
  return value;
}

void run_text(Session& session, std::string text, std::string name) {
  run_source(session, std::make_shared<const Source>(std::move(name), std::move(text), Source::Origin::file,
                                                     nullptr, session.context()));
}

void run_file(Session& session, const std::string& path) {
  std::vector<std::string>& running = session.running_files;
  std::error_code ignored;
  const auto again = std::ranges::find_if(
      running, [&](const std::string& other) { return fs::equivalent(other, path, ignored); });
  if (again != running.end())
    fail("a file cannot read itself: {} -> {}", join(std::span(again, running.end()), " -> "), path);
  if (running.size() >= max_open_files)
    fail("files import each other deeper than the limit of {}", max_open_files);
  std::string text = read_file(path);
  require_known_format(text, path);
  const auto source = std::make_shared<const Source>(path, std::move(text), Source::Origin::file,
                                                     folder_of(session, path), session.context());
  struct Running {
    std::vector<std::string>& files;
    ~Running() { files.pop_back(); }
  };
  running.push_back(path);
  const Running until_done{running};
  run_source(session, source);
}

void load_file(Session& session, const std::string& path, const ReadOptions& options) {
  if ((options.format.empty() ? extension_of(path) : options.format) == "bn") {
    session.replace();
    run_file(session, path);
  } else {
    session.replace(read_model(path, options));
  }
  if (session.running_files.empty()) session.names.opened = {path};
}

void open_file(Session& session, const std::string& path) {
  const std::string extension = extension_of(path);
  if (std::error_code ignored; path.find_first_of("(|=") != std::string::npos && !fs::exists(path, ignored)) {
    throw Error(fmt::format("there is no file {}", path),
                fmt::format("a question goes after -e: -e '{}'", path));
  }
  if (extension == "csv" || extension == "tsv") {
    throw Error(fmt::format("{} is data, not a model", path),
                fmt::format("to learn a model from it: bn -i -e 'learn \"{}\"'", path));
  }
  if (is_model_format(extension)) {
    Notes notes;
    session.replace(read_model(path, {.context = session.context(), .notes = &notes}));
    if (notes.empty() || !session.settings.shows_text || !session.settings.on_answer) return;
    session.settings.on_answer(
        ModelFileAnswer(ModelFileAnswer::Action::load, path, session.network(), notes));
  } else {
    run_file(session, path);
  }
}

void import_module(Session& session, std::string_view name) {
  const auto all = modules();
  const auto found = std::ranges::find(all, name, &Module::name);
  if (found == all.end()) {
    std::vector<std::string> known;
    for (const Module& module : all) known.emplace_back(module.name);
    const std::string hint = did_you_mean(name, known);
    throw Error(
        fmt::format("the standard library has no module {}; it has {}", name, listed(known, "and", 30)),
        hint.empty() ? fmt::format("for a file of your own, write: import \"{}.bn\"", name) : hint);
  }
  if (session.names.imported.emplace(name, 0).second) run_source(session, parse_module(*found));
}

void import_file(Session& session, const std::string& path) {
  if (is_model_format(extension_of(path)))
    throw Error("import runs a .bn file", fmt::format("write: load \"{}\"", path));
  const std::string identity = identity_of(path);
  const auto earlier = session.names.imported.find(identity);
  if (session.position.run != 0 && earlier != session.names.imported.end() &&
      earlier->second == session.model().identity)
    return;
  run_file(session, path);
  session.names.imported[identity] = session.model().identity;
}

void reload(Session& session) {
  if (session.names.opened.empty()) throw Error("no file has been opened", "write: load \"model.bn\"");
  if (!session.running_files.empty()) fail("reload is for the REPL, not for a file");
  const std::vector<std::string> files = session.names.opened;
  std::erase_if(session.names.imported, [](const auto& entry) { return entry.first.starts_with('/'); });
  session.replace();
  for (const std::string& path : files) open_file(session, path);
  session.names.opened = files;
}

}  // namespace bn
