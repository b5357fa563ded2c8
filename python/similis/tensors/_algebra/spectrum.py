"""Functions of a matrix's singular values, with gradients that stay finite when they repeat.

Singular vectors have no derivative where two values meet, so they are held constant here. What
they would contribute comes from the divided differences of Daleckii and Krein. That makes first
derivatives exact, and no higher ones.
"""

from typing import Any

from similis.tensors._algebra.guards import change_of, epsilon, finite, norm, ratio
from similis.tensors._algebra.inputs import Input, scaled
from similis.tensors._libraries.library import Array, Library

CORE_EPSILON = 2.0**-52


def narrowed(given: Input, centred: bool) -> Array:
    """The scaled input in at most n columns, with the same products of rows."""
    return narrow(given.lib, given.get(scaled, centred).points)


def narrow(lib: Library, points: Array) -> Array:
    if points.shape[1] <= points.shape[0]:
        return points
    return lib.product(points, lib.xp.linalg.qr(finite(lib, lib.constant(points)).mT)[0])


class Spectrum:
    """The principal axes of a matrix that is no wider than tall.

    A singular value is 0 up to `floor`, and up to what rounding leaves of the largest.

    Attributes:
        axes: V, a constant.
        values: σ, a constant, in descending order.
        is_real: Which of them are not 0.
        coordinates: XV.
    """

    def __init__(self, lib: Library, points: Array, floor: Any) -> None:
        xp, held = lib.xp, finite(lib, lib.constant(points))
        left, values, right = xp.linalg.svd(held, full_matrices=False)
        self.lib, self.axes = lib, right.mT
        self.floor = floor + 8 * epsilon(lib, held) * norm(lib, values)
        self.is_real = values > self.floor
        self.values = xp.where(self.is_real, values, 0.0)
        exact, moved = left * self.values, change_of(lib, lib.product(points, self.axes))
        self.coordinates = exact + moved
        half = lib.product(exact.mT, moved)
        self._change = half + half.mT

    def function(self, kept: Array, factors: Array, slopes: Any) -> Array:
        """f(XᵀX) on the axes, where f is `factors` for the kept values and 0 for the others.

        `slopes` are the divided differences of f between the squares of kept values.
        """
        lib, xp, values = self.lib, self.lib.xp, self.values
        factors = xp.where(kept, factors, 0.0)
        apart = values[:, None] - values[None, :]
        apart = xp.where(xp.abs(apart) <= 4 * epsilon(lib, values) * values[0], 0.0, apart)
        squares_apart = apart * (values[:, None] + values[None, :])
        across = ratio(lib, factors[:, None] - factors[None, :], squares_apart)
        identity = xp.eye(values.shape[0], dtype=values.dtype, device=lib.device)
        differences = xp.where(kept[:, None] & kept[None, :], slopes, across)
        return identity * factors + differences * self._change

    def projector(self, kept: Array) -> Array:
        return self.function(kept, self.lib.xp.ones_like(self.values), 0.0)

    def inverse_root(self, kept: Array) -> Array:
        """It whitens the coordinates."""
        inverses = ratio(self.lib, 1.0, self.values)
        sums = self.values[:, None] + self.values[None, :]
        slopes = -ratio(self.lib, inverses[:, None] * inverses[None, :], sums)
        return self.function(kept, inverses, slopes)

    def shifted_inverse(self, penalty: Array) -> Array:
        """(XᵀX + λ)⁻¹, or the pseudo-inverse where λ is lost in rounding."""
        kept = self.is_real | (penalty > self.floor**2)
        inverses = ratio(self.lib, 1.0, self.lib.xp.where(kept, self.values**2 + penalty, 0.0))
        return self.function(kept, inverses, -inverses[:, None] * inverses[None, :])


def nuclear_norm(lib: Library, matrix: Array) -> Array:
    return lib.xp.sum(singular_values(lib, matrix))


def singular_values(lib: Library, matrix: Array) -> Array:
    """One that is 0 has a kink, and gets the gradient 0."""
    values = lib.xp.linalg.svdvals(finite(lib, matrix))
    return lib.xp.where(_are_zero(lib, values), lib.constant(values), values)


def _are_zero(lib: Library, values: Array) -> Array:
    return values <= 8 * epsilon(lib, values) * values[0]


def singular_pairs(lib: Library, matrix: Array) -> tuple[Array, Array, Array]:
    """U, σ and V. The vectors are constants, and σ has the gradients of `singular_values`."""
    xp = lib.xp
    left, values, right = xp.linalg.svd(finite(lib, lib.constant(matrix)), full_matrices=False)
    moved = xp.sum(left * lib.product(change_of(lib, matrix), right.mT), axis=0)
    return left, values + xp.where(_are_zero(lib, values), 0.0, moved), right.mT


def rotation_of(lib: Library, matrix: Array, floor: Any) -> Array:
    """UVᵀ, of the singular values above the floor."""
    if matrix.shape[1] > matrix.shape[0]:
        return rotation_of(lib, matrix.mT, floor).mT
    spectrum = Spectrum(lib, matrix, floor)
    left = lib.product(spectrum.coordinates, spectrum.inverse_root(spectrum.is_real))
    return lib.product(left, spectrum.axes.mT)


def eigenvectors(lib: Library, symmetric: Array, tolerance: float) -> tuple[Array, Array]:
    """The values, as constants in descending order, and the vectors as columns.

    Vectors whose values lie within the tolerance move together, and do not turn among themselves.
    """
    xp = lib.xp
    values, vectors = xp.linalg.eigh(-finite(lib, lib.constant(symmetric)))
    apart = values[:, None] - values[None, :]
    change = lib.product(vectors.mT, lib.product(change_of(lib, symmetric), vectors))
    turn = ratio(lib, change, xp.where(xp.abs(apart) <= tolerance, 0.0, apart))
    return -values, vectors + lib.product(vectors, turn)
