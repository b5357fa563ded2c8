"""Large files, a large searchlight, and Dask. Linux only; it writes 8 GB to TMPDIR."""

import multiprocessing
import re
import tempfile
import threading
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import similis
from harness import activations
from similis import rsa


def _anonymous() -> int:
    return 1024 * int(re.findall(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def watch(run: Callable[[], Any]) -> tuple[float, float]:
    """The seconds, and the peak growth of anonymous memory, sampled every millisecond."""
    seen, done = [_anonymous()], threading.Event()

    def sample() -> None:
        while not done.wait(0.001):
            seen.append(_anonymous())

    sampler = threading.Thread(target=sample)
    sampler.start()
    start = time.perf_counter()
    run()
    seconds = time.perf_counter() - start
    done.set()
    sampler.join()
    return seconds, max(seen) - seen[0]


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with multiprocessing.get_context("spawn").Pool(1) as fresh:
        return fresh.apply(function, arguments)


def _compare_files(folder: str, name: str, mapped: bool) -> tuple[float, float]:
    inputs = [similis.load(p) if mapped else np.load(p) for p in sorted(Path(folder).iterdir())]
    run = partial(
        similis.compare, inputs[0], inputs[1], name, memory_limit="1GB" if mapped else None
    )
    times, peaks = zip(*(watch(run) for _ in range(2)), strict=True)
    return min(times), max(peaks)


def large_files() -> None:
    print("\n| two files of 1,000,000 × 1,024 | under 1 GB | peak | in memory | ratio |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        files = [
            np.lib.format.open_memmap(f"{folder}/{k}.npy", "w+", "f4", (10**6, 1024)) for k in "xy"
        ]
        for start in range(0, 10**6, 20_000):
            for file, rows in zip(
                files, activations(20_000, 1024, 2, np.float32, start), strict=True
            ):
                file[start : start + 20_000] = rows
        for file in files:
            file.flush()
        for name in ("cka", "procrustes"):
            (limited, peak), (free, _) = (
                in_fresh_process(_compare_files, folder, name, m) for m in (True, False)
            )
            print(
                f"| `{name}` | {limited:.1f} s | {peak / 1e6:.0f} MB | {free:.1f} s | "
                f"{limited / free:.2f} |",
                flush=True,
            )


def _searchlight_peak() -> tuple[float, float]:
    rng = np.random.default_rng(0)
    data, mask = rng.random((100, 59**3), dtype=np.float32), np.ones((59, 59, 59))
    return watch(
        lambda: rsa.searchlight.score(
            data, mask, range(100), rng.random((4, 4950)), radius=3, compare="rho-a"
        )
    )


def large_searchlight() -> None:
    seconds, peak = in_fresh_process(_searchlight_peak)
    print(
        f"\nA searchlight of {59**3:,} centres and 100 conditions: {seconds:.1f} s, "
        f"{peak / 1e6:.0f} MB"
    )


def _cluster_row(count: int, rows: int, columns: int, name: str) -> None:
    from distributed import Client, LocalCluster

    times = []
    with tempfile.TemporaryDirectory() as folder:
        for k, layer in enumerate(activations(rows, columns, count, np.float32)):
            np.save(f"{folder}/{k}.npy", layer)
        for workers in (1, 2):
            local = LocalCluster(
                n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
            )
            with local, Client(local) as client:
                run = partial(similis.pairwise, similis.load(folder), None, name, client=client)
                times.append(min(timeit.repeat(run, number=1, repeat=2)))
    cells = [f"`{name}`, {count} files of {rows} × {columns}", *(f"{t:.1f} s" for t in times)]
    print("|", " | ".join(cells), f"| {times[0] / times[1]:.2f} |", flush=True)


def cluster() -> None:
    print("\n| all pairs on Dask | one worker | two | ratio |\n|---|---|---|---|")
    _cluster_row(512, 1000, 768, "cka")
    _cluster_row(96, 1000, 128, "procrustes")
    _cluster_row(96, 1000, 768, "cka")
