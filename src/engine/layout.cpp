#include "engine/layout.hpp"

#include "support/text.hpp"

namespace similis {

Layout::Layout(const std::vector<Layer>& rows, const std::vector<Layer>& columns)
    : rows_(rows), columns_(columns) {
  if (rows.empty() || columns.empty())
    refuse("there is nothing to compare: a set of inputs is empty");
  inputs_.reserve(rows.size() + columns.size());
  input_of_layer_.reserve(rows.size() + columns.size());
  const auto add = [this](const Layer& layer) {
    const CachedMatrixPtr& input = layer.representation.input();
    const auto position = static_cast<size_t>(std::ranges::find(inputs_, input) - inputs_.begin());
    if (position == inputs_.size()) inputs_.push_back(input);
    return input_of_layer_.emplace_back(position);
  };
  for (const Layer& layer : rows) add(layer);
  const size_t row_inputs = inputs_.size();
  for (const Layer& layer : columns) overlaps_ = add(layer) < row_inputs || overlaps_;
}

std::string Layout::name(size_t input) const {
  const auto layer =
      static_cast<size_t>(std::ranges::find(input_of_layer_, input) - input_of_layer_.begin());
  const bool is_row = layer < rows_.size();
  const std::string& label = is_row ? rows_[layer].label : columns_[layer - rows_.size()].label;
  // The side tells apart two models' layers of one name.
  const bool ambiguous = std::ranges::any_of(is_row ? columns_ : rows_, [&](const Layer& other) {
    return other.label == label && other.representation.input() != inputs_[input];
  });
  return concat("input '", label, "'",
                !ambiguous ? ""
                : is_row   ? " of the first set"
                           : " of the second set");
}

bool Layout::is_square() const {
  const std::span all(input_of_layer_);
  return std::ranges::equal(all.first(rows_.size()), all.subspan(rows_.size()));
}

Layout::Pairing Layout::pairing(Block block, bool reverse, bool symmetric) const {
  const auto rows = std::span(input_of_layer_).subspan(block.rows.begin, block.rows.size);
  const auto columns =
      std::span(input_of_layer_).subspan(rows_.size() + block.columns.begin, block.columns.size);
  Pairing pairing;
  std::vector<size_t>& used = pairing.input_of;
  used.reserve(rows.size() + columns.size());
  used.insert(used.end(), rows.begin(), rows.end());
  used.insert(used.end(), columns.begin(), columns.end());
  std::ranges::sort(used);
  used.erase(std::unique(used.begin(), used.end()), used.end());
  pairing.grid.inputs.reserve(used.size());
  for (const size_t input : used) pairing.grid.inputs.push_back(inputs_[input]);
  const auto place = [&](size_t input) {
    return static_cast<size_t>(std::ranges::lower_bound(used, input) - used.begin());
  };

  // Rows come first among the inputs, so this table need not be square.
  std::vector<size_t> pair_after((1 + place(std::ranges::max(rows))) * used.size());
  std::vector<Pair>& pairs = pairing.grid.pairs;
  for (const size_t row : rows) {
    for (const size_t column : columns) {
      Pair pair{place(row), place(column)};
      if (symmetric && pair.x > pair.y) std::swap(pair.x, pair.y);
      size_t& known = pair_after[pair.x * used.size() + pair.y];  // a position plus 1, or 0
      if (known == 0) {
        pairs.push_back(reverse ? Pair{pair.y, pair.x} : pair);
        known = pairs.size();
      }
      pairing.pair_of_cell.push_back(known - 1);
    }
  }
  return pairing;
}

}  // namespace similis
