#include <array>
#include <set>
#include <utility>

#include "formats/exporting.hpp"
#include "formats/parsing.hpp"
#include "formats/readers.hpp"
#include "formats/writers.hpp"
#include "graph/node_sets.hpp"
#include "support/spelling.hpp"

namespace bn {
namespace {

/// Braces are parsed by recursion. Real graphs nest two or three deep.
constexpr std::size_t max_nesting = 100;

/// `{a b} -> {c d}` makes edges in proportion to the square of its length.
constexpr std::size_t max_edges = 10'000'000;

namespace rules {
using namespace parsing;

struct skip : star<sor<space, one<';', ','>, seq<sor<one<'#'>, two<'/'>>, star<not_one<'\n', '\r'>>>>> {};
template <char Symbol>
using sign = seq<one<Symbol>, skip>;
struct in_quotes
    : seq<one<'"'>, star<sor<string<'\\', '"'>, not_one<'"', '\n'>>>, need<one<'"'>, "a closing quote">> {};
struct id : sor<in_quotes, plus<sor<alnum, one<'_', '.'>, not_range<'\0', '\x7F'>>>> {};
struct setting : seq<sign<'='>, opt<one<'-'>>, need<id, "a value">, skip> {};
struct mark : seq<id> {};
struct marks : seq<sign<'['>, star<mark, skip, opt<setting>>, need<sign<']'>, "an attribute or ]">> {};

struct statement;
struct name : seq<id> {};
struct open : sign<'{'> {};
struct group : seq<open, star<statement>,
                   need<sign<'}'>, "a name, an arrow or }; a name with other signs needs quotes">> {};
struct operand : sor<seq<name, skip>, group> {};
struct arrow : seq<one<'<', '-', '@'>, one<'-', '>'>, opt<one<'>', '@', '-'>>> {};
struct link : seq<arrow, skip, need<operand, "a name">> {};
struct chain : seq<operand, star<link>, opt<marks>> {};
struct dot : word<"digraph"> {};
struct in_dot : success {
  template <apply_mode, rewind_mode, template <typename...> class, template <typename...> class>
  static bool match(auto&, const auto& reader) {
    return reader.is_dot;
  }
};
// DOT sets its styles with `node [...]` and `edge [...]`, which in dagitty's own text are variables.
struct styled : sor<word<"graph">, seq<in_dot, sor<word<"node">, word<"edge">>>> {};
struct statement
    : sor<seq<at<id, star<space>, one<'='>>, id, skip, setting>, seq<styled, skip, disable<marks>>, chain> {};
struct head : seq<opt<word<"strict">, skip>, sor<word<"dag">, word<"pdag">, dot>, skip, opt<id, skip>> {};
struct file : seq<skip, need<head, "dag {, since bn reads directed acyclic graphs only">, need<group, "{">,
                  need<eof, "the file to end">> {};

}  // namespace rules

/// The statement that is being read within one pair of braces.
struct Level {
  Nodes members;  // of all its statements so far
  Nodes left, right;
  std::string_view arrow;
};

struct Reader {
  const ModelText& file;
  Network network;
  std::vector<Level> levels{1};
  std::set<std::pair<Node, Node>> confounded;
  std::vector<std::string> dropped_marks;
  std::size_t edges = 0;
  bool is_dot = false;

  void take_operand(Nodes nodes) {
    Level& level = levels.back();
    level.members.append_range(nodes);
    level.left = std::exchange(level.right, std::move(nodes));
  }

