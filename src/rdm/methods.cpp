#include "rdm/methods.hpp"

#include <similis/rdm.hpp>

#include "naming/suggestions.hpp"
#include "support/text.hpp"

namespace similis::rdm {
namespace {

using MethodKind = Method::Kind;

constexpr std::array<Method, 12> kMethods = {{
    {"cosine", "the cosine of the two vectors", MethodKind::cosine},
    {"corr", "Pearson's correlation", MethodKind::cosine, {.centred = true}},
    {"cosine_cov",
     "the cosine, whitened by the covariance of the entries",
     MethodKind::cosine,
     {.whitened = true}},
    {"corr_cov",
     "the correlation, whitened by the covariance of the entries",
     MethodKind::cosine,
     {true, true}},
    {"spearman", "Spearman's rank correlation", MethodKind::spearman},
    {"rho-a", "Spearman's correlation, averaged over all ways to break ties", MethodKind::rho_a},
    {"tau-a", "Kendall's tau over all pairs of entries", MethodKind::tau, {}, Tau::a},
    {"tau-b", "Kendall's tau, corrected for ties", MethodKind::tau, {}, Tau::b},
    {"tau-c",
     "Stuart's tau, corrected for the number of distinct values",
     MethodKind::tau,
     {},
     Tau::c},
    {"bures", "the normalised Bures similarity of the two kernels −½HDH", MethodKind::bures},
    {"bures_metric", "the squared Bures distance between the two kernels −½HDH",
     MethodKind::bures_metric},
    {"neg_riem_dist", "minus the Riemannian distance from the second RDM to the first plus noise",
     MethodKind::riemann},
}};

MethodDescription description_of(const Method& method) {
  return {method.name, method.summary, method.closer()};
}

}  // namespace

const char* Method::degeneracy() const {
  if (kind == Kind::riemann) return "has second moments that are not positive definite";
  if (kind == Kind::bures) return "has a kernel with no positive eigenvalue";
  return kind == Kind::cosine && !product.centred ? "is all zero" : "is constant";
}

const Method& find_method(std::string_view name) {
  name = name == "kendall" ? "tau-b" : name == "pearson" ? "corr" : name;
  const auto same = [](char known, char typed) {
    return known == typed || (known == '-' && typed == '_');
  };
  std::vector<std::string> known = {"kendall"};
  for (const Method& method : kMethods) {
    if (std::ranges::equal(std::string_view(method.name), name, same)) return method;
    known.emplace_back(method.name);
  }
  refuse("there is no comparison method '", name, "'; ", suggest(name, known));
}

void correlate_ranks(Products& products, Method::Kind kind, size_t entries) {
  if (kind == Method::Kind::spearman) return products.normalise();
  const double m = real(entries);
  for (double& value : products.pairs)
    value = entries < 2 ? 0 : std::clamp(3 * value / (m * m * m - m), -1.0, 1.0);
}

std::vector<MethodDescription> comparison_methods() {
  std::vector<MethodDescription> descriptions(kMethods.size());
  std::ranges::transform(kMethods, descriptions.begin(), description_of);
  return descriptions;
}

MethodDescription describe_method(std::string_view method) {
  return description_of(find_method(method));
}

}  // namespace similis::rdm
