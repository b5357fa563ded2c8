"""Times similis beside its peers, and checks that they all return the same values."""

import dataclasses
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Run = Callable[[], Any]

# OpenBLAS's workers spin for a while after a call, and would take cores from the next side.
_SETTLING_SECONDS = 0.15


@dataclasses.dataclass
class Peer:
    name: str
    run: Run
    target: float | None = None  # the least ratio of its time to ours
    tolerance: float | None = 1e-9  # None if it computes something else on purpose
    repeats: int | None = None  # for a peer too slow to run as often as we do
    scale: float = 1  # on its time, if it does only a part of the work
    part: Any = None  # then the index of its result in ours, if that is a part too


@dataclasses.dataclass
class Workload:
    title: str
    ours: Run
    peers: list[Peer]
    repeats: int = 7
    calls: int = 1  # timed together, where one is too quick for the clock
    limit: Run | None = None  # the matrix products alone, in the input's precision
    limit_target: float | None = None  # the greatest ratio of our time to that


def activations(
    rows: int, columns: int, count: int, dtype: Any, seed: int = 0
) -> list[NDArray[Any]]:
    """Rectified low-rank signal plus noise; the layers share the signal."""
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=(rows, 32)) / np.sqrt(32)
    return [
        (signal @ rng.normal(size=(32, columns)) + rng.normal(size=(rows, columns)))
        .clip(0)
        .astype(dtype)
        for _ in range(count)
    ]


def gram_products(matrices: list[NDArray[np.float32]]) -> NDArray[np.float32]:
    """One triangle of AAᵀ for each, into the same array and with nothing copied on the way."""
    from scipy.linalg.blas import ssyrk

    out = np.empty(2 * [len(matrices[0]) if matrices else 0], np.float32, order="F")
    for A in matrices:
        turned = not A.flags.f_contiguous
        ssyrk(1, A.T if turned else A, c=out, trans=turned, overwrite_c=True)
    return out


def _time(run: Run, calls: int) -> tuple[float, Any]:
    time.sleep(_SETTLING_SECONDS)
    start = time.perf_counter()
    for _ in range(calls):
        result = run()
    return (time.perf_counter() - start) / calls, result


def _spell(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def _against_limit(ours: float, limit: float, target: float | None) -> tuple[str, bool]:
    """The cell of the table, and whether the target was reached."""
    if limit == np.inf:
        return "", True
    cell = f"{ours / limit:.2f} × {_spell(limit)}"
    if target is None:
        return cell, True
    reached = ours / limit <= target
    return f"{cell}, at most {target:g}" + " MISSED" * (not reached), reached


def measure(workload: Workload) -> bool:
    """Prints a line for each peer, and says whether every target was reached."""
    ours = limit = np.inf
    theirs = [np.inf] * len(workload.peers)
    # The sides take turns, so that a slow spell of the machine does not fall on one of them.
    for repeat in range(workload.repeats):
        seconds, expected = _time(workload.ours, workload.calls)
        ours = min(ours, seconds)
        if workload.limit:
            limit = min(limit, _time(workload.limit, workload.calls)[0])
        for k, peer in enumerate(workload.peers):
            if repeat >= (peer.repeats or workload.repeats):
                continue
            seconds, result = _time(peer.run, workload.calls)
            theirs[k] = min(theirs[k], seconds * peer.scale)
            if peer.tolerance is not None:
                np.testing.assert_allclose(
                    result,
                    expected if peer.part is None else expected[peer.part],
                    rtol=0,
                    atol=peer.tolerance,
                    err_msg=peer.name,
                )
    against_limit, reached = _against_limit(ours, limit, workload.limit_target)
    for peer, seconds in zip(workload.peers, theirs, strict=True):
        missed = peer.target is not None and seconds / ours < peer.target
        target = "" if peer.target is None else f"{round(peer.target, 3):g}×" + " MISSED" * missed
        ratio = f"{seconds / ours:.{0 if seconds > 100 * ours else 2 if seconds < ours else 1}f}×"
        cells = [
            workload.title,
            _spell(ours),
            peer.name,
            _spell(seconds),
            ratio,
            target,
            against_limit,
        ]
        print("|", " | ".join(cells), "|", flush=True)
        reached = reached and not missed
    return reached
