#include <algorithm>
#include <array>
#include <cmath>

#include "answers/canvas.hpp"
#include "answers/plot.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

// Curves and points are drawn in Braille characters, which have two by four dots.
namespace bn {
namespace {

constexpr std::size_t plot_rows = 15;
constexpr std::size_t most_columns = 72;
constexpr std::array series_styles{Style::accent, Style::notice, Style::good, Style::bad, Style::plain};

/// Colour alone would not tell series apart in a file, or for every reader.
constexpr std::array<const char*, max_series> markers{"●", "▲", "■", "◆", "○", "△", "□", "◇",
                                                      "+", "×", "*", "#", "%", "@", "&", "="};

Style style_of(std::size_t series) { return series_styles[series % series_styles.size()]; }

class Dots {
 public:
  explicit Dots(std::size_t columns) : columns_(columns), cells_(columns * plot_rows) {}

  /// Coordinates run from 0 to 1, rightwards and upwards.
  void dot(double x, double y, std::size_t series) {
    constexpr std::array<std::array<unsigned, 2>, 4> bits{{{1, 8}, {2, 16}, {4, 32}, {64, 128}}};
    Spot& spot = cells_[row_of(y) * columns_ + column_of(x)];
    spot.bits |= bits[index(1 - y, 4 * plot_rows) % 4][index(x, 2 * columns_) % 2];
    if (!spot.is_marker) spot.series = series;
  }

  void line(double x, double y, double to_x, double to_y, std::size_t series) {
    const double length =
        std::max(std::abs(to_x - x) * 2 * static_cast<double>(columns_), std::abs(to_y - y) * 4 * plot_rows);
    const int steps = 1 + static_cast<int>(length);
    for (int i = 0; i <= steps; ++i)
      dot(std::lerp(x, to_x, 1.0 * i / steps), std::lerp(y, to_y, 1.0 * i / steps), series);
  }

  void marker(double x, double y, std::size_t series) {
    cells_[row_of(y) * columns_ + column_of(x)] = {0, series, true};
  }

  static std::size_t row_of(double y) { return index(1 - y, 4 * plot_rows) / 4; }
  std::size_t column_of(double x) const { return index(x, 2 * columns_) / 2; }

  void paint(Canvas& canvas, std::size_t left) const {
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      const auto [bits, series, is_marker] = cells_[i];
      if (bits == 0 && !is_marker) continue;
      const std::string braille{'\xE2', static_cast<char>(0xA0 | bits >> 6),
                                static_cast<char>(0x80 | (bits & 63))};
      canvas.put(i / columns_, left + i % columns_,
                 {is_marker ? markers[series] : braille, style_of(series)});
    }
  }

 private:
  struct Spot {
    unsigned bits = 0;
    std::size_t series = 0;
    bool is_marker = false;
  };

  static std::size_t index(double share, std::size_t count) {
    return static_cast<std::size_t>(
        std::lround(std::clamp(share, 0.0, 1.0) * static_cast<double>(count - 1)));
  }

