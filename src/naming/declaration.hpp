// What a family declares about itself. Parsing, spelling, help, the reference page and the property
// tests all read this.
#pragma once

#include <any>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <similis/describe.hpp>

#include "naming/grammar.hpp"

namespace similis {

class ParsedName;
struct Token;

/// A value of any enum, which remembers its type.
struct Enumerator {
  template <class Enum>
  requires std::is_enum_v<Enum> Enumerator(Enum enumerator) : value(enumerator) {}
  std::any value;
};

/// A word with the tokens that may follow it: a family, or one value of a choice.
struct Form {
  Form(std::string word, std::string meaning);
  Form(std::string word, std::string meaning, std::vector<Token> tokens,
       void (*normalise)(ParsedName&) = nullptr);
  /// A choice that `ParsedName::choice` reads as this enumerator.
  Form(Enumerator stands_for, Form form);
  Form(Enumerator stands_for, std::string word, std::string meaning);

  std::string word;
  std::string meaning;
  std::vector<Token> tokens;
  /// Applies the rules that involve several tokens: rejects, fills in, drops what has no effect.
  void (*normalise)(ParsedName&);
  std::any enumerator;
};

struct Token {
  enum class Type { flag, number, integer, choice, list, phrase };
  /// What a token decides, for the layers that treat a kind of token alike in every family.
  enum class Role {
    other,
    kernel,
    estimator,  ///< of the terms of a normalised score
    folds,      ///< if it is set, the value is a mean over fits to parts of the rows
    sizes,      ///< the a and b of a Euclidean scoring
    scoring,
  };

  static Token flag(std::string key, std::string meaning);
  static Token number(std::string key, std::string meaning);
  static Token integer(std::string key, std::string meaning);
  /// `key=word`. The first choice is the default.
  static Token choice(std::string key, std::vector<Form> choices);
  /// `key=word+word`.
  static Token list(std::string key, std::vector<Form> choices);
  /// Like `choice`, but typed without its key: a choice is one or more whole tokens.
  static Token phrase(std::string key, std::vector<Form> choices);

  Token at_least(double bound) &&;
  Token above(double bound) &&;
  Token at_most(double bound) &&;
  Token below(double bound) &&;
  /// Further values of a number: words, or units such as "…folds". With units, it needs one.
  Token or_one_of(std::vector<Form> words) &&;
  Token by_default(std::string value) &&;
  /// Part of the canonical name even when it holds its default.
  Token always_written() &&;
  Token with_role(Role its_role) &&;
  Token with_placeholder(Placeholder its_placeholder) &&;
  /// The ascending numbers that `identify` tries, in place of a grid over the token's range. It
  /// finds a real number between two of them too.
  Token searched_at(std::vector<double> values) &&;
  Token never_searched() &&;

  /// Such as "an integer ≥ 4".
  [[nodiscard]] std::string domain() const;
  [[nodiscard]] bool is_numeric() const { return type == Type::number || type == Type::integer; }
  [[nodiscard]] bool takes_bare_number() const;

  Type type;
  std::string key;
  std::string meaning;
  std::vector<Form> choices = {};
  std::string fallback = {};
  bool is_always_written = false;
  double least = -kInfinity;
  bool excludes_least = false;
  double most = kInfinity;
  bool excludes_most = false;
  Role role = Role::other;
  std::optional<Placeholder> placeholder = {};
  std::vector<double> search_values = {};
  bool is_searched = true;
};

std::vector<Token> join_tokens(std::initializer_list<std::vector<Token>> lists);

/// Stands for the number in a unit.
inline constexpr std::string_view kAnyNumber = "…";

/// Changes to one input that leave a value as it is.
enum Invariance : unsigned {
  kTranslation = 1U << 0U,
  kRotation = 1U << 1U,
  kScale = 1U << 2U,
  kColumnOrder = 1U << 3U,
  kColumnScales = 1U << 4U,
};
inline constexpr unsigned kOrthogonalMaps = kRotation | kColumnOrder;
inline constexpr unsigned kRigidMotions = kTranslation | kOrthogonalMaps;

std::vector<std::string> invariance_names(unsigned invariances);

/// What the sizes a and b of a Euclidean scoring are.
enum class Sizes {
  other,
  centred_norms,  ///< ‖X̄‖ and ‖Ȳ‖, after any `prep`
  centred_norms_before_prep,
};

struct Traits {
  double low = -kInfinity;
  double high = kInfinity;
  Direction closer = Direction::higher;
  bool symmetric = true;
  bool metric = false;
  unsigned invariances = 0;
  /// If the measure also reads the inputs before `prep`, the changes that this reading ignores.
  unsigned invariances_before_prep = ~0U;
  Sizes sizes = Sizes::other;
};

/// A name that contains the word and the tokens of `pattern` has them replaced.
struct Alias {
  std::string pattern;
  std::string replacement;
  bool whole = false;  ///< only if nothing else is typed
};

struct Declaration {
  Form form;
  /// Written last, after the tokens that every family takes.
  std::vector<Token> scoring = {};
  std::string formula;  ///< plain text, for the terminal
  /// The same for the reference page. Each must fit a line, and use only commands that both GitHub
  /// and latex2mathml know.
  std::vector<Equation> equations = {};
  std::string notes;
  std::string source;
  std::vector<Alias> aliases = {};
  /// Applied to the canonical name: values of tokens at which it is another family.
  std::vector<Alias> special_cases = {};
  /// Names that between them use every token; the property tests run on these. The first stands for
  /// the family in "all".
  std::vector<std::string> examples;
  Traits (*traits)(const ParsedName&);
};

}  // namespace similis
