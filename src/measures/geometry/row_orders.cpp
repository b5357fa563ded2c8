#include "measures/geometry/row_orders.hpp"

#include "rdm/condensed.hpp"

namespace similis {

RowOrderer::RowOrderer(const RdmChoice& choice, const CachedMatrix& input, const Context& context)
    : rows_(input.rows()) {
  if (input.kind() == Kind::features && !choice.has_embedding()) {
    whole_ = input.get(choice, context.step(0));
    rounding_ = whole_->rounding;
    return;
  }
  const RdmChoice::Embedding embedding = input.kind() == Kind::features
                                             ? choice.embed(input, context)
                                             : RdmChoice::Embedding{unowned(input), 1};
  points_ = embedding.points;
  rounding_ = remoteness_.emplace(*points_, Nearness::euclidean, context).rounding(0);
  rounding_.per_root *= embedding.offset;
}

void RowOrderer::order(size_t strip, Ordering* out, const Context& context) const {
  const Range own = Range{0, rows_}.piece(strip, Remoteness::kStripRows);
  const size_t stride = Remoteness::stride(rows_);
  Buffer<double> entries(context.budget(), own.size * stride);
  if (remoteness_) remoteness_->read(strip, entries.data(), context);
  Sorter sorter(rows_ - 1, context, rounding_);
  for (size_t i = own.begin; i < own.end(); ++i) {
    double* row = &entries[(i - own.begin) * stride];
    for (size_t j = 0; whole_ && j < rows_; ++j) {
      if (j != i)
        row[j] = whole_->entries[rdm::pair_position(std::min(i, j), std::max(i, j), rows_)];
    }
    std::copy(row + i + 1, row + rows_, row + i);
    sorter.sort({row, rows_ - 1});
    *out++ = {sorter, context};
  }
}

OrderRows::Orders OrderRows::compute(const CachedMatrix& input, const Context& context) const {
  const RowOrderer orderer(choice, input, context);
  Orders orders(input.rows());
  const size_t strips = divide_up(orders.size(), Remoteness::kStripRows);
  const Context pass = context.with_scratch(Remoteness::strip_bytes(orders.size()));
  pass.for_each(strips, [&](size_t strip, size_t) {
    orderer.order(strip, &orders[strip * Remoteness::kStripRows], pass);
    pass.advance(1 / real(strips));
  });
  return orders;
}

OrderRows::Orders OrderRows::reorder(const std::shared_ptr<const Orders>& original,
                                     const CachedMatrix& shuffled, const Context& context) {
  const Order& order = *shuffled.order();
  Orders orders(order.size());
  for (size_t i = 0; i < order.size(); ++i) {
    const auto move = [&, own = order[i]](const std::uint32_t* from, std::uint32_t* to) {
      for (const std::uint32_t other : order) {
        if (other != own) *to++ = from[other - (other > own ? 1 : 0)];
      }
    };
    orders[i] = (*original)[order[i]].rearranged(move, context);
  }
  return orders;
}

}  // namespace similis
