// What the binding files share. Bindings convert, release the GIL and call.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <similis/similis.hpp>

namespace similis::python {

namespace nb = nanobind;
using namespace nb::literals;

using Matrix = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>;

MatrixView view_of(const Matrix& matrix);

/// A float32 or float64 matrix through the buffer protocol, which is the quickest way to one.
class BufferView {
 public:
  explicit BufferView(nb::handle array);
  ~BufferView() { PyBuffer_Release(&buffer_); }
  BufferView(const BufferView&) = delete;
  BufferView& operator=(const BufferView&) = delete;

  /// Empty for any other array.
  [[nodiscard]] const std::optional<MatrixView>& matrix() const { return matrix_; }

 private:
  Py_buffer buffer_{};
  std::optional<MatrixView> matrix_;
};

/// Keeps alive the array that the representation refers to.
struct HeldInput {
  Matrix array;
  Representation representation;
};

/// Python passes each layer as a tuple of its label and its input.
using Labelled = std::vector<std::pair<std::string, const HeldInput*>>;

inline std::vector<Layer> layers_of(const Labelled& inputs) {
  std::vector<Layer> layers;
  for (const auto& [label, input] : inputs) layers.push_back({label, input->representation});
  return layers;
}

/// Options for a call that runs without the GIL: they poll for Ctrl-C and forward progress.
Options interruptible(const Options& options, nb::handle progress);

/// Calls work(options) without the GIL.
template <class Work>
auto released(const Options& options, const Work& work, nb::handle progress = nb::none()) {
  const nb::gil_scoped_release release;
  return work(interruptible(options, progress));
}

using Array = nb::ndarray<nb::numpy, double>;

/// Hands the numbers to NumPy without a copy.
Array to_numpy(std::vector<double> values, const std::vector<size_t>& shape);

inline Array to_numpy(Table table) {
  return to_numpy(std::move(table.values), {table.rows, table.columns});
}

inline Array to_numpy(std::vector<double> values) {
  const size_t size = values.size();
  return to_numpy(std::move(values), {size});
}

using Vector = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// Copies the entries of a contiguous array of any shape.
template <class... Constraints>
std::vector<double> values_of(const nb::ndarray<const double, Constraints...>& array) {
  return {array.data(), array.data() + array.size()};
}

/// Binds a member that is a Table or a vector, as a method that copies it into an array.
template <class Class, class Member>
auto as_array(Member Class::*member) {
  return [member](const Class& object) { return to_numpy(object.*member); };
}

inline Array array_over(Table& table) { return {table.values.data(), {table.rows, table.columns}}; }
inline Array array_over(std::vector<double>& values) { return {values.data(), {values.size()}}; }

/// The same as a property and without the copy, for results that may be large. The array keeps the
/// result alive.
template <class Class, class Member>
auto as_view(Member Class::*member) {
  return [member](Class& object) { return array_over(object.*member); };
}

inline rdm::ComparisonSettings comparison_of(const std::optional<Matrix>& sigma_k,
                                             bool drop_missing) {
  return {sigma_k ? std::optional(view_of(*sigma_k)) : std::nullopt, drop_missing};
}

inline const char* spell(Direction closer) {
  return closer == Direction::higher ? "higher" : "lower";
}

void bind_errors(nb::module_& module);
void bind_options(nb::module_& module);
void bind_compare(nb::module_& module);
void bind_plots(nb::module_& module);
void bind_describe(nb::module_& module);
void bind_catalog(nb::module_& module);
void bind_identify(nb::module_& module);
void bind_scale(nb::module_& module);
void bind_encoding(nb::module_& module);
void bind_rdm(nb::module_& module);
void bind_rdm_regression(nb::module_& module);
void bind_permutation(nb::module_& module);
void bind_interval(nb::module_& module);
void bind_rdm_inference(nb::module_& module);
void bind_searchlight(nb::module_& module);
void bind_group(nb::module_& module);

}  // namespace similis::python
