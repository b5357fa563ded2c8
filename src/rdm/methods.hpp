// The ways to compare RDMs.
#pragma once

#include <string_view>

#include <similis/describe.hpp>

#include "algorithms/kendall.hpp"
#include "rdm/products.hpp"

namespace similis::rdm {

struct Method {
  enum class Kind { cosine, spearman, rho_a, tau, bures, bures_metric, riemann };

  const char* name;
  const char* summary;
  Kind kind;
  InnerProduct product = {};  ///< Kind::cosine
  Tau tau = Tau::a;           ///< Kind::tau

  [[nodiscard]] Direction closer() const {
    return kind == Kind::bures_metric ? Direction::lower : Direction::higher;
  }
  [[nodiscard]] bool reads_sigma() const { return product.whitened || kind == Kind::riemann; }
  /// What is wrong with an RDM that it cannot score, as in "is constant".
  [[nodiscard]] const char* degeneracy() const;
};

/// Throws std::invalid_argument, with the near names.
const Method& find_method(std::string_view name);

/// Turns products of Sorter::centred_ranks into Spearman's rho or rho-a.
void correlate_ranks(Products& products, Method::Kind kind, size_t entries);

}  // namespace similis::rdm
