// Gathering what is said of a grid's cells, once for each cause.
#pragma once

#include <map>
#include <string_view>

#include <similis/scores.hpp>

namespace similis {

class CauseTable {
 public:
  /// The cells of that cause, to be added to. The reference lasts until `take`.
  std::vector<std::uint32_t>& cells_of(std::size_t measure, RemarkKind kind, std::string_view text);

  /// By measure, kind and text, so that the order does not depend on how the grid was cut.
  std::vector<Cause> take();

 private:
  using ByText = std::map<std::string, std::vector<std::uint32_t>, std::less<>>;
  std::map<std::pair<std::size_t, RemarkKind>, ByText> cells_;
};

/// The scores, with `undefined` and `cautions` filled from their causes.
Scores with_remarks_listed(Scores scores);

}  // namespace similis
