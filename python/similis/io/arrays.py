"""Files and folders of named arrays."""

import collections
import dataclasses
import errno
import fnmatch
import glob
import os
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis._arrays import ExtraAxes, LabelledArray, Numbers, as_matrix, as_numbers, matrix_shape
from similis._warnings import SkippedWarning
from similis.io.blocks import Pieces, Room
from similis.io.files import PathLike, reading
from similis.io.formats import READERS, format_of, list_file
from similis.io.formats.listing import Found, natural_order


@dataclasses.dataclass(frozen=True)
class StoredArray:
    """One array of a file. It travels without its content, and is then found again by its key."""

    path: Path
    key: str
    found: Found
    transposed: bool = False
    extra_axes: ExtraAxes = "flatten"
    feature_axis: int = -1

    def __str__(self) -> str:
        return f"{self.key!r} in {self.path}"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"found": self.found._replace(read=_unread)}

    @property
    def samples(self) -> list[str] | None:
        return self.found.features if self.transposed else self.found.samples

    @property
    def shape(self) -> tuple[int, int]:
        """As samples × features."""
        stored = self.found.shape[::-1] if self.transposed else self.found.shape
        return matrix_shape(stored, str(self), self.extra_axes, self.feature_axis)

    def read(self, room: Room) -> Numbers:
        found = list_file(self.path).get(self.key) if self.found.read is _unread else self.found
        with reading(self):
            if not isinstance(found, Found) or found.shape != self.found.shape:
                raise ValueError("it has changed since it was listed")
            data = found.read()
            numbers = as_numbers(room.assemble(data) if isinstance(data, Pieces) else data, "it")
        return numbers._replace(array=numbers.array.T) if self.transposed else numbers

    def read_matrix(self, room: Room) -> Numbers:
        return as_matrix(self.read(room), str(self), self.extra_axes, self.feature_axis)


def _unread() -> None:
    """Stands for a reader that has stayed in another process."""


class ArrayFile(Mapping[str, NDArray[Any]]):
    """Arrays in stored order, each read when it is asked for.

    `pairwise` takes the whole mapping, and then keeps to its memory limit while it reads.

    Attributes:
        skipped: The reason for each entry that is no representation.
    """

    def __init__(
        self, source: str, stored: dict[str, StoredArray], skipped: dict[str, str]
    ) -> None:
        self.source, self.stored, self.skipped = source, stored, skipped

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self.stored:
            raise KeyError(f"{self.source} has no array {name!r}; it has {', '.join(self)}")
        stored = self.stored[name]
        array = stored.read(Room(_core.default_memory_limit())).decoded()
        return array if stored.samples is None else LabelledArray.of(array, stored.samples)

    def __contains__(self, name: object) -> bool:
        return name in self.stored

    def __iter__(self) -> Iterator[str]:
        return iter(self.stored)

    def __len__(self) -> int:
        return len(self.stored)

    def __repr__(self) -> str:
        return f"<{self.source}: {', '.join(self)}>"


def _is_pattern(text: str) -> bool:
    return any(sign in text for sign in "*?[")


def _matches(text: str) -> list[Path]:
    """The file, folder or store of this name, or else those that it fits as a glob."""
    if text and Path(text).exists():
        return [Path(text)]
    return list(map(Path, natural_order(glob.glob(text))))  # noqa: PTH207


def _split_key(source: str) -> tuple[list[Path], str | None]:
    """A key may hold colons, and so may a path."""
    cuts = [len(source), *(k for k in reversed(range(len(source))) if source[k] == ":")]
    for cut in cuts:
        if paths := _matches(source[:cut]):
            return paths, source[cut + 1 :] if cut < len(source) else None
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), source)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and format_of(path) not in READERS


def _list_files(paths: list[Path], named_by_file: bool) -> Iterator[tuple[str, StoredArray | str]]:
    base = Path(os.path.commonpath([path.absolute().parent for path in paths])) if paths else Path()
    stems = [path.absolute().relative_to(base).with_suffix("") for path in paths]
    uses = collections.Counter(stems)
    for path, stem in zip(paths, stems, strict=True):
        label = str(stem if uses[stem] == 1 else path.absolute().relative_to(base))
        if named_by_file and format_of(path) not in READERS:
            yield path.name, "it is no file of arrays"
            continue
        listing = list_file(path.absolute())
        is_alone = sum(isinstance(found, Found) for found in listing.values()) == 1
        for key, found in listing.items():
            is_array = isinstance(found, Found)
            name = (
                key if not named_by_file else label if is_alone and is_array else f"{label}/{key}"
            )
            yield (
                name,
                StoredArray(path.absolute(), key, found) if isinstance(found, Found) else found,
            )


def _selected(name: str, entry: StoredArray | str, pattern: str) -> bool:
    keys = [name, entry.key] if isinstance(entry, StoredArray) else [name]
    return any(
        k == pattern or k.startswith(f"{pattern}/") or fnmatch.fnmatchcase(k, pattern) for k in keys
    )


def load(
    source: PathLike,
    *,
    transpose: bool = False,
    extra_axes: ExtraAxes = "flatten",
    feature_axis: int = -1,
) -> ArrayFile:
    """The arrays of a file, a folder or a glob of files, by name. No code in a file is ever run.

    Args:
        source: A .npy, .npz, .safetensors, HDF5, .mat, .pt, Zarr, .csv or .tsv file, or several.
            "file:key" selects arrays; the key may be a group or a glob.
        transpose: The arrays have their samples along the last axis.
        extra_axes, feature_axis: As in `Representation`, for when the mapping goes to `pairwise`.
    """
    source = os.fspath(source)
    paths, pattern = _split_key(source)
    is_one = len(paths) == 1 and (
        source.startswith(str(paths[0])) or not _is_pattern(source.split(":")[0])
    )
    if is_one and _is_folder(paths[0]):
        names = natural_order(path.name for path in paths[0].iterdir() if path.name[0] != ".")
        entries = dict(_list_files([paths[0] / name for name in names], True))
    else:
        entries = dict(_list_files(paths, not is_one))
    if pattern is not None:
        known, entries = (
            list(entries),
            {n: e for n, e in entries.items() if _selected(n, e, pattern)},
        )
        if not entries:
            raise ValueError(f"{source} selects nothing; there are {_spell_some(known)}")
    settings: dict[str, Any] = {
        "transposed": transpose,
        "extra_axes": extra_axes,
        "feature_axis": feature_axis,
    }
    stored = {
        n: dataclasses.replace(e, **settings)
        for n, e in entries.items()
        if isinstance(e, StoredArray)
    }
    skipped = {name: entry for name, entry in entries.items() if isinstance(entry, str)}
    notes = _spell_some([f"{name!r} ({reason})" for name, reason in skipped.items()])
    if not stored:
        raise ValueError(
            f"{source} holds no array of numbers" + (f", only {notes}" if notes else "")
        )
    if skipped:
        warnings.warn(f"skipping {notes} in {source}", SkippedWarning, stacklevel=2)
    return ArrayFile(source, stored, skipped)


def _spell_some(names: list[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def read_with_text(path: Path) -> dict[str, NDArray[Any]]:
    """The arrays of a NumPy file, those of text among them."""
    with warnings.catch_warnings(action="ignore", category=SkippedWarning):
        file = load(path)
    arrays = dict(file)
    if texts := [name for name, reason in file.skipped.items() if reason == "it holds text"]:
        with np.load(path, allow_pickle=False) as archive:
            arrays |= {name: archive[name] for name in texts}
    return arrays
