"""Arrays that come a piece at a time, and the place where they are put together."""

import dataclasses
import itertools
import math
import shutil
import tempfile
from collections.abc import Callable, Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

PIECE_BYTES = 16_000_000

Piece = tuple[Any, NDArray[Any]]


@dataclasses.dataclass(frozen=True)
class Pieces:
    """An array that cannot be memory-mapped as it is stored.

    Attributes:
        each: Yields an index into the array, and the values there.
        transposed: The array that is meant has these axes in reverse.
    """

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    each: Callable[[], Iterator[Piece]]
    transposed: bool = False


def tiles(shape: tuple[int, ...], itemsize: int, chunk: Any = None) -> Iterator[tuple[slice, ...]]:
    """Slices of about PIECE_BYTES that cover an array, each made of whole chunks."""
    sides = [
        max(1, side if isinstance(side, int) else side[0]) for side in chunk or [1] * len(shape)
    ]
    for axis in reversed(range(len(shape))):
        room = max(1, PIECE_BYTES // (itemsize * math.prod(sides)))
        sides[axis] = max(1, min(shape[axis], sides[axis] * room))
    starts = (range(0, size, side) for size, side in zip(shape, sides, strict=True))
    for corner in itertools.product(*starts):
        yield tuple(slice(start, start + side) for start, side in zip(corner, sides, strict=True))


def is_chunked(data: Any) -> bool:
    """As HDF5 datasets, and Zarr and Dask arrays are."""
    return hasattr(data, "chunks") and hasattr(data, "shape") and not hasattr(data, "dims")


def pieces_of(data: Any) -> Pieces:
    dtype = np.dtype(data.dtype)

    def each() -> Iterator[Piece]:
        return ((s, np.asarray(data[s])) for s in tiles(data.shape, dtype.itemsize, data.chunks))

    return Pieces(data.shape, dtype.newbyteorder("="), each)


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


class Room:
    """Keeps arrays in memory up to some bytes in all, and the rest in mapped scratch files."""

    def __init__(self, size: float) -> None:
        self.left = size

    def take(self, size: int) -> bool:
        fits = size <= self.left
        self.left -= size * fits
        return fits

    def assemble(self, pieces: Pieces) -> NDArray[Any]:
        size = math.prod(pieces.shape) * pieces.dtype.itemsize
        if self.take(size) or size == 0:
            array = np.empty(pieces.shape, pieces.dtype)
        else:
            with scratch_file(size) as file:
                array = np.memmap(file, pieces.dtype, "w+", shape=pieces.shape)
        for index, values in pieces.each():
            array[index] = values
        return array.T if pieces.transposed else array


class GrowingRows:
    """Batches of rows, which move to a scratch file once the room is used up."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._batches: list[NDArray[Any]] = []
        self._file: IO[bytes] | None = None
        self.count = 0

    def append(self, rows: NDArray[Any]) -> None:
        self._empty = rows[:0].copy()
        self.count += len(rows)
        self._batches.append(rows)
        if self._file is None and self._room.take(2 * rows.nbytes):  # joining copies them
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
