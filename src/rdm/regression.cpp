#include "rdm/regression.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "linalg/svd.hpp"
#include "rdm/condensed.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

/// Centres the values and brings them to unit length. Returns their centred length, or 0 if they
/// are constant up to rounding, in which case they become 0.
double standardise_entries(std::span<double> values) {
  if (values.empty()) return 0;
  const auto [least, greatest] = simd::loops().bounds(values.data(), values.size());
  const double size = std::max(-least, greatest);
  if (!(greatest - least > 16 * kEpsilon * size)) {
    std::ranges::fill(values, 0.0);
    return 0;
  }
  // A power of two keeps squares in range, and costs no digit.
  const double scale = std::ldexp(1.0, -std::max(std::ilogb(size), -1000));
  for (double& value : values) value = value * scale - least * scale;
  const double mean = sum_of(values) / real(values.size());
  for (double& value : values) value -= mean;
  const double length = std::sqrt(squared_norm(values));
  for (double& value : values) value *= 1 / length;
  return length / scale;
}

std::vector<double> standardise_models(Matrix& models, const Context& context) {
  std::vector<double> lengths(models.rows());
  context.for_each(lengths.size(),
                   [&](size_t k, size_t) { lengths[k] = standardise_entries(models.row(k)); });
  return lengths;
}

/// Gram–Schmidt with pivoting, on rows of length 1 or 0. Returns the rank: that many leading rows
/// become an orthonormal basis. `coordinates`, if given, receives each row's along that basis.
size_t orthonormalise_rows(Matrix& rows, Matrix* coordinates, const Context& context) {
  std::vector<size_t> origins(rows.rows());
  for (size_t k = 0; k < origins.size(); ++k) origins[k] = k;
  for (size_t rank = 0; rank < rows.rows(); ++rank) {
    context.checkpoint();
    size_t pivot = rank;
    double length = 0;
    for (size_t k = rank; k < rows.rows(); ++k) {
      const double candidate = std::sqrt(squared_norm(rows.row(k)));
      if (candidate > length) std::tie(pivot, length) = std::pair(k, candidate);
    }
    if (length < Regression::kLeastResidual) return rank;
    const std::span<double> next = rows.row(rank);
    if (pivot != rank) std::ranges::swap_ranges(next, rows.row(pivot));
    std::swap(origins[rank], origins[pivot]);
    orthogonalise(next, rows, rank);
    length = std::sqrt(squared_norm(next));
    for (double& value : next) value *= 1 / length;
    if (coordinates != nullptr) (*coordinates)(origins[rank], rank) = length;
    for (size_t k = rank + 1; k < rows.rows(); ++k) {
      const double along = dot(next, rows.row(k));
      add_scaled(next, -along, rows.row(k));
      if (coordinates != nullptr) (*coordinates)(origins[k], rank) = along;
    }
  }
  return rows.rows();
}

/// An orthonormal basis of the rows for which is_chosen(row) holds.
template <class Predicate>
Matrix basis_of_rows(const Matrix& rows, const Predicate& is_chosen, const Context& context) {
  Matrix chosen = Matrix::of(rows.rows(), rows.columns(), context,
                             [&](size_t k, size_t j) { return is_chosen(k) ? rows(k, j) : 0.0; });
  const size_t rank = orthonormalise_rows(chosen, nullptr, context);
  return Matrix::of(rank, rows.columns(), context, chosen);
}

}  // namespace

void replace_by_ranks(std::span<double> values, Sorter& sorter) {
  // The sorter has read all of a group of ties before it visits any of them.
  sorter.rank(values, [&](size_t index, size_t, Range group) {
    values[index] = real(group.begin) + real(group.size + 1) / 2;
  });
}

double Fit::r2() const { return is_defined() ? std::min(squared_norm(coordinates), 1.0) : kNaN; }

