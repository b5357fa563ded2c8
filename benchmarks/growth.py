"""How time and memory grow: with the rows, with the size of a file, and with the inputs."""

import contextlib
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import similis
from harness import activations
from scale import in_fresh_process, watch

Run = Callable[[], Any]


def _best_of_three(run: Run) -> tuple[float, float]:
    """The least time and the highest peak. Nothing is repeated once a second has gone by."""
    found = [watch(run)]
    while len(found) < 3 and sum(seconds for seconds, _ in found) < 1:
        found.append(watch(run))
    times, peaks = zip(*found, strict=True)
    return min(times), max(peaks)


def _one_size(name: str, rows: int) -> tuple[float, float]:
    X, Y = activations(rows, 64, 2, np.float64)
    with warnings.catch_warnings(action="ignore"):
        similis.compare(X[:100], Y[:100], name)
        return _best_of_three(partial(similis.compare, X, Y, name))


def _families() -> None:
    """A family that is linear in the rows gets more of them, so that the clock can see it."""
    print(
        "\n| family | rows | time | grows | documented | peak | before "
        "|\n|---|---|---|---|---|---|---|"
    )
    for family in (f for f in similis.families() if not f.needs):
        name = family.examples[0]
        few, many = (
            similis.plan([np.empty((n, 64))], None, name)[0].operations for n in (10**4, 10**5)
        )
        power = round(np.log10(many / few))
        rows = 20_000 if power == 1 else 1000
        small, large = (in_fresh_process(_one_size, name, n) for n in (rows, 10 * rows))
        cells = [
            f"`{family.name}`",
            f"{10 * rows:,}",
            f"{large[0]:.3f} s",
            f"{large[0] / small[0]:.0f}×",
            f"{10**power}×",
            f"{large[1] / 1e6:.0f} MB",
            f"{small[1] / 1e6:.0f} MB",
        ]
        print("|", " | ".join(cells), "|", flush=True)


def _comparing(count: int) -> Run:
    layers = activations(30, 8, count, np.float64)
    return partial(similis.pairwise, layers, None, "cka-distance=angular")


def _comparing_files(count: int) -> Run:
    for k, layer in enumerate(activations(30, 8, count, np.float64)):
        np.save(f"{k}.npy", layer)
    return lambda: similis.pairwise(similis.load("*.npy"), None, "cka-distance=angular")


def _mapping(count: int) -> Run:
    return partial(_comparing(count)().map)


# The smaller size, the power of it that the time should follow, and what prepares the work.
_INPUTS: dict[str, tuple[int, int, Callable[[int], Run]]] = {
    "`pairwise`, inputs": (250, 2, _comparing),
    "`pairwise`, files": (250, 2, _comparing_files),
    "`Scores.map`, inputs": (500, 2, _mapping),
}
_FACTOR = 4


def _time_case(prepare: Callable[[int], Run], size: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return _best_of_three(prepare(size))


def sizes(shrink: int = 1) -> None:
    """In one process, so the peak leaves out any memory that an earlier case has freed."""
    from readers import CASES

    print("\n| case | size | time | grows | expected | peak |\n|---|---|---|---|---|---|")
    cases = {f"reading {title}": (size, 1, prepare) for title, (size, prepare) in CASES.items()}
    for title, (full_size, power, prepare) in (cases | _INPUTS).items():
        size = max(10, full_size // shrink)
        with warnings.catch_warnings(action="ignore"):
            _time_case(prepare, 10)  # imports its libraries
            small, large = (_time_case(prepare, n) for n in (size, _FACTOR * size))
        cells = [
            title,
            f"{_FACTOR * size:,}",
            f"{large[0]:.3f} s",
            f"{large[0] / small[0]:.1f}×",
            f"{_FACTOR**power}×",
            f"{large[1] / 1e6:.0f} MB",
        ]
        print("|", " | ".join(cells), "|", flush=True)


def report() -> None:
    _families()
    sizes()
