"""Procrustes and the shape metrics."""

from typing import Any, NamedTuple

from similis.tensors._algebra.guards import change_of, either, norm, ratio, root, unit
from similis.tensors._algebra.inputs import Input, scaled, size_of
from similis.tensors._algebra.measure import Measure, Score
from similis.tensors._algebra.scoring import SCORINGS, Cosine, Scoring
from similis.tensors._algebra.spectrum import (
    CORE_EPSILON,
    Spectrum,
    narrowed,
    nuclear_norm,
    rotation_of,
    singular_pairs,
)
from similis.tensors._algebra.splits import Split, Splitting, lack_rows, read_splitting, splits_of
from similis.tensors._algebra.subspace import (
    Subspace,
    Truncation,
    read_truncation,
    rounding_floor,
    subspace,
)
from similis.tensors._libraries.library import Array, Library
from similis.tensors._tokens import Tokens


class _Settings(NamedTuple):
    alpha: float
    by_covariance: bool
    centred: bool
    truncation: Truncation
    splitting: Splitting

    def lift(self, rows: Any) -> Any:
        """(1 − α)c, which whitening adds to each singular value."""
        return (1 - self.alpha) * (rows**0.5 if self.by_covariance else 1.0)


class _Shape(NamedTuple):
    """`points` has the norm `length`, and the whitened input is `unit` times as large."""

    points: Array
    length: Array
    unit: Array


def _plain_shape(given: Input, centred: bool) -> _Shape:
    lib, points = given.lib, given.get(narrowed, centred)
    half = lib.xp.sum(points * lib.constant(points))  # one pass over the input for its gradient
    length = root(lib, half + change_of(lib, half))
    return _Shape(points, length, given.get(scaled, centred).scale)


def _whitened(given: Input, space: Subspace, settings: _Settings) -> _Shape:
    own, lift = settings.alpha * space.scale, settings.lift(given.rows.count_from(1))
    points = space.reduced() * (own / (own + lift)) + space.whitened() * (lift / (own + lift))
    return _Shape(points, norm(given.lib, points), own + lift)


def _folds(given: Input, space: Subspace, settings: _Settings) -> list[tuple[Array, Array]]:
    """The training rows and the test rows of each fold, both whitened by the training rows."""
    lib, reduced = given.lib, space.reduced()

    def fold(split: Split) -> tuple[Array, Array]:
        points = split.training.deviations(reduced) if settings.centred else reduced
        floor = rounding_floor(given, split.training.count) / space.scale + space.spectrum.floor
        spectrum = Spectrum(lib, split.training.keep(points), floor)
        own, lift = settings.alpha * space.scale, settings.lift(split.training.count_from(1))
        whitener = spectrum.inverse_root(spectrum.is_real) * (lift / (own + lift))
        test = lib.product(split.test.keep(points), spectrum.axes)
        training, test = [
            unit(lib, side * (own / (own + lift)) + lib.product(side, whitener))
            for side in (spectrum.coordinates, test)
        ]
        return training, test

    return [fold(split) for split in splits_of(given.rows, settings.splitting)]


def _reduce(given: Input, space: Subspace, settings: _Settings) -> Any:
    return (_folds if settings.splitting.parts else _whitened)(given, space, settings)


def _reduce_uncut(given: Input, settings: _Settings) -> Any:
    return _reduce(given, given.get(subspace, settings.truncation, settings.centred), settings)


def _aligned(lib: Library, a: _Shape, b: _Shape, is_sharp: bool) -> Cosine:
    if a.points.shape[1] > b.points.shape[1]:
        a, b = b, a
    cross, factor = lib.product(a.points.mT, b.points), ratio(lib, 1.0, a.length * b.length)
    if not is_sharp:
        return Cosine(lib, nuclear_norm(lib, cross) * factor)
    # The narrower shape is turned into the wider one's coordinates, which keeps its length.
    left, values, right = singular_pairs(lib, cross)
    turned = lib.product(lib.constant(a.points), lib.product(left, right.mT))
    apart = turned * ratio(lib, 1.0, a.length) - b.points * ratio(lib, 1.0, b.length)
    gap = lib.xp.where(factor == 0, 1.0, lib.xp.sum(apart * apart) / 2)
    return Cosine(lib, lib.xp.sum(values) * factor, gap)


