"""HDF5. Nothing that refers to another file is followed."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from similis.io.blocks import Piece, Pieces, pieces_of
from similis.io.formats.listing import Found, Listing, judge, natural_order, walk
from similis.io.rsa_hdf5 import stored_child


def _read(path: Path, name: str, transposed: bool) -> Any:
    with h5py.File(path, "r") as file:
        dataset = file[name]
        shape, dtype, offset = dataset.shape, dataset.dtype, dataset.id.get_offset()
        is_plain = offset is not None and dataset.id.get_type() == h5py.h5t.py_create(dtype)
    if is_plain and dtype.isnative and offset % dtype.alignment == 0:
        mapped = np.memmap(path, dtype, "r", offset, shape)
        return mapped.T if transposed else mapped

    def each() -> Iterator[Piece]:
        with h5py.File(path, "r") as file:
            yield from pieces_of(file[name]).each()

    return Pieces(shape, dtype.newbyteorder("="), each, transposed)


def list_dataset(path: Path, dataset: Any, transposed: bool = False) -> Found | str:
    if not isinstance(dataset, h5py.Dataset):
        return dataset if isinstance(dataset, str) else "it is no array"
    dtype = np.dtype(str) if h5py.check_string_dtype(dataset.dtype) else dataset.dtype
    shape = dataset.shape[::-1] if transposed and dataset.shape else dataset.shape
    found = judge(shape, dtype, partial(_read, path, dataset.name, transposed))
    if isinstance(found, Found) and dataset.id.get_storage_size() == 0:
        return f"its shape is {shape}, but nothing was written to it"
    return found


def members(node: Any) -> list[tuple[str, Any]] | None:
    """In the order of their creation, if the file has kept that."""
    if not isinstance(node, h5py.Group):
        return None

    def child(key: str) -> Any:
        try:
            return stored_child(node, key)
        except ValueError:
            return "it refers to data elsewhere"

    keys = list(node)
    return [(key, child(key)) for key in (natural_order(keys) if keys == sorted(keys) else keys)]


def list_hdf5(path: Path) -> Listing:
    with h5py.File(path, "r") as file:
        return {name: list_dataset(path, node) for name, node in walk(file, members)}
