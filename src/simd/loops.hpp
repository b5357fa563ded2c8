// The hot loops, as tables of function pointers: one table for each instruction set.
//
// The files behind a table see only pointers and sizes. If they instantiated an inline function or
// a standard template, the linker could hand its AVX-512 copy to every other caller.
#pragma once

#include <cstddef>
#include <cstdint>

namespace similis::simd {

using std::size_t;

/// Rows are packed in panels of this many. A panel holds one cache line for each feature.
template <class T>
inline constexpr size_t kPanelRows = 64 / sizeof(T);

/// Tiles whose side is a multiple of this run at full speed. Any tile is padded to whole panels.
inline constexpr size_t kTileUnit = 48;

/// Rows of contiguous entries, `stride` entries apart.
struct Extent {
  size_t rows;
  size_t columns;
  size_t stride;
};

/// The used part of an aligned tile. With `upper`, only the entries above its diagonal count.
struct TileShape {
  size_t rows;
  size_t columns;
  size_t stride;
  bool upper;
};

/// Two runs of packed panels, `depth` features deep.
template <class T>
struct Panels {
  const T* rows;
  const T* columns;
  size_t depth;
};

enum class Curve { identity, exp, expm1 };

/// x ↦ curve(slope · ((root ? √x : x) − origin)) − offset
struct EntryMap {
  bool root = false;
  double origin = 0;
  double slope = 1;
  Curve curve = Curve::identity;
  double offset = 0;
};

struct Bounds {
  double least;
  double greatest;
};

/// How the entries of a tile lie about an interval.
struct Sifted {
  size_t zeros;
  size_t below;
  size_t inside;
  double least_above;  ///< ∞ if there is none
};

/// Inversions are counted in digits of this many bits, and among at most 2 to that power at once.
inline constexpr unsigned kInversionBits = 7;
inline constexpr size_t kLongestPermutation = size_t{1} << 20U;

/// A sparse matrix: row i has the entries from starts[i] up to starts[i + 1].
struct SparseRows {
  const size_t* starts;
  const std::uint32_t* columns;
  const double* values;
  size_t rows;
};

/// How many vectors a sparse product takes at once, interleaved.
inline constexpr size_t kSparseVectors = 16;

/// The columns of an assignment during a search for the cheapest path to a free one.
struct Frontier {
  const double* prices;  ///< ∞ for a column that is already reached
  const double* ranks;   ///< of equally near columns, the one of least rank is taken
  double* distances;
  double* sources;  ///< the row that each distance comes from
  size_t size;
};

/// weight · ab + kept · base. All but `a` are densely stored, and `base` may be null.
struct SmallProduct {
  const double* a;
  size_t a_row_stride;
  size_t a_column_stride;
  const double* b;
  size_t rows;
  size_t depth;
  size_t columns;
  double weight;
  const double* base;
  double kept;
};

/// axᵀ + byᵀ, which a pass takes from its matrix before it reads it.
template <class T>
struct RankTwo {
  const T* a;
  const T* x;
  const T* b;
  const T* y;
};

template <class T>
struct TypedLoops {
  void (*widen)(const T* in, std::ptrdiff_t in_stride, Extent extent, double* out);
  void (*accumulate)(const T* in, size_t size, double* sums);
  /// Packs at most kPanelRows rows into a panel, with zeros for those that are missing.
  void (*interleave)(const double* in, Extent extent, T* panel);
  /// Packs columns as `interleave` packs rows, into as many panels of `depth` as they need.
  void (*deal_columns)(const double* in, Extent extent, T* panels, size_t depth);

  /// Dot products of rows with rows, added to the tile if `resume`. Every entry is summed in the
  /// same order, so equal rows give equal entries wherever they are.
  void (*dot_products)(Panels<T> panels, TileShape shape, bool resume, T* tile);
  /// As `dot_products`, with a maximum in place of the sum.
  void (*max_products)(Panels<T> panels, TileShape shape, bool resume, T* tile);

  /// Turns dot products into squared distances. One below `doubt` times the sum of the two squared
  /// norms has lost too many digits: it becomes −1, and the result says if there is any.
  bool (*squared_distances)(T* tile, TileShape shape, const T* row_norms, const T* column_norms,
                            T doubt);
  /// Maps a tile, with zeros for the entries that do not count, and writes its margins.
  void (*map_entries)(const T* in, TileShape shape, EntryMap map, T* out, double* row_sums,
                      double* column_sums);

