"""The one type of input, which every function and command works on."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.arrays import BFLOAT16, decoded, to_array
from similis.inputs.axes import ExtraAxes, matrix_shape, to_matrix
from similis.inputs.labels import Design, Labellings, Labels, samples_of
from similis.inputs.matching import Positions, Side
from similis.inputs.pieces import MemoryShare, Piece, Pieces, tiles

Kind = Literal["features", "kernel", "rdm"]
RowDesign = Literal["repeats", "time"]


class Runs(NamedTuple):
    """Consecutive rows are the repeats of a stimulus, or the steps of a trial."""

    design: RowDesign
    lengths: tuple[int, ...]


class Source(ABC):
    """Where an input's numbers lie.

    Attributes:
        place: For a source in a file, how messages speak of it. It travels without its numbers.
        unfolded: If its numbers came with further axes, a source that has those, features last.
    """

    shape: tuple[int, ...]
    kind: Kind = "features"
    place: str | None = None
    unfolded: "Source | None" = None

    @abstractmethod
    def read(self, name: str, share: MemoryShare) -> NDArray[Any]: ...

    def open(self, given: "Input", share: MemoryShare) -> _core.Input:
        """The core's input for one that has this source."""
        opened = open_matrix(given.read(share), self.kind, False)
        if given.runs is None:
            return opened
        return opened.in_runs(_core.RowDesign[given.runs.design], given.runs.lengths)


class ArraySource(Source):
    """Anything with a shape that `to_array` takes."""

    def __init__(self, data: Any) -> None:
        self.data, self.shape = data, tuple(data.shape)

    def read(self, name: str, share: MemoryShare) -> NDArray[Any]:
        return to_array(self.data, name, share)


def open_matrix(matrix: NDArray[Any], kind: Kind, reused: bool) -> _core.Input:
    is_bfloat16 = matrix.dtype == BFLOAT16
    bits = matrix.view(np.uint16) if is_bfloat16 else matrix
    return _core.Input(bits, _core.Kind[kind], is_bfloat16, reused)


@dataclasses.dataclass(frozen=True, eq=False)
class Input:
    """Samples × features that have not been read yet, with what is known of their rows.

    Attributes:
        identity: The same for inputs that are one object, also after they have travelled.
        labellings, design: Of all rows of the source, whatever `rows` says.
        features: The names of the source's columns, if it has any.
        rows, columns: Those that are used, in order, if not all.
        runs: How the rows that are used belong together, once `arrange` has ordered them.
    """

    name: str
    source: Source
    identity: int
    labellings: Labellings = ()
    design: Design = dataclasses.field(default_factory=dict)
    features: list[str] | None = None
    extra_axes: ExtraAxes = "flatten"
    feature_axis: int = -1
    rows: Positions | None = None
    columns: Positions | None = None
    runs: Runs | None = None

    def __str__(self) -> str:
        return self.source.place or f"input '{self.name}'"

    @property
    def whole_shape(self) -> tuple[int, int]:
        return matrix_shape(self.source.shape, str(self), self.extra_axes, self.feature_axis)

    @property
    def shape(self) -> tuple[int, int]:
        n, p = self.whole_shape
        return (
            n if self.rows is None else len(self.rows),
            p if self.columns is None else len(self.columns),
        )

    @property
    def sample_count(self) -> int:
        """How many things are paired: its runs if it has any, or else its rows."""
        return self.shape[0] if self.runs is None else len(self.runs.lengths)

    @property
    def samples(self) -> list[str] | None:
        return samples_of(self.labellings)

    @property
    def is_whole(self) -> bool:
        return self.rows is None and self.columns is None

    @property
    def side(self) -> Side:
        return Side(str(self), self.labellings)

    def with_axes(self, extra_axes: ExtraAxes, feature_axis: int) -> "Input":
        """Where a sample turns into several rows, they are labelled ant/0, ant/1 and so on."""
        changed = dataclasses.replace(self, extra_axes=extra_axes, feature_axis=feature_axis)
        is_labelled = bool(self.labellings or self.design)
        each = changed.shape[0] // max(1, self.source.shape[0]) if is_labelled else 1
        if each <= 1:
            return changed
        labellings = tuple(
            Labels(np.array([f"{text}/{k}" for text in old.texts for k in range(each)], object))
            for old in self.labellings[:1]
            if self.samples and old.counts_from is None
        )
        design = {name: values.repeat(each) for name, values in self.design.items()}
        return dataclasses.replace(changed, labellings=labellings, design=design)

    def keeping(self, rows: Positions) -> "Input":
        """Only these of the rows that it has now, in this order."""
        if np.array_equal(rows, np.arange(self.shape[0])):
            return self
        rows = rows if self.rows is None else self.rows[rows]
        columns = self.columns if self.source.kind == "features" else rows
        return dataclasses.replace(self, rows=rows, columns=columns)

    def read(self, share: MemoryShare) -> NDArray[Any]:
        name = str(self)
        array = self.source.read(name, share)
        matrix = to_matrix(array, name, self.extra_axes, self.feature_axis, share)
        if self.is_whole:
            return matrix
        rows, columns = (
            np.arange(size) if kept is None else kept
            for kept, size in zip((self.rows, self.columns), matrix.shape, strict=True)
        )

        def each(entries: int) -> Iterator[Piece]:
            for i, j in tiles(self.shape, entries):
                yield (i, j), matrix[np.ix_(rows[i], columns[j])]

        return share.assemble(Pieces(self.shape, each))

    def matrix(self) -> NDArray[Any]:
        """Samples × features, whole, and in a type that NumPy computes with."""
        if self.source.kind != "features":
            raise ValueError(f"{self} is a precomputed {self.source.kind}, not samples × features")
        return decoded(self.read(MemoryShare()))

    def open(self, share: MemoryShare) -> _core.Input:
        return self.source.open(self, share)


def open_inputs(inputs: Iterable[Input], memory_limit: int) -> list[_core.Input]:
    """Those that are one object are opened once, so that the core reduces them once."""
    share, opened = MemoryShare.under(memory_limit), dict[int, _core.Input]()
    return [
        opened.get(given.identity) or opened.setdefault(given.identity, given.open(share))
        for given in inputs
    ]
