"""Runs the workloads whose names contain one of the arguments, or all of them."""

import sys

import calibration
import families
import inference
import kernels
import limits
import rdms
import similis
from harness import measure


def main(words: list[str]) -> int:
    print(f"similis {similis.__version__}, {similis.simd_level()}\n")
    print("| workload | similis | peer | its time | ratio | target |\n|---|---|---|---|---|---|")
    chosen = [
        w
        for w in kernels.WORKLOADS + families.WORKLOADS + rdms.WORKLOADS + inference.WORKLOADS
        if any(word in w.__name__ for word in words or [""])
    ]
    reached = [measure(workload) for workloads in chosen for workload in workloads()]
    if not words or "limits" in words:
        limits.report()
    if "calibration" in words:
        calibration.report()
    return 0 if all(reached) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
