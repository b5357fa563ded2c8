#include "group/flipped_maps.hpp"

#include "inference/distributions.hpp"
#include "representation/block_reader.hpp"
#include "representation/scaled_reader.hpp"
#include "support/text.hpp"

namespace similis::group {
namespace {

bool can_be_tested(std::span<const double> values, size_t point) {
  const auto infinite = std::ranges::find_if(values, [](double x) { return std::isinf(x); });
  if (infinite != values.end())
    refuse("the map of subject ", infinite - values.begin(), " is infinite at point ", point);
  return std::ranges::none_of(values, [](double x) { return std::isnan(x); }) &&
         std::ranges::count(values, values.front()) < std::ssize(values);
}

}  // namespace

FlippedMaps::FlippedMaps(const MatrixView& maps, double chance, MapTest& test,
                         const Context& context)
    : subjects_(maps.rows) {
  const BlockReaderPtr reader = borrow_matrix(maps);
  const Range all{0, maps.columns};
  const auto each_point = [&](const auto& visit) {
    for (size_t piece = 0; piece < all.pieces(kBlockColumns); ++piece) {
      context.checkpoint();
      const Range points = all.piece(piece, kBlockColumns);
      Matrix block = read_block(*reader, {{0, subjects_}, points}, context).transpose(context);
      for (size_t j = 0; j < points.size; ++j) {
        for (double& value : block.row(j)) value -= chance;
        if (can_be_tested(block.row(j), points.begin + j)) visit(points.begin + j, block.row(j));
      }
    }
  };
  // A volume is mostly outside the brain, so its points are counted before any is stored.
  each_point([&](size_t column, std::span<double>) { columns_.push_back(column); });
  if (columns_.empty())
    refuse("no point can be tested: at each, a subject has NaN or all have the same value");
  panels_ = {context.budget(), stride() * subjects_, 0.0};
  test.means.assign(maps.columns, kNaN);
  test.t.assign(maps.columns, kNaN);
  size_t point = 0;
  each_point([&](size_t column, std::span<double> values) {
    const auto [least, greatest] = std::ranges::minmax(values);
    const double scale = unit_scale(std::max(-least, greatest));
    for (double& value : values) value *= scale;
    const Moments moments(values);
    test.means[column] = moments.mean / scale + chance;
    test.t[column] = moments.mean / std::sqrt(moments.variance / moments.count);
    const double share = 1 / std::sqrt(squared_norm(values) * real(subjects_));
    double* line = &panels_[point / kBatch * kBatch * subjects_ + point % kBatch];
    for (size_t s = 0; s < subjects_; ++s) line[s * kBatch] = values[s] * share;
    ++point;
  });
}

void FlippedMaps::cosines(const std::vector<double>& signs, double* out) const {
  simd::typed<double>().dot_products({signs.data(), panels_.data(), subjects_},
                                     {kBatch, columns_.size(), stride(), false}, false, out);
}

}  // namespace similis::group
