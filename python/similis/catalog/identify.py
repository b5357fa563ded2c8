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
    """A probe on which a function gives another value than a name does."""

    probe: str
    expected: float
    got: float

    def __str__(self) -> str:
        return f"{self.probe}: it gives {self.got:.7g}, and the definition {self.expected:.7g}"


@dataclasses.dataclass(frozen=True)
class Match:
    """A name that a function was held against.

    Attributes:
        error: The largest difference, absolute for a bounded measure and otherwise relative.
        packages: Those of the catalog that compute the same.
        departures: The awkward probes on which the function gives something else.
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
    """The names that fit, best first; empty if none does.

    Attributes:
        nearest: If none fits, those that come nearest.
        failures: What the function raised, by probe.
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
    """It is true if `ok`, so `assert validate(…)` fails with the whole report.

    Attributes:
        ok: The function gave the definition's value on every probe that it took.
        error: The largest difference.
        failures: What it raised, by probe. Refusing an input is no departure.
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
        raise ValueError(f"a function is needed, not a {type(function).__name__}")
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
    """Run `function(X, Y)` on probes, and name what it computes. Print the result for a report.

    It gets NumPy arrays or, if it refuses those, tensors. The search covers the catalog, the
    families' tokens and scorings, `prep=`, transposed inputs, and numbers such as σ, α, k and λ.

    Args:
        tolerance: The largest error of a match. The default allows for single precision.
        seed: Of the fresh inputs that confirm a match.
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
    """Hold `function(X, Y)` against the definition of a name, on the probes of `identify`."""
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
