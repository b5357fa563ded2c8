#include "rdm/methods.hpp"

#include <cmath>

#include <similis/rdm.hpp>

#include "naming/suggestions.hpp"
#include "simd/dispatch.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

constexpr auto kMethods = std::to_array<Method>({
    {.name = "cosine",
     .word = "cosine",
     .summary = "the cosine of the two vectors",
     .preparation = Preparation::unit_vector,
     .low = 0},
    {.name = "corr",
     .word = "pearson",
     .summary = "Pearson's correlation",
     .preparation = Preparation::unit_vector,
     .product = {.centred = true}},
    {.name = "cosine_cov",
     .word = "cosine_cov",
     .summary = "the cosine, whitened by the covariance of the entries",
     .preparation = Preparation::unit_vector,
     .product = {.whitened = true}},
    {.name = "corr_cov",
     .word = "corr_cov",
     .summary = "the correlation, whitened by the covariance of the entries",
     .preparation = Preparation::unit_vector,
     .product = {.centred = true, .whitened = true}},
    {.name = "spearman",
     .word = "spearman",
     .summary = "Spearman's rank correlation",
     .preparation = Preparation::ranks},
    {.name = "rho-a",
     .word = "rho_a",
     .summary = "Spearman's correlation, averaged over all ways to break ties",
     .preparation = Preparation::ranks,
     .divides_by_count = true},
    {.name = "tau-a",
     .word = "tau_a",
     .summary = "Kendall's tau over all pairs of entries",
     .preparation = Preparation::ordering,
     .tau = Tau::a,
     .divides_by_count = true},
    {.name = "tau-b",
     .word = "kendall",
     .summary = "Kendall's tau, corrected for ties",
     .preparation = Preparation::ordering,
     .tau = Tau::b},
    {.name = "tau-c",
     .word = "tau_c",
     .summary = "Stuart's tau, corrected for the number of distinct values",
     .preparation = Preparation::ordering,
     .tau = Tau::c},
    {.name = "bures",
     .word = "bures",
     .summary = "the normalised Bures similarity of the two kernels −½HDH",
     .preparation = Preparation::kernel_root,
     .low = 0},
    {.name = "bures_metric",
     .word = "bures_metric",
     .summary = "the squared Bures distance between the two kernels −½HDH",
     .preparation = Preparation::kernel_root,
     .closer = Direction::lower,
     .low = 0,
     .high = kInfinity},
    {.name = "neg_riem_dist",
     .word = "neg_riem_dist",
     .summary = "minus the Riemannian distance from the second RDM to the first plus noise",
     .preparation = Preparation::second_moments,
     .low = -kInfinity,
     .high = 0},
    {.name = "euclidean",
     .word = "euclidean",
     .summary = "the distance between the two vectors",
     .preparation = Preparation::entries,
     .closer = Direction::lower,
     .low = 0,
     .high = kInfinity},
});

MethodDescription description_of(const Method& method) {
  return {method.name, method.summary, method.closer};
}

}  // namespace

double Method::operations_per_entry() const {
  if (preparation == Preparation::second_moments) return 1000;
  return preparation == Preparation::unit_vector || preparation == Preparation::entries ? 2 : 100;
}

const char* Method::degeneracy() const {
  if (preparation == Preparation::second_moments)
    return "has second moments that are not positive definite";
  if (preparation == Preparation::kernel_root) return "has a kernel with no positive eigenvalue";
  return preparation == Preparation::unit_vector && !product.centred ? "is all zero"
                                                                     : "is constant";
}

void Method::score_ranks(Products& products, size_t entries) const {
  if (!divides_by_count) return products.normalise();
  const double m = real(entries);
  for (double& value : products.pairs)
    value = entries < 2 ? 0 : std::clamp(3 * value / (m * m * m - m), -1.0, 1.0);
}

double Method::score_roots(const BuresTerms& terms, double x_unit, double y_unit) const {
  return closer == Direction::higher ? terms.similarity() : terms.squared_distance(x_unit, y_unit);
}

std::span<const Method> method_table() { return kMethods; }

const Method& find_method(std::string_view name) {
  const auto same = [](char known, char typed) {
    return known == typed || (known == '-' && typed == '_');
  };
  for (const Method& method : kMethods) {
    if (name == method.word || std::ranges::equal(std::string_view(method.name), name, same))
      return method;
  }
  std::vector<std::string> known;
  for (const Method& method : kMethods) {
    known.emplace_back(method.name);
    if (!std::ranges::equal(known.back(), std::string_view(method.word), same))
      known.emplace_back(method.word);
  }
  refuse("there is no comparison method '", name, "'; ", suggest(name, known));
}

double entry_distance(std::span<const double> x, double x_unit, std::span<const double> y,
                      double y_unit) {
  if (x_unit < y_unit) return entry_distance(y, y_unit, x, x_unit);
  if (x_unit == 0) return 0;
  return x_unit * std::sqrt(simd::loops().squared_difference(x.data(), y.data(), y_unit / x_unit, 1,
                                                             x.size()));
}

std::vector<MethodDescription> comparison_methods() {
  std::vector<MethodDescription> descriptions(kMethods.size());
  std::ranges::transform(kMethods, descriptions.begin(), description_of);
  return descriptions;
}

MethodDescription describe_method(std::string_view method) {
  return description_of(find_method(method));
}

bool reads_sigma_k(std::string_view method) { return find_method(method).reads_sigma(); }

}  // namespace similis::rdm
