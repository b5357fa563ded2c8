"""The kernels of `kernel=`. A constant may be missing from one, since every centring removes it."""

import math

from similis.tensors._algebra.centring import Bilinear, Dense, Recipe
from similis.tensors._algebra.guards import Flag, root
from similis.tensors._algebra.inputs import Input, scaled
from similis.tensors._algebra.median import median_squared_distance
from similis.tensors._algebra.tables import Table, distances_of
from similis.tensors._libraries.library import Array, Arrays
from similis.tensors._tokens import Tokens

# Beyond these, a radial kernel is linear in its exponent, or 0 wherever it is not 1.
_LEAST_SLOPE, _GREATEST_SLOPE = 1e-15, 1e15
_WIDEST_SPAN = 20.0


def read_kernel(tokens: Tokens, with_diagonal: bool) -> Recipe:
    word = tokens.word("kernel", ("linear", "rbf", "laplace", "distance", "max"))
    if word in ("rbf", "laplace"):
        nonzero = tokens.word("kernel.median", ("all", "nonzero")) == "nonzero"
        width = tokens.number("kernel.sigma"), tokens.number("kernel.threshold"), nonzero
        return _radial_kernel, word == "laplace", width, with_diagonal
    return ({"linear": linear_kernel, "distance": distance_kernel, "max": _max_kernel}[word],)


def linear_kernel(given: Input) -> Bilinear:
    points, scale = given.get(scaled, True)
    return Bilinear(points, scale)


def plain_distances(given: Input) -> Table:
    return given.get(distances_of).then(lambda block, down, across: root(given.lib, block))


def distance_kernel(given: Input) -> Dense:
    xp, (points, scale) = given.lib.xp, given.get(scaled, True)
    pairs = given.get(plain_distances).then(lambda block, down, across: -0.5 * block)
    return Dense(pairs.pairs_only(), xp.zeros_like(points[:, 0]), xp.log(scale))


def _max_kernel(given: Input) -> Dense:
    xp, (points, scale) = given.lib.xp, given.get(scaled, False)

    def rule(strip: Arrays, whole: Arrays) -> Array:
        return xp.max(strip[0][:, None, :] * whole[0][None, :, :], axis=2)

    pairs = Table(given.rows, rule, (points,), given.width).pairs_only()
    return Dense(pairs, xp.max(points * points, axis=1), 2 * xp.log(scale))


def mean_squared_distance(given: Input) -> Array:
    """Of all n² entries of `distances_of`."""
    points = given.get(scaled, True).points
    return 2 * given.lib.xp.sum(points * points) / given.rows.count_from(1)


def _slope(given: Input, is_laplace: bool, width: tuple[float, float, bool]) -> tuple[Array, Flag]:
    """The factor on the scaled distances in the exponent, and whether the width is undefined."""
    lib, xp = given.lib, given.lib.xp
    sigma, threshold, nonzero = width
    undefined = False
    if sigma:
        log_width = math.log(sigma) - xp.log(given.get(scaled, True).scale)
    else:
        median = given.get(median_squared_distance, nonzero)
        log_width = math.log(threshold) + xp.log(xp.where(median == 0, 1.0, median)) / 2
        undefined = (median == 0) & (given.get(mean_squared_distance) > 0)
    log_slope = -log_width if is_laplace else math.log(0.5) - 2 * log_width
    return xp.exp(lib.clip(log_slope, math.log(_LEAST_SLOPE), math.log(_GREATEST_SLOPE))), undefined


def _least_between_pairs(distances: Table) -> Array:
    xp = distances.rows.lib.xp
    pairs = distances.constant().pairs_only(math.inf)
    least = xp.min(pairs.gather(lambda block, down, across: xp.min(block, axis=1)))
    return xp.where(xp.isinf(least), 0.0, least)


def _radial_kernel(
    given: Input, is_laplace: bool, width: tuple[float, float, bool], with_diagonal: bool
) -> Dense:
    """Entries are taken through `expm1`, as far as they lie above a typical one, and the largest
    that will be read becomes 1. So neither a nearly constant kernel nor a tiny one loses digits."""
    lib, xp, rows = given.lib, given.lib.xp, given.rows
    distances = given.get(plain_distances if is_laplace else distances_of)
    slope, undefined = _slope(given, is_laplace, width)
    typical = lib.constant(given.get(mean_squared_distance))
    span = lib.constant(slope) * (xp.sqrt(typical) if is_laplace else typical)
    span = xp.where(span == 0, 1.0, lib.clip(span, high=_WIDEST_SPAN))
    least = xp.zeros_like(span) if with_diagonal else _least_between_pairs(distances)

    def entries(block: Array, down: Arrays, across: Arrays) -> Array:
        labels, slopes, leasts, spans, factors = down
        exponents = spans - slopes * (block - leasts)
        return xp.expm1(xp.where(rows.are_pairs(labels, across[0]), exponents, 0.0)) * factors

    pairs = distances.then(entries, rows.labels(), slope, least, span, 1 / xp.expm1(span))
    diagonal = rows.keep(xp.ones(rows.size, dtype=rows.dtype, device=lib.device))
    log_unit = xp.log(-xp.expm1(-span)) - slope * least
    return Dense(pairs, diagonal, log_unit, undefined)
