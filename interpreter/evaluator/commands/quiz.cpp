#include "graph/quiz.hpp"

#include <algorithm>
#include <random>

#include "answers/graph_lists.hpp"
#include "evaluator/claims.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace bn {
namespace {

constexpr std::size_t default_questions = 10, default_nodes = 6;
constexpr std::size_t max_quiz_nodes = 26;  // one for each letter
constexpr int tries_for_a_new_question = 20;

Network lettered_model(const Dag& graph) {
  Network network;
  for (Node node = 0; node < graph.size(); ++node)
    network.add_variable(std::string(1, static_cast<char>('A' + node)));
  for (const auto [from, to] : graph.edges()) network.add_edge(from, to);
  return network;
}

class Quiz {
 public:
  Quiz(Session& session, const Network& network, Random& random)
      : session_(session), network_(network), random_(random) {}

  /// Returns false where the user has had enough.
  bool ask(bool guaranteed, std::size_t questions) {
    const Independence claim = next_claim(guaranteed);
    const IndependenceAnswer answer = explain_claim(network_, claim);
    say(fmt::format("\n{} of {}. Does the graph guarantee {}?", asked_.size() + 1, questions,
                    answer.claim.text()));
    const std::optional<bool> reply = read_reply();
    if (!reply) return false;
    asked_.push_back(claim);
    right_ += *reply == guaranteed;
    say(*reply == guaranteed ? "Right." : "Wrong.");
    session_.say(answer);
    return true;
  }

  void say(std::string text) const { session_.say(*make_message("quiz", std::move(text))); }
  std::string score() const { return fmt::format("\n{} right out of {}.", right_, asked_.size()); }

 private:
  Independence next_claim(bool guaranteed) {
    for (int attempt = 1;; ++attempt) {
      const std::optional<Independence> claim = practice_claim(random_, network_.graph(), guaranteed);
      if (!claim) {
        throw Error(
            fmt::format("this graph has too few {} for a quiz", guaranteed ? "independences" : "edges"),
            "for a random graph, write: quiz with nodes = 6");
      }
      const bool is_repeat =
          std::ranges::count(asked_, *claim) +
              std::ranges::count(asked_, Independence{claim->right, claim->left, claim->given}) >
          0;
      if (!is_repeat || attempt == tries_for_a_new_question) return *claim;
    }
  }

  std::optional<bool> read_reply() const {
    while (const std::optional<std::string> line = session_.settings.ask("yes, no or quit? ")) {
      const std::string word = case_folded(trimmed(*line));
      if (word == "y" || word == "yes" || word == "n" || word == "no") return word[0] == 'y';
      if (word == "q" || word == "quit") break;
    }
    return {};
  }

  Session& session_;
  const Network& network_;
  Random& random_;
  std::vector<Independence> asked_;
  std::size_t right_ = 0;
};

Value quiz(Call& call) {
  call.expect_arguments(0, 1);
  const std::size_t questions =
      call.arguments.empty() ? default_questions : evaluate_count(call.session, call.arguments[0]);
  const std::optional<std::size_t> nodes = call.count_option("nodes", 3);
  if (nodes > max_quiz_nodes) fail("a quiz's graph has at most {} nodes", max_quiz_nodes);
  if (!call.session.settings.ask) throw Error("quiz needs someone to answer it", "run it in the REPL");
  const std::uint64_t seed = call.seed().value_or(std::random_device()());
  Random random(seed);
  const bool is_own_graph = !nodes && call.network().graph().edge_count() > 0;
  const Network drawn =
      is_own_graph ? Network() : lettered_model(practice_graph(random, nodes.value_or(default_nodes)));
  const Network& network = is_own_graph ? call.network() : drawn;
  Quiz quiz(call.session, network, random);
  GraphAnswer shown;
  shown.heading = is_own_graph ? "The model's graph" : "A random graph";
  shown.groups = {{"edges", named(network, network.graph().edges()), true}};
  call.session.say(shown);
  // Drawn without replacement from as many of each answer, so that the two come out even.
  std::size_t yeses = (questions + random.below(2)) / 2;
  for (std::size_t left = questions; left > 0; --left) {
    const bool guaranteed = random.below(left) < yeses;
    yeses -= guaranteed;
    if (!quiz.ask(guaranteed, questions)) break;
  }
  return make_report(
      make_message("quiz", fmt::format("{} `with seed = {}` asks these again.", quiz.score(), seed)));
}

constexpr Builtin table[] = {
    {"quiz", Builtin::Topic::independence, "quiz\nquiz 20 with nodes = 7",
     "Asks independence questions in the REPL, and explains each answer.\nThey are on the model's graph; on "
     "a random one where the model has no edges, or where `nodes` gives a size.",
     "", "", "nodes seed", quiz},
};

}  // namespace

std::span<const Builtin> quiz_commands() { return table; }

}  // namespace bn
