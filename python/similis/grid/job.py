"""A grid to be scored, and what scoring it here and now gives."""

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis._layers import DropMissing, Layer, open_layers, reconcile
from similis._options import Settings
from similis._scores import Remark, Scores
from similis._warnings import convert_scores, warn_of_entry, warn_of_scores

Report = Callable[[float], object] | None


class Tally(NamedTuple):
    """What the permutations of a grid leave; see NullTally in the C++ interface."""

    reached: NDArray[np.float64]
    defined: NDArray[np.float64]
    extremes: NDArray[np.float64]
    exact: bool
    rounding: float


class Outcome(NamedTuple):
    scores: Scores
    trivial: list[Remark]
    tally: Tally | None = None

    def deliver(self) -> Scores:
        """The scores with any p-values, and the warnings that they call for."""
        scores, tally = self.scores, self.tally
        warn_of_scores(scores, self.trivial)
        if tally is None:
            return scores
        reached, defined, extremes = (array.ravel() for array in tally[:3])
        found = _core.p_values(
            scores.measures, scores.values.ravel(), reached, defined, extremes, *tally[3:]
        )
        scores.p_values, scores.corrected_p_values = (p.reshape(scores.values.shape) for p in found)
        scores.permutations = tally.extremes.shape[1]
        for name, values in zip(scores.measures, scores.values, strict=True):
            if reason := _core.why_untestable(name):
                cells = np.argwhere(~np.isnan(values))
                scores.cautions += [
                    Remark(name, scores.rows[i], scores.columns[j], reason) for i, j in cells
                ]
        return scores


def checked_names(measures: str | Iterable[str]) -> list[str]:
    names = [measures] if isinstance(measures, str) else list(measures)
    if not names:
        raise ValueError("no measure is given")
    for name in names:
        if "/" in name:
            warn_of_entry(_core.find_entry(name, {}))
    return [name if name == "all" else _core.describe(name).name for name in names]


@dataclasses.dataclass(frozen=True)
class Job:
    """Every row against every column. `part` is a share of the permutations, and of how many."""

    rows: list[Layer]
    columns: list[Layer]
    measures: list[str]
    settings: Settings
    permutations: int = 0
    seed: int = 0
    part: tuple[int, int] = (0, 1)

    @classmethod
    def of(
        cls,
        rows: list[Layer],
        columns: list[Layer],
        measures: list[str],
        settings: Settings,
        groups: Any,
        drop_missing: DropMissing,
    ) -> "Job":
        """With rows matched. Groups follow the rows of the first layer."""
        layers = reconcile(rows + columns, measures, drop_missing, settings.limit)
        count = 0 if layers[0].rows is None else rows[0].shape[0]
        return cls(
            layers[: len(rows)],
            layers[len(rows) :],
            measures,
            settings.with_groups(groups, layers[0].rows, count),
        )

    def open(self) -> list[_core.Input]:
        return open_layers(self.rows + self.columns, self.settings.limit)

    def run(self, report: Report = None) -> Outcome:
        labelled = [
            (layer.label, opened)
            for layer, opened in zip(self.rows + self.columns, self.open(), strict=True)
        ]
        sides = labelled[: len(self.rows)], labelled[len(self.rows) :]
        options = self.settings.for_core()
        scores, trivial = convert_scores(
            _core.pairwise(*sides, self.measures, options, None if self.permutations else report)
        )
        if not self.permutations:
            return Outcome(scores, trivial)
        draws = self.permutations, self.seed
        return Outcome(
            scores,
            trivial,
            Tally(
                *_core.tally_null(
                    *sides,
                    scores.measures,
                    scores.values.ravel(),
                    *draws,
                    self.part,
                    options,
                    report,
                )
            ),
        )
