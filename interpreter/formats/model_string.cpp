#include "formats/assembly.hpp"
#include "formats/exporting.hpp"
#include "formats/parsing.hpp"
#include "formats/readers.hpp"
#include "formats/writers.hpp"

// bnlearn's [A][B][C|A:B]: a graph alone, with its nodes in any order.
namespace bn {
namespace {

namespace rules {
using namespace parsing;

struct name : plus<not_one<'[', ']', '|', ':', '\n', '\r'>> {};
struct open : one<'['> {};
struct family : seq<open, need<name, "a name">, opt<one<'|'>, list<need<name, "a parent's name">, one<':'>>>,
                    need<one<']'>, "]">> {};
/// R prints a string as [1] "...", and may break it into lines.
struct gap : star<sor<space, one<'"'>>> {};
struct file : seq<star<space>, opt<string<'[', '1', ']', ' ', '"'>>, gap, star<family, gap>,
                  need<eof, "[, as in [A][B|A]">> {};

}  // namespace rules

using Families = std::vector<std::vector<Word>>;

template <typename Rule>
struct Action : parsing::nothing<Rule> {};

template <>
struct Action<rules::open> {
  static void apply0(Families& families) { families.emplace_back(); }
};

template <>
struct Action<rules::name> {
  static void apply(const auto& in, Families& families) {
    families.back().push_back({std::string(trimmed(in.string_view())), in.string_view()});
  }
};

}  // namespace

Network read_model_string(const ModelText& file) {
  Families families;
  parsing::parse_part<rules::file, Action>(file, file.text, families);
  Assembly assembly(file);
  for (const auto& names : families) assembly.declare(names[0], Domain::unknown());
  for (const auto& names : families) assembly.define(names[0], std::span(names).subspan(1));
  return std::move(assembly).finish("brackets");
}

std::string write_model_string(const Network& network, Notes& notes) {
  Export file(network, "a model string", notes);
  std::string out;
  for (const auto& [node, name, domain] : network.variables()) {
    if (name.find_first_of("[]|:\n\r") != std::string::npos)
      file.refuse(node, "has a bracket, a bar or a colon in its name");
    if (trimmed(name) != name) file.refuse(node, "has a space at an end of its name");
    const std::string parents = join(network.names(network.graph().parents(node)), ":");
    out += fmt::format("[{}{}{}]", name, parents.empty() ? "" : "|", parents);
  }
  file.note_graph_only();
  file.finish();
  return out + '\n';
}

}  // namespace bn
