// The ways to report a measure whose score s is a cosine.
#pragma once

#include <optional>

#include "naming/parsed_name.hpp"
#include "support/cosine.hpp"

namespace similis {

class Scoring {
 public:
  static constexpr size_t kCount = 9;

  static Token token();
  static std::vector<Scoring> all();
  /// None if the family has no scoring, or the name has one of the family's own.
  static std::optional<Scoring> of(const ParsedName& parsed);
  /// Also none for a mean over folds, since the mean of their angles is not the angle of their
  /// mean.
  static std::optional<Scoring> convertible(const ParsedName& parsed) {
    return parsed.sets(Token::Role::folds) ? std::nullopt : of(parsed);
  }

  /// The name must have one of these scorings.
  explicit Scoring(const ParsedName& parsed);

  [[nodiscard]] std::string phrase() const;
  [[nodiscard]] std::string formula() const;

  /// Whether it is one of those that are listed among derived ids.
  [[nodiscard]] bool is_usual() const;
  /// Whether it needs the sizes a and b.
  [[nodiscard]] bool is_euclidean() const;
  [[nodiscard]] Sensitivity sensitivity() const;

  /// Throws Undefined.
  [[nodiscard]] double operator()(const Cosine& cosine, double a, double b) const;

  /// The s behind a value. 1 − s² hides the sign, and gives the positive one.
  [[nodiscard]] Cosine cosine(double value, double a, double b) const;

  /// The range and direction of the reported value, if s lies between `least` (0 or −1) and 1.
  [[nodiscard]] Traits traits(double least) const;

 private:
  explicit Scoring(size_t position) : position_(position) {}

  size_t position_;
};

}  // namespace similis
