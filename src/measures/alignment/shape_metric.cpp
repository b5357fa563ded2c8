// The angle or distance between two inputs after the best rotation, with or without whitening.
#include "linalg/svd.hpp"
#include "measures/alignment/cross_covariance.hpp"
#include "measures/alignment/shape_folds.hpp"
#include "measures/scoring.hpp"
#include "measures/splitting.hpp"

namespace similis {
namespace {

enum class Widths { pad, first, min };
enum class ShapeSize { kept, raw, whitened, padded };

double alpha_of(const ParsedName& parsed) {
  return parsed.form().word == "procrustes" ? 1 : parsed.number("alpha");
}

class ShapeMetric final : public SubspaceMeasure {
 public:
  explicit ShapeMetric(const ParsedName& parsed)
      : SubspaceMeasure(parsed.has("uncentered") ? Origin::zero : Origin::mean, Truncation(parsed)),
        whitening_{alpha_of(parsed), !parsed.is_default("whiten")},
        widths_(parsed.choice<Widths>("widths")),
        size_(parsed.choice<ShapeSize>("size")),
        splitting_(parsed),
        scoring_(parsed) {}

  [[nodiscard]] RowWeight row_weight() const override {
    return whitening_.alpha > 0 ? RowWeight::variance : RowWeight::bounded;
  }

  [[nodiscard]] Needs needs() const override {
    return splitting_.type() == Splitting::Type::none ? SubspaceMeasure::needs() : Needs::rows;
  }

  void reduce(const CachedMatrix& input, const SharedWork& shared,
              const Context& context) const override {
    if (is_plain())
      return CrossNuclearNorm{origin(), CrossNuclearNorm::tries_single(input, context)}.prepare(
          input, context);
    SubspaceMeasure::reduce(input, shared, context);
  }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    if (const auto value = score_without_svds(cell, context)) return {*value};
    Subspace x = subspace(cell.x, context);
    Subspace y = subspace(cell.y, context);
    const size_t n = cell.x.represented_rows();
    const size_t width = common_width(x.width, y.width, n);
    for (Subspace* side : {&x, &y}) side->count = std::min(side->count, width);
    const auto a = whitening_.apply(x.values(), x.components->scale, n);
    const auto b = whitening_.apply(y.values(), y.components->scale, n);
    const auto finish = [&](const Cosine& cosine) {
      return scoring_(cosine, size_of(x, a, cell.raw_x, n, width, context),
                      size_of(y, b, cell.raw_y, n, width, context));
    };
    if (scoring_.is_euclidean() && x.count * y.count == 0) return {finish({})};
    require_spread(cell, x.count > 0, y.count > 0, origin());
    if (splitting_.type() != Splitting::Type::none)
      return {cross_validate(cell, x, y, width, context)};

    const Matrix product = overlap(cell, x, y, context, a.direction, b.direction);
    if (cell.wants_details()) show_rotation(cell, x, y, product, context);
    const bool trivial = whitening_.alpha == 0 && x.is_saturated() && y.is_saturated();
    Cosine cosine = Cosine::of(trivial || &cell.x == &cell.y ? 1 : nuclear_norm(product, context));
    if (cosine.needs_direct_gap() && !trivial && &cell.x != &cell.y) {
      cosine =
          align_explicitly(x.components->left.weighted(a.direction, context),
                           y.components->left.weighted(b.direction, context), product, context);
    }
    return Score::fixed_by_rank(finish(cosine), trivial,
                                "reduce with dim= or var=, or raise alpha");
  }

  [[nodiscard]] Cost cost(const PairShape& shape) const override {
    return is_plain() ? shape.cross_svd() : shape.svds(true);
  }

 private:
  [[nodiscard]] bool is_plain() const {
    return whitening_.alpha == 1 && truncation().keeps_all() &&
           splitting_.type() == Splitting::Type::none;
  }

  [[nodiscard]] size_t common_width(size_t p, size_t q, size_t n) const {
    return widths_ == Widths::pad     ? std::max(p, q)
           : widths_ == Widths::first ? p
                                      : std::min({p, q, n});
  }

