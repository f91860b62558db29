#include <cstring>
#include <optional>
#include <utility>

#include "formats/assembly.hpp"
#include "formats/parsing.hpp"
#include "formats/readers.hpp"
#include "network/conditionals/table.hpp"
#include "network/table_rows.hpp"
#include "support/numbers.hpp"
#include "support/spelling.hpp"

// A first pass reads the variables and only finds where each probability block ends. The blocks, which are
// nearly all of a large file, are then read side by side.
namespace bn {
namespace {

/// Below this size, starting threads takes longer than reading.
constexpr std::size_t threaded_bytes = 200'000;

namespace rules {
using namespace parsing;

struct comment : sor<seq<two<'/'>, star<not_one<'\n', '\r'>>>,
                     seq<string<'/', '*'>, need<until<string<'*', '/'>>, "*/ to end this comment">>> {};
struct skip : seq<star<space>, star<at<one<'/'>>, comment, star<space>>> {};
template <char Symbol>
using sign = seq<one<Symbol>, skip>;
struct in_quotes : seq<one<'"'>, star<not_one<'"', '\n'>>, one<'"'>> {};
template <typename End>
using bare =
    plus<not_at<End>,
         sor<not_one<' ', '\t', '\n', '\r', ',', '"', '{', '}', '/'>, seq<one<'/'>, not_at<one<'/', '*'>>>>>;

// Properties are free text, and some lack their semicolon.
template <char... End>
using text_before = star<sor<in_quotes, not_one<'\n', End...>>>;
struct property : seq<word<"property">,
                      sor<seq<skip, one<'"'>, until<one<'"'>>, skip, one<';'>>,
                          seq<text_before<';'>, one<';'>>, text_before<'}'>>,
                      skip> {};

template <typename End>
struct label : sor<in_quotes, bare<End>> {};
template <typename End>
using labels = star<label<End>, skip, opt<sign<','>>>;

struct network : seq<word<"network">, skip, labels<failure>, need<sign<'{'>, "{">, star<property>,
                     need<sign<'}'>, "a property or }">> {};

struct state_count : plus<digit> {};
struct variable_name : seq<need<label<failure>, "the variable's name">, skip, labels<failure>> {};
struct states : seq<labels<failure>> {};
struct type
    : seq<word<"type">, skip, need<word<"discrete">, "discrete: BIF has no other type that bn can read">,
          skip, need<sign<'['>, "[">, need<state_count, "the number of states">, skip, need<sign<']'>, "]">,
          need<sign<'{'>, "{">, states, need<sign<'}'>, "a state or }">, opt<sign<';'>>> {};
struct variable : seq<word<"variable">, skip, variable_name, need<sign<'{'>, "{">, star<property>,
                      need<type, "type discrete">, star<property>, need<sign<'}'>, "a property or }">> {};

/// Text in which a block cannot end.
struct plain_run : success {
  static bool match(auto& in) {
    const std::size_t length = std::strcspn(in.current(), "{}\"/");
    in.bump(length);
    return length > 0;
  }
};
struct name_end : sor<one<'|'>, seq<one<')'>, skip, one<'{'>>> {};

struct body : star<sor<plain_run, comment, in_quotes, not_one<'{', '}'>>> {};
struct probability
    : seq<word<"probability">, skip, need<sign<'('>, "(">, need<at<label<name_end>>, "a variable's name">,
          labels<name_end>, opt<sign<'|'>, labels<name_end>>, need<sign<')'>, ") and {">, sign<'{'>, body,
          need<sign<'}'>, "} to end the block above">> {};

// Free text may stand between blocks. With a brace in it, it is more likely a block with a misspelt keyword.
struct remark : seq<plus<not_one<'\n', '\r', '{', '}'>>, at<sor<one<'\n', '\r'>, eof>>, skip> {};
struct file : seq<skip, star<sor<probability, variable, network, sign<';'>, remark>>,
                  need<eof, "network, variable or probability">> {};

// A state may hold brackets, as in [0_5), so the one that ends a row's states is known by what follows it.
struct row_end : seq<one<')'>, skip, sor<digit, one<'.', '-', '+', ';'>>> {};
struct numbers
    : seq<star<number, opt<one<','>>, skip, opt<sign<','>>>, need<one<';'>, "a probability or ;">> {};
struct row : seq<sign<'('>, labels<row_end>, need<sign<')'>, ") and the row's probabilities">, numbers> {};
struct table : seq<word<"table">, skip, numbers> {};
struct fallback : seq<word<"default">, skip, numbers> {};
struct function : seq<word<"property">, skip, word<"function">, skip, opt<sign<'='>>, word<"max">> {};
struct block : seq<star<sor<row, table, fallback, function, property, one<';'>>, skip>,
                   need<eof, "a row such as (yes, no) 0.2, 0.8; or table, default or }">> {};

}  // namespace rules

using Labels = std::vector<std::string_view>;

std::string_view unquoted(std::string_view label) {
  return label.starts_with('"') ? label.substr(1, label.size() - 2) : label;
}

/// Some tools separate labels by spaces alone, and others leave spaces in bare labels. This takes the second
/// reading: neighbours with only blanks between them are one label.
void join_spaced(Labels& labels) {
  Labels joined;
  for (const std::string_view label : labels) {
    const bool continues = !joined.empty() && !label.starts_with('"') && !joined.back().starts_with('"') &&
                           std::all_of(joined.back().end(), label.begin(), [](char c) { return c == ' '; });
    if (continues) {
      joined.back() = {joined.back().begin(), label.end()};
    } else {
      joined.push_back(label);
    }
  }
  labels = std::move(joined);
}

std::vector<Word> take_words(Labels& labels) {
  std::vector<Word> words;
  words.reserve(labels.size());
  for (const std::string_view label : labels) words.push_back({std::string(unquoted(label)), label});
  labels.clear();
  return words;
}

struct Block {
  Labels names;  // the child, then the parents
  std::string_view body;
};

struct Outline {
  const ModelText& file;
  Assembly& assembly;
  Labels labels;
  Word name;
  std::string_view state_count;
  std::vector<Block> blocks;
};

/// One probability block. Its default fills what the rows leave out, wherever it stands.
struct Rows {
  const ModelText& file;
  const Assembly& assembly;
  const Family& family;
  TableBuilder builder;
  Labels labels;
  std::vector<double> numbers, table, fallback;
  std::vector<State> pattern;
  bool has_rows = false;

