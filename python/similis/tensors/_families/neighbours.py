"""Mutual nearest neighbours, their Jaccard index, and CKNNA."""

import math
from typing import NamedTuple

from similis.tensors._algebra.guards import (
    Flag,
    either,
    epsilon,
    finite,
    product_rounding,
    ratio,
    root,
)
from similis.tensors._algebra.inputs import Input, scaled
from similis.tensors._algebra.measure import Measure, Score
from similis.tensors._algebra.prep import prepared
from similis.tensors._algebra.rdms import cosine_rdm
from similis.tensors._algebra.tables import distances_of, inner_products
from similis.tensors._libraries.library import Array, Arrays
from similis.tensors._tokens import Tokens


class _Neighbours(NamedTuple):
    """For each row the k nearest, in no order, and how near they are."""

    lists: Array
    nearness: Array
    undefined: Flag


def _search(given: Input, kind: str, k: int) -> _Neighbours:
    lib, xp, rows = given.lib, given.lib.xp, given.rows
    undefined = False
    if kind == "cosine":
        undefined = given.get(cosine_rdm, ("unit_rows",)).undefined
        given = prepared(given, ("unit_rows",))
    points = given.get(scaled, kind != "inner_product").points
    if kind == "inner_product":
        table = inner_products(rows, points)
    else:
        table = given.get(distances_of).then(lambda block, down, across: -block)
    rounding = product_rounding(lib, points)

    def choose(block: Array, down: Arrays, across: Arrays) -> Array:
        """Of the rows that tie with the k-th, the first ones win."""
        last = lib.largest(block, k)[0][:, k - 1 :]
        last = xp.where(xp.isfinite(last), last, 0.0)  # with too few rows that count
        slack = rounding * (xp.abs(last) + down[0][:, None])
        tied = xp.where(block >= last - slack, -across[1][None, :], -math.inf)
        chosen = lib.largest(xp.where(block > last + slack, 1.0, tied), k)[1]
        nearness = xp.take_along_axis(block, chosen, axis=1)
        return xp.stack([xp.astype(chosen, block.dtype), finite(lib, nearness)], axis=2)

    extras = xp.sum(points * points, axis=1), lib.positions(rows.size, rows.dtype)
    found = table.pairs_only(-math.inf).gather(choose, *extras)
    are_equal = xp.all(given.get(scaled, True).points == 0)
    return _Neighbours(
        xp.astype(found[..., 0], xp.int32), found[..., 1], either(undefined, are_equal)
    )


def _matched(given: Input, a: Array, b: Array, weights: Array) -> Array:
    """For each entry of the lists a, the weight that it has in the same row of b, or else 0."""
    lib, xp = given.lib, given.lib.xp

    def match(strip: Arrays, whole: Arrays) -> Array:
        is_same = strip[0][:, :, None] == strip[1][:, None, :]
        return xp.sum(xp.where(is_same, strip[2][:, None, :], 0.0), axis=2)

    return given.rows.keep(lib.map_strips(match, (a, b, weights), a.shape[1] ** 2))


class _NeighbourMeasure(Measure):
    has_gradients = False
    precise = True

    def __init__(self, tokens: Tokens) -> None:
        self.k = int(tokens.number("topk"))
        kinds = ("inner_product", "cosine", "euclidean")
        self.kind = tokens.word("neighbors", kinds) or "inner_product"
        self.least_rows = self.k + 1


class SharedNeighbours(_NeighbourMeasure):
    def __init__(self, tokens: Tokens) -> None:
        super().__init__(tokens)
        self.is_jaccard = tokens.family == "jaccard_similarity"

    def score_pair(self, x: Input, y: Input) -> Score:
        xp = x.lib.xp
        a, b = x.get(_search, self.kind, self.k), y.get(_search, self.kind, self.k)
        shared = xp.sum(_matched(x, a.lists, b.lists, xp.ones_like(b.nearness)), axis=1)
        terms = shared / (2 * self.k - shared if self.is_jaccard else self.k)
        return Score(x.rows.mean(terms), either(a.undefined, b.undefined))


def _masked_hsic(given: Input, a: _Neighbours, b: _Neighbours) -> Array:
    """Song's HSIC on the pairs that are neighbours in both, or 0 if it is lost in rounding."""
    lib, xp, k = given.lib, given.lib.xp, a.lists.shape[1]
    is_shared = _matched(given, a.lists, b.lists, xp.ones_like(b.nearness)) > 0
    p, r = xp.where(is_shared, a.nearness, 0.0), _matched(given, a.lists, b.lists, b.nearness)

    def lead_back(strip: Arrays, whole: Arrays) -> Array:
        theirs = xp.reshape(xp.take(whole[1], xp.reshape(strip[0], (-1,)), axis=0), (-1, k, k))
        return xp.any(theirs == strip[2][:, None, None], axis=2)

    lists = a.lists, xp.where(is_shared, a.lists, -1), lib.positions(given.rows.size, xp.int32)
    trace = xp.sum(xp.where(lib.map_strips(lead_back, lists, k * k), p * r, 0.0))
    n = given.rows.count_from(4)
    totals = xp.sum(p) * xp.sum(r) / ((n - 1) * (n - 2))
    partners = xp.take(xp.sum(r, axis=1), xp.reshape(a.lists, (-1,)))
    margins = 2 * xp.sum(xp.reshape(p, (-1,)) * partners) / (n - 2)
    value, size = trace + totals - margins, xp.abs(trace) + xp.abs(totals) + xp.abs(margins)
    return xp.where(xp.abs(value) <= max(1e-13, 4 * epsilon(lib, size)) * size, 0.0, value)


def _own_hsic(given: Input, k: int) -> Array:
    found = given.get(_search, "inner_product", k)
    return _masked_hsic(given, found, found)


class Cknna(_NeighbourMeasure):
    def __init__(self, tokens: Tokens) -> None:
        super().__init__(tokens)
        self.least_rows = max(4, self.least_rows)

    def score_pair(self, x: Input, y: Input) -> Score:
        a, b = x.get(_search, self.kind, self.k), y.get(_search, self.kind, self.k)
        lengths = root(x.lib, x.get(_own_hsic, self.k)) * root(x.lib, y.get(_own_hsic, self.k))
        value = ratio(x.lib, _masked_hsic(x, a, b), lengths)
        return Score(value, either(lengths == 0, a.undefined, b.undefined))
