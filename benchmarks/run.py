"""Runs the workloads whose names contain one of the arguments, or else all the quick ones."""

import sys
import warnings

import calibration
import extraction
import families
import growth
import kernel_measures
import limits
import scale
import similis
from harness import measure

# These take minutes each, and run only when they are named.
SLOW_REPORTS = {
    "calibration": calibration.report,
    "files": scale.large_files,
    "volume": scale.large_searchlight,
    "growth": growth.report,
    "dask": scale.cluster,
}


def main(words: list[str]) -> int:
    # These load rsatoolbox and pandas, which every fresh process of a report would load again.
    import inference
    import rdms
    import readers

    warnings.simplefilter("ignore", similis.InputWarning)
    print(f"similis {similis.__version__}, {similis.simd_level()}\n")
    everything = kernel_measures.WORKLOADS + families.WORKLOADS + rdms.WORKLOADS
    everything += inference.WORKLOADS
    everything += readers.WORKLOADS + extraction.WORKLOADS
    chosen = [w for w in everything if any(word in w.__name__ for word in words or [""])]
    if chosen:
        print(
            "| workload | similis | peer | its time | ratio | target |\n|---|---|---|---|---|---|"
        )
    reached = [measure(workload) for workloads in chosen for workload in workloads()]
    if not words or "limits" in words:
        limits.report()
    for word in SLOW_REPORTS.keys() & words:
        SLOW_REPORTS[word]()
    return 0 if all(reached) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
