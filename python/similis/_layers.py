"""From what a user passes to the inputs of a call: labels, matched rows, and missing values."""

import collections
import dataclasses
import sys
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis._arrays import LabelledArray, Numbers, as_matrix, as_numbers, matrix_shape
from similis._representation import Precomputed, Representation
from similis._warnings import SkippedWarning, warn
from similis.io.arrays import ArrayFile, StoredArray
from similis.io.blocks import Pieces, Room, is_chunked, pieces_of, tiles

DropMissing = Literal["samples", "features"] | None
Positions = NDArray[np.intp]


@dataclasses.dataclass(frozen=True, eq=False)
class Layer:
    """An input that has not been read yet.

    Attributes:
        identity: The same for layers that are one object, also after they have travelled.
        rows, columns: Those that are used, in order, if not all.
    """

    label: str
    data: Any
    identity: int
    rows: Positions | None = None
    columns: Positions | None = None

    def __str__(self) -> str:
        return str(self.data) if isinstance(self.data, StoredArray) else f"input '{self.label}'"

    @property
    def samples(self) -> list[str] | None:
        pandas = sys.modules.get("pandas")
        if pandas and isinstance(self.data, pandas.DataFrame):
            is_text = self.data.index.inferred_type == "string"
            return list(self.data.index) if is_text else None
        return self.data.samples if isinstance(self.data, StoredArray | LabelledArray) else None

    @property
    def shape(self) -> tuple[int, int]:
        whole = (
            self.data.shape
            if hasattr(self.data, "shape")
            else as_numbers(self.data, str(self)).array.shape
        )
        n, p = matrix_shape(tuple(whole), str(self))
        return n if self.rows is None else len(self.rows), p if self.columns is None else len(
            self.columns
        )

    def read(self, room: Room) -> Numbers:
        if isinstance(self.data, StoredArray):
            numbers = self.data.read_matrix(room)
        elif isinstance(self.data, Representation):
            numbers = self.data._numbers
        else:
            is_lazy = is_chunked(self.data) and self.data.dtype.kind in "biuf"
            numbers = as_matrix(
                room.assemble(pieces_of(self.data)) if is_lazy else self.data, str(self)
            )
        if self.rows is None and self.columns is None:
            return numbers
        array = numbers.array
        rows, columns = (
            np.arange(size) if kept is None else kept
            for kept, size in zip((self.rows, self.columns), array.shape, strict=True)
        )
        shape = len(rows), len(columns)
        pieces = Pieces(
            shape,
            array.dtype,
            lambda: (
                ((i, j), array[np.ix_(rows[i], columns[j])])
                for i, j in tiles(shape, array.itemsize)
            ),
        )
        return numbers._replace(array=room.assemble(pieces))

    def open(self, room: Room) -> _core.Input:
        if isinstance(self.data, Representation) and self.rows is None and self.columns is None:
            return self.data._input
        array, bfloat16 = self.read(room)
        return _core.Input(array, _core.Kind.features, bfloat16, False)


def room_for(memory_limit: int) -> Room:
    """What cannot be memory-mapped may take this much before it goes to scratch files."""
    return Room((memory_limit or _core.default_memory_limit()) / 8)


def open_layers(layers: Iterable[Layer], memory_limit: int) -> list[_core.Input]:
    room, opened = room_for(memory_limit), dict[int, _core.Input]()
    return [
        opened.get(layer.identity) or opened.setdefault(layer.identity, layer.open(room))
        for layer in layers
    ]


def as_layer(label: str, data: Any) -> Layer:
    if isinstance(data, ArrayFile):
        if len(data) > 1:
            raise ValueError(
                f"{label} must be one array, but {data.source} has {len(data)}; "
                "use pairwise, or select one"
            )
        (data,) = data.stored.values()
    return Layer(label, data, id(data))


def as_layers(layers: Any) -> list[Layer]:
    if isinstance(layers, Mapping):
        labelled = list((layers.stored if isinstance(layers, ArrayFile) else layers).items())
    elif isinstance(layers, Representation) or getattr(layers, "ndim", 3) < 3:
        labelled = [(0, layers)]
    elif isinstance(layers, Iterable) and not isinstance(layers, str):
        labelled = list(enumerate(layers))
    else:
        raise ValueError(
            f"layers must be a list or a dict of arrays, not {type(layers).__name__}; "
            "similis.load reads a file"
        )
    if len({str(label) for label, _ in labelled}) < len(labelled):
        raise ValueError("two layers have labels that are the same as text")
    if not labelled:
        raise ValueError("there is nothing to compare: a set of inputs is empty")
    return [as_layer(str(label), data) for label, data in labelled]


