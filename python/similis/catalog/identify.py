"""Which measure some code really computes."""

import contextlib
import dataclasses
import io
import sys
import warnings
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from similis import _core
from similis.run.options import check_count
from similis.run.user_functions import as_score


class Departure(NamedTuple):
    """A test input on which a function gives another value than a measure's definition does.

    Attributes:
        probe: A description of the input, with the shapes of X and Y.
        expected: The definition's value.
        got: The function's value.
    """

    probe: str
    expected: float
    got: float

    def __str__(self) -> str:
        return f"{self.probe}: it gives {self.got:.7g}, and the definition {self.expected:.7g}"


@dataclasses.dataclass(frozen=True)
class Match:
    """A measure that fits a function, as `identify` finds it.

    Attributes:
        name: The measure's canonical name.
        error: The largest difference on the probes that agree; for one of `Matches.nearest`, on
            the ordinary probes. It is relative to the value, or to 1 for small bounded values.
        packages: The research packages of the catalog that compute the same measure.
        departures: The awkward probes on which the function gives something else. Each has a
            description, `probe`, the measure's value, `expected`, and the function's, `got`.

    Examples:
        >>> import similis
        >>> best = similis.identify(lambda X, Y: similis.compare(X, Y, "cka"))[0]
        >>> best.name, best.departures
        ('cka-kernel=linear-hsic=gretton-score', [])
        >>> "brainscore" in best.packages
        True
    """

    name: str
    error: float
    packages: list[str]
    departures: list[Departure]

    def __str__(self) -> str:
        lines = [f"{self.name}  (error {self.error:.1e})"]
        lines += [f"    as in {', '.join(self.packages)}"] if self.packages else []
        return "\n".join(lines + [f"    departs on {d}" for d in self.departures])


class Matches(list[Match]):
    """What `identify` returns: a list of each `Match` that fits, best first. Print it for a report.

    The list is empty if no name fits. It has several if the probes cannot tell them apart.

    Args:
        matches: The names that fit.
        nearest, failures: The attributes of these names.

    Attributes:
        nearest: If no name fits, up to three that come nearest.
        failures: For each probe on which the function raised an error, the error's first line.

    Examples:
        >>> import similis
        >>> from scipy.spatial import procrustes
        >>> found = similis.identify(procrustes)
        >>> found[0].name
        'procrustes-distance=one_minus_squared_score'
        >>> list(found.failures)[0]  # SciPy refuses inputs of unequal widths
        'X wider than Y (80 × 38 and 80 × 27)'
    """

    def __init__(
        self,
        matches: Iterable[Match] = (),
        nearest: Iterable[Match] = (),
        failures: dict[str, str] | None = None,
    ) -> None:
        super().__init__(matches)
        self.nearest = list(nearest)
        self.failures = failures or {}

    def __str__(self) -> str:
        if self:
            lines = [str(self[0]), *(f"equally: {match.name}" for match in self[1:])]
        else:
            lines = [
                "no match",
                *(f"nearest: {m.name}  (error {m.error:.1e})" for m in self.nearest),
            ]
        return "\n".join(lines + _spell_failures(self.failures))


@dataclasses.dataclass(frozen=True, repr=False)
class Validation:
    """What `validate` returns. It counts as true if the function passed, and prints as a report.

    So `assert validate(…)` in a test fails with the whole report.

    Attributes:
        name: The canonical name that the function was held against.
        ok: Whether it gave the definition's value on every probe that it took, and took 3 or more.
        error: The largest difference. It is relative to the value, or to 1 for small bounded ones.
        agreements: The number of probes on which the two agree.
        departures: The probes on which they do not. Each has a description, `probe`, the
            definition's value, `expected`, and the function's, `got`.
        failures: For each probe on which the function raised an error, the error's first line.
            Refusing an input is no departure.

    Examples:
        >>> import similis
        >>> check = similis.validate(lambda X, Y: similis.compare(X, Y, "cka-epsilon=1e-6"), "cka")
        >>> bool(check), check.departures[0].probe
        (False, 'small entries (60 × 26 and 60 × 26)')
    """

    name: str
    ok: bool
    error: float
    agreements: int
    departures: list[Departure]
    failures: dict[str, str]

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        verdict = "agrees with" if self.ok else "does not agree with"
        head = f"The function {verdict} {self.name}: {self.agreements} probes match"
        lines = [head, *(f"departs on {d}" for d in self.departures)]
        return "\n".join(lines + _spell_failures(self.failures))


def _spell_failures(failures: dict[str, str]) -> list[str]:
    probes: dict[str, list[str]] = {}
    for probe, message in failures.items():
        probes.setdefault(message, []).append(probe)
    lines = [
        f"fails on {found[0]}{f' and {len(found) - 1} more' if found[1:] else ''}: {message}"
        for message, found in probes.items()
    ]
    return lines[:6]


