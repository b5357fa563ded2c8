#include "representation/block_reader.hpp"

#include <array>
#include <cstdint>
#include <vector>

#include "simd/dispatch.hpp"

namespace similis {
namespace {

struct Float16 {
  std::uint16_t bits;
  explicit operator double() const {
    const std::uint64_t magnitude = bits & 0x7FFFU;
    // Moving the fields into place leaves the exponent short by 1023 − 15, subnormals included.
    double value = std::bit_cast<double>(magnitude << 42U) * 0x1p1008;
    if (magnitude == 0x7C00U) value = kInfinity;
    if (magnitude > 0x7C00U) value = kNaN;
    return (bits & 0x8000U) != 0 ? -value : value;
  }
};

struct Bfloat16 {
  std::uint16_t bits;
  explicit operator double() const { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }
};

template <class T>
class ArrayReader final : public BlockReader {
 public:
  ArrayReader(const MatrixView& matrix, bool copy)
      : BlockReader(matrix.rows, matrix.columns),
        data_(static_cast<const T*>(matrix.data)),
        row_stride_(matrix.row_stride),
        column_stride_(matrix.column_stride) {
    if (!copy) return;
    owned_.reserve(rows() * columns());
    for (size_t i = 0; i < rows(); ++i) {
      for (size_t j = 0; j < columns(); ++j) owned_.push_back(*at(i, j));
    }
    data_ = owned_.data();
    row_stride_ = static_cast<std::ptrdiff_t>(columns());
    column_stride_ = 1;
  }

  void read(Block block, double* out, size_t stride) const override {
    const auto [rows, columns] = block;
    if constexpr (std::is_floating_point_v<T>) {
      if (column_stride_ == 1) {
        simd::typed<T>().widen(at(rows.begin, columns.begin), row_stride_,
                               {rows.size, columns.size, stride}, out);
        return;
      }
    }
    const auto convert = [&](size_t i, size_t j) {
      out[i * stride + j] = static_cast<double>(*at(block.rows.begin + i, block.columns.begin + j));
    };
    if (column_stride_ == 1) {
      for (size_t i = 0; i < rows.size; ++i) {
        const T* row = at(rows.begin + i, columns.begin);
        std::transform(row, row + columns.size, out + i * stride,
                       [](T x) { return static_cast<double>(x); });
      }
    } else if (std::abs(column_stride_) <= std::abs(row_stride_)) {
      for (size_t i = 0; i < rows.size; ++i) {
        for (size_t j = 0; j < columns.size; ++j) convert(i, j);
      }
    } else {
      for (size_t j = 0; j < columns.size; ++j) {
        for (size_t i = 0; i < rows.size; ++i) convert(i, j);
      }
    }
  }

 private:
  [[nodiscard]] const T* at(size_t row, size_t column) const {
    return data_ + (static_cast<std::ptrdiff_t>(row) * row_stride_ +
                    static_cast<std::ptrdiff_t>(column) * column_stride_);
  }

  const T* data_;
  std::ptrdiff_t row_stride_;
  std::ptrdiff_t column_stride_;
  std::vector<T> owned_;
};

template <class T>
BlockReaderPtr typed_source(const MatrixView& matrix, bool copy) {
  return std::make_shared<ArrayReader<T>>(matrix, copy);
}

BlockReaderPtr array_source(const MatrixView& matrix, bool copy) {
  // In the order of Element.
  constexpr std::array kMakers = {
      typed_source<std::int8_t>,   typed_source<std::int16_t>,  typed_source<std::int32_t>,
      typed_source<std::int64_t>,  typed_source<std::uint8_t>,  typed_source<std::uint16_t>,
      typed_source<std::uint32_t>, typed_source<std::uint64_t>, typed_source<Float16>,
      typed_source<Bfloat16>,      typed_source<float>,         typed_source<double>};
  return kMakers.at(static_cast<size_t>(matrix.element))(matrix, copy);
}

class TransposedReader final : public BlockReader {
 public:
  explicit TransposedReader(BlockReaderPtr parent)
      : BlockReader(parent->columns(), parent->rows()), parent_(std::move(parent)) {}

