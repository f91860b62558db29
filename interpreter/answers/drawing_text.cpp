#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "answers/canvas.hpp"
#include "answers/drawing.hpp"
#include "answers/layout.hpp"
#include "support/error.hpp"

// A drawing in box characters. Lines from one node share a horizontal track and fan out from it, but never
// merge, so each can be followed back to its source. Where two cross, the vertical one is drawn.
namespace bn {
namespace {

/// A larger graph is a tangle in a terminal, and is listed instead.
constexpr std::size_t most_vertices = 60;
constexpr std::size_t most_links = 120;
constexpr std::size_t bar_columns = 8;

using Stroke = Drawing::Stroke;
using Role = Drawing::Role;

Cell name_cell(const Drawing::Vertex& vertex) {
  std::string text = vertex.observed     ? '[' + vertex.name + ']'
                     : vertex.unobserved ? '(' + vertex.name + ')'
                                         : vertex.name;
  if (vertex.role == Role::blocker) text += " ✗";
  constexpr std::array styles{Style::strong, Style::accent, Style::notice, Style::bad};
  return {text, styles[static_cast<std::size_t>(vertex.role)]};
}

/// A vertex's lines of text.
struct Label {
  std::vector<Row> lines;
  std::size_t width = 0;
};

Label label_of(const Drawing::Vertex& vertex) {
  Label label{{{name_cell(vertex)}}};
  if (!vertex.remark.empty()) label.lines.push_back({vertex.remark});
  std::size_t widest = 0;
  for (const Drawing::Bar& each : vertex.bars) widest = std::max(widest, shown_width(each.label));
  for (const auto& [state, share] : vertex.bars) {
    Cell filled = bar(share, bar_columns);
    filled.text.append(bar_columns - display_width(filled.text), ' ');
    label.lines.push_back(
        {fmt::format("{}{} {:.2f} ", state, std::string(widest - shown_width(state), ' '), share), filled});
  }
  for (const Row& line : label.lines) {
    label.width = std::max(label.width, shown_width(line[0].text) + (line.size() > 1 ? bar_columns : 0));
  }
  return label;
}

class Painter {
 public:
  explicit Painter(const Drawing& drawing) : drawing_(drawing) {
    std::vector<std::size_t> arrivals(drawing.vertices.size());
    for (const Drawing::Link& link : drawing.links) ++arrivals[link.to];
    std::vector<double> widths;
    for (const Drawing::Vertex& vertex : drawing.vertices) {
      labels_.push_back(label_of(vertex));
      widths.push_back(
          static_cast<double>(std::max(labels_.back().width + 1, 2 * arrivals[widths.size()]) - 1));
    }
    layout_ = lay_out(drawing, widths, 3);
    exits_.resize(layout_.items.size());
  }

  Canvas paint() && {
    for (std::size_t layer = 0; layer < layout_.layers.size(); ++layer) paint_layer(layer);
    for (const auto& [position, joint] : joints_) canvas_.put(position.first, position.second, glyph(joint));
    return std::move(canvas_);
  }

 private:
  static constexpr unsigned up = 1, down = 2, left = 4, right = 8;

  struct Joint {
    std::size_t source;
    unsigned sides = 0;
    Stroke stroke = Stroke::added;  // the boldest of the lines through it
  };

  /// Where an item's lines start.
  struct Exit {
    std::size_t row = 0, column = 0;
  };

  /// A segment, and the column at which it reaches its item.
  struct Arrival {
    Layout::Segment segment;
    std::size_t column, item;
  };

  static Cell glyph(const Joint& joint) {
    constexpr std::array light{" ", "│", "│", "│", "─", "╯", "╮", "┤",
                               "─", "╰", "╭", "├", "─", "┴", "┬", "┼"};
    constexpr std::array heavy{" ", "┃", "┃", "┃", "━", "┛", "┓", "┫",
                               "━", "┗", "┏", "┣", "━", "┻", "┳", "╋"};
    if (joint.stroke == Stroke::on_path) return {heavy[joint.sides], Style::notice};
    const std::string_view plain = light[joint.sides];
    if (joint.stroke == Stroke::plain) return light[joint.sides];
    return {plain == "│" ? "┆" : plain == "─" ? "╌" : light[joint.sides], Style::accent};
  }

