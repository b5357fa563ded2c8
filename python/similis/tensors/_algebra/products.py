"""The products of centred kernels or RDMs for a whole grid, by the route that suits its shapes."""

from typing import NamedTuple

from similis.tensors._algebra.centring import Bilinear, Recipe, centred, log_unit, squared_lengths
from similis.tensors._algebra.guards import Flag, either, epsilon, ratio, root
from similis.tensors._algebra.inputs import Grid, Input
from similis.tensors._algebra.rows import Rows
from similis.tensors._algebra.scoring import Cosine
from similis.tensors._algebra.tables import Table, inner_products, sum_over_strips
from similis.tensors._libraries.library import Array, Arrays, Library


class Products(NamedTuple):
    """⟨A, B⟩, ⟨A, A⟩ and ⟨B, B⟩, with A and B in the units of `log_units`."""

    xy: Array
    xx: Array
    yy: Array
    undefined: Flag

    def cosine(self, lib: Library) -> tuple[Array, Flag]:
        """It is 0 where a matrix is 0, which the flag tells."""
        xp = lib.xp
        is_zero = xp.minimum(self.xx, self.yy) == 0
        filler = xp.astype(is_zero, self.xy.dtype)
        return self.xy / (xp.sqrt(self.xx + filler) * xp.sqrt(self.yy + filler)), is_zero


def log_units(grid: Grid, recipe: Recipe) -> tuple[Array, Array]:
    return grid.down(lambda x: log_unit(x, recipe)), grid.across(lambda y: log_unit(y, recipe))


def _is_plain(given: Input, recipe: Recipe, centring: str) -> bool:
    """Whether the centred matrix is just XXᵀ."""
    return centring == "gretton" and isinstance(given.get(*recipe), Bilinear)


def _by_features(grid: Grid, recipe: Recipe) -> bool:
    if not isinstance(grid.xs[0].get(*recipe), Bilinear):
        return False
    widths = [given.width for given in grid.distinct()[0]]
    across = sum(x.width for x in grid.xs) * sum(y.width for y in grid.ys)
    by_samples = grid.rows.size * (sum(widths) + len(grid.xs) * len(grid.ys))
    return across + sum(width * width for width in widths) < by_samples


def _may_cancel(grid: Grid, recipe: Recipe, centring: str) -> bool:
    """Whether float32 would take a diagonal from ‖XᵀY‖². One long row can be most of both."""
    is_kernel = not grid.xs[0].get(*recipe).holds_distances
    return is_kernel and centring != "gretton" and grid.rows.dtype != grid.lib.widest


def _widened(given: Input, recipe: Recipe) -> Input:
    lib, rows = given.lib, given.rows
    points = lib.cast(given.get(*recipe).points, lib.widest)
    return Input(points, Rows(lib, rows.size, lib.widest, rows.mask))


def products(grid: Grid, recipe: Recipe, centring: str) -> Products:
    lib, xp = grid.lib, grid.lib.xp
    route = _from_features if _by_features(grid, recipe) else _from_samples
    if route is _from_features and _may_cancel(grid, recipe, centring):
        widened = grid.changed(lambda given: given.get(_widened, recipe))
        *sums, undefined = products(widened, recipe, centring)
        xy, xx, yy = [lib.cast(part, grid.rows.dtype) for part in sums]
        return Products(xy, xx, yy, undefined)
    xy, xx, yy = route(grid, recipe, centring)
    if not _is_plain(grid.xs[0], recipe, centring):

        def noise(given: Input) -> Array:
            floor = given.get(centred, recipe, centring).noise
            if route is _from_samples:
                return floor
            cancelled = given.get(_own_features, recipe)
            return floor + 16 * epsilon(lib, floor) * lib.constant(cancelled)

        x_is_zero, y_is_zero = xx <= grid.down(noise), yy <= grid.across(noise)
        xx, yy = xp.where(x_is_zero, 0.0, xx), xp.where(y_is_zero, 0.0, yy)
        xy = xp.where(x_is_zero | y_is_zero, 0.0, xy)
    flags = [side(lambda given: given.get(*recipe).undefined) for side in (grid.down, grid.across)]
    return Products(xy, xx, yy, either(*flags))


def _own_features(given: Input, recipe: Recipe) -> Array:
    covariance = given.lib.gram(given.get(*recipe).points.mT)
    return given.lib.xp.sum(covariance * covariance)


def _cross_features(grid: Grid, recipe: Recipe) -> list[Array]:
    found: dict[tuple[int, int], Array] = {}
    inputs, xs, ys = grid.distinct()
    pairs = [(min(i, j), max(i, j)) for i in xs for j in ys]
    for i, j in pairs:
        if i == j:
            found[i, j] = inputs[i].get(_own_features, recipe)
        elif (i, j) not in found:
            cross = grid.lib.product(
                inputs[i].get(*recipe).points.mT, inputs[j].get(*recipe).points
            )
            found[i, j] = grid.lib.xp.sum(cross * cross)
    return [found[pair] for pair in pairs]


