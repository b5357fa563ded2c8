"""The splits that `cv=` names, as masks of the rows."""

from typing import NamedTuple

from similis import _core
from similis.tensors._algebra.guards import Flag, either
from similis.tensors._algebra.rows import Rows
from similis.tensors._libraries.library import Array
from similis.tensors._tokens import Tokens


class Splitting(NamedTuple):
    """`parts` is 0 without `cv`. If there is a seed, the core draws the splits of `name`."""

    parts: int
    least_rows: int
    name: str = ""


class Split(NamedTuple):
    training: Rows
    test: Rows


def read_splitting(tokens: Tokens) -> Splitting:
    kinds = ("none", "…folds", "…splits")
    count = int(tokens.number("cv", kinds))
    least_rows = count if tokens.word("cv", kinds) == "…folds" else 2
    if not tokens.has("seed"):
        return Splitting(count, least_rows)
    for key in ("seed", "train"):  # the core reads them
        tokens.number(key)
    return Splitting(count, least_rows, tokens.name)


def splits_of(rows: Rows, splitting: Splitting) -> list[Split]:
    if splitting.parts == 0:
        return [Split(rows, rows)]
    tests = _drawn(rows, splitting) if splitting.name else _consecutive(rows, splitting.parts)
    return [Split(rows.among(~test), rows.among(test)) for test in tests]


def lack_rows(splits: list[Split]) -> Flag:
    if splits[0].training is splits[0].test:
        return False
    return either(*[s.training.fewer_than(2) | s.test.fewer_than(1) for s in splits])


def _consecutive(rows: Rows, count: int) -> list[Array]:
    """Counted on the device, since a mask decides how many rows there are."""
    lib, xp = rows.lib, rows.lib.xp
    ones = xp.ones(rows.size, dtype=xp.int32, device=lib.device)
    seen = lib.running_sums(ones if rows.mask is None else xp.astype(rows.mask, xp.int32))
    size, larger = seen[-1] // count, seen[-1] % count
    ends = [k * size + lib.clip(larger, high=k) for k in range(count + 1)]
    return [(seen > ends[k]) & (seen <= ends[k + 1]) for k in range(count)]


def _tested_rows(name: str, size: int) -> tuple[tuple[int, ...], ...]:
    return tuple(map(tuple, _core.tested_rows(name, size)))


def _drawn(rows: Rows, splitting: Splitting) -> list[Array]:
    lib, xp = rows.lib, rows.lib.xp
    if rows.mask is not None:
        raise ValueError(
            f"mask= cannot go with {splitting.name}, whose shuffle depends on how many rows count; "
            "use folds without a seed, or leave the rows out first"
        )
    positions = lib.positions(rows.size)
    tests = []
    for tested in lib.on_host(_tested_rows, splitting.name, rows.size) or ((),):
        listed = xp.asarray((*tested, rows.size), dtype=positions.dtype, device=lib.device)
        tests.append(xp.take(listed, xp.searchsorted(listed, positions)) == positions)
    return tests
