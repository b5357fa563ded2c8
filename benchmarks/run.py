"""Runs the workloads whose names contain one of the arguments, or else all the quick ones."""

import sys
import warnings

import alignment
import calibration
import extraction
import families
import gradients
import growth
import kernel_measures
import limits
import order
import regression
import scale
import searches
import similis
from harness import measure

# These take minutes each, and run only when they are named.
SLOW_REPORTS = {
    "calibration": calibration.report,
    "files": scale.large_files,
    "volume": scale.large_searchlight,
    "growth": growth.report,
    "dask": scale.cluster,
    "gpu": gradients.gpu,
}


def main(words: list[str]) -> int:
    # These load rsatoolbox and pandas, which every fresh process of a report would load again.
    import inference
    import maps
    import rdms
    import readers

    warnings.simplefilter("ignore", similis.InputWarning)
    print(f"similis {similis.__version__}, {similis.simd_level()}\n")
    subjects = [kernel_measures, families, alignment, regression, order, searches, inference]
    subjects += [rdms, maps, gradients, extraction, readers]
    everything = [workload for subject in subjects for workload in subject.WORKLOADS]
    chosen = [w for w in everything if any(word in w.__name__ for word in words or [""])]
    if chosen:
        print(
            "| workload | similis | peer | its time | ratio | target | times the limit |\n"
            "|---|---|---|---|---|---|---|"
        )
    reached = [measure(workload) for workloads in chosen for workload in workloads()]
    has_proc = sys.platform == "linux"  # where peak memory is read
    if has_proc and (not words or "limits" in words):
        limits.report()
    if has_proc and (not words or "tensors" in words):
        gradients.memory()
    for word in SLOW_REPORTS.keys() & words:
        SLOW_REPORTS[word]()
    return 0 if all(reached) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