  std::size_t columns_;
  std::vector<Spot> cells_;
};

void draw_series(Dots& dots, const Plot& plot, std::size_t index, const Scale& across, const Scale& up) {
  const Plot::Series& series = plot.series[index];
  const std::size_t count = series.x.size();
  const bool is_scatter = plot.mark == Plot::Mark::points;
  const std::size_t marker_stride = is_scatter || count <= 30 ? 1 : count / 6;
  const bool has_markers = plot.series.size() > 1 || (plot.mark == Plot::Mark::line && count <= 30);
  const auto is_point = [&](std::size_t i) {
    return i < count && std::isfinite(series.x[i]) && std::isfinite(series.y[i]);
  };
  for (std::size_t i = 0; i < count; ++i) {
    if (!is_point(i)) continue;
    const double x = across(series.x[i]), y = up(series.y[i]);
    dots.dot(x, y, index);
    if (!is_scatter && is_point(i + 1)) dots.line(x, y, across(series.x[i + 1]), up(series.y[i + 1]), index);
    if (has_markers && (i + 3 * index) % marker_stride == 0) dots.marker(x, y, index);
  }
}

void write_chart(const Plot& plot, Screen& screen) {
  const Scale up(plot, Scale::Direction::up, 4);
  std::size_t axis = 0;
  for (const Scale::Tick& tick : up.ticks()) axis = std::max(axis, tick.label.size() + 1);
  const std::size_t columns = std::min(most_columns, std::max(screen.width(), axis + 28) - axis - 8);
  const Scale across(plot, Scale::Direction::across, columns / 12);
  Dots dots(columns);
  for (std::size_t i = 0; i < plot.series.size(); ++i) draw_series(dots, plot, i, across, up);
  Canvas canvas;
  dots.paint(canvas, axis + 1);
  for (std::size_t row = 0; row <= plot_rows; ++row)
    canvas.put(row, axis, {row < plot_rows ? "│" : "└", Style::faint});
  for (std::size_t column = 1; column <= columns; ++column)
    canvas.put(plot_rows, axis + column, {"─", Style::faint});
  std::size_t taken = plot_rows;
  for (const auto& [position, label] : up.ticks()) {
    if (Dots::row_of(position) == taken) continue;
    taken = Dots::row_of(position);
    canvas.put(taken, axis - label.size() - 1, label);
    canvas.put(taken, axis, {"┤", Style::faint});
  }
  std::size_t free = 0;
  for (const auto& [position, label] : across.ticks()) {
    const std::size_t column = axis + 1 + dots.column_of(position);
    if (column < free + label.size() / 2) continue;
    canvas.put(plot_rows, column, {"┬", Style::faint});
    free = canvas.put(plot_rows + 1, column - label.size() / 2, label) + 1;
  }
  canvas.put(plot_rows + 2, axis + 1 + (columns - std::min(columns, display_width(plot.x.label))) / 2,
             plot.x.label);
  if (!plot.y.label.empty()) screen.add("  ").line(plot.y.label);
  canvas.write(screen);
  if (plot.series.size() < 2) return;
  for (std::size_t i = 0; i < plot.series.size(); ++i)
    screen.add("  ").add(markers[i], style_of(i)).add(" ").line(plot.series[i].name);
}

void write_bars(const Plot& plot, Screen& screen) {
  double longest = 1e-300;
  for (const Plot::Series& series : plot.series) {
    for (const double value : series.y)
      longest = std::isfinite(value) ? std::max(longest, std::abs(value)) : longest;
  }
  std::vector<Row> rows;
  for (std::size_t category = 0; category < plot.categories.size(); ++category) {
    for (std::size_t i = 0; i < plot.series.size(); ++i) {
      const double value = plot.series[i].y[category];
      const std::string length = std::isfinite(value) ? bar(std::abs(value) / longest, 40).text : "";
      Row& row = rows.emplace_back(Row{i == 0 ? plot.categories[category] : ""});
      if (plot.series.size() > 1) row.emplace_back(plot.series[i].name);
      row.emplace_back(std::isnan(value) ? "-" : rounded_text(value, 4));
      row.emplace_back(length, value < 0 ? Style::bad : style_of(i));
    }
  }
  screen.table(rows);
}

/// The series' heights in `count` columns. A peak narrower than a column still shows.
std::vector<double> resampled(const Plot::Series& series, std::size_t count) {
  const std::vector<double>&x = series.x, &y = series.y;
  std::vector<double> columns(count);
  const double step = (x.back() - x.front()) / static_cast<double>(count);
  for (std::size_t i = 0, right = 1; i < count; ++i) {
    const double middle = x.front() + (static_cast<double>(i) + 0.5) * step;
    while (right + 1 < x.size() && x[right] < middle) ++right;
    columns[i] = std::lerp(y[right - 1], y[right], (middle - x[right - 1]) / (x[right] - x[right - 1]));
  }
  for (std::size_t i = 0; i < x.size(); ++i) {
    double& column = columns[std::min(count - 1, static_cast<std::size_t>((x[i] - x.front()) / step))];
    if (std::isfinite(y[i])) column = std::max(column, y[i]);
  }
  return columns;
}

/// Each height as a bar of its own, in at most `room` columns.
std::vector<double> side_by_side(std::span<const double> heights, std::size_t room) {
  constexpr std::size_t widest_step = 4;
  const std::size_t step = std::min(widest_step, room / heights.size());
  std::vector<double> columns;
  for (const double height : heights) {
    if (step > 1 && !columns.empty()) columns.push_back(0);
    columns.insert(columns.end(), std::max<std::size_t>(1, step - 1), height);
  }
  return columns;
}

}  // namespace

void write_strip(Screen& screen, const Plot::Series& series, Plot::Mark mark) {
  constexpr std::array levels{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr int height = 4;
  if (series.x.size() < 2 || !(series.x.back() > series.x.front())) return;
  const std::size_t room = std::min<std::size_t>(60, screen.width() - 4);
  const std::vector<double> columns = mark == Plot::Mark::bars && series.y.size() <= room
                                          ? side_by_side(series.y, room)
                                          : resampled(series, room);
  const double top = std::ranges::max(columns);
  if (!(top > 0) || !std::isfinite(top)) return;
  for (int line = height - 1; line >= 0; --line) {
    std::string text = "  ";
    for (const double column : columns)
      text += levels.at(std::clamp(std::lround(column / top * height * 8) - line * 8L, 0L, 8L));
    screen.line(text, Style::accent);
  }
  const std::string left = rounded_text(series.x.front(), 4), right = rounded_text(series.x.back(), 4);
  const std::size_t labels = left.size() + right.size();
  screen.line("  " + left + std::string(std::max(columns.size(), labels + 1) - labels, ' ') + right,
              Style::faint);
}

void Plot::write_text(Screen& screen) const {
  if (!title.empty()) screen.line(title, Style::strong);
  if (mark == Mark::bars) {
    write_bars(*this, screen);
  } else {
    write_chart(*this, screen);
  }
  if (!caption.empty()) screen.paragraph(caption, Style::faint);
}

}  // namespace bn
