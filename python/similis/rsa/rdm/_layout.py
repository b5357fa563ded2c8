"""Between square matrices and the vectors of their upper triangles."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.arrays import as_array
from similis.results.warnings import warn
from similis.rsa._descriptors import Positions

# Relative to the largest entry: room for a matrix that was computed in float32 or printed short.
_TOLERANCE = 1e-5


def square_fault(matrix: NDArray[Any]) -> str | None:
    """Why a square matrix is no RDM. A triangle left all zero or all missing is no fault."""
    matrix = matrix.astype(np.float64, copy=False)
    tolerance = _TOLERANCE * np.abs(matrix[np.isfinite(matrix)]).max(initial=0)
    diagonal = np.diagonal(matrix)
    if (off := np.flatnonzero(np.abs(diagonal) > tolerance)).size:
        i = off[0]
        if diagonal[i] >= np.nanmax(matrix[i]):
            return (
                f"looks like similarities, with {diagonal[i]:g} on its diagonal; "
                "convert them to dissimilarities, such as 1 − r"
            )
        return f"must have a zero diagonal, but entry {i} of it is {diagonal[i]:g}"
    differs = ~np.isclose(matrix, matrix.T, rtol=0, atol=tolerance, equal_nan=True)
    if differs.any() and not _is_blank(np.tril(matrix, -1)) and not _is_blank(np.triu(matrix, 1)):
        i, j = np.argwhere(differs)[0]
        return (
            f"is not symmetric: it holds {matrix[i, j]:g} at ({i}, {j}) "
            f"and {matrix[j, i]:g} opposite"
        )
    return None


def _is_blank(triangle: NDArray[Any]) -> bool:
    return not np.nan_to_num(triangle).any()


def filled_triangle(matrix: NDArray[Any]) -> NDArray[Any]:
    """The upper triangle, or the lower if only that is filled in."""
    only_lower = _is_blank(np.triu(matrix, 1)) and not _is_blank(np.tril(matrix, -1))
    return (matrix.T if only_lower else matrix)[np.triu_indices(len(matrix), 1)]


def as_vectors(data: Any, name: str) -> NDArray[Any]:
    """The (k, m) stack in `RDMs`, or in an array of shape (m), (k, m) or (k, n, n)."""
    if hasattr(data, "get_vectors"):
        return as_array(data.get_vectors(), name)
    array = as_array(data, name)
    if array.ndim == 3 and array.shape[1] == array.shape[2] and len(array) > 0:
        for k, fault in enumerate(map(square_fault, array)):
            if fault:
                warn(f"matrix {k} of {name} {fault}; reading its upper triangle", UserWarning)
                break
        return np.stack([filled_triangle(matrix) for matrix in array])
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} must have shape (m), (k, m) or (k, n, n), not {array.shape}")
    if array.ndim == 2 and len(array) == array.shape[1] > 1:
        _check_not_one_matrix(array, name)
    _core.count_conditions(array.shape[-1])
    return np.atleast_2d(array)


def _check_not_one_matrix(array: NDArray[Any], name: str) -> None:
    """Ten conditions would pass as the length of a vector, and so would 28 or 120."""
    tolerance = _TOLERANCE * np.abs(np.nan_to_num(array[0] * 1.0)).max()
    pairs = (
        (array[0], array[:, 0]),
        (array, array.T),
    )  # the first is quick, and nearly always fails
    if not all(np.allclose(a, b, rtol=0, atol=tolerance, equal_nan=True) for a, b in pairs):
        return
    advice = "a 2-D array is a stack of vectors, so pass one square matrix D as D[None]"
    fault = square_fault(array)
    if fault is None:
        raise ValueError(f"{name} is a square RDM, but {advice}")
    if len(array) > 3 and np.triu(array, 1).any():
        warn(f"{name} is symmetric and {fault}; {advice}", UserWarning)


def to_matrices(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    n = _core.count_conditions(vectors.shape[1])
    i, j = np.triu_indices(n, 1)
    matrices = np.zeros((len(vectors), n, n))
    matrices[:, i, j] = matrices[:, j, i] = vectors
    return matrices


def place_of_pair(i: NDArray[np.intp], j: NDArray[np.intp], n: int) -> NDArray[np.intp]:
    """Where the pair i < j lies in the vector of an RDM of n conditions."""
    return i * (2 * n - i - 1) // 2 + j - i - 1


def select_conditions(vectors: NDArray[np.float64], positions: Positions) -> NDArray[np.float64]:
    """The RDMs over these conditions. Pairs of copies, and pairs with position −1, are missing."""
    n = _core.count_conditions(vectors.shape[1])
    a, b = (np.asarray(positions, dtype=np.intp)[k] for k in np.triu_indices(len(positions), 1))
    i, j = np.minimum(a, b), np.maximum(a, b)
    present = (i >= 0) & (i != j)
    selected = np.full((len(vectors), len(i)), np.nan)
    selected[:, present] = vectors[:, place_of_pair(i, j, n)[present]]
    return selected
