"""Kernels and RDMs, and the ways to centre them.

Every HSIC estimator and every cosine of RDMs takes uᵢ + uⱼ from the entries off the diagonal, and
then keeps or drops the diagonal. A centring finds u from the sums of the rows.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from similis.tensors._algebra.guards import Flag, epsilon
from similis.tensors._algebra.inputs import Input
from similis.tensors._algebra.rows import Rows
from similis.tensors._algebra.tables import Table
from similis.tensors._libraries.library import Array


class Dense(NamedTuple):
    """A matrix is `exp(log_unit)` times `pairs`, which is 0 on the diagonal, plus `diagonal`."""

    pairs: Table
    diagonal: Array
    log_unit: Array
    undefined: Flag = False


class Bilinear(NamedTuple):
    """A matrix is `scale`² times xᵢ·xⱼ, for centred points, or else times −‖xᵢ − xⱼ‖²/2."""

    points: Array
    scale: Array
    holds_distances: bool = False
    undefined: Flag = False


# A function of an `Input` and of further settings that gives one of those two, and the settings.
Recipe = tuple[Any, ...]


class Centred(NamedTuple):
    """What a centring takes from a matrix, and what it leaves on the diagonal, if anything.

    Attributes:
        shifts: u. For a `Bilinear` matrix, what is taken from xᵢ·xⱼ.
        noise: A sum of squares up to this is only the rounding of the centring.
    """

    shifts: Array
    diagonal: Array | None
    noise: Array


def _double(rows: Rows, sums: Array, diagonal: Array) -> tuple[Array, Array]:
    n, totals = rows.count_from(1), sums + diagonal
    shifts = totals / n - rows.lib.xp.sum(totals) / (2 * n * n)
    return shifts, diagonal - 2 * shifts


def _unbiased(rows: Rows, sums: Array, diagonal: Array) -> tuple[Array, None]:
    n = rows.count_from(4)
    return sums / (n - 2) - rows.lib.xp.sum(sums) / (2 * (n - 1) * (n - 2)), None


def _mean_entry(rows: Rows, sums: Array) -> Array:
    n = rows.count_from(2)
    return rows.keep(rows.lib.xp.zeros_like(sums) + rows.lib.xp.sum(sums) / (n * (n - 1)))


CENTRINGS: dict[str, Callable[[Rows, Array, Array], tuple[Array, Array | None]]] = {
    "gretton": _double,
    "lange": lambda rows, sums, diagonal: (_double(rows, sums, diagonal)[0], None),
    "song": _unbiased,
    "none": lambda rows, sums, diagonal: (rows.lib.xp.zeros_like(sums), None),
    "mean": lambda rows, sums, diagonal: (_mean_entry(rows, sums) / 2, None),
    # To take the mean from the pairs alone is to put it on the diagonal, but for a constant.
    "mean_and_gretton": lambda rows, sums, _: _double(rows, sums, _mean_entry(rows, sums)),
}


def log_unit(given: Input, recipe: Recipe) -> Array:
    matrix = given.get(*recipe)
    return matrix.log_unit if isinstance(matrix, Dense) else 2 * given.lib.xp.log(matrix.scale)


def squared_lengths(given: Input, recipe: Recipe) -> Array:
    points = given.get(*recipe).points
    return given.lib.xp.sum(points * points, axis=1)


def _margins(given: Input, recipe: Recipe) -> tuple[Array, Array]:
    """The sums of the rows without the diagonal, and the diagonal."""
    matrix, rows, xp = given.get(*recipe), given.rows, given.lib.xp
    if isinstance(matrix, Dense):
        return matrix.pairs.row_sums(), matrix.diagonal
    lengths = given.get(squared_lengths, recipe)
    if not matrix.holds_distances:
        return -lengths, lengths
    return rows.keep(-(rows.count * lengths + xp.sum(lengths)) / 2), xp.zeros_like(lengths)


def centred(given: Input, recipe: Recipe, centring: str) -> Centred:
    matrix, rows, lib = given.get(*recipe), given.rows, given.lib
    shifts, diagonal = CENTRINGS[centring](rows, *given.get(_margins, recipe))
    shifts = rows.keep(shifts)
    taken = 2 * rows.count * lib.xp.sum(lib.constant(shifts) ** 2)
    if isinstance(matrix, Bilinear) and matrix.holds_distances:
        shifts = shifts + given.get(squared_lengths, recipe) / 2
    kept = None if diagonal is None else rows.keep(diagonal)
    return Centred(shifts, kept, (16 * epsilon(lib, shifts)) ** 2 * taken)
