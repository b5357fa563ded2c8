#include "rdm/products.hpp"

#include <cmath>

#include <similis/rdm.hpp>

#include "rdm/condensed.hpp"
#include "simd/dispatch.hpp"

namespace similis::rdm {
namespace {

constexpr size_t kBlockRdms = 48;
constexpr size_t kChunkEntries = 768;
constexpr size_t kChunkStride = kChunkEntries + 8;  // so that rows fall into different cache sets
constexpr size_t kSpanEntries = 32 * kChunkEntries;

/// The pair (i, j) at a position of the vector.
struct Cursor {
  Cursor(size_t position, size_t conditions) {
    for (; position >= conditions - 1 - i; ++i) position -= conditions - 1 - i;
    j = i + 1 + position;
  }
  size_t i = 0;
  size_t j;
};

/// All pairs of a few RDMs from each stack. Its sums are a table of dot products in 4 × 4 squares,
/// and then the moments of each RDM: its sum, its sum of squares and, if whitened, its row sums.
class BlockSums {
 public:
  BlockSums(std::array<const BlockReader*, 2> stacks, Block block, InnerProduct product)
      : stacks_(stacks),
        rdms_{block.rows, block.columns},
        product_(product),
        entries_(stacks[0]->columns()),
        conditions_(product.whitened ? count_conditions(entries_) : 0),
        across_(block.columns.pieces(4)),
        table_size_(16 * block.rows.pieces(4) * across_) {
    // Measuring from the first entry keeps the digits that subtracting the mean later would lose.
    for (size_t side = 0; side < 2 && product.centred; ++side) {
      stacks[side]->read({rdms_[side], {0, 1}}, origins_[side].data(), 1);
    }
  }

  [[nodiscard]] size_t size() const { return moments(1, rdms_[1].size); }
  [[nodiscard]] size_t scratch_size() const { return (rdms_[1].size + 4) * kChunkStride; }

  void add_chunk(Range chunk, double* scratch, double* sums) const {
    double* right = scratch + 4 * kChunkStride;
    load(1, {0, rdms_[1].size}, chunk, right, sums);
    const auto four = [](const double* rows, size_t count) {
      const auto row = [&](size_t i) { return rows + std::min(i, count - 1) * kChunkStride; };
      return std::array{row(0), row(1), row(2), row(3)};
    };
    const Range left{0, rdms_[0].size};
    for (size_t a = 0; a < left.pieces(4); ++a) {
      load(0, left.piece(a, 4), chunk, scratch, sums);
      for (size_t b = 0; b < across_; ++b) {
        simd::typed<double>().dots_4x4(
            four(scratch, left.piece(a, 4).size).data(),
            four(right + 4 * b * kChunkStride, rdms_[1].size - 4 * b).data(), chunk.size,
            sums + 16 * (a * across_ + b));
      }
    }
  }

  void finish(const double* sums, Products& products) const {
    for (size_t i = 0; i < rdms_[0].size; ++i) {
      for (size_t j = 0; j < rdms_[1].size; ++j) {
        const double dot = sums[16 * (i / 4 * across_ + j / 4) + 4 * (i % 4) + j % 4];
        products.pairs[(rdms_[0].begin + i) * stacks_[1]->rows() + rdms_[1].begin + j] =
            corrected(dot, sums + moments(0, i), sums + moments(1, j));
      }
    }
    for (size_t side = 0; side < 2; ++side) {
      for (size_t i = 0; i < rdms_[side].size && rdms_[1 - side].begin == 0; ++i) {
        const double* own = sums + moments(side, i);
        products.selves[side][rdms_[side].begin + i] = corrected(own[1], own, own);
      }
    }
  }

 private:
  [[nodiscard]] size_t moments(size_t side, size_t rdm) const {
    return table_size_ + (side * rdms_[0].size + rdm) * (2 + conditions_);
  }

  void load(size_t side, Range rdms, Range chunk, double* rows, double* sums) const {
    const Cursor start(product_.whitened ? chunk.begin : 0, std::max<size_t>(conditions_, 2));
    for (size_t i = rdms.begin; i < rdms.end(); ++i, rows += kChunkStride) {
      double* own = sums + moments(side, i);
      stacks_[side]->read({{rdms_[side].begin + i, 1}, chunk}, rows, kChunkStride);
      simd::loops().shift_and_add_moments(rows, chunk.size, origins_[side][i], own);
      if (product_.whitened)
        simd::loops().add_pair_sums(rows, chunk.size, start.i, start.j, conditions_, own + 2);
    }
  }

  [[nodiscard]] double corrected(double dot, const double* x, const double* y) const {
    const double means = product_.centred ? x[0] * y[0] / real(entries_) : 0;
    if (!product_.whitened) return dot - means;
    const double n = real(conditions_);
    return dot -
           (simd::typed<double>().dot(x + 2, y + 2, conditions_) - 2 * x[0] * y[0] / n + means) / n;
  }

  std::array<const BlockReader*, 2> stacks_;
  std::array<Range, 2> rdms_;
  InnerProduct product_;
  size_t entries_;
  size_t conditions_;
  size_t across_;
  size_t table_size_;
  std::array<std::array<double, kBlockRdms>, 2> origins_{};
};

void multiply_block(const BlockSums& block, size_t entries, Products& products,
                    const Context& outer) {
  const Range all{0, entries};
  const Context context = outer.with_scratch(real(block.scratch_size() * sizeof(double)));
  Scratch<double> scratch(context, block.scratch_size());
  Buffer<double> totals(context.budget(), block.size(), 0.0);
  context.reduce<double>(
      all.pieces(kSpanEntries), block.size(),
      [&](size_t index, double* sums, size_t slot) {
        const Range span = all.piece(index, kSpanEntries);
        std::fill_n(sums, block.size(), 0.0);
        for (size_t chunk = 0; chunk < span.pieces(kChunkEntries); ++chunk) {
          block.add_chunk(span.piece(chunk, kChunkEntries), scratch[slot], sums);
        }
        context.advance(real(span.size) / real(entries));
      },
      [&](size_t, const double* sums) {
        simd::typed<double>().accumulate(sums, block.size(), totals.data());
      });
  block.finish(totals.data(), products);
}

}  // namespace

bool Products::is_regular() const {
  const auto in_range = [](double square) { return square > 1e-200 && square < 1e200; };
  return std::ranges::all_of(selves[0], in_range) && std::ranges::all_of(selves[1], in_range);
}

void Products::normalise() {
  double* pair = pairs.data();
  for (const double x : selves[0]) {
    for (const double y : selves[1]) {
      *pair = x > 0 && y > 0 ? std::clamp(*pair / (std::sqrt(x) * std::sqrt(y)), -1.0, 1.0) : 0;
      ++pair;
    }
  }
}

Products multiply_stacks(const BlockReader& first, const BlockReader& second, InnerProduct product,
                         const Context& context) {
  const Range rows{0, first.rows()};
  const Range columns{0, second.rows()};
  Products products{std::vector<double>(rows.size * columns.size),
                    {std::vector<double>(rows.size), std::vector<double>(columns.size)}};
  const size_t across = columns.pieces(kBlockRdms);
  const size_t blocks = rows.pieces(kBlockRdms) * across;
  const Context each = context.split(blocks);
  context.for_each(blocks, [&](size_t index, size_t) {
    const Block block{rows.piece(index / across, kBlockRdms),
                      columns.piece(index % across, kBlockRdms)};
    multiply_block({{&first, &second}, block, product}, first.columns(), products, each);
  });
  return products;
}

}  // namespace similis::rdm
