"""CKA, HSIC and distance correlation."""

import copy
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from similis.tensors._algebra.batches import batches_of
from similis.tensors._algebra.centring import Recipe, centred, log_unit
from similis.tensors._algebra.guards import either, least_scale, root
from similis.tensors._algebra.inputs import Grid, Input, size_of
from similis.tensors._algebra.kernels import distance_kernel, linear_kernel, read_kernel
from similis.tensors._algebra.measure import Measure, Score
from similis.tensors._algebra.products import Products, exact_cosine, log_units, products
from similis.tensors._algebra.scoring import SCORINGS, Cosine, Scoring
from similis.tensors._libraries.library import Array, Library
from similis.tensors._tokens import Tokens

_ESTIMATORS = ("gretton", "lange", "song")
_DIVISORS: dict[str, Callable[[Any], Any]] = {
    "one": lambda n: 1.0,
    "n_squared": lambda n: n * n,
    "n_squared_minus_one": lambda n: n * n - 1,
    "n_over_n_minus_three": lambda n: n / (n - 3),
}
_LOG_OF_NOTHING = -1e4
_SMALL_PAIR = 2**17


class _Hsics(NamedTuple):
    products: Products
    x_log_unit: Array
    y_log_unit: Array


class _KernelMeasure(Measure):
    smooth = True

    def __init__(self, tokens: Tokens, estimator_key: str) -> None:
        self.estimator = tokens.word(estimator_key, _ESTIMATORS)
        self.kernel = read_kernel(tokens, with_diagonal=self.estimator != "song")
        self.divisor = tokens.word("divisor", ("estimator", *_DIVISORS))
        self.batch = int(tokens.number("batch"))
        if self.estimator != "gretton" or self.divisor == "n_over_n_minus_three":
            self.least_rows = 4

    def _hsics(self, grid: Grid, share: Any = 1.0) -> _Hsics:
        xy, xx, yy, undefined = grid.get(products, self.kernel, self.estimator)
        n = grid.rows.count_from(self.least_rows)
        if self.divisor in _DIVISORS:
            factor = share / _DIVISORS[self.divisor](n)
        else:
            factor = share / ((n - 1) ** 2 if self.estimator == "gretton" else n * (n - 3))
        divided = Products(xy * factor, xx * factor, yy * factor, undefined)
        return _Hsics(divided, *log_units(grid, self.kernel))

    def hsics(self, grid: Grid) -> _Hsics:
        if not self.batch:
            return self._hsics(grid)
        batches = [self._hsics(*batch) for batch in grid.get(batches_of, self.batch)]
        return _pooled(grid.lib, batches)


def _pooled(lib: Library, batches: list[_Hsics]) -> _Hsics:
    """The sum, in the units of the largest batch."""
    xp, parts = lib.xp, [batch.products for batch in batches]

    def in_one_unit(squares: list[Array], units: list[Array]) -> tuple[Array, Array, Array]:
        stack = xp.stack(squares)
        logs = xp.stack([xp.reshape(unit, squares[0].shape) for unit in units])
        logs = xp.where(stack == 0, _LOG_OF_NOTHING, logs)
        weights = xp.exp(logs - xp.max(logs, axis=0))
        return xp.sum(stack * weights * weights, axis=0), xp.max(logs, axis=0), weights

    xx, x_unit, a = in_one_unit([part.xx for part in parts], [b.x_log_unit for b in batches])
    yy, y_unit, b = in_one_unit([part.yy for part in parts], [b.y_log_unit for b in batches])
    xy = sum(part.xy * a[k, ...] * b[k, ...] for k, part in enumerate(parts))
    return _Hsics(Products(xy, xx, yy, either(*[part.undefined for part in parts])), x_unit, y_unit)


class Hsic(_KernelMeasure):
    def __init__(self, tokens: Tokens) -> None:
        super().__init__(tokens, "estimator")

    def score_grid(self, grid: Grid) -> Score:
        found, x_log_unit, y_log_unit = self.hsics(grid)
        half = grid.lib.xp.exp((x_log_unit + y_log_unit) / 2)
        return Score(found.xy * half * half, found.undefined)


def _kernel_size(given: Input, kernel: Recipe) -> Array:
    """√(tr HKH)."""
    trace = given.lib.xp.sum(given.get(centred, kernel, "gretton").diagonal)
    return root(given.lib, trace) * given.lib.xp.exp(log_unit(given, kernel) / 2)