Regression::Regression(Matrix models, const Context& context)
    : lengths_(standardise_models(models, context)),
      basis_(std::move(models)),
      residual_lengths_(lengths_.size()) {
  const size_t count = lengths_.size();
  Matrix triangle(count, count, context);
  rank_ = orthonormalise_rows(basis_, &triangle, context);
  coordinates_ = Matrix::of(count, rank_, context, triangle);
  residuals_ = coordinates_.copy(context);
  context.for_each(count, [&](size_t model, size_t) {
    const Matrix others = basis_of_rows(
        coordinates_, [&](size_t k) { return k != model; }, context);
    const std::span<double> residual = residuals_.row(model);
    orthogonalise(residual, others, others.rows());
    const double length = std::sqrt(squared_norm(residual));
    if (length < kLeastResidual) return;
    residual_lengths_[model] = length;
    for (double& value : residual) value /= length;
  });
}

Fit Regression::fit(std::span<double> data) const {
  Fit fit{standardise_entries(data), 0, std::vector<double>(rank_)};
  for (size_t k = 0; k < rank_; ++k) {
    fit.coordinates[k] = dot(basis_.row(k), data);
    add_scaled(basis_.row(k), -fit.coordinates[k], data);
  }
  fit.unexplained = squared_norm(data);
  return fit;
}

Fit Regression::fit_reordered(size_t model, std::span<double> data,
                              std::span<const std::uint32_t> order, const Context& context) const {
  Fit drawn = fit(data);
  if (!drawn.is_defined() || !is_distinct(model)) return drawn;
  const std::span<const double> own = residuals_.row(model);
  const double along = dot(own, drawn.coordinates);
  const double rest = std::sqrt(drawn.unexplained + along * along);
  if (rest < kLeastResidual) return drawn;
  for (size_t k = 0; k < rank_; ++k) add_scaled(basis_.row(k), along * own[k], data);
  Buffer<double> reordered(context.budget(), data.size());
  reorder_conditions(data.data(), order, reordered.data());
  const double partial = effect(model, fit(reordered)).partial;
  if (std::isnan(partial)) return {};
  add_scaled(own, partial * rest - along, drawn.coordinates);
  drawn.unexplained = rest * rest * (1 - partial) * (1 + partial);
  return drawn;
}

Effect Regression::effect(size_t model, const Fit& fit) const {
  if (!fit.is_defined()) return {kNaN, kNaN, kNaN, kNaN, kNaN};
  if (!is_distinct(model)) return {kNaN, kNaN, kNaN, kNaN, 0};
  const double along = std::clamp(dot(residuals_.row(model), fit.coordinates), -1.0, 1.0);
  const double beyond_controls = std::sqrt(fit.unexplained + along * along);
  const double beta = along / residual_lengths_[model];
  return {.partial = beyond_controls < kLeastResidual ? kNaN : along / beyond_controls,
          .semipartial = along,
          .weight = beta * (fit.length / lengths_[model]),
          .beta = beta,
          .unique = along * along};
}

VariancePartition::VariancePartition(const Regression& regression, const Context& context) {
  if (regression.models() > kMostModels) {
    refuse("variance partitioning takes at most ", kMostModels,
           " models, controls included, since every set of them has a part, but got ",
           regression.models());
  }
  for (size_t set = 0; set < size_t{1} << regression.models(); ++set) {
    bases_.push_back(basis_of_rows(
        regression.coordinates_, [&](size_t k) { return ((set >> k) & 1U) != 0; }, context));
  }
}

std::vector<double> VariancePartition::parts(const Fit& fit) const {
  const size_t all = bases_.size() - 1;
  std::vector<double> parts(all + 1, kNaN);
  if (fit.is_defined()) {
    // What each set adds to the models outside it, and then the Möbius inversion of that.
    const double whole = fit.r2();
    parts[0] = 0;
    for (size_t set = 1; set <= all; ++set) {
      const Matrix& outside = bases_[all ^ set];
      parts[set] = whole;
      for (size_t k = 0; k < outside.rows(); ++k)
        parts[set] -= std::pow(dot(outside.row(k), fit.coordinates), 2);
    }
    for (size_t bit = 1; bit <= all; bit <<= 1U) {
      for (size_t set = 0; set <= all; ++set) {
        if ((set & bit) != 0) parts[set] -= parts[set ^ bit];
      }
    }
  }
  parts.erase(parts.begin());
  return parts;
}

}  // namespace similis::rdm
