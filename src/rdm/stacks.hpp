// The two stacks of a comparison, without their missing entries.
#pragma once

#include <similis/rdm.hpp>

#include "linalg/matrix.hpp"
#include "representation/block_reader.hpp"

namespace similis::rdm {

struct Stack {
  /// A row for each RDM and a column for each observed pair.
  BlockReaderPtr entries;
  /// The power of two that each RDM was multiplied by, so that its squares stay in range.
  std::vector<double> scales;

  [[nodiscard]] size_t size() const { return entries->rows(); }
  [[nodiscard]] Buffer<double> read(size_t rdm, const Context& context) const;
};

struct Stacks {
  std::array<Stack, 2> sides;
  size_t all_conditions;
  /// The conditions that have an observed pair. Below, conditions are numbered among these.
  std::vector<size_t> conditions;
  /// Whether each pair of them is observed; empty if all are.
  std::vector<bool> observed;
};

/// Refuses stacks that are empty, or over different numbers of conditions.
void check_stacks(const MatrixView& first, const MatrixView& second);

/// Finds the gaps and scales of both stacks in one pass. Refuses infinities, and gaps that differ
/// unless `drop_missing`.
Stacks survey(const BlockReaderPtr& first, const BlockReaderPtr& second, bool drop_missing,
              const Context& context);

/// Σ over those of the n conditions that are kept: one row if it is diagonal, else square, and
/// empty if there is none.
Matrix read_sigma(const std::optional<MatrixView>& sigma_k, const std::vector<size_t>& kept,
                  size_t n, const Context& context);

/// The contrasts of Σ. Refuses one that is not positive definite.
Matrix sigma_contrasts(const Matrix& sigma, const Context& context);

}  // namespace similis::rdm
