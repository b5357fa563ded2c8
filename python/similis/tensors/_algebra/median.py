"""The median of the squared distances between rows, without storing or sorting them.

Counting passes find the two middle entries, a digit of their keys at a time. Which pairs of rows
lie there is held constant, and those share the gradient.
"""

from similis.tensors._algebra.guards import count_of, entry_at, epsilon, ratio
from similis.tensors._algebra.inputs import Input, scaled
from similis.tensors._algebra.tables import Table, distances_of
from similis.tensors._libraries.library import Array, Arrays

_BINS = 4096
_LOG_RANGE = 64
_LEFT_OUT = 2.0


def median_squared_distance(given: Input, nonzero: bool) -> Array:
    """Over all n² entries of `distances_of`, or over the positive ones."""
    lib, xp = given.lib, given.lib.xp
    points = given.get(scaled, True).points
    held = lib.constant(points)
    top = lib.clip(8 * xp.max(xp.sum(held * held, axis=1)), 1.0)  # twice the triangle inequality
    keys = _keys(given, top, nonzero)

    def count(block: Array, down: Arrays, across: Arrays) -> Array:
        """The first bin gets all that lies below the digits so far, and the last all above."""
        bins = lib.clip(xp.floor(block * down[0]) - down[1] + 1, 0.0, _BINS + 1.0)
        return lib.histogram(bins, _BINS + 2)[None, :]

    found = xp.zeros((), dtype=points.dtype, device=lib.device)
    digits = 2 if points.dtype == xp.float32 else 4  # as many as the type holds exactly
    for digit in range(digits):
        factor = xp.full_like(found, float(_BINS ** (digit + 1)))
        up_to = lib.running_sums(xp.sum(keys.gather(count, factor, found * _BINS), axis=0))
        if digit == 0:
            total = up_to[_BINS]
        chosen = count_of(lib, up_to[1:_BINS] < xp.floor((total + 1) / 2), found)
        found = found * _BINS + chosen
    lower, next_up = _keys_around(keys, (found + 1) / float(_BINS**digits))
    holds_both = xp.floor(total / 2) < entry_at(lib, up_to, xp.astype(chosen + 1, xp.int32))
    middle = [
        top * xp.exp(_LOG_RANGE * (k - 1)) for k in (lower, xp.where(holds_both, lower, next_up))
    ]
    return xp.mean(_entries_at(given.get(distances_of).pairs_only(), middle))


def _keys(given: Input, top: Array, nonzero: bool) -> Table:
    """Numbers below 1 in the order of the distances, evenly spread by a logarithm. Zero stays 0."""
    lib, xp = given.lib, given.lib.xp

    def key(block: Array, down: Arrays, across: Arrays) -> Array:
        is_positive = block > 0
        logarithm = xp.log(xp.where(is_positive, block, 1.0) / down[0]) / _LOG_RANGE
        spread = lib.clip(1 + logarithm, 1 / _BINS)
        keys = xp.where(is_positive, spread, _LEFT_OUT if nonzero else 0.0)
        counts = (down[1] >= 0)[:, None] & (across[1] >= 0)[None, :]
        return xp.where(counts & (keys >= 0), keys, _LEFT_OUT)  # a NaN has no bin

    return given.get(distances_of).constant().then(key, top, given.rows.labels())


def _keys_around(keys: Table, bound: Array) -> tuple[Array, Array]:
    """The last key below the bound, and the next."""
    xp = keys.rows.lib.xp

    def nearest(block: Array, down: Arrays, across: Arrays) -> Array:
        is_below = block < down[0]
        below, above = xp.where(is_below, block, 0.0), xp.where(is_below, _LEFT_OUT, block)
        return xp.stack([xp.max(below), xp.min(above)])[None, :]

    strips = keys.gather(nearest, bound)
    return xp.max(strips[:, 0]), xp.min(strips[:, 1])


def _entries_at(distances: Table, values: list[Array]) -> Array:
    """For each value, the mean of the entries within a key's rounding of it, or else 0."""
    lib, xp = distances.rows.lib, distances.rows.lib.xp
    rounding = 2 * _LOG_RANGE * epsilon(lib, values[0])

    def near(block: Array, down: Arrays, across: Arrays) -> Array:
        found = []
        for value in down:
            is_near = xp.abs(lib.constant(block) - value) <= rounding * value
            found += [xp.sum(xp.where(is_near, block, 0.0)), count_of(lib, is_near, block)]
        return xp.stack(found)[None, :]

    sums = xp.sum(distances.gather(near, *values), axis=0)
    return ratio(lib, sums[0::2], sums[1::2])
