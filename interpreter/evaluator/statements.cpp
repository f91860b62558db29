#include <algorithm>

#include "evaluator/builtin.hpp"
#include "evaluator/parts.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

using Kind = Syntax::Kind;

/// A file may define a name again once it has started another model.
template <typename Earlier>
void require_first_definition(Session& session, const Syntax& name, const Earlier& earlier) {
  if (session.is_same_file_run(earlier.defined_in) && earlier.model == session.model().identity) {
    session.fail(name, fmt::format("{} is already defined in this file", name.text));
  }
}

void execute_let(Session& session, const Syntax& let) {
  std::string name = name_of(let[0]);
  Binding binding{evaluate(session, let[1]), session.model().identity, session.position.run};
  if (binding.value.is_nothing() && !binding.value.answer) session.fail(let[1], "this has no value");
  if (session.position.in_block) {
    for (const auto& [other, earlier] : std::span(session.locals).subspan(session.position.first_in_block)) {
      if (other == name) require_first_definition(session, let[0], earlier);
    }
    session.locals.emplace_back(std::move(name), std::move(binding));
    return;
  }
  if (session.model().has_name(name)) {
    session.fail(let[0], fmt::format("the model already has the name {}", name_source(name)));
  }
  const auto [entry, is_new] = session.names.constants.try_emplace(std::move(name));
  if (!is_new) require_first_definition(session, let[0], entry->second);
  entry->second = std::move(binding);
}

/// The local or the `let` that an assignment to this name changes, if any.
Binding* assignable(Session& session, const std::string& name) {
  if (Binding* const local = find_local(session, name)) return local;
  const auto constant = session.names.constants.find(name);
  return constant == session.names.constants.end() || session.network().find(name) ? nullptr
                                                                                   : &constant->second;
}

/// `found = append(found, x)` grows the list where it is, so that a loop of them takes linear time.
bool try_appending(Session& session, const std::string& name, const Syntax& value) {
  if (!value.is_call_of("append") || value.count < 2 || value[1].kind != Kind::sequence) return false;
  const Syntax& first = value[1][0];
  if (first.kind != Kind::name || name_of(first) != name) return false;
  Value list = evaluate(session, first);
  if (list.as<List>() == nullptr) return false;
  List items;
  for (const Syntax& item : value[1].children().subspan(1)) items.push_back(evaluate(session, item));
  if (Binding* const binding = assignable(session, name)) {
    binding->value = std::move(list);
    binding->model = session.model().identity;
    session.at(value, [&] { append_items(binding->value, std::move(items)); });
  }
  return true;
}

/// `total = total + 1`, for a name that `let` made.
bool try_assignment(Session& session, const Syntax& whole) {
  const bool has_options = whole.kind == Kind::phrase;
  const Syntax& statement = has_options ? whole[0] : whole;
  if (statement.kind != Kind::comparison || statement[1].text != "=") return false;
  const bool is_part = statement[0].kind == Kind::access;
  const Syntax& target = is_part ? statement[0][0] : statement[0];
  if (target.kind != Kind::name) return false;
  const std::string name = name_of(target);
  const bool is_known = assignable(session, name) != nullptr;
  if (!is_known && session.network().find_parameter(name)) {
    session.fail(statement, fmt::format("{} is a param", target.text),
                 fmt::format("to give it other numbers, write: param {} = ...", target.text));
  }
  if (!is_known && session.model().has_name(name)) {
    session.fail(statement, "evidence belongs inside a question",
                 fmt::format("write: P(... | {})", statement.text));
  }
  if (is_part) {
    session.fail(statement[0], "a part of a value cannot be changed",
                 "make a new list, with append or [... for i in ...]; to compare, write ==");
  }
  if (!is_known)
    session.fail(statement[0], fmt::format("there is no constant {}", statement[0].text),
                 fmt::format("write: let {}", statement.text));
  if (!has_options && statement.count == 3 && try_appending(session, name, statement[2])) return true;
  // In `found = x > 3` the grammar sees one chain of comparisons.
  const Syntax rest{Kind::comparison, statement.count - 2, &statement[2],
                    text_between(statement[2], statement)};
  std::vector<Syntax> parts{statement.count == 3 ? statement[2] : rest};
  if (has_options) parts.insert(parts.end(), whole.children().begin() + 1, whole.children().end());
  Value value =
      evaluate(session, has_options ? Syntax{Kind::phrase, whole.count, parts.data(), whole.text} : parts[0]);
  if (Binding* const binding = assignable(session, name))
    *binding = {std::move(value), session.model().identity, binding->defined_in};
  return true;
}

