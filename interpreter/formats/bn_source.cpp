#include "formats/bn_source.hpp"

#include <algorithm>
#include <utility>

#include "formats/aliases.hpp"
#include "network/expression_term.hpp"
#include "support/error.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

/// Lists are broken, and colons lined up, only within these widths.
constexpr std::size_t line_width = 100;
constexpr std::size_t aligned_width = 32;

/// For a variable outside any array. A bare X[3] would index X, where the model has something of that name.
std::string lone_name(const Network& network, std::string_view name) {
  const std::string_view stem = name.substr(0, name.find('['));
  const bool is_hidden = stem != name && (network.find(stem) || network.find_array(stem) != nullptr ||
                                          network.find_parameter(stem));
  return is_hidden ? quoted(name, '`') : name_source(name);
}

/// The nodes' names, with a whole array as `X` and a run along its last axis as `X[2, 1..5]`.
std::vector<std::string> with_slices(const Network& network, NodeSpan nodes) {
  std::vector<std::string> parts;
  while (!nodes.empty()) {
    const Array* array = network.array_of(nodes[0]);
    const std::size_t offset = array != nullptr ? nodes[0] - array->first : 0;
    const std::size_t size = array != nullptr ? cell_count(array->shape) : 1;
    const std::size_t reach = array == nullptr ? 1 : offset == 0 ? size : array->shape.back();
    std::size_t run = 1;
    while (run < std::min(reach, nodes.size()) && nodes[run] == nodes[0] + run) ++run;
    if (array != nullptr && offset == 0 && run == size && size > 1) {
      parts.push_back(name_source(array->name));
    } else if (array != nullptr) {
      const std::size_t column = offset % array->shape.back();
      run = std::min(run, array->shape.back() - column);
      if (run < 3) run = 1;
      const std::string& name = network.name(nodes[0]);
      parts.push_back(name_source(array->name) + name.substr(name.rfind('[')));
      const long long last = array->lowest.back() + static_cast<long long>(column + run - 1);
      if (run > 1) parts.back().insert(parts.back().size() - 1, fmt::format("..{}", last));
    } else {
      parts.push_back(lone_name(network, network.name(nodes[0])));
    }
    nodes = nodes.subspan(run);
  }
  return parts;
}

struct Declaration {
  std::string names, type;
};

/// After `var`, a bare X[3] would declare an array of three.
std::string declared_name(std::string_view name) {
  return name.ends_with(']') ? quoted(name, '`') : name_source(name);
}

std::string array_head(const Array& array) {
  std::vector<std::string> ranges;
  for (std::size_t axis = 0; axis < array.shape.size(); ++axis) {
    const long long first = array.lowest[axis];
    ranges.push_back(fmt::format("{}..{}", first, first + static_cast<long long>(array.shape[axis]) - 1));
  }
  return fmt::format("{}[{}]", name_source(array.name), join(ranges));
}

std::vector<Declaration> declarations(const Network& network) {
  std::vector<Declaration> lines;
  const auto declare = [&](const std::string& name, const std::string& type) {
    const std::size_t room = type.empty() ? line_width - 4 : aligned_width;
    if (!lines.empty() && lines.back().type == type && lines.back().names.size() + 2 + name.size() <= room) {
      lines.back().names += ", " + name;
    } else {
      lines.push_back({name, type});
    }
  };
  for (Node node = 0; node < network.size();) {
    const Array* array = network.array_of(node);
    if (array == nullptr) {
      declare(declared_name(network.name(node)), network.domain(node).source());
      ++node;
      continue;
    }
    const Nodes elements = array->nodes();
    const auto is_like_first = [&](Node element) { return network.domain(element) == network.domain(node); };
    if (std::ranges::all_of(elements, is_like_first)) {
      declare(array_head(*array), network.domain(node).source());
    } else {
      declare(array_head(*array), "");
      for (const Node element : elements) {
        if (!network.domain(element).is_known()) continue;
        declare(declared_name(network.name(element)), network.domain(element).source());
      }
    }
    node += static_cast<Node>(elements.size());
  }
  return lines;
}

