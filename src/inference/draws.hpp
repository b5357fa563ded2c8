// Running a grid again for each of many draws.
#pragma once

#include "engine/engine.hpp"
#include "linalg/serial_blas.hpp"

namespace similis {

/// The number of samples of the inputs. If they differ, it throws an error that starts with `what`.
inline size_t common_rows(const Layout& layout, std::string_view what) {
  const size_t rows = layout.inputs().front()->sample_count();
  for (size_t i = 0; i < layout.inputs().size(); ++i) {
    if (layout.inputs()[i]->sample_count() == rows) continue;
    refuse(what, " needs the same samples in every input, but ", layout.name(0), " has ", rows, " ",
           layout.inputs().front()->sample_noun(), " and ", layout.name(i), " has ",
           layout.inputs()[i]->sample_count());
  }
  return rows;
}

/// Calls take(draw, score(draw, context)) for each draw, with `take` in order. The first draw has
/// all the threads, and fills the caches that the others share.
template <class Score, class Take>
void for_each_draw(Range draws, const Measures& measures, const Context& outer, const Score& score,
                   const Take& take) {
  if (draws.size == 0) return;
  const auto any = [&](bool (Measure::*property)() const) {
    return std::ranges::any_of(
        measures, [&](const MeasurePtr& named) { return (*named->measure.*property)(); });
  };
  const SerialBlas serial(any(&Measure::uses_blas) ? kInfinity : 0);
  const Context context = any(&Measure::runs_alone) ? outer.serial() : outer;
  take(draws.begin, score(draws.begin, context.step(1 / real(draws.size))));
  const Context each = context.split(draws.size).serial();
  std::vector<std::vector<double>> lanes(context.lanes(draws.size, 1e5));
  context.in_order(
      draws.size - 1, lanes.size(),
      [&](size_t k, size_t lane, size_t) { lanes[lane] = score(draws.begin + 1 + k, each); },
      [&](size_t k, size_t lane) { take(draws.begin + 1 + k, lanes[lane]); });
}

}  // namespace similis
