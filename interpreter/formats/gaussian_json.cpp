#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "formats/assembly.hpp"
#include "formats/exporting.hpp"
#include "formats/readers.hpp"
#include "formats/writers.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

// pgmpy's linear Gaussian networks: nodes, arcs, and cpds with parents, coefficients and a variance.
namespace bn {
namespace {

using Json = nlohmann::json;

constexpr std::string_view intercept = "(Intercept)";

/// The parser keeps no places and lets a repeated key replace the first, so one scan finds each key that
/// opens an object two levels down: the heads of the cpds.
std::unordered_map<std::string, std::string_view> find_heads(const ModelText& file) {
  std::unordered_map<std::string, std::string_view> heads;
  std::string_view last_string, section;
  std::size_t depth = 0;
  for (std::size_t i = 0; i < file.text.size(); ++i) {
    const char c = file.text[i];
    if (c == '"') {
      const std::size_t start = i;
      while (file.text[++i] != '"') i += file.text[i] == '\\' ? 1 : 0;
      last_string = file.text.substr(start, i + 1 - start);
    }
    if ((c == '{' || c == '[') && ++depth == 2) section = last_string;
    if (c == '}' || c == ']') --depth;
    if (c == '{' && depth == 3 && section == "\"cpds\"" &&
        !heads.emplace(Json::parse(last_string), last_string).second) {
      file.refuse(last_string, "this variable already has a distribution");
    }
  }
  return heads;
}

Json parse(const ModelText& file) {
  try {
    return Json::parse(file.text);
  } catch (const Json::parse_error& error) {
    file.refuse(file.text.substr(std::min(error.byte - 1, file.text.size()), 1), "this is not valid JSON");
  } catch (const Json::out_of_range&) {
    file.refuse(file.text.substr(0, 1), "this file has a number too large to hold");
  }
}

const Json& member(const Json& object, const char* key, Json::value_t type) {
  if (!object.contains(key) || object[key].type() != type) {
    fail("expected {} called {}, as in pgmpy's linear Gaussian networks",
         type == Json::value_t::array ? "a list" : "an object", bn::quoted(key));
  }
  return object[key];
}

std::string name_in(const Json& value) {
  if (!value.is_string()) fail("a variable's name must be a string");
  return value;
}

/// R wraps each number in a list.
double number_in(const Json& object, const std::string& key) {
  if (!object.contains(key)) fail("this distribution has no {}", bn::quoted(key));
  const Json& value = object[key].is_array() && object[key].size() == 1 ? object[key][0] : object[key];
  if (!value.is_number()) fail("{} must be one number", bn::quoted(key));
  return value;
}

void define(Assembly& assembly, const Word& child, const Json& cpd) {
  const Json& coefficients = member(cpd, "coefficients", Json::value_t::object);
  Regression regression{.bias = number_in(coefficients, std::string(intercept)),
                        .variance = number_in(cpd, "variance")};
  std::vector<Word> parents;
  for (const Json& parent : member(cpd, "parents", Json::value_t::array)) {
    parents.push_back({name_in(parent), child.source});
    regression.weights.push_back(number_in(coefficients, parents.back().text));
  }
  if (coefficients.size() > parents.size() + 1) {
    fail("{} has a coefficient for a variable that is not its parent", name_source(child.text));
  }
  assembly.set(make_regressions(assembly.define(child, parents), {regression}));
}

void check_arcs(const Assembly& assembly, const Json& arcs, std::string_view where) {
  const Dag& graph = assembly.network().graph();
  std::set<std::pair<Node, Node>> listed;
  for (const Json& arc : arcs) {
    if (!arc.is_array() || arc.size() != 2) fail("an arc must be a pair of names");
    const Word from{name_in(arc[0]), where}, to{name_in(arc[1]), where};
    listed.emplace(assembly.node(from), assembly.node(to));
    if (!graph.has_edge(assembly.node(from), assembly.node(to))) {
      fail("the arc {0} -> {1} is listed, but {0} is not among the parents of {1}", name_source(from.text),
           name_source(to.text));
    }
  }
  if (listed.size() != graph.edge_count()) fail("the arcs leave out some of the parents that the cpds list");
}

}  // namespace

Network read_gaussian_json(const ModelText& file) {
  const Json root = parse(file);
  const auto section = [&](std::string_view key) {
    const std::size_t start = file.text.find(bn::quoted(key));
    return start == std::string_view::npos ? file.text.substr(0, 1) : file.text.substr(start, key.size() + 2);
  };
  Assembly assembly(file);
  const std::string_view nodes = section("nodes");
  file.at(nodes, [&] {
    for (const Json& name : member(root, "nodes", Json::value_t::array))
      assembly.declare({name_in(name), nodes}, Domain::real());
  });
  file.at(section("cpds"), [&] {
    const Json& cpds = member(root, "cpds", Json::value_t::object);
    const auto heads = find_heads(file);
    for (const auto& entry : cpds.items()) {
      if (!heads.contains(entry.key()))
        fail("the distribution of {} must be an object", name_source(entry.key()));
      const Word child{entry.key(), heads.at(entry.key())};
      file.at(child.source, [&] { define(assembly, child, entry.value()); });
    }
  });
  const std::string_view arcs = section("arcs");
  file.at(arcs, [&] { check_arcs(assembly, member(root, "arcs", Json::value_t::array), arcs); });
  return std::move(assembly).finish("entry under \"cpds\"");
}

std::string write_gaussian_json(const Network& network, Notes& notes) {
  Export file(network, "Gaussian JSON", notes);
  std::vector<std::string> names, arcs, cpds;
  for (const Variable& variable : network.variables()) {
    if (variable.name == intercept)
      file.refuse(variable.node, "has the name that the format gives the constant term");
    if (variable.domain->is_discrete()) file.refuse(variable.node, "is discrete");
    names.push_back(Json(variable.name).dump());
  }
  for (Node node = 0; node < network.size(); ++node) {
    const Regression regression = file.regressions(node)[0];
    std::string coefficients = fmt::format("\"{}\": [{}]", intercept, exact_text(regression.bias));
    std::vector<std::string> parents;
    for (const Node parent : network.family(node).parent_nodes()) {
      coefficients +=
          fmt::format(", {}: [{}]", names[parent], exact_text(regression.weights[parents.size()]));
      arcs.push_back(fmt::format("\n    [{}, {}]", names[parent], names[node]));
      parents.push_back(names[parent]);
    }
    cpds.push_back(
        fmt::format("\n    {}: {{\n      \"coefficients\": {{{}}},\n      \"variance\": [{}],\n      "
                    "\"parents\": [{}]\n    }}",
                    names[node], coefficients, exact_text(regression.variance), join(parents)));
  }
  file.finish();
  return fmt::format("{{\n  \"nodes\": [{}],\n  \"arcs\": [{}\n  ],\n  \"cpds\": {{{}\n  }}\n}}\n",
                     join(names), join(arcs, ","), join(cpds, ","));
}

}  // namespace bn
