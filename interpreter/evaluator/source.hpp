#pragma once

#include <memory>
#include <string>
#include <vector>

#include "grammar/syntax.hpp"
#include "support/context.hpp"
#include "support/error.hpp"

namespace bn {

/// Program text with its syntax tree.
class Source : public std::enable_shared_from_this<Source> {
 public:
  enum class Origin {
    typed,   ///< The REPL or -e. It may redefine things, and write anywhere.
    file,    ///< A file, or standard input.
    library  ///< A module of the standard library.
  };

  /// Parses the text. Throws an Error with the place.
  Source(std::string name, std::string text, Origin origin, const std::string* folder = nullptr,
         const Context& context = {});
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  const std::string& name() const { return name_; }
  std::string_view text() const { return text_; }
  Origin origin() const { return origin_; }
  const std::string* folder() const { return folder_; }  ///< Null for the working folder.
  SyntaxSpan statements() const { return statements_; }

  Place place(std::string_view part) const { return place_of(part, text_, name_); }
  std::size_t line(std::string_view part) const;

  /// The comment lines directly above a statement, without their #.
  std::string comment_above(const Syntax& statement) const;

 private:
  std::string name_, text_;
  Origin origin_;
  const std::string* folder_;
  std::vector<SyntaxTree> trees_;  // one for each part of the text
  std::vector<Syntax> statements_;
  mutable std::vector<std::size_t> line_ends_;  // found on first use
};

}  // namespace bn
