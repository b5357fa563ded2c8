// An input to a comparison, with the cache of what measures have derived from it.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <similis/matrix_view.hpp>

namespace similis {

class CachedMatrix;

/// What the entries of a matrix mean.
enum class Kind {
  features,  ///< samples × features
  kernel,    ///< samples × samples, standing for XXᵀ
  rdm,       ///< samples × samples dissimilarities; kernel measures read them as squared distances
};

/// How the rows of a matrix of features belong together.
enum class RowDesign {
  samples,  ///< each row is a sample
  repeats,  ///< each run of rows holds the responses to one stimulus, in any order
  time,     ///< each run of rows holds the steps of one trial, in order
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

  /// The same matrix, cut into consecutive runs of rows with these lengths, for the measures that
  /// need repeats or time. Tests, intervals and `Options::groups` then take each run as a sample.
  /// Throws std::invalid_argument unless the lengths add up to the number of rows.
  [[nodiscard]] Representation in_runs(RowDesign design,
                                       const std::vector<std::size_t>& lengths) const;

  /// This constructor and `input` are for the library's own use.
  explicit Representation(std::shared_ptr<const CachedMatrix> input) : input_(std::move(input)) {}
  [[nodiscard]] const std::shared_ptr<const CachedMatrix>& input() const { return input_; }

 private:
  std::shared_ptr<const CachedMatrix> input_;
};

/// An input, with the label that results and messages give it.
struct Layer {
  std::string label;
  Representation representation;
};

}  // namespace similis
