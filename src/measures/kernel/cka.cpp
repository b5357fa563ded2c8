// Centred kernel alignment.
#include "measures/kernel/kernel_angle_measure.hpp"
#include "measures/kernel/sampled_units.hpp"
#include "measures/scoring.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

// A biased score this far above the unbiased one earns a caution.
constexpr double kNotableBias = 0.2;
constexpr double kGraveBias = 0.3;

KernelAngleRequest cka_request(const ParsedName& parsed) {
  return {Kernel::read(parsed), parsed.choice<Estimator>("hsic"), Divisor::estimator,
          parsed.integer("batch")};
}

class Cka final : public KernelAngleMeasure {
 public:
  explicit Cka(const ParsedName& parsed)
      : KernelAngleMeasure(cka_request(parsed), Scoring(parsed).sensitivity()),
        scoring_(parsed),
        epsilon_(parsed.number("epsilon")),
        sizes_(request()),
        unbiased_(request()) {
    if (parsed.word("size") == "input") sizes_ = {};
    unbiased_.estimator = Estimator::song;
  }

  void plan(SharedWork& shared) const override {
    KernelAngleMeasure::plan(shared);
    shared.join<KernelAngleWork>().want(sizes_, kValue);
    if (shared.options().cautions && !judges_by_chance(shared.options()))
      shared.join<KernelAngleWork>().want(unbiased_, 0);  // the same pass yields it
  }

  [[nodiscard]] Score score(const Cell& cell, const Context& /*context*/) const override {
    const KernelAngle& angle = kernel_angle(cell);
    require_direction(angle, request().estimator, cell.x, cell.y);
    const auto& work = cell.shared.get<KernelAngleWork>();
    const KernelAngle& sizes = work.get(sizes_, cell.pair);
    const double value = scoring_(regularised(angle), std::exp(sizes.x.log_trace / 2),
                                  std::exp(sizes.y.log_trace / 2));
    if (!cell.shared.options().cautions) return {value};
    if (judges_by_chance(cell.shared.options()))
      return with_any_grave_bias(value, angle, cell.x.represented_rows());
    return with_any_bias(value, angle, work.find(unbiased_, cell.pair));
  }

 private:
  [[nodiscard]] Cosine regularised(const KernelAngle& angle) const {
    if (epsilon_ == 0) return angle.cosine;
    const double log_ratio = std::log(epsilon_) - angle.x.log_norm - angle.y.log_norm;
    const double kept = 1 / (1 + std::exp(log_ratio));
    const double lost = 1 / (1 + std::exp(-log_ratio));
    return {kept * angle.cosine.value, lost + kept * angle.cosine.gap};
  }

  [[nodiscard]] bool judges_by_chance(const Options& options) const {
    return options.only_grave_cautions && request().estimator == Estimator::gretton &&
           request().batch == 0;
  }

  /// From sizes that are at hand. The mean score over all orders of the rows is the product of the
  /// kernels' cosines with H, and the cosine that is left without H is close to the unbiased score.
  static Score with_any_grave_bias(double value, const KernelAngle& angle, size_t rows) {
    const double divisor = divisor_for(Estimator::gretton, Divisor::estimator, rows);
    const auto along_h = [&](const KernelAngle::Side& side) {
      return std::exp(side.log_trace - side.log_norm) / std::sqrt(divisor * real(rows - 1));
    };
    const double x = along_h(angle.x);
    const double y = along_h(angle.y);
    const double rest = std::sqrt(std::max((1 - x * x) * (1 - y * y), 1e-12));
    const double unbiased = (angle.cosine.value - x * y) / rest;
    if (!(angle.cosine.value - unbiased >= kGraveBias && x * y >= kGraveBias)) return {value};
    return {value,
            concat("the estimator is biased upwards, and here that matters: its score is ",
                   std::round(100 * angle.cosine.value) / 100, " where shuffled rows give ",
                   std::round(100 * x * y) / 100, " on average; hsic=song is unbiased"),
            RemarkKind::very_biased};
  }

