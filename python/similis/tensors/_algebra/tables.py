"""Symmetric matrices over the pairs of rows, of which a large one is never held whole."""

import math
from collections.abc import Callable, Sequence

from similis.tensors._algebra.guards import product_rounding
from similis.tensors._algebra.inputs import Input, scaled
from similis.tensors._algebra.rows import Rows
from similis.tensors._libraries.library import Array, Arrays, StripFunction


def _stored(strip: Arrays, whole: Arrays) -> Array:
    return strip[0]


class Table:
    """An n × n matrix, as a rule that makes any strip of it from arrays with n rows.

    `depth` is how many numbers the rule holds for each entry. A small matrix is made at once.
    """

    def __init__(self, rows: Rows, rule: StripFunction, arrays: Arrays, depth: int = 1) -> None:
        if rows.size * rows.size <= rows.lib.strip:
            rule, arrays, depth = (
                _stored,
                (rows.lib.map_strips(rule, arrays, rows.size * depth),),
                1,
            )
        self.rows, self.rule, self.arrays, self.depth = rows, rule, arrays, depth

    def _followed_by(self, step: Callable[..., Array]) -> StripFunction:
        rule, own = self.rule, len(self.arrays)

        def both(strip: Arrays, whole: Arrays) -> Array:
            return step(rule(strip[:own], whole[:own]), strip[own:], whole[own:])

        return both

    def _with(self, extras: Arrays) -> Arrays:
        """A single number is repeated for each row."""
        xp, size = self.rows.lib.xp, self.rows.size
        return self.arrays + tuple(
            xp.broadcast_to(a, (size, 1)) if a.ndim == 0 else a for a in extras
        )

    def then(self, step: Callable[[Array, Arrays, Arrays], Array], *extras: Array) -> "Table":
        """With `step(block, its rows of the extras, the whole extras)` in place of each block."""
        return Table(self.rows, self._followed_by(step), self._with(extras), self.depth)

    def gather(self, step: Callable[[Array, Arrays, Arrays], Array], *extras: Array) -> Array:
        """The results of such a step for all strips, joined along the first axis."""
        width = self.rows.size * self.depth
        return self.rows.lib.map_strips(self._followed_by(step), self._with(extras), width)

    def pairs_only(self, filler: float = 0.0) -> "Table":
        """With the filler on the diagonal and in the rows and columns that do not count."""
        rows = self.rows

        def fill(block: Array, down: Arrays, across: Arrays) -> Array:
            return rows.lib.xp.where(rows.are_pairs(down[0], across[0]), block, filler)

        return self.then(fill, rows.labels())

    def constant(self) -> "Table":
        arrays = tuple(self.rows.lib.constant(array) for array in self.arrays)
        return Table(self.rows, self.rule, arrays, self.depth)

    def row_sums(self) -> Array:
        xp = self.rows.lib.xp
        return self.gather(lambda block, down, across: xp.sum(block, axis=1))


def sum_over_strips(
    tables: list[Table],
    reduce: Callable[[list[Array], Arrays], Arrays],
    shapes: Sequence[tuple[int, ...]],
    *extras: Array,
) -> Arrays:
    """The sums, of these shapes, of `reduce(the same strip of every table, the extras)`."""
    if all(table.rule is _stored for table in tables):
        return reduce([table.arrays[0] for table in tables], extras)
    rows, xp = tables[0].rows, tables[0].rows.lib.xp
    rules = [(table.rule, len(table.arrays)) for table in tables]
    arrays = tuple(array for table in tables for array in table.arrays)

    def of_strip(strip: Arrays, whole: Arrays) -> Array:
        blocks, start = [], 0
        for rule, count in rules:
            blocks.append(rule(strip[start : start + count], whole[start : start + count]))
            start += count
        parts = reduce(blocks, tuple(extra[0, ...] for extra in strip[start:]))
        return xp.concat([xp.reshape(part, (1, -1)) for part in parts], axis=1)

    # A strip must stay tall enough for quick products, however many tables share the pass.
    width = rows.size * max(table.depth for table in tables) * (1 + len(tables) // 32)
    repeated = tuple(xp.broadcast_to(extra, (rows.size, *extra.shape)) for extra in extras)
    flat = xp.sum(rows.lib.map_strips(of_strip, arrays + repeated, width), axis=0)
    sums, start = [], 0
    for shape in shapes:
        sums.append(xp.reshape(flat[start : start + math.prod(shape)], shape))
        start += math.prod(shape)
    return tuple(sums)


def inner_products(rows: Rows, points: Array) -> Table:
    lib = rows.lib

    def rule(strip: Arrays, whole: Arrays) -> Array:
        return lib.gram(whole[0]) if strip[0] is whole[0] else lib.product(strip[0], whole[0].mT)

    return Table(rows, rule, (points,))


def squared_distances(rows: Rows, points: Array, duals: Array | None = None) -> Table:
    """Of centred points. With `duals`, (xᵢ − xⱼ)·(yᵢ − yⱼ), which must not be negative.

    What lies within rounding of 0 is exactly 0, so equal rows are never a little apart.
    """
    lib, xp = rows.lib, rows.lib.xp
    width, is_square = points.shape[1], duals is None
    rounding = product_rounding(lib, points)
    lengths = xp.sum(points * (points if is_square else duals), axis=1)

    def rule(strip: Arrays, whole: Arrays) -> Array:
        partners = 2 * strip[0] if is_square else xp.roll(strip[0], width, axis=1)
        both = strip[1][:, None] + whole[1][None, :]
        block = both - lib.product(partners, whole[0].mT)
        return xp.where(block <= rounding * lib.constant(both), 0.0, block)

    return Table(rows, rule, (points if is_square else xp.concat([points, duals], axis=1), lengths))


def distances_of(given: Input) -> Table:
    """Squared, and in units of the centred input's scale."""
    return squared_distances(given.rows, given.get(scaled, True).points)
