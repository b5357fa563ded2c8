#include "representation/prep.hpp"

#include <cmath>

#include "algorithms/rounding.hpp"
#include "naming/suggestions.hpp"
#include "representation/scaled_reader.hpp"

namespace similis {
namespace {

enum class Axis { columns, rows };

/// x ↦ ((x − first) − mean) · factor, with one of each for every column or for every row.
struct Adjustment {
  Buffer<double> first;
  Buffer<double> means;
  Buffer<double> factors;
};

class AdjustedReader final : public BlockReader {
 public:
  AdjustedReader(BlockReaderPtr parent, Axis axis, Adjustment adjustment)
      : BlockReader(parent->rows(), parent->columns()),
        parent_(std::move(parent)),
        axis_(axis),
        adjustment_(std::move(adjustment)) {}

  void read(Block block, double* out, size_t stride) const override {
    parent_->read(block, out, stride);
    const double* first = adjustment_.first.data();
    const double* means = adjustment_.means.data();
    const double* factors = adjustment_.factors.data();
    const auto adjust = [=](double& x, size_t k) { x = ((x - first[k]) - means[k]) * factors[k]; };
    for (size_t i = 0; i < block.rows.size; ++i, out += stride) {
      if (axis_ == Axis::rows) {
        for (size_t j = 0; j < block.columns.size; ++j) adjust(out[j], block.rows.begin + i);
      } else {
        for (size_t j = 0; j < block.columns.size; ++j) adjust(out[j], block.columns.begin + j);
      }
    }
  }

