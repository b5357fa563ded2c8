"""MATLAB files. Structs and cells are searched for arrays."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.io

from similis.io.formats.hdf5 import list_dataset, members
from similis.io.formats.listing import Found, Listing, in_memory, walk


def _classic_children(node: Any) -> Any:
    if isinstance(node, dict):
        return ((key, value) for key, value in node.items() if not key.startswith("__"))
    if isinstance(node, np.ndarray | np.void) and node.dtype.names and node.size == 1:
        return ((field, node.reshape(1)[0][field]) for field in node.dtype.names)
    if isinstance(node, np.ndarray) and (node.dtype.names or node.dtype == object):
        return enumerate(node.ravel(order="F"), start=1)
    return None


def _hdf5_children(node: Any) -> Any:
    if isinstance(node, h5py.Dataset) and h5py.check_ref_dtype(node.dtype):
        return enumerate((node.file[reference] for reference in node[()].flat), start=1)
    if isinstance(node, h5py.Group) and "MATLAB_sparse" not in node.attrs:
        return ((key, child) for key, child in members(node) or [] if not key.startswith("#"))
    return None


def _list_variable(path: Path, node: Any) -> Found | str:
    attributes = getattr(node, "attrs", {})
    if attributes.get("MATLAB_class") == b"char" or "MATLAB_object_decode" in attributes:
        return "it holds text or an object"
    if attributes.get("MATLAB_empty"):
        return "it is empty"
    return list_dataset(path, node, transposed=True)  # MATLAB stores columns


def _unless_image(name: str, found: Found | str, dtype: Any) -> Found | str:
    """Stimuli are often kept in a struct beside the data."""
    if isinstance(found, str) or "/" not in name:
        return found
    is_named = name.lower().rstrip("/0123456789").endswith(("image", "images", "img", "alpha"))
    is_rgb = dtype == np.uint8 and len(found.shape) == 3 and found.shape[2] in (3, 4)
    return "it is an image" if is_named or is_rgb else found


def list_matlab(path: Path) -> Listing:
    if scipy.io.matlab.matfile_version(str(path), appendmat=False)[0] < 2:
        leaves = walk(scipy.io.loadmat(str(path), appendmat=False), _classic_children)
        return {
            name: _unless_image(name, in_memory(node), node.dtype)
            if isinstance(node, np.ndarray)
            else "it is no full array"
            for name, node in leaves
        }
    with h5py.File(path, "r") as file:
        return {
            name: _unless_image(name, _list_variable(path, node), getattr(node, "dtype", None))
            for name, node in walk(file, _hdf5_children)
        }
