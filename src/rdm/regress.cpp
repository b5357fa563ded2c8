// A stack of data RDMs, regressed on a stack of models.
#include <optional>

#include <similis/rdm_regression.hpp>

#include "rdm/regression.hpp"
#include "rdm/stacks.hpp"

namespace similis::rdm {
namespace {

Buffer<double> read_for_regression(const Stack& stack, size_t rdm, bool ranks,
                                   const Context& context) {
  Buffer<double> entries = stack.read(rdm, context);
  if (ranks) {
    Sorter sorter(entries.size(), context);
    replace_by_ranks(entries, sorter);
  }
  return entries;
}

}  // namespace

Regressed regress(const MatrixView& models, const MatrixView& data,
                  const RegressionSettings& settings, const Options& options) {
  check_stacks(models, data);
  Call call(options, real(models.rows + 100) * real(models.rows + data.rows) * real(data.columns));
  const Context context(call);
  const Stacks stacks =
      survey(borrow_matrix(models), borrow_matrix(data), settings.drop_missing, context);
  const Stack& model_stack = stacks.sides[0];
  const Stack& data_stack = stacks.sides[1];
  Matrix rows = Matrix::unfilled(models.rows, model_stack.entries->columns(), context);
  context.for_each(models.rows, [&](size_t model, size_t) {
    std::ranges::copy(read_for_regression(model_stack, model, settings.ranks, context),
                      rows.row(model).begin());
  });
  const Regression regression(std::move(rows), context);
  std::optional<VariancePartition> partition;
  if (settings.partition) partition.emplace(regression, context);

  const size_t sets = partition ? (size_t{1} << models.rows) - 1 : 0;
  context.require(real(5 * models.rows + sets) * real(data.rows) * sizeof(double));
  const auto table = [&](size_t height) {
    return Table{height, data.rows, std::vector<double>(height * data.rows)};
  };
  const Table by_model = table(models.rows);
  Regressed result{by_model, by_model, by_model, by_model, by_model, table(1), table(sets)};
  const double bytes = real(data.columns * sizeof(double)) + Sorter::bytes(data.columns);
  context.with_scratch(bytes).for_each(data.rows, [&](size_t rdm, size_t) {
    Buffer<double> entries = read_for_regression(data_stack, rdm, settings.ranks, context);
    const Fit fit = regression.fit(entries);
    result.r2.values[rdm] = fit.r2();
    for (size_t model = 0; model < models.rows; ++model) {
      const Effect effect = regression.effect(model, fit);
      const size_t cell = model * data.rows + rdm;
      const double unit = settings.ranks ? 1 : model_stack.scales[model] / data_stack.scales[rdm];
      result.weights.values[cell] = effect.weight * unit;
      result.betas.values[cell] = effect.beta;
      result.partial.values[cell] = effect.partial;
      result.semipartial.values[cell] = effect.semipartial;
      result.unique.values[cell] = effect.unique;
    }
    if (partition) {
      const std::vector<double> parts = partition->parts(fit);
      for (size_t set = 0; set < sets; ++set)
        result.parts.values[set * data.rows + rdm] = parts[set];
    }
    context.advance(1 / real(data.rows));
  });
  call.finish();
  return result;
}

}  // namespace similis::rdm