  State state_of(std::string_view label, const Variable& parent, State above) const {
    // Rows mostly come in order, so the state is that of the row above or the next one.
    const std::string_view text = unquoted(label);
    const std::vector<std::string>& states = parent.domain->labels();
    for (const std::size_t guess : {std::size_t{above}, std::size_t{above} + 1}) {
      if (guess < states.size() && states[guess] == text) return static_cast<State>(guess);
    }
    if (const std::optional<State> state = parent.domain->find(text)) return *state;
    return label == "*" ? no_state : file.at(label, [&] { return parent.state(assembly.meaning(text)); });
  }

  void add_row(std::string_view source) {
    const std::vector<Variable>& parents = family.parents;
    if (labels.size() > parents.size()) join_spaced(labels);
    if (labels.size() != parents.size()) {
      file.refuse(source, fmt::format("this row names {}, but {} has {}", counted(labels.size(), "state"),
                                      name_source(family.child.name), counted(parents.size(), "parent")));
    }
    pattern.resize(parents.size());
    for (std::size_t i = 0; i < parents.size(); ++i) pattern[i] = state_of(labels[i], parents[i], pattern[i]);
    file.at(source, [&] {
      assembly.normalise(numbers, family.child);
      builder.add_row(pattern, numbers);
    });
    labels.clear();
    numbers.clear();
    has_rows = true;
  }

