#pragma once

#include "evaluator/evaluate.hpp"

// The parts of evaluate() and execute(), which call each other.
namespace bn {

/// Counts one level of recursion for as long as it lives, and refuses one too many. The variables that the
/// level held are let go at its end.
class Deeper {
 public:
  Deeper(Session& session, const Syntax& syntax);
  Deeper(const Deeper&) = delete;
  Deeper& operator=(const Deeper&) = delete;
  ~Deeper() {
    --session_.position.depth;
    session_.holds_variables = held_variables_;
  }

 private:
  Session& session_;
  bool held_variables_;
};

// names.cpp
Binding* find_local(Session& session, std::string_view name);
[[noreturn]] void fail_unknown_name(Session& session, const std::string& name);
List indices_of(Session& session, const Syntax& subscript);
Value evaluate_access(Session& session, const Syntax& access);
void collect_variables(const Value& value, Nodes& out);

/// The name that a name or an element such as X[i] would have, where nothing has it yet.
std::optional<std::string> unknown_variable(Session& session, const Syntax& syntax);

// arithmetic.cpp
Value apply_operation(std::string_view operation, std::span<const Value> operands, const Network& network);

// comparisons.cpp
Value evaluate_comparison(Session& session, const Syntax& comparison);

/// The right side of a comparison with `left`, where a bare word may be a state.
Value evaluate_compared(Session& session, const Value& left, const Syntax& right);

/// Evaluates a part of a claim, and shows it to the assert that is running, if any.
Value evaluate_noted(Session& session, const Syntax& syntax);

// closeness.cpp

/// Nothing where the comparison has neither ~= nor a tolerance.
std::optional<Value> evaluate_closeness(Session& session, const Syntax& syntax);

// calls.cpp
const Syntax& formal_name(const Syntax& formal);  ///< Of a definition's `x` or `x = 2`.
Value evaluate_call(Session& session, const Syntax& call, SyntaxSpan clauses = {});
Value evaluate_phrase(Session& session, const Syntax& phrase);

// statements.cpp

/// Runs the statements of a block, and returns the last one's value instead of saying it.
Value evaluate_block(Session& session, SyntaxSpan statements);

/// Runs `body` with the name of a loop or comprehension bound to each item of `source` in turn.
void for_each_item(Session& session, const Syntax& loop, const Value& source,
                   const std::function<void()>& body);

// assertions.cpp
void execute_assertion(Session& session, const Syntax& assertion);

// declarations.cpp
void execute_declaration(Session& session, const Syntax& declaration);
void execute_parameter(Session& session, const Syntax& declaration);
void execute_edges(Session& session, const Syntax& edges);

// conditionals.cpp
void execute_conditional(Session& session, const Syntax& conditional, bool fixed);

}  // namespace bn
