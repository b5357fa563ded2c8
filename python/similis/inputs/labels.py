"""The labels of rows, and which of the things known about rows can serve as labels."""

import dataclasses
import enum
import functools
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.inputs.headings import Heading, kind_of

# What is known of each row, by name: its stimulus, run or trial.
Design = Mapping[str, NDArray[Any]]


class Trust(enum.IntEnum):
    """How sure it is that values say which sample a row is."""

    ROW_NUMBERS = 0  # a frame's default index, perhaps left over from sorting: never matched
    HINT = 1  # times, or numbers without a telling name: matched if both sides have the same ones
    LIKELY = 2  # found beside the data: matched unless the two sides share none
    CERTAIN = 3  # given as labels: always matched


def as_text(value: Any) -> str:
    """101.0 is the label 101."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def as_column(values: Iterable[Any]) -> NDArray[Any]:
    """Numbers as they are, and anything else as strings."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return values
    listed = values.tolist() if isinstance(values, np.ndarray) else list(values)
    if all(isinstance(value, int | float | np.number) for value in listed):
        return np.array(listed)
    return np.array([as_text(value) for value in listed], object)


def is_text(values: NDArray[Any]) -> bool:
    return values.dtype.kind not in "biuf"


def are_whole(values: NDArray[Any]) -> bool:
    return not is_text(values) and bool((np.isfinite(values) & (np.floor(values) == values)).all())


def are_distinct(values: NDArray[Any]) -> bool:
    return len(set(values.tolist())) == len(values)


def near_twins(labels: Iterable[str]) -> list[tuple[str, str]]:
    """Labels that differ only as typing mistakes do: in case, width, or a mark at the end."""
    firsts: dict[str, str] = {}
    keys = {k: unicodedata.normalize("NFKC", k).casefold().rstrip(".,;: ") for k in labels}
    pairs = ((firsts.setdefault(key, label), label) for label, key in keys.items())
    return [(first, label) for first, label in pairs if first != label]


def twins_note(labels: NDArray[Any]) -> list[str]:
    """For labels that put rows into groups. They stay apart, since A and a may be two stimuli."""
    twins = near_twins(labels.tolist()) if is_text(labels) else []
    return [
        f"{a!r} and {b!r} are read as two labels; mend one if they are not" for a, b in twins[:3]
    ]


def counts_from(values: NDArray[Any]) -> int | None:
    """0 or 1, if the values do no more than count the rows from there."""
    try:
        if not len(values) or float(values[0]) not in (0, 1):
            return None
        numbers = values.astype(np.float64)
    except ValueError:
        return None
    counting = np.arange(len(numbers))
    return next((first for first in (0, 1) if np.array_equal(numbers, counting + first)), None)


@dataclasses.dataclass(frozen=True, eq=False)
class Labels:
    """One value for each row. `name` is their heading, if they have one."""

    values: NDArray[Any]
    trust: Trust = Trust.CERTAIN
    name: str = ""

    @functools.cached_property
    def texts(self) -> list[str]:
        return [as_text(value) for value in self.values.tolist()]

    @functools.cached_property
    def counts_from(self) -> int | None:
        return counts_from(self.values)


# The ways in which the rows of one input are labelled, best first; none if they are not.
Labellings = tuple[Labels, ...]


def ranked(found: Iterable[Labels]) -> Labellings:
    """What only counts the rows says least, and text says more than numbers."""
    return tuple(
        sorted(
            found,
            key=lambda labels: (
                labels.trust < Trust.LIKELY,
                labels.counts_from is not None,
                not are_distinct(labels.values),
                not is_text(labels.values),
                not kind_of(labels.name).names_samples,
            ),
        )
    )


def labels_among(design: Design, hints: bool = True) -> Labellings:
    """The entries that tell the rows apart, or whose names say that they are the samples'."""
    found = []
    for name, values in design.items():
        kind, is_distinct = kind_of(name), are_distinct(values)
        if is_text(values):
            is_likely = kind.names_samples or (is_distinct and kind != Heading.GROUPS)
        else:
            is_likely = kind.names_samples and is_distinct and are_whole(values)
        if is_likely or (is_distinct and hints):
            found.append(Labels(values, Trust.LIKELY if is_likely else Trust.HINT, name))
    return ranked(found)


def design_of(descriptors: Mapping[str, Any]) -> Design:
    """rsatoolbox's descriptors of one value a row, without the "index" that it adds to all."""
    return {
        str(key): as_column(values)
        for key, values in descriptors.items()
        if key != "index" and all(map(np.isscalar, values))
    }


def samples_of(labellings: Labellings) -> list[str] | None:
    """The labels to show."""
    return labellings[0].texts if labellings and labellings[0].trust >= Trust.LIKELY else None


class LabelledArray(np.ndarray[Any, Any]):
    """An array with a label for each row, in `samples`. What is computed from it has none."""

    labellings: Labellings = ()
    design: Design = {}  # noqa: RUF012  (never changed)

    @classmethod
    def of(cls, array: NDArray[Any], labellings: Labellings, design: Design) -> "LabelledArray":
        labelled = array.view(cls)
        labelled.labellings, labelled.design = labellings, design
        return labelled

    @property
    def samples(self) -> list[str] | None:
        return samples_of(self.labellings)

    @samples.setter
    def samples(self, labels: Iterable[str] | None) -> None:
        self.labellings = () if labels is None else (Labels(as_column(labels)),)

    def __array_wrap__(self, array: Any, context: Any = None, scalar: bool = False) -> Any:
        return array[()] if scalar else np.asarray(array)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self.of, (np.asarray(self), self.labellings, self.design)

    def copy(self, order: Any = "C") -> "LabelledArray":
        return self.of(np.asarray(self).copy(order), self.labellings, self.design)

    def astype(self, *arguments: Any, **keywords: Any) -> Any:
        converted = np.asarray(self).astype(*arguments, **keywords)
        return self.of(converted, self.labellings, self.design)
