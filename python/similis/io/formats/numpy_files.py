""".npy and .npz"""

import contextlib
import io
import math
import struct
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from similis.inputs.pieces import Piece, Pieces, tiles
from similis.io.formats.listing import Entry, Listing, judge

_NAME_LENGTH_OFFSET = 26  # in the header that the zip format puts before each member


def _read_header(stream: IO[bytes], size: int) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    read = (
        npy.read_array_header_1_0 if npy.read_magic(stream)[0] == 1 else npy.read_array_header_2_0
    )
    shape, fortran, dtype = read(stream)
    promised, held = math.prod(shape) * dtype.itemsize, size - stream.tell()
    if promised > held and not dtype.hasobject:
        raise ValueError(
            f"its header promises {promised} bytes, but {held} follow; the file is cut short"
        )
    return shape, fortran, dtype


def list_npy(path: Path) -> Listing:
    with path.open("rb") as stream:
        shape, _, dtype = _read_header(stream, path.stat().st_size)
    return {path.stem: judge(shape, dtype, partial(npy.open_memmap, path, mode="r"))}


@contextlib.contextmanager
def _open_member(path: Path, member: zipfile.ZipInfo) -> Iterator[Any]:
    """Straight at its place, since `ZipFile` would read the list of all members for each."""
    with path.open("rb") as file:
        file.seek(member.header_offset + _NAME_LENGTH_OFFSET)
        file.seek(sum(struct.unpack("<HH", file.read(4))), io.SEEK_CUR)  # its name and extras
        with zipfile.ZipExtFile(file, "r", member) as stream:
            yield stream


def _list_member(path: Path, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Entry:
    with archive.open(member) as stream:
        shape, fortran, dtype = _read_header(stream, member.file_size)
    stored = shape[::-1] if fortran else shape

    def each(entries: int) -> Iterator[Piece]:
        with _open_member(path, member) as stream:
            _read_header(stream, member.file_size)
            for tile in tiles(stored, entries):  # these follow each other in the file
                sides = [len(range(size)[part]) for size, part in zip(stored, tile, strict=True)]
                content = stream.read(math.prod(sides) * dtype.itemsize)
                yield tile, np.frombuffer(content, dtype).reshape(sides)

    def read() -> Any:
        if dtype.kind in "biuf":
            return Pieces(stored, each, fortran)
        with _open_member(path, member) as stream:
            return npy.read_array(stream, allow_pickle=False)

    return judge(shape, dtype, read)


def list_npz(path: Path) -> Listing:
    with zipfile.ZipFile(path) as archive:
        members = (m for m in archive.infolist() if m.filename.endswith(".npy"))
        return {m.filename.removesuffix(".npy"): _list_member(path, archive, m) for m in members}
