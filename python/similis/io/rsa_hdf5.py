"""rsatoolbox's HDF5 layout: a dictionary is a group, and a value is stored by its type."""

import contextlib
import io
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import h5py
import numpy as np

from similis import _core
from similis.inputs.names import readable_name
from similis.io.files import PathLike, write_bytes
from similis.io.hdf5_links import local_child

FORMAT_VERSION = 1
_RSATOOLBOX_LAYOUT = "0.3.2"
_STAMPS = ("rsatoolbox_version", "similis_version", "similis_format")
_DEEPEST = 32
_MOST_STRINGS_IN_ATTRIBUTE = 2000  # HDF5 limits an attribute to 64 kB


def _regular_array(values: Any) -> Any:
    """An array of numbers or of strings, or None for ragged or mixed values."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "biufcSU":
        return values
    try:
        array = np.array(list(values))
    except ValueError:
        return None
    if array.dtype.kind == "U":
        return (
            array if all(isinstance(v, str) for v in np.array(list(values), object).flat) else None
        )
    return array if array.dtype.kind in "biufc" else None


def _write(group: h5py.Group, key: str, value: Any) -> None:
    if "/" in key or key in ("", "."):
        raise ValueError(f"HDF5 cannot store a descriptor named {key!r}")
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if value is None:
        group[key] = h5py.Empty("f")
    elif isinstance(value, str):
        group.attrs[key] = readable_name(str(value))
    elif isinstance(value, Mapping):
        inner = group.create_group(key)
        for name, item in value.items():
            _write(inner, str(name), item)
    elif isinstance(value, list | tuple | range | np.ndarray):
        _write_sequence(group, key, value)
    elif isinstance(value, int | float | complex | np.number | np.bool_):
        group[key] = value
    else:
        raise ValueError(f"HDF5 cannot store {group.name}/{key}, which is a {type(value).__name__}")


def _write_sequence(group: h5py.Group, key: str, values: Any) -> None:
    array = _regular_array(values)
    if array is not None and array.dtype.kind != "U":
        group[key] = array
    elif array is not None and all(text.isascii() for text in array.flat):
        group[key] = array.astype("S")
    elif array is not None and array.size <= _MOST_STRINGS_IN_ATTRIBUTE:
        # rsatoolbox decodes datasets as ASCII, but attributes as UTF-8.
        texts = np.vectorize(readable_name, [object])(array.astype(object))
        group.attrs.create(key, texts, dtype=h5py.string_dtype())
    else:
        _write(group, key, dict(enumerate(values)))


def has_content(target: PathLike | IO[bytes]) -> bool:
    """Whether writing to it would replace something."""
    if isinstance(target, str | os.PathLike):
        return Path(target).exists()
    return target.seekable() and target.seek(0, os.SEEK_END) > 0


def write_tree(target: PathLike | IO[bytes], tree: Mapping[str, Any]) -> None:
    if isinstance(target, io.TextIOBase):
        raise ValueError("HDF5 needs a file that is open for bytes, as with open(path, 'wb')")
    image = io.BytesIO()  # HDF5 ends the process if it cannot flush a file
    with h5py.File(image, "w") as file:
        file.attrs.update(
            zip(_STAMPS, (_RSATOOLBOX_LAYOUT, _core.version(), FORMAT_VERSION), strict=True)
        )
        for key, value in tree.items():
            _write(file, key, value)
    if isinstance(target, str | os.PathLike):
        write_bytes(target, image.getbuffer())
        return
    if target.seekable():
        target.seek(0)
        target.truncate()
    target.write(image.getbuffer())
    target.flush()


def _plain(value: Any) -> Any:
    if isinstance(value, h5py.Empty):
        return None
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, np.ndarray) and value.dtype.kind in "SO":
        return np.array([_plain(item) for item in value.flat], dtype=str).reshape(value.shape)
    return value.item() if isinstance(value, np.generic) else value


def _read(group: h5py.Group, seen: set[Any], depth: int) -> Any:
    if depth > _DEEPEST or group.id in seen:
        raise ValueError(f"its groups repeat, or nest more than {_DEEPEST} deep")
    seen.add(group.id)
    tree = {key: _plain(value) for key, value in group.attrs.items()}
    for key in group:
        child = local_child(group, key)
        tree[key] = (
            _read(child, seen, depth + 1) if isinstance(child, h5py.Group) else _plain(child[()])
        )
    positions = [str(k) for k in range(len(tree))]
    is_list = depth > 1 and tree and tree.keys() == set(positions)
    return [tree[position] for position in positions] if is_list else tree


@contextlib.contextmanager
def _opened(source: PathLike | IO[bytes]) -> Iterator[h5py.File]:
    with contextlib.ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            source = stack.enter_context(Path(source).open("rb"))
        yield stack.enter_context(h5py.File(source, "r"))


def has_members(path: PathLike, *names: str) -> bool:
    """At its top, by which RDMs and datasets are told from any other HDF5 file."""
    with _opened(path) as file:
        return set(names) <= set(file)


def read_tree(source: PathLike | IO[bytes]) -> dict[str, Any]:
    with _opened(source) as file:
        if file.attrs.get("similis_format", 0) > FORMAT_VERSION:
            raise ValueError("its format is newer than this similis reads; upgrade similis")
        return {key: value for key, value in _read(file, set(), 0).items() if key not in _STAMPS}