  ConditionalPtr finish() && {
    if (!table.empty() && has_rows) fail("{} has both a table and rows", name_source(family.child.name));
    if (!table.empty()) return make_table(family, std::move(table));
    if (!fallback.empty() && !builder.is_complete()) {
      builder.add_row(std::vector(family.parents.size(), no_state), fallback);
    }
    return std::move(builder).finish();
  }
};

template <typename Rule>
struct Action : parsing::nothing<Rule> {};

template <typename End>
struct Action<rules::label<End>> {
  static void apply(const auto& in, auto& state) { state.labels.push_back(in.string_view()); }
};

template <>
struct Action<rules::network> {
  static void apply0(Outline& outline) { outline.labels.clear(); }
};

template <>
struct Action<rules::variable_name> {
  static void apply0(Outline& outline) {
    join_spaced(outline.labels);
    if (outline.labels.size() > 1) outline.file.refuse(outline.labels[1], "expected {");
    outline.name = take_words(outline.labels)[0];
  }
};

template <>
struct Action<rules::state_count> {
  static void apply(const auto& in, Outline& outline) { outline.state_count = in.string_view(); }
};

template <>
struct Action<rules::states> {
  static void apply0(Outline& outline) {
    const auto matches = [&] {
      return parse_number(outline.state_count) == static_cast<double>(outline.labels.size());
    };
    if (!matches()) join_spaced(outline.labels);
    if (!matches()) {
      outline.file.refuse(outline.state_count,
                          fmt::format("{} is declared with {} states, but its list has another number",
                                      name_source(outline.name.text), outline.state_count));
    }
    outline.assembly.declare(outline.name, take_words(outline.labels));
  }
};

template <>
struct Action<rules::body> {
  static void apply(const auto& in, Outline& outline) {
    outline.blocks.push_back({std::exchange(outline.labels, {}), in.string_view()});
  }
};

template <>
struct Action<rules::row> {
  static void apply(const auto& in, Rows& rows) { rows.add_row(in.string_view()); }
};

template <>
struct Action<rules::table> {
  static void apply(const auto& in, Rows& rows) {
    if (!rows.table.empty()) rows.file.refuse(in.string_view(), "this block already has a table");
    rows.table = rows.assembly.checked_cells(rows.family, std::exchange(rows.numbers, {}),
                                             ChildIndex::slowest, in.string_view());
  }
};

template <>
struct Action<rules::fallback> {
  static void apply(const auto& in, Rows& rows) {
    if (!rows.fallback.empty()) rows.file.refuse(in.string_view(), "this block already has a default");
    rows.fallback = std::exchange(rows.numbers, {});
    rows.file.at(in.string_view(), [&] { rows.assembly.normalise(rows.fallback, rows.family.child); });
  }
};

template <>
struct Action<rules::function> {
  static void apply(const auto& in, Rows& rows) {
    rows.file.refuse(
        in.string_view(),
        fmt::format("{} is a noisy-MAX that lists only some of its rows, and BIF does not define "
                    "how they combine",
                    name_source(rows.family.child.name)),
        "export the model with full tables, or as XDSL");
  }
};

Family define(Assembly& assembly, Labels names) {
  const auto is_declared = [&](std::string_view name) {
    return assembly.network().find(assembly.meaning(unquoted(name))).has_value();
  };
  if (!std::ranges::all_of(names, is_declared)) {
    Labels joined = names;
    join_spaced(joined);
    if (std::ranges::all_of(joined, is_declared)) names = joined;
  }
  const std::vector<Word> words = take_words(names);
  return assembly.define(words[0], std::span(words).subspan(1));
}

}  // namespace

Network read_bif(const ModelText& file) {
  Assembly assembly(file);
  Outline outline{file, assembly};
  parsing::parse_part<rules::file, Action>(file, file.text, outline);
  const std::vector<Block>& blocks = outline.blocks;
  std::vector<Family> families;
  families.reserve(blocks.size());
  for (const Block& block : blocks) families.push_back(define(assembly, block.names));

  Context context = file.options.context;
  if (file.text.size() < threaded_bytes) context.threads = 1;
  std::vector<ConditionalPtr> tables(blocks.size());
  parallel_for(context, blocks.size(), [&](std::size_t i, std::size_t) {
    tables[i] = file.at(blocks[i].names[0], [&] {
      Rows rows{file, assembly, families[i], TableBuilder(families[i])};
      parsing::parse_part<rules::block, Action>(file, blocks[i].body, rows);
      return std::move(rows).finish();
    });
  });
  for (ConditionalPtr& table : tables) assembly.set(std::move(table));
  return std::move(assembly).finish("probability block");
}

}  // namespace bn
