// Compiled once for each instruction set, with SIMILIS_LOOPS and SIMILIS_LEVEL naming the result.
#include "simd/isa/entries.hpp"
#include "simd/isa/graphs.hpp"
#include "simd/isa/inversions.hpp"
#include "simd/isa/products.hpp"
#include "simd/isa/reflections.hpp"
#include "simd/isa/rows.hpp"
#include "simd/isa/small_products.hpp"
#include "simd/isa/sums.hpp"

namespace similis::simd {
namespace {

template <class T>
constexpr TypedLoops<T> kTypedLoops = {
    .widen = widen<T>,
    .accumulate = accumulate<T>,
    .interleave = interleave<T>,
    .deal_columns = deal_columns<T>,
    .dot_products = multiply_panels<T, false>,
    .max_products = multiply_panels<T, true>,
    .squared_distances = squared_distances<T>,
    .map_entries = map_entries<T>,
    .find_reaching = find_reaching<T>,
    .sift = sift<T>,
    .interleave_rows = interleave_rows<T>,
    .gather_lines = gather_lines<T>,
    .gather = gather<T>,
    .dot = dot<T>,
    .dot_gathered = dot_gathered<T>,
    .dots_4x4 = dots_4x4<T>,
};

}  // namespace

constinit const Loops SIMILIS_LOOPS = {
    .name = SIMILIS_LEVEL,
    .float32 = kTypedLoops<float>,
    .float64 = kTypedLoops<double>,
    .summarise_columns = summarise_columns,
    .centre_columns = centre_columns,
    .add_squared_norms = add_squared_norms,
    .sum = sum,
    .sum_squares = sum_squares,
    .squared_difference = squared_difference,
    .bounds = bounds,
    .add_scaled = add_scaled,
    .add_projections = add_projections,
    .tridiagonal_pass = tridiagonal_pass,
    .bidiagonal_pass = bidiagonal_pass,
    .largest_difference = largest_difference,
    .relax = relax,
    .sparse_step = sparse_step,
    .shift_and_add_moments = shift_and_add_moments,
    .add_pair_sums = add_pair_sums,
    .multiply_small = multiply_small,
    .count_digit_inversions = count_digit_inversions,
    .count_inversions = count_inversions,
};

}  // namespace similis::simd
