"""Ridge regression with a fixed penalty, and least squares as its case without one."""

import math
from typing import NamedTuple

from similis.tensors._algebra.guards import (
    Flag,
    count_of,
    either,
    entry_at,
    epsilon,
    norm,
    ratio,
    root,
)
from similis.tensors._algebra.inputs import Input, scaled
from similis.tensors._algebra.measure import Measure, Score
from similis.tensors._algebra.rows import Rows
from similis.tensors._algebra.spectrum import CORE_EPSILON, Spectrum, narrow, narrowed
from similis.tensors._algebra.splits import Split, Splitting, lack_rows, read_splitting, splits_of
from similis.tensors._libraries.library import Array, Library
from similis.tensors._tokens import Tokens

_GREATEST_PENALTY = 1e15  # for a scaled input; more would only shrink the prediction out of range
_CHOSEN_PENALTY = "a penalty that is chosen from a list makes the score jump"
_RANKS = "it ranks the correlations of the predicted rows"


class _Design(NamedTuple):
    splitting: Splitting
    scaling: str
    has_intercept: bool


class _Fit(NamedTuple):
    split: Split
    spectrum: Spectrum
    test: Array
    scale: Array


def _zscores(fitted: Rows, points: Array) -> Array:
    """Of all rows, by the means and deviations of those that are fitted."""
    deviations = fitted.deviations(points)
    lengths = norm(fitted.lib, fitted.keep(deviations), axis=0)
    return deviations * ratio(fitted.lib, fitted.count_from(1) ** 0.5, lengths)


def _fits(x: Input, design: _Design) -> list[_Fit]:
    """What every penalty and every Y share."""
    lib, xp = x.lib, x.lib.xp
    splitting, scaling, has_intercept = design
    points, scale = x.get(scaled, has_intercept or scaling != "none")
    fits = []
    for split in splits_of(x.rows, splitting):
        training, test = split
        if scaling == "none":
            moved = x.get(narrowed, has_intercept)
            moved = training.deviations(moved) if has_intercept else moved
        else:
            moved = _zscores(training, points)
            if scaling == "each" and test is not training:
                moved = training.keep(moved) + test.keep(_zscores(test, points))
            moved, scale = narrow(lib, x.rows.keep(moved)), xp.ones_like(scale)
        floor = max(x.rows.size, x.width) * CORE_EPSILON * lib.constant(norm(lib, moved))
        spectrum = Spectrum(lib, training.keep(moved), floor)
        tested = spectrum.coordinates
        if test is not training:
            tested = lib.product(test.keep(moved), spectrum.axes)
        fits.append(_Fit(split, spectrum, tested, scale))
    return fits


def _solvers(x: Input, design: _Design, penalty: float) -> list[Array]:
    """For each split X(XᵀX + λ)⁻¹, on its axes."""
    solvers = []
    for _, spectrum, _, scale in x.get(_fits, design):
        scale = x.lib.clip(scale, (penalty / _GREATEST_PENALTY) ** 0.5)
        inverse = spectrum.shifted_inverse(penalty / scale / scale)
        solvers.append(x.lib.product(spectrum.coordinates, inverse))
    return solvers


def _median(lib: Library, values: Array, is_scored: Array) -> Array:
    xp = lib.xp
    ordered = xp.sort(xp.where(is_scored, values, math.inf))
    ordered = xp.where(xp.isinf(ordered), 0.0, ordered)
    count = lib.clip(xp.sum(xp.astype(is_scored, xp.int32)), 1)
    return (entry_at(lib, ordered, (count - 1) // 2) + entry_at(lib, ordered, count // 2)) / 2


class Ridge(Measure):
    precise = True

    def __init__(self, tokens: Tokens) -> None:
        tokens.refuse_word("lambda", _CHOSEN_PENALTY, ("1", "100"))
        self.penalty = tokens.number("lambda")
        self.statistic = tokens.word("statistic", ("pearsonr", "pearsonr2", "r2"), _RANKS)
        self.combination = tokens.word("targets", ("mean", "median", "weighted"))
        self.is_pooled = tokens.has("pooled")
        self.design = _Design(
            read_splitting(tokens),
            tokens.word("scale", ("none", "train", "each")),
            not tokens.has("no_intercept"),
        )
        self.splits_rows = self.design.splitting.parts > 0
        self.least_rows = self.design.splitting.least_rows

    def score_pair(self, x: Input, y: Input) -> Score:
        lib, xp, has_intercept = x.lib, x.lib.xp, self.design.has_intercept
        fits, targets = x.get(_fits, self.design), y.get(scaled, has_intercept).points
        results, gathered = [], 0.0
        for fit, solver in zip(fits, x.get(_solvers, self.design, self.penalty), strict=True):
            training, test = fit.split
            truth = training.deviations(targets) if has_intercept else targets
            predicted = lib.product(fit.test, lib.product(solver.mT, training.keep(truth)))
            if self.is_pooled:
                gathered = gathered + test.keep(predicted + (targets - truth))
            else:
                results.append(self._statistic(test, predicted, truth))
        if self.is_pooled:
            results.append(self._statistic(x.rows, gathered, targets))
        flags = [lack_rows([fit.split for fit in fits]), *[flag for _, flag in results]]
        is_trivial = False
        if self.penalty == 0 and not self.splits_rows:
            rank = count_of(lib, fits[0].spectrum.is_real, targets)
            is_trivial = rank + (1 if has_intercept else 0) == x.rows.count
        return Score(xp.mean(xp.stack([value for value, _ in results])), either(*flags), is_trivial)

    def _statistic(self, test: Rows, predicted: Array, truth: Array) -> tuple[Array, Flag]:
        """A target is left out if it is constant or, for a correlation, if its prediction is."""
        lib, xp = test.lib, test.lib.xp
        spread = test.centre(truth)
        totals = xp.sum(spread * spread, axis=0)
        is_scored = totals != 0
        if self.statistic == "r2":
            errors = xp.where(is_scored, xp.sum(test.keep(predicted - truth) ** 2, axis=0), 0.0)
            values = 1 - ratio(lib, errors, totals)
        else:
            guess = test.centre(predicted)
            squares = xp.sum(guess * guess, axis=0)
            rounding = max(1e-11, 16 * epsilon(lib, guess)) ** 2
            is_scored = is_scored & (squares > rounding * xp.sum(test.keep(predicted) ** 2, axis=0))
            lengths = xp.where(is_scored, root(lib, squares) * root(lib, totals), 0.0)
            values = ratio(lib, xp.sum(guess * spread, axis=0), lengths)
            values = values * values if self.statistic == "pearsonr2" else values
        count = count_of(lib, is_scored, values)
        if self.combination == "weighted":
            value = 1 - ratio(lib, xp.sum(errors), xp.sum(totals))
        elif self.combination == "median":
            value = _median(lib, values, is_scored)
        else:
            value = ratio(lib, xp.sum(xp.where(is_scored, values, 0.0)), count)
        return lib.clip(value, high=1.0), count == 0
