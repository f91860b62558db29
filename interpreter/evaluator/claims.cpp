#include "evaluator/claims.hpp"

#include "evaluator/equations.hpp"
#include "evaluator/events.hpp"
#include "graph/node_sets.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

using Kind = Syntax::Kind;

struct Wishes {
  std::optional<bool> numeric;
  std::size_t most_paths;
};

IndependenceAnswer explain(Session& session, const Claim& claim, const Wishes& wishes) {
  IndependenceAnswer answer = explain_claim(session.network(), claim.sets, wishes.most_paths);
  answer.claim = named(session.network(), claim);
  if (wishes.numeric == false) {
    answer.numbers.obstacle = "numeric = false";
  } else {
    answer.numbers =
        try_numbers(session.solver(), query_for(session, claim), claim.sets, wishes.numeric == true);
  }
  return answer;
}

AnswerPtr explain(Session& session, const std::vector<Claim>& claims, const Wishes& wishes,
                  std::string_view written) {
  if (claims.size() == 1) return std::make_shared<IndependenceAnswer>(explain(session, claims[0], wishes));
  auto answer = std::make_shared<EquationAnswer>();
  answer->equation = written;
  for (const Claim& claim : claims) answer->claims.push_back(explain(session, claim, wishes));
  return answer;
}

/// Works an answer out when it is first read. An assert reads its reasons at once if it fails, and else
/// never.
class DeferredAnswer final : public Answer {
 public:
  explicit DeferredAnswer(std::function<AnswerPtr()> make) : make_(std::move(make)) {}

  std::string_view kind() const override { return made().kind(); }
  void write_fields(Fields& fields) const override { made().write_fields(fields); }
  void write_text(Screen& screen) const override { made().write_text(screen); }

 private:
  const Answer& made() const {
    if (!made_) made_ = make_();
    return *made_;
  }

  std::function<AnswerPtr()> make_;
  mutable AnswerPtr made_;
};

}  // namespace

void require_disjoint(const Network& network, const Independence& claim) {
  Nodes all;
  all.reserve(claim.left.size() + claim.right.size() + claim.given.size());
  for (const Nodes* set : {&claim.left, &claim.right, &claim.given}) all.append_range(*set);
  std::ranges::sort(all);
  const auto repeat = std::ranges::adjacent_find(all);
  if (repeat == all.end()) return;
  const std::string name = name_source(network.name(*repeat));
  const bool is_left = contains(claim.left, *repeat), is_right = contains(claim.right, *repeat);
  if (is_left && is_right) {
    throw Error(name + " stands on both sides",
                "a variable is independent of itself only where it is constant; keep it on one side");
  }
  if ((is_left || is_right) && contains(claim.given, *repeat)) {
    throw Error(name + " is both asked about and given",
                "nothing is left to learn about a given variable; keep it in one place");
  }
  fail("{} stands twice in one set", name);
}

Claim read_claim(Session& session, const Syntax& whole, SyntaxSpan left, SyntaxSpan right, SyntaxSpan given) {
  const auto is_event = [](const Syntax& item) {
    return item.kind == Kind::comparison || item.kind == Kind::logic || item.kind == Kind::prefix ||
           item.kind == Kind::group || item.is_call_of("do") || item.is_call_of("likelihood");
  };
  for (const SyntaxSpan side : {left, right}) {
    const auto event = std::ranges::find(side, Kind::comparison, &Syntax::kind);
    if (event == side.end()) continue;
    session.fail(*event, "a claim is about whole variables, and only those after the bar may have a value",
                 "for events, compare numbers: P(A = 1, B = 1) == P(A = 1) * P(B = 1)");
  }
  Claim claim{{evaluate_variables(session, left), evaluate_variables(session, right), {}}, {}};
  if (std::ranges::none_of(given, is_event)) {
    claim.sets.given = evaluate_variables(session, given);
  } else {
    for (const Syntax& item : given) {
      const Side side = read_side(session, {&item, 1});
      if (!side.evidence.conditions.empty() || !side.evidence.likelihoods.empty() ||
          !side.interventions.empty()) {
        session.fail(item, "a claim is given variables, each alone or with one value",
                     "write: A _|_ B | C, D = 1");
      }
      claim.sets.given.append_range(joined(side.variables, evidence_nodes(side.evidence)));
      claim.context.append_range(side.evidence.values);
    }
  }
  session.at(whole, [&] { require_disjoint(session.network(), claim.sets); });
  return claim;
}