void execute_definition(Session& session, const Syntax& definition) {
  std::string name = name_of(definition[0]);
  if (find_builtin(name) != nullptr)
    session.fail(definition[0], fmt::format("{} is built in, and cannot be defined again", name));
  std::set<std::string> formals;
  for (const Syntax& formal : definition[1].children()) {
    const Syntax& written = formal_name(formal);
    if (!formals.insert(name_of(written)).second)
      session.fail(written, fmt::format("{} names two arguments", written.text));
  }
  const auto [entry, is_new] = session.names.definitions.try_emplace(std::move(name));
  if (!is_new && entry->second.syntax != &definition)
    require_first_definition(session, definition[0], entry->second);
  entry->second = {session.position.source->shared_from_this(), &definition, session.model().identity,
                   session.position.run};
}

Value run_choice(Session& session, const Syntax& choice) {
  for (std::size_t i = 0; i < choice.count; i += 2) {
    const bool is_else = i + 1 == choice.count;
    if (is_else || evaluate_truth(session, choice[i])) {
      const Scope scope(session);
      return evaluate_block(session, choice[is_else ? i : i + 1].children());
    }
  }
  return {};
}

Value dispatch(Session& session, const Syntax& statement) {
  switch (statement.kind) {
    case Kind::declaration:
      execute_declaration(session, statement);
      break;
    case Kind::parameter:
      execute_parameter(session, statement);
      break;
    case Kind::edges:
      execute_edges(session, statement);
      break;
    case Kind::conditional:
      execute_conditional(session, statement, false);
      break;
    case Kind::let:
      execute_let(session, statement);
      break;
    case Kind::definition:
      execute_definition(session, statement);
      break;
    case Kind::assertion:
      execute_assertion(session, statement);
      break;
    case Kind::choice:
      return run_choice(session, statement);
    case Kind::fixed:
      if (statement[0].kind != Kind::conditional)
        throw Error("expected a conditional after fixed", "write: fixed Z ~ Normal(0, 1)");
      execute_conditional(session, statement[0], true);
      break;
    case Kind::loop:
      for_each_item(session, statement, evaluate(session, statement[1]), [&] {
        for (const Syntax& inner : statement[2].children()) execute(session, inner);
      });
      break;
    case Kind::logic:
      // In `found = found or x > 3` the = binds tighter, so it would compare and change nothing.
      if (const Syntax& first = statement[0]; first.kind == Kind::comparison && first[1].text == "=" &&
                                              first[0].kind == Kind::name &&
                                              !session.network().find(name_of(first[0]))) {
        throw Error(fmt::format("= binds tighter than '{}', so this changes nothing", statement[1].text),
                    fmt::format("write {} = (...); to compare, write ==", first[0].text));
      }
      return evaluate(session, statement);
    default:
      if (!try_assignment(session, statement)) return evaluate(session, statement);
  }
  return {};
}

Value run_statement(Session& session, const Syntax& statement) {
  const Deeper deeper(session, statement);
  return session.at(statement, [&] {
    session.context().check();
    try {
      return dispatch(session, statement);
    } catch (const std::bad_alloc&) {
      fail("there is not enough memory for this");
    }
  });
}

}  // namespace

void execute(Session& session, const Syntax& statement) {
  if (session.wants_to_quit) return;
  const Value value = run_statement(session, statement);
  if (value.answer) {
    session.say(*value.answer);
  } else if (!value.is_nothing()) {
    session.say(*answer_for(value, session.network()));
  }
}

Value evaluate_block(Session& session, SyntaxSpan statements) {
  if (statements.empty()) return {};
  for (const Syntax& statement : statements.first(statements.size() - 1)) execute(session, statement);
  return session.wants_to_quit ? Value() : run_statement(session, statements.back());
}

void for_each_item(Session& session, const Syntax& loop, const Value& source,
                   const std::function<void()>& body) {
  const std::string name = name_of(loop[0]);
  const std::size_t count = session.at(loop[1], [&] { return item_count(source); });
  const std::size_t model = session.model().identity;
  for (std::size_t i = 0; i < count && !session.wants_to_quit; ++i) {
    session.context().check();
    Scope scope(session);
    scope.bind(name, item_at(source, i));
    session.locals.back().second.model = model;
    body();
  }
}

}  // namespace bn
