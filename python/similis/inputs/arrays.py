"""Turns whatever holds numbers into an array that the core reads, copying only if it must.

Masked entries, and those that a file marks with a fill value, become NaN.
"""

import base64
import os
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.inputs.pieces import MemoryShare, Piece, Pieces, tiles
from similis.results.warnings import InputWarning, warn_once

# NumPy has no bfloat16, so its bits travel under this type.
BFLOAT16 = np.dtype([("bfloat16", np.uint16)])

# What pandas calls objects that are all numbers.
NUMERIC_OBJECTS = ("integer", "floating", "mixed-integer-float", "boolean", "decimal", "empty")

_READABLE_TYPES = frozenset([*map(np.dtype, "?bBhHiIlLqQefd"), BFLOAT16])
_FILL_VALUES = ("_FillValue", "missing_value")


def decoded(array: NDArray[Any]) -> NDArray[Any]:
    """With bfloat16 as float32, for NumPy to compute with."""
    if array.dtype != BFLOAT16:
        return array
    return (array.view(np.uint16).astype(np.uint32) << 16).view(np.float32)


def warn_of_lost_gradient(torch: Any, tensor: Any) -> None:
    if tensor.requires_grad and torch.is_grad_enabled():
        warn_once(
            "a tensor requires a gradient, but this result carries none and would train nothing. "
            "Train with similis.tensors.loss; or, to only measure, pass tensor.detach() or use "
            "torch.no_grad()",
            InputWarning,
        )


def _from_tensor(torch: Any, tensor: Any) -> NDArray[Any]:
    warn_of_lost_gradient(torch, tensor)
    is_float8 = tensor.is_floating_point() and tensor.element_size() == 1
    if is_float8 or tensor.dtype == torch.bfloat16:  # every float8 is exactly a bfloat16
        bits = tensor.detach().cpu().to(torch.bfloat16).view(torch.int16)
        return np.asarray(bits.numpy().view(BFLOAT16))
    return np.asarray(tensor.numpy(force=True))


def _holds_masks(data: Any) -> bool:
    if not isinstance(data, list | tuple):
        return np.ma.isMaskedArray(data)
    kinds = set(map(type, data))
    is_nested = any(issubclass(kind, list | tuple | np.ndarray) for kind in kinds)
    return is_nested and any(map(_holds_masks, data))


def _with_nan(array: NDArray[Any], missing: Any) -> NDArray[Any]:
    """Integers stay as they are unless one is missing."""
    return np.where(missing, np.nan, array) if np.any(missing) else array


def _from_objects(array: NDArray[Any]) -> NDArray[Any]:
    """Numbers with None among them, as from pandas' nullable types or a masked `tolist`."""
    import pandas as pd

    missing = pd.isna(array)
    is_numeric = pd.api.types.infer_dtype(array[~missing]) in NUMERIC_OBJECTS
    return np.where(missing, np.nan, array).astype(np.float64) if is_numeric else array


def _to_numpy(data: Any) -> NDArray[Any]:
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(data, torch.Tensor):
        return _from_tensor(torch, data)
    if hasattr(data, "__dask_graph__"):
        data = data.compute()  # np.asarray would drop a mask
    if np.ma.isMaskedArray(data):
        return _with_nan(np.ma.getdata(data, subok=False), np.ma.getmask(data))
    if _holds_masks(data):
        return np.asarray([_to_numpy(part) for part in data])
    if hasattr(data, "__dlpack__") and not hasattr(data, "__array__"):
        return np.from_dlpack(data)
    return np.asarray(data)