  /// The score from XᵀY alone, or nothing if the name or the inputs call for their SVDs.
  [[nodiscard]] std::optional<double> score_without_svds(const Cell& cell,
                                                         const Context& context) const {
    const size_t n = cell.x.rows();
    const size_t width = common_width(cell.x.columns(), cell.y.columns(), n);
    if (!is_plain() || cell.wants_details()) return std::nullopt;
    for (const CachedMatrix* input : {&cell.x, &cell.y}) {
      // For an input barely above rounding error, only the SVD can tell which directions are real.
      if (std::min(input->columns(), n) > width ||
          !(true_norm(*input, origin(), context) > 1e3 * rounding_floor(*input, n, context))) {
        return std::nullopt;
      }
    }
    const Cosine cosine = Cosine::of(
        &cell.x == &cell.y ? 1
                           : CrossNuclearNorm::of(cell, origin(), scoring_.sensitivity(), context) /
                                 (scaled_norm(cell.x, origin(), context) *
                                  scaled_norm(cell.y, origin(), context)));
    if (cosine.needs_direct_gap() && &cell.x != &cell.y && (scoring_.sensitivity() & kNearOne) != 0)
      return std::nullopt;
    const bool raw = size_ == ShapeSize::raw;
    return scoring_(cosine,
                    true_norm(raw ? cell.raw_x : cell.x, raw ? Origin::mean : origin(), context),
                    true_norm(raw ? cell.raw_y : cell.y, raw ? Origin::mean : origin(), context));
  }

  [[nodiscard]] double size_of(const Subspace& subspace, const Whitening::Spectrum& spectrum,
                               const CachedMatrix& raw, size_t rows, size_t width,
                               const Context& context) const {
    if (subspace.count == 0) return 0;
    if (size_ == ShapeSize::raw) return true_norm(raw, Origin::mean, context);
    if (size_ == ShapeSize::whitened) return spectrum.norm;
    if (size_ == ShapeSize::kept) return subspace.norm();
    const double empty = std::sqrt(real(width - subspace.count)) * whitening_.lift(rows);
    return subspace.norm() * (spectrum.norm / std::hypot(spectrum.norm, empty));
  }

  [[nodiscard]] double cross_validate(const Cell& cell, const Subspace& x, const Subspace& y,
                                      size_t width, const Context& context) const {
    std::vector<double> scores;
    for (const Cosine& cosine : held_out_cosines(cell, x, y, width, origin(), whitening_,
                                                 splitting_.cut(cell.x.rows(), context), context)) {
      scores.push_back(scoring_(cosine, 1, 1));
    }
    cell.show("splits", "the score of each fold", scores);
    return sum_of(scores) / real(scores.size());
  }

  /// The narrower shape is turned into the wider one's coordinates, which keeps its length.
  static Cosine align_explicitly(Matrix a, Matrix b, const Matrix& product,
                                 const Context& context) {
    const bool a_is_wider = a.columns() >= b.columns();
    Matrix& wider = a_is_wider ? a : b;
    add_product(a_is_wider ? b : a, {best_rotation(product, -1, context), a_is_wider},
                wider.begin(), context, -1);
    return Cosine::from_gap(squared_norm(wider) / 2);
  }

  /// Completed to a whole rotation, in the inputs' own columns.
  static void show_rotation(const Cell& cell, const Subspace& x, const Subspace& y,
                            const Matrix& product, const Context& context) {
    const auto right_vectors = [&](const Subspace& side) {
      const auto loadings = side.input->get(Loadings{side.origin}, context);
      return Matrix::of(side.count, loadings->columns(), context,
                        [&](size_t k, size_t j) { return (*loadings)(k, j) / side.values()[k]; });
    };
    context.require(8 * real(x.input->columns() * y.input->columns() * sizeof(double)));
    const Matrix whole = multiply(multiply(transposed(right_vectors(x)), product, context),
                                  right_vectors(y), context);
    cell.show("rotation",
              "the p × q matrix Q, with orthonormal rows or columns, that brings XQ "
              "nearest to Y, once both are centred, reduced and whitened as the name says",
              best_rotation(whole, -1, context));
  }

