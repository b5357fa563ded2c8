// Representational similarity analysis: each input gives an RDM, and the two are compared.
#include "measures/geometry/rsa.hpp"

#include <cmath>
#include <tuple>

#include "measures/family.hpp"
#include "measures/geometry/rsa_features.hpp"
#include "rdm/bures.hpp"
#include "rdm/condensed.hpp"
#include "representation/column_summary.hpp"
#include "simd/dispatch.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

using MethodKind = rdm::Method::Kind;

struct RankRdm {
  RdmChoice choice;
  [[nodiscard]] Buffer<std::int32_t> compute(const CachedMatrix& input,
                                             const Context& context) const {
    const auto rdm = input.get(choice, context);
    Buffer<std::int32_t> ranks(context.budget(), rdm->entries.size());
    Sorter(ranks.size(), context).centred_ranks(rdm->entries, ranks.data());
    return ranks;
  }
  [[nodiscard]] static Buffer<std::int32_t> reorder(
      const std::shared_ptr<const Buffer<std::int32_t>>& original, const CachedMatrix& shuffled,
      const Context& context) {
    Buffer<std::int32_t> ranks(context.budget(), original->size());
    rdm::reorder_conditions(original->data(), *shuffled.order(), ranks.data());
    return ranks;
  }
  bool operator==(const RankRdm&) const = default;
};

struct OrderRdm {
  RdmChoice choice;
  [[nodiscard]] Ordering compute(const CachedMatrix& input, const Context& context) const {
    return {input.get(choice, context)->entries, context};
  }
  bool operator==(const OrderRdm&) const = default;
};

struct DecomposeRdm {
  RdmChoice choice;
  [[nodiscard]] std::pair<rdm::KernelRoot, double> compute(const CachedMatrix& input,
                                                           const Context& context) const {
    const auto rdm = input.get(choice, context);
    return {rdm::KernelRoot(rdm->entries, context), rdm->unit};
  }
  bool operator==(const DecomposeRdm&) const = default;
};

template <class T>
BlockReaderPtr as_stack(const Buffer<T>& entries) {
  return borrow_matrix({entries.data(), 1, entries.size()});
}

/// Null for `euclidean`, which is no method of rdm::compare.
const rdm::Method* method_of(const ParsedName& settings) {
  return settings.word("compare") == "euclidean" ? nullptr
                                                 : &rdm::find_method(settings.word("compare"));
}

bool uses_ranks(const rdm::Method* method) {
  return method != nullptr &&
         (method->kind == MethodKind::spearman || method->kind == MethodKind::rho_a ||
          method->kind == MethodKind::tau);
}

bool is_similarity(const rdm::Method* method) {
  return method != nullptr && method->closer() == Direction::higher;
}

class Rsa final : public Measure {
 public:
  Rsa(RdmChoice choice, const rdm::Method* method) : choice_(choice), method_(method) {}
  explicit Rsa(const ParsedName& settings) : Rsa(RdmChoice::read(settings), method_of(settings)) {}

  [[nodiscard]] bool accepts(Kind kind) const override { return choice_.accepts(kind); }

  [[nodiscard]] bool uses_blas() const override {
    return is(MethodKind::bures) || is(MethodKind::bures_metric);
  }

