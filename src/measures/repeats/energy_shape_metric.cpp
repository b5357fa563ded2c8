// The energy distance between two systems' repeated responses, at the rotation that suits them.
#include <cmath>
#include <tuple>

#include "measures/repeats/responses.hpp"

namespace similis {
namespace {

/// For each stimulus, the mean distance between two of its repeats.
struct RepeatSpreads {
  [[nodiscard]] static std::vector<double> compute(const CachedMatrix& input,
                                                   const Context& context) {
    const auto responses = input.get(PrincipalResponses{}, context);
    const Matrix& rows = responses->coordinates;
    const std::vector<Range> stimuli = input.runs();
    std::vector<double> spreads(stimuli.size());
    context.for_each(stimuli.size(), [&](size_t i, size_t) {
      const Range repeats = stimuli[i];
      double sum = 0;
      for (size_t a = repeats.begin; a < repeats.end(); ++a) {
        context.checkpoint();
        for (size_t b = repeats.begin; b < a; ++b) {
          sum += std::sqrt(simd::loops().squared_difference(rows.row(a).data(), rows.row(b).data(),
                                                            1, 1, rows.columns()));
        }
      }
      spreads[i] = 2 * sum / real(repeats.size * (repeats.size - 1));
    });
    return spreads;
  }
  bool operator==(const RepeatSpreads&) const = default;
};

/// The mean distance from a response of one side to a rotated one of the other.
class EnergyLoss {
 public:
  explicit EnergyLoss(const ResponsePair& pair)
      : x_(pair.in_frame(0, pair.responses(0).coordinates)),
        y_(pair.in_frame(1, pair.responses(1).coordinates)),
        centres_(pair.in_frame(0, pair.responses(0).means)),
        x_stimuli_(pair.input(0).runs()),
        y_stimuli_(pair.input(1).runs()) {}

  /// `terms`, if given, receives each stimulus's mean distance.
  LossAndPull operator()(const Matrix& rotation, const Context& context,
                         double* terms = nullptr) const {
    constexpr size_t kStrip = 64;  // of X's repeats at a time, so that memory stays linear
    const Range units{0, x_.columns()};
    const double stimuli = real(x_stimuli_.size());
    LossAndPull result{0, Matrix(units.size, units.size, context)};
    for (size_t i = 0; i < x_stimuli_.size(); ++i) {
      const Dense<const double> y = y_.part(y_stimuli_[i], units);
      // From the stimulus's mean, products lose no digits to an offset.
      Matrix turned = Matrix::of(y.rows, units.size, context,
                                 [&](size_t, size_t j) { return -centres_(i, j); });
      add_product(y, rotation, turned.begin(), context);
      Matrix targets(y.rows, units.size, context);
      double sum = 0;
      for (size_t piece = 0; piece < x_stimuli_[i].pieces(kStrip); ++piece) {
        context.checkpoint();
        const Range strip = x_stimuli_[i].piece(piece, kStrip);
        const auto centred = [&](size_t a, size_t j) {
          return x_(strip.begin + a, j) - centres_(i, j);
        };
        Matrix weights =
            distances(Matrix::of(strip.size, units.size, context, centred), turned, context);
        sum += sum_of(weights);
        for (double& weight : weights) weight = 1 / (weight + kLeastDistance);
        add_product(transposed(weights), x_.part(strip, units), targets.begin(), context);
      }
      const double pairs = real(x_stimuli_[i].size * y.rows);
      add_product(transposed(y), targets, result.pull.begin(), context, 0.5 / pairs / stimuli);
      if (terms != nullptr) terms[i] = sum / pairs;
      result.loss += sum / pairs / stimuli;
    }
    return result;
  }

 private:
  static constexpr double kLeastDistance = 1e-13;  // beside entries of about 1

  /// From each row of `a` to each of `b`.
  static Matrix distances(const Matrix& a, const Matrix& b, const Context& context) {
    constexpr double kDoubt = 1e-3;  // below this share of the norms, a square has lost digits
    Matrix table = multiply(a, transposed(b), context);
    std::vector<double> b_norms(b.rows());
    simd::loops().add_squared_norms(b.begin(), {b.rows(), b.columns(), b.columns()},
                                    b_norms.data());
    for (size_t i = 0; i < a.rows(); ++i) {
      const double a_norm = squared_norm(a.row(i));
      for (size_t j = 0; j < b.rows(); ++j) {
        const double square = a_norm + b_norms[j] - 2 * table(i, j);
        table(i, j) = square > kDoubt * a_norm
                          ? square
                          : simd::loops().squared_difference(a.row(i).data(), b.row(j).data(), 1, 1,
                                                             a.columns());
      }
    }
    for (double& entry : table) entry = std::sqrt(entry);
    return table;
  }

