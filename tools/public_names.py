"""The public functions and classes: what the reference shows and its tests check."""

import inspect
from functools import cache, cached_property
from types import ModuleType
from typing import Any

import similis
import similis.study


def _exported(module: ModuleType) -> dict[str, Any]:
    names = getattr(module, "__all__", None)
    if names is not None:
        return {name: getattr(module, name) for name in sorted(names)}
    return {
        name: value
        for name, value in sorted(vars(module).items())
        if not name.startswith("_") and getattr(value, "__module__", None) == module.__name__
    }


@cache
def public_objects() -> dict[str, Any]:
    """Each function and class once, under the path with the fewest dots that reaches it."""
    paths: dict[int, tuple[str, Any]] = {}
    modules = [similis, similis.study]
    for module in modules:
        for name, value in _exported(module).items():
            if inspect.ismodule(value):
                modules += [value] * (value not in modules)
            elif callable(value):
                paths.setdefault(id(value), (f"{module.__name__}.{name}", value))
    return dict(paths.values())


def public_members(owner: type) -> dict[str, Any]:
    """Methods and properties, but not those of built-in bases or of a base with its own page."""
    documented = public_objects().values()
    inherited = {
        name for base in owner.__mro__[1:] if base in documented for name in dir(base)
    } - set(vars(owner))
    return {
        name: member
        for base in reversed(owner.__mro__)
        if base.__module__.startswith("similis")
        for name, member in vars(base).items()
        if not name.startswith("_") and name not in inherited
        if inspect.isroutine(member) or isinstance(member, property | cached_property)
    }