  void link() {
    const auto& [members, left, right, arrow] = levels.back();
    if (arrow != "->" && arrow != "<-" && arrow != "<->") {
      throw Error("this edge has no direction", "bn reads ->, <- and <->");
    }
    edges += left.size() * right.size();
    if (edges > max_edges) fail("the graph has more edges than the limit of {}", max_edges);
    for (const Node first : left) {
      file.options.context.check();
      for (const Node second : right) {
        if (arrow == "->") network.add_edge(first, second);
        if (arrow == "<-") network.add_edge(second, first);
        if (arrow == "<->") confounded.emplace(std::minmax(first, second));
      }
    }
  }
};

template <typename Rule>
struct Action : parsing::nothing<Rule> {};

template <>
struct Action<rules::dot> {
  static void apply0(Reader& reader) { reader.is_dot = true; }
};

template <>
struct Action<rules::name> {
  static void apply(const auto& in, Reader& reader) {
    std::string name = composed(in.string_view());
    if (name.starts_with('"')) name = name.substr(1, name.size() - 2);
    for (std::size_t at = 0; (at = name.find("\\\"", at)) != std::string::npos; ++at) name.erase(at, 1);
    if (name.empty()) reader.file.refuse(in.string_view(), "this variable has no name");
    const std::optional<Node> known = reader.network.find(name);
    reader.take_operand({known ? *known : reader.network.add_variable(std::move(name))});
  }
};

template <>
struct Action<rules::open> {
  static void apply(const auto& in, Reader& reader) {
    if (reader.levels.size() > max_nesting) {
      reader.file.refuse(in.string_view(),
                         fmt::format("braces nest deeper than the limit of {}", max_nesting));
    }
    reader.levels.emplace_back();
  }
};

template <>
struct Action<rules::group> {
  static void apply0(Reader& reader) {
    Nodes members = sorted_set(std::move(reader.levels.back().members));
    reader.levels.pop_back();
    reader.take_operand(std::move(members));
  }
};

template <>
struct Action<rules::arrow> {
  static void apply(const auto& in, Reader& reader) { reader.levels.back().arrow = in.string_view(); }
};

template <>
struct Action<rules::link> {
  static void apply0(Reader& reader) {
    reader.file.at(reader.levels.back().arrow, [&] { reader.link(); });
  }
};

template <>
struct Action<rules::chain> {
  static void apply0(Reader& reader) { reader.levels.back().arrow = {}; }
};

template <>
struct Action<rules::mark> {
  static void apply(const auto& in, Reader& reader) {
    const Level& level = reader.levels.back();
    const std::string_view mark = in.string_view();
    if (!level.arrow.empty() || mark == "pos") return;
    for (const Node node : level.right) {
      if (mark == "latent" || mark == "unobserved" || mark == "l" || mark == "u") {
        reader.network.set_unobserved(node, true);
      } else {
        reader.dropped_marks.push_back(fmt::format("{} [{}]", name_source(reader.network.name(node)), mark));
      }
    }
  }
};

std::string id_of(const Network& network, Node node, const Export& file) {
  const std::string& name = network.name(node);
  if (name.ends_with('\\') || name.contains("\\\"") || printable(name) != name || name == "graph") {
    file.refuse(node, "has a name that the format cannot spell");
  }
  if (is_identifier(name)) return name;
  std::string id = "\"";
  for (const char c : name) id += c == '"' ? "\\\"" : std::string(1, c);
  return id + '"';
}

}  // namespace

Network read_dagitty(const ModelText& file) {
  Reader reader{file};
  parsing::parse_part<rules::file, Action>(file, file.text, reader);
  Network& network = reader.network;
  std::vector<std::string> added;
  for (const auto& [first, second] : reader.confounded) {
    std::string name = fmt::format("U_{}_{}", network.name(first), network.name(second));
    while (network.find(name)) name += '\'';
    added.push_back(name_source(name));
    const Node cause = network.add_variable(std::move(name));
    network.set_unobserved(cause, true);
    network.add_edge(cause, first);
    network.add_edge(cause, second);
  }
  if (!added.empty()) file.note("each <-> became an unobserved common parent: " + listed(added));
  if (!reader.dropped_marks.empty()) {
    file.note("these marks are not kept, since in bn each question names them: " +
              listed(reader.dropped_marks));
  }
  return std::move(network);
}

std::string write_dagitty(const Network& network, Notes& notes) {
  Export file(network, "dagitty", notes);
  std::vector<std::string> ids;
  std::string out = "dag {\n";
  for (Node node = 0; node < network.size(); ++node) {
    ids.push_back(id_of(network, node, file));
    out += ids.back() + (network.is_unobserved(node) ? " [latent]\n" : "\n");
  }
  for (const auto [from, to] : network.graph().edges()) out += fmt::format("{} -> {}\n", ids[from], ids[to]);
  file.note_graph_only();
  return out + "}\n";
}

}  // namespace bn
