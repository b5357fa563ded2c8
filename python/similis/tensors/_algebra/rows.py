"""The rows that count."""

from typing import Any

from similis.tensors._algebra.guards import Flag, entry_at
from similis.tensors._libraries.library import Array, Library


class Rows:
    """`size` rows, of which a mask may leave some out. Those are kept as zeros.

    Attributes:
        count: How many count: a number without a mask, and an array with one.
    """

    def __init__(self, lib: Library, size: int, dtype: Any, mask: Array | None = None) -> None:
        self.lib, self.size, self.dtype, self.mask = lib, size, dtype, mask
        self.count = size if mask is None else lib.xp.sum(lib.cast(mask, dtype))

    def among(self, mask: Array) -> "Rows":
        """Those of these rows that a further mask keeps."""
        return Rows(
            self.lib, self.size, self.dtype, mask if self.mask is None else mask & self.mask
        )

    def count_from(self, least: int) -> Any:
        """The count, raised where a formula would break down and `fewer_than` says so."""
        if self.mask is None:
            return max(self.size, least) * 1.0
        return self.lib.clip(self.count, float(least))

    def fewer_than(self, least: int) -> Flag:
        return self.count < least

    def keep(self, array: Array) -> Array:
        """Whatever the other rows held, even NaN, reaches neither the value nor the gradient."""
        if self.mask is None:
            return array
        return self.lib.xp.where(self.mask if array.ndim == 1 else self.mask[:, None], array, 0.0)

    def first(self, matrix: Array) -> Array:
        """The first row that counts, as a constant."""
        lib, held = self.lib, self.lib.constant(matrix)
        if self.mask is None:
            return held[0, :]
        return entry_at(lib, held, lib.xp.argmax(lib.cast(self.mask, self.dtype)))

    def mean(self, matrix: Array) -> Array:
        if self.mask is None:
            return self.lib.xp.mean(matrix, axis=0)
        return self.lib.xp.sum(self.keep(matrix), axis=0) / self.count_from(1)

    def deviations(self, matrix: Array) -> Array:
        """Of all rows from the mean of these. Where these are constant, they get exact zeros."""
        moved = matrix - self.first(matrix)
        moved += -self.mean(moved)  # `-=` would negate the whole gradient, not one row of it
        return moved

    def centre(self, matrix: Array) -> Array:
        return self.keep(self.deviations(matrix))

    def labels(self) -> Array:
        """Each row's position, or −1 if it does not count."""
        positions = self.lib.positions(self.size)
        return positions if self.mask is None else self.lib.xp.where(self.mask, positions, -1)

    def are_pairs(self, down: Array, across: Array) -> Array:
        """Which entries of a block, with these labels, belong to two different rows that count."""
        differ = down[:, None] != across[None, :]
        return (
            differ if self.mask is None else differ & (down >= 0)[:, None] & (across >= 0)[None, :]
        )
