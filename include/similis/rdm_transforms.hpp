// Transforms of RDMs. Each takes a stack, as in rdm.hpp, and NaN stays NaN.
#pragma once

#include <similis/rdm.hpp>

namespace similis::rdm {

/// Ranks within each row, from 1. `ties` says what equal entries get: their "average" rank, their
/// "min" or "max", one rank with no gap after it ("dense"), or ranks by position ("ordinal").
Table rank_with_ties(const MatrixView& stack, std::string_view ties, const Options& options = {});

/// Maps each RDM's quantile `low` to 0 and its quantile `high` to 1, linearly, and clips the rest.
/// If the two are equal, only the entries above them become 1.
Table stretch(const MatrixView& stack, double low = 0, double high = 1,
              const Options& options = {});

/// The shortest paths between conditions, along the entries of `stretch` that are below 1. Where
/// there is no path, the entry is infinite.
Table geodesics(const MatrixView& stack, const Options& options = {});

struct Rescaling {
  Table rdms;
  Table weights;  ///< of each entry in the mean
};

/// Scales each RDM by one factor, so that RDMs with different gaps agree where they overlap
/// (Kriegeskorte and Mur, 2012). An entry's weight is its square, but at least 0.2² ("evidence"),
/// one over the size of its RDM ("setsize"), or 1 ("simple"). It stops when the squared change of
/// the unit-norm mean is at most `threshold`.
Rescaling rescale(const MatrixView& stack, std::string_view weighting = "evidence",
                  double threshold = 1e-8, const Options& options = {});

}  // namespace similis::rdm