 private:
  BlockReaderPtr parent_;
  Axis axis_;
  Adjustment adjustment_;
};

Adjustment no_adjustment(size_t size, const Context& context) {
  return {
      {context.budget(), size, 0.0}, {context.budget(), size, 0.0}, {context.budget(), size, 1.0}};
}

Adjustment centring(const CachedMatrix& input, const Context& context) {
  const auto summary = input.get(SummariseColumns{}, context);
  Adjustment adjustment = no_adjustment(input.columns(), context);
  std::copy(summary->first.begin(), summary->first.end(), adjustment.first.begin());
  std::copy(summary->means.begin(), summary->means.end(), adjustment.means.begin());
  return adjustment;
}

/// Brings every non-zero column to `length`.
Adjustment normalising(const CachedMatrix& input, double length, const Context& context) {
  const auto summary = input.get(SummariseColumns{}, context);
  Adjustment adjustment = no_adjustment(input.columns(), context);
  Buffer<double>& factors = adjustment.factors;
  for (size_t j = 0; j < factors.size(); ++j) {
    factors[j] = unit_scale(std::abs(summary->first[j]) + summary->spreads[j]);
  }
  Buffer<double> squares(context.budget(), factors.size(), 0.0);
  fold_columns<1>(
      *input.reader(), context,
      [&](Block block, const double* values, double* sums) {
        for (size_t i = 0; i < block.rows.size; ++i) {
          for (size_t j = 0; j < block.columns.size; ++j) {
            const double x = values[i * kBlockColumns + j] * factors[block.columns.begin + j];
            sums[j] += x * x;
          }
        }
      },
      [&](Range columns, const double* sums) {
        simd::typed<double>().accumulate(sums, columns.size, &squares[columns.begin]);
      });
  for (size_t j = 0; j < factors.size(); ++j) {
    // A column of subnormal numbers would need a factor beyond the range of float64.
    const double factor = factors[j] * (length / std::sqrt(squares[j]));
    factors[j] = std::isfinite(factor) ? factor : 0;
  }
  return adjustment;
}

BlockReaderPtr adjusted(const CachedMatrix& input, Axis axis, Adjustment adjustment) {
  return std::make_shared<AdjustedReader>(input.reader(), axis, std::move(adjustment));
}

CachedMatrix transposed(const CachedMatrix& input) { return input.over(transpose(input.reader())); }

BlockReaderPtr center(const CachedMatrix& input, const Context& context) {
  return adjusted(input, Axis::columns, centring(input, context));
}

BlockReaderPtr center_rows(const CachedMatrix& input, const Context& context) {
  return adjusted(input, Axis::rows, centring(transposed(input), context));
}

BlockReaderPtr zscore(const CachedMatrix& input, const Context& context) {
  const CachedMatrix centred = input.over(center(input, context));
  return adjusted(centred, Axis::columns,
                  normalising(centred, std::sqrt(real(input.rows())), context));
}

BlockReaderPtr unit_rows(const CachedMatrix& input, const Context& context) {
  return adjusted(input, Axis::rows, normalising(transposed(input), 1, context));
}

BlockReaderPtr unit_columns(const CachedMatrix& input, const Context& context) {
  return adjusted(input, Axis::columns, normalising(input, 1, context));
}

BlockReaderPtr unit_norm(const CachedMatrix& input, const Context& context) {
  const auto norms = input.get(SquaredRowNorms{Origin::zero}, context);
  const double factor = ScaledReader(input, Origin::zero, context).scale() /
                        std::sqrt(simd::loops().sum(norms->data(), norms->size()));
  Adjustment adjustment = no_adjustment(input.columns(), context);
  std::fill(adjustment.factors.begin(), adjustment.factors.end(),
            std::isfinite(factor) ? factor : 0);
  return adjusted(input, Axis::columns, std::move(adjustment));
}

struct PrepStep {
  const char* name;
  const char* meaning;
  BlockReaderPtr (*apply)(const CachedMatrix&, const Context&);
  unsigned removes;  ///< changes to its input that do not reach its output
  unsigned passes;   ///< changes that reach its output as changes of the same kind
};

constexpr unsigned kAnyScales = kScale | kColumnScales;

constexpr std::array<PrepStep, 7> kSteps = {{
    {"center", "subtract from each column its mean", center, kTranslation,
     kOrthogonalMaps | kAnyScales},
    {"center_rows", "subtract from each row its mean", center_rows, 0,
     kTranslation | kScale | kColumnOrder},
    {"zscore", "give each column mean 0 and variance 1; the variance divides by n", zscore,
     kTranslation | kAnyScales, kColumnOrder},
    {"unit_rows", "scale each row to length 1; a zero row stays zero", unit_rows, kScale,
     kOrthogonalMaps},
    {"unit_columns", "scale each column to length 1; a zero column stays zero", unit_columns,
     kAnyScales, kColumnOrder},
    {"unit_norm", "scale the whole matrix so that its squared entries sum to 1", unit_norm, kScale,
     kOrthogonalMaps | kColumnScales},
    {"transpose", "columns become the samples",
     [](const CachedMatrix& input, const Context&) { return transpose(input.reader()); }, 0,
     kScale},
}};

struct ApplyStep {
  size_t step;
  [[nodiscard]] CachedMatrix compute(const CachedMatrix& input, const Context& context) const {
    CachedMatrix output = input.over(kSteps.at(step).apply(input, context));
    if (kSteps.at(step).apply != unit_rows) return output;
    // If all rows were parallel, only rounding parts them now, and measures would score that.
    const auto summary = output.get(SummariseColumns{}, context);
    if (summary->spread > sum_rounding(output.columns()) * summary->magnitude) return output;
    return output.over(pick_rows(output.reader(), std::vector<size_t>(output.rows(), 0)));
  }
  [[nodiscard]] CachedMatrix reorder(CachedMatrixPtr original, const CachedMatrix& shuffled,
                                     const Context& context) const {
    return transposes({step}) ? compute(shuffled, context)
                              : CachedMatrix::shuffle(std::move(original), shuffled.order());
  }
  bool operator==(const ApplyStep&) const = default;
};

}  // namespace

Token prep_token() {
  std::vector<Form> choices;
  choices.reserve(kSteps.size());
  for (const PrepStep& step : kSteps) choices.emplace_back(step.name, step.meaning);
  return Token::list("prep", std::move(choices));
}

CachedMatrixPtr apply_prep(CachedMatrixPtr input, const std::vector<size_t>& steps,
                           const Context& context) {
  for (const size_t step : steps) input = input->get(ApplyStep{step}, context);
  return input;
}

CachedMatrixPtr apply_prep(const CachedMatrixPtr& input, std::string_view step,
                           const Context& context) {
  return input->get(
      ApplyStep{static_cast<size_t>(&find_named(kSteps, step, "step") - kSteps.data())}, context);
}

unsigned invariances_with_prep(unsigned invariances, const std::vector<size_t>& steps) {
  for (size_t i = steps.size(); i-- > 0;) {
    invariances = kSteps.at(steps[i]).removes | (invariances & kSteps.at(steps[i]).passes);
  }
  return invariances;
}

bool transposes(const std::vector<size_t>& steps) {
  return std::ranges::count_if(
             steps,
             [](size_t step) { return std::string_view(kSteps.at(step).name) == "transpose"; }) %
             2 ==
         1;
}

}  // namespace similis
