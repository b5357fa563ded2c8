#include "algorithms/kendall.hpp"

#include <cmath>

#include "simd/dispatch.hpp"

namespace similis {

Ordering::Ordering(std::span<const double> values, const Context& context, Rounding rounding)
    : order_(context.budget(), values.size()), positions_(context.budget(), values.size()) {
  const auto narrow = [](size_t value) { return static_cast<std::uint32_t>(value); };
  size_t repeats = 0;
  Sorter(values.size(), context, rounding)
      .rank(values, [&](size_t index, size_t position, Range group) {
        order_[position] = narrow(index);
        positions_[index] = narrow(position);
        if (group.size == 1) return;
        if (groups_.size() == 0) groups_ = {context.budget(), values.size()};
        groups_[position] = {narrow(group.begin), narrow(group.end())};
        positions_[index] |= simd::kTied;
        if (position + 1 == group.end()) return;
        order_[position] |= simd::kTied;
        tied_pairs_ += group.end() - position - 1;
        ++repeats;
      });
  distinct_ = values.size() - repeats;
}

void Ordering::centred_ranks(std::span<double> out) const {
  for (size_t index = 0; index < out.size(); ++index) {
    const size_t position = positions_[index] & ~simd::kTied;
    const bool tied = (positions_[index] & simd::kTied) != 0;
    out[index] = (tied ? real(groups_[position].begin) + real(groups_[position].end)
                       : real(2 * position + 1)) -
                 real(out.size());
  }
}

double kendall_tau(const Ordering& x, const Ordering& y, Tau variant, const Context& context) {
  if (x.is_constant() || y.is_constant()) return variant == Tau::a ? 0 : kNaN;
  const size_t size = x.order_.size();
  // A tie costs less on the side that gives the order.
  const Ordering& outer = x.distinct_ <= y.distinct_ ? x : y;
  const Ordering& inner = x.distinct_ <= y.distinct_ ? y : x;
  Buffer<std::uint64_t> bits(context.budget(), size / 64 + 1);
  Buffer<std::uint32_t> counts(context.budget(), size / 32 + 128);
  const auto balance = static_cast<double>(
      simd::loops().concordance(outer.order_.data(), inner.positions_.data(), inner.groups_.data(),
                                size, bits.data(), counts.data()));
  const std::uint64_t pairs = size * (size - 1) / 2;
  if (variant == Tau::a) return balance / real(pairs);
  if (variant == Tau::b)
    return balance / std::sqrt(real(pairs - x.tied_pairs_) * real(pairs - y.tied_pairs_));
  return 2 * balance * real(outer.distinct_) /
         (real(size) * real(size) * real(outer.distinct_ - 1));
}

}  // namespace similis
