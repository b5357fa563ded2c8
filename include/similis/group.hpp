// Where a group's maps lie above chance, with p-values corrected for testing every point.
//
// If nothing is there, a subject's map less chance is as likely as its negative. So the signs of
// whole subjects are flipped, and each point is set against the largest statistic of each flip.
// Every flip follows from the seed and its own number, so results do not depend on the threads.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <similis/matrix_view.hpp>
#include <similis/options.hpp>

namespace similis::group {

/// The statistic of a point.
enum class Correction {
  max,      ///< its t
  cluster,  ///< the sum of t over its cluster: the connected points whose t exceeds a threshold
  tfce,     ///< the integral, over thresholds h up to its t, of its cluster's size^E · h^H
};

enum class Alternative { greater, less, two_sided };

struct Settings {
  Correction correction = Correction::max;
  Alternative alternative = Alternative::greater;
  std::size_t flips = 9999;  ///< if no more exist, all are taken
  std::uint64_t seed = 0;
  double chance = 0;
  /// For clusters: the size of t that a point must exceed. By default that of p = 0.05.
  std::optional<double> threshold = std::nullopt;
  double extent_power = 0.5;  ///< E
  double height_power = 2;    ///< H
  double step = 0;            ///< if positive, TFCE is a sum over its multiples
};

/// Two points that are adjacent. Their order does not matter, nor do repeats.
using Edge = std::array<std::size_t, 2>;

struct Cluster {
  std::vector<std::size_t> points;  ///< in ascending order
  double mass;                      ///< the sum of their t
  double p_value;
};

/// A point is left out, and is NaN, if a subject has NaN there or all have the same value.
struct MapTest {
  std::vector<double> means;
  std::vector<double> t;
  std::vector<double> statistics;  ///< with the sign of t; 0 for a point in no cluster
  /// (1 + the flips that reach the statistic) / (1 + the flips); if `exact`, their plain share.
  std::vector<double> p_values;
  std::vector<double> null;       ///< each flip's largest statistic, in the tested directions
  std::vector<Cluster> clusters;  ///< for Correction::cluster, the heaviest first
  double threshold;               ///< that formed the clusters; NaN for other corrections
  bool exact;                     ///< whether the flips are all that exist
};

/// `maps` has a row for each subject and a column for each point.
MapTest sign_flip_test(const MatrixView& maps, const std::vector<Edge>& edges = {},
                       const Settings& settings = {}, const Options& options = {});

}  // namespace similis::group
