// The RDMs that `rdm=` names.
#pragma once

#include "naming/parsed_name.hpp"
#include "rdm/dissimilarities.hpp"

namespace similis {

/// A value of `rdm=`. It is also the key under which an input caches that RDM.
struct RdmChoice {
  enum class Type {
    correlation,
    cosine,
    euclidean,
    squared_euclidean,
    squared_euclidean_normalized,
    gaussian,
    poisson,
  };

  static Token token();
  static void normalise(ParsedName& parsed);
  static RdmChoice read(const ParsedName& parsed);

  /// A precomputed RDM is taken as it is, whatever the choice.
  [[nodiscard]] bool accepts(Kind kind) const;

  [[nodiscard]] unsigned invariances() const;
  /// The changes of the input that only multiply its RDM by a positive number.
  [[nodiscard]] unsigned invariances_of_direction() const;

  /// Throws Undefined.
  [[nodiscard]] rdm::Dissimilarities compute(const CachedMatrix& input,
                                             const Context& context) const;
  [[nodiscard]] static rdm::Dissimilarities reorder(
      const std::shared_ptr<const rdm::Dissimilarities>& original, const CachedMatrix& shuffled,
      const Context& context);

  /// Points whose squared distances, times a factor, are the RDM.
  struct Embedding {
    CachedMatrixPtr points;
    double factor;
    double offset = 1;  ///< as in rdm::UnitRows
  };
  [[nodiscard]] bool has_embedding() const;
  [[nodiscard]] Embedding embed(const CachedMatrix& input, const Context& context) const;

  bool operator==(const RdmChoice&) const = default;

  Type type;
  rdm::PoissonPrior prior = {};
};

}  // namespace similis