class Cka(_KernelMeasure):
    def __init__(self, tokens: Tokens) -> None:
        super().__init__(tokens, "hsic")
        self.epsilon = tokens.number("epsilon")
        self.scoring = Scoring(tokens.word("scoring", SCORINGS))
        self.sizes_kernel = tokens.word("size", ("kernel", "input")) == "kernel"
        is_linear = self.kernel[0] is linear_kernel
        self.precise = self.scoring.is_sharp and (is_linear or self.batch > 0)
        settings = self.estimator, self.scoring.phrase, self.batch, self.epsilon
        self.is_plain = is_linear and settings == ("gretton", "score", 0, 0)
        self.whole_kernel = read_kernel(tokens, with_diagonal=True)

    def score_quickly(self, lib: Library, x: Array, y: Array) -> Score | None:
        """For a small batch, a grid and its reductions would cost as much as the mathematics."""
        (n, p), q = x.shape, y.shape[1]
        if not self.is_plain or p * q == 0 or n * (p + q) > _SMALL_PAIR:
            return None
        xp = lib.xp
        a, b = x - lib.constant(x)[0, :], y - lib.constant(y)[0, :]
        a, b = a - xp.mean(a, axis=0), b - xp.mean(b, axis=0)
        a, b = [z / lib.clip(xp.max(xp.abs(lib.constant(z))), least_scale(lib, z)) for z in (a, b)]
        if n * (p + q) < p * p + p * q + q * q:
            k, m = lib.product(a, a.mT), lib.product(b, b.mT)
            xy = xp.sum(k * m)
        else:
            k, m, cross = lib.product(a.mT, a), lib.product(b.mT, b), lib.product(a.mT, b)
            xy = xp.sum(cross * cross)
        squares = xp.sum(k * k) * xp.sum(m * m)
        is_zero = squares == 0
        return Score(lib.clip(xy / xp.sqrt(xp.where(is_zero, 1.0, squares)), high=1.0), is_zero)

    def estimates(self, grid: Grid) -> tuple[Array, ...]:
        if self.estimator == "song" or grid.rows.size < 4:
            return ()
        unbiased = copy.copy(self)
        unbiased.estimator, unbiased.least_rows = "song", 4
        found = [measure.hsics(grid).products.cosine(grid.lib) for measure in (self, unbiased)]
        return tuple(grid.lib.xp.where(is_zero, math.nan, value) for value, is_zero in found)

    def _size(self, given: Input) -> Array:
        if self.sizes_kernel:
            return given.get(_kernel_size, self.whole_kernel)
        return given.get(size_of, True)

    def score_grid(self, grid: Grid) -> Score:
        lib, xp = grid.lib, grid.lib.xp
        if self.batch or self.epsilon:
            found, x_log_unit, y_log_unit = self.hsics(grid)
        else:  # the divisor and the units cancel
            found = grid.get(products, self.kernel, self.estimator)
        value, is_zero = found.cosine(lib)
        undefined = either(is_zero, found.undefined)
        if self.scoring.is_sharp and not self.batch:
            cosine = exact_cosine(grid, self.kernel, self.estimator)
        else:
            cosine = Cosine(lib, value)
        if self.epsilon:
            squares = [xp.log(xp.where(is_zero, 1.0, own)) for own in (found.xx, found.yy)]
            log_lengths = (squares[0] + squares[1]) / 2 + x_log_unit + y_log_unit
            excess = xp.exp(lib.clip(math.log(self.epsilon) - log_lengths, high=40.0))
            kept = 1 / (1 + excess)
            cosine = Cosine(lib, kept * cosine.value, kept * (excess + cosine.gap))
        sizes = (
            (grid.down(self._size), grid.across(self._size)) if self.scoring.is_euclidean else ()
        )
        value = self.scoring.value(lib, cosine, *sizes)
        return Score(value, either(undefined, self.scoring.is_undefined(cosine)))


class DistanceCorrelation(Measure):
    smooth = True

    def __init__(self, tokens: Tokens) -> None:
        """It has no tokens."""

    def score_grid(self, grid: Grid) -> Score:
        value, _ = grid.get(products, (distance_kernel,), "gretton").cosine(grid.lib)
        return Score(root(grid.lib, grid.lib.clip(value, high=1.0)))
