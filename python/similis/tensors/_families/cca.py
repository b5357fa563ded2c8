"""Canonical correlations: their mean, that of principal components, and the weighted one."""

from similis.tensors._algebra.guards import either, epsilon, ratio
from similis.tensors._algebra.inputs import Input, scaled, size_of
from similis.tensors._algebra.measure import Measure, Score
from similis.tensors._algebra.scoring import SCORINGS, Cosine, Scoring
from similis.tensors._algebra.spectrum import eigenvectors, singular_pairs, singular_values
from similis.tensors._algebra.subspace import Truncation, read_truncation, subspace
from similis.tensors._libraries.library import Array
from similis.tensors._tokens import Tokens

_UNWHITENED = "it repeats a fault of older software, which is of use only for comparing with that"


def _basis(given: Input, truncation: Truncation) -> Array:
    return given.get(subspace, truncation, True).whitened()


def _loadings(given: Input) -> Array:
    basis = given.get(_basis, Truncation())
    return given.lib.product(basis.mT, given.get(scaled, True).points)


def _projections(x: Input, overlap: Array) -> Array:
    """How much of X each canonical variate accounts for.

    Equal correlations leave their variates open. As in the core, they are then the principal axes
    of X among them, which a second decomposition finds with each group of ties set far apart.
    """
    lib, xp = x.lib, x.lib.xp
    rounding = epsilon(lib, overlap)
    tolerance = max(1e-9, 64 * rounding)
    squares, variates = eigenvectors(lib, lib.gram(overlap), tolerance)
    loadings = lib.product(variates.mT, x.get(_loadings))
    is_step = xp.astype(squares[:-1] - squares[1:] > tolerance, overlap.dtype)
    groups = lib.running_sums(is_step, from_zero=True)
    shares = lib.gram(loadings) * ratio(lib, 1.0, lib.constant(xp.sum(loadings * loadings)))
    identity = xp.eye(groups.shape[0], dtype=overlap.dtype, device=lib.device)
    within = xp.where(groups[:, None] == groups[None, :], shares, 0.0) - 2 * groups * identity
    _, axes = eigenvectors(lib, within, 16 * rounding * groups.shape[0])
    return xp.sum(xp.abs(lib.product(axes.mT, loadings)), axis=1)


class Cca(Measure):
    precise = True

    def __init__(self, tokens: Tokens) -> None:
        self.truncation = read_truncation(tokens)
        self.by_first = tokens.word("divide", ("min", "first")) == "first"
        self.is_weighted = bool(tokens.word("weights", ("canonical",), _UNWHITENED))
        self.has_raw_size = tokens.word("size", ("kept", "raw")) == "raw"
        phrase = tokens.word("scoring", (*SCORINGS, "squared_score"))
        self.squares = phrase == "squared_score"
        self.scoring = Scoring("score" if self.squares else phrase)

    def _size(self, given: Input) -> Array:
        if self.has_raw_size:
            return given.raw.get(size_of, True)
        return given.get(subspace, self.truncation, True).size()

    def score_pair(self, x: Input, y: Input) -> Score:
        lib, xp, scoring = x.lib, x.lib.xp, self.scoring
        a, b = x.get(_basis, self.truncation), y.get(_basis, self.truncation)
        x_rank, y_rank = [given.get(subspace, self.truncation, True).rank() for given in (x, y)]
        count, overlap = xp.minimum(x_rank, y_rank), lib.product(a.mT, b)
        if scoring.is_sharp:
            left, correlations, right = singular_pairs(lib, overlap)
        else:
            correlations = singular_values(lib, overlap)
        size = correlations.shape[0]
        weights = xp.astype(lib.positions(size, count.dtype) < count, count.dtype)
        if self.is_weighted:
            weights = weights * _projections(x, overlap)[:size]
        total = x_rank if self.by_first else xp.sum(weights)
        terms = correlations**2 if self.squares else correlations
        gap = None
        if scoring.is_sharp:  # from the distances between the variates, which keep their digits
            apart = lib.product(lib.constant(a), left) - lib.product(lib.constant(b), right)
            gaps = xp.where(correlations > 0.5, xp.sum(apart * apart, axis=0) / 2, 1 - correlations)
            gap = ratio(lib, xp.sum(weights * gaps) + (total - xp.sum(weights)), total)
        cosine = Cosine(lib, ratio(lib, xp.sum(weights * terms), total), gap)
        sizes = (self._size(x), self._size(y)) if scoring.is_euclidean else ()
        undefined = either(count == 0, scoring.is_undefined(cosine))
        is_trivial = xp.maximum(x_rank, y_rank) == x.rows.count - 1
        return Score(scoring.value(lib, cosine, *sizes), undefined, is_trivial)
