""".npy and .npz"""

import math
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from similis.io.blocks import Piece, Pieces, tiles
from similis.io.formats.listing import Found, Listing, judge


def _read_header(stream: IO[bytes], size: int) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    read = (
        npy.read_array_header_1_0 if npy.read_magic(stream)[0] == 1 else npy.read_array_header_2_0
    )
    shape, fortran, dtype = read(stream)
    promised, held = math.prod(shape) * dtype.itemsize, size - stream.tell()
    if promised > held and not dtype.hasobject:
        raise ValueError(f"its header promises {promised} bytes, but {held} follow")
    return shape, fortran, dtype


def list_npy(path: Path) -> Listing:
    with path.open("rb") as stream:
        shape, _, dtype = _read_header(stream, path.stat().st_size)
    return {path.stem: judge(shape, dtype, partial(npy.open_memmap, path, mode="r"))}


def _list_member(path: Path, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Found | str:
    with archive.open(member) as stream:
        shape, fortran, dtype = _read_header(stream, member.file_size)
    stored = shape[::-1] if fortran else shape

    def each() -> Iterator[Piece]:
        with zipfile.ZipFile(path) as again, again.open(member.filename) as stream:
            _read_header(stream, member.file_size)
            for index in tiles(stored, dtype.itemsize):  # these follow each other in the file
                sides = [len(range(size)[part]) for size, part in zip(stored, index, strict=True)]
                yield (
                    index,
                    np.frombuffer(stream.read(math.prod(sides) * dtype.itemsize), dtype).reshape(
                        sides
                    ),
                )

    return judge(shape, dtype, lambda: Pieces(stored, dtype.newbyteorder("="), each, fortran))


def list_npz(path: Path) -> Listing:
    with zipfile.ZipFile(path) as archive:
        members = (m for m in archive.infolist() if m.filename.endswith(".npy"))
        return {m.filename.removesuffix(".npy"): _list_member(path, archive, m) for m in members}
