"""Puts the rows of several inputs into one order, and drops what is missing on request."""

import dataclasses
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from similis.inputs.arrays import decoded
from similis.inputs.input import Input
from similis.inputs.labels import Labellings
from similis.inputs.matching import Pairing, Terms, pair, say_pairings
from similis.inputs.pieces import MemoryShare, tiles
from similis.results.phrases import option, quote_some
from similis.results.warnings import InputWarning, SkippedWarning, warn

DropMissing = Literal["samples", "features"] | None

ROWS = Terms(
    "rows",
    f"{option('drop_missing', 'samples')} keeps those that all have",
    f"to pair rows by position, pass plain arrays or load with {option('labels', False)}",
)


def _says_much(given: Input) -> bool:
    return given.samples is not None and given.labellings[0].counts_from is None


def _pairings(inputs: Sequence[Input], may_drop: bool) -> tuple[Input, list[Pairing]]:
    """The input whose labels say most, and how each of the inputs pairs with it."""
    anchor = min(inputs, key=lambda k: (not _says_much(k), k.samples is None, not k.labellings))
    found: dict[Labellings, Pairing] = {}  # the arrays of a file share their labels
    for given in inputs:
        if given.labellings not in found:
            found[given.labellings] = pair(anchor.side, given.side, ROWS, may_drop)
    say_pairings(found.values())
    return anchor, [found[given.labellings] for given in inputs]


def _no_labels(bare: Input) -> ValueError:
    has = "has other labels" if _says_much(bare) else "has none"
    return ValueError(
        f"the labels of the samples differ between inputs, but {bare} {has}; {ROWS.to_ignore}"
    )


def match_rows(inputs: list[Input], may_drop: bool) -> list[Input]:
    """Every input takes the order of the first."""
    if sum(bool(given.labellings) for given in inputs) < 2:
        return inputs
    anchor, pairings = _pairings(inputs, may_drop)
    unmatched = [k for k, p in zip(inputs, pairings, strict=True) if p.positions is None]
    if all(p.keeps(k.shape[0]) for k, p in zip(inputs, pairings, strict=True)):
        # Those with labels of another kind pair by position, so they must agree among themselves.
        others = [given for given in unmatched if _says_much(given)]
        if not all(given.is_whole for given in match_rows(others, may_drop)):
            raise _no_labels(anchor)
        return inputs
    if unmatched:
        raise _no_labels(unmatched[0])
    positions = [p.positions for p in pairings if p.positions is not None]
    shared = np.flatnonzero(np.all([places >= 0 for places in positions], axis=0))
    if not len(shared):
        raise ValueError(f"rows are matched by label, but none is in all inputs; {ROWS.to_ignore}")
    shared = shared[np.argsort(positions[0][shared])]
    if dropped := {label: None for pairing in pairings for label in pairing.unshared}:
        warn(f"dropping the samples that some inputs lack: {quote_some(dropped)}", SkippedWarning)
    return [k.keeping(places[shared]) for k, places in zip(inputs, positions, strict=True)]


def with_features(given: Input, names: list[str] | None, owner: str) -> Input:
    """With its columns in the order of `names`, if it has those very names in another order."""
    own = given.features
    if names is None or own is None or own == names or sorted(own) != sorted(set(names)):
        return given
    warn(f"columns are matched by name: {given} has another order than {owner}", InputWarning)
    places = {name: k for k, name in enumerate(own)}
    return dataclasses.replace(given, columns=np.array([places[name] for name in names]))


def has_nan(given: Input, axis: int, memory_limit: int) -> NDArray[np.bool_]:
    """For each row, or for each column."""
    share = MemoryShare.under(memory_limit)
    matrix = given.read(share)
    found = np.zeros(matrix.shape[axis], bool)
    for tile in tiles(matrix.shape, share.piece):
        found[tile[axis]] |= np.isnan(decoded(matrix[tile])).any(1 - axis)
    if found.any() and given.source.kind != "features":
        raise ValueError(f"{given} is precomputed and holds NaN, which cannot be dropped from it")
    return found


def _drop_samples(inputs: list[Input], memory_limit: int) -> list[Input]:
    gaps = [has_nan(given, 0, memory_limit) for given in inputs]
    if len({len(gap) for gap in gaps}) > 1:
        raise ValueError(
            "to drop samples, every input needs the same number of rows, but they have "
            + " and ".join(map(str, sorted({len(gap) for gap in gaps})))
        )
    kept = np.flatnonzero(~np.any(gaps, axis=0))
    if dropped := len(gaps[0]) - len(kept):
        warn(f"dropping {dropped} of {len(gaps[0])} samples, which hold NaN", SkippedWarning)
    return [given.keeping(kept) for given in inputs]


def _drop_features(given: Input, memory_limit: int) -> Input:
    if not (gaps := has_nan(given, 1, memory_limit)).any():
        return given
    warn(
        f"dropping {gaps.sum()} of the {len(gaps)} features of {given}, which hold NaN",
        SkippedWarning,
    )
    kept = np.flatnonzero(~gaps)
    return dataclasses.replace(
        given, columns=kept if given.columns is None else given.columns[kept]
    )


def check_drop_missing(drop_missing: DropMissing) -> None:
    if drop_missing not in ("samples", "features", None):
        raise ValueError(
            f"drop_missing must be 'samples', 'features' or None, not {drop_missing!r}"
        )


def align(
    inputs: Sequence[Input],
    *,
    by_label: bool = True,
    by_feature: bool = False,
    drop_missing: DropMissing = None,
    memory_limit: int = 0,
) -> list[Input]:
    """`by_label` is for measures that pair rows, `by_feature` for those that pair columns."""
    check_drop_missing(drop_missing)
    distinct = list({given.identity: given for given in inputs}.values())
    if by_label:
        distinct = match_rows(distinct, drop_missing == "samples")
    if by_feature and (first := next((given for given in distinct if given.features), None)):
        distinct = [with_features(given, first.features, str(first)) for given in distinct]
    if drop_missing == "samples":
        distinct = _drop_samples(distinct, memory_limit)
    if drop_missing == "features":
        distinct = [_drop_features(given, memory_limit) for given in distinct]
    changed = {given.identity: given for given in distinct}
    return [
        given
        if changed[given.identity] is given
        else dataclasses.replace(changed[given.identity], name=given.name)
        for given in inputs
    ]