  void join(std::size_t row, std::size_t column, unsigned sides, const Layout::Segment& segment) {
    Joint& joint = joints_.try_emplace({row, column}, Joint{segment.from}).first->second;
    if (joint.source != segment.from) {
      if (sides != (up | down)) return;
      joint = {segment.from};
    }
    joint.sides |= sides;
    const Stroke stroke = drawing_.links[segment.link].stroke;
    if (joint.stroke != Stroke::on_path && stroke != Stroke::added) joint.stroke = stroke;
  }

  /// Columns for an item's arrivals, each under its source where it can be, and never under another source,
  /// where two lines would run together. Empty if there are none such at this position.
  std::vector<Arrival> arrivals_at(std::size_t index, std::size_t first,
                                   const std::set<std::size_t>& sources) const {
    std::vector<Layout::Segment> segments = layout_.items[index].above;
    std::ranges::sort(segments, {},
                      [&](const Layout::Segment& segment) { return exits_[segment.from].column; });
    const std::size_t last = first + static_cast<std::size_t>(layout_.items[index].width) - 1;
    const std::size_t middle = (first + last) / 2;
    std::vector<Arrival> arrivals;
    for (const Layout::Segment& segment : segments) {
      const std::size_t source = exits_[segment.from].column;
      const std::size_t lowest = arrivals.empty() ? first : arrivals.back().column + 2;
      const std::size_t highest = last - 2 * (segments.size() - arrivals.size() - 1);
      const std::size_t centred = middle + 2 * arrivals.size() + 1 - segments.size();
      std::size_t column =
          source >= lowest && source <= highest ? source : std::clamp(centred, lowest, highest);
      if (column != source && sources.contains(column) && ++column > highest) return {};
      arrivals.push_back({segment, column, index});
    }
    return arrivals;
  }

  /// A track for each source whose lines bend. Those that the others would cross go first.
  std::map<std::size_t, std::size_t> assign_tracks(const std::vector<Arrival>& arrivals) const {
    struct Span {
      std::size_t source, first, last, track = 0;
    };
    std::map<std::size_t, Span> by_source;
    for (const auto& [segment, column, item] : arrivals) {
      const std::size_t start = exits_[segment.from].column;
      Span& span = by_source.try_emplace(segment.from, Span{segment.from, start, start}).first->second;
      span.first = std::min(span.first, column);
      span.last = std::max(span.last, column);
    }
    std::vector<Span> spans;
    for (const auto& entry : by_source) {
      if (entry.second.first < entry.second.last) spans.push_back(entry.second);
    }
    std::ranges::sort(spans, {}, [&](const Span& span) {
      const auto start = static_cast<double>(exits_[span.source].column);
      return static_cast<double>(span.first + span.last) > 2 * start ? -start : start;
    });
    std::map<std::size_t, std::size_t> tracks;
    for (Span& span : spans) {
      for (const Span& other : std::span(spans.data(), &span)) {
        if (other.first <= span.last + 1 && span.first <= other.last + 1)
          span.track = std::max(span.track, other.track + 1);
      }
      tracks[span.source] = span.track;
    }
    return tracks;
  }

  /// Draws the lines into a layer, and moves down to its first row.
  void paint_lines(const std::vector<Arrival>& arrivals) {
    auto tracks = assign_tracks(arrivals);
    std::size_t end = row_ + 1;
    for (const auto& entry : tracks) end = std::max(end, row_ + entry.second + 1);
    for (const auto& [segment, column, item] : arrivals) {
      const auto [top, start] = exits_[segment.from];
      const std::size_t turn = row_ + tracks[segment.from];
      for (std::size_t row = top; row < turn; ++row) join(row, start, up | down, segment);
      for (std::size_t x = std::min(start, column); x <= std::max(start, column); ++x) {
        join(turn, x,
             (x == start ? up : 0U) | (x == column ? down : 0U) | (x > std::min(start, column) ? left : 0U) |
                 (x < std::max(start, column) ? right : 0U),
             segment);
      }
      const Drawing::Link& link = drawing_.links[segment.link];
      const bool has_head = link.directed && link.to == item;
      for (std::size_t row = turn + 1; row < end + (has_head ? 0 : 1); ++row)
        join(row, column, up | down, segment);
      if (has_head)
        canvas_.put(end, column, {"▼", link.stroke == Stroke::on_path ? Style::notice : Style::plain});
    }
    row_ = end + 1;
  }

