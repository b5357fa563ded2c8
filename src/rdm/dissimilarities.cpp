#include "rdm/dissimilarities.hpp"

#include <cmath>
#include <utility>

#include "rdm/condensed.hpp"
#include "representation/prep.hpp"
#include "representation/row_rounding.hpp"
#include "representation/tile_reader.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

Dissimilarities precomputed_entries(const CachedMatrix& input, const Context& context) {
  const size_t n = input.rows();
  const double scale = ScaledReader(input, Origin::zero, context).scale();
  Dissimilarities rdm{{context.budget(), count_pairs(n)}, 1 / scale};
  for (size_t i = 0; i + 1 < n; ++i) {
    input.reader()->read({{i, 1}, {i + 1, n - i - 1}}, &rdm.entries[pair_position(i, i + 1, n)], n);
  }
  for (double& entry : rdm.entries) entry *= scale;
  return rdm;
}

double spread_of(const Matrix& matrix, const Context& context) {
  return input_over(matrix.view()).get(SummariseColumns{}, context)->spread;
}

/// Centring a constant RDM would leave only its rounding to be scored.
void level_if_constant(Dissimilarities& rdm) {
  if (rdm.entries.size() == 0) return;
  const double first = rdm.entries[0];
  if (std::ranges::all_of(rdm.entries,
                          [&](double entry) { return rdm.rounding.ties(first, entry); }))
    std::ranges::fill(rdm.entries, first);
}

}  // namespace

Dissimilarities squared_distances(const CachedMatrix& input, const Context& context) {
  if (input.kind() == Kind::rdm) return precomputed_entries(input, context);
  const size_t n = input.rows();
  Dissimilarities rdm{{context.budget(), count_pairs(n)}};
  const CachedMatrix transient = input.over(input.reader());  // only the RDM is worth caching
  const Storage storage = Gram<double>::storage_for_one_pass(input, context);
  const Gram<double> gram(transient, {Origin::first_row}, storage, context.step(0));
  rdm.unit = 1 / gram.scale() / gram.scale();
  rdm.rounding = distance_rounding(input, gram.diagonal(), context);
  const Tiling tiling(n, kTileSide);
  const Context pass = context.with_scratch(TileReader<double>::bytes_per_thread(gram, tiling));
  TileReader<double> reader(gram, tiling, true, pass);
  pass.for_each(tiling.count(), [&](size_t index, size_t slot) {
    const Tile tile = tiling[index];
    for_each_entry(tile, reader.read(tile, slot), [&](size_t i, size_t j, double value) {
      rdm.entries[pair_position(i, j, n)] = value;
    });
    pass.advance(1 / real(tiling.count()));
  });
  level_if_constant(rdm);
  return rdm;
}

UnitRows unit_rows(const CachedMatrixPtr& input, bool centred, const Context& context) {
  UnitRows unit{
      apply_prep(centred ? apply_prep(input, "center_rows", context) : input, "unit_rows", context),
      {}};
  const auto norms = unit.rows->get(SquaredRowNorms{Origin::zero}, context);
  for (size_t i = 0; i < norms->size(); ++i) {
    if ((*norms)[i] == 0) unit.flat.push_back(i);
  }
  if (centred) {
    const auto summary = input->get(SummariseColumns{}, context);
    if (summary->spread > 0)
      unit.offset = std::min(summary->magnitude / summary->spread, 1 / kLastDigit);
  }
  return unit;
}

Dissimilarities cosine_distances(const UnitRows& unit, const Context& context) {
  constexpr double kRounding = 1e-28;  // parallel rows need not be scaled to the very same bits
  Dissimilarities rdm = squared_distances(*unit.rows, context);
  const double factor = std::exchange(rdm.unit, 1) / 2;
  rdm.rounding = rdm.rounding.times(factor);
  rdm.rounding.per_root *= unit.offset;
  for (double& entry : rdm.entries)
    entry = entry * factor < kRounding ? 0 : std::min(entry * factor, 2.0);
  const size_t n = unit.rows->rows();
  for (const size_t i : unit.flat) {
    for (size_t j = 0; j < n; ++j) {
      if (j != i) rdm.entries[pair_position(std::min(i, j), std::max(i, j), n)] = kNaN;
    }
  }
  return rdm;
}

Rounding rounding_as_term(std::span<const double> entries, const Rounding& rounding) {
  double least = kInfinity;
  for (const double entry : entries) least = entry > 0 ? std::min(least, entry) : least;
  return {.absolute = least < kInfinity ? std::min(rounding.at(least), rounding.cancelled) : 0,
          .cancelled = 4 * rounding.cancelled};
}

Rounding add_difference_products(const Matrix& a, const Matrix& b, double weight,
                                 std::span<double> entries, const Context& context) {
  // a·b = (‖a + b‖² − ‖a − b‖²)/4, which is accurate once a and b have the same size.
  const double a_scale = unit_scale(spread_of(a, context));
  const double b_scale = unit_scale(spread_of(b, context));
  Rounding rounding;
  for (const double sign : {1.0, -1.0}) {
    const Matrix mixed = Matrix::of(a.rows(), a.columns(), context, [&](size_t i, size_t j) {
      return (a(i, j) - a(0, j)) * a_scale + sign * (b(i, j) - b(0, j)) * b_scale;
    });
    const Dissimilarities part = squared_distances(input_over(mixed.view()), context.step(0.5));
    const double factor = sign * weight * part.unit / 4 / a_scale / b_scale;
    for (size_t k = 0; k < entries.size(); ++k) entries[k] += factor * part.entries[k];
    rounding += rounding_as_term(part.entries, part.rounding).times(std::abs(factor));
  }
  return rounding;
}

Matrix poisson_rates(const Matrix& counts, PoissonPrior prior, bool logarithm,
                     const Context& context) {
  return Matrix::of(counts.rows(), counts.columns(), context, [&](size_t i, size_t j) {
    const double rate = prior.rate(counts(i, j));
    if (rate <= 0) {
      throw Undefined(concat("Poisson rates must be positive, but ", counts(i, j), " in column ", j,
                             " gives ", rate));
    }
    return logarithm ? std::log(rate) : rate;
  });
}

Matrix poisson_changes(const Matrix& counts, PoissonPrior prior, bool logarithm,
                       const Context& context) {
  const Matrix rates = poisson_rates(counts, prior, false, context);
  return Matrix::of(counts.rows(), counts.columns(), context, [&](size_t i, size_t j) {
    const double change = (counts(i, j) - counts(0, j)) / (1 + prior.weight);
    if (!logarithm) return change;
    if (std::abs(change) < rates(0, j) / 64) return std::log1p(change / rates(0, j));
    const double ratio = rates(i, j) / rates(0, j);
    return std::isnormal(ratio) ? std::log(ratio) : std::log(rates(i, j)) - std::log(rates(0, j));
  });
}

}  // namespace similis::rdm
