// Representational similarity analysis: each input gives an RDM, and the two are compared.
#include "measures/geometry/rsa.hpp"

#include <cmath>
#include <tuple>

#include "measures/family.hpp"
#include "measures/geometry/ranked_rdm.hpp"
#include "measures/geometry/rsa_features.hpp"
#include "rdm/bures.hpp"
#include "rdm/condensed.hpp"
#include "rdm/riemann.hpp"
#include "rdm/stacks.hpp"
#include "representation/column_summary.hpp"
#include "support/text.hpp"

namespace similis {
namespace {

using rdm::Preparation;

/// The kernel root of an RDM that was divided by `unit`.
struct ScaledRoot {
  rdm::KernelRoot root;
  double unit;
};

struct DecomposeRdm {
  RdmChoice choice;
  [[nodiscard]] ScaledRoot compute(const CachedMatrix& input, const Context& context) const {
    const auto rdm = input.get(choice, context);
    return {rdm::KernelRoot(rdm->entries, context), rdm->unit};
  }
  bool operator==(const DecomposeRdm&) const = default;
};

/// The RDM as the data of a Riemannian distance, with Σ = I.
struct TargetRdm {
  RdmChoice choice;
  [[nodiscard]] rdm::RiemannTarget compute(const CachedMatrix& input,
                                           const Context& context) const {
    const Matrix ones = Matrix::of(1, input.rows(), context, [](size_t, size_t) { return 1.0; });
    return {input.get(choice, context)->entries, rdm::sigma_contrasts(ones, context), context};
  }
  bool operator==(const TargetRdm&) const = default;
};

template <class T>
BlockReaderPtr as_stack(const Buffer<T>& entries) {
  return borrow_matrix({entries.data(), 1, entries.size()});
}

const rdm::Method& method_of(const ParsedName& parsed) {
  return rdm::find_method(parsed.word("compare"));
}

class Rsa final : public Measure {
 public:
  Rsa(RdmChoice choice, const rdm::Method& method) : choice_(choice), method_(method) {}
  explicit Rsa(const ParsedName& parsed) : Rsa(RdmChoice::read(parsed), method_of(parsed)) {}

  [[nodiscard]] unsigned revision() const override { return 1; }

  [[nodiscard]] RowWeight row_weight() const override {
    const bool grows = choice_.type == RdmChoice::Type::euclidean ||
                       choice_.type == RdmChoice::Type::squared_euclidean ||
                       choice_.type == RdmChoice::Type::squared_euclidean_normalized;
    return grows && !method_.uses_ranks() ? RowWeight::kernel : RowWeight::bounded;
  }

  /// These comparisons of squared Euclidean RDMs see only the centred linear kernels, as Procrustes
  /// and CKA do.
  [[nodiscard]] Needs needs() const override {
    const bool is_squared = choice_.type == RdmChoice::Type::squared_euclidean ||
                            choice_.type == RdmChoice::Type::squared_euclidean_normalized;
    const bool is_whitened_cosine = method_.preparation == Preparation::unit_vector &&
                                    method_.product.whitened && !method_.product.centred;
    return is_squared && (is_whitened_cosine || method_.preparation == Preparation::kernel_root)
               ? Needs::covariance
               : Needs::rows;
  }

  [[nodiscard]] bool accepts(Kind kind) const override { return choice_.accepts(kind); }

  [[nodiscard]] bool uses_blas() const override { return method_.decomposes(); }

  void plan(SharedWork& shared) const override {
    if (method_.preparation == Preparation::ranks) shared.join<RdmRanking>().want(RankRdm{choice_});
    if (method_.preparation == Preparation::ordering)
      shared.join<RdmRanking>().want(OrderRdm{choice_});
  }