  Whitening whitening_;
  Widths widths_;
  ShapeSize size_;
  Splitting splitting_;
  Scoring scoring_;
};

void normalise_shape(ParsedName& parsed) {
  Truncation::normalise(parsed);
  Splitting::normalise(parsed);
  const double alpha = alpha_of(parsed);
  const bool euclidean = Scoring(parsed).is_euclidean();
  if (euclidean && !parsed.is_default("cv"))
    parsed.reject("scoring", "held-out rows have no Euclidean distance; use distance=angular");
  if (!euclidean || (alpha == 1 && parsed.word("size") != "raw")) parsed.reset("size");
  if (alpha == 1 || (alpha == 0 && parsed.word("size") != "whitened")) parsed.reset("whiten");
}

Traits shape_traits(const ParsedName& parsed) {
  const Scoring scoring(parsed);
  const Truncation truncation(parsed);
  const double alpha = alpha_of(parsed);
  const bool in_sample = parsed.is_default("cv");
  const bool pads = parsed.is_default("widths");
  Traits traits = scoring.traits(in_sample ? 0 : -1);
  traits.symmetric = parsed.word("widths") != "first";
  traits.metric = traits.metric && pads && in_sample && parsed.word("size") != "padded";
  traits.invariances = kOrthogonalMaps;
  if (!parsed.has("uncentered") && truncation.centres()) traits.invariances |= kTranslation;
  if (!scoring.is_euclidean() && (alpha == 0 || alpha == 1)) traits.invariances |= kScale;
  if (!scoring.is_euclidean() && alpha == 0 && truncation.keeps_all() && pads && in_sample)
    traits.invariances |= kColumnScales;
  if (parsed.word("size") == "raw") {
    traits.invariances_before_prep = kRigidMotions;
    traits.sizes = Sizes::centred_norms_before_prep;
  } else if (parsed.is_default("size") && !parsed.has("uncentered") && truncation.keeps_all() &&
             pads) {
    traits.sizes = Sizes::centred_norms;
  }
  return traits;
}

std::vector<InputChange> shape_input_changes(const ParsedName& name, const ParsedName& goal) {
  // These read the inputs as they were before a reduction.
  if (name.sets("size") || name.sets("uncentered") || name.sets("widths")) return {};
  return Truncation::changes_towards(goal, name.form().word, name.form().word);
}

std::vector<Identity> bures_identities() {
  const char* reason = "Procrustes is the Bures measure of the two linear kernels";
  return {Identity::equal("rsa-rdm=squared_euclidean-compare=bures", "procrustes-score", reason),
          Identity::equal("rsa-rdm=squared_euclidean-compare=bures_metric",
                          "procrustes-distance=squared_euclidean", reason)};
}

Identity full_whitening_is_cca() {
  const char* rule =
      "alpha=0 is CCA, but divides by the geometric mean of the two ranks, not the smaller";
  const auto factor = [](const InputFacts& facts) {
    return std::sqrt(std::max(facts.x_rank, facts.y_rank) / std::min(facts.x_rank, facts.y_rank));
  };
  const auto times = [=](double value, const InputFacts& facts) { return value * factor(facts); };
  const auto over = [=](double value, const InputFacts& facts) { return value / factor(facts); };
  return {"shape_metric-alpha=0-score",
          "cca-score",
          {rule, times, InputFacts::Wanted::ranks},
          {rule, over, InputFacts::Wanted::ranks}};
}

std::vector<Token> shape_tokens(std::vector<Token> first) {
  return join_tokens(
      {std::move(first),
       {Token::choice("whiten", {{"gram", "c = 1: whiten by X̄ᵀX̄"},
                                 {"covariance", "c = √n: whiten by X̄ᵀX̄/n"}}),
        Token::flag("uncentered", "the columns are not centred, unless dim, var or mass does so")},
       Truncation::tokens(),
       {Token::choice("widths",
                      {{Widths::pad, "pad", "the narrower input gets columns of zeros"},
                       {Widths::first, "first",
                        "Y is padded, or cut to its principal components, to X's width"},
                       {Widths::min, "min", "both are cut to min(p, q, n) principal components"}})},
       Splitting::tokens(false),
       {Token::choice(
            "size",
            {{ShapeSize::kept, "kept",
              "in a Euclidean scoring, an input's size a is ‖X̄‖ after any reduction or cut"},
             {ShapeSize::raw, "raw", "the size a is ‖X̄‖ before prep and any reduction"},
             {ShapeSize::whitened, "whitened", "the size a is the norm of the whitened input"},
             {ShapeSize::padded, "padded",
              "like kept, but shrunk as if whitening gave the empty directions a share of the "
              "variance too"}})
            .with_role(Token::Role::sizes)}});
}

}  // namespace

