#pragma once

#include <string>
#include <vector>

#include "answers/answer.hpp"

// Charts: what to show, apart from how. The terminal and SVG each render a Plot.
namespace bn {

/// More curves than this cannot be told apart.
constexpr std::size_t max_series = 16;

/// More points than this only make a picture slow to open.
constexpr std::size_t max_plot_points = 200'000;
constexpr std::size_t max_plot_bars = 1000;

struct Plot final : Answer {
  enum class Mark { bars, line, area, points };

  /// A point with a coordinate that is not finite is a gap.
  struct Series {
    std::string name;
    std::vector<double> x, y;  ///< Bars have no x, and a y for each category.
  };

  struct Axis {
    std::string label;
    bool logarithmic = false;
  };

  Mark mark = Mark::line;
  std::string title, caption;
  Axis x, y;
  std::vector<std::string> categories;
  std::vector<Series> series;

  /// Throws unless there is something to show, within the limits, and a logarithmic axis has only positive
  /// numbers.
  void check() const;

  std::string_view kind() const override { return "plot"; }
  void write_fields(Fields& fields) const override;
  void write_text(Screen& screen) const override;
};

std::string svg_source(const Plot& plot);

/// A plot of one series in four lines, with only its ends labelled. Its x must rise in equal steps. Bars
/// stand apart where there is room.
void write_strip(Screen& screen, const Plot::Series& series, Plot::Mark mark);

/// Maps an axis's numbers onto 0..1, and picks round ones to label.
class Scale {
 public:
  enum class Direction { across, up };

  /// Of the plot's x or y, with about `ticks` labels. Bars and areas start from 0.
  Scale(const Plot& plot, Direction direction, std::size_t ticks);

  double operator()(double value) const;

  struct Tick {
    double position;
    std::string label;
  };
  const std::vector<Tick>& ticks() const { return ticks_; }

 private:
  void add_even_ticks(double first, double last, double step);
  void choose_logarithmic_ticks(std::size_t count);

  bool logarithmic_;
  double low_, high_;  // logarithms, on a logarithmic axis
  std::vector<Tick> ticks_;
};

}  // namespace bn