  static Score with_any_bias(double value, const KernelAngle& angle, const KernelAngle* unbiased) {
    if (unbiased == nullptr || angle.cosine.value - unbiased->cosine.value < kNotableBias)
      return {value};
    const double ours = std::round(100 * angle.cosine.value);
    const double theirs = std::round(100 * unbiased->cosine.value);
    return {value,
            concat("the estimator is biased upwards, and here that matters: its score is ",
                   ours / 100, " where the unbiased hsic=song gives ", theirs / 100),
            (ours - theirs) / 100 < kGraveBias ? RemarkKind::biased : RemarkKind::very_biased};
  }

  Scoring scoring_;
  double epsilon_;
  KernelAngleRequest sizes_;
  KernelAngleRequest unbiased_;
};

bool samples_units(const ParsedName& parsed) { return parsed.word("hsic") == "chun"; }

Token cka_estimator_token() {
  Token token = estimator_token("hsic").with_role(Token::Role::estimator);
  token.choices.emplace_back(Estimator::song, "chun",
                             "like song, and also unbiased when the columns are only a sample of "
                             "all the units; needs the linear kernel, 4 rows and 2 columns");
  return token;
}

void check_sampled_units(const ParsedName& parsed) {
  if (!samples_units(parsed)) {
    if (parsed.has("same_units")) parsed.reject("same_units", "same_units goes with hsic=chun");
    return;
  }
  if (parsed.sets("kernel"))
    parsed.reject("kernel", "hsic=chun corrects a sum over columns, so it needs kernel=linear");
  if (parsed.sets("scoring"))
    parsed.reject("scoring", "hsic=chun can exceed 1, so it is no cosine and has only its score");
  for (const char* key : {"batch", "epsilon"}) {
    if (parsed.sets(key)) parsed.reject(key, concat("hsic=chun cannot go with ", key));
  }
}

void normalise_cka(ParsedName& parsed) {
  check_sampled_units(parsed);
  const bool euclidean = Scoring(parsed).is_euclidean();
  if (euclidean && parsed.has("batch")) {
    parsed.reject(
        "batch",
        "a Euclidean scoring needs the size of the whole input, so it cannot go with batch");
  }
  if (!euclidean || parsed.word("kernel") == "linear") parsed.reset("size");
}

Traits cka_traits(const ParsedName& parsed) {
  if (samples_units(parsed))
    return {.invariances = kTranslation | kScale | (parsed.has("same_units") ? 0U : kColumnOrder)};
  const KernelAngleRequest request = cka_request(parsed);
  const Scoring scoring(parsed);
  const bool regularised = parsed.number("epsilon") > 0;
  Traits traits = scoring.traits(is_nonnegative(request) ? 0 : -1);
  traits.metric = traits.metric && !regularised;
  traits.invariances = regularised || scoring.is_euclidean()
                           ? request.kernel.invariances()
                           : request.kernel.invariances_of_direction();
  if (parsed.word("size") == "input") traits.invariances &= ~kScale;
  if (request.kernel.is_linear() || parsed.word("size") == "input")
    traits.sizes = Sizes::centred_norms;
  return traits;
}

Relations cka_relations() {
  const char* reason = "the whitened cosine of two RDMs is the CKA of their kernels";
  return {.identities = {Identity::equal("rsa-rdm=squared_euclidean-compare=cosine_cov",
                                         "cka-kernel=linear-hsic=gretton-score", reason),
                         Identity::equal("rsa-rdm=euclidean-compare=cosine_cov",
                                         "cka-kernel=distance-hsic=gretton-score", reason)},
          .input_changes = kernel_changes,
          .listed_goals = {"cka-kernel=(rbf-sigma={sigma})"}};
}

}  // namespace

