"""Users' functions as the core's measures, here and on the workers of a cluster."""

from collections.abc import Callable
from typing import Any

from similis import _core
from similis._arrays import as_score

Snapshot = dict[str, tuple[Callable[..., Any], bool | None]]

_functions: Snapshot = {}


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


def restore(functions: Snapshot) -> None:
    for id, found in functions.items():
        add(id, *found)