std::string declarations_source(const std::vector<Declaration>& lines) {
  std::size_t column = 0;
  for (const auto& [names, type] : lines) {
    if (!type.empty() && display_width(names) <= aligned_width)
      column = std::max(column, display_width(names));
  }
  std::string out;
  for (const auto& [names, type] : lines) {
    out += "var " + names;
    if (!type.empty())
      out += std::string(column - std::min(column, display_width(names)), ' ') + " : " + type;
    out += '\n';
  }
  return out;
}

std::string parameter_source(const Parameter& parameter) {
  std::string out = "param " + name_source(parameter.name);
  const bool is_table = parameter.kind == Parameter::Kind::rows;
  if (!parameter.values.empty()) {
    out += is_table ? " = table(" : " = ";
    const std::string tall = numbers_source(parameter.values, parameter.shape, "  ");
    out += parameter.values.size() > 12 ? tall : numbers_source(parameter.values, parameter.shape);
    if (is_table) out += ')';
  } else if (is_table) {
    out += " = table";
  } else if (!parameter.shape.empty()) {
    std::vector<std::string> sizes;
    for (const std::size_t extent : parameter.shape) sizes.push_back(std::to_string(extent));
    out += fmt::format("[{}]", join(sizes));
  }
  return out + '\n';
}

std::string edges_source(const Network& network, Node node) {
  const Nodes& parents = network.graph().parents(node);
  if (network.conditional(node) || parents.empty()) return "";
  const std::string from = join(with_slices(network, parents));
  return fmt::format("{} -> {}\n", parents.size() > 1 ? '{' + from + '}' : from,
                     with_slices(network, {&node, 1})[0]);
}

std::string conditional_source(const Network& network, Node node) {
  const ConditionalPtr& conditional = network.conditional(node);
  if (!conditional) return "";
  const std::string parents = join(with_slices(network, conditional->family().parent_nodes()));
  return fmt::format("{}{}{}{} ~ {}\n", network.is_fixed(node) ? "fixed " : "",
                     with_slices(network, {&node, 1})[0], parents.empty() ? "" : " | ", parents,
                     conditional->source());
}

std::string unobserved_source(const Network& network, Nodes nodes) {
  std::erase_if(nodes, [&](Node node) { return !network.is_unobserved(node); });
  return nodes.empty() ? "" : fmt::format("unobserved {}\n", join(with_slices(network, nodes)));
}

}  // namespace

std::string bn_source(const Network& network) {
  static_assert(format_header.contains(saved_mark));
  return fmt::format("{}{}\n\n", format_header, newest_format) + model_source(network);
}

std::string model_source(const Network& network) {
  Nodes all;
  std::string parameters, edges;
  for (const ParameterPtr& parameter : network.named_parameters()) parameters += parameter_source(*parameter);
  for (Node node = 0; node < network.size(); ++node) {
    all.push_back(node);
    edges += edges_source(network, node);
  }
  std::string out = declarations_source(declarations(network)) + unobserved_source(network, all);
  for (const std::string* section : {&parameters, &edges}) {
    if (!section->empty()) out += '\n' + *section;
  }
  bool needs_gap = true;
  for (const Node node : all) {
    const std::string conditional = conditional_source(network, node);
    if (conditional.empty()) continue;
    const bool is_tall = conditional.find('\n') + 1 < conditional.size();
    if (std::exchange(needs_gap, is_tall) || is_tall) out += '\n';
    out += conditional;
  }
  return out;
}

std::string bn_source(const Network& network, Node node) {
  std::string out = declarations_source({{name_source(network.name(node)), network.domain(node).source()}}) +
                    unobserved_source(network, {node});
  if (const ConditionalPtr& conditional = network.conditional(node)) {
    for (const ParameterPtr& parameter : conditional->parameters()) {
      if (!parameter->name.empty()) out += parameter_source(*parameter);
    }
  }
  return out + edges_source(network, node) + conditional_source(network, node);
}

}  // namespace bn
