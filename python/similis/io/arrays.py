"""Files of named arrays."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.io.files import PathLike, reading, suffix_among

Readers = dict[str, Callable[[], NDArray[Any]]]


class ArrayFile(Mapping[str, NDArray[Any]]):
    """The arrays of a file in stored order, each read when it is asked for."""

    def __init__(self, path: Path, readers: Readers) -> None:
        self._path = path
        self._readers = readers

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._readers:
            raise KeyError(f"{self._path} has no array {name!r}; it has {', '.join(self)}")
        with reading(f"{name!r} in {self._path}"):
            return self._readers[name]()

    def __contains__(self, name: object) -> bool:
        return name in self._readers

    def __iter__(self) -> Iterator[str]:
        return iter(self._readers)

    def __len__(self) -> int:
        return len(self._readers)

    def __repr__(self) -> str:
        return f"<{self._path}: {', '.join(self)}>"


def _open_npy(path: Path) -> Readers:
    array = np.lib.format.open_memmap(path, mode="r")
    return {path.stem: lambda: array}


def _read_member(path: Path, member: str) -> NDArray[Any]:
    import zipfile

    with zipfile.ZipFile(path) as archive, archive.open(member) as stream:
        return np.lib.format.read_array(stream, allow_pickle=False)


def _open_npz(path: Path) -> Readers:
    import zipfile

    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.namelist() if member.endswith(".npy")]
    return {m.removesuffix(".npy"): partial(_read_member, path, m) for m in members}


_OPENERS: dict[str, Callable[[Path], Readers]] = {".npy": _open_npy, ".npz": _open_npz}


def load(path: PathLike) -> Mapping[str, NDArray[Any]]:
    """The arrays of a .npz file by name, or the one of a .npy file under the file's name.

    Arrays are read lazily, and a .npy file is memory-mapped. Pickles are refused.
    """
    opener = _OPENERS[suffix_among(path, _OPENERS)]
    with reading(path):
        readers = opener(Path(path).absolute())
        if not readers:
            raise ValueError("it holds no array")
    return ArrayFile(Path(path), readers)
