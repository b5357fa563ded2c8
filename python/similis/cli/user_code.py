"""Code that the user names on the command line."""

import functools
import importlib
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from similis.io.files import cut_key, reading


def run_file(path: Path) -> dict[str, Any]:
    """As an import: its neighbours can be imported, and its main block does not run."""
    sys.path.insert(0, str(path.resolve().parent))
    with reading(path):
        return runpy.run_path(str(path), run_name=path.stem)


def load_function(address: str) -> Callable[..., Any]:
    """From FILE.py:NAME or MODULE:NAME."""
    source, name = cut_key(address)
    if not source or not name:
        raise ValueError(f"write FILE.py:FUNCTION or MODULE:FUNCTION, not {address!r}")
    with reading(source):
        names = (
            run_file(Path(source))
            if source.endswith(".py")
            else vars(importlib.import_module(source))
        )
    head, *attributes = name.split(".")
    function: Callable[..., Any] | None = functools.reduce(
        lambda o, a: getattr(o, a, None), attributes, names.get(head)
    )
    if not callable(function):
        known = [key for key, value in names.items() if callable(value) and key[0] != "_"]
        raise ValueError(f"{source} has no function {name!r}; it has {', '.join(known) or 'none'}")
    return function