class ShapeMetric(Measure):
    def __init__(self, tokens: Tokens) -> None:
        self.settings = _Settings(
            tokens.number("alpha") if tokens.has("alpha") else 1.0,
            tokens.word("whiten", ("gram", "covariance")) == "covariance",
            not tokens.has("uncentered"),
            read_truncation(tokens),
            read_splitting(tokens),
        )
        self.widths = tokens.word("widths", ("pad", "first", "min"))
        self.size = tokens.word("size", ("kept", "raw", "whitened", "padded"))
        self.scoring = Scoring(tokens.word("scoring", SCORINGS))
        self.splits_rows = self.settings.splitting.parts > 0
        is_reduced = bool(self.settings.truncation.rule)
        self.decomposes = self.settings.alpha < 1 or is_reduced or self.splits_rows
        self.precise = self.decomposes or self.widths != "pad"
        self.least_rows = self.settings.splitting.least_rows if self.splits_rows else 1

    def _cuts(self, x: Input, y: Input) -> bool:
        """Whether `widths` takes components from an input that is not reduced."""
        width = {"pad": x.rows.size, "first": x.width, "min": min(x.width, y.width)}[self.widths]
        return min(max(x.width, y.width), x.rows.size) > width

    def score_pair(self, x: Input, y: Input) -> Score:
        if self.decomposes or self._cuts(x, y):
            return self._score_subspaces(x, y)
        shapes = [given.get(_plain_shape, self.settings.centred) for given in (x, y)]
        return self._finish(x, y, shapes, [shape.length * shape.unit for shape in shapes])

    def _finish(self, x: Input, y: Input, shapes: list[_Shape], sizes: list[Array]) -> Score:
        lib, scoring = x.lib, self.scoring
        if self.size == "raw":
            sizes = [
                lib.xp.where(size == 0, 0.0, given.raw.get(size_of, True))
                for given, size in zip((x, y), sizes, strict=True)
            ]
        cosine = _aligned(lib, shapes[0], shapes[1], scoring.is_sharp)
        is_zero = False if scoring.is_euclidean else shapes[0].length * shapes[1].length == 0
        return Score(
            scoring.value(lib, cosine, *sizes), either(is_zero, scoring.is_undefined(cosine))
        )

    def _score_subspaces(self, x: Input, y: Input) -> Score:
        xp, settings = x.lib.xp, self.settings
        spaces = [given.get(subspace, settings.truncation, settings.centred) for given in (x, y)]
        zero = xp.zeros_like(spaces[0].scale)
        width, other = zero + spaces[0].width, zero + spaces[1].width
        if self.widths == "pad":
            width = xp.maximum(width, other)
            reduced = [given.get(_reduce_uncut, settings) for given in (x, y)]
        else:
            if self.widths == "min":
                width = xp.minimum(xp.minimum(width, other), zero + x.rows.count)
            spaces = [space.cut_to(width) for space in spaces]
            reduced = [_reduce(x, spaces[0], settings), _reduce(y, spaces[1], settings)]
        if self.splits_rows:
            return self._held_out(x, reduced[0], reduced[1], width)
        sizes = []
        if self.scoring.is_euclidean:
            sizes = [self._size(x, spaces[k], reduced[k], width) for k in range(2)]
        value, undefined, _ = self._finish(x, y, reduced, sizes)
        full_rank = x.rows.count - (1 if settings.centred else 0)
        is_trivial = (spaces[0].rank() == full_rank) & (spaces[1].rank() == full_rank)
        return Score(value, undefined, is_trivial if settings.alpha == 0 else False)

    def _size(self, x: Input, space: Subspace, shape: _Shape, width: Array) -> Array:
        if self.size == "whitened":
            return shape.length * shape.unit
        if self.size != "padded":
            return space.size()
        lift = self.settings.lift(x.rows.count_from(1)) / shape.unit
        padded = root(x.lib, shape.length**2 + (width - space.rank()) * lift**2)
        return space.size() * ratio(x.lib, shape.length, padded)

    def _held_out(
        self,
        x: Input,
        first: list[tuple[Array, Array]],
        second: list[tuple[Array, Array]],
        width: Array,
    ) -> Score:
        lib, xp = x.lib, x.lib.xp
        values, flags = [], [lack_rows(splits_of(x.rows, self.settings.splitting))]
        for (a, a_test), (b, b_test) in zip(first, second, strict=True):
            rotation = rotation_of(lib, lib.product(a.mT, b), width * CORE_EPSILON)
            cosine = Cosine(lib, xp.sum(lib.product(a_test, rotation) * b_test))
            values.append(self.scoring.value(lib, cosine))
            flags += [xp.all(a_test == 0) | xp.all(b_test == 0), self.scoring.is_undefined(cosine)]
        return Score(xp.mean(xp.stack(values)), either(*flags))