  Matrix x_;
  Matrix y_;
  Matrix centres_;
  std::vector<Range> x_stimuli_;
  std::vector<Range> y_stimuli_;
};

class EnergyShapeMetric final : public SearchingMeasure {
 public:
  explicit EnergyShapeMetric(const ParsedName& parsed)
      : SearchingMeasure(parsed), signed_square_(parsed.has("signed_square")) {}

  [[nodiscard]] Needs needs() const override { return Needs::repeats; }

  /// A shape does not tell the number of repeats, which is taken to be the root of the rows.
  [[nodiscard]] Cost cost(const PairShape& shape) const override {
    const double width = ResponsePair::width(shape);
    return with_search(ResponsePair::cost(shape), width, 30,
                       2 * shape.n * (width * width + std::sqrt(shape.n) * (width + 20)));
  }

  void reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
              const Context& context) const override {
    std::ignore = input.get(RepeatSpreads{}, context);
  }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const ResponsePair pair(cell, context);
    const EnergyLoss loss(pair);
    std::vector<double> within(cell.x.sample_count());
    for (const size_t side : {0, 1})
      add_scaled(*pair.input(side).get(RepeatSpreads{}, context), pair.factor(side) / 2, within);
    const double mean_within = sum_of(within) / real(within.size());
    const auto value_of = [&](double between) {
      const double energy = (between - mean_within) / pair.scale();
      return signed_square_ ? energy : std::sqrt(std::max(energy, 0.0));
    };
    Searched found =
        search({[&](const Matrix& rotation, const Context& own) { return loss(rotation, own); },
                pair.guesses()},
               value_of, cell, context);
    if (cell.wants_details()) {
      std::vector<double> terms(within.size());
      loss(found.rotation, context, terms.data());
      for (size_t i = 0; i < terms.size(); ++i) terms[i] = (terms[i] - within[i]) / pair.scale();
      cell.show("stimuli", "the term of each stimulus; E is their mean", terms);
      pair.show_rotation(found.rotation);
    }
    return std::move(found.score);
  }

 private:
  bool signed_square_;
};

Traits energy_shape_traits(const ParsedName& parsed) {
  return {.low = parsed.has("signed_square") ? -kInfinity : 0,
          .closer = Direction::lower,
          .invariances = kOrthogonalMaps};
}

}  // namespace

Family energy_shape_metric_family() {
  const Token signed_square =
      Token::flag("signed_square", "give E itself, without the root; it can be negative");
  return {
      {.form = {"energy_shape_metric", "Energy distance between the clouds of repeated responses",
                join_tokens({{signed_square}, SearchingMeasure::tokens()})},
       .formula = "√max(E, 0), where E is the minimum over orthogonal Q of meanᵢ [mean ‖x − yQ‖ − "
                  "½ mean ‖x − x′‖ − ½ mean ‖y − y′‖], over distinct repeats of stimulus i",
       .equations =
           {{R"(\sqrt{\max(E, 0)}, \qquad E = \min_Q \frac{1}{n} \sum_i E_i)",
             "$Q$ runs over all rotations, and $i$ over the $n$ stimuli."},
            {R"(E_i = \overline{\lVert x - y Q \rVert} - \frac{1}{2} \overline{\lVert )"
             R"(x - x' \rVert} - \frac{1}{2} \overline{\lVert y - y' \rVert})",
             "$x$ and $x'$ are two different responses of $X$ to stimulus $i$, and $y$ and $y'$ "
             "are two of $Y$. A line above a term is its mean over all such pairs."}},
       .notes = "Each input is stimuli × repeats × units, as in gaussian_shape_metric, but the "
                "noise need not be Gaussian. With a finite number of repeats E can be negative, so "
                "the value only estimates a metric. For n stimuli, r repeats and m units, each "
                "step of the search for the best rotation costs O(nrm(r + m) + m³) time.",
       .source = "Duong et al. (2023)",
       .examples = {"energy_shape_metric", "energy_shape_metric-signed_square"},
       .traits = energy_shape_traits},
      construct<EnergyShapeMetric>};
}

}  // namespace similis
