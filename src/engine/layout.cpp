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

Layout::Pairing Layout::pairing(bool reverse, bool symmetric) const {
  Pairing pairing;
  // Rows come first among the inputs, so this table need not be square.
  const size_t row_inputs =
      1 + *std::max_element(input_of_layer_.begin(), input_of_layer_.begin() + std::ssize(rows_));
  std::vector<size_t> pair_after(row_inputs * inputs_.size());  // a position plus 1, or 0
  for (size_t row = 0; row < rows_.size(); ++row) {
    for (size_t column = 0; column < columns_.size(); ++column) {
      Pair pair{input_of_layer_[row], input_of_layer_[rows_.size() + column]};
      if (symmetric && pair.x > pair.y) std::swap(pair.x, pair.y);
      size_t& known = pair_after[pair.x * inputs_.size() + pair.y];
      if (known == 0) {
        pairing.pairs.push_back(reverse ? Pair{pair.y, pair.x} : pair);
        known = pairing.pairs.size();
      }
      pairing.pair_of_cell.push_back(known - 1);
    }
  }
  return pairing;
}

}  // namespace similis
