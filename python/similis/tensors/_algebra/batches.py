"""The batches that `batch=` names."""

from typing import Any

from similis.tensors._algebra.inputs import Grid, Input
from similis.tensors._algebra.rows import Rows
from similis.tensors._libraries.library import Array

_LEAST_BATCH = 4


def batches_of(grid: Grid, size: int) -> list[tuple[Grid, Any]]:
    """Each batch, and its share in the mean. A remainder of under 4 rows joins the last batch."""
    lib, xp, rows = grid.lib, grid.lib.xp, grid.rows
    most = max(1, (rows.size + size - _LEAST_BATCH) // size)
    if rows.mask is None:
        ends = [*range(size, most * size, size), rows.size]
        return [(_part(grid, slice(k * size, end)), 1 / most) for k, end in enumerate(ends)]
    # The rows that count come first. Any batch may be the last, so each has room for a remainder.
    order = xp.argsort(xp.astype(~rows.mask, xp.int32), stable=True)
    packed = grid.changed(lambda given: Input(xp.take(given.values, order, axis=0), rows))
    positions = lib.positions(rows.size, rows.dtype)
    count = lib.clip(xp.floor((rows.count + size - _LEAST_BATCH) / size), 1.0)
    batches = []
    for k in range(most):
        window = slice(k * size, min((k + 1) * size + _LEAST_BATCH - 1, rows.size))
        end = xp.where(count == k + 1, rows.count, (k + 1.0) * size)
        mask = (positions[window] < end) & (count > k)
        batches.append((_part(packed, window, mask), 1 / count))
    return batches


def _part(grid: Grid, window: slice, mask: Array | None = None) -> Grid:
    rows = Rows(grid.lib, window.stop - window.start, grid.rows.dtype, mask)
    return grid.changed(lambda given: Input(rows.keep(given.values[window, :]), rows))
