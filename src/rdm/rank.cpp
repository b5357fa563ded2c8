// Ranks of the entries of each RDM.
#include <cmath>

#include <similis/rdm.hpp>

#include "algorithms/ranking.hpp"
#include "representation/block_reader.hpp"

namespace similis::rdm {

Table rank(const MatrixView& stack, const Options& options) {
  Call call(options, 100 * real(stack.rows) * real(stack.columns));
  const Context context(call);
  const BlockReaderPtr source = borrow_matrix(stack);
  Table ranks{stack.rows, stack.columns, std::vector<double>(stack.rows * stack.columns)};
  context.for_each(stack.rows, [&](size_t rdm, size_t) {
    const std::span row(ranks.values.data() + rdm * stack.columns, stack.columns);
    source->read({{rdm, 1}, {0, row.size()}}, row.data(), row.size());
    const auto is_present = [](double value) { return !std::isnan(value); };
    Buffer<double> present(context.budget(),
                           static_cast<size_t>(std::ranges::count_if(row, is_present)));
    std::ranges::copy_if(row, present.begin(), is_present);
    Buffer<std::int32_t> centred(context.budget(), present.size());
    Sorter(present.size(), context).centred_ranks(present, centred.data());
    size_t next = 0;
    for (double& value : row) {
      if (is_present(value)) value = (centred[next++] + real(present.size() + 1)) / 2;
    }
  });
  call.finish();
  return ranks;
}

}  // namespace similis::rdm
