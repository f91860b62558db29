#include "evaluator/source.hpp"

#include <algorithm>

#include "support/files.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

/// This much text takes a millisecond or so, which repays starting a thread.
constexpr std::size_t least_part_bytes = 1 << 18;

/// The first line after the offset that looks like the start of a statement.
std::size_t likely_statement(std::string_view text, std::size_t offset) {
  constexpr std::string_view not_first = " \t\r\n#;}])";
  do {
    offset = std::min(text.find('\n', offset), text.size() - 1) + 1;
  } while (offset < text.size() && not_first.contains(text[offset]));
  return offset;
}

/// Each thread starts at a guess, and its part counts only if the one before it ends just there. So the
/// statements and the first error are those of a single pass.
std::vector<SyntaxTree> parse_in_parts(std::string_view text, const Context& context) {
  const std::size_t count = std::min(context.threads, text.size() / least_part_bytes);
  if (count < 2) return {parse(text)};
  std::vector<std::size_t> starts{0};
  for (std::size_t part = 1; part < count; ++part)
    starts.push_back(likely_statement(text, text.size() / count * part));
  starts.push_back(text.size());
  std::vector<SyntaxTree> trees(count);
  parallel_for(context, count, [&](std::size_t part, std::size_t) {
    try {
      trees[part] = parse(text, starts[part], starts[part + 1]);
    } catch (const SyntaxError&) {
      if (part == 0) throw;
    }
  });
  for (std::size_t part = 1; part < count; ++part) {
    const std::size_t start = trees[part - 1].end;
    if (start != starts[part] || !trees[part].storage) trees[part] = parse(text, start, starts[part + 1]);
  }
  return trees;
}

}  // namespace

Source::Source(std::string name, std::string text, Origin origin, const std::string* folder,
               const Context& context)
    : name_(std::move(name)), text_(std::move(text)), origin_(origin), folder_(folder) {
  require_utf8(text_, name_);
  try {
    trees_ = parse_in_parts(text_, context);
  } catch (const SyntaxError& error) {
    throw Error(error.what(), error.hint, place(error.where));
  }
  for (const SyntaxTree& tree : trees_) statements_.append_range(tree.statements);
}

std::size_t Source::line(std::string_view part) const {
  if (line_ends_.empty()) {
    const char line_end = text_.contains('\n') ? '\n' : '\r';
    for (std::size_t i = 0; i <= text_.size(); ++i) {
      if (i == text_.size() || text_[i] == line_end) line_ends_.push_back(i);
    }
  }
  const auto offset = static_cast<std::size_t>(part.data() - text_.data());
  return static_cast<std::size_t>(std::ranges::lower_bound(line_ends_, offset) - line_ends_.begin()) + 1;
}

std::string Source::comment_above(const Syntax& statement) const {
  std::string comment;
  std::string_view above(text_.data(), statement.text.data());
  for (std::size_t end = 0; (end = above.rfind('\n')) != std::string_view::npos;) {
    above = above.substr(0, end);
    const std::string_view last = trimmed(above.substr(above.rfind('\n') + 1));
    if (!last.starts_with('#')) break;
    comment.insert(0, std::string(last.substr(last.starts_with("# ") ? 2 : 1)) + "\n");
  }
  return comment;
}

}  // namespace bn
