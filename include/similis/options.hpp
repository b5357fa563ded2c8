// The options of a call: threads, precision, memory and progress. Only `groups` and `controls`
// change which number is computed.
#pragma once

#include <cstddef>
#include <functional>
#include <stdexcept>
#include <vector>

#include <similis/representation.hpp>

namespace similis {

enum class Precision {
  automatic,  ///< products of single-precision inputs run in float32 where that stays within 1e-5
  float64,
};

/// Where kernel measures do their work. A route that a measure lacks falls back to `automatic`.
enum class Route {
  automatic,
  features,  ///< products of columns; linear kernel only
  samples,   ///< each input's whole Gram matrix, cached
  tiles,     ///< the Gram matrices a tile at a time
};

struct Options {
  /// 0 takes SIMILIS_NUM_THREADS, else OMP_NUM_THREADS, else the cores of the affinity mask.
  std::size_t threads = 0;
  Precision precision = Precision::automatic;
  /// The bytes that a call may use beyond its inputs. 0 takes `default_memory_limit()`.
  std::size_t memory_limit = 0;
  Route route = Route::automatic;
  /// A label for each row, such as its run, or none. No split puts one label on both of its sides.
  std::vector<std::size_t> groups = {};
  /// Whether to look for `Scores::cautions` that take work of their own.
  bool cautions = true;
  /// Gets the share done, from 0 to 1, on the calling thread, about 20 times a second and at the
  /// end. An exception that it throws stops the call and reaches the caller.
  std::function<void(double)> progress = nullptr;
  /// Whether to look only for the gravest cautions, in the quickest way, as suits a bare number.
  bool only_grave_cautions = false;
  /// Further models of the same samples, for the measures that regress them out.
  std::vector<Layer> controls = {};
};

/// Half of the memory that is available now, within any container's or batch job's limit.
std::size_t default_memory_limit();

/// Thrown when no plan fits into `Options::memory_limit`.
class MemoryLimitError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace similis
