
#include "inference/continuous/continuous_solver.hpp"
#include "inference/exact/exact_solver.hpp"
#include "inference/relevance.hpp"
#include "inference/sampling/solvers.hpp"
#include "inference/solver.hpp"
#include "support/error.hpp"

namespace bn {
namespace {

Provenance& provenance_of(Assignment& assignment) { return assignment.p.how; }
Provenance& provenance_of(auto& result) { return result.how; }

Nodes nodes_of(NodeSpan targets) { return {targets.begin(), targets.end()}; }
Nodes nodes_of(Node target) { return {target}; }
Nodes nodes_of(const Event& event) { return evidence_nodes({event}); }
Nodes nodes_of(const Expression& scalar) { return scalar.variables(); }
Nodes nodes_of() { return {}; }

struct Refusal {
  Method method;
  Unsuitable reason;
};

/// Keeps one refusal for each method that had a chance. The exact solver for discrete variables comes before
/// the one for reals, and each has nothing useful to say about the other's questions.
std::vector<Refusal> most_useful(const std::vector<Refusal>& refusals, bool about_reals) {
  std::vector<Refusal> kept;
  for (const Refusal& refusal : refusals) {
    if (kept.empty()) {
      kept.push_back(refusal);
    } else if (refusal.method == kept.back().method) {
      if (about_reals) kept.back() = refusal;
    } else if (refusal.method != Method::quadrature || about_reals) {
      if (std::string_view(refusal.reason.what()) != kept.back().reason.what()) kept.push_back(refusal);
    }
  }
  return kept;
}

/// "not exact, as ...; not by weighting, as ...".
std::string reasons_text(const std::vector<Refusal>& refusals) {
  std::vector<std::string> parts;
  for (const auto& [method, reason] : refusals) {
    parts.push_back(fmt::format("not {}{}, as {}", method == Method::exact ? "" : "by ", method_name(method),
                                reason.what()));
  }
  return join(parts, "; ");
}

/// Puts each question to the solvers of the query's method, best first, until one can answer.
class MethodChoice final : public Solver {
 public:
  MethodChoice() {
    // Exact, discrete
    candidates_.push_back({Method::exact, make_exact_solver()});

    // Exact, Gaussian; quadrature
    candidates_.push_back({Method::exact, make_gaussian_solver()});
    candidates_.push_back({Method::quadrature, make_quadrature_solver()});

    // Sampling; loopy
    candidates_.push_back({Method::weighting, sampling::make_weighting_solver()});
    candidates_.push_back({Method::gibbs, sampling::make_gibbs_solver()});
    candidates_.push_back({Method::rejection, sampling::make_rejection_solver(), true});
    candidates_.push_back({Method::loopy, sampling::make_loopy_solver(), true});
  }

  Joint joint(const Query& query, NodeSpan targets) override { return ask(&Solver::joint, query, targets); }

  Marginals marginals(const Query& query, NodeSpan targets) override {
    return ask(&Solver::marginals, query, targets);
  }

  Marginals real(const Query& query, Node target) override { return ask(&Solver::real, query, target); }

  Estimate probability(const Query& query, const Event& event) override {
    return ask(&Solver::probability, query, event);
  }

  Moments moments(const Query& query, const Expression& scalar) override {
    return ask(&Solver::moments, query, scalar);
  }

  Assignment most_probable(const Query& query, NodeSpan targets) override {
    return ask(&Solver::most_probable, query, targets);
  }

  Sampler sampler(const Query& query) override {
    if (auto ancestral = sampling::ancestral_sampler(query)) return std::move(*ancestral);
    return ask(&Solver::sampler, query);
  }

 private:
  struct Candidate {
    Method method;
    std::unique_ptr<Solver> solver;
    bool on_request_only = false;
  };

  template <typename Result, typename... Parameters, typename... Arguments>
  Result ask(Result (Solver::*question)(const Query&, Parameters...), const Query& query,
             const Arguments&... arguments) {
    std::vector<Refusal> refusals;
    const auto reasons = [&] {
      return most_useful(refusals, has_hidden_real(query, nodes_of(arguments...)));
    };
    for (const Candidate& candidate : candidates_) {
      if (query.method == Method::automatic ? candidate.on_request_only : query.method != candidate.method) {
        continue;
      }
      try {
        Result result = (*candidate.solver.*question)(query, arguments...);
        if (Provenance& how = provenance_of(result);
            how.method != Method::exact && query.method == Method::automatic) {
          how.remark = reasons_text(reasons()) + (how.remark.empty() ? "" : "; ") + how.remark;
        }
        return result;
      } catch (const sampling::NoAgreeingSample& reason) {
        refuse_if_impossible(query);
        refusals.push_back({candidate.method, reason});
      } catch (const Unsuitable& reason) {
        refusals.push_back({candidate.method, reason});
      }
    }
    const std::vector<Refusal> kept = reasons();
    if (kept.size() == 1) throw kept[0].reason;
    throw Unsuitable("there is no reliable answer: " + reasons_text(kept),
                     kept.empty() ? "" : kept.back().reason.hint);
  }

  /// Samples cannot tell impossible evidence from rare evidence, but sums and integrals can.
  void refuse_if_impossible(const Query& query) {
    for (const Candidate& candidate : candidates_) {
      if (candidate.method != Method::exact && candidate.method != Method::quadrature) continue;
      try {
        candidate.solver->marginals(query, {});
        return;
      } catch (const Unsuitable&) {
        continue;
      }
    }
  }

  std::vector<Candidate> candidates_;
};

}  // namespace

std::unique_ptr<Solver> make_solver() { return std::make_unique<MethodChoice>(); }

}  // namespace bn