def _from_features(grid: Grid, recipe: Recipe, centring: str) -> Arrays:
    """From ‖XᵀY‖², so that nothing is n × n."""
    xp = grid.lib.xp

    def corrected(plain: Array, x: Input, y: Input) -> Array:
        if _is_plain(x, recipe, centring):
            return plain
        a, b = x.get(centred, recipe, centring), y.get(centred, recipe, centring)
        shifts = grid.rows.count * xp.sum(a.shifts * b.shifts) + xp.sum(a.shifts) * xp.sum(b.shifts)
        a_own = x.get(squared_lengths, recipe) - 2 * a.shifts
        b_own = y.get(squared_lengths, recipe) - 2 * b.shifts
        diagonal = -a_own * b_own if a.diagonal is None else a.diagonal * b.diagonal - a_own * b_own
        return plain + 2 * shifts + xp.sum(diagonal)

    def own(given: Input) -> Array:
        return corrected(given.get(_own_features, recipe), given, given)

    crossed = zip(grid.get(_cross_features, recipe), grid.pairs(), strict=True)
    cells = grid.cells([corrected(plain, x, y) for plain, (x, y) in crossed])
    return cells, grid.down(own), grid.across(own)


def _gram(given: Input, recipe: Recipe) -> Table:
    return inner_products(given.rows, given.get(*recipe).points)


def _centred_table(given: Input, recipe: Recipe, centring: str) -> Table:
    """Centred entry by entry, so that nothing cancels in the sums."""
    matrix, rows, xp = given.get(*recipe), given.rows, given.lib.xp
    table = given.get(_gram, recipe) if isinstance(matrix, Bilinear) else matrix.pairs
    if _is_plain(given, recipe, centring):
        return table
    shifts, diagonal, _ = given.get(centred, recipe, centring)

    def centre(block: Array, down: Arrays, across: Arrays) -> Array:
        moved = block - down[1][:, None] - across[1][None, :]
        own = 0.0
        if down[2:]:
            own = xp.where(down[0][:, None] == across[0][None, :], down[2][:, None], 0.0)
        return xp.where(rows.are_pairs(down[0], across[0]), moved, own)

    return table.then(centre, rows.labels(), shifts, *([] if diagonal is None else [diagonal]))


def _from_samples(grid: Grid, recipe: Recipe, centring: str) -> Arrays:
    """From one pass over the strips of all the n × n matrices."""
    lib, xp = grid.lib, grid.lib.xp
    inputs, xs, ys = grid.distinct()
    tables = [given.get(_centred_table, recipe, centring) for given in inputs]

    def multiply(blocks: list[Array], extras: Arrays) -> Arrays:
        owns = [xp.sum(block * block) for block in blocks]
        if len(xs) == len(ys) == 1:
            return xp.sum(blocks[xs[0]] * blocks[ys[0]]), owns[xs[0]], owns[ys[0]]
        down, across = [xp.stack([xp.reshape(blocks[k], (-1,)) for k in side]) for side in (xs, ys)]
        xx, yy = [xp.stack([owns[k] for k in side]) for side in (xs, ys)]
        return lib.product(down, across.mT), xx[:, None], yy

    shapes = [(len(xs), len(ys)), (len(xs), 1), (len(ys),)]
    return sum_over_strips(tables, multiply, shapes if len(xs) * len(ys) > 1 else [(), (), ()])


def _direct_gaps(grid: Grid, recipe: Recipe, centring: str) -> Array:
    """1 − cosine, as half the squared distance between the two matrices at length 1."""
    lib, xp = grid.lib, grid.lib.xp
    inputs, xs, ys = grid.distinct()
    found = grid.get(products, recipe, centring)
    shape = tuple(found.xy.shape)
    squares = xp.concat([xp.reshape(found.xx, (-1,)), xp.reshape(found.yy, (-1,))])

    def subtract(blocks: list[Array], extras: Arrays) -> Arrays:
        units = [blocks[k] * extras[0][place] for place, k in enumerate(xs + ys)]
        gaps = [xp.sum((a - b) ** 2) / 2 for a in units[: len(xs)] for b in units[len(xs) :]]
        return (xp.reshape(xp.stack(gaps), shape),)

    tables = [given.get(_centred_table, recipe, centring).constant() for given in inputs]
    factors = ratio(lib, 1.0, root(lib, lib.constant(squares)))
    return sum_over_strips(tables, subtract, [shape], factors)[0]


def exact_cosine(grid: Grid, recipe: Recipe, centring: str) -> Cosine:
    """For small angles. The route by features has no differences to take, and needs float64."""
    value, is_zero = grid.get(products, recipe, centring).cosine(grid.lib)
    if _by_features(grid, recipe):
        return Cosine(grid.lib, value)
    gaps = grid.lib.xp.where(is_zero, 1.0, grid.get(_direct_gaps, recipe, centring))
    return Cosine(grid.lib, value, gaps)
