"""The files that one command reads and writes, so that none of them is written over."""

import contextlib
import contextvars
import dataclasses
import os
from collections.abc import Iterator
from pathlib import Path


class ClashError(ValueError):
    """An output would take the place of an input, or of another output."""


def _is_same(first: Path, second: Path) -> bool:
    """Through any links, and also where neither exists yet."""
    try:
        return first.samefile(second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)


def _destroys(output: Path, source: Path) -> bool:
    """A source that is a folder is a store, all of whose files belong to it."""
    if not output.exists():
        return False
    holders = Path(os.path.realpath(output)).parents if source.is_dir() else ()
    return any(_is_same(path, source) for path in (output, *holders))


@dataclasses.dataclass
class _Ledger:
    outputs: dict[str, Path]
    inputs: set[Path] = dataclasses.field(default_factory=set)


_current = contextvars.ContextVar[_Ledger | None]("ledger", default=None)


@contextlib.contextmanager
def keeping_ledger(outputs: dict[str, Path]) -> Iterator[None]:
    """For the length of a command, whose outputs are given under their flags."""
    named = list(outputs.items())
    for k, (flag, path) in enumerate(named):
        for other_flag, other in named[:k]:
            if _is_same(path, other):
                raise ClashError(f"{other_flag} {other} and {flag} {path} are one file; rename one")
    token = _current.set(_Ledger(outputs))
    try:
        yield
    finally:
        _current.reset(token)


def _refuse(output: str, source: Path) -> ClashError:
    return ClashError(f"{output} would overwrite the input {source}; write somewhere else")


def enter_input(source: Path) -> None:
    """Refuses a file that the command is going to write."""
    ledger = _current.get()
    if ledger is None or source in ledger.inputs:
        return
    for flag, output in ledger.outputs.items():
        if _destroys(output, source):
            raise _refuse(f"{flag} {output}", source)
    ledger.inputs.add(source)


def check_output(output: Path) -> None:
    """Refuses a file that the command reads."""
    ledger = _current.get()
    for source in ledger.inputs if ledger and output.exists() else ():
        if _destroys(output, source):
            raise _refuse(str(output), source)
