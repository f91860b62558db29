#include <algorithm>

#include "evaluator/builtin.hpp"
#include "evaluator/equations.hpp"
#include "evaluator/library.hpp"
#include "evaluator/parts.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

using Kind = Syntax::Kind;

SyntaxSpan arguments_of(const Syntax& call) { return call.count > 1 ? call[1].items() : SyntaxSpan(); }

/// The values of the arguments, in the order of the definition's parameters.
std::vector<std::optional<Value>> match_arguments(Session& session, const Syntax& call, SyntaxSpan formals) {
  std::vector<std::optional<Value>> values(formals.size());
  std::size_t next = 0;
  for (const Syntax& argument : arguments_of(call)) {
    const bool is_assignment =
        argument.kind == Kind::comparison && argument.count == 3 && argument[1].text == "=";
    const auto named = std::ranges::find_if(formals, [&](const Syntax& formal) {
      return is_assignment && formal_name(formal).text == argument[0].text;
    });
    const std::size_t slot =
        named != formals.end() ? static_cast<std::size_t>(named - formals.begin()) : next++;
    if (slot >= formals.size())
      fail("{} takes at most {}", call[0].text, counted(formals.size(), "argument"));
    if (values[slot])
      session.fail(argument, fmt::format("{} is given twice", formal_name(formals[slot]).text));
    values[slot] = evaluate(session, named != formals.end() ? argument[2] : argument);
  }
  for (std::size_t i = 0; i < formals.size(); ++i) {
    if (!values[i] && formals[i].kind != Kind::option)
      fail("{} needs its argument {}", call[0].text, formals[i].text);
  }
  return values;
}

// By value: the body may replace the definition.
Value call_definition(Session& session, const Syntax& call, const Definition definition) {
  const Syntax& written = *definition.syntax;
  const SyntaxSpan formals = written[1].children();
  auto values = match_arguments(session, call, formals);
  Scope scope(session);
  Position& position = session.position;
  position.source = definition.source.get();
  if (position.source->origin() != Source::Origin::library) position.user_source = position.source;
  position.first_local = session.locals.size();
  position.in_definition = true;
  position.options = {};
  position.findings = nullptr;
  for (std::size_t i = 0; i < formals.size(); ++i) {
    scope.bind(name_of(formal_name(formals[i])),
               values[i] ? std::move(*values[i]) : evaluate(session, formals[i][1]));
  }
  return written.count == 4 ? evaluate(session, written[3]) : evaluate_block(session, written[2].children());
}

/// Words from other languages and from the textbooks, and what bn has in their place.
constexpr std::array<std::pair<std::string_view, std::string_view>, 8> other_words{{
    {"return", "a definition's value is that of its last statement"},
    {"while", "the only loop is: for i in 1..n { ... }"},
    {"range", "write a range as 1..n"},
    {"else", "put else on the line of the } before it"},
    {"Pr", "did you mean P?"},
    {"Prob", "did you mean P?"},
    {"do", "do(...) stands after the bar, between commas: P(Y | do(X = 1), Z = 0)"},
    {"likelihood", "likelihood(...) stands after the bar, between commas"},
}};

[[noreturn]] void fail_unknown_function(Session& session, const Syntax& name_syntax) {
  const std::string name = name_of(name_syntax);
  if (is_distribution(name)) {
    session.fail(name_syntax, fmt::format("{} is a distribution", name),
                 fmt::format("write: X ~ {}(...)", name));
  }
  std::vector<std::string> known{"var", "let", "def", "param", "assert", "fixed"};
  for (const Builtin* builtin : builtins()) known.emplace_back(builtin->name);
  for (const FunctionHelp& function : functions()) known.emplace_back(function.name);
  for (const auto& entry : session.names.definitions) known.push_back(entry.first);
  std::string hint = did_you_mean(name, known);
  for (const auto& [word, advice] : other_words) {
    if (word == name) hint = advice;
  }
  if (const auto module = module_defining(name)) hint = fmt::format("it comes with: import {}", *module);
  if (session.network().find(name)) hint = "is an operator or a comma missing after this variable?";
  session.fail(name_syntax, fmt::format("there is no function or command {}", name), hint);
}

const Builtin* builtin_at(const Syntax& syntax) {
  if (syntax.kind == Kind::independence || has_equation_form(syntax)) return find_builtin("_|_");
  return syntax.kind == Kind::call ? find_builtin(syntax[0].text) : nullptr;
}

