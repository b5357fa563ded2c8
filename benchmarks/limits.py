"""Peak memory under a limit, and how soon Ctrl-C stops a call. Linux only."""

import multiprocessing
import os
import re
import signal
import threading
import time
import warnings
from pathlib import Path

import numpy as np

import similis

CASES = [
    ((200_000, 64), "cka", "300MB"),
    ((200, 1_000_000), "cka", "300MB"),
    ((50_000, 128), "cka-kernel=(rbf-sigma=16)", "300MB"),
    ((50_000, 128), "cka-kernel=rbf", "300MB"),
    ((8000, 256), "cka-kernel=(rbf-sigma=16)-hsic=song", "100MB"),
    ((10_000, 384), "mutual_knn", "100MB"),
    ((100_000, 64), "mutual_knn", "300MB"),
    ((10_000, 64), "rsa", "1.2GB"),
    ((100, 20_000), "ridge", "300MB"),
]


def _peak() -> int:
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kibibytes)


def _measure(shape: tuple[int, int], name: str, limit: str) -> str:
    warnings.simplefilter("ignore", similis.ScoreWarning)  # wide noise is biased
    X, Y = np.random.default_rng(0).random((2, *shape), dtype=np.float32)
    before, start = _peak(), time.perf_counter()
    similis.compare(X, Y, name, memory_limit=limit)
    growth, seconds = _peak() - before, time.perf_counter() - start

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(seconds / 2, os.kill, (os.getpid(), signal.SIGINT)).start()
    sent = time.perf_counter() + seconds / 2
    try:
        while True:
            similis.compare(X, Y, name, memory_limit=limit)
    except KeyboardInterrupt:
        delay = time.perf_counter() - sent
    cells = [f"`{name}`", f"{shape[0]:,} × {shape[1]:,}", limit, f"{growth / 1e6:.0f} MB"]
    return " | ".join(["", *cells, f"{seconds:.2f} s", f"{1000 * delay:.0f} ms", ""]).strip()


def report() -> None:
    print("\n| measure | each input | limit | peak | time | Ctrl-C |\n|---|---|---|---|---|---|")
    for case in CASES:
        with multiprocessing.get_context("spawn").Pool(1) as fresh:
            print(fresh.apply(_measure, case), flush=True)
