"""Zarr arrays and groups, in a local folder."""

from pathlib import Path
from typing import Any

import numpy as np

from similis.io.files import extra
from similis.io.formats.listing import Entry, Listing, judge, natural_order, walk


def _list_array(root: Path, array: Any) -> Entry:
    codecs = [*array.filters, *array.compressors]
    if any("pickle" in type(codec).__name__.lower() for codec in codecs):
        return "it is pickled, which could run code"
    if array.size > 1 and not any(
        path.is_file() and path.name[0] not in ".z" for path in (root / array.path).rglob("*")
    ):
        return f"its shape is {array.shape}, but nothing was written to it"
    is_numeric = np.dtype(array.dtype).kind in "biuf"
    return judge(array.shape, np.dtype(array.dtype), lambda: array if is_numeric else array[...])


def list_zarr(path: Path) -> Listing:
    zarr = extra("zarr", "zarr", f"reading {path}")

    def children(node: Any) -> Any:
        return (
            ((key, node[key]) for key in natural_order(node.keys()))
            if isinstance(node, zarr.Group)
            else None
        )

    root = zarr.open(zarr.storage.LocalStore(path, read_only=True), mode="r")
    return {name or path.stem: _list_array(path, node) for name, node in walk(root, children)}