  void read(Block block, double* out, size_t stride) const override {
    constexpr size_t kSide = 32;
    std::array<double, kSide * kSide> square;
    for (size_t a = 0; a < block.rows.pieces(kSide); ++a) {
      for (size_t b = 0; b < block.columns.pieces(kSide); ++b) {
        const Range rows = block.rows.piece(a, kSide);
        const Range columns = block.columns.piece(b, kSide);
        parent_->read({columns, rows}, square.data(), kSide);
        double* corner = out + a * kSide * stride + b * kSide;
        for (size_t i = 0; i < rows.size; ++i) {
          for (size_t j = 0; j < columns.size; ++j) corner[i * stride + j] = square[j * kSide + i];
        }
      }
    }
  }

 private:
  BlockReaderPtr parent_;
};

class SlicedReader final : public BlockReader {
 public:
  SlicedReader(BlockReaderPtr parent, Block kept)
      : BlockReader(kept.rows.size, kept.columns.size), parent_(std::move(parent)), kept_(kept) {}

  void read(Block block, double* out, size_t stride) const override {
    block.rows.begin += kept_.rows.begin;
    block.columns.begin += kept_.columns.begin;
    parent_->read(block, out, stride);
  }

 private:
  BlockReaderPtr parent_;
  Block kept_;
};

class PickedRows final : public BlockReader {
 public:
  PickedRows(BlockReaderPtr parent, std::vector<size_t> rows)
      : BlockReader(rows.size(), parent->columns()),
        parent_(std::move(parent)),
        picked_(std::move(rows)) {}

  void read(Block block, double* out, size_t stride) const override {
    for (size_t i = 0; i < block.rows.size; ++i) {
      parent_->read({{picked_[block.rows.begin + i], 1}, block.columns}, out + i * stride, stride);
    }
  }

 private:
  BlockReaderPtr parent_;
  std::vector<size_t> picked_;
};

class PickedColumns final : public BlockReader {
 public:
  PickedColumns(BlockReaderPtr parent, std::vector<size_t> columns)
      : BlockReader(parent->rows(), columns.size()),
        parent_(std::move(parent)),
        picked_(std::move(columns)) {}

  void read(Block block, double* out, size_t stride) const override {
    for (size_t j = 0; j < block.columns.size; ++j)
      parent_->read({block.rows, {picked_[block.columns.begin + j], 1}}, out + j, stride);
  }

 private:
  BlockReaderPtr parent_;
  std::vector<size_t> picked_;
};

}  // namespace

BlockReaderPtr borrow_matrix(const MatrixView& matrix) { return array_source(matrix, false); }
BlockReaderPtr copy_matrix(const MatrixView& matrix) { return array_source(matrix, true); }

BlockReaderPtr own_matrix(Matrix matrix) {
  struct Owner {
    Matrix matrix;
    BlockReaderPtr reader;
  };
  const auto owner = std::make_shared<Owner>(Owner{std::move(matrix), nullptr});
  owner->reader = borrow_matrix(owner->matrix.view());
  return {owner, owner->reader.get()};
}

BlockReaderPtr pick_rows(BlockReaderPtr reader, std::vector<size_t> rows) {
  return std::make_shared<PickedRows>(std::move(reader), std::move(rows));
}

BlockReaderPtr pick_columns(BlockReaderPtr reader, std::vector<size_t> columns) {
  return std::make_shared<PickedColumns>(std::move(reader), std::move(columns));
}

Matrix read_block(const BlockReader& reader, Block block, const Context& context) {
  Matrix matrix = Matrix::unfilled(block.rows.size, block.columns.size, context);
  // A few rows at a time stay in the cache while each reader on the way adjusts them.
  for (size_t piece = 0; piece < block.rows.pieces(kBlockRows); ++piece) {
    reader.read({block.rows.piece(piece, kBlockRows), block.columns},
                matrix.row(piece * kBlockRows).data(), matrix.columns());
  }
  return matrix;
}

Table read_table(const BlockReader& reader) {
  Table table{reader.rows(), reader.columns(),
              std::vector<double>(reader.rows() * reader.columns())};
  if (!table.values.empty())
    reader.read({{0, table.rows}, {0, table.columns}}, table.values.data(), table.columns);
  return table;
}

Matrix read_matrix(const BlockReader& reader, const Context& context) {
  return read_block(reader, {{0, reader.rows()}, {0, reader.columns()}}, context);
}

BlockReaderPtr transpose(BlockReaderPtr reader) {
  return std::make_shared<TransposedReader>(std::move(reader));
}

BlockReaderPtr slice(BlockReaderPtr reader, Block block) {
  return std::make_shared<SlicedReader>(std::move(reader), block);
}

}  // namespace similis