def _spell_labels(labels: Iterable[str]) -> str:
    listed = list(labels)
    return ", ".join(map(repr, listed[:5])) + (f" and {len(listed) - 5} more" if listed[5:] else "")


def _match_labels(layers: list[Layer], drop: bool) -> list[Layer]:
    """Every layer takes the order of the first."""
    labelled = [(layer, samples) for layer in layers if (samples := layer.samples) is not None]
    if all(samples == labelled[0][1] for _, samples in labelled):
        return layers
    if len(labelled) < len(layers):
        bare = next(layer for layer in layers if layer.samples is None)
        raise ValueError(f"the labels of the samples differ between inputs, but {bare} has none")
    everywhere = set(labelled[0][1]).intersection(*(samples for _, samples in labelled))
    anywhere = dict.fromkeys(label for _, samples in labelled for label in samples)
    for layer, samples in labelled:
        counts = collections.Counter(samples)
        if len(counts) < len(samples):
            repeated = _spell_labels(label for label, count in counts.items() if count > 1)
            raise ValueError(f"rows are matched by label, but {layer} repeats {repeated}")
        if len(counts) < len(anywhere) and not (drop and everywhere):
            lacking = _spell_labels(label for label in anywhere if label not in counts)
            remedy = (
                "dropping missing samples keeps those that all have"
                if everywhere
                else "no label is shared"
            )
            raise ValueError(f"rows are matched by label, but {layer} lacks {lacking}; {remedy}")
    if len(everywhere) < len(anywhere):
        dropped = _spell_labels(label for label in anywhere if label not in everywhere)
        warn(
            f"dropping the samples that some inputs lack: {dropped}",
            SkippedWarning,
        )
    order = [label for label in labelled[0][1] if label in everywhere]
    places = ({label: k for k, label in enumerate(samples)} for _, samples in labelled)
    return [
        layer
        if samples == order
        else dataclasses.replace(layer, rows=np.array([place[label] for label in order]))
        for (layer, samples), place in zip(labelled, places, strict=True)
    ]


def _has_nan(layer: Layer, axis: int, memory_limit: int) -> NDArray[np.bool_]:
    """For each row, or for each column."""
    if isinstance(layer.data, Precomputed):
        raise ValueError(f"{layer} is precomputed, so nothing can be dropped from it")
    numbers = layer.read(room_for(memory_limit))
    found = np.zeros(numbers.array.shape[axis], bool)
    for index in tiles(numbers.array.shape, 4):
        found[index[axis]] |= np.isnan(numbers._replace(array=numbers.array[index]).decoded()).any(
            1 - axis
        )
    return found


def _drop_samples(layers: list[Layer], memory_limit: int) -> list[Layer]:
    gaps = [_has_nan(layer, 0, memory_limit) for layer in layers]
    if len({len(gap) for gap in gaps}) > 1:
        raise ValueError("to drop samples, every input needs the same number of rows")
    kept = np.flatnonzero(~np.any(gaps, axis=0))
    if len(kept) == len(gaps[0]):
        return layers
    warn(
        f"dropping {len(gaps[0]) - len(kept)} of {len(gaps[0])} samples, which hold NaN",
        SkippedWarning,
    )
    return [
        dataclasses.replace(layer, rows=kept if layer.rows is None else layer.rows[kept])
        for layer in layers
    ]


def _drop_features(layer: Layer, memory_limit: int) -> Layer:
    if not (gaps := _has_nan(layer, 1, memory_limit)).any():
        return layer
    warn(
        f"dropping {gaps.sum()} of the {len(gaps)} features of {layer}, which hold NaN",
        SkippedWarning,
    )
    return dataclasses.replace(layer, columns=np.flatnonzero(~gaps))


def reconcile(
    layers: list[Layer], measures: list[str], drop_missing: DropMissing, memory_limit: int
) -> list[Layer]:
    """Matches rows by their labels, and drops what is missing if that is asked for."""
    if drop_missing not in ("samples", "features", None):
        raise ValueError(
            f"drop_missing must be 'samples', 'features' or None, not {drop_missing!r}"
        )
    distinct = list({layer.identity: layer for layer in layers}.values())
    has_labels = any(layer.samples is not None for layer in distinct)
    if has_labels and any(name == "all" or _core.describe(name).pairs_rows for name in measures):
        distinct = _match_labels(distinct, drop_missing == "samples")
    if drop_missing == "samples":
        distinct = _drop_samples(distinct, memory_limit)
    if drop_missing == "features":
        distinct = [_drop_features(layer, memory_limit) for layer in distinct]
    changed = {layer.identity: layer for layer in distinct}
    return [dataclasses.replace(changed[layer.identity], label=layer.label) for layer in layers]
