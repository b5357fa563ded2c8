#include "catalog/transforms.hpp"

#include "kernels/kernel_map.hpp"
#include "measures/alignment/subspace.hpp"
#include "measures/geometry/rdm_choice.hpp"
#include "measures/table.hpp"
#include "rdm/condensed.hpp"
#include "representation/prep.hpp"
#include "representation/tile_reader.hpp"
#include "representation/validation.hpp"

namespace similis {
namespace {

/// work(input, context), for a checked input.
template <class Work>
auto on_input(const MatrixView& x, const Work& work) {
  const Options options;
  Call call(options);
  const Context context(call);
  const auto input = std::make_shared<const CachedMatrix>(input_over(x));
  if (const auto fault = input->get(FindFault{}, context); !fault->empty())
    refuse_as(fault->kind, "the input ", fault->text);
  try {
    return work(input, context);
  } catch (const Undefined& undefined) {
    refuse("the result is undefined: ", undefined.what());
  }
}

Table table_of(const Matrix& matrix, double factor = 1) {
  Table table{matrix.rows(), matrix.columns(), {matrix.begin(), matrix.end()}};
  for (double& value : table.values) value *= factor;
  return table;
}

bool take_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

Matrix plain_kernel(const CachedMatrix& input, std::string_view spelling, const Context& context) {
  Kernel kernel = Kernel::read(find_measure(concat("cka-kernel=(", spelling, ")"))->settings);
  if (kernel.is_linear()) kernel = {Kernel::Type::uncentred};
  Matrix matrix(input.rows(), input.rows(), context);
  const Gram<double> gram(input, kernel.product(), Storage::packed, context);
  const KernelMap map = plain_kernel_map(gram, kernel, context);
  const double scale = std::exp(map.log_scale);
  const Tiling tiling(input.rows(), kTileSide);
  TileReader<double> reader(gram, tiling, kernel.uses_distances(), context);
  context.for_each(tiling.strips() * tiling.strips(), [&](size_t index, size_t slot) {
    const Tile tile = tiling.whole_tile(index / tiling.strips(), index % tiling.strips());
    double* values = reader.read(tile, slot);
    map_tile(tile, map.entries, values);
    for_each_entry(tile, values,
                   [&](size_t i, size_t j, double value) { matrix(i, j) = scale * value; });
  });
  return matrix;
}

Matrix kernel_with_steps(const CachedMatrix& input, std::string_view spelling,
                         const Context& context) {
  const bool centred = take_suffix(spelling, "-centered");
  if (!centred && !take_suffix(spelling, "-zero_diagonal"))
    return plain_kernel(input, spelling, context);
  Matrix matrix = kernel_with_steps(input, spelling, context);
  if (centred) {
    const auto rows = std::make_shared<const CachedMatrix>(input_over(matrix.view()));
    return read_matrix(
        *apply_prep(apply_prep(rows, "center", context), "center_rows", context)->reader(),
        context);
  }
  for (size_t i = 0; i < matrix.rows(); ++i) matrix(i, i) = 0;
  return matrix;
}

}  // namespace

Table kernel_matrix(const MatrixView& x, std::string_view kernel) {
  return on_input(x, [&](const CachedMatrixPtr& input, const Context& context) {
    return table_of(kernel_with_steps(*input, kernel, context));
  });
}

Table kernel_root(const MatrixView& x, std::string_view kernel) {
  return on_input(x, [&](const CachedMatrixPtr& input, const Context& context) {
    Matrix vectors = kernel_with_steps(*input, concat(kernel, "-centered"), context);
    std::vector<double> roots = eigenvalues(vectors, true, context);
    for (double& value : roots) value = std::sqrt(std::max(value, 0.0));
    return table_of(vectors.transpose(context).weighted(roots, context));
  });
}

Table dissimilarity_matrix(const MatrixView& x, std::string_view rdm) {
  const double divisor = take_suffix(rdm, "_normalized") ? real(x.columns) : 1;
  // A comparison that sees the very entries; under ranks, the name would merge some choices.
  const auto named = find_measure(concat("rsa-rdm=(", rdm, ")-compare=euclidean"));
  return on_input(x, [&](const CachedMatrixPtr& input, const Context& context) {
    const rdm::Dissimilarities found = RdmChoice::read(named->settings).compute(*input, context);
    if (x.rows == 1) return Table{1, 1, {0}};
    return table_of(rdm::to_square(found.entries, context), found.unit / divisor);
  });
}

Table prepared(const MatrixView& x, std::string_view steps) {
  const auto named = find_measure(concat("cosine-prep=", steps));
  return on_input(x, [&](const CachedMatrixPtr& input, const Context& context) {
    return read_table(*apply_prep(input, named->prep, context)->reader());
  });
}

Table principal_components(const MatrixView& x, std::string_view reduction) {
  const Truncation truncation(find_measure(concat("svcca-", reduction))->settings);
  return on_input(x, [&](const CachedMatrixPtr& input, const Context& context) {
    const size_t count = truncation.apply(*input, Origin::mean, context).count;
    return read_table(*input->get(Coordinates{Origin::mean, count}, context)->reader());
  });
}

double centred_norm(const MatrixView& x) {
  return on_input(x, [](const CachedMatrixPtr& input, const Context& context) {
    return true_norm(*input, Origin::mean, context);
  });
}

double centred_rank(const MatrixView& x) {
  return on_input(x, [](const CachedMatrixPtr& input, const Context& context) {
    return real(Subspace::of(*input, Origin::mean, context).count);
  });
}

}  // namespace similis