Family procrustes_family() {
  return {{.form = {"procrustes",
                    "Similarity of shapes after the best rotation; also known as NBS and the Bures "
                    "distance",
                    shape_tokens({}), normalise_shape},
           .scoring = {Scoring::token().always_written()},
           .formula = "s = ‖X̄ᵀȲ‖_* / (‖X̄‖ ‖Ȳ‖), so that distance=euclidean is the least ‖X̄Q − Ȳ‖",
           .equations = {{R"(s = \frac{\lVert \bar{X}^\top \bar{Y} \rVert_\ast}{\lVert \bar{X} )"
                          R"(\rVert \cdot \lVert \bar{Y} \rVert})",
                          "This is the cosine between the two centred inputs, once one has been "
                          "rotated to fit the other best."},
                         {R"(\min_Q \lVert \bar{X} Q - \bar{Y} \rVert)",
                          "This is the value under `distance=euclidean`: the difference that is "
                          "left after the best rotation $Q$."}},
           .notes = "It treats each input as a cloud of points, and asks how well one cloud can be "
                    "turned to lie on the other. It is shape_metric at alpha=1, where nothing is "
                    "whitened, so whiten=, size=whitened and size=padded have no effect. If all "
                    "rows of an input are equal, its size is 0 and s is undefined. Each pair costs "
                    "one matrix product and the singular values of a min(n, p) × min(n, q) matrix.",
           .source = "Schönemann (1966); Harvey, Larsen and Williams (2023)",
           .aliases = {{"nbs", "procrustes"},
                       {"bures_distance", "procrustes-distance=euclidean"},
                       {"orthogonal_angular_shape_metric_centered", "procrustes-distance=angular"},
                       {"orthogonal_procrustes_centered_and_normalized",
                        "procrustes-prep=center+unit_norm-distance=euclidean"}},
           .examples = {"procrustes-distance=angular",
                        "procrustes-dim=3-size=raw-prep=zscore-distance=euclidean",
                        "procrustes-widths=min-cv=3folds-seed=42"},
           .traits = shape_traits},
          construct<ShapeMetric>,
          {.identities = bures_identities(), .input_changes = shape_input_changes}};
}

Family shape_metric_family() {
  return {
      {.form =
           {"shape_metric",
            "Procrustes after partial whitening, from CCA at alpha=0 to procrustes at alpha=1",
            shape_tokens(
                {Token::number(
                     "alpha",
                     "α, from 0 for full whitening to 1 for none, where the measure is procrustes")
                     .at_least(0)
                     .at_most(1)
                     .by_default("1")
                     .always_written()
                     .with_placeholder(
                         {.key = "alpha", .fallback = 1, .further = {0, 0.5}, .special = {0, 1}})}),
            normalise_shape},
       .scoring = {Scoring::token().always_written()},
       .formula =
           "s = ‖AᵀB‖_* / (‖A‖ ‖B‖), where A is X̄ with each singular value σ made ασ + (1 − α)c",
       .equations = {{R"(s = \frac{\lVert A^\top B \rVert_\ast}{\lVert A \rVert \cdot \lVert B )"
                      R"(\rVert})",
                      R"(This is `procrustes` of $A$ and $B$, which are $\bar{X}$ and )"
                      R"($\bar{Y}$ after partial whitening.)"},
                     {R"(\sigma \mapsto \alpha \sigma + (1 - \alpha) c)",
                      R"(Partial whitening changes each singular value $\sigma$ that is not 0 )"
                      "in this way. The token `whiten` sets $c$."}},
       .notes =
           "Whitening gives every direction of an input the same variance, so that weak directions "
           "count as much as strong ones. For α between 0 and 1, how much is whitened depends on "
           "the inputs' scale. At α = 0, two inputs of rank n − 1 always score 1; that rank is "
           "usual when there are more columns than rows. With cv, each fold is scored with the "
           "means, whitening and rotation of the other folds, and the folds' results are averaged. "
           "One singular value decomposition (SVD) of each input serves every α.",
       .source = "Williams, Kunz, Kornblith and Linderman (2021)",
       .special_cases = {{"shape_metric-alpha=1", "procrustes"}},
       .examples = {"shape_metric-alpha=0.5-distance=angular",
                    "shape_metric-alpha=0-var=0.9-distance=euclidean", "shape_metric-alpha=0",
                    "shape_metric-alpha=0.2-whiten=covariance-mass=0.9-pca=uncentered",
                    "shape_metric-alpha=0.5-cv=4folds-distance=angular"},
       .traits = shape_traits},
      construct<ShapeMetric>,
      {.identities = {full_whitening_is_cca()}, .input_changes = shape_input_changes}};
}

}  // namespace similis
