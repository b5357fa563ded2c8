// A matrix norm of the difference between two RDMs.
#include <numbers>
#include <tuple>

#include "linalg/lanczos.hpp"
#include "measures/family.hpp"
#include "measures/geometry/rsa.hpp"
#include "rdm/condensed.hpp"

namespace similis {
namespace {

class RsmNormDifference final : public Measure {
 public:
  explicit RsmNormDifference(const ParsedName& parsed)
      : choice_(RdmChoice::read(parsed)),
        spectral_(!parsed.is_default("norm")),
        between_vectors_(distance_between_rdms(choice_)) {}

  [[nodiscard]] RowWeight row_weight() const override { return between_vectors_->row_weight(); }
  [[nodiscard]] bool accepts(Kind kind) const override { return choice_.accepts(kind); }
  [[nodiscard]] bool uses_blas() const override { return spectral_; }

  void reduce(const CachedMatrix& input, const SharedWork& shared,
              const Context& context) const override {
    if (!spectral_) return between_vectors_->reduce(input, shared, context);
    if (input.rows() > 1) std::ignore = input.get(choice_, context);
  }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    if (!spectral_) return {std::numbers::sqrt2 * between_vectors_->score(cell, context).value};
    const size_t n = cell.x.rows();
    if (n < 2) throw too_few_rows(2, n);
    const auto x = cell.x.get(choice_, context);
    const auto y = cell.y.get(choice_, context);
    const double unit = std::max(x->unit, y->unit);
    if (unit == 0 || unit == kInfinity) return {unit};
    Buffer<double> difference(context.budget(), x->entries.size(), 0.0);
    add_scaled(x->entries, x->unit / unit, difference);
    add_scaled(y->entries, -y->unit / unit, difference);
    const auto add_product = [&](std::span<const double> in, std::span<double> out) {
      for (size_t i = 0; i + 1 < n; ++i) {
        const std::span<const double> row(&difference[rdm::pair_position(i, i + 1, n)], n - i - 1);
        out[i] += dot(row, in.subspan(i + 1));
        add_scaled(row, in[i], out.subspan(i + 1));
      }
    };
    return {unit * spectral_norm(n, add_product, context)};
  }

  [[nodiscard]] Cost cost(const PairShape& shape) const override {
    return spectral_ ? shape.whole_rdms(24) : between_vectors_->cost(shape);
  }

 private:
  RdmChoice choice_;
  bool spectral_;
  std::unique_ptr<Measure> between_vectors_;
};

}  // namespace

Family rsm_norm_difference_family() {
  return {
      {.form =
           {"rsm_norm_difference",
            "Norm of the difference between the inputs' dissimilarity matrices",
            {RdmChoice::token().by_default("euclidean"),
             Token::choice(
                 "norm",
                 {{"frobenius",
                   "the root of the sum of the squared entries; √2 times rsa's compare=euclidean"},
                  {"spectral", "the largest absolute eigenvalue"}})},
            RdmChoice::normalise},
       .formula = "‖D_X − D_Y‖, over the whole n × n matrices",
       .equations = {{R"(\lVert D - E \rVert)",
                      R"($D$ and $E$ are the whole $n \times n$ RDMs of $X$ and $Y$. The token )"
                      "`norm` chooses the norm."}},
       .notes = "It is undefined where its RDM is, and costs what that RDM does in rsa.",
       .source = "after Yin and Shen (2018)",
       .examples = {"rsm_norm_difference", "rsm_norm_difference-rdm=cosine-norm=spectral"},
       .traits =
           [](const ParsedName& parsed) {
             return Traits{.low = 0,
                           .closer = Direction::lower,
                           .metric = true,
                           .invariances = RdmChoice::read(parsed).invariances()};
           }},
      construct<RsmNormDifference>};
}

}  // namespace similis
