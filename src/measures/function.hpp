// A user's function as a measure.
#pragma once

#include <functional>

#include <similis/table.hpp>

#include "measures/table.hpp"

namespace similis {

using PairFunction = std::function<double(const Table& x, const Table& y)>;

MeasurePtr measure_of_function(std::string id, PairFunction function, const Traits& traits,
                               bool pairs_rows);

}  // namespace similis
