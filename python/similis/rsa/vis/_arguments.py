"""Reading the arguments that several figures take."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from PIL import Image

from similis.present.icons import Icon
from similis.results.warnings import InputWarning, warn
from similis.rsa._descriptors import Descriptors, labels_of

Meaning = TypeVar("Meaning")

_MOST_CATEGORIES = 12


def choice(name: str, value: Any, meanings: Mapping[Any, Meaning]) -> Meaning:
    """What one of an argument's values stands for. Words are read in either case."""
    key = value.strip().lower() if isinstance(value, str) else value
    if np.ndim(key) == 0 and key in meanings:
        return meanings[key]
    raise ValueError(f"{name} must be one of {', '.join(map(repr, meanings))}, not {value!r}")


def check_positive(**numbers: float | None) -> None:
    for name, number in numbers.items():
        if number is not None and not 0 < number < np.inf:
            raise ValueError(f"{name} must be above 0, not {number}")


def check_counts(least: int, **counts: Any) -> None:
    for name, count in counts.items():
        if count is not None and not (isinstance(count, int | np.integer) and count >= least):
            raise ValueError(f"{name} must be a whole number of at least {least}, not {count!r}")


def check_category_count(categories: list[Any], name: str) -> None:
    """Each two of them get a colour and a line of the legend."""
    if len(categories) > _MOST_CATEGORIES:
        raise ValueError(f"{name} may have {_MOST_CATEGORIES} categories, not {len(categories)}")


def refuse_with_ax(ax: Any, **arguments: Any) -> None:
    """These shape a new figure."""
    for name, value in arguments.items():
        if ax is not None and value is not None:
            raise ValueError(f"{name} is for a new figure, so it cannot be given with ax")


def warn_idle(lack: str, **is_given: bool) -> None:
    """For arguments that style something which the figure does not have."""
    if names := [name for name, given in is_given.items() if given]:
        warn(f"{' and '.join(names)} had no effect, as there is no {lack}", InputWarning)


def words_of(descriptors: Descriptors, key: str) -> list[str]:
    labels = labels_of(descriptors, key)
    return [f"{label:.10g}" if isinstance(label, float) else str(label) for label in labels]


def words_or_icons(descriptors: Descriptors, key: str) -> list[Any]:
    """Images need not be made icons first."""
    values = descriptors.get(key, ())
    if not any(_is_image(value) or isinstance(value, Icon) for value in values):
        return words_of(descriptors, key)
    return [Icon(value) if _is_image(value) else value for value in values]


def _is_image(value: Any) -> bool:
    return isinstance(value, Image.Image) or getattr(value, "ndim", 0) >= 2