def _convert(data: Any, name: str) -> NDArray[Any]:
    if hasattr(data, "toarray"):
        raise ValueError(f"{name} is a sparse matrix; pass its .toarray()")
    try:
        array = _to_numpy(data)
    except ValueError as error:
        raise ValueError(f"{name} is not an array: {error}") from error
    if array.dtype == object and array.ndim > 0:
        array = _from_objects(array)
    if array.dtype in _READABLE_TYPES and array.flags.aligned:
        return array
    if array.dtype.name == "bfloat16":
        return array.view(BFLOAT16)
    if array.dtype.name.startswith("float") and array.itemsize == 1:  # those of ml_dtypes
        return array.astype(np.float32)
    if array.dtype.kind not in "biuf" and array.dtype != BFLOAT16:
        held = type(data).__name__ if array.ndim == 0 else f"an array of {array.dtype}"
        hint = "; similis.load reads a file" * isinstance(data, str | os.PathLike)
        raise ValueError(f"{name} must be an array of real numbers, but is {held}{hint}")
    native = array.dtype.newbyteorder("=")
    return array.astype(native if native in _READABLE_TYPES else np.float64)


def packing_of(data: Any) -> dict[str, Any]:
    """The attributes by which netCDF and xarray mark missing entries and scale stored integers."""
    attributes = getattr(data, "attrs", None)
    if not isinstance(attributes, Mapping):
        return {}
    keys = (*_FILL_VALUES, "scale_factor", "add_offset")
    found = {key: attributes[key] for key in keys if key in attributes}
    if isinstance(fill := found.get("_FillValue"), str):  # JSON has no NaN, so xarray writes bytes
        is_encoded = fill.endswith("=")
        found["_FillValue"] = np.frombuffer(base64.b64decode(fill), "<f8") if is_encoded else fill
    is_xarrays_zarr_2 = "_ARRAY_DIMENSIONS" in attributes
    if is_xarrays_zarr_2 and getattr(data, "fill_value", None):
        found.setdefault("_FillValue", data.fill_value)
    return found


def _unpacked(array: NDArray[Any], packing: Mapping[str, Any]) -> NDArray[Any]:
    if not packing:
        return array
    kind = array.dtype if array.dtype.kind == "f" else np.float64  # so that -9999.9 rounds alike
    fills = [fill for key in _FILL_VALUES for fill in np.ravel(packing.get(key, [])).astype(kind)]
    array = _with_nan(array, np.isin(array, fills))
    if packing.keys() <= set(_FILL_VALUES):
        return array
    scale, offset = packing.get("scale_factor", 1), packing.get("add_offset", 0)
    return np.asarray(array * np.float64(np.ravel(scale)[0]) + np.ravel(offset)[0])


def pieces_of(data: Any, name: str = "it") -> Pieces:
    """Of anything that can be sliced."""
    packing, chunk = packing_of(data), getattr(data, "chunks", None)
    if isinstance(data, np.ndarray) and not data.flags.c_contiguous:
        chunk = (512, *[1] * (data.ndim - 1))  # long runs to read, whichever axis is contiguous

    def each(entries: int) -> Iterator[Piece]:
        for tile in tiles(data.shape, entries, chunk):
            yield tile, _unpacked(_convert(data[tile], name), packing)

    return Pieces(tuple(data.shape), each)


def _comes_in_pieces(data: Any) -> bool:
    """HDF5, Zarr, Dask and netCDF arrays do, and so does a NumPy array that needs converting."""
    if not getattr(data, "shape", ()):
        return False
    if isinstance(data, np.ndarray):
        is_readable = data.dtype in _READABLE_TYPES and data.flags.aligned
        is_converted = data.dtype.name != "bfloat16" and data.dtype.kind in "biufV"
        return bool(np.ma.is_masked(data)) or (is_converted and not is_readable)
    is_stored = hasattr(data, "chunks") or hasattr(data, "chunking")
    return is_stored and hasattr(data, "dtype")


def to_array(data: Any, name: str, share: MemoryShare) -> NDArray[Any]:
    """`name` says in messages which input is meant."""
    if isinstance(data, Pieces):
        return share.assemble(data)
    return share.assemble(pieces_of(data, name)) if _comes_in_pieces(data) else _convert(data, name)


def as_array(data: Any, name: str) -> NDArray[Any]:
    """Whole, and in a type that NumPy computes with."""
    return decoded(to_array(data, name, MemoryShare()))
