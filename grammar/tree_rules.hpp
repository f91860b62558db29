#pragma once

#include <algorithm>
#include <memory_resource>
#include <tao/pegtl.hpp>
#include <vector>

#include "grammar/syntax.hpp"

// PEGTL rules that build the tree as they match. PEGTL's own parse tree allocates each node singly, which is
// too slow for large tables.
namespace bn::grammar {

using namespace tao::pegtl;
using Kind = Syntax::Kind;

struct Parser {
  std::string_view text;
  std::pmr::memory_resource& arena;
  std::vector<Syntax> finished;  // nodes that have no parent yet
  std::vector<double> numbers;
  const char* bracket = nullptr;  // the innermost one that is open
  std::size_t depth = 0;

  template <typename Item>
  const Item* keep(std::span<const Item> items) {
    if (items.empty()) return nullptr;
    auto* const kept = static_cast<Item*>(arena.allocate(items.size_bytes(), alignof(Item)));
    std::ranges::uninitialized_copy(items, std::span(kept, items.size()));
    return kept;
  }

  void drop_from(std::size_t first) {
    finished.erase(finished.begin() + static_cast<std::ptrdiff_t>(first), finished.end());
  }

  /// Makes the nodes from `first` on, of which there must be some, the children of a new one.
  void fold(Kind kind, std::size_t first, std::string_view written);

  [[noreturn]] void fail_expecting(std::string_view what, const char* at) const;
  [[noreturn]] void fail_too_deep(const char* at) const;
};

template <std::size_t Size>
struct Literal {
  constexpr Literal(const char (&text)[Size]) { std::copy_n(text, Size, letters); }
  char letters[Size]{};
};

template <typename... Rules, typename Input>
bool matches(Input& in, Parser& parser) {
  return tao::pegtl::match<seq<Rules...>, apply_mode::nothing, rewind_mode::required, nothing, normal>(
      in, parser);
}

/// A rule whose work is done by Self::run(input, parser), which consumes nothing where it fails.
template <typename Self>
struct rule {
  template <apply_mode, rewind_mode, template <typename...> class, template <typename...> class,
            typename Input>
  static bool match(Input& in, Parser& parser) {
    return Self::run(in, parser);
  }
};

/// Makes a node of what the rules match, if they give it at least `Least` children.
template <Kind Made, std::size_t Least, typename... Rules>
struct node_of : rule<node_of<Made, Least, Rules...>> {
  static bool run(auto& in, Parser& parser) {
    const char* const start = in.current();
    const std::size_t first = parser.finished.size();
    if (!matches<Rules...>(in, parser)) {
      parser.drop_from(first);
      return false;
    }
    if (Least == 0 && parser.finished.size() == first) {
      parser.finished.push_back({Made, 0, nullptr, {start, in.current()}});
    } else if (parser.finished.size() >= first + Least) {
      parser.fold(Made, first, {start, in.current()});
    }
    return true;
  }
};

template <Kind Made, typename... Rules>
using node = node_of<Made, 0, Rules...>;

/// An operand with no operator after it stands for itself.
template <Kind Made, typename... Rules>
using node_if_several = node_of<Made, 2, Rules...>;

/// A sequence that leaves no nodes behind where it fails.
template <typename... Rules>
using all_or_none = node_of<Kind::group, UINT32_MAX, Rules...>;

template <Literal What, typename... Rules>
struct expect : rule<expect<What, Rules...>> {
  static bool run(auto& in, Parser& parser) {
    if (!matches<Rules...>(in, parser)) parser.fail_expecting(What.letters, in.current());
    return true;
  }
};

/// Every recursion of the grammar passes through here.
template <typename... Rules>
struct nested : rule<nested<Rules...>> {
  static bool run(auto& in, Parser& parser) {
    if (++parser.depth > max_nesting) parser.fail_too_deep(in.current());
    const bool matched = matches<Rules...>(in, parser);
    --parser.depth;
    return matched;
  }
};

/// An opening bracket and the rules, which end with its closer.
template <char Opener, typename... Rules>
struct bracketed : rule<bracketed<Opener, Rules...>> {
  static bool run(auto& in, Parser& parser) {
    if (in.empty() || in.peek_char() != Opener) return false;
    const char* const outer = std::exchange(parser.bracket, in.current());
    const bool matched = matches<one<Opener>, nested<Rules...>>(in, parser);
    parser.bracket = outer;
    return matched;
  }
};

struct in_round_or_square_brackets : rule<in_round_or_square_brackets> {
  static bool run(auto&, Parser& parser) { return parser.bracket != nullptr && *parser.bracket != '{'; }
};

}  // namespace bn::grammar
