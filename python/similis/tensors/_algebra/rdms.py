"""The dissimilarities of `rdm=`."""

import math

from similis.tensors._algebra.centring import Bilinear, Dense, Recipe
from similis.tensors._algebra.guards import Flag, ratio
from similis.tensors._algebra.inputs import Input, scaled
from similis.tensors._algebra.kernels import mean_squared_distance, plain_distances
from similis.tensors._algebra.prep import prepared
from similis.tensors._algebra.tables import Table, distances_of, squared_distances
from similis.tensors._libraries.library import Array
from similis.tensors._tokens import Tokens


def read_rdm(tokens: Tokens) -> Recipe:
    """A `Bilinear` RDM comes with the opposite sign, which no comparison of two of them sees."""
    recipes: dict[str, Recipe] = {
        "correlation": (cosine_rdm, ("center_rows", "unit_rows")),
        "cosine": (cosine_rdm, ("unit_rows",)),
        "euclidean": (_euclidean_rdm,),
        "squared_euclidean": (squared_euclidean_rdm, False),
        "squared_euclidean_normalized": (squared_euclidean_rdm, True),
        "gaussian": (_gaussian_rdm,),
        "poisson": (_poisson_rdm,),
    }
    word = tokens.word("rdm", recipes)
    if word == "poisson":
        return _poisson_rdm, tokens.number("rdm.prior_lambda"), tokens.number("rdm.prior_weight")
    return recipes[word]


def table_of(given: Input, rdm: Recipe) -> Table:
    """The dissimilarities, but for a positive factor."""
    matrix: Dense | Bilinear = given.get(*rdm)
    return (
        matrix.pairs if isinstance(matrix, Dense) else squared_distances(given.rows, matrix.points)
    )


def squared_euclidean_rdm(given: Input, per_feature: bool) -> Bilinear:
    points, scale = given.get(scaled, True)
    return Bilinear(points, scale * (2 / (given.width if per_feature else 1)) ** 0.5, True)


def cosine_rdm(given: Input, steps: tuple[str, ...]) -> Bilinear:
    xp, units = given.lib.xp, prepared(given, steps)
    points, scale = units.get(scaled, True)
    is_flat = given.rows.keep(1 - xp.sum(units.values * units.values, axis=1)) > 0.5
    return Bilinear(points, scale, True, xp.any(is_flat))


def _dense(given: Input, table: Table, log_unit: Array, undefined: Flag = False) -> Dense:
    diagonal = given.lib.xp.zeros_like(given.values[:, 0])
    return Dense(table.pairs_only(), diagonal, log_unit, undefined)


def _euclidean_rdm(given: Input) -> Dense:
    return _dense(
        given, given.get(plain_distances), given.lib.xp.log(given.get(scaled, True).scale)
    )


def _gaussian_rdm(given: Input) -> Dense:
    xp, mean = given.lib.xp, given.get(mean_squared_distance)
    slope = ratio(given.lib, -1.0, mean)
    table = given.get(distances_of).then(lambda block, down, _: -xp.expm1(block * down[0]), slope)
    return _dense(given, table, xp.zeros_like(mean), mean == 0)


def _poisson_rdm(given: Input, prior_rate: float, prior_weight: float) -> Dense:
    """Logarithms are of the ratios to the first row, so a large prior costs no digits."""
    xp, rows = given.lib.xp, given.rows
    prior = prior_rate * prior_weight
    has_no_logarithm = given.values + prior <= 0
    counts = xp.where(has_no_logarithm, 1.0, given.values)
    first = rows.first(counts)
    change = (counts - first) / (first + prior)
    is_large = xp.abs(change) > 0.5
    of_large = xp.log((counts + prior) / (first + prior))
    logarithms = xp.where(is_large, of_large, xp.log1p(xp.where(is_large, 0.0, change)))
    (points, scale), (duals, dual_scale) = [
        scaled(Input(a, rows), True) for a in (counts, logarithms)
    ]
    log_unit = xp.log(scale) + xp.log(dual_scale) - math.log((1 + prior_weight) * given.width)
    undefined = xp.any(rows.keep(xp.astype(has_no_logarithm, rows.dtype)) > 0)
    return _dense(given, squared_distances(rows, points, duals), log_unit, undefined)
