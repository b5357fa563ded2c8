"""Operations whose value and gradient stay finite where the plain ones do not."""

from typing import Any

from similis.tensors._libraries.library import Array, Library

# A condition on the values, or a plain False where it cannot hold.
Flag = Any


def either(*flags: Flag) -> Flag:
    found = False
    for flag in flags:
        if flag is not False:
            found = flag if found is False else found | flag
    return found


def epsilon(lib: Library, array: Array) -> float:
    return 2.0**-23 if array.dtype == lib.xp.float32 else 2.0**-52


def product_rounding(lib: Library, points: Array) -> float:
    """The error of the product of two rows, as a share of the sum of their squared lengths."""
    return float((4 + int(points.shape[1]) ** 0.5 / 4) * epsilon(lib, points))


def root(lib: Library, square: Array) -> Array:
    """0 at and below 0, with a gradient of 0."""
    xp, vanishes = lib.xp, square <= 0
    return xp.where(vanishes, 0.0, xp.sqrt(xp.where(vanishes, 1.0, square)))


def ratio(lib: Library, top: Any, bottom: Array) -> Array:
    """0 where the divisor is 0, with a gradient of 0."""
    xp, vanishes = lib.xp, bottom == 0
    return xp.where(vanishes, 0.0, top / xp.where(vanishes, 1.0, bottom))


def norm(lib: Library, array: Array, axis: int | None = None) -> Array:
    """Of all entries, or along an axis, which is kept."""
    return root(lib, lib.xp.sum(array * array, axis=axis, keepdims=axis is not None))


def peak(lib: Library, array: Array, axis: int | None = None) -> Array:
    """A constant divisor that keeps squares within range: the size of the largest entry."""
    xp, held, keeps = lib.xp, lib.constant(array), axis is not None
    high, low = xp.max(held, axis=axis, keepdims=keeps), xp.min(held, axis=axis, keepdims=keeps)
    largest = xp.maximum(high, -low)  # `abs` would make a copy
    return lib.clip(largest, least_scale(lib, array))


def least_scale(lib: Library, array: Array) -> float:
    return 2.0**-100 if array.dtype == lib.xp.float32 else 2.0**-1000


def unit(lib: Library, array: Array, axis: int | None = None) -> Array:
    """With length 1, as a whole or along an axis. Zeros stay zeros."""
    scaled = array / peak(lib, array, axis)
    return scaled * ratio(lib, 1.0, norm(lib, scaled, axis))


def finite(lib: Library, array: Array) -> Array:
    """For a decomposition, which would raise an error at a NaN."""
    return lib.xp.where(lib.xp.isfinite(array), array, 0.0)


def change_of(lib: Library, array: Array) -> Array:
    """Zeros that have the array's gradient."""
    return array - lib.constant(array)


def count_of(lib: Library, flags: Array, like: Array) -> Array:
    return lib.xp.sum(lib.cast(flags, like.dtype))


def entry_at(lib: Library, array: Array, position: Array) -> Array:
    """`array[position]`, which a library might do by reading the position on the host."""
    return lib.xp.take(array, lib.xp.reshape(position, (1,)), axis=0)[0, ...]
