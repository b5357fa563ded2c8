#include "measures/alignment/subspace.hpp"

#include <cmath>

#include "representation/cross_product.hpp"

namespace similis {
namespace {

struct ReductionKey {
  const char* key;
  Truncation::Rule rule;
};

constexpr std::array<ReductionKey, 3> kReductions = {{
    {"dim", Truncation::Rule::dim},
    {"var", Truncation::Rule::var},
    {"mass", Truncation::Rule::mass},
}};

/// The first columns of U as an input of their own, which is then packed once for all its pairs.
struct Basis {
  std::shared_ptr<const Components> components;
  CachedMatrix columns;
};

struct TakeBasis {
  Origin origin;
  size_t count;

  [[nodiscard]] Basis compute(const CachedMatrix& input, const Context& context) const {
    auto components = input.get(Decompose{origin}, context);
    MatrixView view = components->left.view();
    view.columns = count;
    return {std::move(components), input_over(view)};
  }
  bool operator==(const TakeBasis&) const = default;
};

struct MultiplyBases {
  std::shared_ptr<const Basis> x;
  std::shared_ptr<const Basis> y;

  [[nodiscard]] Matrix compute(const Cell& /*cell*/, const Context& context) const {
    return true_cross_product(column_panels(x->columns, Origin::zero, context),
                              column_panels(y->columns, Origin::zero, context), context);
  }
  bool operator==(const MultiplyBases&) const = default;
};

}  // namespace

Subspace Subspace::of(const CachedMatrix& input, Origin origin, const Context& context) {
  auto components = input.get(Decompose{origin}, context);
  const size_t rank = components->rank;
  return {unowned(input), origin, std::move(components), rank, input.columns()};
}

double Subspace::norm() const { return std::sqrt(squared_norm(values())) / components->scale; }

std::vector<Token> Truncation::tokens() {
  return {Token::integer("dim", "first reduce each input to this many principal components")
              .at_least(1)
              .with_placeholder({"dim", 10}),
          Token::number("var",
                        "first reduce each input to the fewest principal components that "
                        "hold more than this share of its variance")
              .above(0)
              .at_most(1),
          Token::number(
              "mass",
              "like var, but the share is of the sum of the singular values, not of their squares")
              .above(0)
              .at_most(1),
          Token::choice(
              "pca",
              {{"centered", "the columns are centred before the principal components are found"},
               {"uncentered",
                "the principal components are found without centring; later steps still centre"}})};
}

void Truncation::normalise(ParsedName& parsed) {
  const char* given = nullptr;
  for (const auto& [key, rule] : kReductions) {
    if (!parsed.has(key)) continue;
    if (given != nullptr)
      parsed.reject(key, concat("a name has one reduction, but here are ", given, " and ", key));
    given = key;
  }
  if (given == nullptr) parsed.reset("pca");
}

void Truncation::normalise_required(ParsedName& parsed) {
  if (Truncation(parsed).keeps_all()) parsed.set("var", "0.99");
  normalise(parsed);
}

std::vector<InputChange> Truncation::changes_towards(const ParsedName& goal,
                                                     const std::string& family,
                                                     const std::string& reduced_family) {
  for (const auto& [key, rule] : kReductions) {
    if (!goal.sets(key)) continue;
    return {{"give it each input's leading principal components",
             {family, concat(reduced_family, "-", key, "=", goal.word(key))},
             std::bind_front(&Truncation::coordinates, Truncation(rule, goal.number(key)))}};
  }
  return {};
}

Table Truncation::coordinates(const CachedMatrix& input, const Context& context) const {
  const size_t kept = apply(input, Origin::mean, context).count;
  return read_table(*input.get(Coordinates{Origin::mean, kept}, context)->reader());
}

Truncation::Truncation(const ParsedName& parsed)
    : origin_(parsed.is_default("pca") ? Origin::mean : Origin::zero) {
  for (const auto& [key, rule] : kReductions) {
    if (!parsed.has(key)) continue;
    rule_ = rule;
    amount_ = parsed.number(key);
  }
}

size_t Truncation::count(std::span<const double> values) const {
  if (rule_ == Rule::dim) return std::min(values.size(), static_cast<size_t>(amount_));
  if (amount_ == 1) return values.size();
  const double total = rule_ == Rule::var ? squared_norm(values) : sum_of(values);
  size_t kept = 0;
  for (double held = 0; kept < values.size() && held <= amount_ * total; ++kept)
    held += rule_ == Rule::var ? values[kept] * values[kept] : values[kept];
  return kept;
}

Subspace Truncation::apply(const CachedMatrix& input, Origin origin, const Context& context) const {
  if (keeps_all()) return Subspace::of(input, origin, context);
  Subspace kept = Subspace::of(input, origin_, context);
  kept.width = kept.count = count(kept.values());
  if (centres() || origin == Origin::zero) return kept;
  const CachedMatrixPtr reduced = input.get(Coordinates{Origin::zero, kept.count}, context);
  Subspace centred = Subspace::of(*reduced, Origin::mean, context);
  centred.input = reduced;
  return centred;
}

Matrix overlap(const Cell& cell, const Subspace& x, const Subspace& y, const Context& context,
               std::span<const double> x_weights, std::span<const double> y_weights) {
  if (x.count == 0 || y.count == 0) return {x.count, y.count, context};
  // Unless few components are kept, one product of the whole bases serves every reduction.
  const bool few = 2 * x.count * y.count < x.components->rank * y.components->rank;
  const auto basis = [&](const Subspace& side) {
    return side.input->get(TakeBasis{side.origin, few ? side.count : side.components->rank},
                           context);
  };
  const auto product = cell.get(MultiplyBases{basis(x), basis(y)}, context);
  return Matrix::of(x.count, y.count, context, [&](size_t i, size_t j) {
    return (*product)(i, j) * (x_weights.empty() ? 1 : x_weights[i]) *
           (y_weights.empty() ? 1 : y_weights[j]);
  });
}

Matrix outside_of(const Subspace& x, const Subspace& y, Factor product, const Context& context) {
  Matrix rest = Matrix::of(y.input->rows(), y.count, context, y.components->left);
  add_product(x.basis(), product, rest.begin(), context, -1);
  return rest;
}

void require_spread(const Cell& cell, bool x_has_some, bool y_has_some, Origin origin) {
  if (x_has_some && y_has_some) return;
  throw Undefined(concat(origin == Origin::mean ? "all its rows are equal" : "it is zero",
                         ", so it has no direction"),
                  x_has_some ? &cell.y : &cell.x);
}

}  // namespace similis
