#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "evaluator/source.hpp"
#include "evaluator/value.hpp"
#include "inference/solver.hpp"

namespace bn {

struct Settings {
  Context context;
  std::optional<std::uint64_t> seed;

  /// Where files may write, besides their own folder and the working one.
  std::vector<std::string> writable_folders;

  std::function<void(const Answer&)> on_answer;
  std::function<void()> before_writing;  ///< A file is about to be written, and may be standard output.

  /// Asks the user for a line; nothing at the end of input. Unset where nobody is there to ask.
  std::function<std::optional<std::string>(std::string_view prompt)> ask;

  bool shows_text = true;  ///< False where answers only go out as JSON, so that prose need not be prepared.
};

/// A network, and what the language has to remember about how it was written.
struct Model {
  struct Note {
    bool declared = false;
    bool edges_written = false;
    std::size_t defined_in = 0;  ///< The run of a file that gave it its conditional.
  };

  Network network;
  bool only_edges = true;
  std::size_t identity = 0;  ///< New after `reset` and `load`.
  std::vector<Note> notes;
  std::map<std::string, int> param_copies;  ///< The last number that a template's param took after its name.
  mutable std::map<Node, Value> whole_arrays;  ///< By first node. A loop may name a long array at each turn.

  Note& note(Node node);
  bool has_name(std::string_view name) const;  ///< For a variable, an array or a param.
};

struct Binding {
  Value value;
  std::size_t model = 0;       ///< Model::identity when it was made.
  std::size_t defined_in = 0;  ///< As in Model::Note.
};

struct Definition {
  std::shared_ptr<const Source> source;
  const Syntax* syntax;
  std::size_t model = 0, defined_in = 0;
};

/// What outlives `reset`.
struct Names {
  std::map<std::string, Binding, std::less<>> constants;
  std::map<std::string, Definition, std::less<>> definitions;
  std::map<std::string, std::size_t> imported;  ///< Modules, and files with the model that they went into.
  std::vector<std::string> opened;              ///< The files that `reload` runs again.
};

/// Where evaluation stands. A Restore puts it back when a block, call or file ends.
struct Position {
  const Source* source = nullptr;
  const Source* user_source = nullptr;  ///< The innermost one outside the standard library.
  std::size_t run = 0;                  ///< Numbers each run of a file; 0 for typed statements.
  SyntaxSpan options;                   ///< The `with` options in force.
  std::size_t first_local = 0;          ///< Locals before this one belong to callers.
  std::size_t first_in_block = 0;
  bool in_block = false;
  bool in_definition = false;
  std::size_t depth = 0;
  NodeSpan parents;  ///< Of the conditional that is being read.

  /// Where an assert collects the parts of its claim.
  std::vector<std::pair<const Syntax*, Value>>* findings = nullptr;
};

/// The state of one interpreter. run.hpp has the functions that feed it.
class Session {
 public:
  explicit Session(Settings options);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  const Model& model() const { return model_; }
  const Network& network() const { return model_.network; }
  const Context& context() const { return settings.context; }
  Solver& solver();

  /// The model, to be changed. Inside atomically(), a failure undoes the change.
  Model& edit();

  /// Takes a changed copy of the network, as `fit` makes: its variables keep their nodes.
  void update(Network network);

  /// Starts another model, as `reset` and `load` do.
  void replace(Network network = {});

  /// If `work` throws, the model and the names are as they were.
  void atomically(const std::function<void()>& work);

  void say(const Answer& answer);

  /// A folder that is deleted with the session.
  const std::string& scratch_folder();
  bool has_scratch_folder() const { return !scratch_.empty(); }

  const std::string* keep_folder(std::string folder) { return &*folders_.insert(std::move(folder)).first; }
  std::size_t next_number() { return ++counter_; }

  /// Whether a thing defined in that run of a file may not be defined again here.
  bool is_same_file_run(std::size_t run) const { return run != 0 && run == position.run; }

  /// An Error with the place of `at`, in the source that is running.
  [[noreturn]] void fail(const Syntax& at, const std::string& message, std::string hint = {}) const;

  /// Runs `work`, and gives any Error that has no place that of `at`.
  template <typename Work>
  decltype(auto) at(const Syntax& where, Work&& work) const {
    try {
      return work();
    } catch (Error& error) {
      locate(error, where);
      throw;
    }
  }

  Settings settings;
  Names names;
  Position position;
  std::vector<std::pair<std::string, Binding>> locals;
  std::vector<std::string> running_files;
  std::size_t answers_given = 0, asserts_passed = 0, asserts_failed = 0;
  std::size_t seeded_samples = 0;           ///< How many times `sample` has used the seed of the settings.
  std::pair<AnswerPtr, Value> last_fields;  ///< Of the report that was last asked for a field.
  bool wants_to_quit = false;
  bool holds_variables = false;  ///< Unfinished work has nodes of this model, which must therefore stay.

 private:
  void locate(Error& error, const Syntax& where) const;

  Model model_;
  std::optional<Model>* undo_ = nullptr;
  std::unique_ptr<Solver> solver_;
  std::string scratch_;
  std::set<std::string> folders_;
  std::size_t counter_ = 0;
};

/// Puts the session's position back, and drops the locals made since.
class Restore {
 public:
  explicit Restore(Session& session)
      : session_(session), position_(session.position), locals_(session.locals.size()) {}
  Restore(const Restore&) = delete;
  Restore& operator=(const Restore&) = delete;
  ~Restore() {
    session_.position = position_;
    while (session_.locals.size() > locals_) session_.locals.pop_back();
  }

 private:
  Session& session_;
  Position position_;
  std::size_t locals_;
};

/// A block's names: `Scope scope(session); scope.bind("x", {1.0});`.
class Scope {
 public:
  explicit Scope(Session& session);
  void bind(std::string name, Value value);

 private:
  Session& session_;
  Restore restore_;
};

}  // namespace bn
