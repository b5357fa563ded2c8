"""Judging a naming convention by the scores of the implementations that it names."""

import dataclasses
import functools
import json
import math
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.run.compare import compare
from similis.run.options import check_count

Pair = tuple[NDArray[np.float64], NDArray[np.float64]]

_EVIDENCE = Path(_core.__file__).with_name("evidence")
_LIVE_TOLERANCE = 1e-5


def synthetic_pairs(
    datasets: int = 10,
    levels: int = 10,
    *,
    rows: int = 40,
    columns: int = 20,
    most_noise: float = 10,
    seed: int = 0,
) -> list[Pair]:
    """The paper's data: Gaussian X, with variances from 10 to 0.1, against X plus growing noise."""
    sizes = {"datasets": datasets, "levels": levels, "rows": rows, "columns": columns}
    a, b, c, d = (check_count(size, name, 1) for name, size in sizes.items())
    return _core.synthetic_pairs(a, b, c, d, most_noise, check_count(seed, "seed"))


@functools.cache
def noise_levels() -> NDArray[np.float64]:
    """The standard deviation of the noise in each of the recorded synthetic pairs."""
    with np.load(_EVIDENCE / "paper_pairs.npz") as data:
        return np.tile(data["sd"], len(data["X"]))


@functools.cache
def recorded_pairs() -> tuple[list[Pair], dict[str, Pair]]:
    """The inputs that the packages were run on: the 100 synthetic pairs, and the probes by name."""
    with np.load(_EVIDENCE / "paper_pairs.npz") as data:
        draws = zip(data["X"], data["noise"], strict=True)
        synthetic = [(X, X + sd * noise) for X, noise in draws for sd in data["sd"]]
    with np.load(_EVIDENCE / "probe_pairs.npz") as data:
        names = [key[:-2] for key in data if key.endswith(".X")]
        return synthetic, {name: (data[f"{name}.X"], data[f"{name}.Y"]) for name in names}


@functools.cache
def records() -> list[dict[str, Any]]:
    """What the real packages returned; catalog/README.md describes the fields."""
    return [json.loads(line) for line in (_EVIDENCE / "recorded.jsonl").read_bytes().splitlines()]


@dataclasses.dataclass(frozen=True, eq=False)
class Implementation:
    """One package's measure, with what it returned. A failure is NaN.

    Attributes:
        published_name: The last part of its id.
        name: The canonical name of what it computes, or that a registered function claims.
        scores: On the synthetic pairs.
        sound_scores: On those and the probes, less the ones on which it is known to break down.
    """

    id: str
    package: str
    published_name: str
    name: str
    derived: bool
    scores: NDArray[np.float64] = dataclasses.field(repr=False)
    sound_scores: NDArray[np.float64] = dataclasses.field(repr=False)
    tolerance: float


Convention = Mapping[str, str] | Callable[[Implementation], str] | Sequence[str]


def _numbers(values: Iterable[Any]) -> NDArray[np.float64]:
    return np.array([math.nan if isinstance(value, str) else value for value in values], float)


def _implementation(
    entry: _core.Entry, scores: Any, sound: Any, tolerance: float
) -> Implementation:
    published = entry.id.split("/", 2)[-1]
    return Implementation(
        entry.id,
        entry.package,
        published,
        entry.name or entry.id,
        entry.derived,
        scores,
        sound,
        tolerance,
    )


def _recorded(entry: _core.Entry, record: dict[str, Any]) -> Implementation:
    scores = np.full(len(noise_levels()), math.nan)
    scores[: len(record["paper"])] = _numbers(record["paper"])
    broken = record.get("differs", ())
    probes = (math.nan if p in broken else record["probes"][p] for p in recorded_pairs()[1])
    sound = np.concatenate([scores, _numbers(probes)])
    sound[record.get("paper_differs", [])] = math.nan
    return _implementation(entry, scores, sound, record.get("tolerance", math.inf))


def _live(entry: _core.Entry, pairs: Sequence[Pair], probes: Iterable[Pair]) -> Implementation:
    def score(pair: Pair) -> float:
        try:
            return compare(*pair, entry.id)
        except Exception:
            return math.nan

    with warnings.catch_warnings(action="ignore"):
        scores = _numbers(map(score, [*pairs, *probes]))
    return _implementation(entry, scores[: len(pairs)], scores, _LIVE_TOLERANCE)


def collect(
    patterns: str | Iterable[str] = "measure/*", *, pairs: Sequence[Pair] | None = None
) -> list[Implementation]:
    """The implementations whose ids fit any of some globs, with their scores.

    A package's scores are those recorded from the real package, for each value of a placeholder
    that was recorded; write one into the glob to choose it. Registered functions are run.

    Args:
        pairs: Other inputs than the recorded ones, which only registered functions can take.
    """
    patterns = [patterns] if isinstance(patterns, str) else list(patterns)
    wanted = dict.fromkeys(id for pattern in patterns for id in _core.match(pattern))
    synthetic, probes = recorded_pairs() if pairs is None else (list(pairs), {})
    found = []
    for record in records() if pairs is None else []:
        entry = _core.find_entry(record["id"], record["params"]) if record["name"] else None
        if (
            entry
            and not entry.registered
            and not wanted.keys().isdisjoint([record["id"], entry.id, entry.native])
        ):
            found.append(_recorded(entry, record))
    for id in wanted:
        # An open width takes the value of the paper.
        values = {key: 10.0 for key in _core.open_placeholders(id) if key == "sigma"}
        if (entry := _core.find_entry(id, values)).registered:
            found.append(_live(entry, synthetic, probes.values()))
    if not found:
        kind = "recorded or registered" if pairs is None else "registered"
        raise ValueError(f"no {kind} measure has an id like {', '.join(patterns)}")
    return found


def _names(implementations: Sequence[Implementation], convention: Convention) -> list[str]:
    if isinstance(convention, Mapping):
        if missing := [i.id for i in implementations if i.id not in convention]:
            raise ValueError(f"the convention has no name for {missing[0]}")
        return [convention[i.id] for i in implementations]
    return [convention(i) for i in implementations] if callable(convention) else list(convention)


def standard_conventions(
    implementations: Sequence[Implementation], seed: int = 0
) -> dict[str, list[str]]:
    """The paper's seven conventions, each as a name for every implementation."""
    published = [i.published_name for i in implementations]
    return {
        c.title: c.names for c in _core.standard_conventions(published, check_count(seed, "seed"))
    }


def assess(implementations: Sequence[Implementation], convention: Convention) -> _core.Assessment:
    """The naming complexity and the consistency error of a convention.

    Args:
        convention: A name for each implementation: a list, a mapping from ids, or a function.
    """
    scores = np.array([i.scores for i in implementations])
    return _core.assess_convention(scores, _names(implementations, convention))


class Refinement(NamedTuple):
    """What to change in a convention.

    Attributes:
        split: For each name that covers different numbers, the groups of ids that agree.
        merge: Groups of names that the scores do not tell apart.
    """

    split: dict[str, list[list[str]]]
    merge: list[list[str]]


def refine(implementations: Sequence[Implementation], convention: Convention) -> Refinement:
    """The names that must be split, and those that could be merged."""
    scores = np.array([i.sound_scores for i in implementations])
    tolerances = [i.tolerance for i in implementations]
    result = _core.refine_convention(scores, _names(implementations, convention), tolerances)
    split = {
        s.name: [[implementations[k].id for k in group] for group in s.groups]
        for s in result.splits
    }
    return Refinement(split, result.merges)
