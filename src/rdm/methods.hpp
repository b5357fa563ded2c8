// The one table of the ways to compare two RDMs.
//
// `rdm::compare`, the `Scorer` and the `rsa` family each keep prepared RDMs in their own way. They
// branch only on a method's `Preparation`, and ask its row for everything else, so a new method
// with an existing preparation is one more row.
#pragma once

#include <span>
#include <string_view>

#include <similis/describe.hpp>

#include "algorithms/kendall.hpp"
#include "rdm/bures.hpp"
#include "rdm/products.hpp"

namespace similis::rdm {

/// What is made of each RDM before pairs are scored.
enum class Preparation {
  entries,         ///< nothing: the score is the distance between the entries
  unit_vector,     ///< the entries at unit norm under an inner product
  ranks,           ///< their centred ranks
  ordering,        ///< their sorted order, for Kendall's tau
  kernel_root,     ///< a square root of the kernel −½HDH
  second_moments,  ///< the covariance of the differences between conditions
};

struct Method {
  const char* name;  ///< as `rdm::compare` spells it
  const char* word;  ///< as the name of a measure spells it, after `compare=`
  const char* summary;
  Preparation preparation;
  Direction closer = Direction::higher;
  /// The range of the score, for RDMs without negative entries.
  double low = -1;
  double high = 1;
  InnerProduct product = {};  ///< for Preparation::unit_vector
  Tau tau = Tau::a;           ///< for Preparation::ordering
  /// It divides by a count of entries and not by their spread, so a constant RDM scores 0.
  bool divides_by_count = false;

  [[nodiscard]] bool uses_ranks() const {
    return preparation == Preparation::ranks || preparation == Preparation::ordering;
  }
  /// Whether a score is a scaled dot product of two prepared RDMs.
  [[nodiscard]] bool is_bilinear() const {
    return preparation == Preparation::unit_vector || preparation == Preparation::ranks;
  }
  /// Whether it decomposes the square matrix, which takes O(n³) time and every entry.
  [[nodiscard]] bool decomposes() const {
    return preparation == Preparation::kernel_root || preparation == Preparation::second_moments;
  }
  [[nodiscard]] bool reads_sigma() const {
    return product.whitened || preparation == Preparation::second_moments;
  }
  /// If not, the first RDM is the model and the second is the data.
  [[nodiscard]] bool is_symmetric() const { return preparation != Preparation::second_moments; }
  [[nodiscard]] bool is_metric() const { return preparation == Preparation::entries; }
  /// Whether the sum of prepared RDMs stands for the RDM that scores best on all of them.
  [[nodiscard]] bool can_pool() const {
    return preparation != Preparation::kernel_root && preparation != Preparation::entries;
  }

  /// About how many multiplications one entry of a pair takes.
  [[nodiscard]] double operations_per_entry() const;
  /// What is wrong with an RDM that it cannot score, as in "is constant".
  [[nodiscard]] const char* degeneracy() const;

  /// Turns the products of Sorter::centred_ranks into scores.
  void score_ranks(Products& products, size_t entries) const;
  /// The score of two kernel roots, whose RDMs were divided by these units.
  [[nodiscard]] double score_roots(const BuresTerms& terms, double x_unit, double y_unit) const;
};

std::span<const Method> method_table();

/// Takes a method's name, with dashes or underscores, or its word. Otherwise it throws
/// std::invalid_argument, with the near names.
const Method& find_method(std::string_view name);

/// ‖x · x_unit − y · y_unit‖, without overflow. An RDM that is all zero may have the unit 0.
double entry_distance(std::span<const double> x, double x_unit, std::span<const double> y,
                      double y_unit);

}  // namespace similis::rdm
