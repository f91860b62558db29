#pragma once

#include <string>
#include <vector>

#include "answers/answer.hpp"
#include "inference/results.hpp"

// The answers of P, E, Var, H, I and map.
namespace bn {

/// Writes `method`, and the sample counts where it was sampled.
void write_provenance(Fields& fields, const Provenance& how);

/// For a result that is not exact, a line that says how it was reached.
void write_provenance(Screen& screen, const Provenance& how);

/// The same for a picture, which has no room for errors. Empty where it is exact.
std::string method_caption(Method method);

/// `error` and `stderr` name an estimate's error in JSON.
std::string_view error_field(const Provenance& how);

struct NumberAnswer final : Answer {
  std::string question;
  Estimate estimate;
  std::string unit;  ///< "bits", or empty.

  std::string_view kind() const override { return "number"; }
  void write_fields(Fields& fields) const override;
  void write_text(Screen& screen) const override;
};

/// A distribution over discrete variables, or one for each setting of the first `given` of them.
struct DistributionAnswer final : Answer {
  std::string question;
  std::vector<Variable> variables;
  std::size_t given = 0;
  Joint joint;

  std::string_view kind() const override { return "distribution"; }
  void write_fields(Fields& fields) const override;
  void write_text(Screen& screen) const override;
};

/// A real or count variable's distribution.
struct RealAnswer final : Answer {
  std::string question;
  Variable variable;
  Marginal marginal;
  Provenance how;

  std::string_view kind() const override { return "distribution"; }
  void write_fields(Fields& fields) const override;
  void write_text(Screen& screen) const override;
};

struct MarginalsAnswer final : Answer {
  std::string question;
  std::vector<Variable> variables;  ///< One for each of marginals.variables.
  Marginals marginals;

  std::string_view kind() const override { return "marginals"; }
  void write_fields(Fields& fields) const override;
  void write_text(Screen& screen) const override;
};

struct AssignmentAnswer final : Answer {
  std::string question;
  std::vector<Variable> variables;  ///< One for each of assignment.values.
  Assignment assignment;

  std::string_view kind() const override { return "assignment"; }
  void write_fields(Fields& fields) const override;
  void write_text(Screen& screen) const override;
};

/// One answer for each setting of some discrete variables, as in E(X | Z).
struct BySettingAnswer final : Answer {
  std::string question;
  std::vector<Variable> given;
  std::vector<std::string> columns;  ///< "mean", "sd".
  std::vector<double> values;        ///< A row of columns for each setting; NaN where it is impossible.
  std::vector<double> errors;        ///< Of each row's first value.
  Provenance how;

  std::string_view kind() const override { return "by_setting"; }
  void write_fields(Fields& fields) const override;
  void write_text(Screen& screen) const override;
};

}  // namespace bn
