// Dynamical similarity analysis: the cosine of two systems' operators, in the basis that suits
// them.
#include <cmath>
#include <tuple>
#include <utility>

#include "measures/dynamics/linear_dynamics.hpp"
#include "measures/scoring.hpp"
#include "measures/searching.hpp"

namespace similis {
namespace {

/// Signs s that make sᵢsⱼ·weight(i, j) positive along the tree of the largest weights.
template <class Weight>
std::vector<double> agreeing_signs(size_t count, const Weight& weight) {
  std::vector<double> signs(count);  // 0 until it is reached
  std::vector<double> strongest(count);
  for (size_t reached = 0; reached < count; ++reached) {
    size_t next = count;
    for (size_t j = 0; j < count; ++j) {
      if (signs[j] == 0 && (next == count || std::abs(strongest[j]) > std::abs(strongest[next])))
        next = j;
    }
    signs[next] = strongest[next] < 0 ? -1 : 1;
    for (size_t j = 0; j < count; ++j) {
      const double offer = signs[next] * weight(next, j);
      if (std::abs(offer) > std::abs(strongest[j])) strongest[j] = offer;
    }
  }
  return signs;
}

double skew_entry(const Matrix& matrix, size_t i, size_t j) { return matrix(i, j) - matrix(j, i); }

Matrix padded_operator(const Matrix& map, size_t side, double factor, const Context& context) {
  return Matrix::of(side, side, context, [&](size_t i, size_t j) {
    return std::max(i, j) < map.rows() ? factor * map(i, j) : 0;
  });
}

/// An operator at unit norm, in a basis that does not depend on the one in which it came. So the
/// search does not either.
struct StandardOperator {
  StandardOperator(const Matrix& map, size_t side, const Context& context)
      : norm(std::sqrt(squared_norm(map))) {
    const Matrix unit = padded_operator(map, side, 1 / norm, context);
    basis = Matrix::of(side, side, context,
                       [&](size_t i, size_t j) { return unit(i, j) + unit(j, i); });
    mean_diagonal = sum_of(eigenvalues(basis, true, context)) / 2 / real(side);
    traceless = multiply(basis, multiply(unit, transposed(basis), context), context);
    const std::vector<double> signs =
        agreeing_signs(side, [&](size_t i, size_t j) { return skew_entry(traceless, i, j); });
    for (size_t i = 0; i < side; ++i) {
      traceless(i, i) -= mean_diagonal;
      for (size_t j = 0; j < side; ++j) {
        traceless(i, j) *= signs[i] * signs[j];
        basis(i, j) *= signs[i];
      }
    }
  }

  double norm;
  double mean_diagonal;
  Matrix basis;      ///< its rows are the sorted eigenvectors of the symmetric part
  Matrix traceless;  ///< less the multiple of the identity, which no rotation changes
};

/// The loss is ‖A − QBQᵀ‖², which is 2 − 2s.
RotationProblem conjugation_problem(const StandardOperator& first, const StandardOperator& second,
                                    const Context& context) {
  const Matrix& a = first.traceless;
  const Matrix& b = second.traceless;
  const size_t side = a.rows();
  const double fixed = real(side) * std::pow(first.mean_diagonal - second.mean_diagonal, 2);
  // With this much of Q in the pull, no step to its polar factor overshoots.
  const double damping =
      2 * singular_values(a, context).front() * singular_values(b, context).front();
  RotationProblem problem{
      [&a, &b, side, fixed, damping](const Matrix& rotation, const Context& own) {
        const Matrix turned = multiply(multiply(rotation, b, own), transposed(rotation), own);
        Matrix left = multiply(a, transposed(turned), own);
        add_product(transposed(a), turned, left.begin(), own);
        for (size_t i = 0; i < side; ++i) left(i, i) += damping;
        return LossAndPull{
            fixed + simd::loops().squared_difference(a.begin(), turned.begin(), 1, 1, a.size()),
            multiply(left, rotation, own)};
      },
      {},
      1e-22};
  const std::vector<double> signs = agreeing_signs(
      side, [&](size_t i, size_t j) { return skew_entry(a, i, j) * skew_entry(b, i, j); });
  problem.starts.push_back(
      Matrix::of(side, side, context, [&](size_t i, size_t j) { return i == j ? signs[i] : 0; }));
  return problem;
}

class Dsa final : public SearchingMeasure {
 public:
  explicit Dsa(const ParsedName& parsed)
      : SearchingMeasure(parsed), fit_(FitDynamics::read(parsed)), scoring_(parsed) {}

