"""Arrays that come a piece at a time, and the memory or scratch file in which they are joined."""

import dataclasses
import itertools
import math
import shutil
import tempfile
from collections.abc import Callable, Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from similis import _core

LARGEST_PIECE = 2_000_000  # entries
_SMALLEST_PIECE = 50_000

Tile = tuple[slice, ...]
Piece = tuple[Tile, NDArray[Any]]


@dataclasses.dataclass(frozen=True)
class Pieces:
    """An array that the core cannot read where it lies.

    Attributes:
        each: Given about how many entries a piece may have, yields each piece's place and values.
        transposed: The array that is meant has these axes in reverse.
    """

    shape: tuple[int, ...]
    each: Callable[[int], Iterator[Piece]]
    transposed: bool = False


def tiles(shape: tuple[int, ...], entries: int, chunk: Any = None) -> Iterator[Tile]:
    """Slices of about this many entries that cover an array, each made of whole chunks."""
    sides = [
        max(1, side if isinstance(side, int) else side[0]) for side in chunk or [1] * len(shape)
    ]
    for axis in reversed(range(len(shape))):
        factor = max(1, entries // math.prod(sides))
        sides[axis] = max(1, min(shape[axis], sides[axis] * factor))
    starts = (range(0, size, side) for size, side in zip(shape, sides, strict=True))
    for corner in itertools.product(*starts):
        yield tuple(slice(start, start + side) for start, side in zip(corner, sides, strict=True))


def scratch_file(size: int) -> IO[bytes]:
    """It has no name, so it is gone with its last user, however the process ends."""
    folder = tempfile.gettempdir()
    if size > (free := shutil.disk_usage(folder).free):
        raise MemoryError(
            f"an array of {size / 1e9:.3g} GB fits neither the memory limit nor the "
            f"{free / 1e9:.3g} GB "
            f"that are free in {folder}; set TMPDIR to a larger disk"
        )
    return tempfile.TemporaryFile()


class MemoryShare:
    """The bytes that copies of inputs may take in all. Further ones go to mapped scratch files."""

    def __init__(self, size: float = math.inf) -> None:
        self.left = size
        self.piece = int(min(LARGEST_PIECE, max(_SMALLEST_PIECE, size / 8)))

    @classmethod
    def under(cls, memory_limit: int) -> "MemoryShare":
        """The part of a call's limit, which is 0 for the default, that its inputs get."""
        return cls((memory_limit or _core.default_memory_limit()) / 8)

    def take(self, size: int) -> bool:
        fits = size <= self.left
        self.left -= size * fits
        return fits

    def _empty(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
        size = math.prod(shape) * dtype.itemsize
        if self.take(size) or size == 0:
            return np.empty(shape, dtype)
        with scratch_file(size) as file:
            return np.memmap(file, dtype, "w+", shape=shape)

    def assemble(self, pieces: Pieces) -> NDArray[Any]:
        array: NDArray[Any] | None = None
        for index, values in pieces.each(self.piece):
            # Integers turn into floats at the first piece that has a missing entry.
            if array is None or not np.can_cast(values.dtype, array.dtype):
                wider = self._empty(pieces.shape, values.dtype.newbyteorder("="))
                if array is not None:
                    wider[...] = array
                array = wider
            array[index] = values
        array = np.empty(pieces.shape) if array is None else array
        return array.T if pieces.transposed else array


class GrowingRows:
    """Batches of rows, which move to a scratch file once the share is used up."""

    def __init__(self, share: MemoryShare) -> None:
        self._share = share
        self._batches: list[NDArray[Any]] = []
        self._file: IO[bytes] | None = None
        self.count = 0

    def append(self, rows: NDArray[Any]) -> None:
        self._empty = rows[:0].copy()
        self.count += len(rows)
        self._batches.append(rows)
        if self._file is None and self._share.take(2 * rows.nbytes):  # joining copies them
            return
        self._file = self._file or scratch_file(0)
        while self._batches:
            self._file.write(np.ascontiguousarray(self._batches.pop(0)).data)

    def finish(self) -> NDArray[Any]:
        if self._file is None:
            batches, self._batches = self._batches, []
            return np.concatenate(batches)
        with self._file as file:
            file.flush()
            return np.memmap(
                file, self._empty.dtype, "r", shape=(self.count, *self._empty.shape[1:])
            )
