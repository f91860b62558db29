#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "data/columns.hpp"
#include "network/batch.hpp"

namespace bn {

/// Follows one pass over a file, and throws if it ends in a row of totals: one that says so, or whose numbers
/// are the sums of their columns. The take_ functions may run on several chunks at once.
class TotalsCheck {
 public:
  TotalsCheck(const CsvFile& file, std::vector<Column> columns);

  /// Comes before the cells are read, since a total may be no value of its column.
  void take_text(const Records& records, std::size_t chunk);

  /// Without these values, a file of several chunks is judged by its last row's label alone.
  void take_values(const Batch& batch, std::size_t chunk);

  void end_round(std::size_t chunks);

 private:
  /// The numbers of a column, with the latest kept apart. NaN is an empty cell.
  struct Sum {
    double above = 0, largest = 0, latest = NAN;
    std::size_t terms = 0;  // that are not 0

    void push(double value);
    void append(const Sum& later);
    bool matches() const;
  };

  /// Some neighbouring rows.
  struct Part {
    std::vector<Sum> sums;  // for each of `columns_`, then the weights
    std::string last_row;   // empty where there is no row
    std::size_t last_line = 0;
    bool has_label = false, ends_file = false;
  };

  static Sum sum_of_states(std::span<const State> states, std::span<const double> numbers, double ceiling);
  static bool adds_up(std::span<const Sum> sums, std::size_t fewest_terms);
  bool says_total(const Records& records) const;
  bool text_adds_up(const Records& records) const;
  [[noreturn]] void refuse(const Part& part) const;

  const CsvFile& file_;
  std::vector<Column> columns_;
  std::vector<double> ceilings_;  // for each column, a sum from which there is no way back to a state
  std::vector<Part> parts_;       // by chunk
  Part all_;
};

}  // namespace bn
