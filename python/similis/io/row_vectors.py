"""Vectors that describe the rows of the arrays beside them, as `ids` does beside `fc`."""

import collections
import math
from collections.abc import Iterator, Mapping
from typing import Any

from numpy.typing import NDArray

from similis.inputs.arrays import as_array
from similis.inputs.headings import Heading, kind_of, names_features, role_of
from similis.inputs.labels import Labellings, Labels, labels_among
from similis.inputs.roles import layout_vectors
from similis.inputs.table import TableOptions
from similis.io.entries import Listed
from similis.io.files import TABLE_SUFFIXES, reading
from similis.io.formats.listing import Found, Text, is_vector
from similis.results.phrases import quote_some

Place = tuple[str, ...]


def read_vector(listed: Listed) -> NDArray[Any]:
    entry = listed.entry
    assert not isinstance(entry, str)
    with reading(f"{listed.key!r} in {listed.path}"):
        return entry.values() if isinstance(entry, Text) else as_array(entry.read(), "it").ravel()


def _place(listed: Listed) -> Place:
    return (*listed.path.parts, *listed.key.split("/"))


def _groups_above(listed: Listed) -> Iterator[Place]:
    """Nearest first: groups, then the file, then folders."""
    place = _place(listed)
    return (place[:depth] for depth in reversed(range(len(place))))


def _describes_rows(listed: Listed, options: TableOptions, takes_all: bool) -> bool:
    if isinstance(listed.entry, str) or not is_vector(listed.entry.shape):
        return False
    name = _place(listed)[-1]
    if listed.path.suffix.lower() in TABLE_SUFFIXES:
        return False
    if takes_all or name in (*options.label_columns, *options.design) or role_of(name):
        return True
    is_named = kind_of(name) not in (Heading.OTHER, Heading.DOUBTFUL)
    return (isinstance(listed.entry, Text) or is_named) and not names_features(name)


class RowVectors:
    """A vector serves the nearest group that holds an array, and there those of its length.

    Attributes:
        used: The entries that have become some array's labels; with `takes_all`, or its design.
    """

    def __init__(
        self, entries: Mapping[str, Listed], options: TableOptions, takes_all: bool = False
    ) -> None:
        self._entries, self._options, self._takes_all = entries, options, takes_all
        vectors = {
            name for name, listed in entries.items() if _describes_rows(listed, options, takes_all)
        }
        holders = {
            group
            for name, listed in entries.items()
            if isinstance(listed.entry, Found) and name not in vectors
            for group in _groups_above(listed)
        }
        self._vectors = vectors
        self._served: dict[tuple[Place, int], list[str]] = collections.defaultdict(list)
        for name, listed in entries.items():
            if name in vectors and not isinstance(listed.entry, str):
                group = next((group for group in _groups_above(listed) if group in holders), ())
                self._served[group, math.prod(listed.entry.shape)].append(name)
        self._described: dict[tuple[str, ...], Found] = {}
        self.used: set[str] = set()

    def _labellings(self, design: Mapping[str, NDArray[Any]]) -> Labellings:
        if self._options.labels is None:
            return labels_among(
                {k: v for k, v in design.items() if not names_features(k)}, hints=False
            )
        chosen = [str(name) for name in self._options.label_columns]
        if unknown := [name for name in chosen if name not in design]:
            raise ValueError(f"there is no vector {unknown[0]!r}; there are {quote_some(design)}")
        return tuple(Labels(design[name], name=name) for name in chosen)

    def describe(self, name: str, found: Found, rows: int) -> Found:
        """`found`, with the labels and the design that the vectors give its rows."""
        groups = _groups_above(self._entries[name])
        names = tuple(k for group in groups for k in self._served.get((group, rows), ()))
        if not names or name in self._vectors or found.labellings:
            return found
        if names not in self._described:
            by_heading = {_place(self._entries[k])[-1]: k for k in reversed(names)}
            design = {h: read_vector(self._entries[k]) for h, k in reversed(by_heading.items())}
            labellings = self._labellings(design)
            self.used.update(names if self._takes_all else (by_heading[k.name] for k in labellings))
            is_guessed = self._options.labels is None
            notes = [f"the vector {k.name!r} labels the rows" for k in labellings[:is_guessed]]
            layout = layout_vectors(design, self._options.design)
            if layout := [k for k in layout if by_heading[k] not in self.used]:
                self.used.update(by_heading[k] for k in layout)
                notes.append(f"the design of the rows is in {quote_some(layout)}")
            self._described[names] = Found((), list, labellings, design, notes=tuple(notes))
        known = self._described[names]
        return found._replace(
            labellings=known.labellings,
            design={**known.design, **found.design},
            notes=found.notes + known.notes,
        )
