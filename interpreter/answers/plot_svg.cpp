#include <algorithm>
#include <array>
#include <cmath>

#include "answers/plot.hpp"
#include "answers/screen.hpp"
#include "support/error.hpp"
#include "support/markup.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

/// Okabe and Ito's colours, which most colour-blind readers can tell apart. After them, lines are dashed.
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                             "#e69f00", "#56b4e9", "#333333", "#b8a800"};
constexpr double character_width = 7.2;
constexpr double chart_width = 520;

const char* colour_of(std::size_t series) { return colours[series % colours.size()]; }
double text_width(std::string_view text) { return character_width * static_cast<double>(shown_width(text)); }

class Chart {
 public:
  explicit Chart(const Plot& plot) : plot_(plot), top_(plot.title.empty() ? 20 : 50) {}

  std::string source() && {
    if (plot_.mark == Plot::Mark::bars) {
      draw_bars();
    } else {
      draw_curves();
    }
    double width = left_ + chart_width + 50;
    for (std::size_t i = 0; plot_.series.size() > 1 && i < plot_.series.size(); ++i) {
      const double x = left_ + chart_width + 45, y = top_ + 8 + 20 * static_cast<double>(i);
      body_ += fmt::format("<path d=\"M{:.1f} {:.1f}h20\" {}/>\n", x, y, stroke(i, 4));
      text(x + 26, y + 4, plot_.series[i].name, "start");
      width = std::max(width, x + 40 + text_width(plot_.series[i].name));
    }
    const double bottom = top_ + std::max(height_, 20 * static_cast<double>(plot_.series.size())) +
                          (plot_.caption.empty() ? 56 : 78);
    text(left_, 28, plot_.title, "start", R"( font-size="15" font-weight="bold")");
    text(left_, bottom - 14, plot_.caption, "start", R"( font-size="11" fill="#666")");
    width =
        std::max({width, left_ + 1.2 * text_width(plot_.title), left_ + 0.85 * text_width(plot_.caption)});
    return fmt::format(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0:.0f}\" height=\"{1:.0f}\" viewBox=\"0 0 "
        "{0:.0f} {1:.0f}\" "
        "font-family=\"Helvetica, Arial, sans-serif\" font-size=\"13\" fill=\"#222\">\n<!-- Drawn by bn -->\n"
        "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{2}</svg>\n",
        width, bottom, body_);
  }

 private:
  static std::string stroke(std::size_t series, double width) {
    return fmt::format(R"(fill="none" stroke="{}" stroke-width="{}" stroke-linejoin="round"{})",
                       colour_of(series), width, series < colours.size() ? "" : R"( stroke-dasharray="6 3")");
  }

  double x_at(double share) const { return left_ + share * chart_width; }
  double y_at(double share) const { return top_ + (1 - share) * height_; }

