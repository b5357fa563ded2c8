"""RDMs from files. docs/files.md describes what is accepted."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.io.arrays import read_with_text
from similis.io.files import PathLike, reading, suffix_among
from similis.io.matrices import read_labelled_matrix
from similis.rsa.rdm._layout import filled_triangle, square_fault
from similis.rsa.rdm._rdms import RDMs, rdms_from_dict


def _starts_as_matrix(array: NDArray[Any]) -> bool:
    corner = array[: min(array.shape), : min(array.shape)]
    is_symmetric = len(corner) > 2 and np.array_equal(corner, corner.T)
    return bool(is_symmetric and corner.any() and not corner.diagonal().any())


def _vectors(array: NDArray[Any], name: str) -> NDArray[Any]:
    """In a file a square array is one matrix. A stack of them may have its count first or last."""
    if array.ndim == 3 and array.shape[0] == array.shape[1] != array.shape[2]:
        array = np.moveaxis(array, 2, 0)
    if array.ndim >= 2 and array.shape[-1] == array.shape[-2] > 1 and array.ndim <= 3:
        matrices = array.reshape(-1, *array.shape[-2:])
        if array.ndim == 3 and len(array) == array.shape[1] and any(map(square_fault, matrices)):
            matrices = np.moveaxis(array, 2, 0)
        for k, fault in enumerate(map(square_fault, matrices)):
            if fault:
                raise ValueError(f"{f'matrix {k} of ' if len(matrices) > 1 else ''}{name} {fault}")
        return np.stack([filled_triangle(matrix) for matrix in matrices])
    if array.ndim not in (1, 2) or array.size == 0:
        raise ValueError(f"{name} has shape {array.shape}: neither square matrices nor vectors")
    if array.ndim == 2 and _starts_as_matrix(array):
        raise ValueError(f"{name} starts as a matrix, but is not square: {array.shape}")
    vectors = array.reshape(1, -1) if array.ndim == 1 or array.shape[1] == 1 else array
    try:
        _core.count_conditions(vectors.shape[1])
    except ValueError as error:
        raise ValueError(
            f"{name} of shape {array.shape} is not square, nor rows of RDMs: {error}"
        ) from None
    return vectors


def _build(
    vectors: NDArray[Any], names: list[str] | None, conditions: list[str] | None = None
) -> RDMs:
    return rdms_from_dict(
        {
            "dissimilarities": np.array(vectors, dtype=np.float64),
            "dissimilarity_measure": None,
            "descriptors": {},
            "rdm_descriptors": {"name": names} if names else {},
            "pattern_descriptors": {"condition": conditions} if conditions else {},
        }
    )


def _from_array(array: NDArray[Any], name: str) -> RDMs:
    vectors = _vectors(array, repr(name))
    return _build(vectors, [name] if len(vectors) == 1 else None)


def _is_numeric(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.size > 1


def _field(record: Any, name: str) -> Any:
    fields = record.items() if isinstance(record, dict) else ()
    return next((value for key, value in fields if key.lower() == name), None)


def _is_candidate(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and all(_is_numeric(_field(record, "rdm")) for record in value)
    if not _is_numeric(value):
        return False
    is_square = (
        value.ndim >= 2
        and value.shape[1] > 1
        and value.shape[1] in (value.shape[0], value.shape[-1] * (value.ndim > 2))
    )
    length = value.size if value.shape[-1] == 1 else value.shape[-1]
    return bool(is_square or (np.sqrt(8 * length + 1) % 1 == 0 and value.ndim <= 2))


def _from_records(records: list[dict[str, Any]], variable: str) -> RDMs:
    stacks, names = [], []
    for k, record in enumerate(records):
        name = _field(record, "name")
        name = name if isinstance(name, str) else f"{variable}({k + 1})"
        stacks.append(_vectors(_field(record, "rdm"), repr(name)))
        names += [name] * len(stacks[-1])
        if stacks[-1].shape[1] != stacks[0].shape[1]:
            raise ValueError(f"{name!r} has another number of conditions than {names[0]!r}")
    return _build(np.concatenate(stacks), names)


def _choose(variables: Mapping[str, Any], variable: str | None) -> RDMs:
    if variable is None:
        candidates = [name for name in variables if _is_candidate(variables[name])]
        if len(candidates) > 1:
            raise ValueError(
                f"it holds several candidates; choose the variable: {', '.join(candidates)}"
            )
        if not candidates and len(variables) != 1:
            raise ValueError(f"none of its variables holds RDMs: {', '.join(variables)}")
        (variable,) = candidates or variables
    if variable not in variables:
        raise ValueError(f"it has no variable {variable!r}, only {', '.join(variables)}")
    value = variables[variable]
    if _is_numeric(value):
        return _from_array(value, variable)
    if not _is_candidate(value):
        raise ValueError(
            f"{variable!r} is neither an array of numbers nor structs with a field RDM"
        )
    return _from_records(value, variable)


def _load_hdf5(path: Path, variable: str | None) -> RDMs:
    from similis.io.rsa_hdf5 import read_tree

    tree = read_tree(path)
    if "measurements" in tree:
        raise ValueError("it holds a Dataset; estimate its RDM first, with calc_rdm")
    if "dissimilarities" in tree and "rdm_descriptors" in tree and variable is None:
        return rdms_from_dict(tree)
    return _choose(tree, variable)


def _load_matlab(path: Path, variable: str | None) -> RDMs:
    from similis.io.matlab import read_variables

    return _choose(read_variables(path), variable)


def _load_numpy(path: Path, variable: str | None) -> RDMs:
    return _choose(read_with_text(path), variable)


def _load_text(path: Path, variable: str | None) -> RDMs:
    if variable is not None:
        raise ValueError("a text file has no variables to choose from")
    values, rows, columns = read_labelled_matrix(path)
    vectors = _vectors(values, "the table")
    if values.shape[0] != values.shape[1] or values.size == 1:
        return _build(vectors, rows if len(vectors) == len(values) else None)
    if rows and columns and rows != columns and sorted(rows) == sorted(columns):
        raise ValueError("its rows and its columns list the conditions in different orders")
    return _build(vectors, [path.stem], rows or columns)


_LOADERS: dict[str, Callable[[Path, str | None], RDMs]] = {
    ".hdf5": _load_hdf5,
    ".h5": _load_hdf5,
    ".mat": _load_matlab,
    ".npy": _load_numpy,
    ".npz": _load_numpy,
    ".csv": _load_text,
    ".tsv": _load_text,
    ".txt": _load_text,
}


def load_rdm(
    filename: PathLike, file_type: str | None = None, *, variable: str | None = None
) -> RDMs:
    """Read RDMs from rsatoolbox's HDF5, MATLAB, NumPy or delimited text. Pickles are refused.

    Args:
        filename: Its suffix gives the format, unless `file_type`, such as "hdf5", does.
        variable: Which variable to read, where the file has several candidates.
    """
    suffix = suffix_among(filename if file_type is None else f"{filename}.{file_type}", _LOADERS)
    with reading(filename):
        return _LOADERS[suffix](Path(filename), variable)
