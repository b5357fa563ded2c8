"""MATLAB files, of version 7.3 too, as arrays, strings and lists of records."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.io

from similis.io.rsa_hdf5 import stored_child


def _simple(value: Any) -> Any:
    is_text = isinstance(value, np.ndarray) and value.dtype.kind == "U" and value.size == 1
    return value.item() if is_text else value


def _classic(value: Any) -> Any:
    if not isinstance(value, np.ndarray) or not value.dtype.names:
        return _simple(value)
    return [{f: _simple(record[f]) for f in value.dtype.names} for record in value.ravel(order="F")]


def _hdf5_array(node: Any) -> Any:
    if not isinstance(node, h5py.Dataset) or node.attrs.get("MATLAB_empty"):
        return None
    array = np.asarray(node[()]).T  # MATLAB stores columns
    if node.attrs.get("MATLAB_class") == b"char":
        return array.astype("<u2").tobytes().decode("utf-16-le")
    return array


def _hdf5_variable(node: Any) -> Any:
    if not isinstance(node, h5py.Group):
        return _hdf5_array(node)
    fields = {name: stored_child(node, name) for name in node}
    # In an array of structs each field is an array of references, without a class of its own.
    if not fields or any("MATLAB_class" in field.attrs for field in fields.values()):
        return [{name: _hdf5_array(field) for name, field in fields.items()}]
    columns = [[_hdf5_array(node[ref]) for ref in field[()].flat] for field in fields.values()]
    return [dict(zip(fields, values, strict=True)) for values in zip(*columns, strict=True)]


def read_variables(path: Path) -> dict[str, Any]:
    """A struct array is a list of dictionaries, in MATLAB's order of elements."""
    if scipy.io.matlab.matfile_version(str(path), appendmat=False)[0] < 2:
        variables = scipy.io.loadmat(str(path), appendmat=False)
        return {k: _classic(v) for k, v in variables.items() if not k.startswith("__")}
    with h5py.File(path, "r") as file:
        return {k: _hdf5_variable(stored_child(file, k)) for k in file if not k.startswith("#")}
