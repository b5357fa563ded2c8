// The ways to report a measure whose score s is a cosine.
#pragma once

#include "naming/settings.hpp"
#include "support/cosine.hpp"

namespace similis {

class Scoring {
 public:
  static Token token();

  explicit Scoring(const Settings& settings) : position_(settings.choice<size_t>("scoring")) {}

  /// Whether it needs the sizes a and b.
  [[nodiscard]] bool is_euclidean() const;
  [[nodiscard]] Sensitivity sensitivity() const;

  /// Throws Undefined.
  [[nodiscard]] double operator()(const Cosine& cosine, double a, double b) const;

  /// For a true cosine that is never below `least`, which is 0 or −1.
  [[nodiscard]] Traits traits(double least) const;

 private:
  size_t position_;
};

}  // namespace similis
