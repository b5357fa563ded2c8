"""The ranks of an RDM's entries, and the correlations of two such rankings."""

import math
from collections.abc import Callable
from typing import NamedTuple

from similis.tensors._algebra.centring import Recipe
from similis.tensors._algebra.guards import count_of, entry_at, norm, product_rounding, ratio, root
from similis.tensors._algebra.inputs import Input
from similis.tensors._algebra.rdms import table_of
from similis.tensors._libraries.library import Array, Arrays, Library


class Ranking(NamedTuple):
    """Entries that do not count come last in the order.

    Attributes:
        places: For each entry, how many are smaller.
        centred: Twice its mean rank, less the mean of those; 0 if it does not count.
        size, distinct, tied: The entries that count, their values, and their tied pairs.
    """

    places: Array
    centred: Array
    size: Array
    distinct: Array
    tied: Array


def _entries(given: Input, rdm: Recipe) -> Array:
    """Each pair once: a row with the n/2 that follow it in a circle. The rest is infinite."""
    lib, xp, n = given.lib, given.lib.xp, given.rows.size
    steps = lib.positions(n // 2) + 1

    def pick(block: Array, down: Arrays, across: Arrays) -> Array:
        rows = down[0][:, None]
        picked = xp.take_along_axis(block, (rows + steps) % n, axis=1)
        return xp.where((2 * steps == n) & (rows >= steps), math.inf, picked)

    pairs = table_of(given, rdm).pairs_only(math.inf)
    return xp.reshape(pairs.gather(pick, lib.positions(n)), (-1,))


def _runs(lib: Library, starts: Array) -> tuple[Array, Array]:
    """For each position, the first and last one of its run. `starts` leaves out position 0."""
    xp = lib.xp
    runs = lib.running_sums(xp.astype(starts, xp.int32), from_zero=True)
    return xp.searchsorted(runs, runs), xp.searchsorted(runs, runs, side="right") - 1


def _ties(lib: Library, ordered: Array, rounding: Array) -> tuple[Array, Array]:
    """Values that only rounding parts are tied, unless they merely crowd into a long chain."""
    xp = lib.xp
    gaps = ordered[1:] - ordered[:-1]
    first, last = _runs(lib, gaps > rounding[1:])
    is_narrow = xp.take(ordered, last) - xp.take(ordered, first) <= 2 * rounding
    return _runs(lib, (gaps > rounding[1:]) | ((gaps > 0) & ~is_narrow[1:]))


def ranking(given: Input, rdm: Recipe) -> Ranking:
    lib, xp = given.lib, given.lib.xp
    entries = _entries(given, rdm)
    order = xp.argsort(entries, stable=False)
    ordered = xp.take(entries, order)
    counts = xp.isfinite(ordered)
    count = count_of(lib, counts, entries)
    ordered = xp.where(counts, ordered, 0.0)
    # A distance is a difference of terms of about the typical size, which the median stands for.
    typical = entry_at(lib, ordered, xp.sum(xp.astype(counts, xp.int32)) // 2)
    rounding = product_rounding(lib, given.values) * (ordered + typical)
    first, last = _ties(lib, xp.where(counts, ordered, 2 * xp.max(ordered) + 1), rounding)
    sizes = xp.where(counts, xp.astype(last - first, entries.dtype), 0.0)
    centred = xp.where(counts, 2 * xp.astype(first, entries.dtype) + sizes + 1 - count, 0.0)
    distinct = count_of(
        lib, counts & (first == lib.positions(first.shape[0], first.dtype)), entries
    )
    back = xp.argsort(order, stable=False)
    return Ranking(xp.take(first, back), xp.take(centred, back), count, distinct, xp.sum(sizes) / 2)


def _inversions(lib: Library, values: Array, like: Array) -> Array:
    """The pairs that are out of order: at each doubling, those between the halves of a block."""
    xp, size = lib.xp, values.shape[0]
    levels = (size - 1).bit_length()
    padding = xp.full(2**levels - size, size, dtype=values.dtype, device=lib.device)
    values, total = xp.concat([values, padding]), xp.zeros_like(like)
    for half in [2**level for level in range(levels)]:
        is_left = xp.argsort(xp.reshape(values, (-1, 2 * half)), axis=1, stable=True) < half
        larger = half - lib.running_sums(xp.astype(is_left, xp.int32))
        total = total + xp.sum(xp.where(is_left, 0.0, xp.astype(larger, like.dtype)))
    return total


def _pairs(ranked: Ranking) -> Array:
    return ranked.size * (ranked.size - 1) / 2


def _balance(lib: Library, a: Ranking, b: Ranking) -> Array:
    """The concordant pairs less the discordant ones."""
    xp = lib.xp
    order = xp.argsort(b.places, stable=False)
    order = xp.take(order, xp.argsort(xp.take(a.places, order), stable=True))
    outer, inner = xp.take(a.places, order), xp.take(b.places, order)
    first, last = _runs(lib, (outer[1:] != outer[:-1]) | (inner[1:] != inner[:-1]))
    sizes = xp.astype(last - first, a.size.dtype)
    tied_in_both = xp.sum(xp.where(xp.astype(first, sizes.dtype) < a.size, sizes, 0.0)) / 2
    return _pairs(a) - a.tied - b.tied + tied_in_both - 2 * _inversions(lib, inner, a.size)


def _spearman(lib: Library, a: Ranking, b: Ranking) -> Array:
    lengths = norm(lib, a.centred) * norm(lib, b.centred)
    return ratio(lib, lib.xp.sum(a.centred * b.centred), lengths)


def _rho_a(lib: Library, a: Ranking, b: Ranking) -> Array:
    return ratio(lib, 3 * lib.xp.sum(a.centred * b.centred), a.size**3 - a.size)


def _tau_b(lib: Library, a: Ranking, b: Ranking) -> Array:
    untied = root(lib, _pairs(a) - a.tied) * root(lib, _pairs(b) - b.tied)
    return ratio(lib, _balance(lib, a, b), untied)


def _tau_c(lib: Library, a: Ranking, b: Ranking) -> Array:
    values = lib.xp.minimum(a.distinct, b.distinct)
    return ratio(lib, 2 * _balance(lib, a, b) * values, a.size**2 * (values - 1))


RANK_CORRELATIONS: dict[str, Callable[[Library, Ranking, Ranking], Array]] = {
    "spearman": _spearman,
    "rho_a": _rho_a,
    "tau_a": lambda lib, a, b: ratio(lib, _balance(lib, a, b), _pairs(a)),
    "kendall": _tau_b,
    "tau_c": _tau_c,
}
