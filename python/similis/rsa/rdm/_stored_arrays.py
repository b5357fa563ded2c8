"""The shapes in which files hold RDMs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.rsa.rdm._layout import filled_triangle, square_fault
from similis.rsa.rdm._rdms import RDMs, rdms_from_dict


def could_hold_rdms(shape: tuple[int, ...]) -> bool:
    is_square = len(shape) >= 2 and shape[1] > 1 and shape[1] in (shape[0], *shape[2:][-1:])
    length = int(np.prod(shape)) if shape[-1] == 1 else shape[-1]
    return bool(is_square or (np.sqrt(8 * length + 1) % 1 == 0 and len(shape) <= 2))


def _starts_as_matrix(array: NDArray[Any]) -> bool:
    corner = array[: min(array.shape), : min(array.shape)]
    is_symmetric = len(corner) > 2 and np.array_equal(corner, corner.T)
    return bool(is_symmetric and corner.any() and not corner.diagonal().any())


def stored_vectors(array: NDArray[Any], name: str) -> NDArray[Any]:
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


def build(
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
