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
    """Draw pairs of inputs as Cloos, Yang and Cueva (2024) did: X, and X plus growing noise.

    The columns of X are Gaussian, with variances that fall from 10 to 0.1. These are new draws;
    `recorded_pairs` has the ones that the packages were run on.

    Args:
        datasets: How many X to draw.
        levels: How many noisy copies of each X to make.
        rows, columns: The shape of X and Y.
        most_noise: The standard deviation of the last copy's noise. It rises evenly from 0.
        seed: Fixes the random numbers.

    Returns:
        The pairs (X, Y): all levels of the first data set, then those of the next.

    Raises:
        ValueError: A count is below 1, or the seed is negative.

    Examples:
        >>> from similis import conventions
        >>> pairs = conventions.synthetic_pairs(2, 3, rows=8, columns=4)
        >>> X, Y = pairs[0]
        >>> len(pairs), X.shape, bool((X == Y).all())
        (6, (8, 4), True)
    """
    sizes = {"datasets": datasets, "levels": levels, "rows": rows, "columns": columns}
    a, b, c, d = (check_count(size, name, 1) for name, size in sizes.items())
    return _core.synthetic_pairs(a, b, c, d, most_noise, check_count(seed, "seed"))


@functools.cache
def noise_levels() -> NDArray[np.float64]:
    """Get the amount of noise in each synthetic pair of `recorded_pairs`.

    Returns:
        100 standard deviations: ten levels from 0 to 10, for each of ten data sets.

    Examples:
        >>> from similis import conventions
        >>> conventions.noise_levels()[:3].round(2).tolist()
        [0.0, 1.11, 2.22]
    """
    with np.load(_EVIDENCE / "paper_pairs.npz") as data:
        return np.tile(data["sd"], len(data["X"]))


@functools.cache
def recorded_pairs() -> tuple[list[Pair], dict[str, Pair]]:
    """Get the inputs that the real research packages were run on.

    Returns:
        A list of the 100 synthetic pairs (X, Y), in which Y is X plus noise; and a dict of ten
        further pairs by name, the probes, whose shapes and values tell variants apart.

    Examples:
        >>> from similis import conventions
        >>> synthetic, probes = conventions.recorded_pairs()
        >>> len(synthetic), list(probes)[:3]
        (100, ['tall', 'offset', 'near'])
    """
    with np.load(_EVIDENCE / "paper_pairs.npz") as data:
        draws = zip(data["X"], data["noise"], strict=True)
        synthetic = [(X, X + sd * noise) for X, noise in draws for sd in data["sd"]]
    with np.load(_EVIDENCE / "probe_pairs.npz") as data:
        names = [key[:-2] for key in data if key.endswith(".X")]
        return synthetic, {name: (data[f"{name}.X"], data[f"{name}.Y"]) for name in names}


@functools.cache
def records() -> list[dict[str, Any]]:
    """Get what the real research packages returned on `recorded_pairs`.

    Returns:
        A dict for each id and each recorded value of its placeholders, "id" and "params". Its
        "name" is the canonical name of what the id computes, or None if the number means nothing.
        "paper" lists the outputs on the synthetic pairs, and "probes" has those on the probes; a
        string is a failure. catalog/README.md in the repository describes the other fields.

    Examples:
        >>> from similis import conventions
        >>> names = {record["id"]: record["name"] for record in conventions.records()}
        >>> names["measure/contrasim/svcca-score"]
        'cca-score'
    """
    return [json.loads(line) for line in (_EVIDENCE / "recorded.jsonl").read_bytes().splitlines()]


@dataclasses.dataclass(frozen=True, eq=False)
class Implementation:
    """One package's version of a measure, with the scores that it returned. `collect` makes these.

    Attributes:
        id: Its id in the catalog, with any placeholders filled.
        package: The package that it belongs to.
        published_name: The last part of its id: what similarity-repository calls the measure.
        name: The canonical name of what it computes, or of what a registered function claims to.
        derived: Whether it is derived from another of the package's measures.
        scores: Its scores on the synthetic pairs. A failure is NaN.
        sound_scores: Its scores on those and on the probes, with NaN where it is known to break.
        tolerance: How far its scores may lie from the definition, relative to max(1, the score).

    Examples:
        >>> from similis import conventions
        >>> (found,) = conventions.collect("measure/contrasim/svcca-score")
        >>> found.published_name, found.name, found.scores.shape
        ('svcca-score', 'cca-score', (100,))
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
    """Gather some implementations of measures, with their scores on common inputs.

    A package's scores are those that were recorded from the real package. An id with a placeholder
    comes once for each recorded value; write a value into the pattern to choose it. Functions that
    you have registered are run.

    Args:
        patterns: One or more patterns of ids, in which `*` stands for any text.
        pairs: Pairs (X, Y) to score in place of the recorded ones. Only registered functions can
            take them, so the packages are then left out.

    Returns:
        An `Implementation` for each id that fits any of the patterns.

    Raises:
        ValueError: No id fits.

    Examples:
        >>> from similis import conventions
        >>> [found.package for found in conventions.collect("measure/*/svcca-score")]
        ['contrasim', 'rtd']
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
    if not implementations:
        raise ValueError("there is no implementation to name; collect() finds some")
    if isinstance(convention, str):
        raise ValueError(
            f"a convention is a name for each implementation, not the text {convention!r}; "
            "standard_conventions(implementations) has the usual ones by title"
        )
    if isinstance(convention, Mapping):
        if missing := [i.id for i in implementations if i.id not in convention]:
            raise ValueError(f"the convention has no name for {missing[0]}")
        return [convention[i.id] for i in implementations]
    return [convention(i) for i in implementations] if callable(convention) else list(convention)