  [[nodiscard]] Needs needs() const override { return Needs::time; }
  [[nodiscard]] bool pairs_rows() const override { return false; }

  [[nodiscard]] Cost cost(const PairShape& shape) const override {
    const double side = fit_.side(shape);
    return with_search(fit_.cost(shape), side, 150, 5 * side * side * side);
  }

  void reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
              const Context& context) const override {
    std::ignore = input.get(fit_, context);
  }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    const auto a = nonzero_operator(cell.x, context);
    const auto b = nonzero_operator(cell.y, context);
    const size_t side = std::max(a->rows(), b->rows());
    const StandardOperator x(*a, side, context);
    const StandardOperator y(*b, side, context);
    const bool swapped = x.norm < y.norm;  // the search is then the same whichever is X
    Searched found = search(
        conjugation_problem(swapped ? y : x, swapped ? x : y, context),
        [&](double loss) { return scoring_(Cosine::from_gap(loss / 2), x.norm, y.norm); }, cell,
        context);
    if (cell.wants_details()) {
      cell.show("x_operator", "A, the map from one of X's states to the next, padded with zeros",
                padded_operator(*a, side, 1, context));
      cell.show("y_operator", "B, the same for Y", padded_operator(*b, side, 1, context));
      cell.show("rotation", "the orthogonal Q with which QBQᵀ comes closest to A",
                multiply(transposed(x.basis), multiply({found.rotation, swapped}, y.basis, context),
                         context));
    }
    return std::move(found.score);
  }

 private:
  [[nodiscard]] std::shared_ptr<const Matrix> nonzero_operator(const CachedMatrix& input,
                                                               const Context& context) const {
    auto map = input.get(fit_, context);
    if (squared_norm(*map) > 1e-24) return map;
    throw Undefined("no state says anything of the next, so its operator is zero", &input);
  }

  FitDynamics fit_;
  Scoring scoring_;
};

Traits dsa_traits(const ParsedName& parsed) {
  Traits traits = Scoring(parsed).traits(-1);
  traits.invariances = FitDynamics::read(parsed).invariances();
  return traits;
}

}  // namespace

Family dsa_family() {
  return {
      {.form = {"dsa", "Dynamical similarity analysis: compares how two systems move in time",
                join_tokens({FitDynamics::tokens(), SearchingMeasure::tokens()}),
                FitDynamics::normalise},
       .scoring = {Scoring::token().always_written()},
       .formula = "s = max over orthogonal Q of ⟨A, QBQᵀ⟩ / (‖A‖‖B‖), where A and B are the "
                  "least-squares maps from one whitened state of X or Y to the next; a = ‖A‖ and "
                  "b = ‖B‖",
       .equations = {{R"(s = \max_Q \frac{\langle A, Q B Q^\top \rangle}{\lVert A \rVert \cdot )"
                      R"(\lVert B \rVert})",
                      "$Q$ runs over all rotations. The sizes in a Euclidean scoring are $a "
                      R"(= \lVert A \rVert$ and $b = \lVert B \rVert$.)"},
                     {R"(z_{t + 1} \approx A z_t)",
                      "The operator $A$ is fitted by least squares to take each whitened state "
                      "$z_t$ of $X$ to the next. $B$ does the same for $Y$."}},
       .notes = "Each input has three axes, trials × time × units, and a plain matrix counts as "
                "one trial. The two inputs may differ in all three sizes. Nothing is centred, and "
                "the smaller operator is padded with zeros. The score is undefined if the steps do "
                "not determine an operator, or if an operator is zero. The best rotation is found "
                "by a search, and the angle is a metric as far as that search succeeds. Each input "
                "costs one SVD, and at rank k each step of the search costs O(k³) time.",
       .source = "Ostrow et al. (2023)",
       .examples = {"dsa-distance=angular", "dsa-delays=2-lag=2-rank=3"},
       .traits = dsa_traits},
      construct<Dsa>};
}

}  // namespace similis
