#include "evaluator/session.hpp"

#include <cstdlib>
#include <filesystem>
#include <utility>

namespace bn {

Model::Note& Model::note(Node node) {
  if (node >= notes.size()) notes.resize(network.size());
  return notes[node];
}

bool Model::has_name(std::string_view name) const {
  return network.find(name) || network.find_array(name) != nullptr || network.find_parameter(name);
}

Session::Session(Settings options) : settings(std::move(options)) {}

Session::~Session() {
  std::error_code ignored;
  if (!scratch_.empty()) std::filesystem::remove_all(scratch_, ignored);
}

Solver& Session::solver() {
  if (!solver_) solver_ = make_solver();
  return *solver_;
}

Model& Session::edit() {
  if (undo_ != nullptr && !*undo_) *undo_ = model_;
  return model_;
}

void Session::update(Network network) {
  Model& model = edit();
  model.network = std::move(network);
  model.only_edges = false;
}

void Session::replace(Network network) {
  if (undo_ != nullptr && !*undo_) *undo_ = std::move(model_);
  model_ = {.network = std::move(network), .identity = next_number()};
  for (const Variable& variable : model_.network.variables()) {
    if (variable.domain->is_known()) model_.only_edges = false;
    model_.note(variable.node).declared = variable.domain->is_known();
  }
}

void Session::atomically(const std::function<void()>& work) {
  if (undo_ != nullptr) return work();
  std::optional<Model> before;
  Names names_before = names;
  undo_ = &before;
  try {
    work();
    undo_ = nullptr;
  } catch (...) {
    undo_ = nullptr;
    if (before) model_ = std::move(*before);
    names = std::move(names_before);
    throw;
  }
}

void Session::say(const Answer& answer) {
  ++answers_given;
  if (settings.on_answer) settings.on_answer(answer);
}

const std::string& Session::scratch_folder() {
  if (scratch_.empty()) {
    std::string name = std::filesystem::temp_directory_path() / "bn-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) bn::fail("cannot make the temporary folder {}", name);
    scratch_ = name;
  }
  return scratch_;
}

void Session::fail(const Syntax& at, const std::string& message, std::string hint) const {
  Error error(message, std::move(hint));
  locate(error, at);
  throw std::move(error);
}

void Session::locate(Error& error, const Syntax& where) const {
  // A fault inside the standard library is shown at the user's call.
  if (error.place || position.source == nullptr || position.source != position.user_source) return;
  const std::string_view text = position.source->text();
  if (where.text.data() >= text.data() && where.text.data() <= text.data() + text.size()) {
    error.place = position.source->place(where.text);
  }
}

Scope::Scope(Session& session) : session_(session), restore_(session) {
  session.position.first_in_block = session.locals.size();
  session.position.in_block = true;
}

void Scope::bind(std::string name, Value value) {
  session_.locals.emplace_back(std::move(name), Binding{std::move(value), session_.model().identity});
}

}  // namespace bn
