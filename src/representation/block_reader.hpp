// A matrix that is read a block at a time, as float64. Nothing else touches the caller's memory, so
// element types, layouts and preprocessing all end here, and none of them needs a copy.
#pragma once

#include <memory>

#include <similis/table.hpp>

#include "linalg/matrix.hpp"

namespace similis {

class BlockReader {
 public:
  BlockReader(size_t rows, size_t columns) : rows_(rows), columns_(columns) {}
  virtual ~BlockReader() = default;

  [[nodiscard]] size_t rows() const { return rows_; }
  [[nodiscard]] size_t columns() const { return columns_; }

  /// Writes the block row after row, `stride` entries apart.
  virtual void read(Block block, double* out, size_t stride) const = 0;

 private:
  size_t rows_;
  size_t columns_;
};

using BlockReaderPtr = std::shared_ptr<const BlockReader>;

/// The block that loops read at a time: it fits the L1 cache, and is a whole number of panels.
inline constexpr size_t kBlockRows = 16;
inline constexpr size_t kBlockColumns = 256;

BlockReaderPtr borrow_matrix(const MatrixView& matrix);
BlockReaderPtr copy_matrix(const MatrixView& matrix);
BlockReaderPtr own_matrix(Matrix matrix);
BlockReaderPtr transpose(BlockReaderPtr reader);
BlockReaderPtr slice(BlockReaderPtr reader, Block block);
BlockReaderPtr pick_rows(BlockReaderPtr reader, std::vector<size_t> rows);
BlockReaderPtr pick_columns(BlockReaderPtr reader, std::vector<size_t> columns);

/// Shares no ownership: the object must outlive the result.
template <class T>
std::shared_ptr<const T> unowned(const T& object) {
  return {std::shared_ptr<const T>(), &object};
}

Matrix read_block(const BlockReader& reader, Block block, const Context& context);
Matrix read_matrix(const BlockReader& reader, const Context& context);
Table read_table(const BlockReader& reader);

}  // namespace similis