Family cka_family() {
  return {
      {.form = {"cka",
                "Centred kernel alignment: the cosine between two centred kernel matrices",
                {Kernel::token(), cka_estimator_token(),
                 Token::flag(
                     "same_units",
                     "with hsic=chun: column j of X and column j of Y record the same unit"),
                 batch_token(),
                 Token::number("epsilon",
                               "the ε in the denominator; above 0, it makes the score depend on "
                               "the inputs' scale and keeps s(X, X) below 1")
                     .at_least(0)
                     .by_default("0"),
                 Token::choice("size", {{"kernel",
                                         "in a Euclidean scoring, an input's size a is that of its "
                                         "centred kernel: a² = tr HKH"},
                                        {"input",
                                         "in a Euclidean scoring, an input's size a is its norm "
                                         "after centring: a = ‖HX‖"}})
                     .with_role(Token::Role::sizes)},
                normalise_cka},
       .scoring = {Scoring::token().always_written()},
       .formula = "s = HSIC(X, Y) / (√(HSIC(X, X) · HSIC(Y, Y)) + ε)",
       .equations =
           {{R"(s = \frac{\mathrm{HSIC}(X, Y)}{\sqrt{\mathrm{HSIC}(X, X) \cdot )"
             R"(\mathrm{HSIC}(Y, Y)} + \varepsilon})",
             "HSIC says how alike the kernel matrices of two inputs are, and the "
             R"(family `hsic` defines it. The constant $\varepsilon$ is 0 unless you )"
             "set `epsilon`."},
            {R"(s = \frac{\lVert \bar{X}^\top \bar{Y} \rVert^2}{\lVert \bar{X}^\top )"
             R"(\bar{X} \rVert \cdot \lVert \bar{Y}^\top \bar{Y} \rVert})",
             "This is what it comes to with the default tokens, and is known as linear CKA."}},
       .notes =
           "It asks whether the samples that are alike in X are also alike in Y. The score is "
           "undefined if a centred kernel matrix is 0, as when all rows are equal. With many more "
           "features than samples, or a narrow kernel, hsic=gretton tends to 1 even for unrelated "
           "inputs, and so, more slowly, does hsic=lange. hsic=song does not, and can be negative. "
           "The linear kernel costs the lesser of O(np²) and O(n²p) time, and the others O(n²p). "
           "hsic=chun takes each column's own term out of HSIC(X, X) and HSIC(Y, Y), and with "
           "same_units also out of HSIC(X, Y). It then divides each HSIC by the number of pairs of "
           "columns that remain, constant ones included. Its score has no bounds, is undefined "
           "unless both terms under the root are positive, and is always computed in float64.",
       .source = "Cortes et al. (2012); Kornblith et al. (2019); minibatches: Nguyen et al. "
                 "(2021); sampled units: Chun et al. (2025)",
       .aliases = {{"linear_CKA", "cka-kernel=linear-hsic=gretton"},
                   {"feature_space_linear_cka", "cka-kernel=linear-hsic=gretton"},
                   {"feature_space_linear_cka-debiased_True", "cka-kernel=linear-hsic=song"},
                   {"ensd-distance=angular_normalized",
                    "cka-kernel=linear-hsic=gretton-distance=angular_normalized"},
                   {"wreath_cka", "cka-kernel=max-hsic=song-prep=center+unit_columns"}},
       .examples =
           {"cka", "cka-hsic=song", "cka-hsic=lange-distance=angular", "cka-hsic=song-batch=16",
            "cka-kernel=rbf-distance=euclidean", "cka-kernel=(rbf-sigma=2)-hsic=song-epsilon=1e-6",
            "cka-kernel=(laplace-threshold=0.5-median=nonzero)-size=input-distance=euclidean",
            "cka-kernel=distance-hsic=song", "wreath_cka", "cka-hsic=chun",
            "cka-hsic=chun-same_units"},
       .traits = cka_traits},
      [](const ParsedName& parsed) {
        return samples_units(parsed) ? cka_of_sampled_units(parsed.has("same_units"))
                                     : construct<Cka>(parsed);
      },
      cka_relations()};
}

}  // namespace similis