def standard_conventions(
    implementations: Sequence[Implementation], seed: int = 0
) -> dict[str, list[str]]:
    """Name some implementations in the seven ways that Cloos, Yang and Cueva (2024) compare.

    "standardized" keeps the published names. "no kernel", "no hsic", "no scoring" and "none of the
    three" drop those parts from them. "random" shuffles the names, and "unique" gives each
    implementation its own.

    Args:
        implementations: What `collect` returned.
        seed: Fixes the shuffle of "random".

    Returns:
        A dict from each convention's title to a name for every implementation.

    Raises:
        ValueError: The seed is negative.

    Examples:
        >>> from similis import conventions
        >>> found = conventions.collect("measure/netrep/cka-kernel=linear-hsic=gretton-score")
        >>> conventions.standard_conventions(found)["no kernel"]
        ['cka-hsic=gretton-score']
    """
    published = [i.published_name for i in implementations]
    return {
        c.title: c.names for c in _core.standard_conventions(published, check_count(seed, "seed"))
    }


def assess(implementations: Sequence[Implementation], convention: Convention) -> _core.Assessment:
    """Measure how many names a convention needs, and how well each name fixes the score.

    The complexity is the number of names divided by the number of implementations. The error of a
    name is the mean squared difference between the scores of two implementations that share it,
    averaged over all such pairs. It is 0 for a name that only one has. Lower is better for both.

    Args:
        implementations: What `collect` returned.
        convention: A name for each implementation: a list in their order, a dict from their ids,
            or a function that takes an `Implementation`.

    Returns:
        An object with the `complexity`, the distinct `names`, their `errors`, and the mean of
        those, `error`, which is called the consistency error.

    Raises:
        ValueError: There is no implementation, or the convention does not name each one.

    Examples:
        >>> from similis import conventions
        >>> found = conventions.collect("measure/*/svcca-score")
        >>> shared = conventions.assess(found, lambda one: one.published_name)
        >>> shared.complexity, round(shared.error, 4)
        (0.5, 0.0003)
    """
    scores = np.array([i.scores for i in implementations])
    return _core.assess_convention(scores, _names(implementations, convention))


class Refinement(NamedTuple):
    """What to change in a naming convention, as `refine` finds it.

    Attributes:
        split: For each name that covers different numbers, the groups of ids that agree.
        merge: Groups of names that the scores do not tell apart.

    Examples:
        >>> from similis import conventions
        >>> found = conventions.collect("measure/*/svcca-score")
        >>> conventions.refine(found, lambda one: one.published_name).split
        {'svcca-score': [['measure/contrasim/svcca-score'], ['measure/rtd/svcca-score']]}
    """

    split: dict[str, list[list[str]]]
    merge: list[list[str]]


def refine(implementations: Sequence[Implementation], convention: Convention) -> Refinement:
    """Find the names of a convention that must be split, and those that could be merged.

    Two implementations agree if none of their `sound_scores` differ by more than the sum of their
    tolerances. A name must be split if its implementations do not all agree.

    Args:
        implementations: What `collect` returned.
        convention: A name for each implementation: a list in their order, a dict from their ids,
            or a function that takes an `Implementation`.

    Returns:
        The names to split and to merge, as a `Refinement`.

    Raises:
        ValueError: There is no implementation, or the convention does not name each one.

    Examples:
        >>> from similis import conventions
        >>> found = conventions.collect(["measure/svcca/cca-score", "measure/sim_metric/cca-score"])
        >>> conventions.refine(found, ["one", "other"]).merge
        [['one', 'other']]
    """
    scores = np.array([i.sound_scores for i in implementations])
    tolerances = [i.tolerance for i in implementations]
    result = _core.refine_convention(scores, _names(implementations, convention), tolerances)
    split = {
        s.name: [[implementations[k].id for k in group] for group in s.groups]
        for s in result.splits
    }
    return Refinement(split, result.merges)
