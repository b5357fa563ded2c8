"""Finds the library of the caller's arrays, and imports no other."""

import sys
from typing import Any

import numpy as np

from similis.tensors._libraries.library import Library


def library_of(*arrays: Any) -> Library:
    """That of the first array that is not NumPy's, since JAX takes those too."""
    array = ([given for given in arrays if not isinstance(given, np.ndarray)] or arrays)[0]
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(array, torch.Tensor):
        from similis.tensors._libraries.pytorch import PyTorch

        return PyTorch(array.device)
    import array_api_compat

    if array_api_compat.is_jax_array(array):
        from similis.tensors._libraries.jax import Jax

        return Jax()
    if not array_api_compat.is_array_api_obj(array):
        raise ValueError(
            f"similis.tensors takes arrays of PyTorch, JAX or the like, not {type(array).__name__}"
        )
    xp, device = array_api_compat.array_namespace(array), array_api_compat.device(array)
    reals = xp.__array_namespace_info__().dtypes(device=device, kind="real floating")
    return Library(xp, device, reals.get("float64", xp.float32))
