"""The warnings that a user may filter."""

import sys
import warnings
from collections.abc import Hashable, Sequence
from typing import Any

from similis import _core


def warn(message: str, category: type[Warning]) -> None:
    """At the first caller outside this package."""
    frame, level = sys._getframe(1), 2
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("similis."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


class _Warned:
    """The causes that have been warned of. Like Python's own record, it lapses with the filters."""

    filters: Sequence[Any] = ()
    content: Sequence[Any] = ()
    causes: set[Hashable]


def has_warned(cause: Hashable) -> bool:
    if _Warned.filters is not warnings.filters or _Warned.content != warnings.filters:
        _Warned.filters, _Warned.content = warnings.filters, list(warnings.filters)
        _Warned.causes = set()
    return cause in _Warned.causes


def warn_once(message: str, category: type[Warning], cause: Hashable = None) -> None:
    """Once for each cause, which by default is the message, however many lines lead to it."""
    if not has_warned(cause or message):
        warn(message, category)
        _Warned.causes.add(cause or message)


class ScoreWarning(UserWarning):
    """What `Scores.undefined` and `Scores.cautions` also say."""


class UndefinedWarning(ScoreWarning):
    """Some score is NaN, because the mathematics gives it no value."""


class TrivialScoreWarning(ScoreWarning):
    """Some score is fixed by the inputs' ranks, so any data of that shape would give it."""


class MisleadingScoreWarning(ScoreWarning):
    """A bare score is largely bias, or is decided by a few rows or features."""


class CatalogWarning(UserWarning):
    """An id's number is not what the id suggests, or a conversion rests on an assumption."""


class InputWarning(UserWarning):
    """A note of how an input was read: what was taken as labels, reordered or left out."""


class SkippedWarning(InputWarning):
    """Part of a file is no representation, or some samples or features were dropped on request."""


_warned_ids: set[str] = set()


def warn_of_entry(entry: _core.Entry) -> None:
    """Once for each id."""
    if entry.note and entry.id not in _warned_ids:
        _warned_ids.add(entry.id)
        warn(f"{entry.id} computes {entry.name}. {entry.note}", CatalogWarning)
