#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace bn {

/// A node of the syntax tree. It points into the source text and into its SyntaxTree.
struct Syntax {
  /// Each comment lists the children; `?` marks one that may be absent.
  enum class Kind : std::uint8_t {
    name,           ///< X, `x-ray`; in a list of states also +r
    number,         ///< 0.5
    string,         ///< "text"
    symbol,         ///< an operator, or the * of P(* | ...)
    numbers,        ///< [0.2, 0.8]: no children, see numbers()
    list,           ///< [ item... ]
    comprehension,  ///< [ item for name in source ]
    group,          ///< ( phrase )
    braces,         ///< { statement... }: a block, or a set
    rows,           ///< { row... }
    row,            ///< state... : value
    call,           ///< name ( relation? ), and also `name relation`
    access,         ///< operand, then subscript or name (a field)...
    subscript,      ///< [ index... ]
    prefix,         ///< symbol operand
    arithmetic,     ///< operand symbol operand..., of one precedence
    range,          ///< first last
    comparison,     ///< operand symbol operand...
    logic,          ///< operand symbol operand..., all `and` or all `or`
    edges,          ///< operand symbol operand...
    sequence,       ///< item, item...
    pair,           ///< left ; right
    independence,   ///< left _|_ right
    conditioned,    ///< left | right
    phrase,         ///< body clause... option...
    clause,         ///< symbol relation, as in: to "out.csv"
    option,         ///< name value
    conditional,    ///< relation distribution
    fixed,          ///< statement
    declaration,    ///< names type?
    states,         ///< { state... }
    parameter,      ///< name-or-access value?
    let,            ///< name phrase
    definition,     ///< name list-of-parameters body, with "=" as a symbol before a body that is a phrase
    loop,           ///< name source braces
    choice,         ///< (condition braces)... braces?
    assertion       ///< phrase
  };

  Kind kind;
  std::uint32_t count;
  const void* contents;
  std::string_view text;  ///< As written.

  std::span<const Syntax> children() const {
    return {static_cast<const Syntax*>(contents), kind == Kind::numbers ? 0 : count};
  }
  const Syntax& operator[](std::size_t index) const { return children()[index]; }
  std::span<const double> numbers() const { return {static_cast<const double*>(contents), count}; }

  /// The items of a sequence, or else this node alone.
  std::span<const Syntax> items() const { return kind == Kind::sequence ? children() : std::span(this, 1); }

  bool is_quoted() const { return kind == Kind::string || (kind == Kind::name && text[0] == '`'); }

  /// A name or string without its quotes and escapes; the text of anything else.
  std::string unquoted() const;

  /// Whether this is `name(...)` or `name ...`.
  bool is_call_of(std::string_view name) const { return kind == Kind::call && (*this)[0].text == name; }

  /// Of the symbol between two ends of an edge.
  bool points_right() const { return text == "->" || text == "→"; }
};

using SyntaxSpan = std::span<const Syntax>;

struct SyntaxTree {
  SyntaxSpan statements;
  std::shared_ptr<void> storage;
  std::size_t end = 0;  ///< The offset of the next statement, or the size of the text.
};

struct SyntaxError : std::runtime_error {
  SyntaxError(const std::string& message, std::string_view at, std::string advice = {}, char awaited = 0)
      : std::runtime_error(message), where(at), hint(std::move(advice)), closer(awaited) {}

  std::string_view where;
  std::string hint;
  char closer;  ///< The bracket that the text ended without, or 0.
};

/// Brackets, blocks and prefixes nest at most this deep, which keeps every walk of the tree off the stack's
/// end.
constexpr std::size_t max_nesting = 200;

/// Parses the statements that start between two offsets of UTF-8 text, which must outlive the tree. Throws
/// SyntaxError.
SyntaxTree parse(std::string_view text, std::size_t from = 0, std::size_t until = SIZE_MAX);

/// The text from the start of one node to the end of another.
inline std::string_view text_between(const Syntax& first, const Syntax& last) {
  return {first.text.data(), last.text.data() + last.text.size()};
}

}  // namespace bn
