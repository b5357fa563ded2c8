#include <similis/representation.hpp>

#include "representation/cached_matrix.hpp"

namespace similis {
namespace {

CachedMatrixPtr make_input(BlockReaderPtr reader, Element element, Kind kind, Reuse reuse) {
  const bool single =
      element == Element::float16 || element == Element::bfloat16 || element == Element::float32;
  return std::make_shared<CachedMatrix>(std::move(reader), kind, single, reuse);
}

}  // namespace

Representation::Representation(const MatrixView& matrix, Kind kind)
    : input_(make_input(copy_matrix(matrix), matrix.element, kind, Reuse::repeated)) {}

Representation Representation::borrow(const MatrixView& matrix, Kind kind, Reuse reuse) {
  return Representation(make_input(borrow_matrix(matrix), matrix.element, kind, reuse));
}

Representation Representation::in_runs(RowDesign design, const std::vector<size_t>& lengths) const {
  return Representation(std::make_shared<const CachedMatrix>(input_->in_runs(design, lengths)));
}

}  // namespace similis
