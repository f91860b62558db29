#pragma once

#include "grammar/words.hpp"

// The grammar of bn, from operands up to statements. It knows no distribution or command by name.
namespace bn::grammar {

struct expression;
struct value;
struct relation;
struct phrase;
struct statement;

struct comma : seq<gap, one<','>, gap_or_lines> {};
struct equals : seq<gap, expect<"'='", one<'='>>, gap> {};
struct close_round : seq<gap, expect<"',' or ')'", one<')'>>> {};
struct close_square : seq<gap, expect<"',' or ']'", one<']'>>> {};

/// Items between commas; a last comma before a closing bracket is allowed.
template <typename Item, Literal What>
struct commas : seq<Item, star<comma, sor<at<one<')', ']', '}'>>, expect<What, Item>>>> {};

template <typename Item, Literal What, typename Separator>
struct lines_in_braces : bracketed<'{', star<sor<Separator, gap_item>>,
                                   until<one<'}'>, expect<What, Item>, gap,
                                         expect<"the end of the line or ';'", at<sor<Separator, one<'}'>>>>,
                                         star<sor<Separator, gap_item>>>> {};

// Operands

struct row_states : sor<seq<one<'('>, gap, commas<state, "a state">, close_round>, commas<state, "a state">> {
};
struct row : node<Kind::row, row_states, gap, expect<"':' after the parents' states", one<':'>>, gap_or_lines,
                  expect<"a distribution", value>> {};
struct row_ahead
    : at<one<'{'>, gap_or_lines,
         star<sor<quoted_text<'"'>, quoted_text<'`'>, not_one<':', '\n', '\r', ';', '{', '}', '#', '['>>>,
         one<':'>> {};
struct rows : node<Kind::rows, row_ahead, not_at<one<'{'>, gap_or_lines, BN_KEYWORD("var")>,
                   lines_in_braces<row, "a row such as  low, easy: [0.3, 0.7]", one<'\n', '\r', ';', ','>>> {
};
struct braces : node<Kind::braces, lines_in_braces<statement, "a statement or '}'", one<'\n', '\r', ';'>>> {};

struct loop_head : seq<BN_KEYWORD("for"), gap, at<sor<word, one<'`'>>>, name, gap,
                       expect<"'in'", BN_KEYWORD("in")>, gap, expect<"a range or a list", expression>> {};

/// [a, b], or [item for i in source].
struct square_list : rule<square_list> {
  static bool run(auto& in, Parser& parser) {
    using contents =
        opt<commas<value, "a value">, gap, opt<at<BN_KEYWORD("for")>, node<Kind::loop, loop_head>>>;
    if (!matches<node<Kind::list, bracketed<'[', gap, contents, close_square>>>(in, parser)) return false;
    Syntax& made = parser.finished.back();
    if (made.count > 0 && made.children().back().kind == Kind::loop) made.kind = Kind::comprehension;
    return true;
  }
};

struct group : node<Kind::group, bracketed<'(', gap, expect<"an expression", phrase>, close_round>> {};
struct arguments : bracketed<'(', gap, opt<relation>, close_round> {};
struct call_ahead : at<word, star<blank>, one<'('>> {};
struct call : node<Kind::call, call_ahead, name, star<blank>, arguments> {};
struct atom : sor<number, call, name, text_string, number_list, square_list, group, braces> {};

struct subscript
    : node<Kind::subscript,
           bracketed<'[', gap, expect<"an index", commas<expression, "an index">>, close_square>> {};
struct field : seq<one<'.'>, not_at<one<'.'>>, expect<"the name of a field", name>> {};
struct access : node_if_several<Kind::access, atom, star<sor<subscript, field>>> {};

// Operators, from the tightest to the loosest

template <Kind Made, typename Operand, typename... Operators>
using chain =
    node_if_several<Made, Operand, star<gap, symbol<Operators...>, gap, expect<"a value", Operand>>>;

struct minus : seq<one<'-'>, not_at<one<'>'>>> {};
struct signed_operand;
struct power
    : node_if_several<Kind::arithmetic, access,
                      opt<gap, symbol<one<'^'>>, gap, expect<"an exponent", nested<signed_operand>>>> {};
struct signed_operand
    : sor<power,
          node<Kind::prefix, symbol<minus, one<'+'>>, gap, expect<"a value", nested<signed_operand>>>> {};
struct product : chain<Kind::arithmetic, signed_operand, one<'*', '/', '%', '@'>> {};
struct sum : chain<Kind::arithmetic, product, minus, seq<one<'+'>, not_at<one<'-'>>>> {};
struct interval
    : node_if_several<Kind::range, sum, opt<gap, two<'.'>, gap, expect<"the end of the range", sum>>> {};

// In X<-1 the sign belongs to the number.
struct left_arrow : sor<seq<BN_TEXT("<-"), not_at<sor<numeral, one<'.'>>>>, BN_TEXT("←")> {};
struct comparison : chain<Kind::comparison, interval, BN_TEXT("=="), one<'='>, BN_TEXT("!="), BN_TEXT("<="),
                          BN_TEXT(">="), seq<not_at<left_arrow>, one<'<'>>, one<'>'>, BN_TEXT("~="),
                          BN_TEXT("+-"), BN_TEXT("±"), BN_KEYWORD("in"), BN_KEYWORD("not in")> {};
struct negation : sor<node<Kind::prefix, symbol<BN_KEYWORD("not")>, gap, expect<"a claim", nested<negation>>>,
                      comparison> {};
struct conjunction : chain<Kind::logic, negation, BN_KEYWORD("and")> {};
struct disjunction : chain<Kind::logic, conjunction, BN_KEYWORD("or")> {};
struct edges : chain<Kind::edges, disjunction, BN_TEXT("->"), BN_TEXT("→"), left_arrow> {};

struct independent : sor<BN_TEXT("_|_"), BN_TEXT("⊥⊥"), BN_TEXT("⊥"), BN_TEXT("⟂"), BN_TEXT("⫫")> {};

/// Most operands are a name, a number or a plain list with nothing after it, and need not climb through every
/// precedence.
struct lone_operand
    : all_or_none<sor<number, number_list, seq<not_at<digit>, not_at<BN_KEYWORD("not")>, name>>,
                  at<star<blank>,
                     sor<one<',', ')', ']', '|', ';'>, seq<line_break, not_at<in_round_or_square_brackets>>,
                         BN_TEXT("_|_"), BN_KEYWORD("with")>>> {};
struct expression : sor<lone_operand, edges> {};

// Phrases

/// `table { ... }` and `graph { ... }` cannot be operands, since a block follows the head of `for` and `if`.
struct named_block
    : node<Kind::call, at<word, gap, one<'{'>>, not_at<BN_KEYWORD("not")>, name, gap, sor<rows, braces>> {};
struct table_on_next_line
    : node<Kind::call, at<BN_KEYWORD("table"), gap_or_lines, row_ahead>, name, gap_or_lines, rows> {};
struct value : sor<named_block, table_on_next_line, expression> {};

template <typename Item>
struct sequence : node_if_several<Kind::sequence, commas<Item, "a value">> {};

template <typename Item>
struct relation_of
    : node_if_several<Kind::conditioned,
                      node_if_several<Kind::independence,
                                      node_if_several<Kind::pair, sor<sequence<Item>, symbol<one<'*'>>>,
                                                      opt<in_round_or_square_brackets, gap, one<';'>, gap,
                                                          expect<"a variable", sequence<Item>>>>,
                                      opt<gap, independent, gap, expect<"a variable", sequence<Item>>>>,
                      opt<gap, sor<one<'|'>, BN_TEXT("∣")>, gap, expect<"what is given", sequence<Item>>>> {};
struct relation : relation_of<value> {};

struct preposition : sor<BN_KEYWORD("given"), BN_KEYWORD("to"), BN_KEYWORD("from"), BN_KEYWORD("on"),
                         BN_KEYWORD("against"), BN_KEYWORD("by"), BN_KEYWORD("for")> {};
struct joining_word : sor<preposition, BN_KEYWORD("with"), BN_KEYWORD("and"), BN_KEYWORD("or"),
                          BN_KEYWORD("in"), BN_KEYWORD("not in")> {};

/// A command: a word, a space and its subject. A lone word or sign is a subject too, as in `help for`.
struct command;
struct body : sor<command, relation> {};
struct lone_word
    : seq<at<sor<word, independent, BN_TEXT("->"), BN_TEXT("~="), one<'~'>>, gap, statement_end>,
          sor<number, node<Kind::name, sor<word, independent, BN_TEXT("->"), BN_TEXT("~="), one<'~'>>>>> {};
struct subject_ahead : at<not_at<joining_word>, sor<name_character, one<'`', '"', '[', '{'>>> {};
struct command
    : node<Kind::call, at<not_at<digit>, not_at<BN_KEYWORD("not")>, word, sor<blank, one<'"'>>>, name,
           star<blank>, sor<lone_word, seq<subject_ahead, expect<"a value", nested<body>>>>> {};

struct clause : node<Kind::clause, symbol<preposition>, gap, expect<"a value", relation>> {};
struct option : node<Kind::option, name, equals, expect<"the option's value", value>> {};
struct options : seq<BN_KEYWORD("with"), gap,
                     expect<"an option, as in: with name = value", commas<option, "an option">>> {};
struct phrase : node_if_several<Kind::phrase, body, star<gap, clause>, opt<gap, options>> {};

// Statements

template <typename Keyword>
struct before_name : seq<keyword<Keyword>, gap, at<not_at<independent>, sor<name_character, one<'`'>>>> {};

struct block : seq<gap_or_lines, expect<"'{'", braces>> {};
struct declared_name : node_if_several<Kind::access, name, opt<subscript>> {};
struct states : node<Kind::states, bracketed<'{', gap_or_lines, expect<"a state", commas<state, "a state">>,
                                             gap_or_lines, expect<"',' or '}'", one<'}'>>>> {};
struct declaration
    : node<Kind::declaration, before_name<BN_TEXT("var")>,
           node_if_several<Kind::sequence, commas<declared_name, "a name">>, gap,
           sor<seq<one<':'>, gap, expect<"a type: {yes, no}, bool, 0..9 or real", sor<states, expression>>>,
               expect<"':' and a type", at<statement_end>>>> {};
struct parameter : node<Kind::parameter, before_name<BN_TEXT("param")>, declared_name,
                        opt<gap, one<'='>, gap, expect<"a value", value>>> {};
struct let : node<Kind::let, before_name<BN_TEXT("let")>, name, equals, expect<"a value", phrase>> {};
struct formal_parameters
    : node<Kind::list,
           bracketed<'(', gap,
                     opt<commas<node_if_several<Kind::option, name,
                                                opt<gap, one<'='>, gap, expect<"a value", value>>>,
                                "a name">>,
                     close_round>> {};
struct definition
    : node<Kind::definition, before_name<BN_TEXT("def")>, name, gap, expect<"'('", formal_parameters>,
           sor<seq<gap, symbol<one<'='>>, gap, expect<"a value", phrase>>, block>> {};
struct loop : node<Kind::loop, loop_head, block> {};
struct branch : seq<BN_KEYWORD("if"), gap, expect<"a condition", relation_of<expression>>, block> {};
struct otherwise : seq<gap_or_lines, BN_KEYWORD("else"), gap> {};
struct choice : node<Kind::choice, branch, star<otherwise, branch>, opt<otherwise, block>> {};
/// In `assert not derive ... from ...` the `not` covers the whole command.
struct negated_command : node<Kind::prefix,
                              at<BN_KEYWORD("not"), gap, not_at<digit>, not_at<BN_KEYWORD("not")>, word,
                                 plus<blank>, not_at<independent>, subject_ahead>,
                              symbol<BN_KEYWORD("not")>, gap, phrase> {};
struct assertion
    : node<Kind::assertion, BN_KEYWORD("assert"), gap, expect<"a claim", sor<negated_command, phrase>>> {};
struct phrase_or_conditional
    : node_if_several<Kind::conditional, phrase, opt<gap, one<'~'>, gap, expect<"a distribution", value>>> {};
struct fixed
    : node<Kind::fixed, before_name<BN_TEXT("fixed")>, expect<"a conditional", phrase_or_conditional>> {};

struct statement
    : sor<declaration, parameter, let, definition, loop, choice, assertion, fixed, phrase_or_conditional> {};

struct separators : star<sor<one<'\n', '\r', ';'>, gap_item>> {};
struct top_statement : seq<expect<"a statement", statement>, gap,
                           expect<"the end of the statement", sor<one<'\n', '\r', ';'>, eof>>, separators> {};

}  // namespace bn::grammar