  /// Lists the entries that count and, times `sign`, reach the floor of their row or that of their
  /// column, each as 65536 · row + column. Returns how many; `found` needs room for one more.
  size_t (*find_reaching)(const T* tile, TileShape shape, T sign, const T* row_floors,
                          const T* column_floors, std::uint32_t* found);
  /// Sets the entries that count against the finite interval [low, high], and lists those inside
  /// it. The list may overwrite the tile.
  Sifted (*sift)(const T* tile, TileShape shape, T low, T high, T* inside);

  /// Packs kPanelRows rows into a panel. `size` is a whole number of panels.
  void (*interleave_rows)(const T* const* rows, size_t size, T* panel);
  /// Line i of `out` becomes line positions[i] of the panel.
  void (*gather_lines)(const T* panel, const std::uint32_t* positions, size_t size, T* out);
  /// out[i] = values[positions[i]]
  void (*gather)(const T* values, const std::uint32_t* positions, size_t size, T* out);

  double (*dot)(const T* a, const T* b, size_t size);
  /// The dot product of `a` with what `gather_lines` would give.
  double (*dot_gathered)(const T* a, const T* panel, const std::uint32_t* positions, size_t size);
  /// Adds the dot product of a[i] and b[j] to sums[4i + j], for i and j below 4.
  void (*dots_4x4)(const T* const* a, const T* const* b, size_t size, double* sums);
};

struct Loops {
  const char* name;
  TypedLoops<float> float32;
  TypedLoops<double> float64;

  /// Adds x − first to each column's sum, and raises its spread to |x − first|.
  void (*summarise_columns)(const double* in, Extent extent, const double* first, double* sums,
                            double* spreads);
  /// x ↦ ((x − first) − mean) · scale, in two steps so that a constant column becomes exactly 0.
  void (*centre_columns)(double* values, Extent extent, const double* first, const double* means,
                         double scale);
  /// Adds the squared length of each row to `norms`.
  void (*add_squared_norms)(const double* values, Extent extent, double* norms);
  double (*sum)(const double* values, size_t size);
  /// The sum of the squares of the entries that count.
  double (*sum_squares)(const double* tile, TileShape shape);
  /// ‖(a − weight · b) · scale‖²
  double (*squared_difference)(const double* a, const double* b, double weight, double scale,
                               size_t size);
  /// The least and the greatest of one or more numbers.
  Bounds (*bounds)(const double* values, size_t size);

  /// sums += weight · values
  void (*add_scaled)(const double* values, double weight, size_t size, double* sums);
  /// sums += AᵀA · direction
  void (*add_projections)(const double* a, Extent extent, const double* direction, double* sums);
  /// product = Av, from the lower triangle of a symmetric A and its whole diagonal blocks of
  /// kPanelRows. All is padded to whole blocks, the vectors with zeros.
  void (*tridiagonal_pass)(double* matrix, Extent extent, RankTwo<double> update, const double* v,
                           double* product);
  /// dots = Av, and sums += Aᵀ(A's last column − dots). Rows come in fours and columns in whole
  /// panels; the further rows, and the further entries of the vectors, are zeros.
  void (*bidiagonal_pass)(float* matrix, Extent extent, RankTwo<float> update, const float* v,
                          float* dots, float* sums);
  /// The largest a[i] − b[i]; `size` is at least 1.
  double (*largest_difference)(const double* a, const double* b, size_t size);
  /// Lowers each distance to base + price − gain where that is less, with `row` as its source.
  /// Returns the rank of the nearest column.
  double (*relax)(Frontier frontier, const double* gains, double base, double row);
  /// other = weight · S · current − other
  void (*sparse_step)(SparseRows s, double weight, const double* current, double* other);

  /// Subtracts `shift` in place, and adds the sum and the sum of squares to moments[0] and [1].
  void (*shift_and_add_moments)(double* values, size_t size, double shift, double* moments);
  /// Adds each entry of an RDM, from that of the pair (i, j) on, to the sums of both its
  /// conditions.
  void (*add_pair_sums)(const double* entries, size_t size, size_t i, size_t j, size_t conditions,
                        double* sums);

  /// `out` may overlap no operand.
  void (*multiply_small)(SmallProduct product, double* out);
  /// The pairs whose earlier value has the greater digit: the kInversionBits bits from `shift` up.
  size_t (*count_digit_inversions)(const std::uint32_t* values, size_t size, unsigned shift);
  /// The pairs whose earlier value is greater, among at most kLongestPermutation values whose low
  /// bits are a permutation and whose others are equal. The scratch is as long as the values.
  std::uint64_t (*count_inversions)(const std::uint32_t* values, size_t size,
                                    std::uint32_t* scratch);
};

extern const Loops kBaselineLoops;
extern const Loops kAvx2Loops;
extern const Loops kAvx512Loops;
extern const Loops kNeonLoops;

}  // namespace similis::simd