  void text(double x, double y, std::string_view words, std::string_view anchor,
            std::string_view attributes = "") {
    if (words.empty()) return;
    body_ += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\"{}>{}</text>\n", x, y, anchor,
                         attributes, xml_escaped(words));
  }

  void draw_bottom_axis(const Scale& scale, std::string_view label) {
    for (const auto& [position, number] : scale.ticks()) {
      body_ += fmt::format("<path d=\"M{:.1f} {:.1f}v{:.1f}\" stroke=\"#e6e6e6\"/>\n", x_at(position), top_,
                           height_ + 4);
      text(x_at(position), y_at(0) + 19, number, "middle");
    }
    body_ += fmt::format("<path d=\"M{:.1f} {:.1f}v{:.1f}h{}\" fill=\"none\" stroke=\"#888\"/>\n", left_,
                         top_, height_, chart_width);
    text(x_at(0.5), y_at(0) + 42, label, "middle");
  }

  /// Bars lie on their sides, so that long labels fit.
  void draw_bars() {
    const double thickness = plot_.categories.size() * plot_.series.size() > 20 ? 14 : 24;
    const double step = thickness * static_cast<double>(plot_.series.size()) + thickness / 3;
    height_ = step * static_cast<double>(plot_.categories.size()) + thickness / 3;
    for (const std::string& category : plot_.categories) left_ = std::max(left_, text_width(category) + 30);
    const Scale scale(plot_, Scale::Direction::up, 5);
    draw_bottom_axis(scale, plot_.y.label);
    for (std::size_t category = 0; category < plot_.categories.size(); ++category) {
      double y = top_ + thickness / 3 + step * static_cast<double>(category);
      text(left_ - 8, y + step / 2 - thickness / 6 + 4, plot_.categories[category], "end");
      for (std::size_t i = 0; i < plot_.series.size(); ++i, y += thickness) {
        const double value = plot_.series[i].y[category];
        if (!std::isfinite(value)) continue;
        const double start = x_at(scale(std::min(value, 0.0))), end = x_at(scale(std::max(value, 0.0)));
        body_ += fmt::format("<rect x=\"{:.1f}\" y=\"{:.1f}\" width=\"{:.1f}\" height=\"{}\" fill=\"{}\"/>\n",
                             start, y, end - start, thickness - 1, colour_of(i));
        text(end + 5, y + thickness / 2 + 3.5, rounded_text(value, 3), "start", R"( font-size="11")");
      }
    }
  }

  void draw_curves() {
    const Scale across(plot_, Scale::Direction::across, 7), up(plot_, Scale::Direction::up, 6);
    for (const Scale::Tick& tick : up.ticks()) left_ = std::max(left_, text_width(tick.label) + 46);
    for (const auto& [position, number] : up.ticks()) {
      body_ += fmt::format("<path d=\"M{:.1f} {:.1f}h{}\" stroke=\"#e6e6e6\"/>\n", left_ - 4, y_at(position),
                           chart_width + 4);
      text(left_ - 8, y_at(position) + 4, number, "end");
    }
    draw_bottom_axis(across, plot_.x.label);
    text(-y_at(0.5), 22, plot_.y.label, "middle", R"*( transform="rotate(-90)")*");
    for (std::size_t i = 0; i < plot_.series.size(); ++i) draw_series(i, across, up);
  }

  void draw_series(std::size_t index, const Scale& across, const Scale& up) {
    const Plot::Series& series = plot_.series[index];
    const bool is_scatter = plot_.mark == Plot::Mark::points;
    std::string path, circles;
    double first = NAN, last = NAN;
    bool is_joined = false;
    for (std::size_t i = 0; i < series.x.size(); ++i) {
      const double x = x_at(across(series.x[i])), y = y_at(up(series.y[i]));
      const char command = is_joined ? 'L' : 'M';
      is_joined = std::isfinite(x) && std::isfinite(y);
      if (!is_joined) continue;
      if (path.empty()) first = x;
      last = x;
      if (!is_scatter) path += fmt::format("{}{:.1f} {:.1f}", command, x, y);
      if (is_scatter || series.x.size() <= 30) {
        circles +=
            fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{}\"/>\n", x, y, is_scatter ? 2.2 : 3.5);
      }
    }
    if (plot_.mark == Plot::Mark::area && !path.empty()) {
      body_ += fmt::format("<path d=\"{}L{:.1f} {:.1f}H{:.1f}Z\" fill=\"{}\" fill-opacity=\"0.18\"/>\n", path,
                           last, y_at(0), first, colour_of(index));
    }
    if (!path.empty()) body_ += fmt::format("<path d=\"{}\" {}/>\n", path, stroke(index, 2));
    if (!circles.empty()) {
      body_ += fmt::format("<g fill=\"{}\" fill-opacity=\"{}\">\n{}</g>\n", colour_of(index),
                           is_scatter ? 0.5 : 1, circles);
    }
  }

  const Plot& plot_;
  double left_ = 40, top_, height_ = 320;
  std::string body_;
};

}  // namespace

std::string svg_source(const Plot& plot) { return Chart(plot).source(); }

}  // namespace bn
