#include <algorithm>
#include <array>
#include <cmath>

#include "formats/exporting.hpp"
#include "formats/writers.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace bn {
namespace {

bool can_name(std::string_view name) {
  constexpr std::array keywords{"class",      "continuous", "data",     "decision", "discrete",
                                "experience", "function",   "instance", "net",      "node",
                                "normal",     "potential",  "states",   "temporal", "utility"};
  return is_identifier(name) && !std::ranges::contains(keywords, name);
}

/// Hugin takes any string, but bnlearn, pgmpy and pyAgrum trip over spaces and the language's own signs.
bool can_label(std::string_view state) {
  return !state.empty() && std::ranges::all_of(state, [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_.+-").contains(static_cast<char>(c));
  });
}

/// A line for each setting of the parents, in parentheses nested as the parents are.
void append_nested(std::string& out, const std::vector<Variable>& parents,
                   const std::function<void()>& append_next) {
  std::vector<State> setting(parents.size());
  const auto trailing_zeros = [&] {
    return static_cast<std::size_t>(std::find_if(setting.rbegin(), setting.rend(), std::identity()) -
                                    setting.rbegin());
  };
  out += "  data = ";
  for (bool more = true; more;) {
    out.append(parents.size() - trailing_zeros(), ' ').append(trailing_zeros(), '(');
    append_next();
    more = next_setting(setting, parents);
    out.append(trailing_zeros(), ')').append(more ? "\n         " : ";\n");
  }
}

std::string normal_text(const Regression& regression, const std::vector<Variable>& parents,
                        const Spellings& spelt) {
  std::string mean = exact_text(regression.bias);
  for (std::size_t i = 0; i < parents.size(); ++i) {
    const double weight = regression.weights[i];
    mean += fmt::format(" {} {} * {}", weight < 0 ? '-' : '+', exact_text(std::abs(weight)),
                        spelt.names[parents[i].node]);
  }
  return fmt::format("normal ( {}, {} )", mean, exact_text(regression.variance));
}

}  // namespace

std::string write_net(const Network& network, Notes& notes) {
  Export file(network, "NET", notes);
  const Spellings spelt = file.spell({can_name, can_label, "% ", ""});
  const std::vector<Spot> positions = editor_positions(network.graph());
  const std::size_t height = std::ranges::max(positions, {}, &Spot::y).y;  // Hugin's y runs upwards
  std::string out = spelt.header + "net\n{\n  node_size = (120 40);\n}\n";
  for (const auto& [node, name, domain] : network.variables()) {
    out += fmt::format("{}node {}\n{{\n", domain->is_discrete() ? "" : "continuous ", spelt.names[node]);
    if (domain->is_discrete())
      out += fmt::format("  states = ( \"{}\" );\n", join(spelt.states[node], "\" \""));
    out += fmt::format("  position = ({} {});\n}}\n", positions[node].x, height - positions[node].y);
  }
  for (Node node = 0; node < network.size(); ++node) {
    const Family family = network.family(node);
    out += "potential ( " + spelt.names[node];
    if (!family.parents.empty()) out += " |";
    for (const Variable& parent : family.parents) out += ' ' + spelt.names[parent.node];
    out += " )\n{\n";
    if (const std::size_t width = family.child.domain->size(); width > 0) {
      append_nested(out, family.parents, [&, rest = file.table(node)]() mutable {
        out += "( ";
        append_numbers(out, rest.first(width), " ");
        out += " )";
        rest = rest.subspan(width);
      });
    } else {
      const std::vector<Regression> regressions = file.regressions(node);
      append_nested(out, discrete_parents(family),
                    [&, next = regressions.begin(), reals = real_parents(family)]() mutable {
                      out += normal_text(*next++, reals, spelt);
                    });
    }
    out += "}\n";
  }
  file.finish();
  return out;
}

}  // namespace bn
