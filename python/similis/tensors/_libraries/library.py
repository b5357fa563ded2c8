"""Any library of the Array API standard, without gradients."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar

Array = Any
Arrays = tuple[Array, ...]
# From some rows of each array, and from the whole arrays, to a result with a first axis.
StripFunction = Callable[[Arrays, Arrays], Array]
Constant = TypeVar("Constant")

# Entries of an n × n matrix that are held at a time. An accelerator needs more to be kept busy.
CPU_STRIP = 2**20
ACCELERATOR_STRIP = 2**24


class Library:
    """The caller's array library and device, for one call.

    Attributes:
        xp: Its namespace.
        widest: Its most precise type of real numbers on this device.
        is_compiling: Whether a compiler is reading this Python code, and so may see no cache.
    """

    is_compiling = False

    def __init__(self, xp: Any, device: Any, widest: Any, on_cpu: bool = True) -> None:
        self.xp, self.device, self.widest = xp, device, widest
        self.strip = CPU_STRIP if on_cpu else ACCELERATOR_STRIP

    def owns(self, array: Any) -> bool:
        """Whether the array is of this library, and on this device."""
        from array_api_compat import array_namespace, device, is_array_api_obj

        is_ours = is_array_api_obj(array) and array_namespace(array) is self.xp
        return is_ours and bool(device(array) == self.device)

    def adopt(self, data: Any) -> Array:
        """A list, or an array from elsewhere, on this device."""
        return data if self.owns(data) else self.xp.asarray(data, device=self.device)

    def working_type(self, array: Array) -> Any:
        """Lower precisions are computed in float32, and whole numbers in the widest type."""
        xp = self.xp
        if xp.isdtype(array.dtype, "complex floating"):
            raise ValueError(f"an input must hold real numbers, but is of type {array.dtype}")
        is_wide = array.dtype == xp.float64 or xp.isdtype(array.dtype, ("bool", "integral"))
        return self.widest if is_wide else xp.float32

    def cast(self, array: Array, dtype: Any) -> Array:
        return array if array.dtype == dtype else self.xp.astype(array, dtype)

    def full_precision(self) -> contextlib.AbstractContextManager[Any]:
        """Within it, float32 is computed as float32."""
        return contextlib.nullcontext()

    def on_host(self, function: Callable[..., Constant], *arguments: Any) -> Constant:
        """Calls a function of names and sizes that a compiler could not follow."""
        return function(*arguments)

    def constant(self, array: Array) -> Array:
        """The same numbers, through which no gradient flows."""
        return array

    def expects_gradient(self, array: Array) -> bool:
        """Whether the caller is known to train through it, and can be told something now."""
        return False

    def clip(self, array: Array, low: float | None = None, high: float | None = None) -> Array:
        """An entry at a bound keeps its whole gradient, and a NaN stays one."""
        array = array if low is None else self.xp.where(array < low, low, array)
        return array if high is None else self.xp.where(array > high, high, array)

    def product(self, a: Array, b: Array) -> Array:
        return a @ b

    def gram(self, a: Array) -> Array:
        """The products of the rows with each other."""
        return self.product(a, a.mT)

    def positions(self, count: int, dtype: Any = None) -> Array:
        return self.xp.arange(count, dtype=dtype, device=self.device)

    def running_sums(self, array: Array, from_zero: bool = False) -> Array:
        """Along the last axis. With `from_zero`, the empty sum comes first."""
        return self.xp.cumulative_sum(array, axis=-1, include_initial=from_zero)

    def largest(self, values: Array, count: int) -> tuple[Array, Array]:
        """The largest values of each row, in descending order, and their positions."""
        positions = self.xp.argsort(values, axis=1, descending=True)[:, :count]
        return self.xp.take_along_axis(values, positions, axis=1), positions

    def histogram(self, bins: Array, count: int) -> Array:
        """How often each of 0 to count − 1 occurs in a matrix of such numbers, of any type."""
        xp = self.xp
        edges = self.positions(count + 1, bins.dtype)
        starts = xp.searchsorted(xp.sort(xp.reshape(bins, (-1,))), edges)
        return xp.astype(starts[1:] - starts[:-1], bins.dtype)

    def map_strips(self, function: StripFunction, arrays: Arrays, width: int) -> Array:
        """The results for all strips of the arrays' rows, joined along the first axis.

        The function makes `width` numbers of each row. It holds those of one strip at a time, and
        makes them again in the backward pass, so every array that it reads must be in `arrays`.
        """
        height = max(1, self.strip // width)
        if height >= arrays[0].shape[0]:
            return function(arrays, arrays)
        return self._map_strips(function, arrays, height)

    def _map_strips(self, function: StripFunction, arrays: Arrays, height: int) -> Array:
        return self.xp.concat([function(strip, arrays) for strip in strips_of(arrays, height)])


def strips_of(arrays: Arrays, height: int) -> list[Arrays]:
    rows = arrays[0].shape[0]
    return [
        tuple(array[start : min(start + height, rows), ...] for array in arrays)
        for start in range(0, rows, height)
    ]
