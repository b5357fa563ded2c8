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
    """The base of the warnings that a score is undefined, trivial or misleading.

    Filter it to silence them all. Results still list the reasons, in `undefined` and `cautions`.

    Examples:
        >>> import warnings, numpy as np, similis
        >>> with warnings.catch_warnings(action="ignore", category=similis.ScoreWarning):
        ...     scores = similis.pairwise({"dead": np.zeros((10, 3))})
        >>> scores.undefined[0].row
        'dead'
    """


class UndefinedWarning(ScoreWarning):
    """Some score is NaN, because the mathematics gives it no value.

    The usual causes are a constant layer and too few rows. The message gives the reason, and so
    does the result's `undefined`. The other scores of a grid are not affected.

    Examples:
        >>> import warnings, numpy as np, similis
        >>> X = np.random.default_rng(0).normal(size=(20, 3))
        >>> with warnings.catch_warnings(record=True, action="always") as caught:
        ...     score = similis.compare(X, np.ones((20, 3)))
        >>> score, caught[0].category.__name__
        (nan, 'UndefinedWarning')
    """


class TrivialScoreWarning(ScoreWarning):
    """Some score follows from the inputs' ranks alone, so it says nothing about the data.

    For example, CCA matches any two inputs perfectly if they have as many independent features as
    samples. Use more samples, or a measure such as `procrustes`, or `svcca` with few components.

    Examples:
        >>> import warnings, numpy as np, similis
        >>> X, unrelated = np.random.default_rng(0).normal(size=(2, 10, 50))
        >>> with warnings.catch_warnings(record=True, action="always") as caught:
        ...     score = similis.compare(X, unrelated, "cca")
        >>> round(score, 2), caught[0].category.__name__
        (1.0, 'TrivialScoreWarning')
    """


class MisleadingScoreWarning(ScoreWarning):
    """A score is right, but is largely bias, or a few rows or features decide it.

    `compare` gives this once for each measure and cause, since a plain number cannot carry a note.
    `pairwise` and the like list the same notes in their result's `cautions`.

    Examples:
        >>> import warnings, numpy as np, similis
        >>> X, unrelated = np.random.default_rng(0).normal(size=(2, 30, 300))
        >>> with warnings.catch_warnings(record=True, action="always") as caught:
        ...     score = similis.compare(X, unrelated, "cka")
        >>> round(score, 2), caught[0].category.__name__
        (0.91, 'MisleadingScoreWarning')
        >>> abs(similis.compare(X, unrelated, "cka-hsic=song")) < 0.1  # the unbiased estimator
        True
    """


class CatalogWarning(UserWarning):
    """An id of the catalog does not compute what it suggests, or a conversion assumes something.

    An id stands for another package's function, and gives its number, quirks included. The warning
    names such a quirk, once for each id. `convert` gives it if its result holds only for some
    inputs.

    Examples:
        >>> import warnings, similis
        >>> source, target = "shape_metric-alpha=0-score", "cca"
        >>> with warnings.catch_warnings(record=True, action="always") as caught:
        ...     score = similis.convert(0.5, source, target)
        >>> print(caught[0].message)
        this holds if the two inputs have the same rank
    """


class InputWarning(UserWarning):
    """A note on how an input was read: what was taken as labels, reordered or left out.

    Nothing need be wrong. Check that it says what you meant, and filter it if it does.

    Examples:
        >>> import warnings, numpy as np, similis
        >>> maps = np.random.default_rng(0).normal(size=(3, 20, 4))
        >>> with warnings.catch_warnings(record=True, action="always") as caught:
        ...     scores = similis.pairwise(maps)
        >>> print(str(caught[0].message).split(";")[0])
        an array of shape (3, 20, 4) is read as 3 inputs along its first axis
    """


class SkippedWarning(InputWarning):
    """Something was left out, and the rest was used.

    It may be a part of a file that is no representation, the samples or features that
    `drop_missing` dropped, or a measure that is too slow for ``measures="all"``.

    Examples:
        >>> import warnings, numpy as np, similis
        >>> X, Y = np.random.default_rng(0).normal(size=(2, 40, 3))
        >>> X[0, 0] = np.nan
        >>> with warnings.catch_warnings(record=True, action="always") as caught:
        ...     score = similis.compare(X, Y, drop_missing="samples")
        >>> print(caught[0].message)
        dropping 1 of 40 samples, which hold NaN
    """


_warned_ids: set[str] = set()


def warn_of_entry(entry: _core.Entry) -> None:
    """Once for each id."""
    if entry.note and entry.id not in _warned_ids:
        _warned_ids.add(entry.id)
        warn(f"{entry.id} computes {entry.name}. {entry.note}", CatalogWarning)
