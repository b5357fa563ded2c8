"""From the caller's arrays to the scores of a grid."""

import math
from typing import Any

from similis.tensors._algebra.guards import change_of, either
from similis.tensors._algebra.inputs import Grid, Input, without_repeats
from similis.tensors._algebra.measure import Measure, Score, joined
from similis.tensors._algebra.prep import prepared
from similis.tensors._algebra.rows import Rows
from similis.tensors._libraries.library import Array, Library
from similis.tensors._support import Plan

Named = list[tuple[str, Array]]


def score_of_pair(lib: Library, x: Array, y: Array, plan: Plan, mask: Any) -> Score:
    is_usual = mask is None and not plan.prep and lib.owns(x) and lib.owns(y)
    is_usual = is_usual and x.ndim == y.ndim == 2 and x.shape[0] == y.shape[0] > 1
    if is_usual and x.dtype == y.dtype == lib.working_type(x):
        ordered = (y, x) if plan.is_reversed else (x, y)
        with lib.full_precision():
            score = plan.measure.score_quickly(lib, *ordered)
        if score is not None:
            return score
    return Call(lib, [("x", x)], [("y", y)], mask).score(plan)


class Call:
    """Checks the arrays of one call, and shares their reductions among its measures."""

    def __init__(self, lib: Library, first: Named, second: Named, mask: Any = None) -> None:
        self.lib, self.named = lib, first + second
        if foreign := [pair for pair in self.named if not lib.owns(pair[1])]:
            ours = [pair for pair in self.named if lib.owns(pair[1])]
            raise ValueError(
                f"the inputs must be of one library and on one device, but {_spell(*ours[0])} and "
                f"{_spell(*foreign[0])}"
            )
        self.arrays, places = without_repeats([array for _, array in self.named])
        self._places = places[: len(first)], places[len(first) :]
        types = [lib.working_type(array) for array in self.arrays]
        self.dtype = lib.widest if lib.widest in types else types[0]
        self._mask, self._row_axes = None, 1
        if mask is not None:
            mask = lib.cast(lib.adopt(mask), lib.xp.bool)
            self._mask, self._row_axes = lib.xp.reshape(mask, (-1,)), mask.ndim
        for name, array in self.named:
            _check_shape(name, tuple(array.shape), None if mask is None else tuple(mask.shape))
        self._grids: dict[Any, Grid] = {}

    def _inputs(self, dtype: Any, has_gradients: bool) -> Grid:
        lib, inputs = self.lib, []
        for array in self.arrays:
            values = lib.cast(array if has_gradients else lib.constant(array), dtype)
            if values.ndim != 2 or self._row_axes != 1:
                values = lib.xp.reshape(values, (math.prod(values.shape[: self._row_axes]), -1))
            rows = Rows(lib, values.shape[0], dtype, self._mask)
            inputs.append(Input(rows.keep(values), rows))
        return Grid(*[[inputs[k] for k in side] for side in self._places])

    def _grid(self, plan: Plan) -> Grid:
        measure = plan.measure
        kind = self.lib.widest if measure.precise else self.dtype, measure.has_gradients
        if kind not in self._grids:
            self._grids[kind] = self._inputs(*kind)
        grid, key = self._grids[kind], (*kind, plan.prep, plan.is_reversed)
        if not plan.prep and not plan.is_reversed:
            return grid
        if key not in self._grids:
            grid = grid.changed(lambda given: prepared(given, plan.prep))
            self._grids[key] = Grid(grid.ys, grid.xs) if plan.is_reversed else grid
        return self._grids[key]

    def _refuse_unpaired(self, grid: Grid, plan: Plan) -> None:
        inputs = grid.ys + grid.xs if plan.is_reversed else grid.xs + grid.ys
        counts = [given.raw.rows.size for given in inputs]
        for (name, _), count in zip(self.named, counts, strict=True):
            if count != counts[0]:
                raise ValueError(
                    f"{plan.parsed.family} pairs rows, so the inputs need the same number of them, "
                    f"but {self.named[0][0]} has {counts[0]} and {name} has {count}"
                )

    def score(self, plan: Plan) -> Score:
        """Its parts broadcast to first × second, and have no axes for a single pair."""
        lib, grid = self.lib, self._grid(plan)
        with lib.full_precision():
            if _pairs_rows(grid):
                score = _score(grid, plan.measure)
            else:  # if only `prep` made the counts differ, those cells are undefined
                self._refuse_unpaired(grid, plan)
                score = joined(
                    grid, [_score(Grid([x], [y]), plan.measure) for x, y in grid.pairs()]
                )
        parts = lib.cast(score.value, self.dtype), score.undefined, score.trivial
        return Score(*[self._unreversed(part, plan) for part in parts])

    def estimates(self, plan: Plan) -> list[Array]:
        grid = self._grid(plan)
        with self.lib.full_precision():
            found = plan.measure.estimates(grid) if _pairs_rows(grid) else ()
        return [self._unreversed(part, plan) for part in found]

    def _unreversed(self, part: Any, plan: Plan) -> Any:
        if part is False or not plan.is_reversed or len(self.named) == 2:
            return part
        return self.lib.xp.broadcast_to(part, (len(self._places[1]), len(self._places[0]))).mT


def _pairs_rows(grid: Grid) -> bool:
    return all(given.rows.size == grid.rows.size for given in grid.xs + grid.ys)


def _score(grid: Grid, measure: Measure) -> Score:
    if grid.rows.size < measure.least_rows or not _pairs_rows(grid):
        nothing = grid.down(_nothing_of) + grid.across(_nothing_of)
        return Score(nothing, nothing == 0)
    score = measure.score_grid(grid)
    if grid.rows.mask is not None:
        undefined = either(score.undefined, grid.rows.fewer_than(measure.least_rows))
        score = Score(score.value, undefined, score.trivial)
    return score if measure.smooth else _guarded(grid, score)


def _nothing_of(given: Input) -> Array:
    """0, with a gradient of 0, or NaN if an entry is not finite."""
    return given.lib.xp.sum(0 * given.values)


def _fault_of(given: Input) -> Array:
    return _nothing_of(Input(given.lib.constant(given.raw.values), given.rows))


def _guarded(grid: Grid, score: Score) -> Score:
    """A decomposition or a sort could hide a NaN of the input, and second derivatives through one
    are wrong. Both become NaN: |t|^1.5 at 0 has a first derivative of 0, and no second."""
    lib, xp = grid.lib, grid.lib.xp
    faults = grid.down(lambda x: x.get(_fault_of)) + grid.across(lambda y: y.get(_fault_of))
    value = score.value + faults + xp.abs(change_of(lib, score.value)) ** 1.5
    undefined = score.undefined if score.undefined is False else score.undefined & (faults == 0)
    return Score(value, undefined, score.trivial)


def _spell(name: str, array: Any) -> str:
    kind = f"{name} is a {type(array).__module__.partition('.')[0]} {type(array).__name__}"
    return f"{kind} on {array.device}" if hasattr(array, "device") else kind


def _check_shape(name: str, shape: tuple[int, ...], mask: tuple[int, ...] | None) -> None:
    if not shape or any(size == 0 for size in shape):
        raise ValueError(f"{name} must have rows and columns, but its shape is {shape}")
    if mask is not None and (not mask or shape[: len(mask)] != mask):
        raise ValueError(
            f"the mask must have the shape of the first axes of each input, but it is {mask} and "
            f"{name} is {shape}"
        )
