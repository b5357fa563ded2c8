"""The keywords that say how a call runs."""

import contextlib
import dataclasses
import functools
import math
import numbers
import re
from collections.abc import Callable, Iterator
from enum import Enum
from typing import Any, Literal, TypeVar

from similis import _core

Precision = Literal["auto", "float64"]
Route = Literal["auto", "features", "samples", "tiles"]
Progress = bool | Callable[[float], object] | None

_Choice = TypeVar("_Choice", bound=Enum)
_SIZE = re.compile(r"\s*(\d+\.?\d*(?:e\d+)?|\.\d+)\s*(?:([kmgt])(i?))?b?\s*", re.IGNORECASE)


def parse_bytes(size: float | str) -> int:
    """A number of bytes, or a size such as "300MB" (powers of 1000) or "2GiB" (of 1024)."""
    value = math.nan
    if isinstance(size, str) and (match := _SIZE.fullmatch(size)):
        number, prefix, binary = match.groups()
        power = "kmgt".index(prefix.lower()) + 1 if prefix else 0
        value = float(number) * (1024 if binary else 1000) ** power
    elif isinstance(size, numbers.Real):
        value = float(size)
    if not value >= 1:
        raise ValueError(
            f"the memory limit must be a number of bytes or a size such as '2GB', not {size!r}"
        )
    return int(min(value, 2**62))


def _choose(choices: type[_Choice], keyword: str, value: str) -> _Choice:
    if value not in choices.__members__:
        raise ValueError(f"{keyword} must be one of {tuple(choices.__members__)}, not {value!r}")
    return choices[value]


@functools.lru_cache(maxsize=64)
def make_options(
    threads: int | None = None,
    precision: Precision = "auto",
    memory_limit: float | str | None = None,
    route: Route = "auto",
) -> _core.Options:
    if threads is not None and not (isinstance(threads, numbers.Integral) and threads >= 1):
        raise ValueError(f"threads must be a positive integer or None, not {threads!r}")
    return _core.Options(
        min(int(threads or 0), 2**31),
        _choose(_core.Precision, "precision", precision),
        0 if memory_limit is None else parse_bytes(memory_limit),
        _choose(_core.Route, "route", route),
    )


def check_count(value: Any, name: str, least: int = 0) -> int:
    if not isinstance(value, numbers.Integral) or not least <= int(value) < 2**63:
        raise ValueError(f"{name} must be an integer of at least {least}, not {value!r}")
    return int(value)


@dataclasses.dataclass(frozen=True)
class RunOptions:
    """The same keywords, in a form that can travel to another process."""

    threads: int | None = None
    precision: Precision = "auto"
    memory_limit: float | str | None = None
    route: Route = "auto"
    groups: list[int] | None = None
    device: Any = None

    @property
    def limit(self) -> int:
        """In bytes; 0 for the default."""
        return 0 if self.memory_limit is None else parse_bytes(self.memory_limit)

    def for_core(self) -> _core.Options:
        options = make_options(self.threads, self.precision, self.memory_limit, self.route)
        return options if self.groups is None else options.with_groups(self.groups)

    def with_groups(self, groups: list[int] | None) -> "RunOptions":
        self.for_core()  # checks the keywords
        return dataclasses.replace(self, groups=groups)


@contextlib.contextmanager
def reporter(progress: Progress) -> Iterator[Callable[[float], object] | None]:
    """The function that gets the share done. True draws a bar on standard error."""
    if progress is not True:
        yield progress or None
        return
    from rich import console
    from rich import progress as bars

    with bars.Progress(console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("comparing", total=1)
        yield lambda done: bar.update(task, completed=done)


def share_of(
    report: Callable[[float], object] | None, start: float, end: float
) -> Callable[[float], object] | None:
    """The function that gets the share done of the part of the work from `start` to `end`."""
    if report is None or end - start == 1:
        return report
    return lambda done: report(start * (1 - done) + end * done)
