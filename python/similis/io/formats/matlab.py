"""MATLAB files. Structs and cells are searched for arrays."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.io
from scipy.io.matlab import MatlabFunction, MatlabOpaque

from similis.io.formats.hdf5 import list_dataset, members
from similis.io.formats.listing import Entry, Found, Listing, Text, in_memory, walk

_NO_DATA = "it is a function or an object"


def _text(strings: list[str]) -> Text:
    """The rows of a matrix of characters are padded with spaces."""
    return Text((len(strings),), lambda: [string.rstrip() for string in strings])


def _is_classic_string(node: Any) -> bool:
    return isinstance(node, np.ndarray) and node.dtype.kind == "U" and node.size == 1


def _classic_children(node: Any) -> Any:
    if isinstance(node, dict):
        return ((key, value) for key, value in node.items() if not key.startswith("__"))
    if isinstance(node, MatlabFunction | MatlabOpaque) or not isinstance(
        node, np.ndarray | np.void
    ):
        return None
    if node.dtype.names and node.size == 1:
        return ((field, node.reshape(1)[0][field]) for field in node.dtype.names)
    if node.dtype.names or (node.dtype == object and not all(map(_is_classic_string, node.flat))):
        return enumerate(node.ravel(order="F"), start=1)
    return None


def _list_classic(node: Any) -> Entry:
    if isinstance(node, MatlabFunction | MatlabOpaque):
        return _NO_DATA
    if not isinstance(node, np.ndarray):
        return "it is no full array"
    if node.dtype.kind in "UO":
        return _text([np.asarray(item).item() for item in node.ravel(order="F")])
    return in_memory(node)


def _class_of(node: Any) -> Any:
    return getattr(node, "attrs", {}).get("MATLAB_class")


def _is_opaque(node: Any) -> bool:
    is_object = "MATLAB_object_decode" in getattr(node, "attrs", {})
    return is_object or _class_of(node) == b"function_handle"


def _cells(node: Any) -> list[Any] | None:
    if isinstance(node, h5py.Dataset) and h5py.check_ref_dtype(node.dtype):
        return [node.file[reference] for reference in node[()].flat]
    return None


def _hdf5_children(node: Any) -> Any:
    if _is_opaque(node):
        return None
    if (cells := _cells(node)) is not None:
        return None if {_class_of(cell) for cell in cells} == {b"char"} else enumerate(cells, 1)
    if isinstance(node, h5py.Group) and "MATLAB_sparse" not in node.attrs:
        return ((key, child) for key, child in members(node) or [] if not key.startswith("#"))
    return None


def _strings(node: Any) -> list[str]:
    rows: Any = [] if node.attrs.get("MATLAB_empty") else np.atleast_2d(node[()]).T.astype("<u2")
    return [row.tobytes().decode("utf-16-le", "replace") for row in rows] or [""]


def _list_variable(path: Path, node: Any) -> Entry:
    if _is_opaque(node):
        return _NO_DATA
    if getattr(node, "attrs", {}).get("MATLAB_empty"):
        return "it is empty"
    if texts := _cells(node) or [node] * (_class_of(node) == b"char"):
        return _text([string for text in texts for string in _strings(text)])
    return list_dataset(path, node, transposed=True)  # MATLAB stores columns


def _unless_image(name: str, found: Entry, node: Any) -> Entry:
    """Stimuli are often kept in a struct beside the data."""
    if not isinstance(found, Found) or "/" not in name:
        return found
    is_named = name.lower().rstrip("/0123456789").endswith(("image", "images", "img", "alpha"))
    is_rgb = node.dtype == np.uint8 and len(found.shape) == 3 and found.shape[2] in (3, 4)
    return "it is an image" if is_named or is_rgb else found


def list_matlab(path: Path) -> Listing:
    if scipy.io.matlab.matfile_version(str(path), appendmat=False)[0] < 2:
        leaves = walk(scipy.io.loadmat(str(path), appendmat=False), _classic_children)
        return {name: _unless_image(name, _list_classic(node), node) for name, node in leaves}
    with h5py.File(path, "r") as file:
        return {
            name: _unless_image(name, _list_variable(path, node), node)
            for name, node in walk(file, _hdf5_children)
        }
