"""Inputs, and grids of them, that remember their reductions for the length of a call."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self, TypeVar

from similis.tensors._algebra.guards import norm, peak
from similis.tensors._algebra.rows import Rows
from similis.tensors._libraries.library import Array

Reduction = TypeVar("Reduction")


class Remembering:
    def __init__(self, rows: Rows) -> None:
        self.rows, self.lib = rows, rows.lib
        self._reductions: dict[Any, Any] = {}

    def get(self: Self, reduce: Callable[..., Reduction], *settings: Any) -> Reduction:
        """`reduce(self, *settings)`, computed once. The settings are plain, hashable data."""
        key = (reduce, *settings)
        if key not in self._reductions:
            self._reductions[key] = reduce(self, *settings)
        found: Reduction = self._reductions[key]
        return found


class Input(Remembering):
    """Samples × features, with zeros in the rows that do not count. `raw` is it before `prep`."""

    def __init__(self, values: Array, rows: Rows, raw: "Input | None" = None) -> None:
        super().__init__(rows)
        self.values, self._raw = values, raw

    @property
    def raw(self) -> "Input":
        return self if self._raw is None else self._raw

    @property
    def width(self) -> int:
        return int(self.values.shape[1])


class Scaled(NamedTuple):
    """An input is `points` times the constant `scale`."""

    points: Array
    scale: Array


def scaled(given: Input, centred: bool) -> Scaled:
    if not centred:
        scale = peak(given.lib, given.values)
        return Scaled(given.values / scale, scale)
    points = given.rows.centre(given.values)
    scale = peak(given.lib, points)
    points /= scale
    return Scaled(points, scale)


def size_of(given: Input, centred: bool) -> Array:
    """The Frobenius norm."""
    points, scale = given.get(scaled, centred)
    return norm(given.lib, points) * scale


class Grid(Remembering):
    """Every x against every y. An input that is in it twice is one object.

    What is gathered from it broadcasts to xs × ys, and has no axis for a side of one input.
    """

    def __init__(self, xs: list[Input], ys: list[Input]) -> None:
        super().__init__(xs[0].rows)
        self.xs, self.ys = xs, ys

    def down(self, find: Callable[[Input], Any]) -> Any:
        found = [find(x) for x in self.xs]
        return (
            found[0] if len(found) == 1 or found[0] is False else self.lib.xp.stack(found)[:, None]
        )

    def across(self, find: Callable[[Input], Any]) -> Any:
        found = [find(y) for y in self.ys]
        return found[0] if len(found) == 1 or found[0] is False else self.lib.xp.stack(found)

    def cells(self, found: list[Any]) -> Any:
        """Of a value or a flag for each of `pairs`."""
        xp = self.lib.xp
        if len(found) == 1 or all(cell is False for cell in found):
            return found[0]
        no = xp.zeros((), dtype=xp.bool, device=self.lib.device)
        stack = xp.stack([no if cell is False else cell for cell in found])
        return xp.reshape(stack, (len(self.xs), len(self.ys)))

    def pairs(self) -> list[tuple[Input, Input]]:
        return [(x, y) for x in self.xs for y in self.ys]

    def distinct(self) -> tuple[list[Input], list[int], list[int]]:
        """Each input once, and the places of the xs and of the ys in that list."""
        inputs, places = without_repeats(self.xs + self.ys)
        return inputs, places[: len(self.xs)], places[len(self.xs) :]

    def changed(self, change: Callable[[Input], Input]) -> "Grid":
        inputs, xs, ys = self.distinct()
        inputs = [change(given) for given in inputs]
        return Grid([inputs[k] for k in xs], [inputs[k] for k in ys])


def without_repeats(objects: list[Any]) -> tuple[list[Any], list[int]]:
    """Each object once, and the place of every object in that list."""
    distinct: list[Any] = []
    places = []
    for given in objects:
        earlier = [k for k, other in enumerate(distinct) if other is given]
        places.append(earlier[0] if earlier else len(distinct))
        if not earlier:
            distinct.append(given)
    return distinct, places
