"""One subject's measurements and their design, ready to be searched here or on a cluster."""

import functools
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.groups import in_order_of
from similis.inputs.input import Input
from similis.io.epochs import EVENT_NAMES
from similis.results.phrases import option, quote_some
from similis.results.warnings import InputWarning, UndefinedWarning, warn
from similis.rsa._descriptors import group_numbers, sorted_groups
from similis.rsa.searchlight._neighbourhoods import Indices, Neighbourhoods
from similis.run import cluster
from similis.run.job import Report
from similis.run.options import Progress, RunOptions, reporter

Array = NDArray[np.float64]
Noise = str | Literal[False] | None
# Takes the first five arguments of `_core.neighbourhood_scores`, and gives a table.
Search = Callable[..., Array]


def _labels(given: Input, labels: Any, name: str, rows: int) -> list[Any]:
    """In the order of the rows. Text names one of the columns that describe them."""
    if labels is None:
        raise ValueError(f"{name} must give a label for each observation")
    if isinstance(labels, str) and (labels in given.design or len(labels) != rows):
        if labels not in given.design:
            known = quote_some(given.design, 12) or "none"
            raise ValueError(f"the data have no column {labels!r} for {name}; they have {known}")
        labels = given.design[labels]
    listed = list(in_order_of(given.side, labels, name))
    if len(listed) != rows and (listed or name == "events"):
        raise ValueError(f"{name} has {len(listed)} labels, but there are {rows} observations")
    return listed


def _noise_method(method: str, noise: Any, has_residuals: bool) -> str:
    """For the core, which chooses one if it is empty and the method needs one."""
    if noise is False and (has_residuals or method == "mahalanobis"):
        unused = "the residuals would have no use" if has_residuals else "mahalanobis is euclidean"
        raise ValueError(
            f"without an estimate of the noise, {unused}; leave out noise=False (--noise none)"
        )
    if noise is None and method == "crossnobis" and not has_residuals:
        warn(
            "crossnobis is taking all channels as equally noisy and independent; "
            f"{option('noise', 'shrinkage_diag')} estimates the noise of each neighbourhood, and "
            "noise=False (--noise none) drops this note",
            InputWarning,
        )
    if noise is None or noise is False:
        return ""
    if not (isinstance(noise, str) and noise):
        raise ValueError(
            "noise must name a method, such as 'shrinkage_diag', since each neighbourhood has a "
            "precision of its own; residuals= takes rows of noise to estimate it from"
        )
    return noise


class Study:
    """It can be pickled. `conditions` are the labels of the events, sorted."""

    def __init__(
        self,
        data: Any,
        where: Neighbourhoods,
        events: Any,
        folds: Any,
        method: str,
        noise: Noise,
        residuals: Any,
    ) -> None:
        if not isinstance(where, Neighbourhoods):
            raise ValueError(
                "expected Neighbourhoods, as searchlight.spheres(mask) makes them, not "
                f"{type(where).__name__}"
            )
        given = where._read(data, "the data")
        self.where, self.method, self.measurements = where, method, given.matrix()
        if events is None and EVENT_NAMES in given.design:
            events = EVENT_NAMES
        rows = len(self.measurements)
        labels = {"events": _labels(given, events, "events", rows), "folds": []}
        if folds is not None:
            labels["folds"] = _labels(given, folds, "folds", rows)
        self._groups = [sorted_groups(labels, name) for name in labels]
        self.conditions = list(self._groups[0])
        self.noise = _noise_method(method, noise, residuals is not None)
        self.residuals = None if residuals is None else where._read(residuals, "residuals").matrix()
        self.has_noise = bool(self.noise) or residuals is not None or method == "mahalanobis"
        if len(where._kinds) > 1 and not self.has_noise:
            warn(
                f"channels of the kinds {quote_some(where._kinds)} differ in their units, so one "
                f"kind decides the RDMs; choose one, as in {option('picks', where._kinds[0])}, or "
                "estimate the noise with mahalanobis or crossnobis",
                InputWarning,
            )

    def search(
        self, search: Search, part: _core.Neighbourhoods, running: RunOptions, report: Report
    ) -> Array:
        events, folds = self._groups
        design = _core.Design(
            group_numbers(events), group_numbers(folds), [*map(str, events)], [*map(str, folds)]
        )
        estimation = self.method, design, self.noise, self.residuals
        return search(self.measurements, part, estimation, running.for_core(), report)

    def run(self, search: Search, running: RunOptions, progress: Progress, client: Any) -> Array:
        """A column for each neighbourhood."""
        with reporter(progress) as report:
            if client is None:
                return self.search(search, self.where._all, running, report)
            centres = self.where.centres
            shares = np.array_split(centres, min(len(centres), cluster.count_tasks(client)))
            tasks = {
                k: cluster.Task(functools.partial(_search_remotely, share, running), (self, search))
                for k, share in enumerate(shares)
            }
            found = {}
            for k, columns in cluster.run_tasks(client, tasks):
                found[k] = columns
                if report is not None:
                    report(len(found) / len(tasks))
        return np.hstack([found[k] for k in tasks])


def _search_remotely(centres: Indices, running: RunOptions, study: Study, search: Search) -> Array:
    part = study.where._around(centres.tolist())
    return study.search(search, part, cluster.on_worker(running), None)


def warn_of_gaps(is_undefined: NDArray[np.bool_], has_noise: bool = False) -> None:
    if count := is_undefined.sum():
        singular = "have noise that is singular, as when a channel never varies, " * has_noise
        warn(
            f"{count} of {len(is_undefined)} centres are undefined: their neighbourhoods hold NaN "
            f"or a flat pattern, {singular}or give an RDM that cannot be scored",
            UndefinedWarning,
        )
