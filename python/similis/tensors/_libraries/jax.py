"""JAX."""

import contextlib
from typing import Any

import jax
import jax.numpy as jnp

from similis.tensors._libraries.library import Array, Arrays, Library, StripFunction


class Jax(Library):
    """A new array needs no device, since JAX moves it to the arrays that it meets."""

    def __init__(self) -> None:
        widest = jax.dtypes.canonicalize_dtype(jnp.float64)
        super().__init__(jnp, None, widest, jax.default_backend() == "cpu")

    def owns(self, array: Any) -> bool:
        """NumPy's arrays count too, as they do throughout JAX."""
        return hasattr(array, "__array_namespace__")

    def cast(self, array: Array, dtype: Any) -> Array:
        return jnp.asarray(array, dtype=dtype)

    def full_precision(self) -> contextlib.AbstractContextManager[Any]:
        context: contextlib.AbstractContextManager[Any] = jax.default_matmul_precision("highest")
        return context

    def constant(self, array: Array) -> Array:
        return jax.lax.stop_gradient(array)

    def largest(self, values: Array, count: int) -> tuple[Array, Array]:
        found, positions = jax.lax.top_k(values, count)
        return found, positions

    def histogram(self, bins: Array, count: int) -> Array:
        return jnp.bincount(bins.astype(jnp.int32).ravel(), length=count).astype(bins.dtype)

    def _map_strips(self, function: StripFunction, arrays: Arrays, height: int) -> Array:
        recomputed = jax.checkpoint(function)
        count, rest = divmod(arrays[0].shape[0], height)
        even = tuple(a[: count * height].reshape(count, height, *a.shape[1:]) for a in arrays)
        stacked = jax.lax.map(lambda strip: recomputed(strip, arrays), even)
        results = [stacked.reshape(-1, *stacked.shape[2:])]
        if rest:
            results.append(recomputed(tuple(a[-rest:] for a in arrays), arrays))
        return jnp.concat(results)