def _tensors(precision: str) -> Callable[[Any], Any]:
    def convert(array: Any) -> Any:
        torch = sys.modules["torch"]  # a function that wants tensors has imported it by now
        return torch.from_numpy(array).to(getattr(torch, precision))

    return convert


def _black_box(function: Callable[..., Any]) -> Callable[[Any, Any], float | str]:
    """Offers arrays and then tensors, and gives the score or the text of the failure."""
    if not callable(function):
        raise ValueError(f"a function of X and Y is needed, not a {type(function).__name__}")
    forms: list[Callable[[Any], Any]] = [np.asarray, _tensors("float64"), _tensors("float32")]

    def call(X: Any, Y: Any) -> float | str:
        failures = []
        for form in forms:
            try:
                with (
                    warnings.catch_warnings(action="ignore"),
                    np.errstate(all="ignore"),
                    contextlib.redirect_stdout(io.StringIO()),
                ):
                    score = as_score(function(form(X.copy()), form(Y.copy())))
            except Exception as error:
                failures.append(f"{type(error).__name__}: {str(error).partition(chr(10))[0]}")
            else:
                forms[:] = [form]
                return score
        return failures[0]

    return call


def _departures(found: list[_core.Departure]) -> list[Departure]:
    return [Departure(d.probe, d.expected, d.got) for d in found]


def identify(function: Callable[..., Any], *, tolerance: float = 1e-4, seed: int = 0) -> Matches:
    """Find out which measure a function computes.

    The function is run on 18 test inputs, called probes, and its outputs are compared with those of
    many measures. The search covers the catalog, the families' tokens and scorings, `prep=`,
    transposed inputs, and one fitted number such as σ, α, k or λ. It can take several seconds.

    Args:
        function: It is called as `function(X, Y)` with samples × features: NumPy arrays or, if it
            refuses those, PyTorch tensors. It returns a number, a tensor, or a tuple that holds
            one number. What it prints or warns is hidden, and its errors are collected.
        tolerance: The largest error of a match. The default allows for single precision.
        seed: Chooses the three probes that confirm a match.

    Returns:
        The names that fit, best first, as `Matches`. Print it for a report.

    Raises:
        ValueError: `function` cannot be called, `tolerance` is not above 0, or `seed` is negative.

    Examples:
        >>> import numpy as np, similis
        >>> def distance(X, Y):
        ...     X, Y = X - X.mean(axis=0), Y - Y.mean(axis=0)
        ...     sizes = np.linalg.norm(X.T @ X) * np.linalg.norm(Y.T @ Y)
        ...     return np.arccos(np.sum((X.T @ Y) ** 2) / sizes)
        >>> similis.identify(distance)[0].name
        'cka-kernel=linear-hsic=gretton-distance=angular'
    """
    result = _core.identify(_black_box(function), tolerance, check_count(seed, "seed"))
    matches, nearest = (
        [Match(m.name, m.error, m.packages, _departures(m.departures)) for m in found]
        for found in (result.matches, result.nearest)
    )
    return Matches(matches, nearest, {f.probe: f.failure for f in result.failures})


def validate(
    function: Callable[..., Any], name: str, *, tolerance: float = 1e-4, seed: int = 0
) -> Validation:
    """Check that a function computes the measure that you name.

    Both are run on the 18 test inputs of `identify`. The function must agree on every one that it
    takes, awkward ones included. Nothing is searched, so this is quick enough for a unit test.

    Args:
        function: It is called as `function(X, Y)` with samples × features: NumPy arrays or, if it
            refuses those, PyTorch tensors. It may raise an error for shapes that it does not take.
        name: The name or the id of the measure that it should compute.
        tolerance: The largest error that counts as agreement. The default allows for float32.
        seed: Chooses three of the test inputs.

    Returns:
        A `Validation`, which is true if the function passed, and prints where it did not.

    Raises:
        ValueError: The name is invalid, `function` cannot be called, `tolerance` is not above 0,
            or `seed` is negative.

    Examples:
        >>> import similis
        >>> from scipy.spatial import procrustes
        >>> assert similis.validate(procrustes, "procrustes-distance=one_minus_squared_score")
        >>> similis.validate(procrustes, "procrustes-distance=euclidean").ok
        False
    """
    result = _core.validate(_black_box(function), name, tolerance, check_count(seed, "seed"))
    failures = {f.probe: f.failure for f in result.failures}
    return Validation(
        result.name,
        result.ok,
        result.error,
        result.agreements,
        _departures(result.departures),
        failures,
    )
