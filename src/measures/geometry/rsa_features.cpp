#include "measures/geometry/rsa_features.hpp"

#include <cmath>

#include "linalg/svd.hpp"
#include "rdm/bures.hpp"
#include "representation/cross_product.hpp"

namespace similis {
namespace {

constexpr double kLeastSurviving = 1e-6;

/// One side, centred and scaled.
struct Points {
  Points(const RdmChoice::Embedding& embedding, const Context& context)
      : input(*embedding.points),
        panels(column_panels(input, Origin::mean, context)),
        norms(panels.squared_row_norms(context)),
        trace(simd::loops().sum(norms->data(), norms->size())),
        unit(embedding.factor / panels.scaled().scale() / panels.scaled().scale()) {}

  const CachedMatrix& input;
  ColumnPanels<double> panels;
  std::shared_ptr<const Buffer<double>> norms;
  double trace;
  double unit;
};

struct Sum {
  double value;
  double before_centring;
};

Sum product_of_rdms(const Points& x, const Points& y, rdm::InnerProduct product,
                    const Context& context) {
  const double n = real(x.input.rows());
  const double kernels = &x == &y ? x.panels.squared_gram_norm(context)
                                  : squared_cross_norm(x.panels, y.panels, context);
  const double traces = x.trace * y.trace;
  if (product.whitened) return {kernels - (product.centred ? traces / (n - 1) : 0), kernels};
  const double dot =
      n * simd::typed<double>().dot(x.norms->data(), y.norms->data(), x.norms->size()) + traces +
      2 * kernels;
  return {dot - (product.centred ? 2 * n * traces / (n - 1) : 0), dot};
}

}  // namespace

bool compares_embeddings(const rdm::Method& method) {
  return method.preparation == rdm::Preparation::entries ||
         method.preparation == rdm::Preparation::unit_vector ||
         method.preparation == rdm::Preparation::kernel_root;
}

std::optional<double> compare_embeddings(const RdmChoice::Embedding& x,
                                         const RdmChoice::Embedding& y, const rdm::Method& method,
                                         const Context& context) {
  const Points a(x, context);
  const Points b(y, context);
  if (method.preparation == rdm::Preparation::kernel_root) {
    const rdm::BuresTerms terms{
        nuclear_norm(cross_product(a.input, b.input, Origin::mean, context), context), a.trace,
        b.trace};
    return method.score_roots(terms, a.unit, b.unit);
  }
  const Sum xx = product_of_rdms(a, a, method.product, context);
  const Sum yy = product_of_rdms(b, b, method.product, context);
  const double xy = product_of_rdms(a, b, method.product, context).value;
  if (method.preparation == rdm::Preparation::entries) {
    if (&a.input == &b.input) return 0;
    const double unit = std::max(a.unit, b.unit);
    const double squares =
        xx.value * std::pow(a.unit / unit, 2) + yy.value * std::pow(b.unit / unit, 2);
    const double difference = squares - 2 * xy * (a.unit / unit) * (b.unit / unit);
    return difference >= kLeastSurviving * squares ? std::optional(std::sqrt(difference) * unit)
                                                   : std::nullopt;
  }
  if (a.trace == 0 || b.trace == 0) return kNaN;
  if (xx.value < kLeastSurviving * xx.before_centring ||
      yy.value < kLeastSurviving * yy.before_centring)
    return std::nullopt;
  return std::clamp(xy / std::sqrt(xx.value * yy.value), -1.0, 1.0);
}

}  // namespace similis
