// Repeated responses to stimuli, along their principal axes.
//
// Those axes span no more dimensions than there are responses. They also do not depend on how an
// input is rotated, so a search that starts from fixed rotations between them does not either.
#pragma once

#include <array>

#include "measures/searching.hpp"

namespace similis {

struct Responses {
  Matrix coordinates;  ///< of each response, times `scale`
  Matrix means;        ///< of each stimulus, likewise
  Matrix axes;         ///< a row for each, over the units
  double scale;
  double largest;  ///< singular value of `coordinates`
};

struct PrincipalResponses {
  /// Throws Undefined if a stimulus has fewer than two repeats.
  [[nodiscard]] static Responses compute(const CachedMatrix& input, const Context& context);
  bool operator==(const PrincipalResponses&) const = default;
};

/// Two inputs at one scale and width. Q turns side 1 onto side 0, which is the larger input, so
/// that the search is the same whichever of them is X.
class ResponsePair {
 public:
  ResponsePair(const Cell& cell, const Context& context);

  /// The cost of reducing both inputs, and the width at which they are searched.
  static Cost cost(const PairShape& shape);
  static double width(const PairShape& shape) {
    return std::min(shape.n, std::max(shape.p, shape.q));
  }

  [[nodiscard]] const CachedMatrix& input(size_t side) const { return *inputs_.at(side); }
  [[nodiscard]] const Responses& responses(size_t side) const { return *responses_.at(side); }
  [[nodiscard]] size_t width() const { return width_; }
  /// What lengths in the shared frame have been multiplied by.
  [[nodiscard]] double scale() const { return std::min(responses(0).scale, responses(1).scale); }
  /// What takes lengths from a side's own scale to the shared one.
  [[nodiscard]] double factor(size_t side) const { return scale() / responses(side).scale; }

  /// Rows in a side's own coordinates, at the shared scale and width.
  [[nodiscard]] Matrix in_frame(size_t side, const Matrix& rows) const;

  /// The rotation that best aligns the means, and the one that aligns the principal axes.
  [[nodiscard]] std::vector<Matrix> guesses() const;

  /// Shows Q as a rotation of Y's units onto X's.
  void show_rotation(const Matrix& rotation) const;

 private:
  const Cell& cell_;
  const Context& context_;
  std::array<const CachedMatrix*, 2> inputs_;
  std::array<std::shared_ptr<const Responses>, 2> responses_;
  size_t width_;
};

}  // namespace similis
