"""From a cosine to the score, angle or distance that a name asks for."""

import math
from collections.abc import Callable

from similis.tensors._algebra.guards import Flag, change_of, epsilon, root
from similis.tensors._libraries.library import Array, Library


class Cosine:
    """A cosine s. `exact_gap` is 1 − s from a difference, which keeps a small angle's digits."""

    def __init__(self, lib: Library, value: Array, exact_gap: Array | None = None) -> None:
        self._lib, self._unclipped, self._exact_gap = lib, value, exact_gap
        self.value = lib.clip(value, -1.0, 1.0)

    @property
    def gap(self) -> Array:
        """1 − s. Within rounding of 0 it is a constant 0, of which no root is taken."""
        lib, rounding = self._lib, epsilon(self._lib, self.value)
        gap, floor = 1 - self._unclipped, 4 * rounding
        if self._exact_gap is not None:
            gap, floor = lib.constant(self._exact_gap) + change_of(lib, gap), (16 * rounding) ** 2
        return lib.xp.where(gap <= floor, 0.0, lib.clip(gap, high=2.0))


def _angle(lib: Library, s: Cosine) -> Array:
    gap = s.gap
    return 2 * lib.xp.atan2(root(lib, gap), root(lib, 2 - gap))


def _squared_distance(s: Cosine, a: Array, b: Array) -> Array:
    return (a - b) ** 2 + 2 * s.gap * a * b


def _distance(lib: Library, s: Cosine, a: Array, b: Array) -> Array:
    unit = lib.constant(lib.xp.where(a + b == 0, 1.0, a + b))
    return root(lib, _squared_distance(s, a / unit, b / unit)) * unit


def _negative_log(lib: Library, s: Cosine) -> Array:
    return 0 - lib.xp.log(lib.xp.where(s.value <= 0, 1.0, s.value))


_OF_COSINE: dict[str, Callable[[Library, Cosine], Array]] = {
    "score": lambda lib, s: s.value,
    "distance=angular": _angle,
    "distance=angular_normalized": lambda lib, s: _angle(lib, s) / (math.pi / 2),
    "distance=one_minus_score": lambda lib, s: s.gap,
    "distance=one_minus_squared_score": lambda lib, s: s.gap * (1 + s.value),
    "chord_score": lambda lib, s: 1 - root(lib, s.gap / 2),
    "score-negative_log": _negative_log,
}
_EUCLIDEAN = ("distance=euclidean", "distance=squared_euclidean")
_SHARP = ("distance=angular", "distance=angular_normalized", "chord_score", *_EUCLIDEAN)
SCORINGS = (*_OF_COSINE, *_EUCLIDEAN)


class Scoring:
    """One of `SCORINGS`.

    Attributes:
        is_euclidean: Whether it needs the sizes of the inputs.
        is_sharp: Whether it magnifies an error in a cosine near 1.
    """

    def __init__(self, phrase: str) -> None:
        self.phrase = phrase
        self.is_euclidean, self.is_sharp = phrase in _EUCLIDEAN, phrase in _SHARP

    def value(self, lib: Library, s: Cosine, a: Array = None, b: Array = None) -> Array:
        if self.phrase == "distance=euclidean":
            return _distance(lib, s, a, b)
        return _squared_distance(s, a, b) if self.is_euclidean else _OF_COSINE[self.phrase](lib, s)

    def is_undefined(self, s: Cosine) -> Flag:
        return s.value <= 0 if self.phrase == "score-negative_log" else False
