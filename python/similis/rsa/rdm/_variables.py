"""RDMs among the variables of a MATLAB, NumPy or other file of arrays."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.arrays import as_array
from similis.inputs.headings import kind_of
from similis.inputs.labels import Labels, labels_among
from similis.inputs.table import TableOptions
from similis.io.arrays import say_notes
from similis.io.entries import Listed
from similis.io.formats.listing import Found, Listing, Text, is_vector
from similis.io.row_vectors import read_vector
from similis.results.phrases import quote_some
from similis.rsa.rdm._combine import concat
from similis.rsa.rdm._rdms import RDMs
from similis.rsa.rdm._stored_arrays import build, could_hold_rdms, stored_vectors

_FIELD = re.compile(r"([^/]+(?:/\d+)?/)rdm((?:/\d+)?)", re.IGNORECASE)
_MEADOWS = re.compile(r"rdmutv(_.+)")  # one for each participant, beside stimuli_PARTICIPANT
_NAMES_RDMS = re.compile(
    r"(.*[_/])?(rdm|model|subject|participant|roi|layer)s?(_?(name|id)s?)?", re.I
)


class _Variables:
    def __init__(self, path: Path, listing: Listing, options: TableOptions) -> None:
        self._path, self._listing, self._options = path, listing, options
        self._by_lower_case = {key.lower(): entry for key, entry in listing.items()}
        self.arrays = {key: entry for key, entry in listing.items() if isinstance(entry, Found)}
        self.structs: dict[str, list[str]] = {}
        for key in filter(_FIELD.fullmatch, self.arrays):
            self.structs.setdefault(key.partition("/")[0], []).append(key)
        self._loose = [key for key in listing if key.partition("/")[0] not in self.structs]

    def candidates(self) -> list[str]:
        """Those at the top of the file, if there are any."""
        found = {
            key
            for key in self.arrays.keys() & self._loose
            if could_hold_rdms(shape := self.arrays[key].shape)
            and not (is_vector(shape) and kind_of(key).names_samples)
        }
        names = dict.fromkeys(k if k in found else k.partition("/")[0] for k in self.arrays)
        every = [name for name in names if name in found or name in self.structs]
        return [name for name in every if "/" not in name] or every

    def _vectors(self, key: str, name: str) -> NDArray[Any]:
        return stored_vectors(as_array(self.arrays[key].read(), "it"), repr(name))

    def _beside(self, variable: str, count: int) -> dict[str, NDArray[Any]]:
        """The vectors of this length that could be labels."""
        return {
            key: read_vector(Listed(self._path, key, entry))
            for key in self._loose
            if key != variable and not isinstance(entry := self._listing[key], str)
            if is_vector(entry.shape) and math.prod(entry.shape) == count
            if isinstance(entry, Text)
            or kind_of(key).names_samples
            or key in self._options.label_columns
        }

    def _conditions(self, variable: str, count: int) -> list[str] | None:
        vectors = self._beside(variable, count)
        if self._options.labels is not None:
            chosen = [str(name) for name in self._options.label_columns]
            if chosen and chosen[0] not in vectors:
                raise ValueError(f"it has no vector {chosen[0]!r} of {count} labels")
            return Labels(vectors[chosen[0]]).texts if chosen else None
        vectors = {key: v for key, v in vectors.items() if not _NAMES_RDMS.fullmatch(key)}
        if (own := _MEADOWS.sub(r"stimuli\1", variable)) in vectors:
            vectors = {own: vectors[own]}
        for labels in labels_among(vectors, hints=False)[:1]:
            say_notes([(self._path, f"the vector {labels.name!r} labels the conditions")])
            return labels.texts
        return None

    def _struct_name(self, key: str, position: int) -> str:
        """Version 5 has `models/1/name`, and 7.3 a list of text in `models/name`."""
        name = self._by_lower_case.get(_FIELD.sub(r"\1name", key).lower())
        texts: Any = name.values() if isinstance(name, Text) else []
        place = position if len(texts) > 1 else 0
        return texts[place] if place < len(texts) else f"{key.partition('/')[0]}({position + 1})"

    def _from_structs(self, variable: str) -> tuple[NDArray[Any], list[str]]:
        stacks, names = [], []
        for position, key in enumerate(self.structs[variable]):
            name = self._struct_name(key, position)
            stacks.append(self._vectors(key, name))
            names += [name] * len(stacks[-1])
            if stacks[-1].shape[1] != stacks[0].shape[1]:
                raise ValueError(f"{name!r} has another number of conditions than {names[0]!r}")
        return np.concatenate(stacks), names

    def read(self, variable: str) -> RDMs:
        if variable in self.structs:
            vectors, names = self._from_structs(variable)
        elif variable in self.arrays:
            vectors = self._vectors(variable, variable)
            beside = self._beside(variable, len(vectors))
            named = [Labels(v).texts for key, v in beside.items() if _NAMES_RDMS.fullmatch(key)]
            names = [variable] if len(vectors) == 1 else next(iter(named), [])
        elif variable in (known := dict.fromkeys(k.partition("/")[0] for k in self._listing)):
            raise ValueError(
                f"{variable!r} is neither an array of numbers nor structs with a field RDM"
            )
        else:
            raise ValueError(f"it has no variable {variable!r}, only {', '.join(known)}")
        count = _core.count_conditions(vectors.shape[1])
        return build(vectors, names, self._conditions(variable, count))


def from_variables(
    path: Path, listing: Listing, variable: str | None, options: TableOptions
) -> RDMs:
    variables = _Variables(path, listing, options)
    if variable is not None:
        return variables.read(variable)
    found = variables.candidates()
    if len(found) > 1 and all(map(_MEADOWS.fullmatch, found)):
        return concat(map(variables.read, found))
    if len(found) > 1:
        raise ValueError(f"it holds several candidates; choose the variable: {', '.join(found)}")
    if not found and len(variables.arrays) != 1:
        raise ValueError(f"none of its variables holds RDMs: {quote_some(listing, 12)}")
    return variables.read(*(found or variables.arrays))