  void reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
              const Context& context) const override {
    if (input.rows() < least_rows() || is_tall(input, context)) return;
    const double bytes_per_entry = uses_ranks(method_) ? 32 : 8;
    context.require(bytes_per_entry * real(rdm::count_pairs(input.rows())));
    if (is(MethodKind::tau)) {
      std::ignore = input.get(OrderRdm{choice_}, context);
    } else if (uses_ranks(method_)) {
      std::ignore = input.get(RankRdm{choice_}, context);
    } else if (is(MethodKind::bures) || is(MethodKind::bures_metric)) {
      std::ignore = input.get(DecomposeRdm{choice_}, context);
    } else {
      std::ignore = input.get(choice_, context);
    }
  }

  [[nodiscard]] Score score(const Cell& cell, const Context& context) const override {
    if (cell.x.rows() < least_rows()) throw too_few_rows(least_rows(), cell.x.rows());
    if (is_tall(cell.x, context) && is_tall(cell.y, context)) {
      const RdmChoice::Embedding x = choice_.embed(cell.x, context);
      const auto value = compare_embeddings(x, choice_.embed(cell.y, context), method_, context);
      if (value && std::isnan(*value))
        require_scorable(cell, x.points->get(SummariseColumns{}, context)->spread > 0, false);
      if (value) return {*value};
    }
    if (is(MethodKind::tau)) return {kendall(cell, context)};
    if (uses_ranks(method_)) return {rank_correlation(cell, context)};
    if (is(MethodKind::bures) || is(MethodKind::bures_metric)) return {bures(cell, context)};
    const auto x = cell.x.get(choice_, context);
    const auto y = cell.y.get(choice_, context);
    if (method_ == nullptr) return {distance(*x, *y)};
    rdm::Products products = rdm::multiply_stacks(*as_stack(x->entries), *as_stack(y->entries),
                                                  method_->product, context);
    require_scorable(cell, products.selves[0][0] > 0, products.selves[1][0] > 0);
    products.normalise();
    return {products.pairs[0]};
  }

  [[nodiscard]] Cost cost(const PairShape& shape) const override {
    const bool tall =
        choice_.has_embedding() && !uses_ranks(method_) && shape.n > 8 * std::max(shape.p, shape.q);
    return tall ? shape.columns(0) : shape.whole_rdms(uses_ranks(method_) ? 32 : 8);
  }

 private:
  [[nodiscard]] bool is(MethodKind kind) const {
    return method_ != nullptr && method_->kind == kind;
  }
  /// These two divide by a count, and so give 0 for a constant RDM.
  [[nodiscard]] bool scores_constants() const {
    return is(MethodKind::rho_a) || (is(MethodKind::tau) && method_->tau == Tau::a);
  }
  [[nodiscard]] size_t least_rows() const { return scores_constants() ? 3 : 2; }

  [[nodiscard]] bool is_tall(const CachedMatrix& input, const Context& context) const {
    const Route route = context.options().route;
    return choice_.has_embedding() && !uses_ranks(method_) && input.kind() == Kind::features &&
           (route == Route::features ||
            (route == Route::automatic && input.rows() > 8 * input.columns()));
  }

  void require_scorable(const Cell& cell, bool x_is_fine, bool y_is_fine) const {
    if ((x_is_fine && y_is_fine) || scores_constants()) return;
    throw Undefined(concat("its RDM ", method_->degeneracy()), x_is_fine ? &cell.y : &cell.x);
  }

  [[nodiscard]] double kendall(const Cell& cell, const Context& context) const {
    const auto x = cell.x.get(OrderRdm{choice_}, context);
    const auto y = cell.y.get(OrderRdm{choice_}, context);
    require_scorable(cell, !x->is_constant(), !y->is_constant());
    return kendall_tau(*x, *y, method_->tau, context);
  }

  [[nodiscard]] double rank_correlation(const Cell& cell, const Context& context) const {
    const auto x = cell.x.get(RankRdm{choice_}, context);
    const auto y = cell.y.get(RankRdm{choice_}, context);
    rdm::Products products = rdm::multiply_stacks(*as_stack(*x), *as_stack(*y), {}, context);
    require_scorable(cell, products.selves[0][0] > 0, products.selves[1][0] > 0);
    rdm::correlate_ranks(products, method_->kind, x->size());
    return products.pairs[0];
  }

  [[nodiscard]] double bures(const Cell& cell, const Context& context) const {
    const auto x = cell.x.get(DecomposeRdm{choice_}, context);
    const auto y = cell.y.get(DecomposeRdm{choice_}, context);
    const rdm::BuresTerms terms = rdm::bures_terms(x->first, y->first, context);
    if (is(MethodKind::bures_metric)) return terms.squared_distance(x->second, y->second);
    require_scorable(cell, terms.x_trace > 0, terms.y_trace > 0);
    return terms.similarity();
  }

  static double distance(const rdm::Dissimilarities& x, const rdm::Dissimilarities& y) {
    if (x.unit < y.unit) return distance(y, x);
    if (x.unit == 0) return 0;
    return x.unit * std::sqrt(simd::loops().squared_difference(
                        x.entries.data(), y.entries.data(), y.unit / x.unit, 1, x.entries.size()));
  }

  RdmChoice choice_;
  const rdm::Method* method_;
};

