#include "representation/validation.hpp"

#include <cmath>

#include "representation/column_summary.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

constexpr double kLargestEntry = 1e290;

// Relative to the largest entry: room for a matrix that was computed in float32.
constexpr double kSymmetryTolerance = 1e-5;

Fault find_bad_entry(const CachedMatrix& input, const Context& context) {
  const Range all_columns{0, input.columns()};
  std::array<double, kBlockColumns> values{};
  for (size_t i = 0; i < input.rows(); ++i) {
    context.checkpoint();
    for (size_t piece = 0; piece < all_columns.pieces(kBlockColumns); ++piece) {
      const Range columns = all_columns.piece(piece, kBlockColumns);
      input.reader()->read({{i, 1}, columns}, values.data(), kBlockColumns);
      for (size_t j = 0; j < columns.size; ++j) {
        if (std::abs(values[j]) <= kLargestEntry) continue;
        return {
            concat(
                "holds ", std::isnan(values[j]) ? "NaN" : spell_number(values[j]), " at row ", i,
                ", column ", columns.begin + j, "; every entry must be finite",
                std::isnan(values[j]) ? ", and none missing or masked" : "",
                std::isfinite(values[j]) ? concat(" and at most ", kLargestEntry, " in size") : ""),
            std::isnan(values[j]) ? ErrorKind::missing_values : ErrorKind::other};
      }
    }
  }
  return {};
}

std::string find_asymmetry(const CachedMatrix& input, double tolerance, const Context& context) {
  constexpr size_t kSide = 48;
  const Range all{0, input.rows()};
  std::array<double, kSide * kSide> upper{};
  std::array<double, kSide * kSide> lower{};
  for (size_t a = 0; a < all.pieces(kSide); ++a) {
    context.checkpoint();
    for (size_t b = a; b < all.pieces(kSide); ++b) {
      const Range rows = all.piece(a, kSide);
      const Range columns = all.piece(b, kSide);
      input.reader()->read({rows, columns}, upper.data(), kSide);
      input.reader()->read({columns, rows}, lower.data(), kSide);
      for (size_t i = 0; i < rows.size; ++i) {
        if (a == b && input.kind() == Kind::rdm && std::abs(upper[i * kSide + i]) > tolerance) {
          return concat("is an RDM, so its diagonal must be 0, but entry ", rows.begin + i, " is ",
                        upper[i * kSide + i], "; similarities are a kernel, not an RDM");
        }
        for (size_t j = 0; j < columns.size; ++j) {
          if (std::abs(upper[i * kSide + j] - lower[j * kSide + i]) <= tolerance) continue;
          return concat("must be symmetric, but holds ", upper[i * kSide + j], " at row ",
                        rows.begin + i, ", column ", columns.begin + j, " and ",
                        lower[j * kSide + i], " opposite");
        }
      }
    }
  }
  return {};
}

}  // namespace

Fault FindFault::compute(const CachedMatrix& input, const Context& context) {
  const auto shape = [&] { return concat(input.rows(), " × ", input.columns()); };
  if (input.rows() == 0 || input.columns() == 0)
    return {concat("is empty: its shape is ", shape())};
  const bool precomputed = input.kind() != Kind::features;
  if (precomputed && input.rows() != input.columns()) {
    return {concat("is precomputed, so it must be square, but its shape is ", shape())};
  }
  const double magnitude = input.get(SummariseColumns{}, context)->magnitude;
  Fault fault = magnitude <= kLargestEntry ? Fault{} : find_bad_entry(input, context);
  if (fault.empty() && precomputed)
    fault.text = find_asymmetry(input, kSymmetryTolerance * magnitude, context);
  return fault;
}

}  // namespace similis
