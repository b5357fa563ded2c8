// An input to a comparison, with the cache of what measures have derived from it.
#pragma once

#include <memory>

#include <similis/matrix_view.hpp>

namespace similis {

class CachedMatrix;

/// What the entries of a matrix mean.
enum class Kind {
  features,  ///< samples × features
  kernel,    ///< samples × samples, standing for XXᵀ
  rdm,       ///< samples × samples dissimilarities; kernel measures read them as squared distances
};

/// Whether to spend time and memory on reductions that only pay off in later calls.
enum class Reuse { once, repeated };

/// A handle: copies share the matrix and the cache, and may be used from several threads at once.
class Representation {
 public:
  /// Copies the matrix, so that later edits cannot leave the cache stale. Expects reuse.
  explicit Representation(const MatrixView& matrix, Kind kind = Kind::features);

  /// Refers to the matrix, which must stay alive and unchanged as long as the result does.
  static Representation borrow(const MatrixView& matrix, Kind kind = Kind::features,
                               Reuse reuse = Reuse::once);

  /// This constructor and `input` are for the library's own use.
  explicit Representation(std::shared_ptr<const CachedMatrix> input) : input_(std::move(input)) {}
  [[nodiscard]] const std::shared_ptr<const CachedMatrix>& input() const { return input_; }

 private:
  std::shared_ptr<const CachedMatrix> input_;
};

}  // namespace similis
