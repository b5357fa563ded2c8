"""Users' functions as the core's measures, here and on the workers of a cluster."""

import math
from collections.abc import Callable
from typing import Any

from similis import _core

Snapshot = dict[str, tuple[Callable[..., Any], bool | None]]

_functions: Snapshot = {}
# Whatever users have registered, since a function can reach a step or another measure by its id.
registered: dict[str, Any] = {}


def as_score(result: Any) -> float:
    """The one number in what a user's function returned, which may be a tensor or in a tuple."""
    if isinstance(result, tuple):
        scalars = [
            part for part in result if getattr(part, "ndim", 0) == 0 and hasattr(part, "__float__")
        ]
        result = scalars[0] if len(scalars) == 1 else result
    if not isinstance(result, tuple) and math.prod(getattr(result, "shape", ())) == 1:
        number = result.item() if hasattr(result, "item") else result
        if hasattr(number, "__float__"):
            return float(number)
    shape = f" of shape {tuple(result.shape)}" if hasattr(result, "shape") else ""
    raise ValueError(f"a measure must return one number, not a {type(result).__name__}{shape}")


def add(id: str, function: Callable[..., Any], higher_is_closer: bool | None) -> None:
    def score(X: Any, Y: Any, parameters: dict[str, float]) -> float:
        whole = {key: int(value) for key, value in parameters.items() if value.is_integer()}
        return as_score(function(X, Y, **(parameters | whole)))

    _core.register_measure(id, score, higher_is_closer)
    _functions[id] = function, higher_is_closer


def remove(id: str) -> None:
    _core.unregister_measure(id)
    _functions.pop(id, None)


def snapshot(measures: list[str]) -> Snapshot:
    """The functions that these measures may need."""
    names = [
        name for name in measures if name != "all" and _core.describe(name).family == "function"
    ]
    packages = {_core.find_entry(name, {}).package for name in names}
    return {
        id: found
        for id, found in _functions.items()
        if _core.find_entry(id, {}).package in packages
    }


def fingerprints(measures: list[str]) -> dict[str, str]:
    """For each measure that is a user's function, or is derived from one, a digest of its code."""
    from similis.run.fingerprint import fingerprint

    sources = {name: _functions.get(name) or snapshot([name]) for name in measures}
    return {name: fingerprint(found, registered) for name, found in sources.items() if found}


def restore(functions: Snapshot) -> None:
    for id, found in functions.items():
        add(id, *found)