  void paint_layer(std::size_t layer) {
    std::set<std::size_t> sources;
    for (const std::size_t index : layout_.layers[layer]) {
      for (const Layout::Segment& segment : layout_.items[index].above)
        sources.insert(exits_[segment.from].column);
    }
    std::vector<Arrival> arrivals;
    std::size_t free = 0;
    for (const std::size_t index : layout_.layers[layer]) {
      const Layout::Item& item = layout_.items[index];
      const auto width = static_cast<std::size_t>(item.width);
      std::size_t first = std::max(free, static_cast<std::size_t>(std::lround(item.centre - item.width / 2)));
      if (width == 1 &&
          item.above.size() == 1) {  // a line stays straight rather than shift by a column or two
        const std::size_t source = exits_[item.above[0].from].column;
        if (source >= free && source + 2 >= first && source <= first + 2) first = source;
      }
      while (arrivals_at(index, first, sources).size() < item.above.size()) ++first;
      arrivals.append_range(arrivals_at(index, first, sources));
      exits_[index].column = first + (width - 1) / 2;
      free = first + width + 2;
    }
    if (layer > 0) paint_lines(arrivals);
    const std::size_t top = row_;
    for (const std::size_t index : layout_.layers[layer]) {
      Exit& exit = exits_[index];
      exit.row = top;
      if (index >= labels_.size()) continue;
      for (const Row& line : labels_[index].lines) {
        const std::size_t width = line.size() > 1 ? labels_[index].width : shown_width(line[0].text);
        std::size_t column = exit.column - (std::max<std::size_t>(width, 1) - 1) / 2;
        for (const Cell& cell : line) column = canvas_.put(exit.row, column, cell);
        ++exit.row;
      }
      row_ = std::max(row_, exit.row);
    }
  }

  const Drawing& drawing_;
  std::vector<Label> labels_;
  Layout layout_;
  std::vector<Exit> exits_;
  std::map<std::pair<std::size_t, std::size_t>, Joint> joints_;
  Canvas canvas_;
  std::size_t row_ = 0;
};

void write_list(const Drawing& drawing, Screen& screen) {
  std::vector<std::array<std::vector<std::string>, 2>> neighbours(drawing.vertices.size());
  for (const Drawing::Link& link : drawing.links) {
    neighbours[link.to][link.directed ? 0 : 1].push_back(drawing.vertices[link.from].name);
  }
  std::vector<Row> rows;
  for (const Drawing::Vertex& vertex : drawing.vertices) {
    const auto& [parents, others] = neighbours[rows.size()];
    std::vector<std::string> links, values;
    if (!parents.empty()) links.push_back("← " + join(parents));
    if (!others.empty()) links.push_back("— " + join(others));
    for (const auto& [state, share] : vertex.bars) values.push_back(fmt::format("{} {:.2f}", state, share));
    rows.push_back({name_cell(vertex), join(links, "  "), vertex.remark + join(values)});
  }
  screen.table(rows);
  screen.line("This is too large to draw here. For a picture, add: to \"graph.svg\"", Style::faint);
}

}  // namespace

void Drawing::write_text(Screen& screen) const {
  if (!title.empty()) screen.line(title, Style::strong);
  const bool is_small = vertices.size() <= most_vertices && links.size() <= most_links;
  const Canvas canvas = is_small ? Painter(*this).paint() : Canvas();
  if (is_small && canvas.width() + 2 <= screen.width()) {
    canvas.write(screen);
  } else {
    write_list(*this, screen);
  }
  if (!caption.empty()) screen.paragraph(caption);
  std::vector<std::string> keys;
  if (std::ranges::any_of(vertices, &Vertex::observed)) keys.emplace_back("[observed]");
  if (std::ranges::any_of(vertices, &Vertex::unobserved)) keys.emplace_back("(unobserved)");
  if (std::ranges::contains(vertices, Role::blocker, &Vertex::role)) keys.emplace_back("blocks a path ✗");
  if (!keys.empty()) screen.line(join(keys, "   "), Style::faint);
}

}  // namespace bn
