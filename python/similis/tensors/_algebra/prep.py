"""The steps of `prep=`."""

from collections.abc import Callable

from similis.tensors._algebra.guards import change_of, product_rounding, unit
from similis.tensors._algebra.inputs import Input
from similis.tensors._algebra.rows import Rows
from similis.tensors._libraries.library import Array


def _center_rows(values: Array, rows: Rows) -> Array:
    moved = values - rows.lib.constant(values[:, :1])
    return moved - rows.lib.xp.mean(moved, axis=1, keepdims=True)


def _zscore(values: Array, rows: Rows) -> Array:
    return unit(rows.lib, rows.centre(values), axis=0) * rows.count_from(1) ** 0.5


def _unit_rows(values: Array, rows: Rows) -> Array:
    """If all rows were parallel, only rounding parts them now, and measures would score that."""
    lib, xp = rows.lib, rows.lib.xp
    units = unit(lib, values, axis=1)
    apart = rows.keep(lib.constant(units) - rows.first(units))
    rounding = product_rounding(lib, units) * xp.max(xp.abs(lib.constant(units)))
    levelled = rows.keep(rows.first(units) + change_of(lib, units))
    return xp.where(xp.max(xp.abs(apart)) <= rounding, levelled, units)


STEPS: dict[str, Callable[[Array, Rows], Array]] = {
    "center": lambda values, rows: rows.centre(values),
    "center_rows": _center_rows,
    "zscore": _zscore,
    "unit_rows": _unit_rows,
    "unit_columns": lambda values, rows: unit(rows.lib, values, axis=0),
    "unit_norm": lambda values, rows: unit(rows.lib, values),
    "transpose": lambda values, rows: values.mT,
}


def prepared(given: Input, steps: tuple[str, ...]) -> Input:
    for step in steps:
        given = given.get(_after, step)
    return given


def _after(given: Input, step: str) -> Input:
    rows = given.rows
    values = STEPS[step](given.values, rows)
    if step == "transpose":
        if rows.mask is not None:
            raise ValueError("mask= leaves out rows, so it cannot go with prep=transpose")
        rows = Rows(given.lib, values.shape[0], values.dtype)
    return Input(values, rows, given.raw)