  void reduce(const CachedMatrix& input, const SharedWork& /*shared*/,
              const Context& context) const override {
    if (method_.uses_ranks() || input.rows() < least_rows() || is_tall(input, context)) return;
    context.require(bytes_per_entry() * real(rdm::count_pairs(input.rows())));
    if (method_.preparation == Preparation::kernel_root) {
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
    switch (method_.preparation) {
      case Preparation::entries:
        return {distance(cell, context)};
      case Preparation::unit_vector:
        return {cosine(cell, context)};
      case Preparation::ranks:
        return {rank_correlation(cell, context)};
      case Preparation::ordering:
        return {kendall(cell, context)};
      case Preparation::kernel_root:
        return {bures(cell, context)};
      case Preparation::second_moments:
        break;
    }
    return {riemann(cell, context)};
  }

  [[nodiscard]] Cost cost(const PairShape& shape) const override {
    if (prefers_columns(shape.n, std::max(shape.p, shape.q), shape.call.context))
      return shape.columns(0);
    Cost cost = shape.whole_rdms(bytes_per_entry());
    // The search for the best share of noise takes the eigenvalues of about 90 mixtures.
    if (method_.preparation == Preparation::second_moments)
      cost.operations += 90 * std::pow(shape.n, 3);
    return cost;
  }

 private:
  [[nodiscard]] size_t least_rows() const { return method_.divides_by_count ? 3 : 2; }

  [[nodiscard]] double bytes_per_entry() const {
    if (method_.preparation == Preparation::second_moments) return 96;  // several square matrices
    return method_.uses_ranks() ? RdmRanking::kBytesPerEntry : 8;
  }

  [[nodiscard]] bool can_avoid_rdms() const {
    return choice_.has_embedding() && compares_embeddings(method_);
  }

  [[nodiscard]] bool prefers_columns(double rows, double columns, const Context& context) const {
    const Route route = context.options().route;
    return can_avoid_rdms() &&
           (route == Route::features || (route == Route::automatic && rows > 8 * columns));
  }

  [[nodiscard]] bool is_tall(const CachedMatrix& input, const Context& context) const {
    return input.kind() == Kind::features &&
           prefers_columns(real(input.rows()), real(input.columns()), context);
  }

  void require_scorable(const Cell& cell, bool x_is_fine, bool y_is_fine) const {
    if ((x_is_fine && y_is_fine) || method_.divides_by_count) return;
    throw Undefined(concat("its RDM ", method_.degeneracy()), x_is_fine ? &cell.y : &cell.x);
  }

  [[nodiscard]] double distance(const Cell& cell, const Context& context) const {
    const auto x = cell.x.get(choice_, context);
    const auto y = cell.y.get(choice_, context);
    return rdm::entry_distance(x->entries, x->unit, y->entries, y->unit);
  }

  [[nodiscard]] double cosine(const Cell& cell, const Context& context) const {
    const auto x = cell.x.get(choice_, context);
    const auto y = cell.y.get(choice_, context);
    rdm::Products products = rdm::multiply_stacks(*as_stack(x->entries), *as_stack(y->entries),
                                                  method_.product, context);
    require_scorable(cell, products.selves[0][0] > 0, products.selves[1][0] > 0);
    products.normalise();
    return products.pairs[0];
  }

  [[nodiscard]] double rank_correlation(const Cell& cell, const Context& context) const {
    const auto x = cell.x.get(RankRdm{choice_}, context);
    const auto y = cell.y.get(RankRdm{choice_}, context);
    rdm::Products products = rdm::multiply_stacks(*as_stack(*x), *as_stack(*y), {}, context);
    require_scorable(cell, products.selves[0][0] > 0, products.selves[1][0] > 0);
    method_.score_ranks(products, x->size());
    return products.pairs[0];
  }

  [[nodiscard]] double kendall(const Cell& cell, const Context& context) const {
    const auto x = cell.x.get(OrderRdm{choice_}, context);
    const auto y = cell.y.get(OrderRdm{choice_}, context);
    require_scorable(cell, !x->is_constant(), !y->is_constant());
    return kendall_tau(*x, *y, method_.tau, context);
  }

  [[nodiscard]] double bures(const Cell& cell, const Context& context) const {
    const auto x = cell.x.get(DecomposeRdm{choice_}, context);
    const auto y = cell.y.get(DecomposeRdm{choice_}, context);
    const rdm::BuresTerms terms = rdm::bures_terms(x->root, y->root, context);
    if (method_.closer == Direction::higher)
      require_scorable(cell, terms.x_trace > 0, terms.y_trace > 0);
    return method_.score_roots(terms, x->unit, y->unit);
  }

  [[nodiscard]] double riemann(const Cell& cell, const Context& context) const {
    const auto model = cell.x.get(choice_, context);
    const auto data = cell.y.get(TargetRdm{choice_}, context);
    require_scorable(cell, true, data->is_defined());
    return -data->distance(model->entries, context);
  }

  RdmChoice choice_;
  const rdm::Method& method_;
};

Token comparison_token() {
  std::vector<Form> choices;
  for (const rdm::Method& method : rdm::method_table()) {
    choices.push_back({method.word, method.summary});
    std::string name = method.name;
    std::ranges::replace(name, '-', '_');  // a dash would end the token
    if (name != method.word) choices.push_back({name, concat("the same as ", method.word)});
  }
  return Token::choice("compare", std::move(choices)).by_default("rho_a").always_written();
}

/// Names that give the same number become one.
void normalise_rsa(ParsedName& parsed) {
  const auto replace = [&](const char* key, const char* from, const char* to) {
    if (parsed.word(key) == from) parsed.set(key, to);
  };
  const rdm::Method& method = method_of(parsed);
  if (parsed.word("compare") != method.word) parsed.set("compare", method.word);
  RdmChoice::normalise(parsed);
  if (method.closer == Direction::higher)
    replace("rdm", "squared_euclidean_normalized", "squared_euclidean");
  if (method.uses_ranks()) {
    replace("rdm", "euclidean", "squared_euclidean");
    replace("rdm", "gaussian", "squared_euclidean");
  }
}

Traits rsa_traits(const ParsedName& parsed) {
  const RdmChoice choice = RdmChoice::read(parsed);
  const rdm::Method& method = method_of(parsed);
  return {.low = method.low,
          .high = method.high,
          .closer = method.closer,
          .symmetric = method.is_symmetric(),
          .metric = method.is_metric(),
          .invariances = method.closer == Direction::higher ? choice.invariances_of_direction()
                                                            : choice.invariances()};
}

}  // namespace

std::unique_ptr<Measure> distance_between_rdms(const RdmChoice& choice) {
  return std::make_unique<Rsa>(choice, rdm::find_method("euclidean"));
}

Family rsa_family() {
  return {
      {.form = {"rsa",
                "Representational similarity analysis: compares the inputs' dissimilarity matrices",
                {RdmChoice::token().always_written(), comparison_token()},
                normalise_rsa},
       .formula = "compare(d, e), where d and e are the entries above the diagonals of the RDMs of "
                  "X and Y",
       .equations = {{R"(\mathrm{compare}(d, e))",
                      "The vectors $d$ and $e$ list the dissimilarity of every pair of rows, in "
                      "$X$ and in $Y$. The token `rdm` says what a dissimilarity is, and `compare` "
                      "how the two lists are compared."},
                     {R"(d = (D_{12}, D_{13}, \ldots, D_{n-1, n}))",
                      "$D$ is the RDM of $X$, so $d$ holds the entries above its diagonal."}},
       .notes = "It asks whether the samples that are far apart in X are also far apart in Y. An "
                "input that is a precomputed RDM is used as it is, whatever rdm= says. A "
                "similarity is undefined if an RDM is zero. One that centres or ranks the entries "
                "is also undefined if an RDM is constant, but rho_a and tau_a then give 0. "
                "neg_riem_dist takes X as the model and Y as the data, whose second moments must "
                "be positive definite, and costs O(n³) time. Comparing ranks costs O(n²p) time and "
                "O(n²) memory, and so do the euclidean, gaussian and poisson RDMs. The rest are "
                "computed without forming an RDM when there are far more rows than columns.",
       .source = "Kriegeskorte, Mur and Bandettini (2008)",
       .examples = {"rsa", "rsa-rdm=squared_euclidean-compare=euclidean",
                    "rsa-rdm=cosine-compare=pearson", "rsa-rdm=euclidean-compare=tau_a",
                    "rsa-rdm=gaussian-compare=corr_cov", "rsa-rdm=squared_euclidean-compare=bures",
                    "rsa-rdm=(poisson-prior_lambda=20-prior_weight=0.5)-compare=cosine"},
       .traits = rsa_traits},
      construct<Rsa>};
}

}  // namespace similis
