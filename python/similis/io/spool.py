"""Batches of rows on their way to a file whose header needs all their sizes first."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
from numpy.typing import NDArray

from similis.io.files import PathLike


class SpooledRows:
    """One layer. Batches that are narrower than the widest are filled up with zeros."""

    def __init__(self, file: IO[bytes], dtype: np.dtype[Any]) -> None:
        self._file, self.dtype = file, dtype
        self._batches: list[tuple[int, int, int]] = []
        self.shape = (0, 0)

    def append(self, rows: NDArray[Any]) -> None:
        self._batches.append((self._file.seek(0, os.SEEK_END), len(rows), rows.shape[1]))
        self._file.write(np.ascontiguousarray(rows, self.dtype).ravel().data)
        self.shape = self.shape[0] + len(rows), max(self.shape[1], rows.shape[1])

    def batches(self) -> Iterator[NDArray[Any]]:
        for start, count, width in self._batches:
            self._file.seek(start)
            rows = np.frombuffer(self._file.read(count * width * self.dtype.itemsize), self.dtype)
            rows, missing = rows.reshape(count, width), self.shape[1] - width
            yield np.pad(rows, [(0, 0), (0, missing)]) if missing else rows


class Spool:
    """It lies beside its target and has no name, so it is gone however the process ends."""

    def __init__(self, target: PathLike) -> None:
        self._target = target
        self._file = tempfile.TemporaryFile(dir=Path(target).resolve().parent)  # noqa: SIM115
        self.layers: dict[str, SpooledRows] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(OSError):  # a write that has failed already
            self._file.close()

    def append(self, layers: Mapping[str, NDArray[Any]]) -> None:
        try:
            for name, rows in layers.items():
                self.layers.setdefault(name, SpooledRows(self._file, rows.dtype)).append(rows)
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(self._target)) from error
