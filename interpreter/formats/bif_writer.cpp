#include <algorithm>
#include <array>

#include "formats/exporting.hpp"
#include "formats/writers.hpp"
#include "support/error.hpp"

namespace bn {
namespace {

// These are the words that both pyAgrum and bnlearn take.
bool can_name(std::string_view name) {
  constexpr std::array keywords{"default",  "discrete", "network", "probability",
                                "property", "table",    "type",    "variable"};
  return is_identifier(name) && !std::ranges::contains(keywords, name);
}

bool can_label(std::string_view state) {
  const std::size_t digits_end = state.find_first_not_of("0123456789", state.starts_with('-') ? 1 : 0);
  if (digits_end == std::string_view::npos) return !state.empty() && state != "-";
  std::string undotted(state);
  std::ranges::replace(undotted, '.', '_');
  return can_name(undotted) || (state[digits_end] == '_' && is_identifier(fmt::format("x{}", state)));
}

}  // namespace

std::string write_bif(const Network& network, Notes& notes) {
  Export file(network, "BIF", notes);
  file.require_discrete();
  const Spellings spelt = file.spell({can_name, can_label, "// ", ""});
  std::string out = spelt.header + "network unknown {\n}\n";
  for (Node node = 0; node < network.size(); ++node) {
    const auto& states = spelt.states[node];
    out += fmt::format("variable {} {{\n  type discrete [ {} ] {{ {} }};\n}}\n", spelt.names[node],
                       states.size(), join(states));
  }
  for (Node node = 0; node < network.size(); ++node) {
    const std::vector<Variable> parents = network.family(node).parents;
    out += "probability ( " + spelt.names[node];
    for (const Variable& parent : parents)
      out += (&parent == parents.data() ? " | " : ", ") + spelt.names[parent.node];
    out += " ) {\n";
    // Rows are labelled, since tools disagree about the order of a flat table.
    const std::size_t width = network.domain(node).size();
    std::vector<State> setting(parents.size());
    for (auto rest = file.table(node); !rest.empty();
         rest = rest.subspan(width), next_setting(setting, parents)) {
      for (std::size_t i = 0; i < parents.size(); ++i) {
        out += i == 0 ? "  (" : ", ";
        out += spelt.states[parents[i].node][setting[i]];
      }
      out += parents.empty() ? "  table " : ") ";
      append_numbers(out, rest.first(width), ", ");
      out += ";\n";
    }
    out += "}\n";
  }
  file.finish();
  return out;
}

}  // namespace bn
