"""HDF5. Nothing that refers to another file is followed."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from similis.inputs.arrays import packing_of, pieces_of
from similis.inputs.pieces import Piece, Pieces
from similis.io.formats.listing import Entry, Found, Listing, Text, judge, natural_order, walk
from similis.io.hdf5_links import LinkError, local_child


def _read(path: Path, name: str, transposed: bool) -> Any:
    with h5py.File(path, "r") as file:
        dataset = file[name]
        shape, dtype, offset = dataset.shape, dataset.dtype, dataset.id.get_offset()
        is_plain = offset is not None and dataset.id.get_type() == h5py.h5t.py_create(dtype)
        is_plain = is_plain and not packing_of(dataset)
    if is_plain and dtype.isnative and offset % dtype.alignment == 0:
        mapped = np.memmap(path, dtype, "r", offset, shape)
        return mapped.T if transposed else mapped

    def each(entries: int) -> Iterator[Piece]:
        with h5py.File(path, "r") as file:
            yield from pieces_of(file[name]).each(entries)

    return Pieces(shape, each, transposed)


def _read_text(path: Path, name: str) -> Any:
    with h5py.File(path, "r") as file:
        return file[name][()]


def list_dataset(path: Path, dataset: Any, transposed: bool = False) -> Entry:
    if not isinstance(dataset, h5py.Dataset):
        return dataset if isinstance(dataset, str) else "it is no array"
    if h5py.check_string_dtype(dataset.dtype):
        return Text(dataset.shape or (), partial(_read_text, path, dataset.name))
    shape = dataset.shape[::-1] if transposed and dataset.shape else dataset.shape
    found = judge(shape, dataset.dtype, partial(_read, path, dataset.name, transposed))
    if isinstance(found, Found) and dataset.id.get_storage_size() == 0:
        return f"its shape is {shape}, but nothing was written to it"
    return found


def members(node: Any) -> list[tuple[str, Any]] | None:
    """In the order of their creation, if the file has kept that."""
    if not isinstance(node, h5py.Group):
        return None

    def child(key: str) -> Any:
        try:
            return local_child(node, key)
        except LinkError as error:
            return f"it {error.reason}"

    keys = list(node)
    return [(key, child(key)) for key in (natural_order(keys) if keys == sorted(keys) else keys)]


def list_hdf5(path: Path) -> Listing:
    with h5py.File(path, "r") as file:
        return {name: list_dataset(path, node) for name, node in walk(file, members)}
