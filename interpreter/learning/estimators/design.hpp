#pragma once

#include <span>
#include <vector>

#include "learning/estimators/summary.hpp"
#include "network/batch.hpp"
#include "support/context.hpp"

namespace bn {

/// The inputs of a logistic regression, stored for many passes. Discrete parents are bundled: one code stands
/// for the states of up to eight, so that a look-up adds all of their weights, and a count gathers all of
/// their derivatives. Real parents are standardised. Rows are padded, with weight 0, to dense_width().
class Design {
 public:
  struct Member {
    Node node;
    std::size_t states, first_input;
  };

  /// `all_rows` set the scales that are not given.
  Design(const Family& family, std::span<const Batch> rows, std::span<const Batch> all_rows, Scales scales,
         const Context& context);

  std::size_t rows() const { return weights.size(); }
  std::size_t inputs() const { return spreads.size(); }
  std::size_t real_inputs() const { return reals_.size(); }

  /// The look-ups and products in a row of a pass.
  std::size_t row_cost() const { return bundles_.size() + reals_.size(); }

  /// A table holds a number for each code of each bundle, and one for each real input.
  std::size_t table_size() const { return table_size_; }
  void to_table(const double* by_input, double* table) const;

  /// The transpose of to_table(), for a table that add_rows() filled. It uses up the table.
  void from_table(double* table, double* by_input) const;

  /// out[r] += weights . inputs in row first + r, given the weights' table.
  void add_products(const double* table, std::size_t first, std::size_t count, double* out) const;

  /// The transpose: adds each row's inputs times its factor to a table of twice the size.
  void add_rows(const double* factors, std::size_t first, std::size_t count, double* table) const;

  /// Each input's sum over the rows, weighted by `factors`, and unless `squares` is null that of its square.
  void find_moments(std::span<const double> factors, double* sums, double* squares = nullptr) const;

  void read_row(std::size_t row, double* inputs) const;

  std::vector<State> targets;
  std::vector<double> weights;
  std::vector<MeanAndSd> spreads;  ///< The stored input is (raw - mean) / sd.

 private:
  struct Bundle {
    std::vector<Member> members;  // the first is the code's lowest digit
    std::size_t codes = 1;
    std::size_t offset = 0;  // in a table
  };

  void store(const Family& family, const Batch& batch, std::size_t first);

  std::vector<Bundle> bundles_;
  std::vector<Member> reals_;
  std::size_t table_size_ = 0;
  std::vector<State> codes_;    // [bundle * rows + row]
  std::vector<double> values_;  // [real * rows + row]
};

}  // namespace bn