/// Whether `test` holds for any builtin that the syntax calls.
template <typename Test>
bool any_builtin(const Syntax& syntax, const Test& test) {
  if (const Builtin* const builtin = builtin_at(syntax); builtin != nullptr && test(*builtin)) return true;
  return std::ranges::any_of(syntax.children(),
                             [&](const Syntax& child) { return any_builtin(child, test); });
}

void check_option(Session& session, const Syntax& body, const Builtin* bare_command, const Syntax& name) {
  const auto any = [&](const auto& test) {
    return bare_command != nullptr ? test(*bare_command) : any_builtin(body, test);
  };
  if (any([&](const Builtin& builtin) { return has_word(builtin.options, name.text); })) return;
  std::vector<std::string> known;
  any([&](const Builtin& builtin) {
    for (std::string& word : words_of(builtin.options)) {
      if (!std::ranges::contains(known, word)) known.push_back(std::move(word));
    }
    return false;
  });
  session.fail(
      name,
      fmt::format("there is no option {} here{}", name.text,
                  known.empty() ? ", nor any other" : "; the options are " + listed(known, "and", 30)),
      did_you_mean(name.text, known));
}

Value run_builtin(Session& session, const Builtin& builtin, const Syntax& whole, const Syntax* subject,
                  SyntaxSpan clauses) {
  Call call(session, builtin, whole, subject, clauses);
  const Restore restore(session);
  session.position.findings = nullptr;
  return builtin.run(call);
}

}  // namespace

const Syntax& formal_name(const Syntax& formal) { return formal.kind == Kind::option ? formal[0] : formal; }

Value evaluate_call(Session& session, const Syntax& call, SyntaxSpan clauses) {
  if (call.kind == Kind::name) return run_builtin(session, *find_builtin(call.text), call, nullptr, clauses);
  if (call.kind != Kind::call) return run_builtin(session, *find_builtin("_|_"), call, &call, clauses);
  if (const Builtin* const builtin = builtin_at(call)) {
    return run_builtin(session, *builtin, call, call.count > 1 ? &call[1] : nullptr, clauses);
  }
  const std::string name = name_of(call[0]);
  const auto defined = session.names.definitions.find(name);
  const bool is_defined = defined != session.names.definitions.end();
  if (!is_defined && !is_function(name)) fail_unknown_function(session, call[0]);
  if (!clauses.empty()) session.fail(clauses[0], fmt::format("{} takes no '{}'", name, clauses[0][0].text));
  if (is_defined) return call_definition(session, call, defined->second);
  List operands;
  for (const Syntax& argument : arguments_of(call)) operands.push_back(evaluate(session, argument));
  if (name == "sum" && operands.size() == 1 && ungrouped(call[1]).kind == Kind::comparison &&
      operands[0].as<Expression>() != nullptr && operands[0].as<Expression>()->shape().empty()) {
    throw Error("sum needs several items, and this is one: X = 1 says that all of an array are 1",
                "to count, write: sum([x == 1 for x in X])");
  }
  return apply_operation(name, operands, session.network());
}

Value evaluate_phrase(Session& session, const Syntax& phrase) {
  const Syntax& body = phrase[0];
  const SyntaxSpan rest = phrase.children().subspan(1);
  const SyntaxSpan clauses(rest.begin(), std::ranges::find(rest, Kind::option, &Syntax::kind));
  const SyntaxSpan options = rest.subspan(clauses.size());
  const Builtin* const bare_command = body.kind == Kind::name ? find_builtin(body.text) : nullptr;
  if (body.kind == Kind::name && bare_command == nullptr) fail_unknown_function(session, body);
  if (body.kind == Kind::call && builtin_at(body) == nullptr &&
      !session.names.definitions.contains(name_of(body[0])) && !is_function(body[0].text)) {
    fail_unknown_function(session, body[0]);
  }
  for (const Syntax& option : options) {
    check_option(session, body, bare_command, option[0]);
    if (std::ranges::count(options, option[0].text, [](const Syntax& other) { return other[0].text; }) > 1) {
      session.fail(option[0], fmt::format("the option {} is given twice", option[0].text));
    }
  }
  const Restore restore(session);
  if (!options.empty()) session.position.options = options;
  if (bare_command != nullptr ||
      (!clauses.empty() && (body.kind == Kind::call || body.kind == Kind::independence))) {
    return evaluate_call(session, body, clauses);
  }
  if (!clauses.empty())
    session.fail(clauses[0][0], fmt::format("'{}' belongs after a command", clauses[0][0].text));
  return evaluate(session, body);
}

}  // namespace bn
