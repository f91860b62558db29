#pragma once

#include <initializer_list>

#include "evaluator/evaluate.hpp"

namespace bn {

class Call;

/// A function or command of the language. `name(a, b | c)` and `name a, b | c` are the same call. This one
/// row also gives its help, its completion and the checking of its clauses and options.
struct Builtin {
  /// The headings of `help`.
  enum class Topic { questions, independence, graph, causes, data, files, session, lists };

  std::string_view name;
  Topic topic;
  std::string_view usage;    ///< One form to a line.
  std::string_view summary;  ///< A short sentence for the list; any later lines are for `help NAME`.
  std::string_view example;  ///< Statements that run after models/student.bn, in an empty folder.
  std::string_view clauses;  ///< Of: given to from on against by for. `given` allows `|` too.
  std::string_view options;  ///< Space-separated.
  Value (*run)(Call& call);
};

/// The options that pose_query() reads. Being a macro, it joins with the literal of a command's own.
#define BN_QUERY_OPTIONS "method samples seed order"

std::span<const Builtin* const> builtins();
const Builtin* find_builtin(std::string_view name);

bool is_function(std::string_view name);      ///< One that formulas may use, such as exp.
bool is_distribution(std::string_view name);  ///< One that may follow `~`.

/// The words of Builtin::clauses or Builtin::options.
std::vector<std::string> words_of(std::string_view list);
bool has_word(std::string_view list, std::string_view word);

/// One use of a builtin. Its arguments are still syntax, so that it decides how to read them.
class Call {
 public:
  Call(Session& owner, const Builtin& row, const Syntax& whole, const Syntax* contents, SyntaxSpan clauses);

  Session& session;
  const Builtin& builtin;
  const Syntax& syntax;
  const Syntax* subject;  ///< All of `a, b | c`; null if there is nothing. For `_|_`, the whole claim.
  SyntaxSpan arguments;   ///< `a, b`. A claim `A _|_ B` and a pair `X; Y` are one argument.
  SyntaxSpan given;       ///< The items after `|` or `given`.
  bool is_asserted;       ///< Whether an assert takes its value, and shows its answer only on failure.

  const Network& network() const { return session.network(); }
  const Context& context() const { return session.context(); }

  /// Throw, with the usage, unless there are that many arguments.
  void expect_arguments(std::size_t least, std::size_t most) const;
  const Syntax& only_argument() const;
  [[noreturn]] void fail_usage(const std::string& message) const;

  /// The `P(...)` or the like inside a command, with the command's options.
  Call inner(const Syntax& question) const;

  /// What follows `to`, `from`, ...; null if the clause is absent.
  const Syntax* clause(std::string_view word) const;
  const Syntax& required_clause(std::string_view word) const;

  /// An option's value; null or empty if it is absent.
  const Syntax* option(std::string_view name) const;
  std::optional<double> number_option(std::string_view name, double least = 0) const;
  std::optional<std::size_t> count_option(std::string_view name, std::size_t least = 0) const;
  std::optional<bool> truth_option(std::string_view name) const;
  std::optional<std::string> word_option(std::string_view name) const;  ///< A bare word or a string.
  std::optional<Nodes> variables_option(std::string_view name) const;
  std::optional<Value> value_option(std::string_view name) const;

  /// The position of the option's word among the choices.
  std::optional<std::size_t> choice_option(std::string_view name,
                                           std::span<const std::string_view> choices) const;
  std::optional<std::size_t> choice_option(std::string_view name,
                                           std::initializer_list<std::string_view> choices) const {
    return choice_option(name, std::span(choices));
  }

  /// From the option `seed`, or else the command line's.
  std::optional<std::uint64_t> seed() const;

  /// A path to read: relative to the file that names it, and else to the working folder.
  std::string input_path(const Syntax& path);
  std::string input_path(const Syntax& path, const Text& text);  ///< Where it is evaluated already.

  /// A path that may be written. It refuses a place outside a file's bounds, and, unless the option
  /// `overwrite` is true, a path that input_path() gave and a model file that bn did not write.
  std::string output_path(const Syntax& path) const;

 private:
  SyntaxSpan clauses_;
  std::vector<std::string> inputs_;
};

}  // namespace bn
