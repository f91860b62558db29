#pragma once

#include <array>
#include <string>
#include <vector>

#include "answers/named_graph.hpp"
#include "learning/fit.hpp"
#include "learning/structure/learn.hpp"

// The reports of learn and compare.
namespace bn {

/// As in `with method = ...`, in the order of SearchMethod.
constexpr std::array<std::string_view, 5> search_method_names{"tabu", "pc", "chow_liu", "tan", "exact"};

struct LearnAnswer final : Answer {
  struct Strength {
    NamedEdge edge;
    double strength, direction;
    bool is_learned;
  };

  SearchMethod method{};
  Criterion criterion{};
  std::vector<NamedEdge> edges;  ///< Those of one child are together.
  std::vector<NamedEdge> undecided;
  std::vector<Strength> strengths;
  std::vector<std::string> left_out;
  std::size_t variables = 0, kept = 0, resamples = 0, em_rounds = 0;
  double score = 0;
  bool directs_by_type = false;
  FitReport fit;

  std::string_view kind() const override { return "learn"; }
  void write_fields(Fields& fields) const override;
  void write_text(Screen& screen) const override;
};

struct CompareAnswer final : Answer {
  std::string graph, reference;  ///< What to call them.
  std::vector<NamedEdge> missing, extra, reversed;
  std::vector<std::string> unshared;  ///< Variables that only one of the two has.
  std::size_t shared = 0, distance = 0;

  std::string_view kind() const override { return "compare"; }
  void write_fields(Fields& fields) const override;
  void write_text(Screen& screen) const override;
};

}  // namespace bn