Claim read_claim(const Call& call) {
  const Syntax& written = ungrouped(call.only_argument());
  if (written.kind == Kind::independence) {
    return read_claim(call.session, *call.subject, written[0].items(), written[1].items(), call.given);
  }
  if (call.given.empty() && written.kind == Kind::conditioned && written[0].kind == Kind::independence) {
    return read_claim(call.session, written, written[0][0].items(), written[0][1].items(),
                      written[1].items());
  }
  const auto claims = call.given.empty() ? read_equation(call.session, written) : std::nullopt;
  if (!claims || claims->size() != 1)
    call.fail_usage(fmt::format("{} needs one independence claim", call.builtin.name));
  return claims->front();
}

Independence read_pair(const Call& call) {
  call.expect_arguments(1, 2);
  const Syntax* ends[2] = {&call.arguments.front(), &call.arguments.back()};
  if (call.arguments.size() == 1) {
    const Syntax& both = call.arguments[0];
    const bool is_arrow = both.kind == Kind::edges && both.count == 3;
    if (!is_arrow && both.kind != Kind::pair && both.kind != Kind::independence) {
      call.fail_usage(fmt::format("{} needs two variables, or two sets of them", call.builtin.name));
    }
    const bool is_backward = is_arrow && !both[1].points_right();
    ends[is_backward] = &both.children().front();
    ends[!is_backward] = &both.children().back();
  }
  Claim claim = read_claim(call.session, call.syntax, ends[0]->items(), ends[1]->items(), call.given);
  if (claim.sets.left.empty() || claim.sets.right.empty()) call.fail_usage("neither set may be empty");
  return std::move(claim.sets);
}

NamedClaim named(const Network& network, const Claim& claim) {
  NamedClaim result = named(network, claim.sets);
  if (claim.context.empty()) return result;
  std::map<Node, std::string> labels;
  for (const auto [node, value] : claim.context) labels[node] = network.domain(node).text(value);
  for (const Node node : claim.sets.given) result.states.push_back(labels[node]);
  return result;
}

Query query_for(const Session& session, const Claim& claim) {
  Query query{.network = session.network(), .context = session.context()};
  query.evidence.values = claim.context;
  return query;
}

Value decide_claims(const Call& call, std::vector<Claim> claims) {
  Session& session = call.session;
  const Wishes wishes{call.truth_option("numeric"), call.count_option("limit").value_or(default_paths_shown)};
  const Dag& graph = call.network().graph();
  if (wishes.numeric == false && !session.settings.shows_text && !call.is_asserted && claims.size() == 1 &&
      !call.option("limit")) {
    auto answer = std::make_shared<BareVerdictAnswer>();
    answer->open_path = call.network().names(open_path(graph, claims[0].sets));
    return {answer->open_path.empty(), std::move(answer)};
  }
  const bool guaranteed =
      std::ranges::all_of(claims, [&](const Claim& claim) { return is_separated(graph, claim.sets); });
  // A context is checked at once, since an impossible one is an error.
  if (!call.is_asserted || (!claims.empty() && !claims[0].context.empty())) {
    return {guaranteed, explain(session, claims, wishes, call.syntax.text)};
  }
  return {guaranteed, std::make_shared<DeferredAnswer>([=, &session, model = session.model().identity,
                                                        written = std::string(call.syntax.text)] {
            if (session.model().identity != model)
              return make_message("message", "The model has since been replaced.");
            return explain(session, claims, wishes, written);
          })};
}

Nodes observable_nodes(const Network& network) {
  Nodes nodes = all_nodes(network.size());
  std::erase_if(nodes, [&](Node node) { return network.is_unobserved(node); });
  return nodes;
}

}  // namespace bn
