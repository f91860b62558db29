// Where statements may read and write.
#include <algorithm>
#include <filesystem>

#include "evaluator/builtin.hpp"
#include "formats/formats.hpp"
#include "support/files.hpp"

namespace bn {
namespace fs = std::filesystem;
namespace {

fs::path resolved(const Text& path) {
  if (path.text.empty() || path.text.contains('\0')) fail("this is not the name of a file");
  if (const char* const home = std::getenv("HOME"); home != nullptr && path.text.starts_with("~/")) {
    return home + path.text.substr(1);
  }
  return path.folder != nullptr ? fs::path(*path.folder) / path.text : fs::path(path.text);
}

/// Hidden files and folders are out of bounds: shells and git run what they hold.
bool lies_below(const fs::path& path, const fs::path& folder) {
  const fs::path relative =
      fs::weakly_canonical(fs::absolute(path)).lexically_relative(fs::weakly_canonical(fs::absolute(folder)));
  return std::ranges::none_of(relative, [](const fs::path& part) { return part.string().starts_with('.'); });
}

void require_within_bounds(Session& session, const fs::path& path) {
  const Source& source = *session.position.user_source;
  if (source.origin() == Source::Origin::typed && session.running_files.empty()) return;
  if (path == "/dev/stdout" || path == "/dev/null") return;
  std::vector<std::string> folders = session.settings.writable_folders;
  folders.emplace_back(".");
  if (source.folder() != nullptr) folders.push_back(*source.folder());
  if (session.has_scratch_folder()) folders.push_back(session.scratch_folder());
  if (std::ranges::any_of(folders, [&](const std::string& folder) { return lies_below(path, folder); }))
    return;
  throw Error(fmt::format("a file may write only below its own folder or the working folder, and to nothing "
                          "hidden, so not to {}",
                          path.string()),
              "--allow-write FOLDER allows another folder");
}

}  // namespace

std::string Call::input_path(const Syntax& path) { return input_path(path, evaluate_text(session, path)); }

std::string Call::input_path(const Syntax& path, const Text& text) {
  const fs::path beside = session.at(path, [&] { return resolved(text); });
  std::error_code ignored;
  return inputs_.emplace_back(
      !fs::exists(beside, ignored) && fs::exists(text.text, ignored) ? text.text : beside.string());
}

std::string Call::output_path(const Syntax& path) const {
  const Text text = evaluate_text(session, path);
  const bool overwrite = truth_option("overwrite").value_or(false);
  return session.at(path, [&] {
    const fs::path target = resolved(text);
    require_within_bounds(session, target);
    if (session.settings.before_writing) session.settings.before_writing();
    std::error_code ignored;
    if (overwrite || !fs::is_regular_file(target, ignored)) return target.string();
    const std::string extension = extension_of(target.string());
    const auto is_target = [&](const std::string& input) { return fs::equivalent(input, target, ignored); };
    const std::string hint = "choose another name, or add: with overwrite = true";
    if (std::ranges::any_of(inputs_, is_target) || std::ranges::any_of(session.running_files, is_target)) {
      throw Error(fmt::format("{} is being read, and would be lost", target.string()), hint);
    }
    if ((extension == "bn" || is_model_format(extension)) && !was_written_by_bn(target)) {
      throw Error(fmt::format("{} is a model file that bn did not write, and would be lost", target.string()),
                  hint);
    }
    return target.string();
  });
}

}  // namespace bn
