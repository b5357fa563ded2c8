// What a name means, and which names there are.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace similis {

/// Which way is closer.
enum class Direction { higher, lower };

struct Description {
  std::string name;  ///< the canonical spelling
  std::string family;
  std::string summary;
  std::string formula;
  std::vector<std::string> terms;  ///< what each token of the name means
  double low = 0;
  double high = 0;
  Direction closer = Direction::higher;
  bool symmetric = true;
  bool metric = false;     ///< obeys the triangle inequality; different inputs may be 0 apart
  bool pairs_rows = true;  ///< whether row i of X and row i of Y must be the same sample
  /// Changes of X that it ignores; of Y under `reverse`, and of both if it is symmetric.
  std::vector<std::string> invariances;
  std::string source;
  unsigned revision = 0;  ///< how many corrections have changed its numbers
  /// What it reads beyond two matrices: "repeats", "time", "controls", or nothing.
  std::string needs = {};
};

struct TokenDescription {
  std::string spelling;  ///< such as "hsic=song" or "batch=<integer ≥ 4>"
  std::string meaning;
  bool is_default = false;
};

/// One line of a family's definition, for typesetting.
struct Equation {
  std::string latex;
  std::string explanation;  ///< of its symbols: Markdown, with LaTeX between dollar signs
};

struct FamilyDescription {
  std::string name;
  std::string summary;
  std::string formula;
  std::string notes;  ///< degenerate cases and cost
  std::string source;
  std::vector<TokenDescription> tokens;
  std::vector<std::pair<std::string, std::string>> aliases;  ///< each with its canonical name
  std::vector<std::string> examples;                         ///< canonical names
  std::string needs = {};                                    ///< as in `Description`
  std::vector<Equation> equations = {};                      ///< `formula`, in LaTeX
};

/// Throws std::invalid_argument for a wrong name, pointing at the token.
Description describe(std::string_view name);

std::vector<FamilyDescription> families();

/// `prep=` and `reverse`, which every family takes.
std::vector<TokenDescription> common_tokens();

}  // namespace similis