Token comparison_token() {
  std::vector<Form> choices;
  for (const char* word : {"rho_a", "spearman", "tau_a", "kendall", "tau_c", "cosine", "pearson",
                           "cosine_cov", "corr_cov", "bures", "bures_metric"}) {
    choices.push_back({word, rdm::find_method(word).summary});
  }
  choices.push_back({"euclidean", "the distance between the two vectors"});
  choices.push_back({"tau_b", "the same as kendall"});
  choices.push_back({"corr", "the same as pearson"});
  return Token::choice("compare", std::move(choices)).always_written();
}

/// Names that give the same number become one.
void normalise_rsa(ParsedName& settings) {
  const auto replace = [&](const char* key, const char* from, const char* to) {
    if (settings.word(key) == from) settings.set(key, to);
  };
  replace("compare", "tau_b", "kendall");
  replace("compare", "corr", "pearson");
  RdmChoice::normalise(settings);
  if (is_similarity(method_of(settings)))
    replace("rdm", "squared_euclidean_normalized", "squared_euclidean");
  if (uses_ranks(method_of(settings))) {
    replace("rdm", "euclidean", "squared_euclidean");
    replace("rdm", "gaussian", "squared_euclidean");
  }
}

Traits rsa_traits(const ParsedName& settings) {
  const RdmChoice choice = RdmChoice::read(settings);
  const rdm::Method* method = method_of(settings);
  if (!is_similarity(method)) {
    return {.low = 0,
            .closer = Direction::lower,
            .metric = method == nullptr,
            .invariances = choice.invariances()};
  }
  const bool signless = settings.word("compare") == "cosine" || method->kind == MethodKind::bures;
  return {
      .low = signless ? 0.0 : -1.0, .high = 1, .invariances = choice.invariances_of_direction()};
}

}  // namespace

std::unique_ptr<Measure> distance_between_rdms(const RdmChoice& choice) {
  return std::make_unique<Rsa>(choice, nullptr);
}

Family rsa_family() {
  return {
      {.form = {"rsa",
                "Representational similarity analysis: compares the inputs' dissimilarity matrices",
                {RdmChoice::token().always_written(), comparison_token()},
                normalise_rsa},
       .formula = "compare(d, e), where d and e are the entries above the diagonals of the RDMs of "
                  "X and Y",
       .notes =
           "A precomputed RDM is used as it is, whatever rdm= says. A similarity is undefined for "
           "an RDM "
           "that is zero, or constant if it is centred or ranked; rho_a and tau_a then give 0. "
           "Ranks, "
           "and the euclidean, gaussian and poisson RDMs, cost O(n²p) time and O(n²) memory; the "
           "rest need no RDM when rows far outnumber columns.",
       .source = "Kriegeskorte, Mur and Bandettini (2008)",
       .examples = {"rsa", "rsa-rdm=squared_euclidean-compare=euclidean",
                    "rsa-rdm=cosine-compare=pearson", "rsa-rdm=euclidean-compare=tau_a",
                    "rsa-rdm=gaussian-compare=corr_cov", "rsa-rdm=squared_euclidean-compare=bures",
                    "rsa-rdm=(poisson-prior_lambda=20-prior_weight=0.5)-compare=cosine"},
       .traits = rsa_traits},
      construct<Rsa>};
}

}  // namespace similis
